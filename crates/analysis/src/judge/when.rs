//! The setting of the user's inputs that shows a verdict.

use policy_diff_decide::{Comparison, Direction, PerDirection};
use policy_diff_report::Proof;
use policy_diff_source::Guard;

/// For each direction that is proved, the settings that show it.
pub fn guards(comparison: &mut Comparison, proofs: PerDirection<Proof>) -> PerDirection<Option<Guard>> {
    PerDirection::from_fn(|direction| {
        (proofs[direction] == Proof::Proven).then(|| comparison.when_any_moves(direction))
    })
}

/// `None` if no setting is needed.
pub fn wording(guards: &PerDirection<Option<Guard>>) -> Option<String> {
    let needed = |direction: Direction| Some(guards[direction].as_ref().filter(|guard| !guard.is_always())?.words());
    if guards.more.is_none() || guards.less.is_none() || guards.more == guards.less {
        return Direction::BOTH.into_iter().find_map(needed).map(|words| words.to_string());
    }
    match (needed(Direction::More), needed(Direction::Less)) {
        (Some(more), Some(less)) => Some(format!("{more} (more) and when {less} (less)")),
        // Where the one holds, so does the other.
        (more, less) => more.or(less).map(|words| words.to_string()),
    }
}
