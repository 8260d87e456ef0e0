//! What the start of a reference names.

use policy_diff_source::{Diagnostic, Node, Parsed, Shape, Span, Unknown};

use super::Evaluator;
use crate::configuration::definitions::{Defined, address_length};
use crate::configuration::term::{HclTerm, Referent};
use crate::configuration::types::TermType;

impl Evaluator<'_> {
    /// The value of a dotted name, and how many of its steps that took.
    pub(super) fn named(&mut self, names: &[&str], span: Span) -> Parsed<(HclTerm, usize)> {
        if let Some((_, value)) = self.frame.bindings.iter().rfind(|(name, _)| *name == names[0]) {
            return Ok((value.clone(), 1));
        }
        let used = address_length(names);
        let address = names[..used].join(".");
        let defined = self.definitions.get(&address);
        let mut value = match defined {
            Some(Defined::Local(_) | Defined::Variable(_)) => self.value_of(&address, span)?,
            Some(Defined::Block(block)) => match self.blocks.get(&address) {
                Some((value, _)) => value.clone(),
                // Modules may take each other's outputs, so a circle is no error.
                None => self.undeclared(&names[..used], self.syntax.text_of(block), span),
            },
            _ => self.undefined(&names[..used], span),
        };
        // Documents that are unknown in number cannot be judged where they are taken in, unless one is picked.
        let is_opaque = matches!(value.referent(), Some(Referent::Instances(..)));
        if !self.frame.is_aside && defined.is_some() && !is_opaque {
            let has_keys = matches!(defined, Some(Defined::Local(written)) if written.is_object());
            self.uses.insert((address, names.get(used).filter(|_| has_keys).map(|key| (*key).to_owned())));
        }
        // What has no value written anywhere stands where it is named.
        if value.as_unknown().is_some() && !matches!(defined, Some(Defined::Local(_))) {
            value.span = span;
        }
        Ok((value, used))
    }

    /// A local or a variable, worked out once.
    pub fn value_of(&mut self, address: &str, span: Span) -> Parsed<HclTerm> {
        match self.values.get(address) {
            Some(Some(value)) => return Ok(value.clone()),
            Some(None) => return Err(Diagnostic::at(span, format!("{address} is defined in terms of itself."))),
            None => self.values.insert(address.to_owned(), None),
        };
        let value = self.nested(span, |this| {
            this.in_new_frame(false, |this| match this.definitions.get(address) {
                Some(Defined::Local(expression)) => this.evaluate(expression),
                Some(Defined::Variable(body)) => this.variable(address, body, span),
                _ => Ok(this.undefined(&[address], span)),
            })
        })?;
        self.values.insert(address.to_owned(), Some(value.clone()));
        Ok(value)
    }

    fn undefined(&mut self, names: &[&str], span: Span) -> HclTerm {
        let address = names.join(".");
        let by_name = |shape| Unknown::attribute(&address, "", [Node::text(address.as_str(), span)], shape);
        match names {
            ["var", _] => HclTerm::unknown(Unknown::input(&address, [], Shape::Any), TermType::Unknown, span),
            ["terraform", "workspace"] => {
                HclTerm::unknown(Unknown::input(&address, [], Shape::Scalar), TermType::String, span)
            }
            ["path", _] => HclTerm::unknown(by_name(Shape::Scalar), TermType::String, span),
            [_] | ["local" | "each" | "count" | "self", _] => {
                HclTerm::unknown(by_name(Shape::Any), TermType::Unknown, span)
            }
            _ => self.undeclared(names, "", span),
        }
    }
}
