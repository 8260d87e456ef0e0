//! The signs by which a value of any name is known to hold a policy, or to name one.

use policy_diff_source::names::folded;
use policy_diff_source::{Member, Node, Origin, Unknown, Value};
use rustc_hash::FxHashSet;

use crate::attachment::Role;
use crate::policy::{STATEMENT_KEYS, is_policy, is_policy_arn, is_statement};

/// Boundaries and attachments go by many names in modules, manifests and other providers.
pub fn link_role(member: &Member, may_be_renamed: bool) -> Option<Role> {
    if !may_be_renamed && !["olic", "oundary"].iter().any(|word| member.name().contains(word)) {
        return None;
    }
    let name = folded(member.name());
    let ends = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
    if matches!(member.node.value, Value::Bool(_)) {
        None
    } else if ends(&["permissionsboundary", "permissionsboundaryarn"])
        || (name.contains("boundary") && member.node.items().iter().any(is_policy_arn))
    {
        Some(Role::Boundary)
    } else {
        let names_policies = ends(&["managedpolicyarns", "managedpolicies", "attachedpolicies"]);
        (names_policies || member.node.items().iter().any(is_policy_arn)).then_some(Role::Identity)
    }
}

/// Whether some unknown in the value is computed from a policy.
pub fn is_made_from_policy(node: &Node) -> bool {
    let is_document = |node: &Node| {
        node.unknowns().any(|unknown| {
            matches!(unknown.origin(), Origin::Attribute { address, .. } if address.starts_with("data.aws_iam_policy_document."))
        })
    };
    let mut is_source = |node: &Node| is_policy(node) || is_statement(node) || quotes_iam(node) || is_document(node);
    // A parameter's default, or a mapping's entries.
    let is_looked_up = |unknown: &Unknown| {
        matches!(unknown.origin(), Origin::Input | Origin::Call(_))
            && unknown.dependencies().iter().any(|value| value.any(&mut |part| is_policy(part) || quotes_iam(part)))
    };
    is_document(node)
        || node
            .unknowns()
            .any(|unknown| is_looked_up(unknown) || unknown.any_operand(&mut FxHashSet::default(), &mut is_source))
}

/// Whether the text holds a policy or a template somewhere, as JSON or as YAML.
pub fn quotes_iam(text: &Node) -> bool {
    let signs = [
        ["\"Statement\"", "\"Effect\""],
        ["\\\"Statement\\\"", "Effect"],
        ["Statement:", "Effect:"],
        ["AWS::IAM::", "Properties"],
    ];
    signs.iter().any(|words| words.iter().all(|word| text.mentions(word)))
}

/// What is left of a policy whose outer lines were cut.
pub fn is_cut_statement(node: &Node) -> bool {
    STATEMENT_KEYS.iter().any(|key| node.has(key))
}

/// Whether the value is a statement as modules take it. What a module makes of it is not in the input.
pub fn is_statement_argument(node: &Node) -> bool {
    let has = |keys: [&str; 2]| keys.iter().any(|key| node.has(key));
    has(["actions", "not_actions"]) && (has(["resources", "not_resources"]) || has(["effect", "sid"]))
}

pub fn is_default_version(node: &Node) -> bool {
    node.is_true_at("IsDefaultVersion") && node.has("Document")
}
