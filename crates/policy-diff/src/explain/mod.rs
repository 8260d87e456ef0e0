//! Says what a change means: real actions, findings and warnings. Nothing here affects a verdict.

use std::collections::BTreeSet;

use policy_diff_catalogue::Data;
use policy_diff_decide::{Comparison, Move};
use policy_diff_report::{DataSet, Part};

use crate::judge::Setting;
use crate::load::Loaded;

#[expect(dead_code, reason = "nothing explains yet")]
pub struct Case<'a, 'p> {
    pub loaded: &'p Loaded,
    pub setting: Setting<'p>,
    /// `None` when the two sides hold the same statements.
    pub comparison: Option<&'a mut Comparison<'p>>,
    /// The examples, before they become sentences.
    pub moves: &'a mut Vec<Move>,
}

/// `part` already has its proofs, changes and spelling warnings.
pub fn explain(_case: Case, _data: &Data, _wants: &mut BTreeSet<DataSet>, _part: &mut Part) {}
