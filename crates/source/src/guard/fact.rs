//! Facts: what may be true of an unknown value.

use std::fmt;
use std::rc::Rc;

use crate::span::Span;
use crate::value::{Digest, Node};

/// A question about an unknown value, to which the answer is yes or no.
#[derive(Clone)]
pub struct Predicate(Rc<Definition>);

struct Definition {
    /// The subject's digest comes first, so that the predicates of one subject sort together.
    digests: (Digest, Digest),
    subject: Node,
    property: Property,
}

#[derive(Clone, PartialEq)]
pub enum Property {
    /// The value counts as true in a condition.
    True,
    /// The value is exactly this known scalar, or null.
    Is(Node),
    /// The value has no items.
    Empty,
}

/// A predicate, with its answer.
#[derive(Clone)]
pub struct Fact {
    pub predicate: Predicate,
    pub holds: bool,
    /// Where the fact is used as a condition. Equality ignores it.
    pub span: Span,
}

impl Predicate {
    pub fn new(subject: Node, property: Property) -> Self {
        let of_property = match &property {
            Property::True => Digest(0),
            Property::Empty => Digest(1),
            Property::Is(value) => value.digest(),
        };
        Self(Rc::new(Definition { digests: (subject.digest(), of_property), subject, property }))
    }

    pub fn subject(&self) -> &Node {
        &self.0.subject
    }

    pub fn property(&self) -> &Property {
        &self.0.property
    }

    /// The subject, and the value that it is compared with.
    pub fn operands(&self) -> impl Iterator<Item = &Node> {
        let value = if let Property::Is(value) = self.property() { Some(value) } else { None };
        [self.subject()].into_iter().chain(value)
    }

    /// Equal only for equal predicates.
    pub fn key(&self) -> String {
        format!("{:x}.{:x}", self.0.digests.0.0, self.0.digests.1.0)
    }

    pub(super) fn rank(&self) -> (Digest, Digest) {
        self.0.digests
    }

    pub fn shares_subject(&self, other: &Self) -> bool {
        self.0.digests.0 == other.0.digests.0
    }

    /// Whether no value can have both properties.
    pub fn excludes(&self, other: &Self) -> bool {
        let may_count_as_true = |value: &Node| matches!(value.as_scalar(), Some("true" | "1"));
        self.shares_subject(other)
            && match (self.property(), other.property()) {
                (Property::Is(one), Property::Is(other)) => one != other,
                (Property::True, Property::Is(value)) | (Property::Is(value), Property::True) => {
                    !may_count_as_true(value)
                }
                (Property::Empty, Property::Is(value)) | (Property::Is(value), Property::Empty) => {
                    value.as_str() != Some("")
                }
                _ => false,
            }
    }
}

impl PartialEq for Predicate {
    fn eq(&self, other: &Self) -> bool {
        self.0.digests == other.0.digests
    }
}

impl PartialEq for Fact {
    fn eq(&self, other: &Self) -> bool {
        self.holds == other.holds && self.predicate == other.predicate
    }
}

impl Fact {
    pub fn negated(&self) -> Self {
        Self { holds: !self.holds, ..self.clone() }
    }

    /// Whether this fact holds, if `other` settles that.
    pub(super) fn given(&self, other: &Self) -> Option<bool> {
        if self.predicate == other.predicate {
            return Some(self.holds == other.holds);
        }
        (other.holds && self.predicate.excludes(&other.predicate)).then_some(!self.holds)
    }

    /// Whether the fact says only that its subject is not null.
    pub(super) fn is_set(&self) -> bool {
        !self.holds && matches!(self.predicate.property(), Property::Is(value) if value.is_null())
    }
}

/// The words for each fact. Three or more that compare one subject with a value, and whose answer is `holds`, are
/// merged into one phrase.
pub(super) fn in_words(facts: &[&Fact], holds: bool) -> Vec<String> {
    let value = |fact: &Fact| match fact.predicate.property() {
        Property::Is(value) if fact.holds == holds && !value.is_null() => Some(value.label()),
        _ => None,
    };
    let mut words = Vec::new();
    for fact in facts {
        let alike = facts.iter().filter(|other| other.predicate.shares_subject(&fact.predicate));
        let mut values: Vec<_> = alike.filter_map(|other| value(other)).collect();
        tiny_sort::stable::sort(&mut values);
        words.push(if values.len() < 3 || value(fact).is_none() {
            fact.to_string()
        } else {
            let (subject, how_many) = (fact.predicate.subject().label(), if holds { "one" } else { "none" });
            format!("{subject} is {how_many} of [{}]", values.join(", "))
        });
    }
    tiny_sort::stable::sort(&mut words);
    words.dedup();
    words
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (subject, not) = (self.predicate.subject().label(), if self.holds { "" } else { "not " });
        match self.predicate.property() {
            _ if self.is_set() => write!(f, "{subject} is set"),
            Property::Is(value) if value.is_null() => write!(f, "{subject} is not set"),
            Property::True => write!(f, "{subject} is {}", self.holds),
            Property::Is(value) if value.as_str() != Some("") => write!(f, "{subject} is {not}{}", value.label()),
            Property::Is(_) | Property::Empty => write!(f, "{subject} is {not}empty"),
        }
    }
}
