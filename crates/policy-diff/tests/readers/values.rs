//! Finds each value in a text, with a path that says what it is.

use std::ops::Range;

use policy_diff_source::{File, FileId, Node, Value, json, yaml};

pub struct Written {
    /// Keys from the outside in, with `/` between them. The items of a list share its path.
    pub path: String,
    /// Without its quotes.
    pub range: Range<usize>,
}

/// `None` for text that is not JSON, YAML, source or a plan's plain text.
pub fn values(text: &str) -> Option<Vec<Written>> {
    if text.contains('\u{1B}') {
        return None;
    }
    let (file, mut found) = (File { id: FileId(0), text }, Vec::new());
    if text.contains("resource \"") && !text.starts_with('{') || text.starts_with("data \"") {
        return Some(in_blocks(text));
    }
    let root = json::parse(file, 0).or_else(|_| yaml::parse(file)).ok().filter(Node::is_object)?;
    in_tree(text, &root, "", &mut found);
    Some(found)
}

fn in_tree(text: &str, node: &Node, path: &str, found: &mut Vec<Written>) {
    let range = node.span.range();
    match &node.value {
        Value::List(items) => items.iter().for_each(|item| in_tree(text, item, path, found)),
        Value::Object(members) => {
            let is_only_action = |action| matches!(node.items_at("actions"), [only] if only.as_str() == Some(action));
            // These tell a value from its namesakes in things of another kind.
            let kind = match (node.text_at("type").or(node.text_at("Type")), node.get("IsDefaultVersion")) {
                (_, Some(is_default)) if !is_default.is_true() => "/(superseded)".to_owned(),
                (Some(type_name), _) if type_name.contains("::") || node.has("mode") => format!("/({type_name})"),
                _ if is_only_action("create") => "/(created)".to_owned(),
                _ if is_only_action("delete") => "/(destroyed)".to_owned(),
                _ if is_only_action("forget") => "/(forgotten)".to_owned(),
                _ => String::new(),
            };
            members.iter().for_each(|it| in_tree(text, &it.node, &format!("{path}{kind}/{}", it.name()), found));
        }
        Value::Text(document) if document.starts_with('{') => in_document(text, range, path, found),
        Value::Null => {}
        _ => {
            let bare = text[range.clone()].trim_matches(['"', '\'']);
            let start = range.start + (range.len() - bare.len()) / 2;
            found.push(Written { path: path.to_owned(), range: start..start + bare.len() });
        }
    }
}

/// JSON inside a string. Its values go by the last key before them.
fn in_document(text: &str, range: Range<usize>, path: &str, found: &mut Vec<Written>) {
    let mut key = "";
    for range in quoted(text, range.start + 1..range.end) {
        if text[range.end..].trim_start_matches(['\\', '"', ' ']).starts_with(':') {
            key = &text[range];
        } else {
            found.push(Written { path: format!("{path}/{key}"), range });
        }
    }
}

/// The quoted values of source or plan text, by their block's type and the last key before them.
fn in_blocks(text: &str) -> Vec<Written> {
    let (mut found, mut block, mut key, mut start) = (Vec::new(), "", "", 0);
    let is_plan = ["~ resource", "+ resource", "- resource"].iter().any(|start| text.contains(start));
    for line in text.split_inclusive('\n') {
        let (range, code) = (start..start + line.len(), line.trim_start_matches([' ', '+', '-', '~', '/', '<', '=']));
        start = range.end;
        match code.split_once(' ').unwrap_or_default() {
            ("resource" | "data", labels) if labels.starts_with('"') => block = labels.split('"').nth(1).unwrap(),
            (word @ ("variable" | "module" | "locals" | "output"), rest) if !rest.trim().starts_with('=') => {
                block = word
            }
            ("#" | "dynamic", _) => {}
            ("count", "= 0\n") => block = "never made",
            ("Plan:", _) => block = "",
            _ if block.is_empty() => {}
            _ => {
                let mark = match line.trim_start().chars().next() {
                    _ if !is_plan => "",
                    Some('-') => "/before",
                    Some('+') => "/(created)/after",
                    Some('~') => "/after",
                    _ => "/(unchanged)",
                };
                let mut read_to = range.start;
                for value in quoted(text, range.clone()).chain(std::iter::once(range.end..range.end)) {
                    if let Some((before, _)) = text[read_to..value.start].rsplit_once('=') {
                        key = before.split_whitespace().next_back().filter(|word| !word.contains('"')).unwrap_or(key);
                    }
                    read_to = value.end;
                    if text[value.end..].trim_start_matches(['\\', '"', ' ']).starts_with([':', '=']) {
                        key = &text[value];
                    } else if value.end < range.end {
                        found.push(Written { path: format!("/({block}){mark}/{key}"), range: value });
                    }
                }
            }
        }
    }
    found
}

fn quoted(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let quotes: Vec<_> = text[within.clone()].match_indices('"').map(|(at, _)| within.start + at).collect();
    (1..quotes.len()).step_by(2).map(move |at| quotes[at - 1] + 1..text[..quotes[at]].trim_end_matches('\\').len())
}
