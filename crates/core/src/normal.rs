//! The normal spelling of one value.

use std::borrow::Cow;

use crate::operator::Family;
use crate::policy::Target;
use crate::scalar;
use crate::template::{Piece, colons, pieces, split_at_opening};
use crate::value::{REFERENCE_END, REFERENCE_START, Text, has_reference, reference};

/// The helpers below borrow only a text that is normal as it stands.
pub(crate) fn normal_value(target: &Target, written: &Text, expands: bool) -> Text {
    let normal = match target {
        // Most values are actions, so they take the way with the fewest copies.
        Target::Action if written.is_ascii() => {
            let mut folded = Text::from(&**written);
            Text::get_mut(&mut folded).into_iter().for_each(str::make_ascii_lowercase);
            return folded;
        }
        Target::Action => fold(written).into(),
        Target::Resource => padded(variables(written, expands)),
        Target::Condition(test) => condition_value(&test.operator.family, written, expands),
        Target::Principal | Target::Members(_) | Target::Tests(_) => return written.clone(),
    };
    match normal {
        Cow::Borrowed(_) => written.clone(),
        Cow::Owned(normal) => normal.into(),
    }
}

fn condition_value<'a>(family: &Family, written: &'a str, expands: bool) -> Cow<'a, str> {
    let typed = match family {
        Family::StringEquals | Family::StringLike => return variables(written, expands),
        Family::StringIgnoreCase => return fold(&variables(written, expands)).into(),
        Family::Arn => return padded(variables(written, expands)),
        Family::Bool | Family::Null => Some(fold(written)).filter(|word| word == "true" || word == "false"),
        // Never rounded: a number too long to compare exactly is equal only to itself.
        Family::Numeric(_) | Family::Date(_) if scalar::is_too_precise(written) => Some(reference(written)),
        Family::Numeric(_) => scalar::number(written).map(|number| number.to_string()),
        Family::Date(_) => scalar::instant(written).map(scalar::instant_text),
        Family::Address => scalar::network(written).map(|network| network.to_string()),
        Family::Binary => scalar::canonical_base64(written),
        Family::Unknown(_) => return written.into(),
    };
    match typed {
        Some(normal) => normal.into(),
        // Read as matching nothing, it would hide every edit to its statement.
        None if !has_reference(written) && is_placeholder(written) => reference(written).into(),
        None => written.into(),
    }
}

/// A template's variable or a redaction. IAM's own variables have a colon in their name.
fn is_placeholder(text: &str) -> bool {
    let is_masked =
        text.to_ascii_lowercase().split(['.', '/', '-', ':']).any(|part| matches!(part, "x" | "xx" | "xxx" | "xxxx"));
    is_masked || text.contains(['<', '[', '…']) || text.contains("{{") || (text.contains('$') && !text.contains(':'))
}

/// Lowers ASCII letters, except in the names of references.
pub fn fold(text: &str) -> String {
    if !has_reference(text) {
        return text.to_ascii_lowercase();
    }
    let mut in_reference = false;
    let lower = |c: char| {
        in_reference = c == REFERENCE_START || (in_reference && c != REFERENCE_END);
        if in_reference { c } else { c.to_ascii_lowercase() }
    };
    text.chars().map(lower).collect()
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
        Piece::Text(text) => text.to_string(),
        Piece::Escaped(c) => format!("${{{c}}}"),
        // Trimmed, these names would turn into escapes.
        Piece::Variable { key: key @ ("*" | "?" | "$"), fallback: None } => format!("${{ {key}}}"),
        Piece::Variable { key, fallback: None } => format!("${{{}}}", fold(key)),
        Piece::Variable { key, fallback: Some(fallback) } => format!("${{{}, '{fallback}'}}", fold(key)),
    };
    pieces(written).map(spell).collect::<String>().into()
}

/// `arn:aws:sqs` means `arn:aws:sqs:*:*:*`. A reference may hold the missing fields itself.
fn padded(arn: Cow<'_, str>) -> Cow<'_, str> {
    if !arn.starts_with("arn:") || has_reference(&arn) {
        return arn;
    }
    match 5usize.saturating_sub(colons(&arn)) {
        0 => arn,
        missing => (arn.into_owned() + &":*".repeat(missing)).into(),
    }
}
