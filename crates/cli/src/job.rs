//! Reads the two sides that the arguments name, and compares them.

use policy_diff::{Contents, Data, Error, Folder, Repeats, Report, Review, Side};

use crate::arguments::Compare;
use crate::failure::Failure;
use crate::git::Repository;
use crate::progress::{ProgressLine, Stage};
use crate::rules::Rules;
use crate::source::{Source, is_standard_input};

pub struct Job<'a> {
    pub arguments: &'a Compare,
    pub rules: &'a Rules,
    pub progress: ProgressLine,
}

impl Job<'_> {
    /// The report is compact, since each format can be written from that.
    pub fn report(self) -> Result<Report, Failure> {
        // Whatever fills standard input may be using the terminal.
        if !self.arguments.paths.iter().any(|path| is_standard_input(path)) {
            self.progress.show(Stage::Reading);
        }
        match &self.arguments.git {
            Some(revisions) => self.of_revisions(revisions),
            None => self.of_sides(),
        }
    }

    fn of_sides(&self) -> Result<Report, Failure> {
        let Compare { paths, source, .. } = self.arguments;
        let (before, after) = match &paths[..] {
            [_, _] if source.is_some() => return Err(Failure::new("With --source, give one plan.")),
            [before, after] => (Source::read(before)?, Some(Source::read(after)?)),
            [plan] => (Source::read(plan)?, None),
            _ => return Err(Failure::new("Give two sides to compare, or one plan or diff.")),
        };
        let source = source.as_deref().map(Source::read_folder).transpose()?;
        let review = Review::of(before.contents()).against(after.as_ref().map(Source::contents));
        self.run(review.source(source.as_ref().map(|tree| tree as &dyn Folder))).map_err(|error| {
            match (&after, error.side) {
                (None, Side::After) if source.is_some() => error.into(),
                (Some(after), Side::After) => after.failure(error),
                _ => before.failure(error),
            }
        })
    }

    fn of_revisions(&self, revisions: &str) -> Result<Report, Failure> {
        let repository = Repository::find()?;
        let picks = self.arguments.paths.iter().map(|path| repository.pick(path)).collect::<Result<Vec<_>, _>>()?;
        let trees = repository.sides(revisions)?;
        Ok(self.run(Review::of(Contents::Folder(&trees.before)).against(Contents::Folder(&trees.after)).only(&picks))?)
    }

    fn run(&self, review: Review) -> Result<Report, Error> {
        self.progress.show(Stage::Reading);
        let listener = |progress| self.progress.show(Stage::Comparing(progress));
        let review = self.rules.add_to(review).options(&self.arguments.options());
        review.repeats(Repeats::Compact).on_progress(&listener).report(&Data::built_in())
    }
}
