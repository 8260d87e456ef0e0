//! YAML into the value tree. Numbers and dates stay text, and a tagged value such as `!Sub x` becomes `{"Fn::Sub": x}`.

use std::borrow::Cow;
use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use crate::diagnostic::{Diagnostic, Parsed};
use crate::json::refuse_repeated_keys;
use crate::limits::{MAX_ALIAS_EXPANSION, MAX_NESTING, Size, too_deep};
use crate::span::{File, Span};
use crate::tally::Tally;
use crate::value::{Member, Node, Value};

/// Further in than any key stands.
const PAD: usize = 128;
/// How much text may be read again in all, as lines are indented.
const MAX_REREAD_BYTES: usize = 32 << 20;
/// The parser holds every token of a bracketed value until it knows that the value is no key. A token needs a mark of
/// punctuation, so this limits how many of those it may read without giving an event.
const MAX_LOOKAHEAD: usize = 1_000_000;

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
    keeps_repeats: bool,
}

pub fn parse(file: File) -> Parsed<Node> {
    only_document(file, false)
}

/// The same, but a key may come twice in a mapping.
pub fn parse_with_repeats(file: File) -> Parsed<Node> {
    only_document(file, true)
}

/// Each document that is not empty.
pub fn parse_all(file: File) -> Parsed<Vec<Node>> {
    documents(file, true, false)
}

fn only_document(file: File, keeps_repeats: bool) -> Parsed<Node> {
    documents(file, false, keeps_repeats)?.pop().ok_or_else(|| Diagnostic::at(file.id.at(0), "The YAML is empty."))
}

fn documents(file: File, takes_several: bool, keeps_repeats: bool) -> Parsed<Vec<Node>> {
    // YAML takes it for a letter, and would then read a key and its value as one word.
    if let Some(at) = [":\u{A0}", "-\u{A0}", "\n\u{A0}"].iter().filter_map(|pair| file.text.find(pair)).min() {
        return Err(Diagnostic::at(
            file.id.at(at + 1),
            "This is a no-break space, which YAML does not count as a space.",
        )
        .suggest("Replace the no-break spaces with plain ones. A copy from a web page often brings them."));
    }
    let mut text = Indented { text: Cow::Borrowed(file.text), pads: Vec::new() };
    let mut bytes_left = MAX_REREAD_BYTES;
    loop {
        let mut builder = Builder { takes_several, keeps_repeats, ..Builder::default() };
        let mut offsets = Offsets { text: &text.text, characters: 0, bytes: 0 };
        let marks = Cell::new(0);
        let mut parser = Parser::new_from_iter(text.text.chars().take_while(|character| {
            marks.set(marks.get() + usize::from(character.is_ascii_punctuation()));
            marks.get() <= MAX_LOOKAHEAD
        }));
        let error = loop {
            let next = parser.next_event();
            if marks.take() > MAX_LOOKAHEAD {
                let message = format!("The YAML is over the limit of {MAX_LOOKAHEAD} punctuation marks in one value.");
                return Err(Diagnostic::at(file.id.at(text.original(offsets.bytes)), message).certain());
            }
            let (event, span) = match next {
                None => return Ok(builder.documents),
                Some(Err(error)) => break error,
                Some(Ok(event)) => event,
            };
            let [start, end] = [span.start, span.end].map(|mark| text.original(offsets.of(mark.index())));
            builder.accept(event, file.id.span(start..end))?;
        };
        drop(parser);
        let at = offsets.of(error.marker().index());
        let span = file.id.at(text.original(at));
        if error.info().contains("recursion limit") {
            return Err(too_deep(span));
        }
        bytes_left = bytes_left.saturating_sub(text.text.len());
        let is_in_brackets = matches!(error.info(), "invalid indentation" | "invalid indentation in flow construct");
        if !(is_in_brackets && bytes_left > 0 && text.indent_line(at)) {
            return Err(Diagnostic::at(span, format!("This is not valid YAML: {}.", error.info())));
        }
    }
}

/// YAML wants the lines of a bracketed list or mapping indented past its key. CloudFormation and PyYAML do not, so
/// each line that the parser refuses for that is indented, and the text is read again.
struct Indented<'a> {
    text: Cow<'a, str>,
    /// Where each run of added spaces starts, in order.
    pads: Vec<usize>,
}

impl Indented<'_> {
    /// False if that line has been indented before.
    fn indent_line(&mut self, at: usize) -> bool {
        let start = self.text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let is_new = self.pads.last().is_none_or(|last| *last < start);
        self.text.to_mut().insert_str(start, &" ".repeat(PAD));
        self.pads.push(start);
        is_new
    }

    fn original(&self, offset: usize) -> usize {
        let count = self.pads.partition_point(|pad| *pad < offset);
        self.pads[..count].last().map_or(offset, |last| offset.max(last + PAD) - count * PAD)
    }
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
                    Node::object(members(open.children, self.keeps_repeats)?, span)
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
        Tally::Read.add(1 + usize::from(anchor != 0) + 2 * usize::from(function.is_some()), span)?;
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
fn members(keys_and_values: Vec<Node>, keeps_repeats: bool) -> Parsed<Vec<Member>> {
    let (mut own, mut merged) = (Vec::new(), Vec::new());
    let mut children = keys_and_values.into_iter();
    while let (Some(key), Some(node)) = (children.next(), children.next()) {
        if key.as_str() == Some("<<") {
            merged.extend(node.items().iter().flat_map(Node::members).cloned());
        } else {
            own.push(Member { key, node });
        }
    }
    if !keeps_repeats {
        refuse_repeated_keys(&own)?;
    }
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
