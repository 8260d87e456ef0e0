//! Pairs two inventories, judges each pair of policies, and projects the result into a report. Knows no file format.

pub mod changeset;
