//! The normal spelling of one value.

use std::borrow::Cow;

use policy_diff_source::Text;

use crate::operator::OperatorFamily;
use crate::scalar;
use crate::template::{Segment, colons, has_variable, segments, split_at_opening};
use crate::unknown::has_symbol;

/// Most values are actions, so they take the way with the fewest copies.
pub(crate) fn action(written: &Text) -> Text {
    let mut folded = Text::from(&**written);
    Text::get_mut(&mut folded).into_iter().for_each(str::make_ascii_lowercase);
    folded
}

/// `expands` says whether `${…}` is a variable.
pub(crate) fn resource(written: &Text, expands: bool) -> Text {
    shared(written, padded(variables(written, expands)))
}

/// `None` for a value whose meaning under this operator is not known.
pub(crate) fn condition_value(family: &OperatorFamily, written: &Text, expands: bool) -> Option<Text> {
    use OperatorFamily::*;
    let typed = match family {
        StringEquals | StringLike => return Some(shared(written, variables(written, expands))),
        StringIgnoreCase => return Some(variables(written, expands).to_ascii_lowercase().into()),
        Arn => return Some(resource(written, expands)),
        Unknown(_) => return Some(written.clone()),
        Bool | Null => Some(written.to_ascii_lowercase()).filter(|word| word == "true" || word == "false"),
        // Never rounded: a number too long to compare exactly is equal only to itself.
        Numeric(_) | Date(_) if scalar::is_too_precise(written) => return None,
        Numeric(_) => scalar::number(written).map(|number| number.to_string()),
        Date(_) => scalar::instant(written).map(scalar::instant_text),
        Address => scalar::network(written).map(|network| network.to_string()),
        Binary => scalar::canonical_base64(written),
    };
    // Read as matching nothing, a value that is filled in later would hide every edit to its statement.
    let is_filled_later = || is_placeholder(written) || (expands && has_variable(written));
    typed.map(Text::from).or_else(|| (has_symbol(written) || !is_filled_later()).then(|| written.clone()))
}

/// The helpers below borrow only a text that is normal as it stands.
fn shared(written: &Text, normal: Cow<str>) -> Text {
    match normal {
        Cow::Borrowed(_) => written.clone(),
        Cow::Owned(normal) => normal.into(),
    }
}

/// A template's variable or a redaction. IAM's own variables have a colon in their name.
fn is_placeholder(text: &str) -> bool {
    let is_masked =
        text.to_ascii_lowercase().split(['.', '/', '-', ':']).any(|part| matches!(part, "x" | "xx" | "xxx" | "xxxx"));
    is_masked || text.contains(['<', '[', '…']) || text.contains("{{") || (text.contains('$') && !text.contains(':'))
}

/// Spells variables one way, and escapes what only looks like one.
fn variables(written: &str, expands: bool) -> Cow<'_, str> {
    if split_at_opening(written).is_none() {
        return written.into();
    }
    if !expands {
        return written.replace("${", "${$}{").into();
    }
    let spell = |piece| match piece {
        Segment::Text(text) => text.to_string(),
        Segment::Escaped(c) => format!("${{{c}}}"),
        // Trimmed, these names would turn into escapes.
        Segment::Variable { key: key @ ("*" | "?" | "$"), fallback: None } => format!("${{ {key}}}"),
        Segment::Variable { key, fallback: None } => format!("${{{}}}", key.to_ascii_lowercase()),
        Segment::Variable { key, fallback: Some(fallback) } => {
            format!("${{{}, '{fallback}'}}", key.to_ascii_lowercase())
        }
    };
    segments(written).map(spell).collect::<String>().into()
}

/// `arn:aws:sqs` means `arn:aws:sqs:*:*:*`. An unknown may hold the missing fields itself.
fn padded(arn: Cow<'_, str>) -> Cow<'_, str> {
    if !arn.starts_with("arn:") || has_symbol(&arn) {
        return arn;
    }
    match 5usize.saturating_sub(colons(&arn)) {
        0 => arn,
        missing => (arn.into_owned() + &":*".repeat(missing)).into(),
    }
}
