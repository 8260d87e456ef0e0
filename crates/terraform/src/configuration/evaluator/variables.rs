//! Input variables, with their type constraints and defaults.

use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::structure::Body;
use policy_diff_source::{Member, Node, Parsed, Shape, Span, Text, Unknown};

use super::Evaluator;
use crate::configuration::syntax::{argument, flag};
use crate::configuration::term::{HclTerm, TermContent, TermField};
use crate::configuration::types::{Computed, NoValue, TermType};

/// A type as a variable declares it.
struct TypeConstraint {
    of_type: TermType,
    /// Those of its items, or of its attributes.
    parts: Vec<ConstraintPart>,
}

struct ConstraintPart {
    name: Text,
    constraint: TypeConstraint,
    /// What an optional attribute is when it is left out.
    default: Option<HclTerm>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn variable(&mut self, address: &str, body: &'a Body, span: Span) -> Parsed<HclTerm> {
        let (default, constraint) = (self.default_of(body)?, self.constraint_of(body)?);
        let is_defaulted = self.defaulted.is_none_or(|addresses| addresses.contains(address));
        if let Some(default) = default.as_ref().filter(|_| is_defaulted && !is_sensitive(body)) {
            self.defaults_used.push(address.to_owned());
            return Ok(default.clone());
        }
        let (of_type, is_nullable) = (constraint.of_type.resolved(), flag(body, "nullable") != Some(false));
        let shape = match &of_type {
            of if of.is_primitive() && !is_nullable => Shape::Scalar,
            of if of.is_sequence() || default.as_ref().is_some_and(|default| default.items().is_ok()) => Shape::List,
            _ => Shape::Any,
        };
        let default = default.map(|default| self.node(&default)).transpose()?;
        // A policy reads a scalar as its text, and an operation that can tell them apart rests on its operands' types.
        let converting = if of_type == TermType::String { TypeConstraint::plain(TermType::Any) } else { constraint };
        let dependencies = [converting.node(span), Node::list(default, span), HclTerm::bool(is_nullable, span).node()];
        Ok(HclTerm::unknown(Unknown::input(address, dependencies, shape), of_type, span))
    }

    /// As the variable has it: converted to its type.
    pub fn default_of(&mut self, body: &'a Body) -> Parsed<Option<HclTerm>> {
        let Some(written) = argument(body, "default") else { return Ok(None) };
        let (value, constraint) = (self.evaluate(written)?, self.constraint_of(body)?);
        self.pay_for(&value)?;
        let mut room = value.size().saturating_mul(constraint.size()).min(MOST_FILLED);
        let allowed = room;
        let filled = constraint.filled(&value, &mut room);
        self.expansion.spend(allowed - room, value.span)?;
        let default = filled.and_then(|filled| filled.convert(&constraint.of_type)).unwrap_or_else(|_| {
            let (operands, span) = (std::slice::from_ref(&value), value.span);
            let unknown =
                HclTerm::derived_with("convert", operands, vec![constraint.node(span)], TermType::Unknown, span);
            match (&constraint.of_type, value.items()) {
                (TermType::Set(of), Ok(items)) => constraint.unordered(of, items).map_or(unknown.clone(), |members| {
                    unknown.outlined(HclTerm::tuple(members.clone(), span).node()).with_members(&members)
                }),
                _ => unknown,
            }
        });
        if is_sensitive(body) {
            self.secrets.add(&value.node());
            self.secrets.add(&default.node());
        }
        Ok(Some(default))
    }

    fn constraint_of(&mut self, body: &'a Body) -> Parsed<TypeConstraint> {
        argument(body, "type").map_or(Ok(TypeConstraint::plain(TermType::Any)), |written| self.constraint(written))
    }

    fn constraint(&mut self, written: &'a Expression) -> Parsed<TypeConstraint> {
        let (name, arguments) = match written {
            Expression::Parenthesis(inner) => return self.constraint(inner.inner()),
            Expression::Variable(name) => (name.as_str(), Vec::new()),
            Expression::String(name) => (name.as_str(), Vec::new()),
            Expression::FuncCall(call) => (call.name.name.as_str(), call.args.iter().collect()),
            _ => ("", Vec::new()),
        };
        let mut parts = Vec::new();
        match (name, &arguments[..]) {
            ("list" | "set" | "map", [item]) => parts.push(self.constraint_part("", item)?),
            ("tuple", [Expression::Array(items)]) => {
                for item in items {
                    parts.push(self.constraint_part("", item)?);
                }
            }
            ("object", [Expression::Object(attributes)]) => {
                for (key, of) in attributes.iter() {
                    let name = match key {
                        ObjectKey::Ident(name) => name.as_str(),
                        ObjectKey::Expression(name) => name.as_str().unwrap_or_default(),
                    };
                    parts.push(self.constraint_part(name, of.expr())?);
                }
                tiny_sort::stable::sort_by(&mut parts, |one, other| one.name.cmp(&other.name));
            }
            _ => {}
        }
        let types = || parts.iter().map(|part| part.constraint.of_type.clone());
        let item = || types().next().unwrap_or(TermType::Any).into();
        let of_type = match name {
            "any" => TermType::Any,
            "string" => TermType::String,
            "number" => TermType::Number,
            "bool" => TermType::Bool,
            "list" => TermType::List(item()),
            "set" => TermType::Set(item()),
            "map" => TermType::Map(item()),
            "tuple" => TermType::Tuple(types().collect()),
            "object" => TermType::Object(parts.iter().map(|part| part.name.clone()).zip(types()).collect()),
            _ => TermType::Unknown,
        };
        Ok(TypeConstraint { of_type, parts })
    }

    fn constraint_part(&mut self, name: &str, written: &'a Expression) -> Parsed<ConstraintPart> {
        let optional = written.as_func_call().filter(|call| call.name.name.as_str() == "optional");
        let (of, default) = match optional.map(|call| (call.args.get(0), call.args.get(1))) {
            Some((Some(of), Some(default))) => (of, Some(self.evaluate(default)?)),
            Some((Some(of), None)) => (of, Some(HclTerm::null(self.syntax.span(written)))),
            _ => (written, None),
        };
        default.iter().try_for_each(|default| self.pay_for(default))?;
        Ok(ConstraintPart { name: name.into(), constraint: self.constraint(of)?, default })
    }
}

/// How many values the defaults of optional attributes may add to one variable.
const MOST_FILLED: usize = 200_000;

impl TypeConstraint {
    fn plain(of_type: TermType) -> Self {
        Self { of_type, parts: Vec::new() }
    }

    fn size(&self) -> usize {
        let size = |part: &ConstraintPart| {
            part.constraint.size().saturating_mul(1 + part.default.as_ref().map_or(0, HclTerm::size))
        };
        self.parts.iter().map(size).fold(1, usize::saturating_add)
    }

    fn node(&self, span: Span) -> Node {
        Node::list([Node::text(self.of_type.to_string(), span), self.defaults(span)], span)
    }

    fn defaults(&self, span: Span) -> Node {
        let part = |part: &ConstraintPart| {
            let own = Node::list(part.default.as_ref().map(HclTerm::node), span);
            Member::new(part.name.clone(), Node::list([own, part.constraint.defaults(span)], span))
        };
        Node::object(self.parts.iter().map(part), span)
    }

    /// The members of a set whose order is not known.
    fn unordered(&self, of: &TermType, items: &[HclTerm]) -> Option<Vec<HclTerm>> {
        let (item, mut room) = (&self.parts.first()?.constraint, MOST_FILLED);
        let members = items.iter().map(|member| item.filled(member, &mut room)?.convert(of));
        members.collect::<Computed<_>>().ok().filter(|_| !of.holds(&TermType::Any))
    }

    /// With each optional attribute that is missing or null set to its default.
    fn filled(&self, value: &HclTerm, room: &mut usize) -> Computed<HclTerm> {
        match (&self.of_type, &value.content, &self.parts[..]) {
            (TermType::Object(_), TermContent::Mapping(..), parts) => {
                let mut fields = Vec::new();
                for part in parts {
                    let given = value.field(&part.name);
                    let default = part.default.as_ref().filter(|_| given.is_none_or(HclTerm::is_null));
                    *room = room.checked_sub(default.map_or(0, HclTerm::size)).ok_or(NoValue::Unknown)?;
                    let own = default.or(given).ok_or(NoValue::Invalid)?;
                    fields.push(TermField::new(&part.name, part.constraint.filled(own, room)?));
                }
                Ok(HclTerm::object(fields, value.span))
            }
            (TermType::Map(_), TermContent::Mapping(_, fields), [item]) => {
                let fields = fields.iter().map(|field| Ok(field.with(item.constraint.filled(&field.value, room)?)));
                Ok(HclTerm::object(fields.collect::<Computed<Vec<_>>>()?, value.span))
            }
            (of, TermContent::Sequence(_, items), parts @ [_, ..]) if of.is_sequence() => {
                let items =
                    items.iter().zip(parts.iter().cycle()).map(|(item, part)| part.constraint.filled(item, room));
                Ok(HclTerm::tuple(items.collect::<Computed<Vec<_>>>()?, value.span))
            }
            _ => Ok(value.clone()),
        }
    }
}

fn is_sensitive(variable: &Body) -> bool {
    flag(variable, "sensitive") == Some(true)
}
