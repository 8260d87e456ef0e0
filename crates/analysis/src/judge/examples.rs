//! Example requests, as sentences.

use policy_diff_core::principal::Identity;
use policy_diff_core::{Legend, Statement, Target, Test};
use policy_diff_decide::evaluate::Asked;
use policy_diff_decide::{Witness, is_setting};
use policy_diff_inventory::Role;
use policy_diff_report::{Caller, CallerKind, ContextValue, Example, Level, PerSide, Request, visible};
use policy_diff_source::Guard;

use crate::spelling::{spelt, with_variables_as_written};

/// Sentences name at most this many keys. The request itself has them all.
const MOST_KEYS: usize = 4;

/// Each comes with the setting that it needs. `changed_tests` are the conditions that the change touches: that their
/// key is absent is worth saying.
pub fn describe(
    examples: &[(&Witness, Option<Guard>)],
    sides: PerSide<&[Statement]>,
    changed_tests: &[(&Statement, &Test)],
    role: Role,
) -> Vec<Example> {
    if examples.is_empty() {
        return Vec::new();
    }
    let legend = Legend::of(sides.into_iter().flatten());
    let example = |(found, setting): &(&Witness, Option<Guard>)| {
        let request = with_variables_as_written(&found.request, sides);
        let when = circumstances(&request, changed_tests, setting.as_ref());
        let request = spelt(&request, sides, &legend);
        let on = if request.resource == "*" { String::new() } else { format!(" on {}", visible(&request.resource)) };
        let call = format!("{}{on}{}", visible(&request.action), legend.spell(&when));
        // Block Public Access holds for every caller alike, and lets no one in by itself.
        let is_block = role == Role::PublicAccessBlock;
        let who = request.principal.as_ref().filter(|_| !is_block).map(who);
        let sentence = sentence(found.before, found.after, who, &call, is_block || role.is_open_when_absent());
        Example { before: found.before, after: found.after, request, sentence }
    };
    examples.iter().map(example).collect()
}

fn sentence(before: Level, after: Level, who: Option<String>, call: &str, is_optional_cap: bool) -> String {
    use Level::{Allow, Delegated, Deny};
    let Some(who) = who else {
        let lead = match (before, after) {
            (_, Allow | Delegated) if is_optional_cap => "No longer capped",
            (Allow | Delegated, _) if is_optional_cap => "Now capped",
            (_, Allow | Delegated) => "Now allowed",
            (Allow | Delegated, Deny) => "Was allowed, now denied",
            (_, Deny) => "Now denied",
            (Deny, _) => "No longer denied",
            _ => "No longer allowed",
        };
        return format!("{lead}: {call}");
    };
    match (before, after) {
        (Delegated, Allow) => format!("{who} can now call {call} without a grant from its own account"),
        (Allow, Delegated) => format!("{who} now needs a grant from its own account to call {call}"),
        (_, Allow | Delegated) => format!("{who} can now call {call}"),
        (Allow | Delegated, Deny) => format!("{who} was allowed, and is now denied, {call}"),
        (_, Deny) => format!("{who} is now denied {call}"),
        (Deny, _) => format!("{who} is no longer denied {call}"),
        _ => format!("{who} can no longer call {call}"),
    }
}

fn who(caller: &Caller) -> String {
    match Identity::parse(&caller.id) {
        _ if caller.kind == CallerKind::Anonymous => "An anonymous caller".into(),
        Some(who) if who.is_root() => format!("Account {}", who.account),
        Some(who) if caller.kind == CallerKind::Aws => format!("{} (account {})", who.name, who.account),
        _ => caller.id.clone(),
    }
}

/// " when k is v and k2 is absent", or nothing.
fn circumstances(request: &Request, changed_tests: &[(&Statement, &Test)], setting: Option<&Guard>) -> String {
    let asked = Asked::new(request);
    let governs = |statement: &Statement| statement.clause(&Target::Action).is_none_or(|clause| asked.holds(clause));
    let mut facts = Vec::new();
    for (_, test) in changed_tests.iter().take(64).filter(|(statement, _)| governs(statement)) {
        let fact = format!("{} is absent", test.written_key);
        if !request.context.keys().any(|key| key.eq_ignore_ascii_case(&test.key)) && !facts.contains(&fact) {
            facts.push(fact);
        }
    }
    let present = request.context.iter().filter(|(key, _)| !is_setting(key)).map(|(key, value)| match value {
        ContextValue::One(text) if text.is_empty() => format!("{key} is empty"),
        ContextValue::One(text) => format!("{key} is {}", visible(text)),
        ContextValue::Many(texts) => format!("{key} is [{}]", texts.join(", ")),
    });
    facts.splice(0..0, present);
    if facts.len() > MOST_KEYS {
        let more = facts.drain(MOST_KEYS - 1..).count();
        facts.push(format!("{more} more conditions hold"));
    }
    facts.extend(setting.map(|guard| guard.words().to_string()));
    match facts.split_last() {
        None => String::new(),
        Some((only, [])) => format!(" when {only}"),
        Some((last, rest)) => format!(" when {} and {last}", rest.join(", ")),
    }
}
