//! Configurations of many files, held in memory.

use policy_diff_inventory::{Inventory, Resource};
use policy_diff_source::files::{FileSet, Folder};
use policy_diff_source::{FileId, Node, Parsed};
use policy_diff_terraform::{Configuration, Variables};

pub type Files<'a> = &'a [(&'a str, &'a str)];

pub struct Texts<'a>(pub Files<'a>);

impl Folder for Texts<'_> {
    fn paths(&self) -> Vec<String> {
        self.0.iter().map(|file| file.0.to_owned()).collect()
    }

    fn read(&self, path: &str) -> Result<String, String> {
        Ok(self.0.iter().find(|file| file.0 == path).unwrap().1.to_owned())
    }
}

/// The root module at the top of each side.
pub fn try_sides(before: Files, after: Files) -> Parsed<[Inventory; 2]> {
    let (before, after) = (Texts(before), Texts(after));
    let (before, after) = (FileSet::of_folder(FileId(0), &before), FileSet::of_folder(FileId(1), &after));
    let (mut before, after) = (Configuration::open(&before, "")?, Configuration::open(&after, "")?);
    before.follow_moves_to(&after);
    let variables = Variables::between(&before, &after);
    Ok([before.inventory(&variables)?, after.inventory(&variables)?])
}

#[track_caller]
pub fn sides(before: Files, after: Files) -> [Inventory; 2] {
    try_sides(before, after).unwrap()
}

#[track_caller]
pub fn root(files: Files) -> Inventory {
    let [before, _] = sides(files, files);
    before
}

pub fn compared(inventory: &Inventory) -> Vec<&str> {
    inventory.resources.iter().filter(|own| own.is_compared()).map(|own| &*own.address).collect()
}

#[track_caller]
pub fn at<'a>(inventory: &'a Inventory, address: &str) -> &'a Resource {
    let found = inventory.resources.iter().find(|resource| &*resource.address == address);
    found.unwrap_or_else(|| panic!("no {address} in {:?}", compared(inventory)))
}

/// The `Resource` of its first statement, or else its whole document.
#[track_caller]
pub fn granted(inventory: &Inventory, address: &str) -> Node {
    let root = &at(inventory, address).documents().next().unwrap().root;
    root.items_at("Statement").first().and_then(|statement| statement.get("Resource")).unwrap_or(root).clone()
}

/// The file and line of a value of the before side, and the text there.
pub fn place(files: Files, node: &Node) -> String {
    let texts = Texts(files);
    let set = FileSet::of_folder(FileId(0), &texts);
    let path = set.find(node.span.file).unwrap().0.unwrap();
    let text = texts.read(path).unwrap();
    format!("{path}:{} {}", text[..node.span.start()].split('\n').count(), &text[node.span.range()])
}
