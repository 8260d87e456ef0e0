//! A comparison of texts, files or folders, built up step by step.

use policy_diff_analysis as analysis;
use policy_diff_analysis::changeset::Changeset;
use policy_diff_catalogue::Data;
use policy_diff_readers as readers;
use policy_diff_report::{
    Decisions, Error, Input, Options, PerSide, Report, Request, Side, account_id, line_and_column,
};
use policy_diff_source::files::{FileSet, Folder};
use policy_diff_source::{Diagnostic, File, FileId, Parsed, Span};

use crate::{Forbidden, Progress};

const FIRST_FILES: PerSide<FileId> = PerSide { before: FileId(0), after: FileId(1) };

/// What one side of a [`Review`] is read from.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Contents<'a> {
    /// A paste, of any form.
    Text(&'a str),
    /// The same, with the name that locations give it.
    File { name: &'a str, text: &'a str },
    /// A tree of files, whose root modules, templates and policy files are each compared alone.
    Folder(&'a dyn Folder),
    /// Nothing is there, as opposed to an empty file, which is refused.
    NoPolicy,
}

/// What a report holds for a part whose documents are those of an earlier part.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Repeats {
    /// Its own statements and actions. Past [`MAX_REPEATED_ROWS`] the report is refused.
    #[default]
    Whole,
    /// Only the earlier part's name, in [`Part::same_as`](crate::Part::same_as).
    Compact,
    /// Whole up to that limit, and compact past it.
    WholeIfSmall,
}

/// How many rows and action names a whole report may copy from earlier parts.
pub const MAX_REPEATED_ROWS: usize = 1_000_000;

/// Two sides to compare, and how.
///
/// ```
/// use std::collections::BTreeMap;
///
/// use policy_diff::{Contents, Data, Review, Verdict};
///
/// let folder = |action: &str| {
///     let policy = format!(r#"{{"Statement": {{"Effect": "Allow", "Action": "{action}", "Resource": "*"}}}}"#);
///     BTreeMap::from([("iam/app.json".to_owned(), policy)])
/// };
/// let (before, after) = (folder("s3:GetObject"), folder("s3:*"));
/// let report = Review::of(Contents::Folder(&before)).against(Contents::Folder(&after)).report(&Data::default())?;
///
/// assert_eq!(report.verdict, Verdict::Widened);
/// # Ok::<(), policy_diff::Error>(())
/// ```
#[derive(Clone)]
pub struct Review<'a> {
    before: Contents<'a>,
    after: Option<Contents<'a>>,
    options: Options,
    picks: &'a [String],
    source: Option<&'a dyn Folder>,
    team: analysis::Team<'a>,
    repeats: Repeats,
}

impl<'a> Review<'a> {
    /// Without [`Review::against`], `before` holds both sides, as a Terraform plan does.
    pub fn of(before: Contents<'a>) -> Self {
        let (options, team, repeats) = Default::default();
        Self { before, after: None, options, picks: &[], source: None, team, repeats }
    }

    pub fn against(self, after: impl Into<Option<Contents<'a>>>) -> Self {
        Self { after: after.into(), ..self }
    }

    pub fn options(self, options: &Options) -> Self {
        // One that is no account id stays as given, for the refusal to quote.
        let account = options.account.as_ref().map(|given| account_id(given).unwrap_or_else(|| given.clone()));
        Self { options: Options { account, ..options.clone() }, ..self }
    }

    /// Of folders, compares only the root modules, templates and policy files at or below these paths. What those use
    /// is still followed anywhere.
    pub fn only(self, paths: &'a [String]) -> Self {
        Self { picks: paths, ..self }
    }

    /// The Terraform configuration that a plan was made from, to work out what the plan leaves unknown. The plan is
    /// given alone. Locations in these files count as the after side's.
    pub fn source(self, folder: impl Into<Option<&'a dyn Folder>>) -> Self {
        Self { source: folder.into(), ..self }
    }

    /// Adds to the rules. A part that breaks one gets the finding `forbidden`.
    pub fn forbid(mut self, rules: &Forbidden) -> Self {
        self.team.rules.extend_from_slice(&rules.0);
        self
    }

    /// A secret that goes into the fingerprint of a part that holds a masked value. Without one, that has no fingerprint.
    pub fn key(mut self, key: impl Into<Option<&'a str>>) -> Self {
        self.team.key = key.into().filter(|key| !key.is_empty());
        self
    }

    pub fn repeats(self, repeats: Repeats) -> Self {
        Self { repeats, ..self }
    }

    /// Tells the listener how far [`Review::report`] has come, once for each part.
    pub fn on_progress(mut self, listener: &'a dyn Fn(Progress)) -> Self {
        self.team.on_progress = Some(listener);
        self
    }

    pub fn report(&self, data: &Data) -> Result<Report, Error> {
        let files = self.files();
        self.changeset(files.as_ref())
            .and_then(|changeset| analysis::report(&changeset, files.as_ref(), &self.options, &self.team, data))
            .and_then(|compact| self.with_repeats(compact))
            .map_err(|diagnostic| self.error(*diagnostic, files.as_ref()))
    }

    /// What each side of one part of one subject decides for a request. Both are named as in the report.
    pub fn evaluate(&self, data: &Data, subject: &str, part: &str, request: &Request) -> Result<Decisions, Error> {
        let files = self.files();
        self.changeset(files.as_ref())
            .and_then(|changeset| analysis::decisions(&changeset, &self.options, data, subject, part, request))
            .map_err(|diagnostic| self.error(*diagnostic, files.as_ref()))
    }

    fn with_repeats(&self, compact: Report) -> Parsed<Report> {
        match self.repeats {
            Repeats::Whole | Repeats::WholeIfSmall if compact.repeated_rows() <= MAX_REPEATED_ROWS => {
                Ok(compact.into_whole())
            }
            Repeats::Whole => {
                let message = format!("The report is over the repetition limit of {MAX_REPEATED_ROWS} rows.");
                Err(Diagnostic::at(Span::BUILT_IN, message).suggest("Ask for a compact report."))
            }
            Repeats::Compact | Repeats::WholeIfSmall => Ok(compact),
        }
    }

    fn sides(&self) -> PerSide<Contents<'a>> {
        PerSide::new(self.before, self.after.or(self.source.map(Contents::Folder)).unwrap_or(Contents::NoPolicy))
    }

    fn files(&self) -> PerSide<FileSet<'a>> {
        self.sides().zip(FIRST_FILES).map(|(contents, first)| match contents {
            Contents::Text(text) => FileSet::of_text(first, "", text),
            Contents::File { name, text } => FileSet::of_text(first, name, text),
            Contents::Folder(folder) => FileSet::of_folder(first, folder),
            Contents::NoPolicy => FileSet::empty(first),
        })
    }

    fn changeset(&self, files: PerSide<&FileSet>) -> Parsed<Changeset> {
        analysis::check_options(&self.options)?;
        let (account, starts) = (self.options.account.as_deref(), FIRST_FILES.map(|id| id.at(0)));
        let texts = self.sides().zip(FIRST_FILES).map(|(contents, id)| match contents {
            Contents::Text(text) | Contents::File { text, .. } => Some(File { id, text }),
            Contents::Folder(_) | Contents::NoPolicy => None,
        });
        let folder = Side::BOTH.into_iter().find(|side| matches!(self.sides()[*side], Contents::Folder(_)));
        let inventories = match (folder, self.after) {
            (_, Some(_)) if self.source.is_some() => {
                return Err(Diagnostic::at(Span::BUILT_IN, "The source goes with a plan that is given alone.")
                    .suggest("Leave out the source, or the second side."));
            }
            (Some(Side::Before), None) => {
                return Err(Diagnostic::at(
                    Span::BUILT_IN,
                    "This is a folder, and there is nothing to compare it with.",
                )
                .suggest("Give the other side too. Only a plan, a diff or a drift report holds both."));
            }
            (_, None) if let Some(diff) = texts.before.map(readers::read_diff).transpose()?.flatten() => {
                if self.source.is_some() {
                    let message =
                        format!("The source goes with a Terraform plan, and this is not one ({}).", diff.form);
                    return Err(Diagnostic::at(starts.before, message).suggest("Leave out the source."));
                }
                return Ok(analysis::pair_diff(diff, account));
            }
            (_, None) => {
                let plan = readers::read_plan(texts.before, starts.before, self.source.map(|_| files.after))?;
                return Ok(analysis::pair_plan(plan, account));
            }
            (Some(side), _) => match texts[side.other()] {
                Some(file) => readers::read_folder_against(files[side], side, file)?,
                None => return Ok(analysis::pair_survey(readers::survey(files, self.picks)?, account)),
            },
            (None, _) => match readers::survey_snapshots(texts)? {
                Some(survey) => return Ok(analysis::pair_survey(survey, account)),
                None => readers::read_sides(texts)?,
            },
        };
        analysis::pair_sides(inventories, starts[folder.map_or(Side::After, Side::other)], account)
    }

    /// An error has no field for its file, so within a folder the message names it.
    fn error(&self, diagnostic: Diagnostic, files: PerSide<&FileSet>) -> Error {
        let id = diagnostic.span.file;
        let side = if id == FIRST_FILES.after || files.after.find(id).is_some() { Side::After } else { Side::Before };
        let (path, text) = files[side].find(id).unwrap_or_default();
        let mut error = error(diagnostic, side, text);
        if let (Contents::Folder(_), Some(path)) = (self.sides()[side], path) {
            error.message = format!("{path}:{}:{}: {}", error.line, error.column, error.message);
        }
        error
    }
}

impl<'a> From<Input<'a>> for Contents<'a> {
    fn from(input: Input<'a>) -> Self {
        if let Input::Text(text) = input { Self::Text(text) } else { Self::NoPolicy }
    }
}

pub(crate) fn error(diagnostic: Diagnostic, side: Side, text: &str) -> Error {
    let Diagnostic { span, message, suggestion, first, .. } = diagnostic;
    let mut error = Error { suggestion, ..Error::at(side, text, span.start(), message) };
    if let Some(first) = first.filter(|first| *first != span) {
        let (line, column) = line_and_column(text, first.start());
        error.message += &format!(
            " It stands at line {line}, column {column} and again at line {}, column {}.",
            error.line, error.column
        );
    }
    error
}
