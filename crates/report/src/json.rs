//! The JSON that `derive` cannot write: a part without the fields that it leaves out, and a report filled in as it goes.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::{Originals, Part, Report, Subject};

/// Writes a struct's fields in order. `if` marks one that may be left out.
macro_rules! write_fields {
    ($serializer:ident, $name:literal, $($key:literal: $value:expr $(=> if $is_kept:expr)?),* $(,)?) => {{
        let count = [$(true $(&& $is_kept)?),*].into_iter().filter(|is_kept| *is_kept).count();
        let mut fields = $serializer.serialize_struct($name, count)?;
        $(if true $(&& $is_kept)? {
            fields.serialize_field($key, $value)?;
        })*
        fields.end()
    }};
}

impl Serialize for Part {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // With no `..`, a new field cannot be forgotten.
        #[rustfmt::skip]
        let Self {
            name, verdict, headline, more_access, less_access, when, fingerprint, accepted, doubt, sensitive, masking,
            changes, ignored, examples, assumptions, warnings, findings, unchecked, remedies, same_as, actions,
            statements, unchanged_statements, pending, normalised,
        } = self;
        write_fields! {
            serializer, "Part",
            "name": name, "verdict": verdict, "headline": headline, "moreAccess": more_access, "lessAccess": less_access,
            "when": when, "fingerprint": fingerprint, "accepted": accepted, "doubt": doubt, "sensitive": sensitive,
            "masking": masking, "changes": changes, "ignored": ignored, "examples": examples,
            "assumptions": assumptions, "warnings": warnings, "findings": findings, "unchecked": unchecked,
            "remedies": remedies,
            "sameAs": same_as => if same_as.is_some(),
            "actions": actions => if same_as.is_none(),
            "statements": statements => if same_as.is_none(),
            "unchangedStatements": unchanged_statements, "pending": pending, "normalised": normalised,
        }
    }
}

impl Report {
    /// Serialises as [`Report::into_whole`] would, with one filled part in memory at a time.
    pub fn as_whole(&self) -> impl Serialize {
        Whole(self, Originals::of(self))
    }
}

/// A value, with what fills in its parts.
struct Whole<T, O>(T, O);

impl Serialize for Whole<&Report, Originals<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Report { schema, verdict, headline, summary, sources, subjects, access, skipped, notes, wants, gate } =
            self.0;
        let subjects: Vec<_> = subjects.iter().map(|subject| Whole(subject, &self.1)).collect();
        write_fields! {
            serializer, "Report",
            "schema": schema, "verdict": verdict, "headline": headline, "summary": summary, "sources": sources,
            "subjects": &subjects, "access": access, "skipped": skipped, "notes": notes, "wants": wants,
            "gate": gate => if gate.is_some(),
        }
    }
}

impl Serialize for Whole<&Subject, &Originals<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Subject { id, verdict, headline, event, drift, parts } = self.0;
        write_fields! {
            serializer, "Subject",
            "id": id, "verdict": verdict, "headline": headline, "event": event, "drift": drift,
            "parts": &Whole(&parts[..], self.1),
        }
    }
}

impl Serialize for Whole<&[Part], &Originals<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|part| self.1.whole(part)))
    }
}
