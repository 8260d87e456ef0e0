//! Which parts are sensitive. They get a verdict, but their values are never shown.

use policy_diff_inventory::{Argument, Document, Secrets};

use crate::changeset::{Content, Link, PairedPart};

pub fn holds_secret(document: &Document, secrets: &Secrets) -> bool {
    secrets.is_in_document(document) || document.guard.operands().any(|value| secrets.is_in_value(&value))
}

/// Whether the input marks the part as sensitive, or the part holds a copy of a marked value.
pub fn is_sensitive(part: &PairedPart, secrets: &Secrets) -> bool {
    let in_document = |document: &Document| holds_secret(document, secrets);
    let in_link = |link: &Link| secrets.is_in_value(&link.name) || link.documents.iter().any(in_document);
    let in_argument = |argument: &Argument| argument.is_sensitive || secrets.is_in_value(&argument.value);
    part.is_marked
        || part.pending.iter().any(in_document)
        || match &part.content {
            Content::Documents(sides) => sides.iter().flatten().any(in_document),
            Content::Links(_, sides) => sides.iter().flatten().any(in_link),
            Content::Arguments(sides, _) => sides.iter().flatten().any(in_argument),
            Content::Gap(..) => false,
        }
}
