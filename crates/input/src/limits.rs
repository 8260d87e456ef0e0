//! What is refused at once, so that time and memory stay in step with the input.

use crate::value::Node;

use crate::fault::{Fault, Parsed, fault};
use crate::tree::Size;

/// The largest input, in bytes.
pub const MAX_INPUT_BYTES: usize = 128 << 20;

/// How deep lists, objects, blocks and expressions may nest.
pub const MAX_NESTING: usize = 128;

/// How many values the aliases of one YAML input may stand for. Each 64 bytes of text count as one more.
pub const MAX_ALIAS_EXPANSION: usize = 1_000_000;

/// How many values the locals, loops and functions of Terraform source, or the substitutions of a template, may
/// produce beyond one for each byte of the input. They are counted as for aliases.
pub const MAX_EXPRESSION_EXPANSION: usize = 2_000_000;

/// How many keys one object or block of Terraform source may have. The parser compares each with all before it.
pub const MAX_SOURCE_KEYS: usize = 5_000;

/// How many values of attached policies are copied to the roles, users and groups that they are attached to.
/// Past it, an attachment is judged as if the input did not hold its document.
pub const MAX_ATTACHED_VALUES: usize = 4_000_000;

/// What is left of [`MAX_EXPRESSION_EXPANSION`].
pub(crate) struct Budget(usize);

impl Budget {
    pub fn for_input(bytes: usize) -> Self {
        Self(MAX_EXPRESSION_EXPANSION + bytes)
    }

    pub fn spend(&mut self, values: usize, at: usize) -> Parsed<()> {
        self.0 = self.0.checked_sub(values).ok_or_else(|| {
            fault(at, format!("The input is over the expression expansion limit of {MAX_EXPRESSION_EXPANSION} values."))
                .suggest("Compare the documents that it produces instead.")
                .certain()
        })?;
        Ok(())
    }

    pub fn spend_text(&mut self, bytes: usize, at: usize) -> Parsed<()> {
        self.spend(1 + bytes / Size::BYTES_PER_VALUE, at)
    }

    /// Looking through a collection costs far less than copying it.
    pub fn spend_search(&mut self, length: usize, at: usize) -> Parsed<()> {
        self.spend(length / 64, at)
    }

    /// Pays for a value that was made or copied.
    pub fn pay_for(&mut self, node: &Node) -> Parsed<()> {
        let size = Size::of(node);
        if size.depth > MAX_NESTING { Err(too_deep(node.at)) } else { self.spend(size.values, node.at) }
    }
}

pub(crate) fn too_large() -> Box<Fault> {
    fault(0, format!("The input is over the size limit of {} MiB.", MAX_INPUT_BYTES >> 20))
        .suggest("Compare a part of it, such as one plan target or one kind of entity.")
}

pub(crate) fn too_deep(at: usize) -> Box<Fault> {
    fault(at, format!("The input is over the nesting limit of {MAX_NESTING} levels.")).certain()
}
