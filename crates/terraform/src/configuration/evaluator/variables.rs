//! Input variables, with their type constraints and defaults.

use policy_diff_source::{Guard, Member, Node, Parsed, Property, Shape, Span, Text, Unknown};

use super::Evaluator;
use crate::configuration::hcl::{Body, Expression, ObjectEntry, Syntax};
use crate::configuration::syntax::{argument, flag};
use crate::configuration::term::{HclTerm, TermContent, TermField};
use crate::configuration::types::{Computed, NoValue, TermType};

/// A type as a variable declares it.
pub(super) struct TypeConstraint {
    pub of_type: TermType,
    /// The constraints of its items, or of its attributes.
    pub parts: Vec<ConstraintPart>,
}

pub(super) struct ConstraintPart {
    pub name: Text,
    pub constraint: TypeConstraint,
    /// What an optional attribute is when it is left out.
    pub default: Option<HclTerm>,
}

impl<'a> Evaluator<'a> {
    /// The value of a root module's variable.
    pub(super) fn variable(&mut self, address: &str, body: &'a Body, span: Span) -> Parsed<HclTerm> {
        let (setting, is_nullable) = (self.setting_of(address, body)?, flag(body, "nullable") != Some(false));
        let setting = setting.filter(|setting| is_nullable || !setting.is_null());
        let (default, constraint) = (setting.clone().or(self.default_of(body)?), self.constraint_of(body)?);
        if let Some(planned) = self.planned_variable(address, body, default.as_ref(), span)? {
            return Ok(planned);
        }
        let is_known = self.variables.takes_default(address) && !is_sensitive(body);
        let Some(default) = default.clone().filter(|_| is_known) else {
            return self.input(address, &constraint, [default.as_ref(), None], is_nullable, span);
        };
        if setting.is_some() { &mut self.settings_used } else { &mut self.defaults_used }.push(address.to_owned());
        if !self.variables.may_be_set(address) {
            return Ok(default);
        }
        // Using only the default would miss an edit that matters only for another value.
        let given = self.input(address, &constraint, [None, None], is_nullable, span)?;
        let given = if default.items().is_ok() { given.shaped(Shape::List) } else { given };
        let (place, setting) = (default.span, Unknown::input(address, [], Shape::Any));
        let is_unset = Guard::that(setting.at(place), Property::Is(Node::null(place)));
        Ok(self.either(&is_unset, default, given, place)?.labelled(address))
    }

    /// Each attribute of an object is an input of its own, so that a new attribute does not change the others.
    fn input(
        &mut self,
        address: &str,
        constraint: &TypeConstraint,
        [default, if_null]: [Option<&HclTerm>; 2],
        is_nullable: bool,
        span: Span,
    ) -> Parsed<HclTerm> {
        let of_type = constraint.of_type.resolved();
        let shape = match &of_type {
            of if of.is_primitive() && !is_nullable => Shape::Scalar,
            of if of.is_sequence() || default.is_some_and(|default| default.items().is_ok()) => Shape::List,
            _ => Shape::Any,
        };
        let mut attributes = Vec::new();
        for part in constraint.parts.iter().filter(|_| matches!(of_type, TermType::Object(_))) {
            let filled = part.default.as_ref().filter(|filled| !filled.is_null());
            // A default that could not be converted is one value, and each attribute depends on all of it.
            let given =
                default.or(if_null).filter(|own| !own.is_null()).map(|own| own.field(&part.name).unwrap_or(own));
            let name = format!("{address}.{}", part.name);
            let own = self.input(&name, &part.constraint, [given, filled], filled.is_none(), span)?;
            attributes.push(TermField::new(&part.name, own));
        }
        let defaults = default.into_iter().chain(if_null).map(|own| self.node(own)).collect::<Parsed<Vec<_>>>()?;
        // `string` counts as no constraint: a policy reads any scalar as text, and operations record their operands'
        // types.
        let converting = if of_type == TermType::String { &TypeConstraint::plain(TermType::Any) } else { constraint };
        let dependencies = [converting.node(span), Node::list(defaults, span), HclTerm::bool(is_nullable, span).node()];
        Ok(HclTerm::unknown(Unknown::input(address, dependencies, shape), of_type, span).with_attributes(attributes))
    }

    /// The value that a variable file gives this variable.
    pub fn setting_of(&mut self, address: &str, body: &'a Body) -> Parsed<Option<HclTerm>> {
        let mut files = self.root.settings.iter().rev().filter(|_| self.scope == 0);
        let setting = files.find_map(|file| Some((file, argument(&file.body, address.strip_prefix("var.")?)?)));
        let Some((file, written)) = setting else { return Ok(None) };
        let own = std::mem::replace(&mut self.syntax, file);
        let value = self.evaluate(written);
        self.syntax = own;
        self.as_declared(value?, body).map(Some)
    }

    pub fn default_of(&mut self, body: &'a Body) -> Parsed<Option<HclTerm>> {
        let value = argument(body, "default").map(|written| self.evaluate(written)).transpose()?;
        value.map(|value| self.as_declared(value, body)).transpose()
    }

    /// Converts a value to the variable's type.
    pub(super) fn as_declared(&mut self, value: HclTerm, body: &'a Body) -> Parsed<HclTerm> {
        let constraint = self.constraint_of(body)?;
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
        Ok(default)
    }

    pub(super) fn constraint_of(&mut self, body: &'a Body) -> Parsed<TypeConstraint> {
        argument(body, "type").map_or(Ok(TypeConstraint::plain(TermType::Any)), |written| self.constraint(written))
    }

    fn constraint(&mut self, written: &'a Expression) -> Parsed<TypeConstraint> {
        let (name, arguments): (&str, &[_]) = match &written.syntax {
            Syntax::Parenthesis(inner) => return self.constraint(inner),
            Syntax::Variable(name) | Syntax::String(name) => (name, &[]),
            Syntax::Call(call) => (&call.name, &call.arguments),
            _ => ("", &[]),
        };
        let mut parts = Vec::new();
        match (name, arguments) {
            ("list" | "set" | "map", [item]) => parts.push(self.constraint_part("", item)?),
            ("tuple", [items]) => {
                for item in items.as_array().unwrap_or_default() {
                    parts.push(self.constraint_part("", item)?);
                }
            }
            ("object", [attributes]) => {
                for ObjectEntry { key, value } in attributes.as_object().unwrap_or_default() {
                    parts.push(self.constraint_part(key.as_str().unwrap_or_default(), value)?);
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
        let (of, default) = match written.as_call_of("optional") {
            Some([of, default, ..]) => (of, Some(self.evaluate(default)?)),
            Some([of]) => (of, Some(HclTerm::null(self.syntax.span(written)))),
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

    /// The result of a conversion that cannot be worked out.
    pub fn applied_to(&self, value: &HclTerm) -> HclTerm {
        let (operands, span) = (std::slice::from_ref(value), value.span);
        let converted =
            HclTerm::derived_with("convert", operands, vec![self.node(span)], self.of_type.resolved(), span);
        converted.labelled(&value.label())
    }

    pub fn has_defaults(&self) -> bool {
        self.parts
            .iter()
            .any(|part| part.default.as_ref().is_some_and(|own| !own.is_null()) || part.constraint.has_defaults())
    }

    pub fn has_objects(&self) -> bool {
        matches!(self.of_type, TermType::Object(_)) || self.parts.iter().any(|part| part.constraint.has_objects())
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

    /// The value with each optional attribute that is missing or null set to its default.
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

pub(super) fn is_sensitive(variable: &Body) -> bool {
    flag(variable, "sensitive") == Some(true)
}
