//! Jest's snapshot files, in which CDK's tests keep their templates. Each export is a unit.

use policy_diff_inventory::{Inventory, Survey, Unit};
use policy_diff_report::PerSide;
use policy_diff_source::limits::{MAX_INPUT_BYTES, too_large};
use policy_diff_source::tally::counted;
use policy_diff_source::{File, Node, Parsed};

use super::signs::{holds_policy, may_be_template};
use super::{foreign, renames, unit};
use crate::jest::{self, Export};
use crate::{structured, template};

/// `None` unless each side is a snapshot file or "no policy".
pub fn survey_snapshots(files: PerSide<Option<File>>) -> Parsed<Option<Survey>> {
    let mut given = files.iter().flatten().peekable();
    if given.peek().is_none() || !given.all(|file| jest::is_snapshot(file.text)) {
        return Ok(None);
    }
    Ok(Some(Survey { units: counted(|| units(files))?, ..Survey::default() }))
}

pub fn units(files: PerSide<Option<File>>) -> Parsed<Vec<Unit>> {
    let exports = |file: Option<File<'_>>| match file {
        Some(file) if file.text.len() > MAX_INPUT_BYTES => Err(too_large(file.id.at(0))),
        Some(file) => jest::exports(file),
        None => Ok(Vec::new()),
    };
    let exports = PerSide::new(exports(files.before)?, exports(files.after)?);
    let find = |side, name: &str| exports[side].iter().find(|export: &&Export| export.name == name);
    let text = |side, name: &str| {
        let export = files[side].zip(find(side, name));
        export.and_then(|(file, export)| file.text.get(export.body.range())).unwrap_or_default()
    };
    let added = exports.after.iter().filter(|new| !exports.before.iter().any(|old| old.name == new.name));
    let names = exports.before.iter().chain(added).map(|export| export.name.as_str());
    let all = names.map(|name| PerSide::from_fn(|side| find(side, name).map(|_| name))).collect();
    let mut units = Vec::new();
    for places in renames::joined(all, &|side, name| vec![text(side, name)]) {
        let texts = PerSide::from_fn(|side| places[side].map_or("", |name| text(side, name)));
        if texts.before == texts.after || !texts.iter().any(|text| holds_policy(text) || may_be_template(text)) {
            continue;
        }
        let roots = super::each_side(places, &mut |side, name| {
            files[side].zip(find(side, name)).map(|(file, export)| root_of(file, export)).transpose()
        })?
        .map(Option::flatten);
        let sides = super::each_side(places, &mut |side, _| match files[side].zip(roots[side].as_ref()) {
            Some((file, root)) => read(file, root, roots[side.other()].as_ref()),
            None => Ok(Inventory::no_policy()),
        })?;
        units.push(unit(super::name_of_unit(places), sides));
    }
    Ok(units)
}

/// Against an input of another form, a snapshot file stands for its one template.
pub fn only_template(file: File) -> Parsed<Option<Inventory>> {
    match &jest::exports(file)?[..] {
        [only] => read(file, &root_of(file, only)?, None).map(Some),
        _ => Ok(None),
    }
}

fn root_of(file: File, export: &Export) -> Parsed<Node> {
    let value = &export.value(file)?;
    // A test may have printed the template itself, or kept the object that wraps it.
    let printed = value.as_str().map(|text| structured::parse(File { text, ..file }));
    let placed =
        |refusal: Box<_>| Box::new(policy_diff_source::Diagnostic { span: value.span, first: None, ..*refusal });
    let printed = printed.transpose().map_err(placed)?.map(|root| root.placed_at(value.span));
    let root = printed.as_ref().unwrap_or(value);
    Ok(root.get("template").filter(|inner| template::is_whole(inner)).unwrap_or(root).clone())
}

fn read(file: File, root: &Node, other: Option<&Node>) -> Parsed<Inventory> {
    if template::is_template(root) {
        template::read(root, other, file.text.len())
    } else {
        foreign::read_value(file, root)
    }
}
