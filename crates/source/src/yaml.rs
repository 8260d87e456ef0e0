//! YAML into the value tree. Numbers and dates stay text, and a tagged value such as `!Sub x` becomes `{"Fn::Sub": x}`.

use rustc_hash::{FxHashMap, FxHashSet};
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use crate::diagnostic::{Diagnostic, Parsed};
use crate::json::refuse_repeated_keys;
use crate::limits::{MAX_ALIAS_EXPANSION, MAX_NESTING, Size, too_deep};
use crate::span::{File, Span};
use crate::value::{Member, Node, Value};

/// A list or mapping that is still open. A mapping's keys and values alternate.
struct Open {
    is_mapping: bool,
    children: Vec<Node>,
    anchor: usize,
    function: Option<String>,
    span: Span,
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    anchors: FxHashMap<usize, Node>,
    copied: usize,
    documents: Vec<Node>,
    takes_several: bool,
}

pub fn parse(file: File) -> Parsed<Node> {
    documents(file, false)?.pop().ok_or_else(|| Diagnostic::at(file.id.at(0), "The YAML is empty."))
}

/// Each document that is not empty.
pub fn parse_all(file: File) -> Parsed<Vec<Node>> {
    documents(file, true)
}

fn documents(file: File, takes_several: bool) -> Parsed<Vec<Node>> {
    // YAML takes it for a letter, and would then read a key and its value as one word.
    if let Some(at) = [":\u{A0}", "-\u{A0}", "\n\u{A0}"].iter().filter_map(|pair| file.text.find(pair)).min() {
        return Err(Diagnostic::at(
            file.id.at(at + 1),
            "This is a no-break space, which YAML does not count as a space.",
        )
        .suggest("Replace the no-break spaces with plain ones. A copy from a web page often brings them."));
    }
    let mut offsets = Offsets { text: file.text, characters: 0, bytes: 0 };
    let mut builder = Builder { takes_several, ..Builder::default() };
    let mut parser = Parser::new_from_str(file.text);
    while let Some(event) = parser.next_event() {
        let (event, span) = event.map_err(|error| {
            let span = file.id.at(offsets.of(error.marker().index()));
            if error.info().contains("recursion limit") {
                return too_deep(span);
            }
            Diagnostic::at(span, format!("This is not valid YAML: {}.", error.info()))
        })?;
        builder.accept(event, file.id.span(offsets.of(span.start.index())..offsets.of(span.end.index())))?;
    }
    Ok(builder.documents)
}

impl Builder {
    fn accept(&mut self, event: Event, span: Span) -> Parsed<()> {
        let is_mapping = matches!(event, Event::MappingStart(..));
        match event {
            Event::Scalar(content, style, anchor, tag) => {
                let word = (style == ScalarStyle::Plain && tag.is_none()).then(|| self.word(&content)).flatten();
                let value = word.unwrap_or_else(|| Value::Text(content.into()));
                self.add(Node::new(value, span), anchor, tag.as_deref().and_then(function))
            }
            Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                if self.open.len() >= MAX_NESTING {
                    return Err(too_deep(span));
                }
                let function = tag.as_deref().and_then(function);
                self.open.push(Open { is_mapping, children: Vec::new(), anchor, function, span });
                Ok(())
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(open) = self.open.pop() else { return Ok(()) };
                let span = open.span.to(span);
                let node = if open.is_mapping {
                    Node::object(members(open.children)?, span)
                } else {
                    Node::list(open.children, span)
                };
                self.add(node, open.anchor, open.function)
            }
            Event::Alias(anchor) => {
                let node =
                    self.anchors.get(&anchor).ok_or_else(|| Diagnostic::at(span, "This alias refers to itself."))?;
                let node = node.clone();
                self.count_copy(&node, span)?;
                self.add(node, 0, None)
            }
            _ => Ok(()),
        }
    }

    /// The meaning of an unquoted word that is not text. CloudFormation reads YAML 1.1, where `no` is false.
    fn word(&self, word: &str) -> Option<Value> {
        let is_key = self.open.last().is_some_and(|open| open.is_mapping && open.children.len() % 2 == 0);
        match word {
            "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
            _ if is_key => None,
            "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(Value::Bool(true)),
            "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(Value::Bool(false)),
            _ => None,
        }
    }

    fn count_copy(&mut self, node: &Node, span: Span) -> Parsed<()> {
        let size = Size::of(node);
        self.copied += size.values;
        if self.open.len() + size.depth > MAX_NESTING {
            return Err(too_deep(span));
        }
        if self.copied > MAX_ALIAS_EXPANSION {
            let message = format!("The input is over the YAML alias expansion limit of {MAX_ALIAS_EXPANSION} values.");
            return Err(Diagnostic::at(span, message).certain());
        }
        Ok(())
    }

    fn add(&mut self, mut node: Node, anchor: usize, function: Option<String>) -> Parsed<()> {
        let span = node.span;
        if let Some(function) = function {
            node = Node::object([Member::new(function, node)], span);
        }
        if anchor != 0 {
            self.count_copy(&node, span)?;
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None if node.is_null() => {}
            None if self.takes_several || self.documents.is_empty() => self.documents.push(node),
            None => {
                return Err(
                    Diagnostic::at(span, "A second YAML document starts here.").suggest("Give one document a side.")
                );
            }
        }
        Ok(())
    }
}

fn function(tag: &Tag) -> Option<String> {
    match &*tag.suffix {
        _ if tag.is_yaml_core_schema() => None,
        "Ref" | "Condition" => Some(tag.suffix.clone()),
        name => Some(format!("Fn::{name}")),
    }
}

/// A mapping's own keys win over those that `<<` merges in.
fn members(keys_and_values: Vec<Node>) -> Parsed<Vec<Member>> {
    let (mut own, mut merged) = (Vec::new(), Vec::new());
    let mut children = keys_and_values.into_iter();
    while let (Some(key), Some(node)) = (children.next(), children.next()) {
        if key.as_str() == Some("<<") {
            merged.extend(node.items().iter().flat_map(Node::members).cloned());
        } else {
            own.push(Member { key, node });
        }
    }
    refuse_repeated_keys(&own)?;
    if !merged.is_empty() {
        let mut seen: FxHashSet<_> = own.iter().map(|member| member.key.clone()).collect();
        own.extend(merged.into_iter().filter(|member| seen.insert(member.key.clone())));
    }
    Ok(own)
}

/// The parser counts characters, and the tree counts bytes. Events come nearly in order, so each step is short.
struct Offsets<'a> {
    text: &'a str,
    characters: usize,
    bytes: usize,
}

impl Offsets<'_> {
    fn of(&mut self, characters: usize) -> usize {
        while self.characters < characters && self.bytes < self.text.len() {
            self.bytes = self.text.ceil_char_boundary(self.bytes + 1);
            self.characters += 1;
        }
        while self.characters > characters {
            self.bytes = self.text.floor_char_boundary(self.bytes - 1);
            self.characters -= 1;
        }
        self.bytes
    }
}
