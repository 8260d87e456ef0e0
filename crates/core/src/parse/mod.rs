//! The grammar: from a value tree to a [`Policy`].

mod clause;
mod earlier;
mod statement;

pub use earlier::Earlier;
use policy_diff_report::{Cause, PolicyKind};

use crate::policy::{Effect, Notice, Policy, Standing, Statement, Target, Unseen, Version};
use crate::value::{Member, Node, Text, Value, display, has_reference};

/// A document outside the grammar, and the byte offset of the fault.
#[derive(Clone, Debug, PartialEq)]
pub struct GrammarError {
    pub at: usize,
    pub message: String,
    pub suggestion: Option<String>,
}

/// What the surroundings say about a document.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    pub kind: PolicyKind,
    /// Whether `${…}` is a variable in a document that does not show its `Version`.
    pub expands: bool,
    /// Only saves work.
    pub earlier: Option<Earlier<'a>>,
}

impl Default for Setting<'_> {
    fn default() -> Self {
        Self { kind: PolicyKind::Unstated, expands: true, earlier: None }
    }
}

type Parsed<T> = Result<T, GrammarError>;

/// The most statements in one document. AWS takes a few hundred.
pub const MAX_STATEMENTS: usize = 100_000;

const TOP_LEVEL: [&str; 3] = ["Version", "Id", "Statement"];

/// Reads a policy, one statement, or a list of statements.
pub fn parse(root: &Node, setting: Setting) -> Parsed<Policy> {
    let version = version_of(root);
    let expands = version.expands().unwrap_or(setting.expands);
    let mut parser = Parser { kind: setting.kind, expands, notices: Vec::new(), actionless: None };
    let (id, body) = if is_fragment(root) { (None, root) } else { parser.top_level(root)? };
    if let Some(extra) = body.items().get(MAX_STATEMENTS) {
        return Err(fault(extra.at, format!("The policy is over the limit of {MAX_STATEMENTS} statements.")));
    }
    let mut statements = Vec::with_capacity(body.items().len());
    let written = setting.earlier.map_or(&[][..], |earlier| earlier.reusable(&version));
    for (index, item) in body.items().iter().enumerate() {
        let twin = setting.earlier.and_then(|earlier| earlier.twin(written, body.items(), index));
        statements.push(Statement { number: index + 1, ..twin.map_or_else(|| parser.statement(item), Ok)? });
    }
    parser.settle_standing(&mut statements)?;
    if let Version::Other(text) = &version {
        parser.notice("version", format!("\"{}\" is not a policy Version. AWS takes 2012-10-17.", display(text)));
    }
    Ok(Policy { version, id, statements, is_list: matches!(body.value, Value::List(_)), notices: parser.notices })
}

pub fn version_of(root: &Node) -> Version {
    let member = root.members().iter().find(|member| member.key.eq_ignore_ascii_case("Version"));
    match member.map(|member| &member.node.value) {
        Some(Value::Text(text)) if &**text == "2012-10-17" => Version::Current,
        Some(Value::Text(text)) if &**text == "2008-10-17" => Version::Old,
        Some(Value::Text(text) | Value::Number(text)) => Version::Other(text.clone()),
        Some(Value::Opaque(opaque)) => Version::Other(Unseen::of(opaque).name),
        _ if is_fragment(root) || root.members().iter().any(|member| unseen_members(member).is_some()) => {
            Version::NotShown
        }
        _ => Version::Missing,
    }
}

/// An object counts as a statement when it has a statement's members and none of a policy's.
fn is_fragment(root: &Node) -> bool {
    let has = |names: &[&str]| root.members().iter().any(|m| names.iter().any(|n| n.eq_ignore_ascii_case(&m.key)));
    !matches!(root.value, Value::Object(_)) || (!has(&TOP_LEVEL) && has(&statement::ELEMENTS))
}

fn unseen_members(member: &Member) -> Option<Unseen> {
    match &member.node.value {
        Value::Opaque(opaque) if member.key.is_empty() => Some(Unseen::of(opaque)),
        _ => None,
    }
}

fn fault(at: usize, message: impl Into<String>) -> GrammarError {
    GrammarError { at, message: message.into(), suggestion: None }
}

impl GrammarError {
    fn suggest(self, suggestion: impl Into<String>) -> Self {
        Self { suggestion: Some(suggestion.into()), ..self }
    }
}

fn describe(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a Boolean",
        Value::Number(_) => "a number",
        Value::Text(_) => "text",
        Value::List(_) => "a list",
        Value::Object(_) => "an object",
        Value::Opaque(_) => "an unknown value",
    }
}

struct Parser {
    kind: PolicyKind,
    expands: bool,
    notices: Vec<Notice>,
    /// Where the first statement without an action is. Only a key policy may have one.
    actionless: Option<usize>,
}

impl Parser {
    fn notice(&mut self, code: &'static str, message: String) {
        const MOST: usize = 50;
        let notice = Notice { code, message };
        if self.notices.len() < MOST && !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    /// Which of `names` a member is, in any letter case, unless it is already in `seen`.
    fn name(&mut self, member: &Member, names: &[&'static str], seen: &mut u16, of: &str) -> Parsed<&'static str> {
        let key = &*member.key;
        let Some((index, name)) = names.iter().enumerate().find(|(_, name)| name.eq_ignore_ascii_case(key)) else {
            let error = fault(member.key_at, format!("\"{}\" is not {of}.", display(key)));
            return Err(match crate::closest(key, names.iter().copied()) {
                Some(name) => error.suggest(format!("Did you mean \"{name}\"?")),
                None => error.suggest(format!("Expected one of {}.", names.join(", "))),
            });
        };
        if *seen & (1 << index) != 0 {
            return Err(fault(member.key_at, format!("\"{key}\" repeats \"{name}\".")).suggest("Keep one of them."));
        }
        *seen |= 1 << index;
        if key != *name {
            self.notice("spelling", format!("AWS refuses \"{key}\": write \"{name}\"."));
        }
        Ok(name)
    }

    fn top_level<'a>(&mut self, root: &'a Node) -> Parsed<(Option<Text>, &'a Node)> {
        let (mut id, mut body, mut unseen, mut seen) = (None, None, None, 0);
        for member in root.members() {
            if unseen_members(member).is_some() {
                unseen = Some(&member.node);
                continue;
            }
            match (self.name(member, &TOP_LEVEL, &mut seen, "an element of a policy")?, &member.node.value) {
                ("Statement", _) => body = Some(&member.node),
                ("Id", Value::Text(text) | Value::Number(text)) => id = Some(text.clone()),
                (_, Value::Text(_) | Value::Number(_) | Value::Opaque(_)) => {}
                (name, other) => {
                    return Err(fault(member.node.at, format!("{name} must be text, not {}.", describe(other))));
                }
            }
        }
        let missing = || fault(root.at, "The policy has no \"Statement\".").suggest("Add a list of statements.");
        Ok((id, body.or(unseen).ok_or_else(missing)?))
    }

    /// A policy is a key policy when its wrapper says so, or when all its actions are `kms:` ones.
    fn settle_standing(&mut self, statements: &mut [Statement]) -> Parsed<()> {
        let actions = || statements.iter().filter_map(|statement| statement.clause(&Target::Action));
        let could_be_key = matches!(self.kind, PolicyKind::Unstated | PolicyKind::Resource)
            && actions().all(|clause| {
                !clause.negated && clause.set.iter().all(|action| action.starts_with("kms:") || has_reference(action))
            });
        let shows_every_action = statements.iter().all(|statement| match statement.clause(&Target::Action) {
            Some(clause) => clause.entries.iter().all(|entry| entry.doubt.is_none()),
            None => !statement.has_unseen_members(),
        });
        let is_key = self.kind == PolicyKind::Key || (could_be_key && shows_every_action && actions().next().is_some());
        if let Some(at) = self.actionless.filter(|_| !is_key) {
            return Err(fault(at, "The statement has neither \"Action\" nor \"NotAction\"."));
        }
        if !is_key && !could_be_key {
            return Ok(());
        }
        for statement in statements.iter_mut().filter(|statement| !statement.shows_no_element()) {
            if statement.clause(&Target::Action).is_some() && statement.clause(&Target::Resource).is_some() {
                continue;
            }
            if is_key && !statement.has_unseen_members() {
                statement.standing = Standing::Inert;
                let message = format!("{} lacks Action or Resource, so KMS never applies it.", statement.title());
                self.notice("inert-statement", message);
            } else if statement.clause(&Target::Resource).is_none() {
                statement.standing = Standing::Unsure;
            }
        }
        Ok(())
    }
}

fn effect(node: &Node) -> Parsed<Effect> {
    let error = || fault(node.at, "Effect must be \"Allow\" or \"Deny\".");
    match &node.value {
        Value::Text(text) if &**text == "Allow" => Ok(Effect::Allow),
        Value::Text(text) if &**text == "Deny" => Ok(Effect::Deny),
        Value::Text(text) if has_reference(text) => Ok(Effect::Unseen(Unseen::named(Cause::Reference, text))),
        Value::Opaque(opaque) => Ok(Effect::Unseen(Unseen::of(opaque))),
        Value::Text(text) => Err(match crate::closest(text, ["Allow", "Deny"]) {
            Some(word) => error().suggest(format!("Did you mean \"{word}\"?")),
            None => error(),
        }),
        _ => Err(error()),
    }
}
