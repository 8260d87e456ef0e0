//! Files of values for a template's parameters. Each is judged with the template that it is for.

use policy_diff_report::{PerSide, Side};
use policy_diff_source::files::{FileSet, folder_of, is_within};
use policy_diff_source::tally::Scope;
use policy_diff_source::{File, Member, Node};
use rustc_hash::FxHashSet;

use super::kinds::{Kind, kind_of};
use super::stacks::{self, is_template};
use super::{Surveyor, each_side, samconfig, text_of};
use crate::structured;

/// Those for one deployment.
#[derive(Clone, Default)]
pub struct Values {
    /// Empty unless the file has several.
    name: String,
    pub given: Vec<Member>,
    /// The parameters that keep what the stack has, which may be anything.
    kept: Vec<String>,
}

impl Values {
    pub fn named(name: String) -> Self {
        Self { name, ..Self::default() }
    }
}

impl<'a> Surveyor<'a> {
    pub(super) fn parameter_files(&mut self) {
        let is_due = |path: &&str| {
            (kind_of(path) == Kind::Structured || path.ends_with(".toml")) && !self.claimed.contains(*path)
        };
        for path in self.changed.iter().copied().filter(is_due).collect::<Vec<_>>() {
            let all =
                self.files.map(|side| side.file(path).map_or(Some(Vec::new()), |file| values_in(path, file.ok()?)));
            // SAM's configuration may have no overrides on one side.
            let is_bare = |side: Side| path.contains("samconfig") && !self.texts(path)[side].contains(samconfig::KEY);
            let all = PerSide::from_fn(|side| all[side].as_deref().or(is_bare(side).then_some(&[])));
            let PerSide { before: Some(old), after: Some(new) } = all else { continue };
            let (mut is_all_read, mut seen) = (true, FxHashSet::default());
            for name in old.iter().chain(new).map(|own| &*own.name).filter(|name| seen.insert(*name)) {
                let named = |side: &[Values]| side.iter().find(|own| own.name == name).cloned().unwrap_or_default();
                is_all_read &= self.add_with_values(path, name, PerSide::new(named(old), named(new)));
            }
            if !is_all_read && !self.survey.unread.iter().any(|unread| unread.path == path) {
                self.claimed.remove(path);
            }
        }
    }

    /// False if no template takes them.
    fn add_with_values(&mut self, path: &str, name: &str, values: PerSide<Values>) -> bool {
        let files = self.files;
        let names = values.as_ref().map(|own| {
            let all = values.iter().flat_map(|side| &side.given).map(Member::name);
            all.filter(|name| !own.kept.iter().any(|kept| kept == name)).collect::<Vec<_>>()
        });
        let side = if values.after.given.is_empty() { Side::Before } else { Side::After };
        let given = &values[side].given;
        let mut templates = templates_for(files[side], path, given, given.len());
        if templates.is_empty() {
            // SAM passes over a value that the template has no parameter for.
            templates = templates_for(files[side], path, given, if name.is_empty() { given.len() / 2 + 1 } else { 1 });
        }
        for &template in &templates {
            if !self.is_picked(template) && !self.is_picked(path) {
                continue;
            }
            let places = self.places_of(template);
            self.add_unit(places, format!("{template} with {path} {name}").trim_end(), Vec::new(), &|asked| {
                asked.push(path.to_owned());
                each_side(places, &mut |side, own| {
                    let other = stacks::other_version(files, places, side);
                    stacks::read(files[side], own, other, (&names[side], &values[side].given), asked)
                })
            });
        }
        !templates.is_empty()
    }
}

/// `None` for a file that holds none.
fn values_in(path: &str, file: File) -> Option<Vec<Values>> {
    let may_hold_some = path.ends_with(".toml") || file.text.contains("arameter") || file.text.contains('=');
    may_hold_some.then(|| samconfig::overrides_in(path, file).or_else(|| Some(vec![plain_values(file)?])))?
}

/// As the AWS CLI, CodePipeline and Git sync take them.
fn plain_values(file: File) -> Option<Values> {
    let root = structured::parse(file).ok()?;
    let is_beside = |member: &Member| {
        matches!(member.name(), "Parameters" | "parameters" | "Tags" | "tags" | "StackPolicy" | "template-file-path")
    };
    let given = match root.get("Parameters").or(root.get("parameters")) {
        Some(given) => root.members().iter().all(is_beside).then_some(given)?,
        None => root.is_list().then_some(&root)?,
    };
    let listed = |item: &Node| match item.as_str() {
        Some(text) => text.split_once('=').map(|(name, value)| Member::new(name, Node::text(value, item.span))),
        None => Some(Member::new(item.text_at("ParameterKey")?, item.get("ParameterValue")?.clone())),
    };
    let mut values = Values { given: given.members().to_vec(), ..Values::default() };
    for item in if given.is_list() { given.items() } else { &[] } {
        match item.text_at("ParameterKey").filter(|_| item.is_true_at("UsePreviousValue")) {
            Some(name) => values.kept.push(name.to_owned()),
            None => values.given.push(listed(item)?),
        }
    }
    values.given.iter().all(|value| value.node.as_scalar().is_some()).then_some(values)
}

/// The nearest that declare at least `least` of the parameters.
fn templates_for<'a>(files: &'a FileSet, path: &str, values: &[Member], least: usize) -> Vec<&'a str> {
    let are_enough = |has: &dyn Fn(&str) -> bool| values.iter().filter(|value| has(value.name())).count() >= least;
    let declares = |template: &&str| {
        let _scope = Scope::open();
        let root = || structured::parse(files.file(template)?.ok()?).ok();
        kind_of(template) == Kind::Structured
            && are_enough(&|name| text_of(files, template).contains(name))
            && is_template(files, template)
            && root().is_some_and(|root| are_enough(&|name| root.at_path(&["Parameters", name]).is_some()))
    };
    let mut above = folder_of(path);
    loop {
        let near = files.paths().filter(|own| !values.is_empty() && is_within(own, above));
        let found: Vec<_> = near.filter(declares).collect();
        if !found.is_empty() || above.is_empty() {
            return found;
        }
        above = folder_of(above);
    }
}
