//! Makes the policy that the AWS provider makes of an `aws_iam_policy_document` block.

mod merge;
mod reread;
mod statement;

use policy_diff_source::{Guard, Member, Node, Shape, Unknown};

use merge::Layers;
use reread::Reread;

pub const TYPE: &str = "aws_iam_policy_document";

/// The arguments that hold documents to merge: those that come before the block's own statements, and those after.
pub const MERGED: [[&str; 2]; 2] =
    [["source_json", "source_policy_documents"], ["override_policy_documents", "override_json"]];

const LATEST_VERSION: &str = "2012-10-17";

/// `block` has each nested block as a list under the block's name. What the provider would reject is unknown.
pub fn build(block: &Node) -> Node {
    let span = block.span;
    let rejected = || Unknown::call(TYPE, [block.clone()], Shape::Any).at(span);
    let set = |key| block.get(key).filter(|value| !value.is_unset()).cloned();
    let [sources, overrides] = MERGED.map(|keys| {
        let documents = keys.into_iter().flat_map(|key| block.items_at(key));
        let documents = documents.flat_map(|document| document.possible_items(&Guard::always()));
        let documents = documents.filter(|(_, document)| document.as_str() != Some(""));
        documents.map(|(guard, document)| Reread::of(document, &guard)).collect::<Vec<_>>()
    });
    let version = set("version").unwrap_or_else(|| Node::text(LATEST_VERSION, span));
    let own = block.items_at("statement");
    let is_old = version.as_str() == Some("2008-10-17");
    let has_null_item = |node: &Node| node.is_list() && node.items().iter().any(Node::is_null);
    let mut merged = MERGED.as_flattened().iter().filter_map(|key| block.get(key));
    if merged.any(has_null_item)
        || own.iter().any(|own| own.any(&mut |node| has_null_item(node) || (is_old && node.mentions("&{"))))
    {
        return rejected();
    }
    let own = Reread {
        version: Some(version),
        id: set("policy_id"),
        statements: own.iter().flat_map(statement::all_of_block).collect(),
    };
    let documents = || sources.iter().chain([&own]).chain(&overrides);
    let all = |documents: &[Reread]| documents.iter().flat_map(|document| &document.statements).cloned().collect();
    let layers = Layers { sources: all(&sources), own: own.statements.clone(), overrides: all(&overrides) };
    let Some(statements) = layers.merge() else { return rejected() };

    let versions = documents().filter_map(|document| document.version.clone()).collect();
    let mut members = vec![Member::new("Version", highest(versions, block))];
    members.extend(documents().filter_map(|document| document.id.clone()).next_back().map(|id| Member::new("Id", id)));
    members.push(Member::new("Statement", Node::list(statements, span)));
    Node::object(members, span)
}

/// A statement that exists only where the guard holds. The guard is one more test, so that the rest stays readable.
fn guarded(statement: Node, guard: &Guard) -> Node {
    let span = statement.span;
    match statement.get("Condition") {
        _ if guard.is_always() => statement,
        tests if statement.is_object() && tests.is_none_or(Node::is_object) => {
            let tests = statement.members_at("Condition").iter().cloned();
            statement
                .with_member("Condition", Node::object(tests.chain([Member::rest(&Unknown::guard(guard), span)]), span))
        }
        _ => Unknown::choice(guard, statement, Node::null(span), Shape::Items).at(span),
    }
}

fn highest(versions: Vec<Node>, block: &Node) -> Node {
    let known = versions.iter().filter(|version| version.as_str().is_some()).max_by_key(|version| version.as_str());
    match (known, &versions[..]) {
        (Some(known), _) if known.as_str() >= Some(LATEST_VERSION) || versions.iter().all(Node::is_known) => {
            known.clone()
        }
        (_, [only]) => only.clone(),
        _ => Unknown::call("max", versions, Shape::Scalar).at(block.span),
    }
}
