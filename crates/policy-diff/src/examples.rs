//! Example requests, as sentences.

use policy_diff_core::principal::Identity;
use policy_diff_core::template::{Piece, pieces};
use policy_diff_core::value::display;
use policy_diff_core::{Statement, Target, Test, fold};
use policy_diff_decide::Move;
use policy_diff_decide::evaluate::Asked;
use policy_diff_input::LinkKind;
use policy_diff_report::{Caller, CallerKind, ContextValue, Example, Level, Request};

use crate::load::Loaded;

/// Sentences name at most this many keys. The request itself has them all.
const MOST_KEYS: usize = 4;

/// `changed_tests` are the conditions that the change touches: that their key is absent is worth saying.
pub fn describe(
    found: &Move,
    loaded: &Loaded,
    changed_tests: &[(&Statement, &Test)],
    link: Option<LinkKind>,
) -> Example {
    let request = with_variables_as_written(&found.request, loaded);
    let when = circumstances(&request, changed_tests);
    let mut request = for_display(&request);
    if !request.action.bytes().any(|byte| byte.is_ascii_uppercase()) {
        request.action = as_authors_spell(&request.action, loaded);
    }
    let on = if request.resource == "*" { String::new() } else { format!(" on {}", request.resource) };
    let call = format!("{}{on}{when}", request.action);
    let is_boundary = link == Some(LinkKind::Boundary);
    let sentence = sentence(found.before, found.after, request.principal.as_ref().map(who), &call, is_boundary);
    Example { before: found.before, after: found.after, request, sentence }
}

/// The request with each reference as `${name}`.
pub fn for_display(request: &Request) -> Request {
    let mut request = request.clone();
    request.texts_mut().for_each(|text| *text = display(text).into_owned());
    request
}

fn sentence(before: Level, after: Level, who: Option<String>, call: &str, is_boundary: bool) -> String {
    use Level::{Allow, Delegated, Deny};
    let Some(who) = who else {
        let lead = match (before, after) {
            (_, Allow | Delegated) if is_boundary => "No longer capped",
            (Allow | Delegated, _) if is_boundary => "Now capped",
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
fn circumstances(request: &Request, changed_tests: &[(&Statement, &Test)]) -> String {
    let asked = Asked::new(request);
    let governs = |statement: &Statement| {
        statement
            .clause(&Target::Action)
            .is_none_or(|clause| clause.set.iter().any(|action| asked.value_matches(clause, action)) != clause.negated)
    };
    let mut facts = Vec::new();
    for (_, test) in changed_tests.iter().take(64).filter(|(statement, _)| governs(statement)) {
        let fact = format!("{} is absent", test.written_key);
        if !request.context.keys().any(|key| fold(key) == *test.key) && !facts.contains(&fact) {
            facts.push(fact);
        }
    }
    let present = request.context.iter().map(|(key, value)| match value {
        ContextValue::One(text) if text.is_empty() => format!("{key} is empty"),
        ContextValue::One(text) => format!("{key} is {text}"),
        ContextValue::Many(texts) => format!("{key} is [{}]", texts.join(", ")),
    });
    facts.splice(0..0, present);
    if facts.len() > MOST_KEYS {
        let more = facts.drain(MOST_KEYS - 1..).count();
        facts.push(format!("{more} more conditions hold"));
    }
    match facts.split_last() {
        None => String::new(),
        Some((only, [])) => format!(" when {}", display(only)),
        Some((last, rest)) => format!(" when {} and {}", display(&rest.join(", ")), display(last)),
    }
}

/// The search names a key in lower case when only a policy variable reads it.
fn with_variables_as_written(request: &Request, loaded: &Loaded) -> Request {
    let mut request = request.clone();
    if request.context.is_empty() {
        return request;
    }
    let clauses = loaded.statements.iter().flatten().flat_map(|statement| &statement.clauses);
    let values = clauses.filter(|clause| clause.target != Target::Action).flat_map(|clause| &clause.entries);
    for piece in values.flat_map(|entry| pieces(&entry.written)) {
        if let Piece::Variable { key, .. } = piece
            && let Some(value) = request.context.remove(&fold(key))
        {
            request.context.insert(key.into(), value);
        }
    }
    request
}

/// The search works in lower case. This restores the longest beginning that a policy spells out.
pub fn as_authors_spell(action: &str, loaded: &Loaded) -> String {
    let clauses = loaded.statements.iter().flatten().filter_map(|statement| statement.clause(&Target::Action));
    let is_beginning = |head: &&str| action.get(..head.len()).is_some_and(|start| start.eq_ignore_ascii_case(head));
    let heads = clauses.flat_map(|clause| &clause.entries).map(|entry| entry.written.trim_end_matches('*'));
    let head = heads.filter(is_beginning).max_by_key(|head| head.len()).unwrap_or_default();
    match action[head.len()..].strip_suffix("example") {
        Some(middle) => format!("{head}{middle}Example"),
        None => format!("{head}{}", &action[head.len()..]),
    }
}
