//! Values as a person should see them. Nothing reads this text back.

use std::fmt::{self, Write};

use super::{Node, Piece, Text, Value};

/// In bytes. A longer label says no more to a reader, and labels nest.
const LONGEST_LABEL: usize = 240;

impl Node {
    /// Text without quotes and with each unknown as `${label}`. Any other value as in [`Node::label`].
    pub fn shown(&self) -> Text {
        match &self.value {
            Value::Text(text) | Value::Number(text) => text.clone(),
            Value::Unknown(unknown) => unknown.to_string().into(),
            Value::Interpolated(pieces) => pieces.iter().map(Piece::to_string).collect::<String>().into(),
            _ => self.label().into(),
        }
    }

    /// The value as an expression on one line, cut short if it is long.
    pub fn label(&self) -> String {
        label(|out| write_expression(self, out))
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Unknown(unknown) => unknown.fmt(f),
        }
    }
}

/// Refuses more once it is full, which stops the walk over a large value.
pub(super) struct Label(String);

impl Write for Label {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = LONGEST_LABEL.saturating_sub(self.0.len());
        self.0.push_str(&text[..text.floor_char_boundary(room)]);
        if text.len() > room { Err(fmt::Error) } else { Ok(()) }
    }
}

pub(super) fn label(write: impl FnOnce(&mut Label) -> fmt::Result) -> String {
    let mut out = Label(String::new());
    if write(&mut out).is_err() {
        out.0.push('…');
    }
    out.0
}

pub(super) fn write_expressions(nodes: &[Node], out: &mut Label) -> fmt::Result {
    nodes.iter().enumerate().try_for_each(|(index, node)| {
        out.write_str(if index > 0 { ", " } else { "" })?;
        write_expression(node, out)
    })
}

pub(super) fn write_expression(node: &Node, out: &mut Label) -> fmt::Result {
    match &node.value {
        Value::Null => out.write_str("null"),
        Value::Bool(truth) => write!(out, "{truth}"),
        Value::Number(digits) => out.write_str(digits),
        Value::Text(text) => write!(out, "\"{text}\""),
        Value::Interpolated(pieces) => {
            out.write_char('"')?;
            pieces.iter().try_for_each(|piece| write!(out, "{piece}"))?;
            out.write_char('"')
        }
        Value::Unknown(unknown) => out.write_str(unknown.label()),
        Value::List(items) => {
            out.write_char('[')?;
            write_expressions(items, out)?;
            out.write_char(']')
        }
        Value::Object(members) => {
            out.write_char('{')?;
            for (index, member) in members.iter().enumerate() {
                out.write_str(if index > 0 { ", " } else { "" })?;
                if member.as_rest().is_none() {
                    write!(out, "{} = ", member.key.shown())?;
                }
                write_expression(&member.node, out)?;
            }
            out.write_char('}')
        }
    }
}
