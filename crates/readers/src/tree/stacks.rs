//! The CloudFormation templates of a tree. One that another nests is judged through that one.

use policy_diff_inventory::Inventory;
use policy_diff_report::{PerSide, Side};
use policy_diff_source::files::FileSet;
use policy_diff_source::{Diagnostic, Node, Parsed, Span};

use super::kinds::{Kind, is_of_assembly, kind_of};
use super::signs::may_be_template;
use super::{Places, Surveyor, each_side, name_of_unit, renames, text_of};
use crate::template::{self, Given, Nesting};

impl<'a> Surveyor<'a> {
    pub(super) fn templates(&mut self) {
        let is_one = |path: &&str| self.files.iter().any(|files| is_template(files, path));
        let changed: Vec<_> = self.changed.iter().copied().filter(is_one).collect();
        let is_unreadable = |path: &&str| self.files.iter().any(|files| matches!(files.file(path), Some(Err(_))));
        if changed.is_empty() && !self.changed.iter().filter(|path| may_hold_template(path)).any(is_unreadable) {
            return;
        }
        // What has not changed nests the same on both sides.
        let after = nests(self.files.after, &|_| true);
        let mut before = nests(self.files.before, &|path| self.is_changed(path));
        before.extend(after.iter().filter(|(parent, _)| !self.is_changed(parent)).cloned());
        let nests = PerSide::new(before, after);
        let used: Vec<_> = nests.iter().flatten().filter(|(parent, _)| self.is_picked(parent)).collect();
        self.named.extend(used.into_iter().map(|(_, child)| child.clone()));
        let mut reached = changed.clone();
        for at in 0.. {
            let Some(&child) = reached.get(at) else { break };
            for (parent, _) in nests.iter().flatten().filter(|(_, nested)| nested == child) {
                reached.extend((!reached.contains(parent)).then_some(*parent));
            }
        }
        let is_top = |side: Side, path: &str| {
            self.files[side].has(path)
                && !nests[side].iter().any(|(parent, child)| child == path && self.is_picked(parent))
        };
        reached.retain(|path| self.is_picked(path) && Side::BOTH.into_iter().any(|side| is_top(side, path)));
        tiny_sort::stable::sort(&mut reached);
        let mut opened = self.add_templates(&reached);
        // A parent may name a template that it cannot open.
        while let Some(path) = changed.iter().find(|path| {
            self.is_picked(path)
                && !opened.iter().any(|own| own == *path)
                && self.files.iter().any(|files| files.has(path))
        }) {
            opened.extend(self.add_templates(&[path]));
        }
    }

    /// Returns the paths that were read.
    fn add_templates(&mut self, paths: &[&'a str]) -> Vec<String> {
        let (files, opened) = (self.files, std::cell::RefCell::new(Vec::new()));
        let units: Vec<Places> = paths.iter().map(|path| files.map(|side| side.has(path).then_some(*path))).collect();
        for places in renames::joined(units, &|side, path| vec![text_of(files[side], path)]) {
            self.add_unit(places, name_of_unit(places), Vec::new(), &|asked| {
                let sides = each_side(places, &mut |side, path| {
                    read(files[side], path, other_version(files, places, side), Default::default(), asked)
                })?;
                opened.borrow_mut().extend_from_slice(asked);
                Ok(sides)
            });
        }
        [opened.into_inner(), paths.iter().map(|path| path.to_string()).collect()].concat()
    }
}

/// Those that no other nests.
pub fn all_in<'a>(files: &'a FileSet) -> Vec<&'a str> {
    let nests = nests(files, &|_| true);
    files.paths().filter(|path| is_template(files, path) && !nests.iter().any(|(_, child)| child == path)).collect()
}

/// Adds its own path and those of its nested stacks to `opened`.
pub fn read(
    files: &FileSet,
    path: &str,
    other: Option<Node>,
    given: Given,
    opened: &mut Vec<String>,
) -> Parsed<Inventory> {
    opened.push(path.to_owned());
    let file = files.file(path).ok_or_else(|| Diagnostic::at(Span::BUILT_IN, "It uses a file that is refused."))??;
    template::read_nesting(
        &template::parse(file)?,
        other.as_ref(),
        file.text.len(),
        Some(Nesting { files, path, given, opened }),
    )
}

/// The template that the one on this side is compared with, if its text differs. Its own side reports a refusal.
pub fn other_version(files: PerSide<&FileSet>, places: Places, side: Side) -> Option<Node> {
    let other = files[side.other()].file(places[side.other()]?)?.ok()?;
    (other.text != text_of(files[side], places[side]?)).then(|| template::parse(other).ok())?
}

/// One that does not parse counts if it looks like one.
pub fn is_template(files: &FileSet, path: &str) -> bool {
    let text = if may_hold_template(path) { text_of(files, path) } else { "" };
    if !may_be_template(text) || is_of_assembly(files, path) {
        return false;
    }
    let starts_line = |key: &str| text.trim_start_matches('\u{FEFF}').lines().any(|line| line.starts_with(key));
    match files.file(path).and_then(Result::ok).map(crate::structured::parse) {
        Some(Ok(root)) => template::is_whole(&root),
        _ if kind_of(path) != Kind::Structured => false,
        _ => text.contains("AWSTemplateFormatVersion") || starts_line("Resources:") || text.contains("\"Resources\""),
    }
}

fn may_hold_template(path: &str) -> bool {
    matches!(kind_of(path), Kind::Structured | Kind::Other)
}

/// Each template with each that it nests.
fn nests<'a>(files: &'a FileSet, is_wanted: &dyn Fn(&str) -> bool) -> Vec<(&'a str, String)> {
    let mut found = Vec::new();
    for path in files.paths().filter(|path| kind_of(path) == Kind::Structured && is_wanted(path)) {
        if !is_of_assembly(files, path)
            && let Some(Ok(file)) = files.file(path)
            && template::STACK_TYPES.iter().any(|name| file.text.contains(name))
            && let Ok(root) = template::parse(file)
        {
            found.extend(template::nested_paths(&root, path).into_iter().map(|child| (path, child)));
        }
    }
    found
}
