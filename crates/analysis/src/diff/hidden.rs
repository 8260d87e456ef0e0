//! Collects the differences that change nothing, each with its reason.

use std::collections::BTreeSet;

use policy_diff_core::text_set::same;
use policy_diff_core::{Clause, Entry, Notation, Statement, Target, principal, unclear_rule, unclear_type};
use policy_diff_report::{Cause, Ignored, PerSide, Reason};
use policy_diff_source::Text;

use crate::load::Envelope;

/// Past this many of one reason, the rest are only counted.
const MOST_DETAILS: usize = 20;

#[derive(Default)]
pub struct Hidden {
    /// In order: each reason, its details, and how many more it has.
    by_reason: Vec<(Reason, Vec<String>, usize)>,
    /// Readings of unclear AWS rules that the differing text touches.
    pub readings: BTreeSet<&'static str>,
}

/// `Action`, or `StringEquals aws:SourceVpc`.
pub fn clause_name(clause: &Clause) -> String {
    qualifier(clause).unwrap_or_else(|| clause.element().into())
}

pub fn qualifier(clause: &Clause) -> Option<String> {
    let Target::Condition(test) = &clause.target else { return None };
    Some(format!("{} {}", test.written_operator, test.written_key))
}

impl Hidden {
    pub fn add(&mut self, reason: Reason, detail: impl FnOnce() -> String) {
        let at = self.by_reason.partition_point(|(own, ..)| *own < reason);
        if self.by_reason.get(at).is_none_or(|(own, ..)| *own != reason) {
            self.by_reason.insert(at, (reason, Vec::new(), 0));
        }
        let (_, details, more) = &mut self.by_reason[at];
        if details.len() < MOST_DETAILS {
            details.push(detail());
        } else {
            *more += 1;
        }
    }

    pub fn touch(&mut self, clause: &Clause, entry: Option<&Entry>) {
        self.readings.extend(unclear_rule(clause, entry).into_iter().chain(unclear_type(clause)));
    }

    pub fn is_empty(&self) -> bool {
        self.by_reason.is_empty()
    }

    pub fn take(&mut self) -> Vec<Ignored> {
        let mut ignored = Vec::new();
        for (reason, details, more) in std::mem::take(&mut self.by_reason) {
            ignored.extend(details.into_iter().map(|detail| Ignored { reason, detail, count: 1 }));
            ignored.extend((more > 0).then(|| Ignored { reason, detail: format!("and {more} more"), count: more }));
        }
        ignored
    }

    /// Two entries with one normal form.
    pub fn respelled(&mut self, clause: &Clause, PerSide { before, after }: PerSide<&Entry>, statement: &Statement) {
        if same(&before.written, &after.written) && before.notation == after.notation {
            return;
        }
        let is_account = |entry: &Entry| principal::is_account_id(&entry.written) || entry.written.ends_with(":root");
        let reason = match clause.target {
            // One unknown under two labels, as after a move.
            _ if before.unknown.is_some()
                && before.unknown == after.unknown
                && before.unknown_cause() != Some(Cause::UniqueId) =>
            {
                Reason::ValueSpelling
            }
            Target::Action => Reason::ActionCase,
            Target::Principal if &*after.normal == principal::EVERYONE => Reason::Everyone,
            Target::Principal if before.written == after.written => Reason::ValueSpelling,
            Target::Principal if is_account(before) && is_account(after) => Reason::AccountRoot,
            Target::Principal => Reason::UniqueId,
            _ if before.symbolic().contains("${") && before.symbolic().eq_ignore_ascii_case(after.symbolic()) => {
                Reason::KeyCase
            }
            _ => Reason::ValueSpelling,
        };
        let in_buckets = |resources: &Clause| resources.set.iter().all(|arn| arn.split(':').nth(2) == Some("s3"));
        match reason {
            Reason::Everyone if !statement.clause(&Target::Resource).is_some_and(in_buckets) => {
                self.readings
                    .insert("\"*\" and {\"AWS\": \"*\"} both mean everyone, services and anonymous callers included.");
            }
            Reason::ValueSpelling => {
                self.readings.extend([before, after].into_iter().filter_map(|entry| unclear_rule(clause, Some(entry))))
            }
            _ => {}
        }
        let spell = |entry: &Entry| match entry.notation {
            Notation::Quoted if reason == Reason::Everyone => "{\"AWS\": \"*\"}".into(),
            Notation::Unquoted => entry.written.to_string(),
            _ => format!("\"{}\"", entry.written),
        };
        self.add(reason, || format!("{} against {}", spell(before), spell(after)));
    }

    /// Two clauses on one element, apart from their values.
    pub fn reshaped(&mut self, PerSide { before, after }: PerSide<&Clause>, statement: &Statement) {
        let place = || format!("{} in {}", clause_name(after), statement.title());
        let is_bare = |clause: &Clause| clause.entries.iter().any(|entry| entry.notation == Notation::BareStar);
        if before.lists != after.lists && before.set.len() == after.set.len() && !is_bare(before) && !is_bare(after) {
            self.add(Reason::ScalarOrList, place);
        }
        if before.entries.len() - before.set.len() != after.entries.len() - after.set.len() {
            self.add(Reason::Duplicate, || format!("A value is repeated in {}", place()));
        }
        if let (Target::Condition(old), Target::Condition(new)) = (&before.target, &after.target) {
            if old.written_key != new.written_key {
                self.add(Reason::KeyCase, || format!("{} against {}", old.written_key, new.written_key));
            }
            if old.written_operator != new.written_operator {
                let is_case = old.written_operator.eq_ignore_ascii_case(&new.written_operator);
                let reason = if is_case { Reason::KeyCase } else { Reason::OperatorSynonym };
                self.add(reason, || format!("{} against {}", old.written_operator, new.written_operator));
            }
        }
    }

    /// Two paired statements, apart from their clauses.
    pub fn relabelled(&mut self, PerSide { before, after }: PerSide<&Statement>, is_reordered: bool) {
        if before.sid != after.sid {
            self.add(Reason::Sid, || edit("Sid", PerSide::new(before.sid.as_deref(), after.sid.as_deref())));
        }
        if before.members != after.members {
            self.members(PerSide::new(&before.members, &after.members), || after.title());
        } else if is_reordered {
            self.add(Reason::KeyOrder, || format!("The conditions of {}", after.title()));
        }
        if before.has_empty_condition != after.has_empty_condition {
            self.add(Reason::EmptyCondition, || after.title());
        }
    }

    fn members(&mut self, sides: PerSide<&[Text]>, place: impl Fn() -> String) {
        let PerSide { before, after } = PerSide::from_fn(|side| {
            let on_both = |key: &&Text| sides[side.other()].iter().any(|other| other.eq_ignore_ascii_case(key));
            sides[side].iter().filter(on_both).collect::<Vec<_>>()
        });
        if !before.iter().zip(&after).all(|(a, b)| a.eq_ignore_ascii_case(b)) {
            self.add(Reason::KeyOrder, place);
        } else if before != after {
            self.add(Reason::KeyCase, || format!("The element names of {}", place()));
        }
    }

    /// Two versions of one document, apart from their statements. With `is_alone`, nothing else differs.
    pub fn rewrapped(&mut self, PerSide { before, after }: PerSide<&Envelope>, version_matters: bool, is_alone: bool) {
        let name = || after.name.as_deref().unwrap_or("The policy").to_string();
        if before.shows_as_much_as(after) {
            if before.version != after.version && !version_matters {
                self.add(Reason::Version, || {
                    edit("Version", PerSide::new(before.version.text(), after.version.text()))
                });
            }
            if before.id != after.id {
                self.add(Reason::Id, || edit("Id", PerSide::new(before.id.as_deref(), after.id.as_deref())));
            }
            if before.is_list != after.is_list {
                self.add(Reason::ScalarOrList, || "Statement".into());
            }
            self.members(PerSide::new(&before.members, &after.members), name);
        }
        if let (Some(old), Some(new)) = (&before.text, &after.text) {
            let indent = |text: &str| text.bytes().skip(1).take_while(u8::is_ascii_whitespace).count();
            if indent(old) != indent(new) || (is_alone && self.is_empty() && old.trim_end() != new.trim_end()) {
                self.add(Reason::Layout, name);
            }
        }
    }
}

fn edit(element: &str, values: PerSide<Option<&str>>) -> String {
    match (values.before, values.after) {
        (Some(old), Some(new)) => format!("{element} \"{old}\" against \"{new}\""),
        (Some(old), None) => format!("{element} \"{old}\" was removed"),
        (None, new) => format!("{element} \"{}\" was added", new.unwrap_or_default()),
    }
}
