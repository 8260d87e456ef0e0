//! The CloudFormation templates of a tree. One that another nests is judged through that one.

use policy_diff_inventory::Inventory;
use policy_diff_report::{PerSide, Side};
use policy_diff_source::files::FileSet;
use policy_diff_source::tally::Scope;
use policy_diff_source::wording::some_of;
use policy_diff_source::{Diagnostic, Node, Parsed, Span};

use super::kinds::{Kind, is_of_assembly, kind_of};
use super::signs::may_be_template;
use super::{Places, Surveyor, each_side, name_of_unit, renames, text_of};
use crate::template::{self, Given, Nesting, included_paths, nested_paths};

impl<'a> Surveyor<'a> {
    pub(super) fn templates(&mut self) {
        let is_one = |path: &&str| self.files.iter().any(|files| is_template(files, path));
        let changed: Vec<_> = self.changed.iter().copied().filter(is_one).collect();
        let is_unreadable = |path: &str| self.files.iter().any(|files| matches!(files.file(path), Some(Err(_))));
        let counts_only_if_used = |path: &&str| !self.is_picked(path) || is_unreadable(path);
        if self.changed.iter().filter(|path| may_hold_template(path)).any(counts_only_if_used) {
            self.name_what_templates_use();
        }
        if changed.is_empty() {
            return;
        }
        // What has not changed nests the same on both sides.
        let after = nests(self.files.after, &|_| true);
        let mut before = nests(self.files.before, &|path| self.is_changed(path));
        before.extend(after.iter().filter(|(parent, _)| !self.is_changed(parent)).cloned());
        let nests = PerSide::new(before, after);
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
            self.is_wanted(path)
                && !opened.iter().any(|own| own == *path)
                && self.files.iter().any(|files| files.has(path))
        }) {
            opened.extend(self.add_templates(&[path]));
        }
        changed.iter().for_each(|path| self.report_redirected_stacks(path));
    }

    /// The files that the picked templates nest or include, at any depth.
    fn name_what_templates_use(&mut self) {
        for side in Side::BOTH {
            let is_due = |path: &&str| kind_of(path) == Kind::Structured && self.is_picked(path);
            let mut paths: Vec<_> = self.files[side].paths().filter(is_due).map(str::to_owned).collect();
            let (picked, mut next) = (paths.len(), 0);
            while let Some(path) = paths.get(next).cloned() {
                let files = if self.is_changed(&path) { self.files[side] } else { self.files.after };
                let root = parsed_if_it_uses_others(files, &path);
                for used in
                    root.iter().flat_map(|root| [nested_paths(root, &path), included_paths(root, &path)]).flatten()
                {
                    paths.extend((!paths[picked..].contains(&used)).then_some(used));
                }
                next += 1;
            }
            self.named.extend(paths.drain(picked..));
        }
    }

    fn report_redirected_stacks(&mut self, path: &str) {
        let roots = self.files.map(|files| parsed_if_it_uses_others(files, path).filter(|_| self.is_wanted(path)));
        let PerSide { before: Some(old), after: Some(new) } = roots else { return };
        let stacks = template::redirected_stacks(&old, &new);
        if !stacks.is_empty() {
            let stacks = some_of(&stacks);
            self.report(
                path,
                Some(format!("The template of {stacks} comes from another place, and may not be the one here.")),
                None,
            );
        }
    }

    /// Returns the paths that were read.
    fn add_templates(&mut self, paths: &[&'a str]) -> Vec<String> {
        let (files, opened) = (self.files, std::cell::RefCell::new(Vec::new()));
        let units: Vec<Places> = paths.iter().map(|path| self.places_of(path)).collect();
        let outside = || self.lone_outside(&|path| files.iter().any(|side| is_template(side, path)));
        for places in renames::joined_across(units, &outside, &|side, path| vec![text_of(files[side], path)]) {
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
    let ((root, warning), nesting) = (template::parse_with_warning(file)?, Nesting { files, path, given, opened });
    let mut inventory = template::read_nesting(&root, other.as_ref(), file.text.len(), Some(nesting))?;
    inventory.notes.extend(warning);
    Ok(inventory)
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
    let _scope = Scope::open();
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
        if let Some(root) = parsed_if_it_uses_others(files, path) {
            found.extend(nested_paths(&root, path).into_iter().map(|child| (path, child)));
        }
    }
    found
}

fn parsed_if_it_uses_others(files: &FileSet, path: &str) -> Option<Node> {
    let file = (!is_of_assembly(files, path)).then(|| files.file(path)?.ok())??;
    let _scope = Scope::open();
    let mut signs = template::STACK_TYPES.iter().chain([&template::INCLUDE]);
    signs.any(|name| file.text.contains(name)).then(|| template::parse(file).ok())?
}
