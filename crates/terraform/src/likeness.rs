//! Compares a value that the source gives with the one that a plan shows.

use policy_diff_source::{Member, Node};

/// The limit on pairs of items from two lists. Past it, the lists are not compared.
const MOST_PAIRS: usize = 1_000_000;

/// The provider keeps the state's document if only these differ.
const LABELS: [&str; 3] = ["Version", "Id", "Sid"];

/// Whether `whole` may hold all that `part` says. Order, repeats and the spellings that a provider ignores do not count.
pub fn is_within(part: &Node, whole: &Node) -> bool {
    agree(part, whole, false)
}

/// Like [`is_within`], in both directions.
pub fn may_be_same(one: &Node, other: &Node) -> bool {
    agree(one, other, true)
}

fn agree(one: &Node, other: &Node, is_mutual: bool) -> bool {
    if one.as_unknown().is_some() || other.as_unknown().is_some() {
        return true;
    }
    if one.is_list() || other.is_list() {
        let (ones, others) = (one.set_items(), other.set_items());
        let may_be_absent = |item: &Node| item.as_unknown().is_some() || item.any(&mut |own| own.as_guard().is_some());
        return ones.len().saturating_mul(others.len()) > MOST_PAIRS
            || (ones.iter().all(|own| may_be_absent(own) || others.iter().any(|item| agree(own, item, is_mutual)))
                && others.iter().all(|own| may_be_absent(own) || ones.iter().any(|item| agree(item, own, is_mutual))));
    }
    match (one.members(), other.members()) {
        _ if one.is_object() && other.is_object() => {
            has_members(one, other, is_mutual) && (!is_mutual || other.members().iter().all(|own| has_key(one, own)))
        }
        ([only], _) if only.name() == "AWS" => agree(&only.node, other, is_mutual),
        (_, [only]) if only.name() == "AWS" => agree(one, &only.node, is_mutual),
        _ if one.is_unset() || other.is_unset() => !is_mutual || one.is_unset() == other.is_unset(),
        _ => match (one.as_scalar(), other.as_scalar()) {
            (Some(one), Some(other)) => without_root(one) == without_root(other),
            (Some(text), None) => !other.is_object() && other.known_pieces().all(|piece| may_hold(text, piece)),
            (None, Some(text)) => !one.is_object() && one.known_pieces().all(|piece| may_hold(text, piece)),
            (None, None) => one.is_object() == other.is_object(),
        },
    }
}

fn has_members(part: &Node, whole: &Node, is_mutual: bool) -> bool {
    part.members().iter().all(|own| match whole.get(own.name()) {
        Some(theirs) => LABELS.contains(&own.name()) || agree(&own.node, theirs, is_mutual),
        None => has_key(whole, own),
    })
}

/// Whether the object has the member's key, or need not have it.
fn has_key(object: &Node, member: &Member) -> bool {
    let is_idle = member.node.is_unset() || !member.node.is_known() || LABELS.contains(&member.name());
    is_idle
        || member.name().is_empty()
        || object.members().iter().any(|own| own.key == member.key || own.name().is_empty())
}

/// AWS returns an account as the ARN of its root.
fn without_root(text: &str) -> &str {
    text.strip_suffix(":root").and_then(|rest| rest.rsplit(':').next()).unwrap_or(text)
}

fn may_hold(text: &str, piece: &str) -> bool {
    text.contains(piece) || text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A plan's value, with each part given the span where the source writes it.
pub fn relocated(planned: &Node, written: &Node) -> Node {
    let item = |own: &Node| {
        let (mut models, is_few) =
            (written.items().iter(), planned.items().len() * written.items().len() <= MOST_PAIRS);
        let exact = models.clone().find(|model| is_few && model.is_known() && may_be_same(own, model));
        let model = exact.or_else(|| models.find(|model| is_few && may_be_same(own, model)));
        model.map_or_else(|| own.placed_at(written.span), |model| relocated(own, model))
    };
    let member = |own: &Member| {
        let model = written.members().iter().find(|model| model.key == own.key);
        let (key, node) = model.map_or((written, written), |model| (&model.key, &model.node));
        Member { key: own.key.placed_at(key.span), node: relocated(&own.node, node) }
    };
    match () {
        () if planned.is_list() => Node::list(planned.items().iter().map(item), written.span),
        () if written.is_list() => item(planned),
        () if planned.is_object() && written.is_object() => {
            Node::object(planned.members().iter().map(member), written.span)
        }
        () => planned.placed_at(written.span),
    }
}
