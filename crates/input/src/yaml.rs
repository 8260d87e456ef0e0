//! YAML into the value tree. Scalars stay text, and CloudFormation's `!Sub x` becomes `{"Fn::Sub": x}`.

use crate::value::{Member, Node, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use crate::fault::{Parsed, fault};
use crate::json::refuse_repeated_keys;
use crate::limits::{MAX_ALIAS_EXPANSION, MAX_NESTING, too_deep};
use crate::tree::{Size, as_piece, list, member, object, text};

/// A list or mapping that is still open. A mapping's keys and values alternate.
struct Open {
    is_mapping: bool,
    children: Vec<Node>,
    anchor: usize,
    function: Option<String>,
    at: usize,
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    anchors: FxHashMap<usize, Node>,
    copied: usize,
    root: Option<Node>,
}

pub fn parse(source: &str) -> Parsed<Node> {
    // YAML takes it for a letter, and would then read a key and its value as one word.
    if let Some(at) = [":\u{A0}", "-\u{A0}", "\n\u{A0}"].iter().filter_map(|pair| source.find(pair)).min() {
        return Err(fault(at + 1, "This is a no-break space, which YAML does not count as a space.")
            .suggest("Replace the no-break spaces with plain ones. A copy from a web page often brings them."));
    }
    let mut offsets = Offsets { source, characters: 0, bytes: 0 };
    let mut builder = Builder::default();
    let mut parser = Parser::new_from_str(source);
    while let Some(event) = parser.next_event() {
        let (event, span) = event.map_err(|error| {
            let at = offsets.of(error.marker().index());
            if error.info().contains("recursion limit") {
                return too_deep(at);
            }
            fault(at, format!("This is not valid YAML: {}.", error.info()))
        })?;
        builder.accept(event, offsets.of(span.start.index()))?;
    }
    builder.root.ok_or_else(|| fault(0, "The YAML is empty."))
}

impl Builder {
    fn accept(&mut self, event: Event, at: usize) -> Parsed<()> {
        let is_mapping = matches!(event, Event::MappingStart(..));
        match event {
            Event::Scalar(content, style, anchor, tag) => {
                let is_null = style == ScalarStyle::Plain && tag.is_none() && matches!(&*content, "" | "~" | "null");
                let node = if is_null { Node::new(Value::Null, at) } else { text(content, at) };
                self.add(node, anchor, tag.as_deref().and_then(function))
            }
            Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                if self.open.len() >= MAX_NESTING {
                    return Err(too_deep(at));
                }
                let function = tag.as_deref().and_then(function);
                self.open.push(Open { is_mapping, children: Vec::new(), anchor, function, at });
                Ok(())
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Open { is_mapping, children, anchor, function, at }) = self.open.pop() else { return Ok(()) };
                let node = if is_mapping { object(members(children)?, at) } else { list(children, at) };
                self.add(node, anchor, function)
            }
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).ok_or_else(|| fault(at, "This alias refers to itself."))?.clone();
                self.count_copy(&node, at)?;
                self.add(node, 0, None)
            }
            _ => Ok(()),
        }
    }

    fn count_copy(&mut self, node: &Node, at: usize) -> Parsed<()> {
        let size = Size::of(node);
        self.copied += size.values;
        if self.open.len() + size.depth > MAX_NESTING {
            return Err(too_deep(at));
        }
        if self.copied > MAX_ALIAS_EXPANSION {
            let message = format!("The input is over the YAML alias expansion limit of {MAX_ALIAS_EXPANSION} values.");
            return Err(fault(at, message).certain());
        }
        Ok(())
    }

    fn add(&mut self, mut node: Node, anchor: usize, function: Option<String>) -> Parsed<()> {
        let at = node.at;
        if let Some(function) = function {
            node = object(vec![member(function, node)], at);
        }
        if anchor != 0 {
            self.count_copy(&node, at)?;
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None if node.value == Value::Null => {}
            None if self.root.is_none() => self.root = Some(node),
            None => return Err(fault(at, "A second YAML document starts here.").suggest("Give one document a side.")),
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
            own.push(Member { key: as_piece(&key), key_at: key.at, node });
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
    source: &'a str,
    characters: usize,
    bytes: usize,
}

impl Offsets<'_> {
    fn of(&mut self, characters: usize) -> usize {
        while self.characters < characters && self.bytes < self.source.len() {
            self.bytes = self.source.ceil_char_boundary(self.bytes + 1);
            self.characters += 1;
        }
        while self.characters > characters {
            self.bytes = self.source.floor_char_boundary(self.bytes - 1);
            self.characters -= 1;
        }
        self.bytes
    }
}
