//! The grammar: from a value tree to a [`Policy`].

mod clause;
mod earlier;
mod statement;

use std::rc::Rc;

pub use earlier::Earlier;
use policy_diff_report::{Cause, PolicyKind};
use policy_diff_source::{Diagnostic, Member, Node, Origin, Parsed, Shape, Span, Text, Unknown, Value};

use crate::policy::{Applicability, Effect, GrammarNotice, Policy, Statement, Target, Version};
use crate::spelling::closest;
use crate::unknown::{UnknownText, has_symbol};

/// What the surroundings say about a document.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings<'a> {
    pub kind: PolicyKind,
    /// Whether `${…}` is a variable in a document that does not show its `Version`.
    pub expands: bool,
    /// The members that the document does not show are known to hold no `Version`.
    pub hides_no_version: bool,
    /// Only saves work.
    pub earlier: Option<Earlier<'a>>,
}

impl Default for Surroundings<'_> {
    fn default() -> Self {
        Self { kind: PolicyKind::Unstated, expands: true, hides_no_version: false, earlier: None }
    }
}

/// The most statements in one document. AWS takes a few hundred.
pub const MAX_STATEMENTS: usize = 100_000;

const TOP_LEVEL: [&str; 3] = ["Version", "Id", "Statement"];

/// Reads a policy, one statement, or a list of statements.
pub fn parse(root: &Node, surroundings: Surroundings) -> Parsed<Policy> {
    let version = match version_of(root) {
        Version::NotShown if surroundings.hides_no_version => Version::Missing,
        version => version,
    };
    let expands = version.expands().unwrap_or(surroundings.expands);
    let mut grammar = Grammar { kind: surroundings.kind, expands, notices: Vec::new(), actionless: None };
    let (id, body) = if is_fragment(root) { (None, root) } else { grammar.top_level(root)? };
    if let Some(extra) = body.items().get(MAX_STATEMENTS) {
        return Err(Diagnostic::at(
            extra.span,
            format!("The policy is over the limit of {MAX_STATEMENTS} statements."),
        ));
    }
    let mut statements = Vec::with_capacity(body.items().len());
    let written = surroundings.earlier.map_or(&[][..], |earlier| earlier.reusable(&version));
    for (index, item) in body.items().iter().enumerate() {
        let twin = surroundings.earlier.and_then(|earlier| earlier.twin(written, body.items(), index));
        statements.push(Statement { number: index + 1, ..twin.map_or_else(|| grammar.statement(item), Ok)? });
    }
    grammar.settle_applicability(&mut statements)?;
    statements.extend(unknown_overrides(root, body));
    if let Version::Other(text) = &version
        && text.cause == Cause::Unreadable
    {
        grammar.notice("version", format!("\"{}\" is not a policy Version. AWS takes 2012-10-17.", text.shown));
    }
    Ok(Policy { version, id, statements, is_list: matches!(body.value, Value::List(_)), notices: grammar.notices })
}

/// Unknown members beside `Statement` may replace it, unless a plan left them out as being other members.
fn unknown_overrides<'a>(root: &'a Node, body: &'a Node) -> impl Iterator<Item = Statement> {
    let is_left_out = |rest: &Unknown| matches!(rest.origin(), Origin::Elided | Origin::Cut);
    let members = if std::ptr::eq(root, body) { &[] } else { root.members() };
    let others = members
        .iter()
        .filter(move |member| !std::ptr::eq(&member.node, body) && !member.as_rest().is_some_and(is_left_out));
    others.filter_map(|member| Some(Statement::unknown(unknown_members(member)?, member.node.span)))
}

pub fn version_of(root: &Node) -> Version {
    let member = root.members().iter().find(|member| member.name().eq_ignore_ascii_case("Version"));
    match member.map(|member| &member.node) {
        Some(node) if node.as_str() == Some("2012-10-17") => Version::Current,
        Some(node) if node.as_str() == Some("2008-10-17") => Version::Old,
        Some(node) if is_text(node) => {
            Version::Other(UnknownText::of(node).unwrap_or_else(|| UnknownText::unreadable(&node.shown())))
        }
        _ if is_fragment(root) || root.members().iter().any(|member| member.key.as_str().is_none()) => {
            Version::NotShown
        }
        _ => Version::Missing,
    }
}

/// An object counts as a statement when it has a statement's members and none of a policy's.
fn is_fragment(root: &Node) -> bool {
    let has = |names: &[&str]| root.members().iter().any(|m| names.iter().any(|n| n.eq_ignore_ascii_case(m.name())));
    !matches!(root.value, Value::Object(_)) || (!has(&TOP_LEVEL) && has(&statement::ELEMENTS))
}

/// A member that stands for others, or whose name is not known, may be any element.
fn unknown_members(member: &Member) -> Option<Rc<UnknownText>> {
    if member.key.as_str().is_some() {
        return None;
    }
    let by_name = || {
        let label = format!("{} = {}", member.key.label(), member.node.label());
        Unknown::call("member", [member.key.clone(), member.node.clone()], Shape::Items).labelled(&label)
    };
    Some(UnknownText::whole(&member.as_rest().cloned().unwrap_or_else(by_name)))
}

/// Text, a number, or an unknown that may be either.
fn is_text(node: &Node) -> bool {
    matches!(node.value, Value::Text(_) | Value::Number(_) | Value::Interpolated(_) | Value::Unknown(_))
}

fn describe(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a Boolean",
        Value::Number(_) => "a number",
        Value::Text(_) | Value::Interpolated(_) => "text",
        Value::List(_) => "a list",
        Value::Object(_) => "an object",
        Value::Unknown(_) => "an unknown value",
    }
}

struct Grammar {
    kind: PolicyKind,
    expands: bool,
    notices: Vec<GrammarNotice>,
    /// Where the first statement without an action is. Only a key policy may have one.
    actionless: Option<Span>,
}

impl Grammar {
    fn notice(&mut self, code: &'static str, message: String) {
        const MOST: usize = 50;
        let notice = GrammarNotice { code, message };
        if self.notices.len() < MOST && !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    /// Which of `names` a member is, in any letter case, unless it is already in `seen`.
    fn name(&mut self, member: &Member, names: &[&'static str], seen: &mut u16, of: &str) -> Parsed<&'static str> {
        let key = member.name();
        let Some((index, name)) = names.iter().enumerate().find(|(_, name)| name.eq_ignore_ascii_case(key)) else {
            let error = Diagnostic::at(member.key.span, format!("\"{key}\" is not {of}."));
            return Err(match closest(key, names.iter().copied()) {
                Some(name) => error.suggest(format!("Did you mean \"{name}\"?")),
                None => error.suggest(format!("Expected one of {}.", names.join(", "))),
            });
        };
        if *seen & (1 << index) != 0 {
            return Err(
                Diagnostic::at(member.key.span, format!("\"{key}\" repeats \"{name}\".")).suggest("Keep one of them.")
            );
        }
        *seen |= 1 << index;
        if key != *name {
            self.notice("spelling", format!("AWS refuses \"{key}\": write \"{name}\"."));
        }
        Ok(name)
    }

    fn top_level<'a>(&mut self, root: &'a Node) -> Parsed<(Option<Text>, &'a Node)> {
        let (mut id, mut body, mut unknown, mut seen) = (None, None, None, 0);
        for member in root.members() {
            if member.key.as_str().is_none() {
                unknown = unknown.or(member.as_rest().map(|_| &member.node));
                continue;
            }
            match (self.name(member, &TOP_LEVEL, &mut seen, "an element of a policy")?, &member.node.value) {
                ("Statement", _) => body = Some(&member.node),
                ("Id", Value::Unknown(unknown)) if !unknown.is_expression() => {}
                ("Id", _) if is_text(&member.node) => id = Some(member.node.shown()),
                _ if is_text(&member.node) => {}
                (name, other) => {
                    return Err(Diagnostic::at(
                        member.node.span,
                        format!("{name} must be text, not {}.", describe(other)),
                    ));
                }
            }
        }
        let missing =
            || Diagnostic::at(root.span, "The policy has no \"Statement\".").suggest("Add a list of statements.");
        Ok((id, body.or(unknown).ok_or_else(missing)?))
    }

    /// A policy is a key policy when its wrapper says so, or when all its actions are `kms:` ones.
    fn settle_applicability(&mut self, statements: &mut [Statement]) -> Parsed<()> {
        let actions = || statements.iter().filter_map(|statement| statement.clause(&Target::Action));
        let could_be_key = matches!(self.kind, PolicyKind::Unstated | PolicyKind::Resource)
            && actions().all(|clause| {
                !clause.negated && clause.set.iter().all(|action| action.starts_with("kms:") || has_symbol(action))
            });
        let shows_every_action = statements.iter().all(|statement| match statement.clause(&Target::Action) {
            Some(clause) => clause.entries.iter().all(|entry| entry.unknown_cause().is_none()),
            None => !statement.has_unknown_members(),
        });
        let is_key = self.kind == PolicyKind::Key || (could_be_key && shows_every_action && actions().next().is_some());
        if let Some(at) = self.actionless.filter(|_| !is_key) {
            return Err(Diagnostic::at(at, "The statement has neither \"Action\" nor \"NotAction\"."));
        }
        if !is_key && !could_be_key {
            return Ok(());
        }
        for statement in statements.iter_mut().filter(|statement| !statement.is_unknown()) {
            if statement.clause(&Target::Action).is_some() && statement.clause(&Target::Resource).is_some() {
                continue;
            }
            if is_key && !statement.has_unknown_members() {
                statement.applicability = Applicability::Inert;
                let message = format!("{} lacks Action or Resource, so KMS never applies it.", statement.title());
                self.notice("inert-statement", message);
            } else if statement.clause(&Target::Resource).is_none() {
                statement.applicability = Applicability::Unknown;
            }
        }
        Ok(())
    }
}

fn effect(node: &Node) -> Parsed<Effect> {
    let error = || Diagnostic::at(node.span, "Effect must be \"Allow\" or \"Deny\".");
    match &node.value {
        Value::Text(text) if &**text == "Allow" => Ok(Effect::Allow),
        Value::Text(text) if &**text == "Deny" => Ok(Effect::Deny),
        Value::Text(text) => Err(match closest(text, ["Allow", "Deny"]) {
            Some(word) => error().suggest(format!("Did you mean \"{word}\"?")),
            None => error(),
        }),
        _ => UnknownText::of(node).map(Effect::Unknown).ok_or_else(error),
    }
}
