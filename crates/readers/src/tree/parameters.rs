//! Files of values for a template's parameters. Each is judged with the template that it is for.

use policy_diff_report::{PerSide, Side};
use policy_diff_source::files::{FileSet, folder_of, is_within};
use policy_diff_source::{Member, Node};

use super::kinds::{Kind, kind_of};
use super::stacks::{self, is_template};
use super::{Surveyor, each_side, text_of};
use crate::structured;

impl<'a> Surveyor<'a> {
    pub(super) fn parameter_files(&mut self) {
        let files = self.files;
        let is_due = |path: &&str| kind_of(path) == Kind::Structured && !self.claimed.contains(*path);
        for path in self.changed.iter().copied().filter(is_due).collect::<Vec<_>>() {
            let values = files.map(|side| if side.has(path) { values_in(side, path) } else { Some(Vec::new()) });
            let PerSide { before: Some(old), after: Some(new) } = values else { continue };
            let values = PerSide::new(old, new);
            let names: Vec<_> = values.iter().flatten().map(Member::name).collect();
            let side = if values.after.is_empty() { Side::Before } else { Side::After };
            let mut templates = templates_for(files[side], path, &values[side]);
            templates.retain(|template| self.is_picked(template) || self.is_picked(path));
            for template in templates {
                let places = files.map(|side| side.has(template).then_some(template));
                self.add_unit(places, &format!("{template} with {path}"), Vec::new(), &|asked| {
                    asked.push(path.to_owned());
                    each_side(places, &mut |side, own| {
                        stacks::read(
                            files[side],
                            own,
                            stacks::other_version(files, places, side),
                            (&names, &values[side]),
                            asked,
                        )
                    })
                });
            }
        }
    }
}

/// As the AWS CLI, CodePipeline and Git sync take them. `None` for any other file.
fn values_in(files: &FileSet, path: &str) -> Option<Vec<Member>> {
    let file = files.file(path)?.ok().filter(|file| file.text.contains("arameter") || file.text.contains('='))?;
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
    let values = if given.is_list() {
        given.items().iter().map(listed).collect::<Option<_>>()?
    } else {
        given.members().to_vec()
    };
    values.iter().all(|value: &Member| value.node.as_scalar().is_some()).then_some(values)
}

/// The nearest that declare every one of the parameters.
fn templates_for<'a>(files: &'a FileSet, path: &str, values: &[Member]) -> Vec<&'a str> {
    let declares = |template: &&str| {
        let root = || structured::parse(files.file(template)?.ok()?).ok();
        kind_of(template) == Kind::Structured
            && values.iter().all(|value| text_of(files, template).contains(value.name()))
            && is_template(files, template)
            && root()
                .is_some_and(|root| values.iter().all(|value| root.at_path(&["Parameters", value.name()]).is_some()))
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
