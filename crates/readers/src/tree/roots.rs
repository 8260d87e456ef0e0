//! The Terraform root modules that a change bears on.

use policy_diff_inventory::Inventory;
use policy_diff_report::{PerSide, Side};
use policy_diff_source::Parsed;
use policy_diff_source::files::{FileSet, folder_of, name_of};
use policy_diff_terraform::{Configuration, Variables, is_source_path, is_variables_path, outline};

use super::kinds::{is_installed, is_showcase};
use super::sources::Sources;
use super::{MOST_LEFT_OUT, Places, Surveyor, name_of_unit, renames, shown, text_of, tfvars};

impl<'a> Surveyor<'a> {
    pub(super) fn root_modules(&mut self) {
        let files = self.files;
        self.leave_out_stray_links();
        let sources = PerSide::from_fn(|side| {
            let text = |path: &str| text_of(if self.is_changed(path) { files[side] } else { files.after }, path);
            Sources::new(files[side], &text)
        });
        for side in sources.iter() {
            let picked = side.folders.iter().map(|folder| folder.path).filter(|path| self.is_picked(path));
            let used = side.with_named(picked.collect()).into_iter().filter_map(|path| side.folder(path));
            self.named.extend(used.flat_map(|folder| folder.named.iter().cloned()));
        }
        let roots = self.roots_above(&sources, self.touched(&sources));
        self.add_roots(&sources, &roots);
        for path in self.changed.clone().into_iter().filter(|path| is_variables_path(path)) {
            self.add_variable_file(&sources, path);
        }
        // Modules that call only each other, or whose callers could not be read.
        let mut tried = roots;
        while let Some(folder) = self
            .unclaimed()
            .into_iter()
            .filter(|path| is_own_source(path))
            .map(folder_of)
            .find(|folder| !tried.contains(folder))
        {
            tried.push(folder);
            self.add_roots(&sources, &[folder]);
        }
    }

    /// A link that stays as it is, to source outside the tree, is no more in the input than that source is.
    fn leave_out_stray_links(&mut self) {
        let files = self.files;
        let is_of_terraform = |path: &&str| is_source_path(path) || is_variables_path(path);
        let is_stray = |path: &&str| !self.is_changed(path) && files.after.is_stray_link(path);
        self.stray_links = files.after.paths().filter(is_of_terraform).filter(is_stray).collect();
        self.stray_links.iter().for_each(|path| files.iter().for_each(|side| side.hide(path)));
    }

    /// The folders that hold a changed file, or that may read one.
    fn touched(&self, sources: &PerSide<Sources<'a>>) -> Vec<&'a str> {
        let is_own = |path: &str| is_source_path(path) || tfvars::is_loaded_unasked(path);
        let (own, others): (Vec<&str>, Vec<_>) =
            self.changed.iter().partition(|path| is_own(path) || is_installed(path));
        let home =
            |path: &'a str| path.find(".terraform/").map_or(folder_of(path), |at| path[..at].trim_end_matches('/'));
        let mut touched: Vec<_> = own.into_iter().map(home).collect();
        // A folder whose text differs on the other side is touched already.
        let readers = sources.after.folders.iter().filter(|folder| folder.may_read_any(&others));
        touched.extend(readers.map(|folder| folder.path));
        touched.retain(|path| sources.iter().any(|side| side.folder(path).is_some()));
        tiny_sort::stable::sort(&mut touched);
        touched.dedup();
        touched
    }

    /// The picked roots among some folders and their callers. An example that would only repeat a module is left out.
    fn roots_above(&self, sources: &PerSide<Sources<'a>>, mut reached: Vec<&'a str>) -> Vec<&'a str> {
        let (mut roots, mut next) = (Vec::new(), 0);
        while let Some(&module) = reached.get(next) {
            let is_named = self.picks.iter().any(|pick| pick == module || self.is_source_of(pick, module));
            let is_root = is_named || (self.is_picked(module) && sources.iter().any(|side| side.is_root(module)));
            roots.extend(is_root.then_some(module));
            for side in sources.iter() {
                for caller in side.callers(module) {
                    // A folder named `test` may be an environment, which gives the module values of its own.
                    let is_covered = is_root || (self.is_picked(module) && is_showcase(caller));
                    let repeats = is_covered && side.is_example(caller) && !side.is_example(module);
                    reached.extend((!repeats && !reached.contains(&caller)).then_some(caller));
                }
            }
            next += 1;
        }
        tiny_sort::stable::sort(&mut roots);
        roots
    }

    fn is_source_of(&self, path: &str, folder: &str) -> bool {
        is_source_path(path) && folder_of(path) == folder
    }

    fn add_roots(&mut self, sources: &PerSide<Sources<'a>>, roots: &[&'a str]) {
        let units = roots.iter().map(|root| places_of(sources, root)).collect();
        let texts = |side, path: &str| sources[side].folder(path).map(|own| own.texts.clone()).unwrap_or_default();
        for places in renames::joined(units, &texts) {
            self.add_root(sources, places, name_of_unit(places), None);
        }
    }

    fn add_variable_file(&mut self, sources: &PerSide<Sources<'a>>, path: &'a str) {
        if self.claimed.contains(path) && tfvars::is_loaded_unasked(path) {
            return;
        }
        for root in tfvars::roots_of(sources, path, self.texts(path)) {
            if self.is_picked(root) || self.is_picked(path) {
                self.add_root(sources, places_of(sources, root), &format!("{} with {path}", shown(root)), Some(path));
            }
        }
    }

    fn add_root(&mut self, sources: &PerSide<Sources<'a>>, places: Places<'a>, name: &str, variables: Option<&str>) {
        // A module that does not parse is only left shut, so its broken files are looked for here.
        let mut left_out = Vec::new();
        for side in Side::BOTH {
            for folder in self.changed_modules_of(&sources[side], places[side]) {
                while let (Err(refusal), true) = (outline(self.files[side], folder), left_out.len() < MOST_LEFT_OUT) {
                    left_out.push(self.leave_out(name, &refusal));
                }
            }
        }
        let strays = self.stray_links.iter().filter(|path| places.after == Some(folder_of(path)));
        left_out.extend(strays.take(MOST_LEFT_OUT / 2).map(|path| path.to_string()));
        // If it is refused before it gets to a changed file that it names, it has still failed to read that.
        let folders = Side::BOTH.into_iter().filter_map(|side| sources[side].folder(places[side]?));
        let is_named = |path: &&&str| !is_source_path(path) && folders.clone().any(|own| own.mentions(name_of(path)));
        let named: Vec<_> = self.changed.iter().filter(is_named).map(|path| path.to_string()).collect();
        let files = self.files;
        self.add_unit(places, name, left_out, &|asked| {
            read(files, places, variables, asked).inspect_err(|_| asked.extend_from_slice(&named))
        });
    }

    /// The folders with changed source that a root calls, at any depth.
    fn changed_modules_of(&self, sources: &Sources<'a>, root: Option<&'a str>) -> Vec<&'a str> {
        let is_changed = |folder: &&str| self.changed.iter().any(|path| self.is_source_of(path, folder));
        sources.with_named(Vec::from_iter(root)).into_iter().skip(1).filter(is_changed).collect()
    }
}

fn is_own_source(path: &str) -> bool {
    is_source_path(path) && !is_installed(path)
}

fn places_of<'a>(sources: &PerSide<Sources>, root: &'a str) -> Places<'a> {
    sources.as_ref().map(|side| side.folder(root).map(|_| root))
}

/// A side without the root is an empty module, so that the other's variables stay free.
fn read(
    files: PerSide<&FileSet>,
    places: Places,
    variables: Option<&str>,
    asked: &mut Vec<String>,
) -> Parsed<PerSide<Option<Inventory>>> {
    let folders = places.map(|place| place.or(places.before).or(places.after).unwrap_or_default());
    for side in Side::BOTH {
        let own =
            files[side].paths_in(folders[side]).filter(|path| is_source_path(path) || tfvars::is_loaded_unasked(path));
        asked.extend(own.chain(variables).map(str::to_owned));
    }
    let open = |side| {
        let root = Configuration::open(files[side], folders[side])?;
        if let Some(path) = variables { root.with_variables_from(path) } else { Ok(root) }
    };
    let (mut before, after) = (open(Side::Before)?, open(Side::After)?);
    before.follow_moves_to(&after);
    let variables = Variables::between(&before, &after);
    let inventories = [&before, &after].map(|side| side.inventory(&variables));
    asked.extend([before.paths_read(), after.paths_read()].concat());
    let [before, after] = inventories;
    Ok(PerSide::new(Some(before?), Some(after?)))
}

/// Examples count only where there is nothing else.
pub fn all_in<'a>(files: &'a FileSet) -> Vec<&'a str> {
    let sources = Sources::new(files, &|path| text_of(files, path));
    let mut roots: Vec<_> =
        sources.folders.iter().map(|folder| folder.path).filter(|path| sources.is_root(path)).collect();
    if !roots.iter().all(|root| sources.is_example(root)) {
        roots.retain(|root| !sources.is_example(root));
    }
    roots
}
