//! One JSON member or a few, copied out of a policy or a reply.

use policy_diff_inventory::policy::{STATEMENT_KEYS, is_statement};
use policy_diff_inventory::{Document, Inventory};
use policy_diff_source::{File, Node, Parsed, json};
use policy_diff_terraform::plan::text::fragment::around_members;

use crate::structured::{self, Encoding};
use crate::{Form, template};

/// The text starts with a key in double quotes.
pub fn start(text: &str) -> bool {
    json::unquote(text).is_some_and(|(_, length)| text[length..].trim_start().starts_with(':'))
}

/// `None` if the members hold no policy, and are not part of one.
pub fn read(file: File, members: Node) -> Parsed<Option<Form<'static>>> {
    let resolved = if template::has_functions(&members) && !template::is_template(&members) {
        template::resolve_alone(&members, file.text.len())?
    } else {
        members.clone()
    };
    let is_whole = is_statement(&members)
        && ["Resource", "NotResource", "Principal", "NotPrincipal"].iter().any(|key| members.has(key));
    let root = match resolved.get("Statement") {
        // The `Version` is not missing, only left out.
        Some(statements) if members.members().len() == 1 => Some(statements.clone()),
        Some(_) => Some(resolved.clone()),
        None if is_whole => Some(resolved.clone()),
        None => around_members(&resolved),
    };
    root.map_or_else(|| structured::read(file, members, Encoding::Yaml), |root| Ok(Some(piece(root))))
}

/// One member of a statement in braces or as YAML, or some of a principal's or a condition's.
pub fn in_object(root: &Node) -> Option<Form<'static>> {
    let is_element = |key| root.members().len() == 1 && root.has(key);
    let is_inner = || !root.members().iter().any(|member| STATEMENT_KEYS.contains(&member.name()));
    (STATEMENT_KEYS[2..].iter().any(|key| is_element(key)) || is_inner()).then(|| around_members(root))?.map(piece)
}

fn piece(root: Node) -> Form<'static> {
    let assumptions =
        vec!["Only a piece of the policy is given. The rest is taken to be the same on both sides.".into()];
    let next_step = Some("Give the whole policy on both sides.");
    Form::Side(Inventory {
        assumptions,
        next_step,
        ..Inventory::of_documents("piece of a policy", vec![Document::new(root)])
    })
}
