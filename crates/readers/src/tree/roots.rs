//! The Terraform root modules that a change bears on.

use std::cell::RefCell;

use policy_diff_report::{PerSide, Side};
use policy_diff_source::Parsed;
use policy_diff_source::files::{FileSet, folder_of, name_of};
use policy_diff_source::tally::Scope;
use policy_diff_terraform::{Configuration, Variables, is_source_path, is_variables_path, outline};
use rustc_hash::FxHashSet;

use super::kinds::{is_installed, is_showcase};
use super::sources::Sources;
use super::{MOST_LEFT_OUT, Places, Sides, Surveyor, name_of_unit, renames, text_of, tfvars};

/// A root module, alone or with a file of variables.
#[derive(Clone, Copy)]
pub struct Deployment<'a> {
    pub places: Places<'a>,
    pub variables: Option<&'a str>,
}

/// What reading the roots has shown so far.
#[derive(Default)]
pub struct Seen<'a> {
    /// The folders that were read as a root, or as a module with an instance.
    in_use: FxHashSet<String>,
    /// The roots that read a changed file, and which of their variables then had one value.
    pub fixed: Vec<(Places<'a>, Variables)>,
    /// What Terraform reads otherwise than OpenTofu, and the files that only OpenTofu reads.
    twofold: Vec<(Deployment<'a>, Vec<String>)>,
}

pub struct Roots<'a> {
    pub sources: PerSide<Sources<'a>>,
    pub seen: RefCell<Seen<'a>>,
}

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
        let (touched, roots) = (self.touched(&sources), &Roots { sources, seen: RefCell::default() });
        self.add_roots(roots, &self.roots_above(&roots.sources, touched.clone()), &touched);
        // Modules that call only each other, that have no instance, or whose callers could not be read.
        for folder in touched {
            if self.is_picked(folder) && !roots.seen.borrow().in_use.contains(folder) {
                self.add_roots(roots, &[folder], &[]);
            }
        }
        self.add_unchanged_variable_files(roots);
        for path in self.changed.clone() {
            self.add_variable_file(roots, path);
        }
        // Last, since a file that is hidden stays so.
        for (deployment, own) in roots.seen.take().twofold {
            own.iter().for_each(|path| files.iter().for_each(|side| side.hide(path)));
            self.add_root(roots, deployment, " without its .tofu files");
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
        let folders = sources.after.folders.iter().map(|folder| folder.path);
        touched.extend(folders.filter(|path| !others.is_empty() && sources.after.may_read_any(path, &others)));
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

    /// One of the `others` may be the other half of a rename into or out of what is picked.
    fn add_roots(&mut self, roots: &Roots<'a>, paths: &[&'a str], others: &[&'a str]) {
        let sources = &roots.sources;
        let units = paths.iter().map(|root| places_of(sources, root)).collect();
        let outside = || {
            let is_left_out = |path: &&&str| !self.is_picked(path) && !paths.contains(path);
            let is_lone_root = |places: &Places| {
                let is_root = |side: Side| places[side].is_some_and(|path| sources[side].is_root(path));
                places.before != places.after && Side::BOTH.into_iter().any(is_root)
            };
            others.iter().filter(is_left_out).map(|path| places_of(sources, path)).filter(is_lone_root).collect()
        };
        let texts = |side, path: &str| sources[side].folder(path).map(|own| own.texts.clone()).unwrap_or_default();
        for places in renames::joined_across(units, &outside, &texts) {
            // Under another backend it starts a state of its own, in which all is new.
            let backends = PerSide::from_fn(|side| sources[side].backend(places[side]?));
            if places.before == places.after || backends.before == backends.after {
                self.add_root(roots, Deployment { places, variables: None }, "");
                continue;
            }
            for side in Side::BOTH {
                if let Some(path) = places[side].filter(|path| paths.contains(path)) {
                    self.add_root(roots, Deployment { places: PerSide::only(side, path), variables: None }, "");
                }
            }
        }
    }

    pub(super) fn add_root(&mut self, roots: &Roots<'a>, deployment: Deployment<'a>, remark: &str) {
        let (sources, Deployment { places, variables }) = (&roots.sources, deployment);
        let with = variables.map(|path| format!(" with {path}")).unwrap_or_default();
        let name = &format!("{}{with}{remark}", name_of_unit(places));
        roots.seen.borrow_mut().in_use.extend(places.into_iter().flatten().map(str::to_owned));
        if variables.is_none() && remark.is_empty() && self.reads_nothing_changed(roots, places) {
            return;
        }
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
        let (files, units, last) = (self.files, self.survey.units.len(), RefCell::new(None));
        self.add_unit(places, name, left_out, &|asked| {
            let read = read(files, deployment, asked, &mut roots.seen.borrow_mut().in_use);
            let (sides, fixed) = read.inspect_err(|_| asked.extend_from_slice(&named))?;
            last.replace(Some((fixed, asked.clone())));
            Ok(sides)
        });
        let Some((fixed, mut asked)) = last.into_inner().filter(|_| self.survey.units.len() > units) else { return };
        let mut seen = roots.seen.borrow_mut();
        seen.fixed.extend(variables.is_none().then_some((places, fixed)));
        asked.retain(|path| is_source_path(path) && path.trim_end_matches(".json").ends_with(".tofu"));
        if asked.iter().any(|path| self.hides_source(path)) {
            seen.twofold.push((deployment, asked));
        }
    }

    /// A root whose own files are unchanged reads the same on both sides until it gets to a changed one, so one side
    /// shows whether it does. Only a file that is gone may be missed there, by a listing.
    fn reads_nothing_changed(&self, roots: &Roots<'a>, places: Places<'a>) -> bool {
        let (files, Some(root)) = (self.files.after, places.after) else { return false };
        let folders = roots.sources.after.with_named(vec![root]);
        let is_own = |path: &str| is_source_path(path) || tfvars::is_loaded_unasked(path);
        let needs_both = |path: &&str| !files.has(path) || (is_own(path) && folders.contains(&folder_of(path)));
        if places.before != places.after || self.changed.iter().any(needs_both) {
            return false;
        }
        let _scope = Scope::open();
        let Ok(own) = Configuration::open(files, root) else { return false };
        let leads_to_changed = |path: &String| self.is_changed(path) || self.is_below_changed(path);
        let is_apart =
            own.inventory(&Variables::between(&own, &own)).is_ok() && !own.paths_read().iter().any(leads_to_changed);
        if is_apart {
            roots.seen.borrow_mut().in_use.extend(own.folders_in_use().map(str::to_owned));
        }
        is_apart
    }

    /// OpenTofu reads `x.tofu` in place of `x.tf`. That matters unless `x.tf` only says which versions it needs.
    fn hides_source(&self, path: &str) -> bool {
        let Some((start, end)) = path.rsplit_once(".tofu") else { return false };
        let words = ["resource", "data", "module", "locals", "variable", "output", "provider \"", "provider\""];
        self.texts(&format!("{start}.tf{end}")).iter().any(|text| words.iter().any(|word| text.contains(word)))
    }

    /// The folders with changed source that a root calls, at any depth.
    fn changed_modules_of(&self, sources: &Sources<'a>, root: Option<&'a str>) -> Vec<&'a str> {
        let is_changed = |folder: &&str| self.changed.iter().any(|path| self.is_source_of(path, folder));
        sources.with_named(Vec::from_iter(root)).into_iter().skip(1).filter(is_changed).collect()
    }
}

pub fn places_of<'a>(sources: &PerSide<Sources>, root: &'a str) -> Places<'a> {
    sources.as_ref().map(|side| side.folder(root).map(|_| root))
}

/// A side without the root is an empty module, so that the other's variables stay free.
fn read(
    files: PerSide<&FileSet>,
    Deployment { places, variables }: Deployment,
    asked: &mut Vec<String>,
    in_use: &mut FxHashSet<String>,
) -> Parsed<(Sides, Variables)> {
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
    let [old, new] = inventories;
    let sides = PerSide::new(Some(old?), Some(new?));
    in_use.extend(before.folders_in_use().chain(after.folders_in_use()).map(str::to_owned));
    Ok((sides, variables))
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
