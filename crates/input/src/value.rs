//! The value tree that every input format is read into.

use std::borrow::Cow;
use std::rc::Rc;

/// Text is shared between the value tree, the policy and the report, never copied.
pub type Text = Rc<str>;

/// A value and its byte offset in the input. Inside an escaped string, the offset is the string's own.
#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub at: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    /// The source text, which never passes through a float.
    Number(Text),
    /// May hold [`reference`]s.
    Text(Text),
    List(Vec<Node>),
    Object(Vec<Member>),
    /// Stands for a document, for any number of list items, or for the value of a member.
    Opaque(Opaque),
}

/// Members that the input does not show are one member with an empty key and an opaque value.
#[derive(Clone, Debug)]
pub struct Member {
    pub key: Text,
    pub key_at: usize,
    pub node: Node,
}

/// Something the input does not show. Two are the same thing exactly when they are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Opaque {
    pub kind: OpaqueKind,
    pub name: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OpaqueKind {
    /// An expression such as `var.x` or `!Ref Bucket`, named by its source text.
    Reference,
    /// Left out of plan text as unchanged. Each marker has its own name, the same on both sides.
    Elided,
    /// Lost where a paste was cut. Each cut has its own name, the same on both sides.
    Cut,
    /// `(known after apply)`.
    AfterApply,
    /// `(sensitive value)`. The two sides share a name only if the plan says that the value is unchanged.
    Sensitive,
    /// The document of a managed policy, named by its ARN.
    ManagedPolicy,
}

// Places do not count in equality.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.node == other.node
    }
}

impl Node {
    pub fn new(value: Value, at: usize) -> Self {
        Self { value, at }
    }

    /// The member of an object with exactly this key.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.members().iter().find(|member| &*member.key == key).map(|member| &member.node)
    }

    /// Empty for anything but an object.
    pub fn members(&self) -> &[Member] {
        match &self.value {
            Value::Object(members) => members,
            _ => &[],
        }
    }

    /// A list's items, or the value alone.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }
}

// Unicode reserves U+FDD0 to U+FDEF for a program's own use, and IAM accepts nothing past U+00FF.
pub const REFERENCE_START: char = '\u{FDD0}';
pub const REFERENCE_END: char = '\u{FDD1}';

/// Characters that mean something to IAM or JSON, and their stand-ins inside a reference's name.
const STAND_INS: [(char, char); 9] = [
    ('*', '\u{FDD2}'),
    ('?', '\u{FDD3}'),
    (':', '\u{FDD4}'),
    ('$', '\u{FDD5}'),
    ('}', '\u{FDD6}'),
    ('/', '\u{FDD7}'),
    ('"', '\u{FDD8}'),
    ('\\', '\u{FDD9}'),
    ('\n', '\u{FDDA}'),
];

/// An unknown piece of text, such as Terraform's `${var.x}`, in a form that survives being put
/// inside a longer string. It is not IAM's own `${aws:username}`.
pub fn reference(name: &str) -> String {
    let stand_in = |c| STAND_INS.iter().find(|pair| pair.0 == c).map_or(c, |pair| pair.1);
    [REFERENCE_START].into_iter().chain(display(name).chars().map(stand_in)).chain([REFERENCE_END]).collect()
}

pub fn has_reference(text: &str) -> bool {
    !text.is_ascii() && text.contains(REFERENCE_START)
}

/// The names of the references in a text, as they are stored.
pub fn references(text: &str) -> impl Iterator<Item = &str> {
    text.split(REFERENCE_START).skip(1).filter_map(|rest| rest.split(REFERENCE_END).next())
}

/// The reference with a name that [`references`] gave.
pub fn stored_reference(name: &str) -> String {
    format!("{REFERENCE_START}{name}{REFERENCE_END}")
}

/// Text as a person should see it, with each reference as `${name}`.
pub fn display(text: &str) -> Cow<'_, str> {
    if !has_reference(text) {
        return Cow::Borrowed(text);
    }
    let plain = |c| STAND_INS.iter().find(|pair| pair.1 == c).map_or(c, |pair| pair.0);
    Cow::Owned(text.replace(REFERENCE_START, "${").replace(REFERENCE_END, "}").chars().map(plain).collect())
}
