//! The `parameter_overrides` of each environment and command in SAM's configuration.

use policy_diff_source::{File, Member, Node, Span};

use super::parameters::Values;
use crate::structured;

pub const KEY: &str = "parameter_overrides";

/// `None` for any other file, and for overrides in a form that is not known.
pub fn overrides_in(path: &str, file: File) -> Option<Vec<Values>> {
    let mut all = Vec::new();
    if !file.text.contains(KEY) {
        return None;
    }
    if path.ends_with(".toml") {
        return in_toml(file);
    }
    for environment in structured::parse(file).ok()?.members() {
        for command in environment.node.members() {
            let Some(given) = command.node.at_path(&["parameters", KEY]) else { continue };
            let mut values = Values::named(format!("{}.{}", environment.name(), command.name()));
            for item in given.set_items() {
                match item.as_str() {
                    Some(text) => add_pairs(text, item.span, &mut values.given)?,
                    None => values.given.extend_from_slice(item.members()),
                }
            }
            all.push(values);
        }
    }
    Some(all).filter(|all| !all.is_empty())
}

fn in_toml(file: File) -> Option<Vec<Values>> {
    let (mut all, mut table, mut start) = (Vec::new(), "", 0);
    for line in file.text.split_inclusive('\n') {
        let (code, at) = (line.trim(), start);
        start += line.len();
        if let Some((name, _)) = code.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            table = name.trim_end_matches(".parameters");
        } else if code.contains(KEY) && !code.starts_with('#') {
            let mut rest = file.text[at..].trim_start().strip_prefix(KEY)?.trim_start().strip_prefix('=')?.trim_start();
            let (is_list, mut values) = (rest.starts_with('['), Values::named(table.to_owned()));
            loop {
                rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "[,".contains(c));
                if rest.starts_with('#') {
                    rest = rest.split_once('\n')?.1;
                    continue;
                }
                if rest.starts_with(']') {
                    break;
                }
                let (text, after) = toml_string(rest)?;
                let span = file.id.span(file.text.len() - rest.len()..file.text.len() - after.len());
                add_pairs(&text, span, &mut values.given)?;
                rest = after;
                if !is_list {
                    break;
                }
            }
            all.push(values);
        }
    }
    Some(all)
}

/// The string that a text starts with, and what follows it.
fn toml_string(text: &str) -> Option<(String, &str)> {
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| text.starts_with(quote))?;
    let (mut content, mut rest) = (String::new(), text[quote.len()..].chars());
    while !rest.as_str().starts_with(quote) {
        content.push(match rest.next()? {
            '\\' if quote.starts_with('"') => rest.next().filter(|c| "\"\\\r\n".contains(*c))?,
            plain => plain,
        });
    }
    Some((content, &rest.as_str()[quote.len()..]))
}

/// Reads `A=b C="d e"`, or `ParameterKey=A,ParameterValue=b`.
fn add_pairs(text: &str, span: Span, given: &mut Vec<Member>) -> Option<()> {
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (name, value) = match rest.strip_prefix("ParameterKey=") {
            Some(long) => long.split_once(",ParameterValue=")?,
            None => rest.split_once('=')?,
        };
        let (value, after) = match value.chars().next() {
            Some(quote @ ('"' | '\'')) => value[1..].split_once(quote)?,
            _ => value.split_once(char::is_whitespace).unwrap_or((value, "")),
        };
        let name = Some(name.trim_matches('"')).filter(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric()))?;
        given.retain(|earlier| earlier.name() != name);
        given.push(Member::new(name, Node::text(value, span)));
        rest = after.trim_start();
    }
    Some(())
}
