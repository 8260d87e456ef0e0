//! Unclear AWS rules by which one value covers another that the change adds or removes.

use policy_diff_core::principal::{EVERYONE, split};
use policy_diff_core::{Clause, Entry, Notation, OperatorFamily, Statement, Target};
use policy_diff_report::{CallerKind, PerSide, Side};
use policy_diff_source::scan::count_of;

use crate::diff::Pairing;

/// Each edited value is held against each of the other side's.
const MOST_ENTRIES: usize = 500;

const ACROSS_COLONS: &str = "A * in an ARN's last field also matches colons, so log-group:* covers log-group:app:*.";
const SERVICES: &str = "{\"AWS\": \"*\"} covers AWS services and federated callers too, as \"*\" does.";

/// The readings by which a value that only `side` has is covered on the other, so that it moves nothing.
pub fn readings(sides: PerSide<&[Statement]>, pairing: &Pairing, side: Side) -> Vec<&'static str> {
    let edited = pairing.differing(side, sides[side]).flat_map(|own| &own.clauses).filter(|own| is_read(own));
    let mut readings = Vec::new();
    let mut edited = edited.flat_map(|clause| clause.entries.iter().map(move |entry| (clause, entry))).peekable();
    if edited.peek().is_none() {
        return readings;
    }
    let others = sides[side.other()].iter().flat_map(|other| &other.clauses).filter(|other| is_read(other));
    let others = others.flat_map(|clause| clause.entries.iter().map(move |entry| (clause, entry)));
    let wide: Vec<_> = others.filter(|(_, entry)| entry.normal.contains('*')).take(MOST_ENTRIES).collect();
    let mut known =
        pairing.differing(side.other(), sides[side.other()]).flat_map(|other| &other.clauses).collect::<Vec<_>>();
    known.retain(|clause| is_read(clause));
    // An ARN has five colons before its last field.
    let may_be_covered =
        |(clause, entry): &(&Clause, &Entry)| clause.target == Target::Principal || colons(&entry.normal) > 5;
    for (clause, entry) in edited.take(MOST_ENTRIES).filter(may_be_covered) {
        let is_kept = |other: &&Clause| other.target == clause.target && other.contains(&entry.normal);
        for (_, cover) in wide.iter().filter(|(other, _)| other.target == clause.target) {
            let reading = match clause.target {
                Target::Principal => covers_a_service(cover, entry).then_some(SERVICES),
                _ => crosses_a_colon(&cover.normal, &entry.normal).then_some(ACROSS_COLONS),
            };
            let is_new = |reading: &&str| !readings.contains(reading) && !known.iter().take(MOST_ENTRIES).any(is_kept);
            readings.extend(reading.filter(is_new));
        }
    }
    readings
}

fn is_read(clause: &Clause) -> bool {
    match &clause.target {
        Target::Condition(test) => test.operator.family == OperatorFamily::Arn,
        target => matches!(target, Target::Principal | Target::Resource),
    }
}

fn covers_a_service(cover: &Entry, entry: &Entry) -> bool {
    let is_no_account = matches!(split(&entry.normal), Some((CallerKind::Service | CallerKind::Federated, _)));
    &*cover.normal == EVERYONE && cover.notation != Notation::BareStar && is_no_account
}

/// The pattern covers the value only if some `*` in its last field takes a colon. AWS documents a `*` that is the whole field.
fn crosses_a_colon(pattern: &str, value: &str) -> bool {
    if colons(value) <= colons(pattern) {
        return false;
    }
    let [pattern, value] = [pattern, value].map(|arn| arn.splitn(6, ':').collect::<Vec<_>>());
    pattern.get(5).is_some_and(|last| *last != "*")
        && pattern.iter().zip(&value).all(|(pattern, value)| glob_covers(pattern, value))
}

fn colons(arn: &str) -> usize {
    count_of(b':', arn.as_bytes())
}

fn glob_covers(pattern: &str, value: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == value };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = value.strip_prefix(head).and_then(|value| value.strip_suffix(tail));
    inside
        .and_then(|inside| middle.split('*').try_fold(inside, |left, piece| Some(left.split_once(piece)?.1)))
        .is_some()
}
