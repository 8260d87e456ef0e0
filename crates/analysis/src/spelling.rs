//! Rewrites a request from the search in the spelling of the policies' authors.

use policy_diff_core::template::{Segment, segments};
use policy_diff_core::{Legend, Statement, Target};
use policy_diff_decide::is_setting;
use policy_diff_report::{PerSide, Request};
use policy_diff_source::sorting::Inserted;

/// Shows each unknown by its label, and the action in the policies' letter case.
pub fn spelt(request: &Request, sides: PerSide<&[Statement]>, legend: &Legend) -> Request {
    let context = request
        .context
        .iter()
        .filter(|(key, _)| !is_setting(key))
        .map(|(key, value)| (legend.spell(key).into_owned(), value.clone()));
    let mut request = Request { context: context.inserted(), ..request.clone() };
    if !request.action.bytes().any(|byte| byte.is_ascii_uppercase()) {
        request.action = as_authors_spell(&request.action, sides);
    }
    request.texts_mut().for_each(|text| *text = legend.spell(text).into_owned());
    request
}

/// Restores the case of keys that only a policy variable reads, which the search names in lower case.
pub fn with_variables_as_written(request: &Request, sides: PerSide<&[Statement]>) -> Request {
    let mut request = request.clone();
    if request.context.is_empty() {
        return request;
    }
    let clauses = sides.into_iter().flatten().flat_map(|statement| &statement.clauses);
    let values = clauses.filter(|clause| clause.target != Target::Action).flat_map(|clause| &clause.entries);
    for segment in values.flat_map(|entry| segments(entry.symbolic())) {
        if let Segment::Variable { key, .. } = segment
            && let Some(value) = request.context.remove(&key.to_ascii_lowercase())
        {
            request.context.insert(key.into(), value);
        }
    }
    request
}

/// The search works in lower case. This restores the longest beginning that a policy spells out.
fn as_authors_spell(action: &str, sides: PerSide<&[Statement]>) -> String {
    let clauses = sides.into_iter().flatten().filter_map(|statement| statement.clause(&Target::Action));
    let is_beginning = |head: &&str| action.get(..head.len()).is_some_and(|start| start.eq_ignore_ascii_case(head));
    let mut head = "";
    for clause in clauses {
        // The first letter rules out most, and costs least.
        for entry in clause.entries.iter().filter(|entry| entry.normal.as_bytes().first() == action.as_bytes().first())
        {
            let own = entry.symbolic().trim_end_matches('*');
            if own.len() >= head.len() && is_beginning(&own) {
                head = own;
            }
        }
    }
    match action[head.len()..].strip_suffix("example") {
        Some(middle) => format!("{head}{middle}Example"),
        None => format!("{head}{}", &action[head.len()..]),
    }
}
