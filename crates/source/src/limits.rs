//! What is refused at once, so that time and memory stay in step with the input.

use crate::diagnostic::{Diagnostic, Parsed};
use crate::span::Span;
use crate::tally::Tally;
use crate::value::{Node, Unknown, Value};

/// The largest input, in bytes.
pub const MAX_INPUT_BYTES: usize = 128 << 20;

/// How many files a folder or a revision may hold.
pub const MAX_FILES: usize = 500_000;

/// How much text one comparison may read from its folders, both sides together.
pub const MAX_FOLDER_BYTES: usize = 256 << 20;

/// How many values one comparison may parse, with those inside strings. Of a tree, each unit counts alone. What takes
/// more memory than a value of JSON, such as an expression or a line of a diff, counts as several.
pub const MAX_VALUES_READ: usize = 10_000_000;

/// How many values the resources and policies of one comparison may hold. A resource counts as several.
pub const MAX_VALUES_KEPT: usize = 4_000_000;

/// How many values the policies of one part may hold, both sides together. Judging a value takes far more memory than
/// keeping it.
pub const MAX_VALUES_JUDGED: usize = 500_000;

/// How many changes one report may list. Names of actions that are gained or lost count as a fraction of one.
pub const MAX_CHANGES: usize = 500_000;

/// How deep lists, objects, blocks and expressions may nest.
pub const MAX_NESTING: usize = 128;

/// How long a chain of unknown values may be, each worked out from the last.
pub const MAX_DEPENDENCY_DEPTH: usize = 1024;

/// How many values the aliases of one YAML input may stand for. Each 64 bytes of text count as one more.
pub const MAX_ALIAS_EXPANSION: usize = 1_000_000;

/// How many values the locals, loops and functions of Terraform source, or the substitutions of a template, may
/// produce beyond one for each byte of the input. They are counted as for aliases.
pub const MAX_EXPRESSION_EXPANSION: usize = 2_000_000;

pub const BYTES_PER_VALUE: usize = 64;

/// What is left of [`MAX_EXPRESSION_EXPANSION`].
pub struct Expansion {
    left: usize,
    /// The share that the input's size adds. It is spent last, and counts as values read, or padding would buy memory.
    for_size: usize,
}

impl Expansion {
    pub fn for_input(bytes: usize) -> Self {
        Self { left: MAX_EXPRESSION_EXPANSION + bytes, for_size: bytes }
    }

    pub fn spend(&mut self, values: usize, span: Span) -> Parsed<()> {
        self.left = self.left.checked_sub(values).ok_or_else(|| {
            let message =
                format!("The input is over the expression expansion limit of {MAX_EXPRESSION_EXPANSION} values.");
            Diagnostic::at(span, message).suggest("Compare the documents that it produces instead.").certain()
        })?;
        Tally::Read.add(2 * values.min(self.for_size.saturating_sub(self.left)), span)
    }

    pub fn spend_text(&mut self, bytes: usize, span: Span) -> Parsed<()> {
        self.spend(1 + bytes / BYTES_PER_VALUE, span)
    }

    /// Looking through a collection costs far less than copying it.
    pub fn spend_search(&mut self, length: usize, span: Span) -> Parsed<()> {
        self.spend(length / 64, span)
    }

    /// Pays for a value that was made, or is used once more.
    pub fn pay_for(&mut self, node: &Node) -> Parsed<()> {
        let size = Size::of(node);
        if size.depth > MAX_NESTING || size.dependency_depth > MAX_DEPENDENCY_DEPTH {
            return Err(too_deep(node.span));
        }
        self.spend(size.values, node.span)
    }
}

/// What a walk over a value costs.
pub struct Size {
    pub values: usize,
    pub depth: usize,
    dependency_depth: usize,
}

impl Size {
    pub fn of(node: &Node) -> Self {
        if let Value::Text(text) = &node.value {
            return Self { values: 1 + text.len() / BYTES_PER_VALUE, depth: 0, dependency_depth: 0 };
        }
        let bytes: usize = node.known_pieces().map(str::len).sum();
        let mut size = Self {
            values: 1 + bytes / BYTES_PER_VALUE + node.unknowns().count(),
            depth: 0,
            dependency_depth: node.unknowns().map(Unknown::depth).max().unwrap_or(0),
        };
        match &node.value {
            Value::List(items) => items.iter().for_each(|item| size.add(item)),
            Value::Object(members) => members.iter().for_each(|member| {
                size.add(&member.key);
                size.values -= 1;
                size.add(&member.node);
            }),
            _ => {}
        }
        size
    }

    fn add(&mut self, child: &Node) {
        let child = Self::of(child);
        self.values += child.values;
        self.depth = self.depth.max(child.depth + 1);
        self.dependency_depth = self.dependency_depth.max(child.dependency_depth);
    }
}

pub fn too_large(span: Span) -> Box<Diagnostic> {
    Diagnostic::at(span, format!("The input is over the size limit of {} MiB.", MAX_INPUT_BYTES >> 20))
        .suggest("Compare a part of it, such as one plan target or one kind of entity.")
}

pub fn too_deep(span: Span) -> Box<Diagnostic> {
    Diagnostic::at(span, format!("The input is over the nesting limit of {MAX_NESTING} levels.")).certain()
}
