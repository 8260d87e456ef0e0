//! Type conversion and equality, as Terraform has them.

use std::cmp::Ordering;

use policy_diff_source::{Span, Text};

use super::{HclTerm, SequenceKind, TermContent, TermField};
use crate::configuration::number::ExactNumber;
use crate::configuration::types::{Computed, NoValue, TermType, unify};

impl HclTerm {
    pub fn to_text(&self) -> Computed<Text> {
        match &self.content {
            TermContent::Text(text) => Ok(text.clone()),
            TermContent::Number(number) => Ok(number.to_string().into()),
            TermContent::Bool(truth) => Ok(truth.to_string().into()),
            _ => Err(self.mismatch()),
        }
    }

    pub fn to_number(&self) -> Computed<ExactNumber> {
        // Terraform reads more spellings than `parse` does, such as `Inf` and `1p4`.
        let may_be_number = |text: &str| !text.is_empty() && text.chars().all(|c| "0123456789+-._eEpPiInf".contains(c));
        match &self.content {
            TermContent::Number(number) => Ok(*number),
            TermContent::Text(text) if may_be_number(text) => ExactNumber::parse(text).ok_or(NoValue::Unknown),
            _ => Err(self.mismatch()),
        }
    }

    pub fn to_whole(&self) -> Computed<i64> {
        self.to_number()?.as_whole().ok_or(NoValue::Unknown)
    }

    pub fn to_bool(&self) -> Computed<bool> {
        match (&self.content, self.as_str()) {
            (TermContent::Bool(truth), _) => Ok(*truth),
            (_, Some("true" | "1")) => Ok(true),
            (_, Some("false" | "0")) => Ok(false),
            _ => Err(self.mismatch()),
        }
    }

    pub fn convert(&self, target: &TermType) -> Computed<Self> {
        let span = self.span;
        let converted = match (&self.content, target) {
            (_, TermType::Any) | (TermContent::Text(_), TermType::String) => return Ok(self.clone()),
            (_, TermType::Unknown) => return Err(NoValue::Unknown),
            (TermContent::Null(own), _) if *own == TermType::Any || own == target || is_widening(own, target) => {
                Self::new(TermContent::Null(target.clone()), span)
            }
            (TermContent::Unknown(own), _) if own.of_type == *target => return Ok(self.clone()),
            (TermContent::Unknown(own), _) if is_widening(&own.of_type, target) => {
                let text = Self::derived("tostring", std::slice::from_ref(self), TermType::String, span);
                if self.may_be_null() { text } else { text.never_null() }.outlined(self.node())
            }
            (TermContent::Null(_) | TermContent::Unknown(_), _) => return Err(NoValue::Unknown),
            (_, TermType::String) => Self::new(TermContent::Text(self.to_text()?), span),
            (_, TermType::Number) => Self::number(self.to_number()?, span),
            (_, TermType::Bool) => Self::bool(self.to_bool()?, span),
            (TermContent::Sequence(kind, items), TermType::List(of) | TermType::Set(of)) => {
                let own = if let SequenceKind::List(own) | SequenceKind::Set(own) = kind { Some(own) } else { None };
                let (of, items) = convert_all(items.iter(), own, of)?;
                match target {
                    TermType::Set(_) => Self::set(of, items, span)?,
                    _ => Self::sequence(SequenceKind::List(of), items, span),
                }
            }
            (TermContent::Sequence(SequenceKind::Tuple, items), TermType::Tuple(types))
                if items.len() == types.len() =>
            {
                let items = items.iter().zip(types.iter()).map(|(item, of)| item.convert(of));
                Self::tuple(items.collect::<Computed<Vec<_>>>()?, span)
            }
            (TermContent::Mapping(own, fields), TermType::Map(of)) => {
                let (of, values) = convert_all(fields.iter().map(|field| &field.value), own.as_ref(), of)?;
                Self::mapping(Some(of), fields.iter().zip(values).map(|(field, value)| field.with(value)), span)
            }
            (TermContent::Mapping(_, fields), TermType::Object(types)) => {
                let field = |(name, of): &(Text, TermType)| {
                    let place = fields.binary_search_by(|field| field.name.cmp(name)).map_err(|_| NoValue::Invalid)?;
                    Ok(fields[place].with(fields[place].value.convert(of)?))
                };
                Self::object(types.iter().map(field).collect::<Computed<Vec<TermField>>>()?, span)
            }
            (TermContent::Sequence(..), TermType::Tuple(_)) => return Err(NoValue::Unknown),
            _ => return Err(NoValue::Invalid),
        };
        Ok(converted.sensitive_if(self.is_sensitive))
    }

    /// Terraform documents the order of a set of primitives, and of no other.
    pub fn set(of: TermType, mut items: Vec<Self>, span: Span) -> Computed<Self> {
        let numbers: Vec<_> = items.iter().filter_map(|item| item.to_number().ok()).collect();
        let has_order = match of {
            TermType::Number => numbers.iter().all(|number| number.as_whole().is_some()),
            _ => of.is_primitive(),
        };
        if items.len() > 1 && !(has_order && items.iter().all(Self::is_known)) {
            return Err(NoValue::Unknown);
        }
        let order = |one: &Self, other: &Self| match (&one.content, &other.content) {
            (TermContent::Text(one), TermContent::Text(other)) => one.cmp(other),
            (TermContent::Number(one), TermContent::Number(other)) => one.as_whole().cmp(&other.as_whole()),
            (TermContent::Bool(one), TermContent::Bool(other)) => one.cmp(other),
            _ => one.is_null().cmp(&other.is_null()),
        };
        tiny_sort::stable::sort_by(&mut items, order);
        items.dedup_by(|one, other| order(one, other) == Ordering::Equal);
        Ok(Self::sequence(SequenceKind::Set(of), items, span))
    }

    /// `==`, which converts nothing: a list never equals a tuple.
    pub fn equals(&self, other: &Self) -> Computed<bool> {
        if self.as_str().or(other.as_str()).is_some() && self.is_known() && other.is_known() {
            return Ok(self.as_str() == other.as_str());
        }
        match (self.is_null(), other.is_null()) {
            (true, true) => return Ok(true),
            (true, _) if !other.may_be_null() => return Ok(false),
            (_, true) if !self.may_be_null() => return Ok(false),
            _ => {}
        }
        let types = [self.of_type(), other.of_type()];
        if !self.is_known() || !other.is_known() || types.iter().any(|of| of.holds(&TermType::Unknown)) {
            return Err(NoValue::Unknown);
        }
        Ok(types[0] == types[1] && self.node_with(false).digest() == other.node_with(false).digest())
    }

    /// Equal for known values that are equal and of one type.
    pub fn fingerprint(&self) -> Computed<policy_diff_source::Digest> {
        self.is_known().then(|| self.node_with(false).digest()).ok_or(NoValue::Unknown)
    }
}

fn is_widening(from: &TermType, to: &TermType) -> bool {
    *to == TermType::String && (from.is_primitive() || *from == TermType::Unknown)
}

/// The items of a collection, converted to one type. `own` is the type that they have in common already.
fn convert_all<'a>(
    items: impl Iterator<Item = &'a HclTerm>,
    own: Option<&TermType>,
    target: &TermType,
) -> Computed<(TermType, Vec<HclTerm>)> {
    let items = items.map(|item| item.convert(target)).collect::<Computed<Vec<_>>>()?;
    if !target.holds(&TermType::Any) || items.is_empty() {
        return Ok((own.filter(|_| *target == TermType::Any).unwrap_or(target).clone(), items));
    }
    let types: Vec<_> = items.iter().map(HclTerm::of_type).collect();
    let common = unify(&types.iter().collect::<Vec<_>>()).map_err(|_| NoValue::Unknown)?;
    let items = items.iter().map(|item| item.convert(&common)).collect::<Computed<Vec<_>>>()?;
    // A null that was converted to `any` takes the type of its neighbours, by rules that are not modelled.
    if items.iter().all(|item| item.of_type() == common) { Ok((common, items)) } else { Err(NoValue::Unknown) }
}
