//! Lists of values, principals and conditions.

use policy_diff_report::{CallerKind, Cause};
use rustc_hash::FxHashSet;

use super::{Parsed, Parser, describe, fault, unseen_members};
use crate::operator::Operator;
use crate::policy::{Clause, Entry, Form, Statement, Target, Test, Unseen};
use crate::principal::{EVERYONE, TYPES};
use crate::unclear::is_unparsable;
use crate::value::{Member, Node, Value, display, has_reference};

/// An unknown that stands where an object should.
fn unseen_object(node: &Node) -> Option<Unseen> {
    match &node.value {
        Value::Opaque(opaque) => Some(Unseen::of(opaque)),
        Value::Text(text) if has_reference(text) => Some(Unseen::named(Cause::Reference, text)),
        _ => None,
    }
}

impl Parser {
    pub(super) fn clause(&mut self, target: Target, node: &Node, name: &str) -> Parsed<Clause> {
        let entries = self.entries(&target, node, name)?;
        Ok(Clause { lists: matches!(node.value, Value::List(_)).into(), ..Clause::new(target, false, entries) })
    }

    fn entries(&mut self, target: &Target, node: &Node, name: &str) -> Parsed<Vec<Entry>> {
        let mut entries = Vec::with_capacity(node.items().len());
        for item in node.items() {
            entries.push(match &item.value {
                Value::Text(text) => {
                    self.check_characters(text);
                    Entry::new(target, text.clone(), Form::Quoted, self.expands)
                }
                Value::Number(text) => Entry::new(target, text.clone(), Form::Unquoted, self.expands),
                Value::Bool(truth) => Entry::new(target, truth.to_string().into(), Form::Unquoted, self.expands),
                Value::Opaque(opaque) => Entry::unseen(Unseen::of(opaque)),
                other => {
                    let message =
                        format!("{} takes text or a list of text, but holds {}.", display(name), describe(other));
                    return Err(fault(item.at, message));
                }
            });
        }
        Ok(entries)
    }

    fn check_characters(&mut self, text: &str) {
        if !text.is_ascii()
            && !has_reference(text)
            && let Some(refused) = text.chars().find(|c| *c > '\u{FF}')
        {
            let message = format!("IAM refuses the character U+{:04X} in \"{text}\".", u32::from(refused));
            self.notice("character", message);
        }
    }

    pub(super) fn principal(&mut self, node: &Node) -> Parsed<Clause> {
        let only = |entry| Ok(Clause::new(Target::Principal, false, vec![entry]));
        if let Some(unseen) = unseen_object(node) {
            return only(Entry::unseen(unseen));
        }
        if node.as_str() == Some(EVERYONE) {
            return only(Entry::new(&Target::Principal, EVERYONE.into(), Form::BareStar, false));
        }
        let Value::Object(members) = &node.value else {
            let error = fault(node.at, format!("A principal is \"*\" or an object, not {}.", describe(&node.value)));
            return Err(error.suggest("Name its type, as in {\"AWS\": \"…\"} or {\"Service\": \"…\"}."));
        };
        let (mut entries, mut lists, mut seen) = (Vec::new(), 0, 0);
        for member in members {
            if let Some(unseen) = unseen_members(member) {
                entries.push(Entry::unseen(unseen));
                continue;
            }
            let name = self.name(member, &TYPES.map(|(name, _)| name), &mut seen, "a type of principal")?;
            let index = TYPES.iter().position(|(known, _)| *known == name).unwrap_or_default();
            lists |= u8::from(matches!(member.node.value, Value::List(_))) << index;
            for mut entry in self.entries(&Target::Principal, &member.node, name)? {
                if entry.normal.contains('*') && !(TYPES[index].1 == CallerKind::Aws && &*entry.normal == EVERYONE) {
                    let message =
                        format!("AWS refuses the wildcard in the {name} principal \"{}\".", display(&entry.written));
                    self.notice("principal-wildcard", message);
                }
                if name != "AWS" || &*entry.normal != EVERYONE {
                    entry.normal = format!("{name}:{}", entry.normal).into();
                }
                entries.push(entry);
            }
        }
        Ok(Clause { lists, ..Clause::new(Target::Principal, false, entries) })
    }

    pub(super) fn condition(&mut self, node: &Node, statement: &mut Statement) -> Parsed<()> {
        for block in object(node, "Condition", statement)? {
            if let Some(unseen) = unseen_members(block) {
                statement.clauses.push(unseen_tests("", unseen));
                continue;
            }
            self.check_operator(block);
            let mut keys = FxHashSet::default();
            for member in object(&block.node, &block.key, statement)? {
                if let Some(unseen) = unseen_members(member) {
                    statement.clauses.push(unseen_tests(&block.key, unseen));
                    continue;
                }
                let test = Test::new(block.key.clone(), member.key.clone());
                if block.node.members().len() > 1 && !keys.insert(test.key.clone()) {
                    let key = display(&member.key);
                    self.notice(
                        "repeated-key",
                        format!("AWS refuses \"{key}\" twice under one operator, in any case."),
                    );
                }
                let clause = self.clause(Target::Condition(test), &member.node, &member.key)?;
                for entry in clause.entries.iter().filter(|entry| is_unparsable(&clause, entry)) {
                    let message = format!("{} cannot read \"{}\", so it matches nothing.", block.key, entry.written);
                    self.notice("unreadable-value", message);
                }
                for entry in clause.entries.iter().filter(|entry| entry.doubt == Some(Cause::Unreadable)) {
                    let message =
                        format!("{} cannot read \"{}\", so it is an unknown value.", block.key, entry.written);
                    self.notice("unreadable-value", message);
                }
                statement.clauses.push(clause);
            }
        }
        Ok(())
    }

    fn check_operator(&mut self, block: &Member) {
        let (operator, written) = (Operator::parse(&block.key), display(&block.key));
        if !operator.is_known() && !has_reference(&block.key) {
            let hint = Operator::suggest(&written).map(|name| format!(" Did you mean {name}?")).unwrap_or_default();
            self.notice("unknown-operator", format!("\"{written}\" is not a condition operator.{hint}"));
        } else if operator.is_known() && !operator.is_spelled(&written) {
            self.notice("spelling", format!("AWS refuses \"{written}\": write \"{}\".", operator.name()));
        }
    }
}

/// The same unknown keys under another operator are other tests.
fn unseen_tests(operator: &str, unseen: Unseen) -> Clause {
    let name = format!("{operator}{}", unseen.name).into();
    Clause::new(Target::Tests(Unseen { name, ..unseen }), false, Vec::new())
}

/// The members of a condition or of one operator's block. An empty or unknown one is recorded in the statement.
fn object<'a>(node: &'a Node, name: &str, statement: &mut Statement) -> Parsed<&'a [Member]> {
    match (&node.value, unseen_object(node)) {
        (Value::Object(members), _) => statement.has_empty_condition |= members.is_empty(),
        (_, Some(unseen)) => statement.clauses.push(unseen_tests(name, unseen)),
        (other, None) => {
            let error = fault(node.at, format!("{} must be an object, not {}.", display(name), describe(other)));
            return Err(error.suggest("A condition reads {\"StringEquals\": {\"key\": \"value\"}}."));
        }
    }
    Ok(node.members())
}
