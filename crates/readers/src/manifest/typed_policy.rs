//! The community provider's own grammar for the policy of a bucket or a repository.

use policy_diff_source::{Member, Node};

use super::opaque;

/// Translates to IAM's grammar, which then refuses anything that was not translated.
pub fn as_iam(node: &Node) -> Node {
    if node.is_list() {
        return node.map_values(as_iam);
    }
    let member = |Member { key, node }: &Member| {
        let written = key.shown();
        let (name, value) = match &*written {
            "statements" => ("Statement".to_owned(), as_iam(node)),
            "awsPrincipals" => ("AWS".to_owned(), node.map_values(aws_principal)),
            "condition" => ("Condition".to_owned(), keyed(node, "operatorKey", tests)),
            "principal" | "notPrincipal" => (capitalised(&written), principal(node)),
            _ => (capitalised(&written), node.clone()),
        };
        Member { key: Node::text(name, key.span), node: value }
    };
    if node.is_object() { Node::object(node.members().iter().map(member), node.span) } else { node.clone() }
}

fn capitalised(name: &str) -> String {
    let (first, rest) = name.split_at_checked(1).unwrap_or(("", name));
    first.to_ascii_uppercase() + rest
}

fn principal(node: &Node) -> Node {
    match () {
        () if node.is_true_at("allowAnon") => Node::text("*", node.span),
        () if node.has("raw") || !node.is_object() => opaque(node),
        () => as_iam(&node.retaining(|member| member.name() != "allowAnon")),
    }
}

fn aws_principal(node: &Node) -> Node {
    node.find(&["awsaccountid", "iamrolearn", "iamuserarn"]).map_or_else(|| opaque(node), |own| own.node.clone())
}

fn tests(operator: &Node) -> Node {
    let value = |test: &Node| match test.members() {
        [one, other] => if one.name() == "key" { other } else { one }.node.clone(),
        _ => opaque(test),
    };
    operator.get("conditions").map_or_else(|| opaque(operator), |tests| keyed(tests, "key", value))
}

/// A list as an object. The provider fills a map, so of two items with one key only the last counts.
fn keyed(list: &Node, key: &str, value: fn(&Node) -> Node) -> Node {
    let member =
        |item: &Node| Member { key: item.get(key).cloned().unwrap_or_else(|| opaque(item)), node: value(item) };
    crate::repeats::keeping_last(&Node::object(list.set_items().iter().map(member), list.span))
}
