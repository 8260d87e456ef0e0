//! Function calls, with `try` and `can`, which watch how their arguments are evaluated.

use policy_diff_source::{Guard, Node, Parsed, Span};

use super::Evaluator;
use crate::configuration::functions;
use crate::configuration::hcl::{Call, Expression};
use crate::configuration::term::{HclTerm, TermField};
use crate::configuration::types::{NoValue, TermType};

/// How evaluating an argument went.
enum Attempt {
    /// The argument succeeds exactly where the guard holds.
    Succeeded(HclTerm, Guard),
    Failed(HclTerm),
    /// The argument may fail, and these values decide whether it does.
    Unsure(HclTerm, Vec<Node>),
}

impl<'a> Evaluator<'a> {
    pub(super) fn call(&mut self, call: &'a Call, span: Span) -> Parsed<HclTerm> {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        match (name, call.arguments.len(), call.expands) {
            ("try", 1.., false) | ("can", 1, false) => self.attempt_all(name, &call.arguments, span),
            (.., expands) => {
                let arguments = self.evaluate_all(&call.arguments)?;
                self.apply(name, arguments, expands, span)
            }
        }
    }

    fn apply(&mut self, name: &str, mut arguments: Vec<HclTerm>, expands: bool, span: Span) -> Parsed<HclTerm> {
        if expands {
            let Some(last) = arguments.pop_if(|last| last.items().is_ok()) else {
                return self.derive(&format!("{name}..."), &arguments, TermType::Unknown, span);
            };
            self.pay_for(&last)?;
            arguments.extend_from_slice(last.items().unwrap_or_default());
        }
        if name == "merge" {
            return self.distributed(&arguments, span, &|this, own| this.merge(own, span));
        }
        if functions::keeps_items(name) {
            return self.compute(name, &arguments, span);
        }
        self.distributed(&arguments, span, &|this, own| this.compute(name, own, span))
    }

    /// An attribute from a known object after the last unknown one, or from that one's type, depends on nothing else
    /// merged.
    fn merge(&mut self, objects: &[HclTerm], span: Span) -> Parsed<HclTerm> {
        let result = self.compute("merge", objects, span)?;
        let Some(last) = objects.iter().rposition(|own| own.as_unknown().is_some()) else { return Ok(result) };
        let mut fields = objects[last].attributes().to_vec();
        if let (TermType::Object(types), []) = (objects[last].of_type(), &fields[..]) {
            for (name, _) in types.iter() {
                fields.push(TermField::new(name, self.step(&objects[last], &HclTerm::text(name, span), true, span)?));
            }
        }
        // The unknown object may be null, and then an earlier object shows through.
        let earlier =
            |name: &str| objects[..last].iter().any(|own| own.as_unknown().is_some() || own.field(name).is_some());
        fields.retain(|field| !earlier(&field.name));
        fields.extend(objects[last + 1..].iter().flat_map(|own| own.fields().unwrap_or_default()).cloned());
        Ok(result.with_attributes(HclTerm::object(fields, span).fields().unwrap_or_default().to_vec()))
    }

    fn compute(&mut self, name: &str, arguments: &[HclTerm], span: Span) -> Parsed<HclTerm> {
        if let ("lookup", [table, key, default @ ..]) = (name, arguments)
            && let Some(found) = self.looked_up(table, key, default.first(), span)?
        {
            return Ok(found);
        }
        if let Some(result) = self.file_function(name, arguments, span)? {
            return Ok(result);
        }
        self.expansion.spend(functions::cost(name, arguments), span)?;
        let result = match (name, arguments) {
            ("templatestring", [text, variables]) if text.as_str().is_some() => {
                return self.render(text, variables, span);
            }
            ("jsondecode", [text]) if text.candidates().is_some() => return self.decoded_candidates(text, span),
            ("jsondecode", [text]) => text.decoded(&|root| self.placed(root), span),
            _ => functions::call(name, arguments, span),
        };
        if let ("chomp" | "format" | "replace" | "trimspace", Ok(result), Some(text)) =
            (name, &result, arguments.first())
        {
            self.note_places(result, &self.as_written(text));
        }
        let is_invalid = matches!(result, Err(NoValue::Invalid));
        let Some(result) = self.observed(result) else {
            if is_invalid {
                return self.derive(name, arguments, TermType::Unknown, span);
            }
            arguments.iter().try_for_each(|argument| self.pay_for(argument))?;
            return Ok(functions::unknown(name, arguments, span));
        };
        // The known pieces of a partly unknown text are already among the secrets, or are not secret.
        if name == "sensitive" || (result.is_sensitive && result.is_known() && functions::respells(name)) {
            let secret = self.node(&result)?;
            self.secrets.add(&result.as_str().map_or(secret, |text| Node::text(text, span)));
        }
        Ok(result)
    }

    fn attempt(&mut self, argument: &'a Expression) -> Parsed<Attempt> {
        let outer = (self.frame.risks.replace(Vec::new()), std::mem::take(&mut self.frame.failures), self.frame.errors);
        let term = self.evaluate(argument)?;
        let mut risks = std::mem::replace(&mut self.frame.risks, outer.0).unwrap_or_default();
        let fails = Guard::any(&std::mem::replace(&mut self.frame.failures, outer.1));
        let is_rejected = std::mem::replace(&mut self.frame.errors, outer.2) > outer.2;
        Ok(match () {
            () if is_rejected || self.frame.assumed.implies(&fails) => Attempt::Failed(term),
            () if risks.is_empty() => Attempt::Succeeded(term, fails.not()),
            () => {
                risks.extend((!fails.is_never()).then(|| fails.at(term.span)));
                Attempt::Unsure(term, risks)
            }
        })
    }

    fn attempt_all(&mut self, name: &str, arguments: &'a [Expression], span: Span) -> Parsed<HclTerm> {
        let (mut candidates, mut risks, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for (place, argument) in arguments.iter().enumerate() {
            match self.attempt(argument)? {
                Attempt::Failed(_) if name == "can" => return Ok(HclTerm::bool(false, span)),
                Attempt::Succeeded(_, guard) if name == "can" => return Ok(HclTerm::boolean(&guard, span)),
                Attempt::Failed(term) => failures.push(term),
                Attempt::Succeeded(term, guard) if candidates.is_empty() && guard.is_always() => return Ok(term),
                Attempt::Succeeded(term, guard) if candidates.is_empty() => {
                    let others = |this: &mut Self| {
                        this.nested(span, |this| this.attempt_all(name, &arguments[place + 1..], span))
                    };
                    return match self.assuming(&guard.not(), others)? {
                        (_, true) => Ok(term),
                        (otherwise, false) => self.either(&guard, term, otherwise, span),
                    };
                }
                Attempt::Succeeded(term, guard) => {
                    candidates.push(term);
                    if guard.is_always() {
                        break;
                    }
                    risks.push(guard.at(span));
                }
                Attempt::Unsure(term, own) => {
                    candidates.push(term);
                    risks.push(Node::list(own, span));
                }
            }
        }
        if candidates.is_empty() {
            self.frame.errors += 1;
            return self.derive(name, &failures, TermType::Unknown, span);
        }
        candidates.iter().try_for_each(|candidate| self.pay_for(candidate))?;
        let of_type = match name {
            "can" => TermType::Bool,
            _ if candidates.iter().all(|term| term.of_type() == TermType::String) => TermType::String,
            _ => TermType::Unknown,
        };
        Ok(HclTerm::derived_with(name, &candidates, risks, of_type, span))
    }
}
