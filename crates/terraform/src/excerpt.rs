//! Pieces that were cut out of plan JSON or state, as `jq` gives them.

use policy_diff_source::{Diagnostic, Member, Node, Parsed};

/// Wraps a piece in the structure that a plan or a state has around it. Anything else is returned unchanged.
pub fn restored(root: Node) -> Node {
    let all = |node: &Node, keys: &[&str]| {
        !node.items().is_empty() && node.items().iter().all(|item| keys.iter().all(|key| item.has(key)))
    };
    let (is_raw, is_shown) = (["mode", "type", "instances"], ["address", "type", "values"]);
    let holds = |keys: &[&str]| root.get("resources").is_some_and(|resources| all(resources, keys));
    let path: &[&str] = match () {
        () if root.has("format_version") || root.has("version") || root.has("resource_changes") => return root,
        () if all(&root, &["address", "change"]) => &["resource_changes"],
        () if all(&root, &is_raw) => &["resources"],
        () if all(&root, &is_shown) => &["values", "root_module", "resources"],
        () if holds(&is_shown) || root.has("child_modules") => &["values", "root_module"],
        () if root.has("root_module") => &["values"],
        () if holds(&is_raw) => &[],
        () => return root,
    };
    let span = root.span;
    let is_one_of_a_list = matches!(path.last(), Some(&"resources" | &"resource_changes")) && root.is_object();
    let piece = if is_one_of_a_list { Node::list([root], span) } else { root };
    let whole = path.iter().rfold(piece, |inner, key| Node::object([Member::new(*key, inner)], span));
    whole.with_member("format_version", Node::null(span))
}

/// Any other reader would ignore Terraform's marks, and pool the two sides of a change.
pub fn refuse_other_piece(root: &Node) -> Parsed<()> {
    const KEYS: [&str; 5] =
        ["before_sensitive", "after_sensitive", "after_unknown", "sensitive_values", "sensitive_attributes"];
    let mut mark = None;
    root.any(&mut |node| {
        mark = node.members().iter().find(|member| KEYS.contains(&member.name()));
        mark.is_some()
    });
    mark.map_or(Ok(()), |mark| {
        Err(Diagnostic::at(mark.key.span, "This piece of a Terraform plan or state cannot be read on its own.")
            .suggest("Give the whole file, one whole resource, or a list of them."))
    })
}
