//! One statement and its elements.

use policy_diff_report::{Cause, PolicyKind};

use super::{Parsed, Parser, describe, effect, fault, unseen_members};
use crate::policy::{Clause, Effect, Form, Statement, Target, Unseen};
use crate::value::{Node, Value, has_reference};

pub(super) const ELEMENTS: [&str; 9] =
    ["Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource", "NotResource", "Condition"];

impl Parser {
    pub(super) fn statement(&mut self, node: &Node) -> Parsed<Statement> {
        let members = match &node.value {
            Value::Object(members) => members,
            Value::Opaque(opaque) => return Ok(Statement::unseen(Unseen::of(opaque))),
            Value::Text(text) if has_reference(text) => {
                return Ok(Statement::unseen(Unseen::named(Cause::Reference, text)));
            }
            other => return Err(fault(node.at, format!("A statement must be an object, not {}.", describe(other)))),
        };
        let mut statement = Statement::new(Effect::Allow, Vec::with_capacity(members.len()));
        let (mut stated_effect, mut unseen, mut seen) = (None, None, 0);
        for member in members {
            if let Some(hidden) = unseen_members(member) {
                statement.clauses.push(Clause::new(Target::Members(hidden.clone()), false, Vec::new()));
                unseen = Some(hidden);
                continue;
            }
            statement.members.push(member.key.clone());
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
                return Err(fault(member.key_at, message).suggest("Keep one of them."));
            }
            let clause = match target {
                Target::Principal => self.principal(&member.node)?,
                _ => self.clause(target, &member.node, name)?,
            };
            statement.clauses.push(Clause { negated: name.starts_with("Not"), ..clause });
        }
        if unseen.is_none() && statement.clause(&Target::Action).is_none() {
            self.actionless.get_or_insert(node.at);
        }
        statement.effect = stated_effect.or(unseen.map(Effect::Unseen)).ok_or_else(|| {
            fault(node.at, "The statement has no \"Effect\".").suggest("Add \"Effect\": \"Allow\" or \"Deny\".")
        })?;
        self.check(&statement);
        Ok(statement)
    }

    fn check(&mut self, statement: &Statement) {
        for clause in &statement.clauses {
            if clause.entries.is_empty() && clause.doubt().is_none() {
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
        if is_trust && principal.entries.iter().any(|entry| entry.form == Form::BareStar) {
            self.notice(
                "spelling",
                "AWS refuses \"Principal\": \"*\" in a trust policy: write {\"AWS\": \"*\"}.".into(),
            );
        }
    }
}

fn sid(node: &Node) -> Parsed<Option<crate::value::Text>> {
    match &node.value {
        Value::Text(text) | Value::Number(text) => Ok(Some(text.clone())),
        Value::Opaque(opaque) => Ok(Some(Unseen::of(opaque).label)),
        Value::Null => Ok(None),
        other => Err(fault(node.at, format!("Sid must be text, not {}.", describe(other)))),
    }
}
