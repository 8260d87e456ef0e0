//! Makes the policy that the AWS provider makes of an `aws_iam_policy_document` block.

use crate::value::{Member, Node, Text, Value, has_reference};
use rustc_hash::FxHashMap;

use crate::policy::{decode, is_guarded, settle_references};
use crate::tree::{
    as_opaque, as_piece, describe, is_unset, items_of, list, member, object, text, text_at, unknown, whole_reference,
};

pub const TYPE: &str = "aws_iam_policy_document";

const LISTS: [(&str, &str); 4] =
    [("actions", "Action"), ("not_actions", "NotAction"), ("resources", "Resource"), ("not_resources", "NotResource")];

/// `block` has each nested block as a list under the block's name.
pub fn build(block: &Node) -> Node {
    let set = |key| block.get(key).filter(|value| !is_unset(value));
    let documents = |keys: [&'static str; 2]| keys.into_iter().flat_map(|key| items_of(block.get(key)));
    let mut merged = Merged::default();
    for source in documents(["source_json", "source_policy_documents"]) {
        merged.override_with(statements_of(source), false);
    }
    merged.override_with(items_of(block.get("statement")).iter().map(statement).collect(), false);
    for patch in documents(["override_policy_documents", "override_json"]) {
        merged.override_with(statements_of(patch), true);
    }
    let mut members = vec![member("Version", set("version").cloned().unwrap_or_else(|| text("2012-10-17", block.at)))];
    members.extend(set("policy_id").map(|id| member("Id", id.clone())));
    members.push(member("Statement", list(merged.finish(), block.at)));
    let mut root = object(members, block.at);
    settle_references(&mut root);
    root
}

/// A later document's statement replaces an earlier one with the same Sid.
#[derive(Default)]
struct Merged {
    /// Each with the number of the document that brought it.
    statements: Vec<(Node, usize)>,
    by_sid: FxHashMap<Text, usize>,
    documents: usize,
    /// The last document that is unknown and overrides.
    unknown_override: Option<usize>,
}

impl Merged {
    fn override_with(&mut self, statements: Vec<Node>, is_override: bool) {
        self.documents += 1;
        let follows_others = !self.statements.is_empty();
        for mut statement in statements {
            // A statement that may not exist may or may not replace its namesake.
            let may_replace = follows_others
                && is_guarded(&statement)
                && sid(&statement).is_some_and(|sid| has_reference(&sid) || self.by_sid.contains_key(&sid));
            if may_replace {
                statement = unknown(&describe(&statement), statement.at);
            }
            if may_replace || (is_override && as_opaque(&statement).is_some()) {
                self.unknown_override = Some(self.documents);
            }
            let next = self.statements.len();
            let place = sid(&statement).map_or(next, |sid| *self.by_sid.entry(sid).or_insert(next));
            match self.statements.get_mut(place).filter(|(_, document)| *document < self.documents) {
                Some(earlier) => *earlier = (statement, self.documents),
                None => self.statements.push((statement, self.documents)),
            }
        }
    }

    /// What an unknown document may replace, or may lose, is itself unknown.
    fn finish(self) -> Vec<Node> {
        let last_with_sid = self.statements.iter().filter(|(node, _)| sid(node).is_some()).map(|entry| entry.1).max();
        let mut sids: Vec<_> = self.by_sid.keys().map(|sid| &**sid).collect();
        sids.sort_unstable();
        let mut sids = Some(sids.join(", "));
        let settle = |(node, document): (Node, usize)| {
            if sid(&node).is_some() && self.unknown_override.is_some_and(|last| document < last) {
                unknown(&format!("{} unless overridden", describe(&node)), node.at)
            } else if last_with_sid.is_some_and(|last| document < last)
                && (whole_reference(&node).is_some() || sid(&node).is_some_and(|sid| has_reference(&sid)))
            {
                let name = describe(&node);
                // The Sids are named once, which is enough to tell two merges apart.
                unknown(&format!("{name} without the Sids {}", sids.take().as_deref().unwrap_or("above")), node.at)
            } else {
                node
            }
        };
        self.statements.into_iter().map(settle).collect()
    }
}

fn sid(statement: &Node) -> Option<Text> {
    statement.get("Sid").filter(|sid| !is_unset(sid)).map(as_piece)
}

fn statements_of(document: &Node) -> Vec<Node> {
    if as_opaque(document).is_some() {
        return vec![document.clone()];
    }
    let decoded = document.as_str().and_then(|text| decode(text, document.at)?.ok());
    let mut root = decoded.unwrap_or_else(|| document.clone());
    settle_references(&mut root);
    match root.get("Statement") {
        Some(statements) => items_of(Some(statements)).to_vec(),
        None if is_unset(&root) || (root.members().len() == 1 && text_at(&root, "Version").is_some()) => Vec::new(),
        None => vec![unknown(&describe(document), document.at)],
    }
}

fn statement(block: &Node) -> Node {
    if !matches!(block.value, Value::Object(_)) {
        return block.clone();
    }
    let mut members = Vec::new();
    if block.get("effect").is_none_or(is_unset) {
        members.push(member("Effect", text("Allow", block.at)));
    }
    for attribute in block.members().iter().filter(|attribute| !is_unset(&attribute.node)) {
        let value = &attribute.node;
        let (key, node) = match (&*attribute.key, LISTS.iter().find(|(name, _)| **name == *attribute.key)) {
            (_, Some(&(_, key))) => (key, list(values(Some(value)), value.at)),
            ("sid", _) => ("Sid", value.clone()),
            ("effect", _) => ("Effect", value.clone()),
            ("principals", _) => ("Principal", principals(value)),
            ("not_principals", _) => ("NotPrincipal", principals(value)),
            ("condition", _) => ("Condition", conditions(value)),
            // The grammar refuses it, with its place.
            (other, _) => (other, value.clone()),
        };
        members.push(Member { key: key.into(), key_at: attribute.key_at, node });
    }
    members.sort_by_key(|member| &*member.key != "Sid");
    object(members, block.at)
}

/// The provider writes `&{…}` as `${…}`, and every value as text.
fn values(node: Option<&Node>) -> Vec<Node> {
    let value = |item: &Node| match &item.value {
        Value::Text(_) | Value::Bool(_) | Value::Number(_) => text(as_piece(item).replace("&{", "${"), item.at),
        _ => item.clone(),
    };
    let items = node.map_or(&[][..], Node::items);
    items.iter().filter(|item| item.value != Value::Null).map(value).collect()
}

/// Lists that share a key are joined.
#[derive(Default)]
struct Joined {
    lists: Vec<(Text, Vec<Node>)>,
    places: FxHashMap<Text, usize>,
}

impl Joined {
    fn add(&mut self, key: Option<&Node>, items: Vec<Node>) {
        let key = key.map(as_piece).unwrap_or_default();
        let place = *self.places.entry(key.clone()).or_insert(self.lists.len());
        match self.lists.get_mut(place) {
            Some((_, known)) => known.extend(items),
            None => self.lists.push((key, items)),
        }
    }
}

/// The blocks whose `keys` are all known, and the others as members that the input does not show.
fn known_blocks<'a>(blocks: &'a Node, keys: &[&str]) -> (Vec<&'a Node>, Vec<Member>) {
    let is_plain =
        |value: &Node| value.as_str().is_some_and(|text| !text.is_empty()) && whole_reference(value).is_none();
    let (known, others): (Vec<_>, Vec<_>) =
        blocks.items().iter().partition(|block| keys.iter().all(|key| block.get(key).is_some_and(is_plain)));
    (known, others.into_iter().map(|block| member("", unknown(&describe(block), block.at))).collect())
}

fn principals(blocks: &Node) -> Node {
    let (known, mut members) = known_blocks(blocks, &["type"]);
    let mut by_type = Joined::default();
    known.iter().for_each(|block| by_type.add(block.get("type"), values(block.get("identifiers"))));
    if let ([], [(kind, identifiers)]) = (&members[..], &by_type.lists[..])
        && &**kind == "*"
        && identifiers.iter().all(|identifier| identifier.as_str() == Some("*"))
    {
        return text("*", blocks.at);
    }
    members.extend(by_type.lists.into_iter().map(|(kind, identifiers)| member(kind, list(identifiers, blocks.at))));
    object(members, blocks.at)
}

/// Two blocks with one test and one variable read as "and", but the provider makes them one list, which is "or".
fn conditions(blocks: &Node) -> Node {
    let (known, mut members) = known_blocks(blocks, &["test", "variable"]);
    let mut by_test = Joined::default();
    known.iter().for_each(|&block| by_test.add(block.get("test"), vec![block.clone()]));
    for (test, blocks) in by_test.lists {
        let mut by_key = Joined::default();
        blocks.iter().for_each(|block| by_key.add(block.get("variable"), values(block.get("values"))));
        let at = blocks.first().map_or(0, |block| block.at);
        let keys = by_key.lists.into_iter().map(|(key, values)| member(key, list(values, at)));
        members.push(member(test, object(keys.collect(), at)));
    }
    object(members, blocks.at)
}
