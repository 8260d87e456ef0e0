//! The headline of edits whose direction rests on what plan text hides.

use policy_diff_report::{Op, Verdict};
use policy_diff_source::sorting::distinct;
use policy_diff_source::wording::some_of;

use crate::judge::Outlook;

/// With more kinds of edit, the headline only counts them.
const MOST_KINDS: usize = 3;

/// "Adds one bucket. More access, if this statement is an Allow". It takes one outlook for each changed part, and
/// says nothing unless each has one.
pub fn headline(outlooks: &[Option<Outlook>]) -> Option<String> {
    let all = || outlooks.iter().flatten();
    if outlooks.is_empty() || all().count() < outlooks.len() {
        return None;
    }
    let verdict = Verdict::join(all().map(|outlook| outlook.verdict));
    if all().any(|outlook| outlook.verdict == Verdict::Equivalent) {
        let headline = "Changes the Version. No real change, unless the hidden lines use a policy variable";
        return (verdict == Verdict::Equivalent).then(|| headline.into());
    }
    let proviso = match (all().map(|outlook| outlook.supposed).sum(), verdict) {
        (0, _) => "unless the hidden lines cancel it",
        // Taking from a Deny gives, and a reader must not miss that.
        (1, Verdict::Narrowed) => "if this statement is an Allow, and more if it is a Deny",
        (_, Verdict::Narrowed) => "if these statements are Allows, and more if one is a Deny",
        (1, _) => "if this statement is an Allow",
        _ => "if these statements are Allows",
    };
    let edits = distinct(all().flat_map(|outlook| &outlook.edits).cloned());
    Some(format!("{}. {}, {proviso}", counted(&edits), verdict.label()))
}

/// "Adds 2 actions and one bucket, and removes one principal".
fn counted(edits: &[(Op, &str, String)]) -> String {
    let kinds: Vec<_> = edits.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)).collect();
    let [added, removed] = [Op::Added, Op::Removed].map(|op| {
        let phrases = kinds.iter().filter(|kind| kind[0].0 == op).map(|kind| match kind {
            [(_, noun, name)] if name == "*" || *noun == "effect" || (*noun == "action" && name.contains('*')) => {
                format!("the {noun} {name}")
            }
            [(_, noun, _)] => format!("one {noun}"),
            _ => format!("{} {}s", kind.len(), kind[0].1),
        });
        some_of(&phrases.collect::<Vec<_>>())
    });
    match (added.is_empty(), removed.is_empty()) {
        _ if kinds.len() > MOST_KINDS => format!("Changes {} values", edits.len()),
        (true, _) => format!("Removes {removed}"),
        (_, true) => format!("Adds {added}"),
        _ => format!("Adds {added}, and removes {removed}"),
    }
}
