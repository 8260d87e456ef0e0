//! Two trees of files. Finds the units that a changed file bears on, and reads each alone.
//!
//! Root modules go first, then templates, each claiming the files that it reads. `loose` takes every changed file that
//! is left, so that none passes unread.

mod changes;
mod foreign;
pub(crate) mod kinds;
mod loose;
mod parameters;
mod placeholders;
mod quotes;
mod reads;
mod renames;
mod roots;
mod samconfig;
mod settings;
pub(crate) mod signs;
mod snapshots;
mod sources;
mod stacks;
mod terragrunt;
mod tfvars;
mod variables;

use policy_diff_inventory::{Inventory, Listing, Resource, Survey, Unit, Unread};
use policy_diff_report::{Location, PerSide, Side, line_and_column};
use policy_diff_source::files::{FileSet, is_within};
use policy_diff_source::limits::MAX_FILES;
use policy_diff_source::tally::{self, counted};
use policy_diff_source::wording::some_of;
use policy_diff_source::{Diagnostic, Node, Parsed, Span};
use policy_diff_terraform::{Configuration, is_source_path};
use rustc_hash::FxHashSet;

use crate::Form;
pub use snapshots::{only_template, survey_snapshots};

/// How many broken files a unit is read without, before it is given up.
const MOST_LEFT_OUT: usize = 16;

/// Where a unit is, on the sides that have it. A renamed one has two paths.
type Places<'a> = PerSide<Option<&'a str>>;

/// A unit, on the sides that have it.
type Sides = PerSide<Option<Inventory>>;

struct Surveyor<'a> {
    files: PerSide<&'a FileSet<'a>>,
    picks: &'a [String],
    /// In order.
    changed: Vec<&'a str>,
    /// The files that a unit has read, or that were reported.
    claimed: FxHashSet<String>,
    /// Paths that what is picked spells out or asks for, whether anything is there or not.
    named: Vec<String>,
    /// Those to Terraform source, which have not changed.
    stray_links: Vec<&'a str>,
    survey: Survey,
}

/// `picks` limits the units to those at or below some paths.
pub fn survey(files: PerSide<&FileSet>, picks: &[String]) -> Parsed<Survey> {
    counted(|| units_that_changed(files, picks))
}

fn units_that_changed(files: PerSide<&FileSet>, picks: &[String]) -> Parsed<Survey> {
    let refusal = |message: String| Diagnostic::at(Span::BUILT_IN, message);
    if files.iter().any(|side| side.paths().count() > MAX_FILES) {
        return Err(refusal(format!("A side is over the limit of {MAX_FILES} files.")).suggest("Compare a part of it."));
    }
    let matches = |pick: &&String| files.iter().any(|side| side.paths().any(|path| is_within(path, pick)));
    if let Some(pick) = picks.iter().find(|pick| !pick.is_empty() && !matches(pick)) {
        return Err(refusal(format!("Neither side has a file at or below \"{pick}\".")));
    }
    let changed = changes::between(files);
    let mut surveyor = Surveyor {
        files,
        picks,
        changed,
        claimed: FxHashSet::default(),
        named: Vec::new(),
        stray_links: Vec::new(),
        survey: Survey::default(),
    };
    if surveyor.changed.is_empty() {
        return Ok(surveyor.survey);
    }
    surveyor.root_modules();
    surveyor.templates();
    surveyor.parameter_files();
    surveyor.loose_files();
    Ok(surveyor.survey)
}

/// The one root module or template of a folder, to compare with a file.
pub fn only_unit<'a>(files: &'a FileSet) -> Parsed<Form<'a>> {
    let (roots, templates) = (roots::all_in(files), stacks::all_in(files));
    let message = match (&roots[..], &templates[..]) {
        ([root], []) => return Configuration::open(files, root).map(Form::Source),
        ([], [template]) => {
            return stacks::read(files, template, None, Default::default(), &mut Vec::new()).map(Form::Side);
        }
        ([], []) => "The folder holds no root module and no template to compare the file with.".into(),
        _ => {
            let names: Vec<_> = roots.iter().chain(&templates).map(|path| shown(path)).collect();
            format!("The folder holds {}, and a file can be compared with only one.", some_of(&names))
        }
    };
    Err(Diagnostic::at(Span::BUILT_IN, message).suggest("Give two folders, or two files."))
}

/// The folder itself if it has source, or else each root module below it.
pub fn root_modules<'a>(files: &'a FileSet) -> Parsed<Vec<Configuration<'a>>> {
    let roots = if files.paths_in("").any(is_source_path) { vec![""] } else { roots::all_in(files) };
    if roots.is_empty() {
        return Err(Diagnostic::at(Span::BUILT_IN, "The source holds no Terraform files.")
            .suggest("Give the folder that `terraform plan` was run in."));
    }
    roots.into_iter().map(|root| Configuration::open(files, root)).collect()
}

impl<'a> Surveyor<'a> {
    fn is_picked(&self, path: &str) -> bool {
        self.picks.is_empty() || self.picks.iter().any(|pick| is_within(path, pick))
    }

    /// It is picked, or what is picked uses it.
    fn is_wanted(&self, path: &str) -> bool {
        self.is_picked(path) || self.named.iter().any(|named| named == path)
    }

    fn is_changed(&self, path: &str) -> bool {
        self.changed.binary_search(&path).is_ok()
    }

    /// A submodule or a link that changed stands where this file is sought.
    fn is_below_changed(&self, path: &str) -> bool {
        path.match_indices('/').any(|(at, _)| self.is_changed(&path[..at])) && !kinds::is_installed(path)
    }

    /// Where a file is, if it may be the other half of a rename into or out of what is picked.
    fn lone_outside(&self, is_alike: &dyn Fn(&str) -> bool) -> Vec<Places<'a>> {
        let is_lone = |path: &&&str| !self.is_wanted(path) && self.files.iter().any(|side| !side.has(path));
        let paths = self.changed.iter().filter(is_lone).filter(|path| is_alike(path));
        paths.map(|path| self.places_of(path)).collect()
    }

    fn places_of(&self, file: &'a str) -> Places<'a> {
        self.files.map(|side| side.has(file).then_some(file))
    }

    fn texts(&self, path: &str) -> PerSide<&'a str> {
        self.files.map(|files| text_of(files, path))
    }

    /// Reads a unit and adds it, if it read a changed file. `read` lists the paths that it asks for.
    ///
    /// A file that is refused is reported, and the unit is read again with that file left out of both sides.
    fn add_unit(
        &mut self,
        places: Places,
        name: &str,
        mut left_out: Vec<String>,
        read: &dyn Fn(&mut Vec<String>) -> Parsed<Sides>,
    ) {
        while left_out.len() <= MOST_LEFT_OUT {
            let mut paths = Vec::new();
            let sides = counted(|| read(&mut paths).and_then(with_dependencies_counted));
            if tally::is_over() {
                return;
            }
            let sought: Vec<_> = paths.iter().filter(|path| self.is_below_changed(path)).cloned().collect();
            self.named.extend(sought);
            if places.before == places.after && !paths.iter().any(|path| self.is_changed(path)) {
                return;
            }
            match sides {
                Ok(sides) => {
                    self.keep(places, name, sides, &left_out);
                    return self.claimed.extend(paths);
                }
                Err(refusal) => {
                    let path = self.leave_out(name, &refusal);
                    if path == name || left_out.contains(&path) || places.iter().any(|place| *place == Some(&path)) {
                        self.give_up(&path, &paths);
                        return self.claimed.extend(places.into_iter().flatten().map(str::to_owned));
                    }
                    left_out.push(path);
                }
            }
        }
        let message = format!("More than {MOST_LEFT_OUT} of its files are refused, so the rest was not read.");
        self.report(name, Some(message), None);
    }

    /// Reports a refusal, and takes its file out of both sides. Returns its path.
    fn leave_out(&mut self, unit: &str, refusal: &Diagnostic) -> String {
        let path = self.refuse(unit, refusal);
        self.files.iter().for_each(|files| files.hide(&path));
        path
    }

    fn note_rename(&mut self, places: Places) {
        if let PerSide { before: Some(old), after: Some(new) } = places
            && old != new
        {
            self.survey.notes.push(format!("{} is compared with {}, as a rename.", shown(new), shown(old)));
        }
    }

    fn keep(&mut self, places: Places, name: &str, sides: Sides, left_out: &[String]) {
        self.note_rename(places);
        let mut unit = unit(name, sides);
        if !left_out.is_empty() {
            let assumption =
                format!("Left out of both sides, and taken to have no part in this: {}.", some_of(left_out));
            unit.inventories.after.assumptions.push(assumption);
        }
        for side in [Side::After, Side::Before] {
            for own in &unit.inventories[side].resources {
                let is_alike = |other: &Resource| other.address == own.address && other.documents().eq(own.documents());
                let is_edited = || !unit.inventories[side.other()].resources.iter().any(is_alike);
                if let Some(refusal) = own.refusal.as_ref().filter(|_| is_edited()) {
                    self.refuse(name, refusal);
                }
            }
        }
        self.survey.units.push(unit);
    }

    /// Reports the file that a refusal is in, or else the unit. Returns its path.
    fn refuse(&mut self, unit: &str, refusal: &Diagnostic) -> String {
        let found = Side::BOTH.into_iter().find_map(|side| Some((side, self.files[side].find(refusal.span.file)?)));
        let suggestion = refusal.suggestion.as_ref().map(|text| format!(" {text}")).unwrap_or_default();
        let (path, place, fault) = match found {
            Some((side, (Some(path), text))) => {
                let (line, column) = line_and_column(text, refusal.span.start());
                let when = if side == Side::Before { "before" } else { "after" };
                let fault = Location::of_character(side, Some(path.into()), line, column);
                (path, format!("{path}:{line}:{column}, {when} the change: "), Some(fault))
            }
            _ => (unit, String::new(), None),
        };
        self.report(path, Some(format!("{place}{}{suggestion}", refusal.message)), fault);
        path.to_owned()
    }

    fn report(&mut self, path: &str, refusal: Option<String>, fault: Option<Location>) {
        self.claimed.insert(path.to_owned());
        if !tally::is_over() && !self.survey.unread.iter().any(|unread| unread.path == path) {
            let lines = quotes::edited_words(path, self.files.map(|files| files.file(path)?.ok()));
            let texts = self.versions(&[&[path], &self.changed_among(&|other| is_within(other, path))[..]].concat());
            self.survey.unread.push(Unread { path: path.to_owned(), refusal, fault, lines, texts });
        }
    }

    fn changed_among(&self, is_meant: &dyn Fn(&str) -> bool) -> Vec<&'a str> {
        self.changed.iter().copied().filter(|path| is_meant(path)).collect()
    }

    /// Both texts of each file, whatever their line ends. What is no text goes by its stamp.
    fn versions(&self, paths: &[&str]) -> Vec<Node> {
        let version = |(path, files): (&str, &FileSet)| match files.file(path) {
            Some(Ok(file)) => file.text.replace("\r\n", "\n"),
            _ => files.stamp(path).unwrap_or_default(),
        };
        let versions = paths.iter().flat_map(|path| self.files.map(|files| (*path, files))).map(version);
        versions.map(|text| Node::text(text, Span::BUILT_IN)).collect()
    }

    /// The unit is not read because of this file, so none of its edits are.
    fn give_up(&mut self, path: &str, unit_paths: &[String]) {
        let texts = self.versions(&self.changed_among(&|changed| unit_paths.iter().any(|own| own == changed)));
        let unread = self.survey.unread.iter_mut().find(|unread| unread.path == path);
        unread.into_iter().for_each(|unread| unread.texts.extend_from_slice(&texts));
    }
}

fn with_dependencies_counted(sides: Sides) -> Parsed<Sides> {
    for inventory in sides.iter().flatten() {
        let mut counted = FxHashSet::default();
        inventory.resources.iter().try_for_each(|resource| resource.count_dependencies(&mut counted))?;
    }
    Ok(sides)
}

/// What only one side has is wholly added or removed.
fn unit(name: &str, sides: Sides) -> Unit {
    let (form, provenance) = sides.iter().flatten().next().map(|own| (own.form, own.provenance)).unwrap_or_default();
    let inventories = sides.map(|side| side.unwrap_or(Inventory::new(form, provenance, Listing::Whole, Vec::new())));
    Unit { name: name.to_owned(), inventories }
}

/// Reads each side that has a place.
fn each_side<T>(places: Places, read: &mut dyn FnMut(Side, &str) -> Parsed<T>) -> Parsed<PerSide<Option<T>>> {
    let mut read = |side| places[side].map(|path| read(side, path)).transpose();
    Ok(PerSide::new(read(Side::Before)?, read(Side::After)?))
}

fn name_of_unit<'a>(places: Places<'a>) -> &'a str {
    shown(places.after.or(places.before).unwrap_or_default())
}

/// The root's own path is empty.
fn shown(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

/// Empty if there is none.
fn text_of<'a>(files: &'a FileSet, path: &str) -> &'a str {
    files.file(path).and_then(Result::ok).map_or("", |file| file.text)
}
