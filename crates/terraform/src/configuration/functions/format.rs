//! `format` and `formatlist`.

use policy_diff_source::Span;

use crate::configuration::term::{HclTerm, TermContent, TextBuilder};
use crate::configuration::types::{Computed, NoValue, TermType};

const WIDEST: usize = 64;

/// `%-5.2[1]s`.
struct Verb<'a> {
    flags: &'a str,
    width: Option<usize>,
    precision: Option<usize>,
    argument: Option<usize>,
    letter: char,
}

pub fn format(mut pattern: &str, values: &[HclTerm], span: Span) -> Computed<HclTerm> {
    let (mut out, mut next, mut highest) = (TextBuilder::default(), 0, 0);
    while let Some((literal, rest)) = pattern.split_once('%') {
        out.push_str(literal);
        if let Some(rest) = rest.strip_prefix('%') {
            out.push_str("%");
            pattern = rest;
            continue;
        }
        let verb;
        (verb, pattern) = Verb::parse(rest).ok_or(NoValue::Unknown)?;
        next = verb.argument.unwrap_or(next + 1);
        highest = highest.max(next);
        out.push(&verb.apply(values.get(next - 1).ok_or(NoValue::Invalid)?)?)?;
    }
    out.push_str(pattern);
    if highest < values.len() { Err(NoValue::Invalid) } else { Ok(out.finish(span)) }
}

pub fn format_list(pattern: &str, columns: &[HclTerm], span: Span) -> Computed<HclTerm> {
    let may_be_list = |column: &HclTerm| column.as_unknown().is_some_and(|unknown| !unknown.of_type.is_primitive());
    if columns.iter().any(may_be_list) {
        return Err(NoValue::Unknown);
    }
    let mut lengths = columns.iter().filter_map(|column| column.items().ok()).map(<[HclTerm]>::len);
    let rows = lengths.next().unwrap_or(1);
    if lengths.any(|length| length != rows) {
        return Err(NoValue::Invalid);
    }
    let row = |place: usize| {
        let values: Vec<_> = columns.iter().map(|all| all.items().map_or(all, |items| &items[place]).clone()).collect();
        format(pattern, &values, span)
    };
    Ok(HclTerm::strings((0..rows).map(row).collect::<Computed<Vec<_>>>()?, span))
}

/// The number that the text starts with, if any, and the rest.
fn leading_number(text: &str) -> Option<(Option<usize>, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    match &text[..text.len() - rest.len()] {
        "" => Some((None, rest)),
        digits => Some((Some(digits.parse().ok().filter(|number| (1..=WIDEST).contains(number))?), rest)),
    }
}

impl<'a> Verb<'a> {
    fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let rest = text.trim_start_matches(['0', '#', '-', '+', ' ']);
        let flags = &text[..text.len() - rest.len()];
        let (width, mut rest) = leading_number(rest)?;
        let (mut precision, mut argument) = (None, None);
        if let Some(digits) = rest.strip_prefix('.') {
            (precision, rest) = leading_number(digits).filter(|found| found.0.is_some())?;
        }
        if let Some(digits) = rest.strip_prefix('[').filter(|digits| !digits.starts_with('0')) {
            (argument, rest) = leading_number(digits).filter(|found| found.0.is_some())?;
            rest = rest.strip_prefix(']')?;
        }
        let mut letters = rest.chars();
        Some((Self { flags, width, precision, argument, letter: letters.next()? }, letters.as_str()))
    }

    fn apply(&self, value: &HclTerm) -> Computed<HclTerm> {
        let is_plain = self.flags.is_empty() && self.width.is_none() && self.precision.is_none();
        if is_plain && (self.letter == 's' || (self.letter == 'v' && value.of_type() == TermType::String)) {
            let is_sure = self.letter == 's' || !value.may_be_null();
            return if is_sure { Ok(value.clone()) } else { Err(NoValue::Unknown) };
        }
        if value.as_unknown().is_some() {
            let verb = format!("%{}", self.letter);
            let piece = HclTerm::derived(
                "format",
                &[HclTerm::text(&verb, value.span), value.clone()],
                TermType::String,
                value.span,
            );
            return if is_plain { Ok(piece.never_null()) } else { Err(NoValue::Unknown) };
        }
        let json = |value: &HclTerm| value.encoded(value.span).to_text().map(|text| text.to_string());
        let text = match (self.letter, self.flags, self.precision, &value.content) {
            ('v', "#", None, _) => json(value)?,
            ('v', "" | "-", None, TermContent::Text(text)) => text.to_string(),
            // Larger and smaller numbers get an exponent.
            ('v', "" | "-", None, TermContent::Number(number)) => {
                number.as_whole().filter(|whole| whole.unsigned_abs() < 100_000).ok_or(NoValue::Unknown)?.to_string()
            }
            ('v', "" | "-", None, _) => json(value)?,
            ('s', "" | "-", most, _) => value.to_text()?.chars().take(most.unwrap_or(usize::MAX)).collect(),
            ('q', "" | "-", None, _) => json(&HclTerm::text(&value.to_text()?, value.span))?,
            ('t', "", None, _) if is_plain => value.to_bool()?.to_string(),
            ('d' | 'x' | 'X' | 'o' | 'b', "" | "-" | "0", None, _) => self.whole_number(value.to_whole()?),
            ('f', "" | "-", decimals, _) => {
                let (digits, decimals) = (value.to_number()?.to_string(), decimals.unwrap_or(6));
                let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
                // Rounding goes by the binary value.
                if fraction.len() > decimals {
                    return Err(NoValue::Unknown);
                }
                format!("{whole}.{fraction:0<decimals$}")
            }
            _ => return Err(NoValue::Unknown),
        };
        let width = self.width.unwrap_or(0);
        if !is_plain && text.contains('\r') {
            return Err(NoValue::Unknown);
        }
        Ok(HclTerm::text(
            &if self.flags == "-" { format!("{text:<width$}") } else { format!("{text:>width$}") },
            value.span,
        ))
    }

    fn whole_number(&self, number: i64) -> String {
        let (sign, size) = (if number < 0 { "-" } else { "" }, number.unsigned_abs());
        let width = self.width.filter(|_| self.flags == "0").unwrap_or(0).saturating_sub(sign.len());
        match self.letter {
            'x' => format!("{sign}{size:0width$x}"),
            'X' => format!("{sign}{size:0width$X}"),
            'o' => format!("{sign}{size:0width$o}"),
            'b' => format!("{sign}{size:0width$b}"),
            _ => format!("{sign}{size:0width$}"),
        }
    }
}
