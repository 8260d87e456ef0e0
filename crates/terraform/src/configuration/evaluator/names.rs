//! What the start of a reference names.

use policy_diff_source::{Diagnostic, Node, Parsed, Shape, Span, Unknown};

use super::Evaluator;
use crate::configuration::definitions::{Defined, address_length};
use crate::configuration::hcl::TraversalOperator;
use crate::configuration::term::{HclTerm, Referent};
use crate::configuration::types::TermType;

impl<'a> Evaluator<'a> {
    /// The value of a dotted name, and how many of its steps that took. `steps` are all that follow its first name.
    pub(super) fn named(
        &mut self,
        names: &[&str],
        steps: &[TraversalOperator],
        span: Span,
    ) -> Parsed<(HclTerm, usize)> {
        if let Some((_, value)) = self.frame.bindings.iter().rfind(|(name, _)| *name == names[0]) {
            return Ok((value.clone(), 1));
        }
        match self.frame.template_variables.clone() {
            Some(none) if none.is_null() => {
                return Ok((HclTerm::unknown(Unknown::input(names[0], [], Shape::Any), TermType::Unknown, span), 1));
            }
            Some(variables) => return Ok((self.step(&variables, &HclTerm::text(names[0], span), true, span)?, 1)),
            None => {}
        }
        let used = address_length(names);
        let address = names[..used].join(".");
        let defined = self.definitions.get(&address);
        if let Some(Defined::Block(_)) = defined {
            self.demand(&address, span)?;
        }
        let mut value = match defined {
            Some(Defined::Local(_) | Defined::Variable(_)) => self.value_of(&address, span)?,
            Some(Defined::Block(block)) => match self.blocks.get(&self.key(&address)) {
                Some(_) if matches!(self.callee(block), Some(Ok(_))) => {
                    return Ok((self.outputs_of_call(&address, block, &steps[used - 1..], span)?, used));
                }
                Some((value, _)) => value.clone(),
                // Modules may use each other's outputs, so a cycle is not an error.
                None => self.undeclared(&names[..used], self.syntax.text_of(block), span),
            },
            _ => self.undefined(&names[..used], span),
        };
        // An unknown number of documents cannot be judged where they are used, unless one is picked.
        let is_opaque = matches!(value.referent(), Some(Referent::Instances(..)));
        if !self.frame.is_aside && defined.is_some() && !is_opaque {
            let has_keys = matches!(defined, Some(Defined::Local(written)) if written.as_object().is_some());
            self.uses
                .insert((self.address(&address), names.get(used).filter(|_| has_keys).map(|key| (*key).to_owned())));
        }
        // An unknown with no written value gets the span of the reference.
        let is_written = matches!(defined, Some(Defined::Local(_)))
            || (matches!(defined, Some(Defined::Variable(_))) && self.scope != 0);
        if value.as_unknown().is_some() && !is_written {
            value.span = span;
        }
        Ok((value, used))
    }

    /// A local or a variable.
    pub fn value_of(&mut self, address: &str, span: Span) -> Parsed<HclTerm> {
        let (defined, caller) = (self.definitions.get(address), self.scopes[self.scope].caller.clone());
        // A document that is passed to a module counts as used only if the module uses its variable.
        let is_aside = self.frame.is_aside && caller.is_some() && matches!(defined, Some(Defined::Variable(_)));
        self.once(address, is_aside, span, &|this| match (defined, &caller) {
            (Some(Defined::Local(expression)), _) => this.evaluate(expression),
            (Some(Defined::Variable(body)), None) => this.variable(address, body, span),
            (Some(Defined::Variable(body)), Some(caller)) => {
                this.argument_of(caller, &address["var.".len()..], body, span)
            }
            _ => Ok(this.undefined(&[address], span)),
        })
    }

    /// Evaluates a value in a frame of its own, and caches it.
    pub(super) fn once(
        &mut self,
        address: &str,
        is_aside: bool,
        span: Span,
        work: &dyn Fn(&mut Self) -> Parsed<HclTerm>,
    ) -> Parsed<HclTerm> {
        let key = self.key(&format!("{address} {is_aside}"));
        match self.values.get(&key) {
            Some(Some(value)) => return Ok(value.clone()),
            Some(None) => {
                return self.broken(Diagnostic::at(span, format!("{address} is defined in terms of itself.")));
            }
            None => self.values.insert(key.clone(), None),
        };
        let value = self.nested(span, |this| this.in_new_frame(is_aside, work))?;
        self.values.insert(key, Some(value.clone()));
        Ok(value)
    }

    fn undefined(&mut self, names: &[&str], span: Span) -> HclTerm {
        let address = if names[0] == "terraform" { names.join(".") } else { self.address(&names.join(".")) };
        let by_name = |shape| Unknown::attribute(&address, "", [Node::text(address.as_str(), span)], shape);
        match names {
            ["terraform", "workspace"] => {
                HclTerm::unknown(Unknown::input(&address, [], Shape::Scalar), TermType::String, span)
            }
            ["path", name] if self.is_whole() => self.path_named(name, span),
            ["path", _] => HclTerm::unknown(by_name(Shape::Scalar), TermType::String, span),
            // An undefined local is in a file that the input lacks, so it is treated as a value that the user chooses.
            ["var" | "local", _] => HclTerm::unknown(Unknown::input(&address, [], Shape::Any), TermType::Unknown, span),
            [_] | ["each" | "count" | "self", _] => HclTerm::unknown(by_name(Shape::Any), TermType::Unknown, span),
            _ => self.undeclared(names, "", span),
        }
    }
}
