//! Counts what one comparison reads and keeps, so that it is refused before memory runs out.
//!
//! The counts are the thread's, since text inside a value is parsed in many places, and most of those take a refusal for
//! "this is no JSON". For the same reason, a count that has passed its limit refuses the comparison whatever they return.

use std::cell::Cell;

use crate::decoration::lines;
use crate::diagnostic::{Diagnostic, Parsed};
use crate::limits::{MAX_FOLDER_BYTES, MAX_VALUES_KEPT, MAX_VALUES_READ};
use crate::span::{File, Span};

#[derive(Clone, Copy)]
pub enum Tally {
    Read,
    Kept,
    FolderBytes,
}

const VALUES_PER_LINE: usize = 3;
/// What a unit keeps leaves less room to read the next one.
const VALUES_READ_PER_KEPT: usize = 2;
const LIMITS: [usize; 3] = [MAX_VALUES_READ, MAX_VALUES_KEPT, MAX_FOLDER_BYTES];

struct Counts {
    is_on: Cell<bool>,
    counts: [Cell<usize>; 3],
    /// The first limit that was passed, and where.
    passed: Cell<Option<(Tally, Span)>>,
}

thread_local! {
    static COUNTS: Counts =
        const { Counts { is_on: Cell::new(false), counts: [const { Cell::new(0) }; 3], passed: Cell::new(None) } };
}

impl Tally {
    /// Nothing is counted outside a [`Scope`].
    #[inline]
    pub fn add(self, amount: usize, span: Span) -> Parsed<()> {
        COUNTS.with(|own| {
            let count = &own.counts[self as usize];
            count.set(count.get().saturating_add(amount));
            let is_over = count.get() > LIMITS[self as usize] || own.passed.get().is_some();
            if is_over && own.is_on.get() { Err(own.pass(self, span)) } else { Ok(()) }
        })
    }

    fn refusal(self, span: Span) -> Box<Diagnostic> {
        let (amount, of) = match self {
            Self::Read => (MAX_VALUES_READ, "values read"),
            Self::Kept => (MAX_VALUES_KEPT, "values in resources and policies"),
            Self::FolderBytes => (MAX_FOLDER_BYTES >> 20, "MiB read from folders"),
        };
        Diagnostic::at(span, format!("The comparison is over the limit of {amount} {of}."))
            .suggest("Compare a part of it, such as one plan target or one kind of entity.")
            .certain()
    }
}

impl Counts {
    #[cold]
    fn pass(&self, tally: Tally, span: Span) -> Box<Diagnostic> {
        let (tally, first) = self.passed.get().unwrap_or((tally, span));
        self.passed.set(Some((tally, if first == Span::BUILT_IN { span } else { first })));
        tally.refusal(span)
    }
}

/// The outermost is one comparison's. One inside it is for values that are dropped by its end, and takes them off the count.
pub struct Scope {
    is_outermost: bool,
    read: usize,
    kept: usize,
}

impl Scope {
    pub fn open() -> Self {
        COUNTS.with(|own| {
            let is_outermost = !own.is_on.replace(true);
            if is_outermost {
                own.counts.iter().for_each(|count| count.set(0));
            }
            let [read, kept, _] = &own.counts;
            Self { is_outermost, read: read.get(), kept: kept.get() }
        })
    }

    fn close_keeping_resources(mut self) -> Parsed<()> {
        COUNTS.with(|own| {
            let kept = own.counts[Tally::Kept as usize].get();
            self.read = self.read.saturating_add((kept - self.kept).saturating_mul(VALUES_READ_PER_KEPT));
            self.kept = kept;
            own.passed.get().map_or(Ok(()), |(tally, span)| Err(tally.refusal(span)))
        })
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        COUNTS.with(|own| {
            own.counts[Tally::Read as usize].set(self.read);
            own.counts[Tally::Kept as usize].set(self.kept);
            if self.is_outermost {
                own.is_on.set(false);
                own.passed.set(None);
            }
        });
    }
}

/// The comparison will be refused, so more work on it is wasted.
pub fn is_over() -> bool {
    COUNTS.with(|own| own.passed.get().is_some())
}

/// For a reader that holds all the lines of a text.
pub fn count_lines(file: File) -> Parsed<()> {
    Tally::Read.add(VALUES_PER_LINE * lines(file.text).take(MAX_VALUES_READ).count(), file.id.at(0))
}

/// Reads within the limits. What it parsed is dropped by its end, and the resources that it made are not.
pub fn counted<T>(read: impl FnOnce() -> Parsed<T>) -> Parsed<T> {
    let scope = Scope::open();
    let result = read();
    scope.close_keeping_resources().and(result)
}
