//! The root modules that are read with a file of variables.

use policy_diff_report::{PerSide, Side};
use policy_diff_source::files::{folder_of, is_within};
use policy_diff_terraform::{BESIDE_INPUTS, is_variables_path};

use super::kinds::{Kind, extension_of, is_installed, kind_of};
use super::roots::{Deployment, Roots, places_of};
use super::{Surveyor, signs, terragrunt, tfvars};

impl<'a> Surveyor<'a> {
    /// If a changed file fixes a variable, an unchanged file may still set it to another value.
    pub(super) fn add_unchanged_variable_files(&mut self, roots: &Roots<'a>) {
        let (files, fixed) = (self.files, std::mem::take(&mut roots.seen.borrow_mut().fixed));
        let is_due = |path: &&str| !fixed.is_empty() && is_variables_path(path) && !is_installed(path);
        for path in files.after.paths().filter(is_due) {
            let Ok(names) = tfvars::names_in(PerSide::new(files.after, files.after), path) else { continue };
            for (places, variables) in &fixed {
                let own: Vec<_> = names.all.iter().filter(|name| variables.is_fixed(name)).cloned().collect();
                let is_for = |root| {
                    let takers = tfvars::takers(&roots.sources, path, &names.all, 1);
                    !tfvars::is_loaded_by(root, path)
                        && tfvars::roots_of(&roots.sources, path, &takers, &own).contains(&root)
                };
                if !own.is_empty() && !self.is_changed(path) && places.after.is_some_and(is_for) {
                    self.add_root(roots, Deployment { places: *places, variables: Some(path) }, "");
                }
            }
        }
    }

    /// A changed file that may set variables: `.tfvars`, Terragrunt's inputs, or JSON that `-var-file` could name.
    pub(super) fn add_variable_file(&mut self, roots: &Roots<'a>, path: &'a str) {
        let (sources, is_sure) = (&roots.sources, is_variables_path(path));
        let is_possible = match kind_of(path) {
            Kind::Structured => extension_of(path) == "json" && !sources.after.folders.is_empty(),
            kind => kind == Kind::Other && extension_of(path) == "hcl",
        };
        if is_installed(path) || !(is_sure || (is_possible && !self.claimed.contains(path))) {
            return;
        }
        let texts = self.texts(path);
        let is_terragrunt = texts.iter().any(|text| terragrunt::is_its_file(path, text));
        let is_other = |text: &&str| signs::may_be_template(text) || extension_of(path) == "hcl";
        if !is_sure && !is_terragrunt && texts.iter().any(is_other) {
            return;
        }
        let names = match tfvars::names_in(self.files, path) {
            Ok(names) => names,
            Err(refusal) if is_sure && self.is_near_picked(path) => return drop(self.refuse(path, &refusal)),
            Err(_) => return,
        };
        let takers = if is_terragrunt {
            let modules = PerSide::from_fn(|side| {
                terragrunt::module_of(&sources[side], path, texts[side]).filter(|_| self.files[side].has(path))
            });
            let Some(module) = modules.after.or(modules.before) else { return };
            // The file was added or removed, or now names another module.
            if modules != places_of(sources, module) {
                let has_iam = |side: Side| modules[side].is_some_and(|own| terragrunt::has_iam(&sources[side], own));
                if self.is_picked(path) && Side::BOTH.into_iter().any(has_iam) {
                    self.report(path, None, None);
                }
                return;
            }
            vec![module]
        } else {
            tfvars::takers(sources, path, &names.all, if is_sure { 1 } else { names.all.len() / 2 + 1 })
        };
        for root in tfvars::roots_of(sources, path, &takers, &names.edited) {
            let is_done =
                tfvars::is_loaded_by(root, path) && self.claimed.contains(path) && sources.after.is_root(root);
            if (self.is_picked(root) || self.is_picked(path)) && !is_done {
                self.add_root(roots, Deployment { places: places_of(sources, root), variables: Some(path) }, "");
            }
        }
        // Terragrunt's other blocks are not read.
        if names.edited.iter().any(|name| name == BESIDE_INPUTS) {
            self.claimed.remove(path);
        } else if !takers.is_empty() {
            self.claimed.insert(path.to_owned());
        }
    }

    /// A variable file that does not parse names no root, so any root near it may be meant.
    fn is_near_picked(&self, path: &str) -> bool {
        let above = folder_of(folder_of(path));
        self.is_picked(path) || self.picks.iter().any(|pick| is_within(pick, above))
    }
}
