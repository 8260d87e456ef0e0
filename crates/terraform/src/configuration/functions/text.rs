//! Functions on text.

use policy_diff_source::Span;

use crate::configuration::term::{HclTerm, TextBuilder};
use crate::configuration::types::{Computed, NoValue};

pub const NAMES: &str = "basename chomp dirname endswith indent join lower replace split startswith strcontains strrev substr title \
                         trim trimprefix trimspace trimsuffix upper";

/// The most spaces that `indent` adds to a line.
pub const WIDEST: usize = 64;

pub fn call(name: &str, arguments: &[HclTerm], span: Span) -> Computed<HclTerm> {
    match (name, arguments) {
        ("join", [separator, lists @ ..]) if !lists.is_empty() => return join(separator, lists, span),
        ("replace", [whole, old, new]) => return replace(&whole.to_text()?, &old.to_text()?, new, span),
        ("substr", [whole, offset, length]) => {
            return Ok(HclTerm::text(&substring(&whole.to_text()?, offset.to_whole()?, length.to_whole()?)?, span));
        }
        ("indent", [width, whole]) => {
            let width = usize::try_from(width.to_whole()?).ok().filter(|width| *width <= WIDEST);
            let margin = format!("\n{}", " ".repeat(width.ok_or(NoValue::Unknown)?));
            return Ok(HclTerm::text(&whole.to_text()?.replace('\n', &margin), span));
        }
        _ => {}
    }
    let texts = arguments.iter().map(HclTerm::to_text).collect::<Computed<Vec<_>>>()?;
    let text = |text: &str| HclTerm::text(text, span);
    Ok(match (name, &texts.iter().map(|text| &**text).collect::<Vec<_>>()[..]) {
        ("upper", [whole]) => text(&recased(whole, char::to_uppercase)?),
        ("lower", [whole]) => text(&recased(whole, char::to_lowercase)?),
        ("title", [whole]) if whole.is_ascii() => {
            let words = whole.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            text(&words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect::<String>())
        }
        ("basename" | "dirname", [path]) => {
            // Terraform cleans the path first, in ways that are not modelled.
            let mut steps = path.split('/').skip_while(|step| *step == "..");
            let is_clean = steps.all(|step| !matches!(step, "" | "." | "..") && !step.contains('\\'));
            let (folder, file) =
                is_clean.then(|| path.rsplit_once('/').unwrap_or((".", path))).ok_or(NoValue::Unknown)?;
            text(if name == "dirname" { folder } else { file })
        }
        ("trimspace", [whole]) => text(whole.trim()),
        ("chomp", [whole]) => text(whole.trim_end_matches(['\r', '\n'])),
        ("trim", [whole, set]) if set.len() <= WIDEST => text(whole.trim_matches(|c| set.contains(c))),
        ("trimprefix", [whole, part]) => text(whole.strip_prefix(part).unwrap_or(whole)),
        ("trimsuffix", [whole, part]) => text(whole.strip_suffix(part).unwrap_or(whole)),
        ("strrev", [whole]) => text(&characters(whole)?.rev().collect::<String>()),
        ("startswith", [whole, part]) => HclTerm::bool(whole.starts_with(part), span),
        ("endswith", [whole, part]) => HclTerm::bool(whole.ends_with(part), span),
        ("strcontains", [whole, part]) => HclTerm::bool(whole.contains(part), span),
        ("split", ["", whole]) => HclTerm::strings(whole.chars().map(|c| text(c.encode_utf8(&mut [0; 4]))), span),
        ("split", [separator, whole]) => HclTerm::strings(whole.split(separator).map(text), span),
        _ => return Err(NoValue::Unknown),
    })
}

/// Terraform counts what a reader sees as one character. In known text, only CRLF is two.
fn characters(text: &str) -> Computed<std::str::Chars<'_>> {
    if text.contains("\r\n") { Err(NoValue::Unknown) } else { Ok(text.chars()) }
}

/// Terraform maps each character to one, so it differs from Rust where that maps to several.
fn recased<I: ExactSizeIterator<Item = char>>(text: &str, recase: fn(char) -> I) -> Computed<String> {
    let one = |character| Some(recase(character)).filter(|cased| cased.len() == 1).and_then(|mut cased| cased.next());
    text.chars().map(one).collect::<Option<_>>().ok_or(NoValue::Unknown)
}

fn substring(text: &str, offset: i64, length: i64) -> Computed<String> {
    let count = i64::try_from(characters(text)?.count()).map_err(|_| NoValue::Unknown)?;
    if offset < 0 && length == 0 {
        return Err(NoValue::Unknown);
    }
    let start = usize::try_from(if offset < 0 { offset + count } else { offset }).map_err(|_| NoValue::Unknown)?;
    Ok(text.chars().skip(start).take(usize::try_from(length).unwrap_or(usize::MAX)).collect())
}

fn join(separator: &HclTerm, lists: &[HclTerm], span: Span) -> Computed<HclTerm> {
    let lists = lists.iter().map(HclTerm::items).collect::<Computed<Vec<_>>>()?;
    let mut joined = TextBuilder::default();
    TextBuilder::default().push(separator)?;
    // A single item may be a document's JSON, which must stay readable.
    if let [[only]] = lists[..]
        && only.encodes.is_some()
    {
        return Ok(only.clone());
    }
    for (place, item) in lists.into_iter().flatten().enumerate() {
        if place > 0 {
            joined.push(separator)?;
        }
        joined.push(item)?;
    }
    Ok(joined.finish(span))
}

fn replace(whole: &str, old: &str, new: &HclTerm, span: Span) -> Computed<HclTerm> {
    // A pattern between slashes is a regular expression.
    if old.len() > 1 && old.starts_with('/') && old.ends_with('/') {
        return Err(NoValue::Unknown);
    }
    if let Ok(new) = new.to_text() {
        return Ok(HclTerm::text(&whole.replace(old, &new), span));
    }
    let pieces = HclTerm::tuple(whole.split(old).map(|piece| HclTerm::text(piece, span)), span);
    join(new, &[pieces], span)
}
