//! The value tree that every format is read into. Copies share their parts, and places do not count in equality.

mod choices;
mod digest;
mod print;
mod text;
mod unknown;

use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub use choices::Guarded;
pub use text::Concatenation;

use crate::guard::Guard;
use crate::span::Span;

/// Text is shared between the value tree, the policy and the report, never copied.
pub type Text = Rc<str>;

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Null,
    Bool(bool),
    /// The source text, which never passes through a float.
    Number(Text),
    Text(Text),
    /// Text with unknown pieces. It has two pieces or more, and no two known ones side by side.
    Interpolated(Rc<[Piece]>),
    List(Rc<[Node]>),
    Object(Rc<[Member]>),
    Unknown(Unknown),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(Text),
    Unknown(Unknown),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// Text, which may be unknown in part or whole. See [`Member::rest`] too.
    pub key: Node,
    pub node: Node,
}

/// A value that the input does not show, together with all that it depends on.
///
/// Two are equal when their digests are, so those of two inputs compare without a table in common.
#[derive(Clone)]
pub struct Unknown {
    shape: Shape,
    definition: Rc<Definition>,
}

#[derive(Clone)]
struct Definition {
    digest: Digest,
    lasting_digest: Digest,
    origin: Origin,
    name: Text,
    label: Text,
    operands: Rc<[Node]>,
    dependencies: Rc<[Node]>,
    depth: usize,
}

/// The first half of a SHA-256, so that no one can write two values that pass for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Digest(pub u128);

/// Why a value is not known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A user chooses it: a variable or a parameter.
    Input,
    /// An attribute of the resource, data source or module at this address. The name is empty for the thing itself.
    Attribute {
        address: Text,
        name: Text,
    },
    /// This function or operator, applied to the operands.
    Call(Text),
    /// The second operand if the first, a guard, holds, and else the third.
    Choice,
    /// Whether this holds. Among a statement's tests, it says that the statement exists only then.
    Guard(Guard),
    /// What a look-up gives for a key that its table lacks. The tool fails, so it deploys nothing that holds this.
    Failure,
    /// Left out of plan text as unchanged.
    Elided,
    /// Lost where a paste or a list was cut.
    Cut,
    AfterApply,
    /// Withheld by the tool that printed the input.
    Sensitive,
    /// A document that the input names and does not hold. The operand is the name.
    Missing,
    /// Text that is there and cannot be read. The operand is that text.
    Unreadable,
}

/// What is known of an unknown's type. It does not count in equality.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// One value of any type, or null.
    Any,
    /// One text, number or Boolean, and not null.
    Scalar,
    List,
    /// Any number of items in the list that holds it, or of members in the object.
    Items,
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl Member {
    /// The key takes the value's place.
    pub fn new(key: impl Into<Text>, node: Node) -> Self {
        Self { key: Node::text(key, node.span), node }
    }

    /// Stands for any number of members that the input does not show.
    pub fn rest(unknown: &Unknown, span: Span) -> Self {
        let node = unknown.with_shape(Shape::Items).at(span);
        Self { key: node.clone(), node }
    }

    /// The unknown of a member made by [`Member::rest`].
    pub fn as_rest(&self) -> Option<&Unknown> {
        self.key.as_unknown().filter(|unknown| unknown.shape() == Shape::Items)
    }

    /// Empty unless the whole key is known.
    pub fn name(&self) -> &str {
        self.key.as_str().unwrap_or_default()
    }
}

impl Node {
    pub fn new(value: Value, span: Span) -> Self {
        Self { value, span }
    }

    pub fn null(span: Span) -> Self {
        Self::new(Value::Null, span)
    }

    pub fn text(text: impl Into<Text>, span: Span) -> Self {
        Self::new(Value::Text(text.into()), span)
    }

    // Through a `Vec`, since collecting straight into an `Rc` is compiled anew for each caller.
    pub fn list(items: impl IntoIterator<Item = Node>, span: Span) -> Self {
        Self::new(Value::List(Vec::from_iter(items).into()), span)
    }

    pub fn object(members: impl IntoIterator<Item = Member>, span: Span) -> Self {
        Self::new(Value::Object(Vec::from_iter(members).into()), span)
    }

    /// The member of an object with exactly this key.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.members().iter().find(|member| member.key.as_str() == Some(key)).map(|member| &member.node)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn at_path(&self, path: &[&str]) -> Option<&Node> {
        path.iter().try_fold(self, |node, key| node.get(key))
    }

    pub fn text_at(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// The items under a key: none if it is missing or unset.
    pub fn items_at(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::set_items)
    }

    pub fn members_at(&self, key: &str) -> &[Member] {
        self.get(key).map_or(&[], Node::members)
    }

    pub fn is_true_at(&self, key: &str) -> bool {
        self.get(key).is_some_and(Node::is_true)
    }

    /// Empty for anything but an object.
    pub fn members(&self) -> &[Member] {
        match &self.value {
            Value::Object(members) => members,
            _ => &[],
        }
    }

    /// What stands for the members that the input does not show.
    pub fn rest(&self) -> Option<&Node> {
        self.members().iter().rfind(|member| member.as_rest().is_some()).map(|member| &member.node)
    }

    /// A list's items, or the value alone.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// Like [`Node::items`], but none for a value that is unset.
    pub fn set_items(&self) -> &[Node] {
        if self.is_unset() { &[] } else { self.items() }
    }

    /// Text that is wholly known.
    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Known text, or a number or Boolean as text.
    pub fn as_scalar(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) | Value::Number(text) => Some(text),
            Value::Bool(truth) => Some(if *truth { "true" } else { "false" }),
            _ => None,
        }
    }

    pub fn as_unknown(&self) -> Option<&Unknown> {
        match &self.value {
            Value::Unknown(unknown) => Some(unknown),
            _ => None,
        }
    }

    /// Whether the value as a whole is unknown for this reason.
    pub fn is_unknown_by(&self, origin: &Origin) -> bool {
        self.as_unknown().is_some_and(|unknown| unknown.origin() == origin)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn is_object(&self) -> bool {
        matches!(self.value, Value::Object(_))
    }

    pub fn is_true(&self) -> bool {
        self.as_scalar().is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    /// Null, or empty text, list or object.
    pub fn is_unset(&self) -> bool {
        match &self.value {
            Value::Null => true,
            Value::Text(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Object(members) => members.is_empty(),
            _ => false,
        }
    }

    /// No part of it is unknown.
    pub fn is_known(&self) -> bool {
        match &self.value {
            Value::Unknown(_) | Value::Interpolated(_) => false,
            Value::List(items) => items.iter().all(Self::is_known),
            Value::Object(members) => members.iter().all(|member| member.key.is_known() && member.node.is_known()),
            Value::Null | Value::Bool(_) | Value::Number(_) | Value::Text(_) => true,
        }
    }

    /// Whether the test holds of this value, or of a key or value inside it. It does not look inside unknowns.
    pub fn any<'a>(&'a self, test: &mut dyn FnMut(&'a Node) -> bool) -> bool {
        test(self)
            || match &self.value {
                Value::List(items) => items.iter().any(|item| item.any(test)),
                Value::Object(members) => members.iter().any(|member| member.key.any(test) || member.node.any(test)),
                _ => false,
            }
    }

    /// Visits what [`Node::any`] would test.
    pub fn for_each<'a>(&'a self, visit: &mut dyn FnMut(&'a Node)) {
        self.any(&mut |node| {
            visit(node);
            false
        });
    }

    /// The object with this value, last, in place of any that it had under the key.
    pub fn with_member(&self, key: &str, value: Node) -> Node {
        let others = self.members().iter().filter(|member| member.name() != key).cloned();
        Node::object(others.chain([Member::new(key, value)]), self.span)
    }

    /// The object with only the members that pass the test.
    pub fn retaining(&self, mut test: impl FnMut(&Member) -> bool) -> Node {
        Node::object(self.members().iter().filter(|member| test(member)).cloned(), self.span)
    }

    /// A list or an object with each of its own values rewritten. Anything else comes back as it is.
    pub fn map_values(&self, rewrite: fn(&Node) -> Node) -> Node {
        let member = |member: &Member| Member { key: member.key.clone(), node: rewrite(&member.node) };
        match &self.value {
            Value::List(items) => Node::list(items.iter().map(rewrite), self.span),
            Value::Object(members) => Node::object(members.iter().map(member), self.span),
            _ => self.clone(),
        }
    }

    /// The same value with every part of it at one place, as for what was read out of a string.
    pub fn placed_at(&self, span: Span) -> Node {
        let member = |member: &Member| Member { key: member.key.placed_at(span), node: member.node.placed_at(span) };
        match &self.value {
            Value::List(items) => Node::list(items.iter().map(|item| item.placed_at(span)), span),
            Value::Object(members) => Node::object(members.iter().map(member), span),
            other => Node::new(other.clone(), span),
        }
    }
}
