//! A request's condition keys as lines of `key = value`. Lists, and text that needs quotes, are written as JSON.

use std::collections::BTreeMap;

use policy_diff_report::ContextValue;

use super::draft::has_wildcard;
use crate::host::{from_json, json};

pub fn write(context: &BTreeMap<String, ContextValue>) -> String {
    let line = |(key, value): (&String, &ContextValue)| match value {
        ContextValue::One(text) if survives_bare(text) => format!("{key} = {text}"),
        _ => format!("{key} = {}", json(value)),
    };
    context.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn read(text: &str) -> Result<BTreeMap<String, ContextValue>, String> {
    read_with(text, |json| from_json(&json.into()).ok())
}

/// Takes the JSON parser as an argument, since tests cannot use the browser's.
fn read_with(text: &str, parse: fn(&str) -> Option<ContextValue>) -> Result<BTreeMap<String, ContextValue>, String> {
    let mut context = BTreeMap::new();
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let problem = |what: &str| format!("Condition keys, line {}: {what}.", index + 1);
        // A tag's key may itself hold an equals sign.
        let (key, value) =
            line.split_once(" = ").or_else(|| line.split_once('=')).ok_or_else(|| problem("write key = value"))?;
        let value = match value.trim() {
            value if is_json(value) => parse(value).ok_or_else(|| problem("write a list as [\"one\", \"two\"]"))?,
            value if has_wildcard(value) => {
                return Err(problem("a request has no wildcard. If the value really has a * or ?, put it in quotes"));
            }
            value => ContextValue::One(value.into()),
        };
        if context.insert(key.trim().to_owned(), value).is_some() {
            return Err(problem("this key is given twice; write its values as one list"));
        }
    }
    Ok(context)
}

fn is_json(text: &str) -> bool {
    text.starts_with(['[', '"'])
}

fn survives_bare(text: &str) -> bool {
    !text.is_empty() && text == text.trim() && !is_json(text) && !has_wildcard(text) && !text.contains(char::is_control)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<BTreeMap<String, ContextValue>, String> {
        read_with(text, |json| serde_json::from_str(json).ok())
    }

    #[test]
    fn every_value_reads_back_as_written() {
        let texts = ["plain", "", " padded ", "[x]", "\"q\"", "two\nlines", "a = b", "a*"];
        let lists = [vec![], vec!["one".to_owned()]].map(ContextValue::Many);
        for value in texts.map(|text| ContextValue::One(text.into())).into_iter().chain(lists) {
            let context = BTreeMap::from([("aws:RequestTag/a=b".to_owned(), value)]);
            assert_eq!(read(&write(&context)), Ok(context));
        }
    }

    #[test]
    fn a_bad_line_is_named() {
        assert_eq!(read("a=1\n\nb"), Err("Condition keys, line 3: write key = value.".into()));
        assert!(read("a = repo:acme/*").is_err_and(|problem| problem.contains("wildcard")));
        assert!(read("a=1\na=2").is_err_and(|problem| problem.contains("twice")));
    }
}
