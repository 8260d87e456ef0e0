//! One statement and its elements.

use policy_diff_report::PolicyKind;
use policy_diff_source::{Diagnostic, Node, Parsed, Text, Value};

use super::{Grammar, describe, effect, is_text, unknown_members};
use crate::policy::{Clause, Effect, Notation, Statement, Target};
use crate::unknown::UnknownText;

pub(super) const ELEMENTS: [&str; 9] =
    ["Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource", "NotResource", "Condition"];

impl Grammar {
    pub(super) fn statement(&mut self, node: &Node) -> Parsed<Statement> {
        let Value::Object(members) = &node.value else {
            let error =
                || Diagnostic::at(node.span, format!("A statement must be an object, not {}.", describe(&node.value)));
            return Ok(Statement::unknown(UnknownText::of(node).ok_or_else(error)?, node.span));
        };
        let mut statement =
            Statement { span: node.span, ..Statement::new(Effect::Allow, Vec::with_capacity(members.len())) };
        let (mut stated_effect, mut unknown, mut seen) = (None, None, 0);
        for member in members.iter() {
            if let Some(hidden) = unknown_members(member) {
                let members = Clause::new(Target::Members(hidden.clone()), false, Vec::new());
                statement.clauses.push(Clause { span: member.node.span, ..members });
                unknown = Some(hidden);
                continue;
            }
            statement.members.push(member.key.shown());
            let name = self.name(member, &ELEMENTS, &mut seen, "an element of a statement")?;
            let target = match name.trim_start_matches("Not") {
                "Principal" => Target::Principal,
                "Action" => Target::Action,
                "Resource" => Target::Resource,
                "Effect" => {
                    stated_effect = Some(effect(&member.node)?);
                    continue;
                }
                "Condition" => {
                    self.condition(&member.node, &mut statement)?;
                    continue;
                }
                _ => {
                    statement.sid = sid(&member.node)?;
                    continue;
                }
            };
            if let Some(other) = statement.clause(&target) {
                let message = format!("The statement has both \"{}\" and \"{name}\".", other.element());
                return Err(Diagnostic::at(member.key.span, message).suggest("Keep one of them."));
            }
            let clause = match target {
                Target::Principal => self.principal(&member.node)?,
                _ => self.clause(target, &member.node, name)?,
            };
            statement.clauses.push(Clause { negated: name.starts_with("Not"), ..clause });
        }
        if unknown.is_none() && statement.clause(&Target::Action).is_none() {
            self.actionless.get_or_insert(node.span);
        }
        statement.effect = stated_effect.or(unknown.map(Effect::Unknown)).ok_or_else(|| {
            Diagnostic::at(node.span, "The statement has no \"Effect\".")
                .suggest("Add \"Effect\": \"Allow\" or \"Deny\".")
        })?;
        self.check(&statement);
        Ok(statement)
    }

    fn check(&mut self, statement: &Statement) {
        for clause in &statement.clauses {
            if clause.entries.is_empty() && clause.unknown_cause().is_none() {
                let message =
                    format!("{} has an empty {}. AWS wants one item or more.", statement.title(), clause.element());
                self.notice("empty-list", message);
            }
        }
        let Some(principal) = statement.clause(&Target::Principal) else { return };
        if principal.negated && statement.effect == Effect::Allow {
            self.notice("not-principal", format!("{}: AWS takes NotPrincipal only with Deny.", statement.title()));
        }
        let is_trust = self.kind == PolicyKind::Trust
            || statement.clause(&Target::Action).is_some_and(|actions| {
                statement.clause(&Target::Resource).is_none()
                    && actions.set.iter().any(|a| a.starts_with("sts:assumerole"))
            });
        if is_trust && principal.entries.iter().any(|entry| entry.notation == Notation::BareStar) {
            self.notice(
                "spelling",
                "AWS refuses \"Principal\": \"*\" in a trust policy: write {\"AWS\": \"*\"}.".into(),
            );
        }
    }
}

fn sid(node: &Node) -> Parsed<Option<Text>> {
    match &node.value {
        _ if is_text(node) => Ok(Some(node.shown())),
        Value::Null => Ok(None),
        other => Err(Diagnostic::at(node.span, format!("Sid must be text, not {}.", describe(other)))),
    }
}
