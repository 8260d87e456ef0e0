//! Policies that a plan does not know until apply.

use policy_diff_core::{Clause, Effect, Entry, Statement, Target};
use policy_diff_decide::{Comparison, Direction, Formula, StepBudget};
use policy_diff_report::{Cause, Example, PerSide, Proof};
use policy_diff_source::Shape;

use super::{Judgement, Unsettled};

/// How many statements with a late value are each tried for a gain.
const MOST_TRIED: usize = 16;

const FORESEEN: &str = "The plan shows the data block that this policy reads, but not what a function may make of it. \
                        That can show a gain, and cannot rule anything out.";

impl Judgement {
    pub(super) fn keep_only_gain(&mut self) {
        self.proofs.less = Proof::Possible;
        self.examples.retain(Example::is_gain);
        self.leave_open(Unsettled::Explained(Cause::AfterApply, FORESEEN.to_owned()));
    }
}

/// Whether an Allow with a late resource, principal or condition value gives something new, whatever that value is. It
/// does if it is new even where every statement that could cover or deny it is taken to match that value.
pub fn gains_whatever_is_late(sides: PerSide<&[Statement]>, account: Option<&str>, budget: &StepBudget) -> bool {
    let allows = sides.after.iter().filter(|own| own.effect == Effect::Allow && own.clauses.iter().any(is_late));
    allows.take(MOST_TRIED).any(|allow| {
        let fields: Vec<_> = allow.clauses.iter().filter(|own| is_late(own)).filter_map(field).collect();
        let is_on_those = |clause: &Clause| field(clause).is_some_and(|own| fields.contains(&own));
        let matching = |statement: &Statement| {
            let mut statement = statement.clone();
            statement.clauses.retain(|own| !is_on_those(own) || !matches!(own.target, Target::Condition(_)));
            for clause in statement.clauses.iter_mut().filter(|own| is_on_those(own)) {
                *clause = Clause::of(clause.target.clone(), ["*"]);
            }
            statement
        };
        let may_cover = |own: &&Statement| own.effect != Effect::Deny || !own.clauses.iter().any(is_on_those);
        let before: Vec<_> = sides.before.iter().filter(may_cover).map(matching).collect();
        let denies = sides.after.iter().filter(|own| own.effect != Effect::Allow);
        let after: Vec<_> = denies.chain([allow]).map(matching).collect();
        // A second test of the same key may contradict the late one.
        allow.clauses.iter().filter(|own| is_on_those(own)).all(is_late)
            && (1..fields.len()).all(|end| !fields[..end].contains(&fields[end]))
            && Comparison::new(PerSide::new(&before, &after), account, budget.clone())
                .find(&Formula::moves(Direction::More))
                .found()
                .is_some()
    })
}

/// What of a request it tests, but for its action.
fn field(clause: &Clause) -> Option<&str> {
    match &clause.target {
        Target::Condition(test) => Some(&test.key),
        Target::Resource => Some("Resource"),
        Target::Principal => Some("Principal"),
        _ => None,
    }
}

/// Some request matches it by a value that is not known yet. A late list may turn out empty.
fn is_late(clause: &Clause) -> bool {
    let is_one_value = |entry: &Entry| {
        entry.unknown_cause() == Some(Cause::AfterApply)
            && entry.unknowns().iter().all(|own| matches!(own.shape(), Shape::Any | Shape::Scalar))
    };
    field(clause).is_some() && !clause.excludes() && !clause.is_opaque() && clause.entries.iter().any(is_one_value)
}
