//! Converts a module call's arguments to its variables' types. The known parts of an argument stay known.

use policy_diff_source::{Parsed, Shape, Span};

use super::Evaluator;
use super::scopes::Caller;
use super::variables::{ConstraintPart, TypeConstraint, is_sensitive};
use crate::configuration::functions;
use crate::configuration::hcl::Body;
use crate::configuration::syntax::{argument, flag};
use crate::configuration::term::{HclTerm, MOST_LEAVES, Referent, SequenceKind, TermContent, TermField};
use crate::configuration::types::TermType;

impl<'a> Evaluator<'a> {
    pub(super) fn argument_of(
        &mut self,
        caller: &Caller<'a>,
        name: &str,
        body: &'a Body,
        span: Span,
    ) -> Parsed<HclTerm> {
        let default = self.default_of(body)?;
        let value = match (argument(&caller.block.body, name), default) {
            (Some(written), default) => {
                let (given, constraint) =
                    (self.as_caller(caller, |this| this.evaluate(written))?, self.constraint_of(body)?);
                self.pay_for(&given)?;
                let value = self.converted(&given, &constraint)?;
                self.unless_null(value, default.as_ref().filter(|_| flag(body, "nullable") == Some(false)))?
            }
            (None, Some(default)) => default,
            // Terraform rejects the call.
            (None, None) => {
                let address = self.address(&format!("var.{name}"));
                self.derive("unset", &[HclTerm::text(&address, span)], TermType::Unknown, span)?.labelled(&address)
            }
        };
        if !is_sensitive(body) {
            return Ok(value);
        }
        // The known pieces of a partly unknown text are no secret.
        if value.is_known() {
            self.secrets.add(&value.node());
        }
        Ok(value.wholly_sensitive())
    }

    fn unless_null(&mut self, value: HclTerm, default: Option<&HclTerm>) -> Parsed<HclTerm> {
        let Some(default) = default.filter(|default| !default.is_null() && value.may_be_null()) else {
            return Ok(value);
        };
        if value.is_null() {
            return Ok(default.clone());
        }
        if (2..=MOST_LEAVES).contains(&value.leaves()) {
            return self
                .distributed(&[value], default.span, &|this, own| this.unless_null(own[0].clone(), Some(default)));
        }
        if value.referent().is_some() || value.node().as_unknown().is_none() {
            return Ok(value);
        }
        Ok(self.defaulted(&value, default)?.never_null())
    }

    /// An unknown value, or the default if that turns out to be null.
    fn defaulted(&mut self, value: &HclTerm, default: &HclTerm) -> Parsed<HclTerm> {
        let mut attributes = Vec::new();
        for field in value.attributes() {
            attributes.push(field.with(self.defaulted(&field.value, default.field(&field.name).unwrap_or(default))?));
        }
        let result = self.derive("unless null", &[value.clone(), default.clone()], value.of_type(), value.span)?;
        Ok(result.labelled(&value.label()).with_attributes(attributes))
    }

    fn converted(&mut self, value: &HclTerm, constraint: &TypeConstraint) -> Parsed<HclTerm> {
        let (target, span) = (&constraint.of_type, value.span);
        if *target == TermType::Any {
            return Ok(value.clone());
        }
        self.expansion.spend(1, span)?;
        let is_instance = value.referent().is_some_and(Referent::is_one);
        let converted = match (&value.content, target, &constraint.parts[..]) {
            (TermContent::Null(_), ..) => Some(HclTerm::new(TermContent::Null(target.clone()), span)),
            (content, TermType::Object(_), parts) if is_instance || matches!(content, TermContent::Mapping(..)) => {
                Some(HclTerm::object(self.converted_attributes(value, parts)?, span))
            }
            (TermContent::Unknown(_), ..) => return self.converted_unknown(value, constraint),
            (TermContent::Mapping(_, fields), TermType::Map(of), [item]) => {
                let mut converted = Vec::new();
                for field in fields.iter() {
                    converted.push(field.with(self.converted(&field.value, &item.constraint)?));
                }
                let exact = HclTerm::object(converted.clone(), span).convert(target).ok();
                exact.or_else(|| {
                    let values = alike(converted.iter().map(|field| field.value.clone()).collect(), of);
                    let fields = converted.iter().zip(values).map(|(field, value)| field.with(value));
                    Some(HclTerm::mapping(Some(of.resolved()), fields, span))
                })
            }
            (TermContent::Sequence(_, items), _, parts @ [_, ..]) if target.is_sequence() => {
                let mut converted = Vec::new();
                for (item, part) in items.iter().zip(parts.iter().cycle()) {
                    converted.push(self.converted(item, &part.constraint)?);
                }
                let tuple = HclTerm::tuple(converted.clone(), span);
                Some(match (tuple.convert(target), target) {
                    (Ok(exact), _) => exact,
                    (_, TermType::List(of)) => {
                        HclTerm::sequence(SequenceKind::List(of.resolved()), alike(converted, of), span)
                    }
                    (_, TermType::Set(of)) => {
                        let set = self.derive("toset", std::slice::from_ref(&tuple), target.resolved(), span)?;
                        set.outlined(tuple.node()).with_members(&alike(converted, of))
                    }
                    _ => tuple,
                })
            }
            _ => value.convert(target).ok(),
        };
        Ok(converted
            .unwrap_or_else(|| constraint.applied_to(value))
            .sensitive_if(value.is_sensitive && value.size() == 1))
    }

    fn converted_attributes(&mut self, value: &HclTerm, parts: &[ConstraintPart]) -> Parsed<Vec<TermField>> {
        let (span, mut fields) = (value.span, Vec::new());
        for ConstraintPart { name, constraint, default } in parts {
            let is_left_out = match value.of_type() {
                _ if value.fields().is_ok() => value.field(name).is_none(),
                TermType::Object(own) => own.iter().all(|field| field.0 != *name),
                _ => false,
            };
            let given = match default {
                Some(_) if is_left_out => HclTerm::null(span),
                _ => self.step(value, &HclTerm::text(name, span), true, span)?,
            };
            let given = self.converted(&given, constraint)?;
            let default = default.as_ref().filter(|_| given.may_be_null());
            let default = default.map(|default| self.converted(default, constraint)).transpose()?;
            let own = self.unless_null(given, default.as_ref())?;
            let written = value.fields().unwrap_or_default().iter().find(|field| field.name == *name);
            fields.push(written.map_or_else(|| TermField::new(name, own.clone()), |field| field.with(own.clone())));
        }
        Ok(fields)
    }

    fn converted_unknown(&mut self, value: &HclTerm, constraint: &TypeConstraint) -> Parsed<HclTerm> {
        if (2..=MOST_LEAVES).contains(&value.leaves()) || value.is_failure() {
            return self.distributed(std::slice::from_ref(value), value.span, &|this, own| {
                this.converted(&own[0], constraint)
            });
        }
        let (own, target) = (value.of_type(), constraint.of_type.resolved());
        let is_unchanged = own == target && !constraint.has_defaults();
        Ok(match &target {
            _ if is_unchanged => value.clone(),
            // No conversion is recorded, since any operation on the value also depends on its type.
            _ if target.is_primitive() && own == TermType::Unknown => value.clone().retyped(target),
            _ if target.is_primitive() => value.convert(&target).unwrap_or_else(|_| constraint.applied_to(value)),
            TermType::Object(_) => {
                let attributes = self.converted_attributes(value, &constraint.parts)?;
                constraint.applied_to(value).with_attributes(attributes)
            }
            // The conversion may add or drop attributes.
            _ if constraint.has_objects() => constraint.applied_to(value),
            TermType::Set(_) => {
                let members = value.as_unknown().and_then(|unknown| unknown.members.clone());
                let set = functions::with_entries(
                    "toset",
                    std::slice::from_ref(value),
                    constraint.applied_to(value).outlined(value.node()),
                );
                members.into_iter().fold(set, |set, members| set.with_members(&members))
            }
            TermType::List(_) if !matches!(own, TermType::Set(_)) => value.clone().retyped(target).shaped(Shape::List),
            _ => constraint.applied_to(value).outlined(value.node()),
        })
    }
}

/// The items of a collection of `any`, which Terraform converts to one type that is not known here.
fn alike(items: Vec<HclTerm>, of: &TermType) -> Vec<HclTerm> {
    if !of.holds(&TermType::Any) || items.windows(2).all(|pair| pair[0].of_type() == pair[1].of_type()) {
        return items;
    }
    items.iter().map(loosened).collect()
}

/// Makes each number and Boolean in the value unknown, since it may have become text.
fn loosened(value: &HclTerm) -> HclTerm {
    let span = value.span;
    match &value.content {
        TermContent::Bool(_) | TermContent::Number(_) => {
            let loose = HclTerm::derived("convert", std::slice::from_ref(value), TermType::Unknown, span);
            loose.shaped(Shape::Scalar).outlined(value.node())
        }
        TermContent::Sequence(_, items) if !value.is_set() => {
            HclTerm::sequence(SequenceKind::List(TermType::Unknown), items.iter().map(loosened), span)
        }
        TermContent::Mapping(_, fields) => HclTerm::mapping(
            Some(TermType::Unknown),
            fields.iter().map(|field| field.with(loosened(&field.value))),
            span,
        ),
        _ => value.clone(),
    }
}
