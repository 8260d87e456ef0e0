//! Functions on maps and objects.

use policy_diff_source::Span;

use crate::configuration::term::{HclTerm, SequenceKind, TermContent, TermField};
use crate::configuration::types::{Computed, NoValue, TermType};

pub const NAMES: &str = "keys lookup merge values zipmap";

pub fn call(name: &str, arguments: &[HclTerm], span: Span) -> Computed<HclTerm> {
    match (name, arguments) {
        ("keys", [map]) => {
            let kind = match value_type(map) {
                None => SequenceKind::Tuple,
                // The map may really be an object.
                Some(TermType::Unknown) => SequenceKind::List(TermType::Unknown),
                Some(_) => SequenceKind::List(TermType::String),
            };
            Ok(HclTerm::sequence(kind, map.fields()?.iter().map(|field| field.key.clone()), span))
        }
        ("values", [map]) => {
            let kind = value_type(map).cloned().map_or(SequenceKind::Tuple, SequenceKind::List);
            Ok(HclTerm::sequence(kind, map.fields()?.iter().map(|field| field.value.clone()), span))
        }
        ("lookup", [map, key, default @ ..]) if default.len() < 2 => {
            map.fields()?;
            let convert = |default: &HclTerm| match value_type(map) {
                Some(TermType::Unknown) if default.is_null() => {
                    Ok(HclTerm::new(TermContent::Null(TermType::Unknown), span))
                }
                of => of.map_or(Ok(default.clone()), |of| default.convert(of)),
            };
            // A default of the wrong type is an error even where it is not needed.
            match (map.field(&key.to_text()?), default.first().map(convert)) {
                (_, Some(Err(NoValue::Invalid))) | (None, None) => Err(NoValue::Invalid),
                (Some(found), _) => Ok(found.clone()),
                (None, Some(default)) => default,
            }
        }
        ("merge", _) => merge(arguments, span),
        ("zipmap", [keys, values]) => {
            let of = match &values.content {
                TermContent::Sequence(SequenceKind::Tuple, _) => None,
                TermContent::Sequence(SequenceKind::List(of), _) => Some(of.clone()),
                _ => return Err(NoValue::Unknown),
            };
            if keys.items()?.len() != values.items()?.len() {
                return Err(NoValue::Invalid);
            }
            let fields =
                keys.items()?.iter().zip(values.items()?).map(|(key, value)| TermField::keyed(key, value.clone()));
            Ok(HclTerm::mapping(of, fields.collect::<Computed<Vec<_>>>().map_err(|_| NoValue::Unknown)?, span))
        }
        _ => Err(NoValue::Unknown),
    }
}

fn value_type(map: &HclTerm) -> Option<&TermType> {
    if let TermContent::Mapping(of, _) = &map.content { of.as_ref() } else { None }
}

/// The result is a map only if every argument is a map of one type.
fn merge(arguments: &[HclTerm], span: Span) -> Computed<HclTerm> {
    let maps: Vec<_> = arguments
        .iter()
        .filter(|map| !map.is_null() || map.of_type().is_primitive() || map.of_type().is_sequence())
        .collect();
    let fields = maps.iter().map(|map| map.fields()).collect::<Computed<Vec<_>>>().map_err(|_| NoValue::Unknown)?;
    let of =
        maps.first().and_then(|map| value_type(map)).filter(|of| maps.iter().all(|map| value_type(map) == Some(of)));
    if maps.len() < arguments.len() && (of.is_some() || maps.is_empty()) {
        return Err(NoValue::Unknown);
    }
    let is_unsure = maps.iter().any(|map| value_type(map).is_some_and(|of| of.holds(&TermType::Unknown)));
    let of = if is_unsure { Some(TermType::Unknown) } else { of.cloned() };
    Ok(HclTerm::mapping(of, fields.into_iter().flatten().cloned(), span))
}
