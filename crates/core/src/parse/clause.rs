//! Lists of values, principals and conditions.

use std::rc::Rc;

use policy_diff_report::{CallerKind, Cause};
use policy_diff_source::{Diagnostic, Guard, Member, Node, Parsed, Span, Value};
use rustc_hash::FxHashSet;

use super::{Grammar, describe, unknown_members};
use crate::operator::Operator;
use crate::policy::{Clause, Effect, Entry, Notation, Statement, Target, Test};
use crate::principal::{EVERYONE, TYPES};
use crate::unclear::is_unparsable;
use crate::unknown::UnknownText;

impl Grammar {
    pub(super) fn clause(&mut self, target: Target, node: &Node, name: &str) -> Parsed<Clause> {
        let entries = self.entries(&target, node, name)?;
        Ok(Clause { lists: node.is_list().into(), span: node.span, ..Clause::new(target, false, entries) })
    }

    fn entries(&mut self, target: &Target, node: &Node, name: &str) -> Parsed<Vec<Entry>> {
        let mut entries = Vec::with_capacity(node.items().len());
        for item in node.items() {
            match &item.value {
                Value::Text(text) => self.check_characters(text),
                other @ (Value::Null | Value::List(_) | Value::Object(_)) => {
                    let message = format!("{name} takes text or a list of text, but holds {}.", describe(other));
                    return Err(Diagnostic::at(item.span, message));
                }
                _ => {}
            }
            entries.push(Entry::new(target, item, self.expands));
        }
        Ok(entries)
    }

    fn check_characters(&mut self, text: &str) {
        if !text.is_ascii()
            && let Some(refused) = text.chars().find(|c| *c > '\u{FF}')
        {
            let message = format!("IAM refuses the character U+{:04X} in \"{text}\".", u32::from(refused));
            self.notice("character", message);
        }
    }

    pub(super) fn principal(&mut self, node: &Node) -> Parsed<Clause> {
        let whole = |node: &Node| Entry::new(&Target::Principal, node, false);
        let clause =
            |entries, lists| Clause { lists, span: node.span, ..Clause::new(Target::Principal, false, entries) };
        if UnknownText::of(node).is_some() {
            return Ok(clause(vec![whole(node)], 0));
        }
        if node.as_str() == Some(EVERYONE) {
            return Ok(clause(vec![Entry { notation: Notation::BareStar, ..whole(node) }], 0));
        }
        let Value::Object(members) = &node.value else {
            let error =
                Diagnostic::at(node.span, format!("A principal is \"*\" or an object, not {}.", describe(&node.value)));
            return Err(error.suggest("Name its type, as in {\"AWS\": \"…\"} or {\"Service\": \"…\"}."));
        };
        let (mut entries, mut lists, mut seen) = (Vec::new(), 0, 0);
        for member in members.iter() {
            if let Some(unknown) = unknown_members(member) {
                entries.extend(unknown.unknowns.iter().map(|unknown| whole(&unknown.at(member.node.span))));
                continue;
            }
            let name = self.name(member, &TYPES.map(|(name, _)| name), &mut seen, "a type of principal")?;
            let index = TYPES.iter().position(|(known, _)| *known == name).unwrap_or_default();
            lists |= u8::from(matches!(member.node.value, Value::List(_))) << index;
            for mut entry in self.entries(&Target::Principal, &member.node, name)? {
                if entry.normal.contains('*') && !(TYPES[index].1 == CallerKind::Aws && &*entry.normal == EVERYONE) {
                    let message = format!("AWS refuses the wildcard in the {name} principal \"{}\".", entry.written);
                    self.notice("principal-wildcard", message);
                }
                if name != "AWS" || &*entry.normal != EVERYONE {
                    entry.normal = format!("{name}:{}", entry.normal).into();
                }
                entries.push(entry);
            }
        }
        Ok(clause(entries, lists))
    }

    pub(super) fn condition(&mut self, node: &Node, statement: &mut Statement) -> Parsed<()> {
        if let Some(choice) = node.as_unknown().filter(|unknown| unknown.as_choice().is_some()) {
            return self.condition(&Node::object([Member::rest(choice, node.span)], node.span), statement);
        }
        for block in object(node, "Condition", "Condition", statement)? {
            if let Some(rest) = block.as_rest() {
                let tests = unknown_tests("", &UnknownText::whole(rest), block.node.span);
                statement.clauses.push(Clause { strictest: self.all_tests_of(&block.node), ..tests });
                continue;
            }
            self.check_operator(&block.key);
            let operator = block.key.shown();
            let symbolic = UnknownText::of(&block.key).map_or(operator.clone(), |unknown| unknown.symbolic.clone());
            let mut keys = FxHashSet::default();
            for member in object(&block.node, &operator, &symbolic, statement)? {
                if let Some(rest) = member.as_rest() {
                    statement.clauses.push(unknown_tests(&symbolic, &UnknownText::whole(rest), member.node.span));
                    continue;
                }
                let test = Test::new(&block.key, &member.key);
                let key = test.written_key.clone();
                if block.node.members().len() > 1 && !keys.insert(test.key.clone()) {
                    self.notice(
                        "repeated-key",
                        format!("AWS refuses \"{key}\" twice under one operator, in any case."),
                    );
                }
                let clause = self.clause(Target::Condition(test), &member.node, &key)?;
                for entry in clause.entries.iter().filter(|entry| is_unparsable(&clause, entry)) {
                    let message = format!("{operator} cannot read \"{}\", so it matches nothing.", entry.written);
                    self.notice("unreadable-value", message);
                }
                for entry in clause.entries.iter().filter(|entry| entry.unknown_cause() == Some(Cause::Unreadable)) {
                    let message = format!("{operator} cannot read \"{}\", so it is an unknown value.", entry.written);
                    self.notice("unreadable-value", message);
                }
                statement.clauses.push(clause);
            }
        }
        Ok(())
    }

    /// Those of each condition that a choice may give.
    fn all_tests_of(&mut self, choice: &Node) -> Option<Rc<[Clause]>> {
        choice.as_choice()?;
        let mut all = Statement::new(Effect::Allow, Vec::new());
        for (_, tests) in choice.alternatives(&Guard::always()).into_iter().filter(|(_, tests)| !tests.is_unset()) {
            self.condition(Some(tests).filter(|tests| tests.is_object())?, &mut all).ok()?;
        }
        Some(all.clauses.into())
    }

    fn check_operator(&mut self, name: &Node) {
        let Value::Text(written) = &name.value else { return };
        let operator = Operator::parse(written);
        if !operator.is_known() {
            let hint = Operator::suggest(written).map(|name| format!(" Did you mean {name}?")).unwrap_or_default();
            self.notice("unknown-operator", format!("\"{written}\" is not a condition operator.{hint}"));
        } else if !operator.is_spelled(written) {
            self.notice("spelling", format!("AWS refuses \"{written}\": write \"{}\".", operator.name()));
        }
    }
}

/// The same unknown keys under another operator are other tests.
fn unknown_tests(operator: &str, unknown: &UnknownText, span: Span) -> Clause {
    let tests = UnknownText { symbolic: format!("{operator}{}", unknown.symbolic).into(), ..unknown.clone() };
    Clause { span, ..Clause::new(Target::Tests(Rc::new(tests)), false, Vec::new()) }
}

/// The members of a condition or of one operator's block. An empty or unknown one is recorded in the statement.
fn object<'a>(node: &'a Node, name: &str, symbolic: &str, statement: &mut Statement) -> Parsed<&'a [Member]> {
    match (&node.value, UnknownText::of(node)) {
        (Value::Object(members), _) => statement.has_empty_condition |= members.is_empty(),
        (_, Some(unknown)) => statement.clauses.push(unknown_tests(symbolic, &unknown, node.span)),
        (other, None) => {
            let error = Diagnostic::at(node.span, format!("{name} must be an object, not {}.", describe(other)));
            return Err(error.suggest("A condition reads {\"StringEquals\": {\"key\": \"value\"}}."));
        }
    }
    Ok(node.members())
}
