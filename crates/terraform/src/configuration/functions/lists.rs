//! Functions on lists, tuples and sets.

use policy_diff_source::Span;
use rustc_hash::FxHashSet;

use crate::configuration::term::{HclTerm, SequenceKind, TermContent};
use crate::configuration::types::{Computed, NoValue, TermType, unify};

pub fn call(name: &str, arguments: &[HclTerm], span: Span) -> Computed<HclTerm> {
    Ok(match (name, arguments) {
        ("length", [value]) => HclTerm::count(length(value)?, span),
        ("concat", [_, ..]) => concat(arguments, span)?,
        ("flatten", [nested]) => {
            let mut items = Vec::new();
            flatten(nested.items()?, &mut items)?;
            HclTerm::tuple(items, span)
        }
        ("compact", [list]) => {
            let list = strings(list)?;
            let items = list.items()?.iter().filter(|item| !item.is_null() && item.as_str() != Some(""));
            let is_filled =
                |item: &HclTerm| item.is_known() || item.node().known_pieces().any(|piece| !piece.is_empty());
            if !items.clone().all(is_filled) {
                return Err(NoValue::Unknown);
            }
            HclTerm::strings(items.cloned(), span)
        }
        ("distinct", [list]) => {
            let list = list.convert(&TermType::list(TermType::Any))?;
            let (mut seen, mut items) = (FxHashSet::default(), Vec::new());
            for item in list.items()? {
                items.extend(seen.insert(item.fingerprint()?).then(|| item.clone()));
            }
            HclTerm::sequence(kind(&list)?, items, span)
        }
        ("sort", [list]) => {
            let mut items = strings(list)?.items()?.to_vec();
            items.iter().try_for_each(|item| item.to_text().map(drop))?;
            tiny_sort::stable::sort_by(&mut items, |one, other| one.as_str().cmp(&other.as_str()));
            HclTerm::strings(items, span)
        }
        ("reverse", [list]) => HclTerm::sequence(kind(list)?, list.items()?.iter().rev().cloned(), span),
        ("slice", [list, start, end]) => {
            let place = |index: &HclTerm| usize::try_from(index.to_whole()?).map_err(|_| NoValue::Invalid);
            let kind = kind(list)?;
            HclTerm::sequence(
                kind,
                list.items()?.get(place(start)?..place(end)?).ok_or(NoValue::Invalid)?.to_vec(),
                span,
            )
        }
        ("element", [list, index]) => {
            kind(list)?;
            let (items, index) = (list.items()?, usize::try_from(index.to_whole()?).map_err(|_| NoValue::Unknown)?);
            items[index.checked_rem(items.len()).ok_or(NoValue::Invalid)?].clone()
        }
        ("contains", [list, value]) if !value.is_null() => HclTerm::bool(position(list, value)?.is_some(), span),
        ("index", [list, value]) if !value.is_null() && !list.is_set() => {
            HclTerm::count(position(list, value)?.ok_or(NoValue::Invalid)?, span)
        }
        ("one", [list]) => match (list.items()?, list.of_type()) {
            ([], TermType::List(of) | TermType::Set(of)) => HclTerm::new(TermContent::Null((*of).clone()), span),
            ([], _) => HclTerm::null(span),
            ([only], _) => only.clone(),
            _ => return Err(NoValue::Invalid),
        },
        ("alltrue" | "anytrue", [list]) => {
            let truth = |item: &HclTerm| if item.is_null() { Ok(false) } else { item.to_bool() };
            let truths = list.items()?.iter().map(truth).collect::<Computed<Vec<_>>>()?;
            HclTerm::bool(if name == "alltrue" { !truths.contains(&false) } else { truths.contains(&true) }, span)
        }
        ("coalesce", [_, ..]) => coalesce(arguments)?,
        ("coalescelist", [_, ..]) => {
            arguments.iter().try_for_each(|list| kind(list).map(drop))?;
            let is_filled = |list: &&HclTerm| list.items().is_ok_and(|items| !items.is_empty());
            arguments.iter().find(is_filled).ok_or(NoValue::Invalid)?.clone()
        }
        ("setunion" | "setintersection", [_, ..]) | ("setsubtract", [_, _]) => combine_sets(name, arguments, span)?,
        ("setproduct", [_, _, ..]) => product(arguments, span)?,
        _ => return Err(NoValue::Unknown),
    })
}

/// Functions differ on whether they take a set for a list.
fn kind(list: &HclTerm) -> Computed<SequenceKind> {
    match &list.content {
        TermContent::Sequence(kind, _) if !list.is_set() => Ok(kind.clone()),
        _ => Err(NoValue::Unknown),
    }
}

fn strings(list: &HclTerm) -> Computed<HclTerm> {
    list.convert(&TermType::list(TermType::String))
}

fn length(value: &HclTerm) -> Computed<usize> {
    match &value.content {
        TermContent::Text(text) => Ok(text.chars().count() - text.matches("\r\n").count()),
        TermContent::Mapping(_, fields) => Ok(fields.len()),
        _ => Ok(value.items()?.len()),
    }
}

fn position(list: &HclTerm, value: &HclTerm) -> Computed<Option<usize>> {
    for (place, item) in list.items()?.iter().enumerate() {
        if item.equals(value)? {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

fn common_type(terms: &[HclTerm]) -> Computed<TermType> {
    let types: Vec<_> = terms.iter().map(HclTerm::of_type).collect();
    unify(&types.iter().collect::<Vec<_>>()).map_err(|_| NoValue::Unknown)
}

fn concat(lists: &[HclTerm], span: Span) -> Computed<HclTerm> {
    let kinds = lists.iter().map(kind).collect::<Computed<Vec<_>>>()?;
    let items = lists.iter().flat_map(|list| list.items().unwrap_or_default());
    if kinds.contains(&SequenceKind::Tuple) {
        return Ok(HclTerm::tuple(items.cloned(), span));
    }
    HclTerm::tuple(items.cloned(), span).convert(&common_type(lists)?)
}

fn flatten(nested: &[HclTerm], items: &mut Vec<HclTerm>) -> Computed<()> {
    for item in nested {
        match &item.content {
            TermContent::Sequence(_, inner) => flatten(inner, items)?,
            TermContent::Unknown(unknown) if unknown.referent.is_some_and(|to| to.is_one()) => items.push(item.clone()),
            TermContent::Null(_) | TermContent::Unknown(_) if may_be_sequence(&item.of_type()) => {
                return Err(NoValue::Unknown);
            }
            _ => items.push(item.clone()),
        }
    }
    Ok(())
}

fn may_be_sequence(of: &TermType) -> bool {
    of.is_sequence() || *of == TermType::Unknown
}

fn coalesce(values: &[HclTerm]) -> Computed<HclTerm> {
    let common = common_type(values)?;
    for value in values.iter().filter(|value| !value.is_null()) {
        let value = value.convert(&common)?;
        if value.as_unknown().is_some() && value.encodes.is_none() && value.node().known_pieces().all(str::is_empty) {
            return Err(NoValue::Unknown);
        } else if value.as_str() != Some("") {
            return Ok(value);
        }
    }
    Err(NoValue::Invalid)
}

fn combine_sets(name: &str, arguments: &[HclTerm], span: Span) -> Computed<HclTerm> {
    let convert = |sets: &[HclTerm], of| sets.iter().map(|set| set.convert(&of)).collect::<Computed<Vec<_>>>();
    let sets = convert(arguments, TermType::Set(TermType::Any.into()))?;
    let common = common_type(&sets)?;
    let (TermType::Set(of), sets) = (&common, convert(&sets, common.clone())?) else { return Err(NoValue::Unknown) };
    let mut items = sets[0].items()?.to_vec();
    for other in &sets[1..] {
        if name == "setunion" {
            items.extend_from_slice(other.items()?);
            continue;
        }
        let members = other.items()?.iter().map(HclTerm::fingerprint).collect::<Computed<FxHashSet<_>>>()?;
        sets[0].fingerprint()?;
        items.retain(|item| item.fingerprint().is_ok_and(|own| members.contains(&own)) == (name == "setintersection"));
    }
    HclTerm::set((**of).clone(), items, span)
}

fn product(arguments: &[HclTerm], span: Span) -> Computed<HclTerm> {
    let (mut rows, mut types) = (vec![Vec::new()], Vec::new());
    for argument in arguments {
        kind(argument)?;
        let list = argument.convert(&TermType::list(TermType::Any))?;
        let items = list.items()?;
        types.extend(list.of_type().parts().into_iter().cloned());
        let extended = |row: &Vec<HclTerm>| {
            items.iter().map(|item| [row, std::slice::from_ref(item)].concat()).collect::<Vec<_>>()
        };
        rows = rows.iter().flat_map(extended).collect();
    }
    let rows = rows.into_iter().map(|row| HclTerm::tuple(row, span));
    Ok(HclTerm::sequence(SequenceKind::List(TermType::Tuple(types.into())), rows, span))
}
