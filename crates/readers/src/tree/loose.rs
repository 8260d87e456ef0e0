//! The changed files that no root module and no template reads. Each is judged alone, reported, or counted.

use policy_diff_report::{PerSide, accept_lines};
use policy_diff_source::files::is_within;
use policy_diff_source::tally::counted;
use policy_diff_source::wording::some_of;
use policy_diff_source::{Diagnostic, Parsed, Span};

use super::kinds::{Kind, extension_of, is_installed, is_of_assembly, kind_of};
use super::{Places, Surveyor, each_side, foreign, name_of_unit, renames, settings, signs, snapshots, text_of};

/// A forbid file looks like a policy, and grants nothing.
const GATE_FOLDER: &str = ".policy-diff";

impl<'a> Surveyor<'a> {
    pub(super) fn loose_files(&mut self) {
        let files = self.files;
        let is_synthesised = |path: &&str| path.ends_with(".template.json") || kind_of(path) == Kind::Snapshot;
        let shows_synthesis = self.changed.iter().any(is_synthesised);
        let (mut holders, mut code, mut of_gate, mut others) = (Vec::new(), Vec::new(), Vec::new(), 0);
        let is_due =
            |path: &&str| !self.claimed.contains(*path) && (self.is_wanted(path) || self.is_used_in_vain(path));
        for path in self.changed.iter().copied().filter(is_due).collect::<Vec<_>>() {
            let kind = kind_of(path);
            if kind == Kind::Inert || is_installed(path) || files.iter().any(|side| is_of_assembly(side, path)) {
                others += 1;
                continue;
            }
            if path.split('/').any(|step| step == GATE_FOLDER) {
                of_gate.push(path);
                continue;
            }
            let (texts, refusal) = (self.texts(path), files.iter().find_map(|side| side.file(path)?.err()));
            let edited = || signs::edited_lines(texts).into_iter().flatten().map(|(_, line)| line);
            match (kind, refusal) {
                // No one has seen that it holds no IAM.
                (_, Some(refusal)) if refusal.message.contains(" limit of ") => drop(self.refuse(path, &refusal)),
                (Kind::Code, _) if edited().any(|line| signs::defines_access(line) || signs::names_grant(line)) => {
                    code.push(path)
                }
                (Kind::Code, _) => others += 1,
                (Kind::Other, Some(_)) if !self.stands_for_source(path, texts) => others += 1,
                (_, Some(refusal)) => drop(self.refuse(path, &refusal)),
                (Kind::Terraform, _) => self.report(path, Some("No root module could be read with it.".into()), None),
                // The reasons in an accept file may well name a grant.
                _ if texts.iter().all(|text| accept_lines(text).is_ok()) => others += 1,
                _ if signs::are_too_long(texts) && settings::is_of_settings(path, texts) => {
                    let most = signs::MOST_BYTES_COMPARED >> 20;
                    self.report(path, Some(format!("It is over the limit of {most} MiB for a file of settings.")), None)
                }
                _ if settings::is_of_settings(path, texts) => match settings::differ_about_access(path, texts) {
                    true => self.report(path, None, None),
                    false => others += 1,
                },
                _ if self.is_holder(path) => holders.push(self.places_of(path)),
                _ if edited().any(signs::names_grant) => self.report(path, None, None),
                _ => others += 1,
            }
        }
        let outside = || self.lone_outside(&|path| self.is_holder(path));
        for places in renames::joined_across(holders, &outside, &|side, path| vec![text_of(files[side], path)]) {
            others += usize::from(!self.add_holder(places));
        }
        if shows_synthesis {
            others += code.len();
        } else if !code.is_empty() {
            self.survey.notes.push(format!(
                "Changed code seems to define IAM, and code is not read: {}. Compare the templates that it synthesises.",
                some_of(&code)
            ));
        }
        if !of_gate.is_empty() {
            self.survey.notes.push(format!("The gate's own files change, and are not judged: {}.", some_of(&of_gate)));
        }
        match others {
            0 => {}
            1 => self.survey.notes.push("1 changed file holds no IAM that can be read.".into()),
            count => self.survey.notes.push(format!("{count} changed files hold no IAM that can be read.")),
        }
    }

    fn is_holder(&self, path: &str) -> bool {
        self.texts(path).iter().any(|text| {
            signs::holds_policy(text)
                || foreign::names_access(path, text)
                || (kind_of(path) == Kind::Snapshot && signs::may_be_template(text))
        })
    }

    /// Source or a template looks for something in it, and on some side it cannot be read.
    fn is_used_in_vain(&self, path: &str) -> bool {
        let is_sought = |named: &String| is_within(named, path) && (named != path || extension_of(path).is_empty());
        self.named.iter().any(is_sought) && self.files.iter().any(|side| matches!(side.file(path), Some(Err(_))))
    }

    /// Of a file that is no text on some side: a submodule, a link that leaves the tree, or a binary.
    fn stands_for_source(&self, path: &str, texts: PerSide<&str>) -> bool {
        let words = ["terraform", "infra", "iam", "module", "template", "cloudformation", "cfn", "stack", "polic"];
        let (lower, extension) = (path.to_ascii_lowercase(), extension_of(path));
        self.is_used_in_vain(path)
            || texts.iter().any(|text| signs::holds_policy(text))
            || matches!(extension, "hcl" | "tpl" | "tftpl" | "tmpl")
            || (extension.is_empty()
                && self.files.iter().any(|side| side.leads_outside(path))
                && lower.split(|c: char| !c.is_alphabetic()).any(|own| words.iter().any(|word| own.starts_with(word))))
    }

    /// False if it cannot be read, and no edit is about access.
    fn add_holder(&mut self, places: Places<'a>) -> bool {
        let (files, name) = (self.files, name_of_unit(places));
        let missing = || Diagnostic::at(Span::BUILT_IN, "There is no such file.");
        let read = || -> Parsed<_> {
            let sides = each_side(places, &mut |side, path| files[side].file(path).ok_or_else(missing)?)?;
            if kind_of(name) == Kind::Snapshot {
                return snapshots::units(sides);
            }
            let sides = each_side(places, &mut |side, _| foreign::read(sides[side].ok_or_else(missing)?))?;
            Ok(vec![super::unit(name, sides)])
        };
        match counted(read) {
            Ok(mut units) => {
                self.note_rename(places);
                self.survey.units.append(&mut units);
            }
            // A chart's template is no YAML, and the edit may be to a document of it that has nothing of access.
            Err(_) if places.before == places.after && !differ_in_code_about_access(self.texts(name)) => return false,
            Err(refusal) => drop(self.refuse(name, &refusal)),
        }
        true
    }
}

fn differ_in_code_about_access(texts: PerSide<&str>) -> bool {
    let PerSide { before, after } = texts.map(|text| {
        let documents = text.split("\n---").filter(|own| signs::holds_policy(own) || signs::has_word_of_access(own));
        documents.flat_map(signs::code_in)
    });
    let mut before = before.peekable();
    before.peek().is_none() || before.ne(after)
}
