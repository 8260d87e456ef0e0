//! Attributes, indexes and splats.

use policy_diff_source::{Node, Parsed, Shape, Span};

use super::Evaluator;
use crate::configuration::hcl::{Expression, TraversalOperator};
use crate::configuration::syntax::leading_names;
use crate::configuration::term::{Form, HclTerm, Referent, SequenceKind, TermContent};
use crate::configuration::types::{Computed, NoValue, TermType};

impl<'a> Evaluator<'a> {
    pub(super) fn traversal(&mut self, expression: &'a Expression, span: Span) -> Parsed<HclTerm> {
        let (root, operators) = expression.root_and_steps();
        let (value, used) = match &leading_names(expression)[..] {
            [] => (self.evaluate(root)?, 1),
            names => self.named(names, operators, span)?,
        };
        self.steps(value, &operators[used - 1..], span)
    }

    fn steps(&mut self, mut value: HclTerm, mut operators: &'a [TraversalOperator], span: Span) -> Parsed<HclTerm> {
        while let [operator, rest @ ..] = operators {
            operators = rest;
            value = match operator {
                TraversalOperator::GetAttr(name) => {
                    self.step(&value, &HclTerm::text(name.as_str(), span), true, span)?
                }
                TraversalOperator::Index(index) => {
                    let key = self.evaluate(index)?;
                    self.step(&value, &key, false, span)?
                }
                TraversalOperator::LegacyIndex(index) => {
                    // Terraform reads `.0.1` as one number, and rejects it.
                    self.frame.errors += usize::from(matches!(rest, [TraversalOperator::LegacyIndex(_), ..]));
                    let key = HclTerm::count(usize::try_from(*index).unwrap_or(usize::MAX), span);
                    self.step(&value, &key, false, span)?
                }
                TraversalOperator::AttrSplat | TraversalOperator::FullSplat => {
                    // `.*` takes only the dotted steps after it.
                    let is_inside = |next: &&TraversalOperator| {
                        matches!(operator, TraversalOperator::FullSplat)
                            || matches!(next, TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
                    };
                    let inside;
                    (inside, operators) = rest.split_at(rest.iter().take_while(is_inside).count());
                    self.nested(span, |this| {
                        this.distributed(&[value], span, &|this, own| this.splat(&own[0], inside, span))
                    })?
                }
            };
            self.check_depth(&value)?;
        }
        Ok(value)
    }

    fn splat(&mut self, value: &HclTerm, operators: &'a [TraversalOperator], span: Span) -> Parsed<HclTerm> {
        let alone = [value.clone()];
        let (kind, items) = match (&value.content, value.referent()) {
            (TermContent::Sequence(kind, items), _) => (kind, &items[..]),
            (TermContent::Null(of), _) if !of.is_sequence() && *of != TermType::Unknown => {
                (&SequenceKind::Tuple, &[][..])
            }
            (TermContent::Null(_) | TermContent::Unknown(_), to) if !to.is_some_and(Referent::is_one) => {
                return self.unknown_splat(value, operators, span);
            }
            _ => (&SequenceKind::Tuple, &alone[..]),
        };
        self.expansion.spend(items.len().saturating_mul(operators.len() + 1), span)?;
        let results = items.iter().map(|item| self.steps(item.clone(), operators, span)).collect::<Parsed<Vec<_>>>()?;
        let of = match (kind, results.first()) {
            (SequenceKind::Tuple, _) => return Ok(HclTerm::tuple(results, span)),
            (SequenceKind::List(TermType::Unknown), _) => TermType::Unknown,
            (_, Some(first)) => first.of_type(),
            (SequenceKind::List(of) | SequenceKind::Set(of), None) if operators.is_empty() => of.clone(),
            (_, None) => TermType::Unknown,
        };
        Ok(HclTerm::sequence(SequenceKind::List(of), results, span))
    }

    fn unknown_splat(&mut self, value: &HclTerm, operators: &'a [TraversalOperator], span: Span) -> Parsed<HclTerm> {
        let own = match value.referent() {
            Some(Referent::Instances(place, 1)) => self.turns_of_instance(place, span),
            _ => None,
        };
        self.pay_for(value)?;
        let turns = own.map_or_else(|| self.unknown_turns(value, ["key", &format!("{}[*]", value.label())]), Ok)?;
        let items = turns.pairs.iter().map(|pair| {
            self.turn(turns.over.is_some(), Vec::new(), |this| this.steps(pair.1.clone(), operators, span))
        });
        let made = HclTerm::tuple(items.collect::<Parsed<Vec<_>>>()?, span);
        let mut result = self.for_each_of("[*]", &made, turns.over.as_ref(), span)?.shaped(Shape::List);
        if value.form().is_some() || value.of_type().is_sequence() {
            result = result.formed(Form::Filled(value.filled()));
        }
        self.risk(&result)?;
        Ok(result)
    }

    /// One attribute or item of a value.
    pub(super) fn step(&mut self, value: &HclTerm, key: &HclTerm, is_attribute: bool, span: Span) -> Parsed<HclTerm> {
        if value.branches().is_none() && key.branches().is_none() && !value.is_failure() {
            return self.plain_step(value, key, is_attribute, span);
        }
        self.distributed(&[value.clone(), key.clone()], span, &|this, own| {
            this.plain_step(&own[0], &own[1], is_attribute, span)
        })
    }

    fn plain_step(&mut self, value: &HclTerm, key: &HclTerm, is_attribute: bool, span: Span) -> Parsed<HclTerm> {
        self.expansion.spend(1, span)?;
        if let Some(field) = value.attributes().iter().find(|field| Some(&*field.name) == key.as_str()) {
            // The object may be null.
            self.risk(&field.value)?;
            let own = field.value.clone().sensitive_if(value.is_sensitive);
            return Ok(if own.as_unknown().is_some() { own.at(span) } else { own });
        }
        let selected = match (value.referent(), key.as_str()) {
            (Some(Referent::Instance(place)), Some(name)) => return self.attribute(place, name, span),
            (Some(Referent::Undeclared(place)), Some(name)) if is_attribute => {
                return self.attribute(place, name, span);
            }
            (Some(Referent::Undeclared(place)), _) => return self.undeclared_instance(place, key, span),
            (Some(Referent::Instances(first, count)), _) => self.pick(first..first + count, key, span)?,
            _ if let Some(found) = self.looked_up(value, key, None, span)? => Some(found),
            _ => self.observed(select(value, key, is_attribute)),
        };
        if let Some(selected) = selected {
            return Ok(selected);
        }
        let of_type = match (value.of_type(), key.as_str()) {
            (TermType::List(of) | TermType::Map(of), _) => (*of).clone(),
            (TermType::Object(fields), Some(name)) => {
                fields.iter().find(|field| *field.0 == *name).map_or(TermType::Unknown, |field| field.1.clone())
            }
            _ => TermType::Unknown,
        };
        let result = match self.key_of_candidates(value, key, span)? {
            Some(result) => result,
            None => self.derive("[]", &[value.clone(), key.clone()], of_type, span)?,
        };
        let mut result = result.labelled(&match key.as_str().filter(|_| is_attribute) {
            Some(name) => format!("{}.{name}", value.label()),
            None => format!("{}[{}]", value.label(), key.label()),
        });
        let outline = value.as_unknown().and_then(|unknown| unknown.outline.as_ref());
        let is_closed = |outline: &&Node| outline.members().iter().all(|member| member.key.as_str().is_some());
        if let Some(member) = outline.filter(is_closed).and_then(|outline| outline.get(key.as_str()?)) {
            result = result.outlined(member.clone());
        }
        self.risk(&result)?;
        Ok(result)
    }
}

fn select(value: &HclTerm, key: &HclTerm, is_attribute: bool) -> Computed<HclTerm> {
    let found = match &value.content {
        TermContent::Mapping(..) => value.field(&key.to_text()?),
        TermContent::Sequence(_, items) if !is_attribute && !value.is_set() => {
            usize::try_from(key.to_whole()?).ok().and_then(|place| items.get(place))
        }
        _ => return Err(value.mismatch()),
    };
    found.cloned().ok_or(NoValue::Invalid)
}
