//! What is refused at once, so that time and memory stay in step with the input.

use crate::fault::{Fault, fault};

/// The largest input, in bytes.
pub const MAX_INPUT_BYTES: usize = 128 << 20;

/// How deep lists, objects, blocks and expressions may nest.
pub const MAX_NESTING: usize = 128;

/// How many values the aliases of one YAML input may stand for. Each 64 bytes of text count as one more.
pub const MAX_ALIAS_EXPANSION: usize = 1_000_000;

pub(crate) fn too_large() -> Box<Fault> {
    fault(0, format!("The input is over the size limit of {} MiB.", MAX_INPUT_BYTES >> 20))
        .suggest("Compare a part of it, such as one plan target or one kind of entity.")
}

pub(crate) fn too_deep(at: usize) -> Box<Fault> {
    fault(at, format!("The input is over the nesting limit of {MAX_NESTING} levels.")).certain()
}
