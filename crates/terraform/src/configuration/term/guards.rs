//! The guards under which a term is true, empty, null or equal to another.

use policy_diff_source::{Guard, Node, Origin, Property, Shape, Value};

use super::{Form, HclTerm, TermContent};
use crate::configuration::types::TermType;

/// A choice of more values than this is one unknown value.
pub const MOST_LEAVES: usize = 32;

impl HclTerm {
    /// The guard under which the term's value passes the test.
    fn wherever(&self, test: &dyn Fn(&Self) -> Guard) -> Guard {
        let alternatives = self.alternatives(&Guard::always(), MOST_LEAVES);
        alternatives.iter().fold(Guard::never(), |any, (guard, own)| any.or(&guard.and(&test(own))))
    }

    /// The guard under which the term counts as true.
    pub fn truth(&self) -> Guard {
        self.wherever(&|own| Guard::is_true(&own.node()))
    }

    /// The guard under which a collection has entries.
    pub fn filled(&self) -> Guard {
        self.wherever(&|own| match own.form() {
            Some(Form::Filled(guard)) => guard.clone(),
            Some(Form::Entries(entries)) => entries.iter().fold(Guard::never(), |any, entry| {
                any.or(&if entry.is_spliced { entry.guard.and(&entry.value.filled()) } else { entry.guard.clone() })
            }),
            // An object has all the attributes of its type, though they may be null.
            _ if matches!(own.of_type(), TermType::Object(attributes) if !attributes.is_empty()) => Guard::always(),
            _ => has_items(&own.node()),
        })
    }

    /// The guard under which the term is neither null nor empty text.
    pub fn has_text(&self) -> Guard {
        self.wherever(&|own| own.is_null_where().or(&own.is_text_where("")).not())
    }

    fn is_null_where(&self) -> Guard {
        let node = self.node();
        if self.may_be_null() && node.as_unknown().is_some() {
            return Guard::that(node, Property::Is(Node::null(self.span)));
        }
        Guard::constant(node.is_null())
    }

    fn is_text_where(&self, known: &str) -> Guard {
        let node = self.node();
        let is_identifier = node
            .as_unknown()
            .is_some_and(|own| matches!(own.origin(), Origin::Attribute { .. }) && own.shape() == Shape::Scalar);
        // Null equals no text, and an identifier or a policy's JSON is never empty.
        if node.is_null() || (known.is_empty() && (is_identifier || node.is_object())) {
            return Guard::never();
        }
        Guard::is_text(&node, known)
    }

    /// The guard under which an unknown `==` a known scalar or null. `None` if that depends on an unknown type.
    pub fn is_where(&self, known: &Self) -> Option<Guard> {
        let unknown = self.as_unknown()?;
        let exactly = || Guard::that(unknown.identity.at(self.span), Property::Is(known.node()));
        Some(match (&known.content, &unknown.of_type) {
            (TermContent::Null(_), _) => self.is_null_where(),
            // The outline of a converted value does not say what type it has now.
            (TermContent::Text(text), TermType::String | TermType::Unknown)
                if known.to_number().is_err() && known.to_bool().is_err() =>
            {
                self.is_text_where(text)
            }
            (TermContent::Bool(true), TermType::Bool) => self.truth(),
            (TermContent::Bool(false), TermType::Bool) => self.truth().or(&self.is_null_where()).not(),
            (TermContent::Text(_), TermType::String) | (TermContent::Number(_), TermType::Number) => exactly(),
            _ => return None,
        })
    }
}

fn has_items(collection: &Node) -> Guard {
    match &collection.value {
        Value::Unknown(unknown) => Guard::has_items(unknown, collection.span),
        Value::List(items) => items.iter().fold(Guard::never(), |any, item| {
            let is_spliced = item.as_unknown().is_some_and(|own| own.shape() == Shape::Items);
            any.or(&if is_spliced { has_items(item) } else { Guard::always() })
        }),
        _ => Guard::constant(!collection.is_unset()),
    }
}
