//! The two sides, aligned for drawing.

use crate::{AccessEffect, Location};

data! {
    /// A statement beside its counterpart. One that was added or removed has a single side.
    pub struct StatementView {
        /// It holds a real change, or takes over from one, as a narrower grant does. Otherwise it is drawn folded.
        pub changed: bool,
        pub before: Option<StatementHeading>,
        pub after: Option<StatementHeading>,
        /// In the author's order.
        pub elements: Vec<ElementView>,
    }

    pub struct StatementHeading {
        /// `Statement "S3"`, or `Statement 2` without a Sid.
        pub title: String,
        /// The inline or attached policy that holds it.
        pub document: Option<String>,
        #[serde(default)]
        pub location: Option<Location>,
    }

    pub struct ElementView {
        /// `Effect`, `Action`, `NotResource`, `Principal`, `Condition`; empty for members that a plan hides.
        pub name: String,
        /// A principal's type, or a condition's operator and key.
        pub qualifier: Option<String>,
        pub rows: Vec<Row>,
    }

    #[serde(untagged, from = "crate::text_or::TextOr<Box<RowPair>>")]
    pub enum Row {
        /// The same text on both sides.
        Same(String),
        Differs(Box<RowPair>),
    }

    /// Two cells side by side: near-identical values, one value spelled two ways, or a value and a gap.
    pub struct RowPair {
        pub before: Option<Cell>,
        pub after: Option<Cell>,
    }

    pub struct Cell {
        pub spans: Vec<Span>,
        /// `null` unless this value is a real change.
        pub effect: Option<AccessEffect>,
        /// Why a value on one side only is no change: "already allowed by s3:Get*".
        pub note: Option<String>,
        /// Where a real change is written, unless the heading says it for the whole statement.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "typescript", ts(optional))]
        pub location: Option<Location>,
    }

    pub struct Span {
        pub text: String,
        /// These characters differ from the other side's.
        pub marked: bool,
    }

    /// One row of a line diff.
    pub struct TextRow {
        pub changed: bool,
        pub before: Option<TextLine>,
        pub after: Option<TextLine>,
    }

    pub struct TextLine {
        /// From 1.
        pub number: usize,
        pub spans: Vec<Span>,
    }
}
