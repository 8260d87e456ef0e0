//! A template's `Conditions`, as formulas over its parameters.

use policy_diff_source::limits::{MAX_NESTING, too_deep};
use policy_diff_source::{Guard, Node, Parsed, Shape, Unknown};

use super::intrinsics::{Intrinsics, Memo};
use super::references::as_strings;

impl Intrinsics<'_> {
    pub fn condition(&mut self, name: &Node) -> Parsed<Guard> {
        let label = name.shown();
        let definition = self.conditions.get(&*label).copied();
        let test = match definition {
            Some(definition) => {
                let resolve = |this: &mut Self, test: &Node| Ok(Some(this.test(test)?.at(test.span)));
                self.once(Memo::Condition(label.to_string()), definition, resolve, |test| {
                    Unknown::guard(&Guard::is_true(&test))
                })?
            }
            None => {
                let name = self.resolve(name)?.unwrap_or(Node::null(name.span));
                let candidates = self.candidates("Conditions", &name, |this, own, span| {
                    Ok(this.condition(&Node::text(own, span))?.at(span))
                })?;
                Unknown::input(&name.shown(), [name].into_iter().chain(candidates), Shape::Scalar)
            }
        };
        let guard = Guard::is_true(&test.at(name.span));
        Ok(guard.used_at(self.edits.place_of(&label, definition, &guard).unwrap_or(name.span)))
    }

    /// Only inside a test does the key `Condition` name another condition.
    fn test(&mut self, test: &Node) -> Parsed<Guard> {
        if self.depth > 2 * MAX_NESTING {
            return Err(too_deep(test.span));
        }
        self.depth += 1;
        let function = if let [only] = test.members() { Some((only.name(), only.node.items())) } else { None };
        let guard = match function {
            Some(("Condition", [name])) => self.condition(name)?,
            Some(("Fn::Not", [inner])) => self.test(inner)?.not(),
            Some(("Fn::And", all)) => {
                all.iter().try_fold(Guard::always(), |all, next| self.test(next).map(|own| all.and(&own)))?
            }
            Some(("Fn::Or", any)) => {
                any.iter().try_fold(Guard::never(), |any, next| self.test(next).map(|own| any.or(&own)))?
            }
            Some(("Fn::Equals", [one, other])) => {
                let [one, other] =
                    [self.resolve(one)?, self.resolve(other)?].map(|own| own.unwrap_or(Node::null(test.span)));
                self.equal(&as_strings(&one), &as_strings(&other))?
            }
            _ => Guard::is_true(&self.resolve(test)?.unwrap_or(Node::null(test.span))),
        };
        self.depth -= 1;
        Ok(guard)
    }

    pub(super) fn equal(&mut self, one: &Node, other: &Node) -> Parsed<Guard> {
        let mut equal = Guard::never();
        for (guard, one) in one.alternatives(&Guard::always()) {
            for (guard, other) in other.alternatives(&guard) {
                self.expansion.spend(1 + equal.scenarios().len(), one.span)?;
                equal = equal.or(&guard.and(&self.plainly_equal(one, other)));
            }
        }
        Ok(equal)
    }

    fn plainly_equal(&self, one: &Node, other: &Node) -> Guard {
        match [(one, other), (other, one)].into_iter().find_map(|(text, known)| Some((text, known.as_scalar()?))) {
            Some((flag, "false")) if self.is_flag(flag) => Guard::is_text(flag, "true").not(),
            Some((text, known)) => Guard::is_text(text, known),
            None if one == other => Guard::always(),
            None => {
                let mut operands = [one.clone(), other.clone()];
                tiny_sort::stable::sort_by_key(&mut operands, Node::digest);
                Guard::is_true(&Unknown::call("Equals", operands, Shape::Scalar).at(one.span))
            }
        }
    }

    /// A parameter that may only be "true" or "false".
    fn is_flag(&self, value: &Node) -> bool {
        let parameter = value.as_unknown().and_then(|own| self.parameters.get(&**own.label()));
        let allowed = parameter.map_or(&[][..], |own| own.items_at("AllowedValues"));
        !allowed.is_empty() && allowed.iter().all(|own| matches!(own.as_scalar(), Some("true" | "false")))
    }
}
