//! Where each value of the JSON in a file, a template or a heredoc is written.

use policy_diff_source::embedded::decode;
use policy_diff_source::{File, FileId, Member, Node, Piece, Span, Value, json};

use super::Evaluator;
use crate::configuration::source_map::SourceMap;
use crate::configuration::term::HclTerm;

/// A text as it is rendered, with a digit for each unknown piece, so that it has the shape of the real one.
#[derive(Default)]
pub(super) struct Layout {
    source: SourceMap,
    /// The interpolated values: the start and end of each in the text, and the value as it is written.
    values: Vec<(usize, usize, Node)>,
}

impl Layout {
    /// `text` is what is left of `written` once its escapes and margins are taken out.
    pub fn push_literal(&mut self, text: &str, written: &str, span: Span) {
        let (mut rest, mut is_in_step) = (written, false);
        for character in text.chars() {
            let skipped = rest.find(character).unwrap_or(0);
            if skipped > 0 || !is_in_step {
                let end = span.range().end;
                self.source.push("", span.file.span(end.min(span.start() + written.len() - rest.len() + skipped)..end));
            }
            self.source.text.push(character);
            (rest, is_in_step) = (rest.get(skipped + character.len_utf8()..).unwrap_or_default(), true);
        }
    }

    pub fn length(&self) -> usize {
        self.source.text.len()
    }

    /// Whether the text so far is JSON, and does not end inside a string.
    pub fn is_between_values(&self) -> bool {
        let text = &self.source.text;
        text.trim_start().starts_with(['{', '['])
            && text.replace("\\\\", "").replace("\\\"", "").matches('"').count().is_multiple_of(2)
    }

    /// Adds a piece that starts at `start`, unless its parts have been laid out there already.
    pub fn push_piece(&mut self, start: usize, piece: &HclTerm, written: Node, marker: Span) {
        let text = with_digits(&piece.text_node());
        if self.source.text[start..] != text {
            self.source.truncate(start);
            self.values.truncate(self.values.partition_point(|value| value.0 < start));
            self.source.push(&text, marker);
            self.values.push((start, self.length(), written));
        }
    }

    /// The same JSON, with each part at the place where it is written.
    fn located(&self, node: &Node) -> Node {
        let range = node.span.range();
        let quote = usize::from(node.as_str().is_some());
        let value = self.values.get(self.values.partition_point(|value| value.0 < range.start));
        if let Some((start, end, written)) = value
            && (*start <= range.start + quote && *end + quote >= range.end)
            && (written.as_unknown().is_none() || node.is_list() || node.is_object())
        {
            return written.clone();
        }
        let span = self.source.span(range);
        let member = |member: &Member| Member { key: self.located(&member.key), node: self.located(&member.node) };
        match &node.value {
            Value::List(items) => Node::list(items.iter().map(|item| self.located(item)), span),
            Value::Object(members) => Node::object(members.iter().map(member), span),
            other => Node::new(other.clone(), span),
        }
    }
}

fn with_digits(text: &Node) -> String {
    let Value::Interpolated(pieces) = &text.value else { return text.as_scalar().unwrap_or("0").to_owned() };
    pieces.iter().map(|piece| if let Piece::Text(known) = piece { known } else { "0" }).collect()
}

/// The value with the spans of `model`, which has the same shape.
fn placed_like(node: &Node, model: &Node) -> Node {
    let span = model.span;
    match (&node.value, &model.value) {
        (Value::List(items), Value::List(models)) if items.len() == models.len() => {
            Node::list(items.iter().zip(models.iter()).map(|(item, model)| placed_like(item, model)), span)
        }
        (Value::Object(members), Value::Object(models)) if members.len() == models.len() => {
            let member = |(own, beside): (&Member, &Member)| {
                let named = || models.iter().find(|model| model.key == own.key);
                let model = if own.key == beside.key { beside } else { named().unwrap_or(beside) };
                Member { key: own.key.placed_at(model.key.span), node: placed_like(&own.node, &model.node) }
            };
            Node::object(members.iter().zip(models.iter()).map(member), span)
        }
        _ => node.placed_at(span),
    }
}

impl Evaluator<'_> {
    /// Remembers where the values of a text are written, if it is JSON.
    pub(super) fn note_layout(&mut self, text: &HclTerm, layout: &Layout) {
        let shape = File { id: FileId::BUILT_IN, text: &layout.source.text };
        if shape.text.trim_start().starts_with(['{', '['])
            && let Ok(root) = json::parse(shape, 0)
        {
            self.note_places(text, &layout.located(&root));
        }
    }

    pub(super) fn note_places(&mut self, text: &HclTerm, model: &Node) {
        if let Some(Ok(root)) = decode(&text.text_node()) {
            self.placed.insert(place_key(&root), placed_like(&root, model));
        }
    }

    /// JSON that was read out of a text, with each value at its own place if that is known.
    pub fn placed(&self, root: &Node) -> Node {
        self.placed.get(&place_key(root)).unwrap_or(root).clone()
    }

    /// The value that a JSON text holds, with its spans. Any other value is returned as it is.
    pub(super) fn as_written(&self, text: &HclTerm) -> Node {
        let node = text.encodes.as_deref().unwrap_or(text).node();
        decode(&node).and_then(Result::ok).map_or(node, |root| self.placed(&root))
    }
}

fn place_key(root: &Node) -> String {
    format!("{} {} {:x}", root.span.file.0, root.span.start(), root.digest().0)
}
