//! Two revisions of the repository around the current directory, read with the user's own git.
//!
//! Only commands that list and print objects are run. Those run no hook, filter or diff driver.

mod hash;
mod objects;
mod working_tree;

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

pub use hash::Hash;
pub use objects::Objects;
use policy_diff::PerSide;

use crate::failure::Failure;
use crate::folder::{escaped, slashed};
use crate::tree::{Entries, Entry, Tree, is_skipped};

pub struct Repository {
    /// Of the working tree. A bare repository has none.
    top: Option<PathBuf>,
    /// The current directory, from the top.
    prefix: PathBuf,
    objects: Rc<Objects>,
}

impl Repository {
    pub fn find() -> Result<Self, Failure> {
        let place = text(&run(Path::new("."), &["rev-parse", "--is-inside-work-tree", "--show-cdup"])?);
        let here = std::env::current_dir().and_then(|here| here.canonicalize());
        let here = here.map_err(|error| Failure::at(Path::new("."), &error))?;
        let top = place.strip_prefix("true").and_then(|up| here.ancestors().nth(up.matches("..").count()));
        let prefix = top.and_then(|top| here.strip_prefix(top).ok()).unwrap_or(Path::new("")).to_owned();
        Ok(Self { top: top.map(Path::to_owned), prefix, objects: Objects::start()?.into() })
    }

    /// `A`, against the working tree; `A..B`; or `A...B`, from where they parted.
    pub fn sides(&self, revisions: &str) -> Result<PerSide<Tree>, Failure> {
        let (old, new) = match (revisions.split_once("..."), revisions.split_once("..")) {
            (Some((one, other)), _) => (merge_base(one, other)?, Some(object(other, "tree")?)),
            (_, Some((one, other))) => (object(one, "tree")?, Some(object(other, "tree")?)),
            _ => (object(revisions, "tree")?, None),
        };
        let after = match (&new, &self.top) {
            (Some(new), _) => self.list(new)?,
            (None, Some(top)) => working_tree::list(top, &self.objects)?,
            (None, None) => {
                let message = format!("There is no working tree here to compare {revisions} with.");
                return Err(Failure::new(message).suggest("Give two revisions, as in main..topic."));
            }
        };
        let mut sides = PerSide::new(self.list(&old)?, after);
        if let Some(top) = &self.top {
            working_tree::lend_installed_modules(top, &mut sides)?;
        }
        let hash = Hash::of_id(&old);
        Ok(PerSide::new(Tree::new(sides.before, hash)?, Tree::new(sides.after, hash)?))
    }

    /// A path that the user gave, from the top of the repository.
    pub fn pick(&self, given: &Path) -> Result<String, Failure> {
        let outside = || Failure::new(format!("{} is outside the repository.", given.display()));
        let path = match &self.top {
            Some(top) if given.has_root() => {
                let real = given.canonicalize().unwrap_or_else(|_| given.to_owned());
                real.strip_prefix(top).map_err(|_| outside())?.to_owned()
            }
            _ => self.prefix.join(given),
        };
        let mut steps = PathBuf::new();
        for step in path.components() {
            match step {
                Component::Normal(name) => steps.push(name),
                Component::CurDir => {}
                Component::ParentDir if steps.pop() => {}
                _ => return Err(outside()),
            }
        }
        Ok(slashed(&steps))
    }

    fn list(&self, tree: &str) -> Result<Entries, Failure> {
        let listing = run(Path::new("."), &["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", tree])?;
        let mut entries = Entries::new();
        for (fields, path) in records(&listing) {
            let path = escaped(path);
            if let ([mode, _, id], false) = (&fields[..], is_skipped(&path)) {
                entries.insert(path, stored(&self.objects, mode, id)?);
            }
        }
        Ok(entries)
    }
}

fn stored(objects: &Rc<Objects>, mode: &str, id: &str) -> Result<Entry, Failure> {
    Ok(match mode {
        "120000" => Entry::Link(escaped(&objects.read(id).map_err(|error| Failure::new(error.to_string()))?)),
        "160000" => Entry::Submodule(id.into()),
        _ => Entry::Blob(objects.clone(), id.into()),
    })
}

/// Of a listing made with `-z`: the fields before each tab, and the path after it.
fn records(listing: &[u8]) -> impl Iterator<Item = (Vec<&str>, &[u8])> {
    listing.split(|byte| *byte == 0).filter_map(|record| {
        let tab = record.iter().position(|byte| *byte == b'\t')?;
        Some((str::from_utf8(&record[..tab]).ok()?.split(' ').collect(), &record[tab + 1..]))
    })
}

/// The id of a revision's tree or commit. As for git, an empty one is `HEAD`.
fn object(revision: &str, kind: &str) -> Result<String, Failure> {
    let revision = if revision.is_empty() { "HEAD" } else { revision };
    let verify = |name: &str| run(Path::new("."), &["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
    verify(revision).and_then(|id| verify(&format!("{}^{{{kind}}}", text(&id)))).map(|id| text(&id)).map_err(|_| {
        let help = if is_shallow() { DEEPEN } else { "Check its spelling, or fetch it first." };
        Failure::new(format!("This repository has no revision \"{revision}\".")).suggest(help)
    })
}

const DEEPEN: &str = "This is a shallow clone. Run git fetch --unshallow, or give actions/checkout fetch-depth: 0.";

fn merge_base(one: &str, other: &str) -> Result<String, Failure> {
    let commits = [object(one, "commit")?, object(other, "commit")?];
    run(Path::new("."), &["merge-base", "--end-of-options", &commits[0], &commits[1]]).map(|id| text(&id)).map_err(
        |_| {
            let help = if is_shallow() { DEEPEN } else { "To compare the two as they are, use two dots." };
            Failure::new(format!("{one}...{other} has no merge base.")).suggest(help)
        },
    )
}

fn is_shallow() -> bool {
    run(Path::new("."), &["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| text(&answer) == "true")
}

/// A file system monitor is a program that the repository's configuration names.
fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(["--no-optional-locks", "-c", "core.fsmonitor=false"]);
    command
}

fn run(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, Failure> {
    let output = git(folder).args(arguments).stdin(Stdio::null()).output().map_err(not_started)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = text(&output.stderr);
    Err(Failure::new(format!("git: {}", said.lines().next().unwrap_or("failed").trim_start_matches("fatal: "))))
}

fn not_started(error: std::io::Error) -> Failure {
    match error.kind() {
        ErrorKind::NotFound => Failure::new("--git needs git, which is not on the PATH."),
        _ => Failure::new(format!("git: {error}")),
    }
}

fn text(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim().into()
}
