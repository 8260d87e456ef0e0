//! The normal form of one document.

use policy_diff_catalogue::Data;
use policy_diff_core::{Statement, Version, normal_text};
use policy_diff_inventory::Document;
use policy_diff_report::{Cause, Options};
use policy_diff_source::{Diagnostic, Parsed};

use crate::load::Loader;

/// As JSON. Normalising it again changes nothing.
pub fn normal_form(document: &Document) -> Parsed<String> {
    let loaded = Loader { options: &Options::default(), data: &Data::default() }.document(document)?;
    let has_unknowns = |statement: &Statement| {
        statement.has_unknown_members()
            || statement.guard().is_some()
            || statement.unknown_causes().any(|cause| cause != Cause::Unreadable)
    };
    if loaded.statements.after.iter().any(has_unknowns)
        || loaded.policies.after.iter().any(|policy| matches!(policy.version, Version::Other(_)))
    {
        let error = Diagnostic::at(document.root.span, "The policy holds unknown values, so it has no normal form.");
        return Err(error.suggest("Resolve its references and check its Version."));
    }
    Ok(normal_text(&loaded.statements.after))
}
