//! Terraform's pure functions. One that is not here, or is not sure of its answer, gives an unknown.

mod format;
mod guarded;
mod lists;
mod maps;
mod numbers;
mod outlines;
mod text;

use policy_diff_source::Span;

use super::term::HclTerm;
use super::types::{Computed, NoValue, TermType};
pub use guarded::{keeps_items, with_entries};

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

pub fn call(name: &str, arguments: &[HclTerm], span: Span) -> Computed<HclTerm> {
    let result = match (name, arguments) {
        ("jsonencode", [value]) => Ok(value.encoded(span)),
        ("yamldecode", [text]) => text.decoded_from_yaml(),
        ("sensitive", [value]) => Ok(value.wholly_sensitive()),
        // The value stays masked: the source still calls it sensitive somewhere.
        ("nonsensitive", [value]) => Ok(value.clone()),
        ("tostring", [value]) => value.convert(&TermType::String),
        ("tonumber", [value]) => value.convert(&TermType::Number),
        // Unlike a condition, `tobool` may not accept "1".
        ("tobool", [value]) if matches!(value.as_str(), Some("0" | "1")) => Err(NoValue::Unknown),
        ("tobool", [value]) => value.convert(&TermType::Bool),
        ("tolist", [value]) => value.convert(&TermType::list(TermType::Any)),
        ("toset", [value]) => value.convert(&TermType::Set(TermType::Any.into())),
        ("tomap", [value]) => value.convert(&TermType::Map(TermType::Any.into())),
        ("format", [pattern, values @ ..]) => format::format(&pattern.to_text()?, values, span),
        ("formatlist", [pattern, columns @ ..]) => format::format_list(&pattern.to_text()?, columns, span),
        _ if is_among(name, text::NAMES) => text::call(name, arguments, span),
        _ if is_among(name, numbers::NAMES) => numbers::call(name, arguments, span),
        _ if is_among(name, maps::NAMES) => maps::call(name, arguments, span),
        _ => lists::call(name, arguments, span),
    }?;
    let is_sensitive = respells(name) && arguments.iter().any(|argument| argument.is_sensitive);
    Ok(if is_sensitive { result.wholly_sensitive() } else { result })
}

/// Whether the function's result may show an argument in a spelling that a search for secrets would miss.
pub fn respells(name: &str) -> bool {
    [text::NAMES, numbers::NAMES, "format formatlist jsondecode tonumber yamldecode"]
        .iter()
        .any(|names| is_among(name, names))
}

/// The result of a call that [`call`] could not work out, with whatever is still known of it.
pub fn unknown(name: &str, arguments: &[HclTerm], span: Span) -> HclTerm {
    let result = opaque(name, arguments, span);
    let result = match (outlines::of_call(name, arguments, span), name, arguments.first().map(HclTerm::items)) {
        (Some(outline), "toset", Some(Ok(members))) => result.outlined(outline).with_members(members),
        (Some(outline), ..) => result.outlined(outline),
        (None, ..) => result,
    };
    guarded::refined(name, arguments, result, span)
}

/// An unknown result of which only the type is known.
fn opaque(name: &str, arguments: &[HclTerm], span: Span) -> HclTerm {
    const TEXTS: &str = "base64decode base64encode basename chomp dirname file format indent join jsonencode lower md5 \
                         replace sha1 sha256 strrev substr timestamp title trim trimprefix trimspace trimsuffix upper \
                         urlencode uuid yamlencode";
    const LISTS: &str = "chunklist coalescelist concat distinct flatten keys range reverse setintersection setproduct \
                         setsubtract setunion slice tolist toset values";
    let of_type = match (name, arguments.first().map(HclTerm::of_type)) {
        _ if is_among(name, TEXTS) => TermType::String,
        _ if is_among(name, "abs ceil floor index length max min") => TermType::Number,
        _ if is_among(name, "alltrue anytrue can contains endswith startswith strcontains") => TermType::Bool,
        _ if is_among(name, "compact formatlist sort split") => TermType::list(TermType::String),
        ("tolist" | "distinct", Some(TermType::List(of) | TermType::Set(of))) => TermType::List(of),
        ("toset", Some(TermType::List(of) | TermType::Set(of))) => TermType::Set(of),
        _ => TermType::Unknown,
    };
    let result = HclTerm::derived(name, arguments, of_type, span).never_null();
    if is_among(name, LISTS) { result.shaped(policy_diff_source::Shape::List) } else { result }
}

/// What a call may cost, in values. Some make far more than they are given, so the cost is charged first.
pub fn cost(name: &str, arguments: &[HclTerm]) -> usize {
    let given = arguments.iter().map(HclTerm::size).fold(0, usize::saturating_add);
    let length = |term: &HclTerm| term.items().map_or(1, <[HclTerm]>::len);
    let bytes = |term: &HclTerm| term.to_text().map_or(term.size().saturating_mul(64), |text| text.len());
    let made = match (name, arguments) {
        ("lookup" | "length" | "element", _) => return given / 64,
        ("contains", [_, value]) if value.size() == 1 && value.as_str().is_some() => return given / 16,
        ("contains" | "index", [list, value]) => length(list).saturating_mul(value.size()),
        ("join", [separator, lists @ ..]) => bytes(separator).saturating_mul(lists.iter().map(length).sum()) / 64,
        ("jsonencode", _) => given,
        ("replace", [whole, old, new]) => (bytes(whole) / bytes(old).max(1) + 1).saturating_mul(bytes(new)) / 64,
        ("split", [separator, whole]) => {
            whole.as_str().zip(separator.as_str()).map_or(0, |(whole, separator)| whole.matches(separator).count())
        }
        ("indent", [_, whole]) => bytes(whole).saturating_mul(text::WIDEST) / 64,
        ("format" | "formatlist", [pattern, rest @ ..]) => {
            let verbs = pattern.as_str().map_or(0, |pattern| pattern.matches('%').count());
            let rows = rest.iter().filter(|_| name == "formatlist").map(length).max().unwrap_or(1);
            let widest = |term: &HclTerm| match term.items() {
                Ok(items) if name == "formatlist" => items.iter().map(HclTerm::size).max().unwrap_or(0),
                _ => term.size(),
            };
            let row = verbs.saturating_mul(rest.iter().map(widest).max().unwrap_or(0) + 1);
            rows.saturating_mul(row.saturating_add(pattern.size()))
        }
        ("setproduct", _) => arguments.iter().map(HclTerm::size).fold(arguments.len(), usize::saturating_mul),
        _ => 0,
    };
    given.saturating_add(made)
}
