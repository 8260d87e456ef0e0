//! Names that a loop or a function puts together, of which only the two ends are known.

use policy_diff_inventory::template::is_function;
use policy_diff_source::{Member, Node};

pub fn is_loop(member: &Member) -> bool {
    member.name().starts_with("Fn::ForEach")
}

/// A value that the template does not spell out.
fn is_computed(name: &Node) -> bool {
    name.as_scalar().is_none_or(|text| placeholder_in(text).is_some())
}

fn placeholder_in(text: &str) -> Option<usize> {
    ["${", "&{"].iter().filter_map(|opening| text.find(opening)).min()
}

/// Whether the two may turn out to be one name.
pub fn may_match(one: &Node, other: &Node) -> bool {
    let (one_text, other_text) = (one.shown(), other.shown());
    let ((start, end), (other_start, other_end)) = (ends(&one_text), ends(&other_text));
    match (is_computed(one), is_computed(other)) {
        (false, false) => one_text == other_text,
        _ if [one, other].iter().any(|name| name.is_object() || name.is_list()) => true,
        (false, true) => start.starts_with(other_start) && end.ends_with(other_end),
        (true, false) => other_start.starts_with(start) && other_end.ends_with(end),
        (true, true) => {
            (start.starts_with(other_start) || other_start.starts_with(start))
                && (end.ends_with(other_end) || other_end.ends_with(end))
        }
    }
}

/// The text before the first placeholder and after the last. An unknown is shown as a placeholder too.
fn ends(text: &str) -> (&str, &str) {
    let Some(first) = placeholder_in(text) else { return (text, text) };
    let last = text.rsplit_once('}').map(|(_, end)| end).filter(|end| placeholder_in(end).is_none());
    (&text[..first], last.unwrap_or_default())
}

/// Whether an entry of a section may define the name. An included file may define any.
pub fn may_define(entry: &Member, name: &Node) -> bool {
    match entry.node.items() {
        [_, _, body] if is_loop(entry) => body.members().iter().any(|inner| may_define(inner, name)),
        _ => is_function(entry) || may_match(&entry.key, name),
    }
}

/// The resource in a computed `Resource.Attribute`, of which only the start is known.
pub fn resource_in(path: &Node) -> Node {
    let shown = path.shown();
    let start = if path.is_object() { "" } else { ends(&shown).0 };
    Node::text(start.split_once('.').map_or_else(|| format!("{start}${{}}"), |(name, _)| name.to_owned()), path.span)
}
