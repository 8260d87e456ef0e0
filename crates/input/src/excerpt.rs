//! Pieces that were cut out of plan JSON or state, as `jq` gives them.

use crate::value::{Node, Value};

use crate::fault::{Parsed, fault};
use crate::tree::{list, member, object};

/// Puts a piece back where it stands in a plan or a state. Anything else comes back as it is.
pub fn restored(root: Node) -> Node {
    let all = |node: &Node, keys: &[&str]| {
        !node.items().is_empty() && node.items().iter().all(|item| keys.iter().all(|key| item.get(key).is_some()))
    };
    let (is_raw, is_shown) = (["mode", "type", "instances"], ["address", "type", "values"]);
    let holds = |keys: &[&str]| root.get("resources").is_some_and(|resources| all(resources, keys));
    let has = |key| root.get(key).is_some();
    let path: &[&str] = match () {
        () if has("format_version") || has("version") || has("resource_changes") => return root,
        () if all(&root, &["address", "change"]) => &["resource_changes"],
        () if all(&root, &is_raw) => &["resources"],
        () if all(&root, &is_shown) => &["values", "root_module", "resources"],
        () if holds(&is_shown) || has("child_modules") => &["values", "root_module"],
        () if has("root_module") => &["values"],
        () if holds(&is_raw) => &[],
        () => return root,
    };
    let at = root.at;
    let is_one_of_a_list = matches!(path.last(), Some(&"resources" | &"resource_changes")) && has("type");
    let piece = if is_one_of_a_list || has("change") { list(vec![root], at) } else { root };
    let mut whole = path.iter().rfold(piece, |inner, key| object(vec![member(*key, inner)], at));
    if let Value::Object(members) = &mut whole.value {
        members.push(member("format_version", Node::new(Value::Null, at)));
    }
    whole
}

/// Any other reader would ignore Terraform's marks, and pool the two sides of a change.
pub fn refuse_other_piece(node: &Node) -> Parsed<()> {
    const KEYS: [&str; 5] =
        ["before_sensitive", "after_sensitive", "after_unknown", "sensitive_values", "sensitive_attributes"];
    if let Value::List(items) = &node.value {
        return items.iter().try_for_each(refuse_other_piece);
    }
    node.members().iter().try_for_each(|member| match KEYS.contains(&&*member.key) {
        true => Err(fault(member.key_at, "This piece of a Terraform plan or state cannot be read on its own.")
            .suggest("Give the whole file, one whole resource, or a list of them.")),
        false => refuse_other_piece(&member.node),
    })
}
