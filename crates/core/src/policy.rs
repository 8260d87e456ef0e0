//! A policy as statements, each a conjunction of clauses over lists of entries.

use std::rc::Rc;

use policy_diff_report::Cause;
use policy_diff_source::{Guard, Node, Span, Text, Unknown, Value};

use crate::normal;
use crate::operator::Operator;
use crate::text_set::TextSet;
use crate::unknown::UnknownText;

/// A boundary, an organisation's Denies, and the Allows at its root, five levels of units and an account.
pub const MAX_CAPS: u8 = 9;

#[derive(Clone, Debug)]
pub struct Policy {
    pub version: Version,
    pub id: Option<Text>,
    pub statements: Vec<Statement>,
    /// `Statement` was a list, not one object.
    pub is_list: bool,
    pub notices: Vec<GrammarNotice>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Version {
    /// `2012-10-17`, which expands `${…}`.
    Current,
    /// `2008-10-17`.
    Old,
    /// A whole policy without one, which acts as `2008-10-17`.
    Missing,
    /// A fragment, or a document whose `Version` a plan hides.
    NotShown,
    /// Text that IAM does not define, or an unknown value.
    Other(Rc<UnknownText>),
}

/// Something that reads unambiguously, but that AWS refuses or that is likely a mistake.
#[derive(Clone, Debug, PartialEq)]
pub struct GrammarNotice {
    pub code: &'static str,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub sid: Option<Text>,
    pub effect: Effect,
    /// In the author's order. The statement matches when all of them do.
    pub clauses: Vec<Clause>,
    pub applicability: Applicability,
    /// Where policies are judged under their caps: which cap it is in, below [`MAX_CAPS`]. A request is then allowed
    /// only if each cap has an Allow for it too.
    pub cap: Option<u8>,
    /// Its position in its document, from 1.
    pub number: usize,
    /// The name of the inline or attached policy that holds it.
    pub document: Option<Text>,
    /// Its member names as written, in order.
    pub members: Vec<Text>,
    pub has_empty_condition: bool,
    /// One statement, even if all its members are hidden.
    pub is_single: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Allow,
    Deny,
    Unknown(Rc<UnknownText>),
}

/// KMS stores a statement that lacks `Action` or `Resource`, and never applies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Applicability {
    Applies,
    Inert,
    /// Too much is hidden to tell.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub target: Target,
    /// `NotAction`, `NotResource` or `NotPrincipal`. A condition's negation is in its operator.
    pub negated: bool,
    /// In the author's order.
    pub entries: Vec<Entry>,
    /// The entries' normal spellings, each once.
    pub set: TextSet,
    /// Which of its values were written as lists, a bit for each principal type.
    pub lists: u8,
    /// For tests that a choice may leave out: all that it could hold. A request that passes those passes it.
    pub strictest: Option<Rc<[Clause]>>,
    /// Of its value.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Principal,
    Action,
    Resource,
    Condition(Test),
    /// Members of a statement, which may be any element.
    Members(Rc<UnknownText>),
    /// Operators or keys of a condition.
    Tests(Rc<UnknownText>),
    /// The statement exists only where this holds.
    When(Rc<When>),
}

/// Its wording does not count in equality.
#[derive(Debug)]
pub struct When {
    pub guard: Guard,
    pub shown: Text,
}

/// One key under one operator. Its spelling does not count in equality.
#[derive(Clone, Debug)]
pub struct Test {
    pub operator: Operator,
    /// In lower case, with a symbol for each unknown.
    pub key: Text,
    pub written_operator: Text,
    pub written_key: Text,
    /// The key, or else the operator, if it is not wholly known.
    pub unknown: Option<Rc<UnknownText>>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// For a person. An unknown in it may look like a policy variable, so code reads [`Entry::symbolic`].
    pub written: Text,
    /// Equal for entries that mean the same. `${…}` in it is always a variable, whatever the `Version`.
    /// A principal's is `*`, or its type, a colon and its id.
    pub normal: Text,
    pub notation: Notation,
    /// Set exactly when `normal` holds a symbol.
    pub unknown: Option<Rc<UnknownText>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Quoted,
    /// A bare number or Boolean.
    Unquoted,
    /// The `"*"` that stands for a whole principal element.
    BareStar,
    /// A label for items that the input does not show.
    Placeholder,
}

impl PartialEq for When {
    fn eq(&self, other: &Self) -> bool {
        self.guard == other.guard
    }
}

impl Eq for When {}

impl std::hash::Hash for When {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.guard.hash(state);
    }
}

impl PartialEq for Test {
    fn eq(&self, other: &Self) -> bool {
        self.operator == other.operator && self.key == other.key
    }
}

impl Eq for Test {}

impl std::hash::Hash for Test {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (&self.operator, &self.key).hash(state);
    }
}

impl Target {
    /// `None` for a value whose meaning is not known.
    fn normal(&self, symbolic: &Text, expands: bool) -> Option<Text> {
        match self {
            Self::Action => Some(normal::action(symbolic)),
            Self::Resource => Some(normal::resource(symbolic, expands)),
            Self::Condition(test) => normal::condition_value(&test.operator.family, symbolic, expands),
            Self::Principal | Self::Members(_) | Self::Tests(_) | Self::When(_) => Some(symbolic.clone()),
        }
    }

    fn unknown(&self) -> Option<&UnknownText> {
        match self {
            Self::Members(unknown) | Self::Tests(unknown) => Some(unknown),
            Self::Condition(test) => test.unknown.as_deref(),
            Self::Principal | Self::Action | Self::Resource | Self::When(_) => None,
        }
    }
}

impl Test {
    /// From its normal spelling, symbols included. It serves to ask questions.
    pub fn of(operator: &str, key: &str) -> Self {
        let written_operator = operator.into();
        Self {
            operator: Operator::parse(&written_operator),
            key: key.to_ascii_lowercase().into(),
            written_operator,
            written_key: key.into(),
            unknown: None,
        }
    }

    pub fn new(operator: &Node, key: &Node) -> Self {
        let (unknown_operator, unknown_key) = (UnknownText::of(operator), UnknownText::of(key));
        let (written_operator, written_key) = (operator.shown(), key.shown());
        Self {
            operator: Operator::parse(unknown_operator.as_ref().map_or(&written_operator, |text| &text.symbolic)),
            key: unknown_key.as_ref().map_or(&written_key, |text| &text.symbolic).to_ascii_lowercase().into(),
            written_operator,
            written_key,
            unknown: unknown_key.or(unknown_operator),
        }
    }
}

impl Entry {
    /// `expands` says whether `${…}` is a variable in the document that holds it.
    pub fn new(target: &Target, node: &Node, expands: bool) -> Self {
        let mut unknown = UnknownText::of(node);
        let written = unknown.as_ref().map_or_else(|| node.shown(), |text| text.shown.clone());
        let symbolic = unknown.as_ref().map_or(&written, |text| &text.symbolic);
        let normal = target.normal(symbolic, expands);
        let normal = normal.unwrap_or_else(|| unknown.insert(UnknownText::unreadable(&written)).symbolic.clone());
        let notation = match &node.value {
            Value::Number(_) | Value::Bool(_) => Notation::Unquoted,
            Value::Unknown(unknown) if !unknown.is_expression() => Notation::Placeholder,
            _ => Notation::Quoted,
        };
        Self { written, normal, notation, unknown, span: node.span }
    }

    /// As written, but with a symbol for each unknown.
    pub fn symbolic(&self) -> &Text {
        self.unknown.as_ref().map_or(&self.written, |text| &text.symbolic)
    }

    pub fn unknowns(&self) -> &[Unknown] {
        self.unknown.as_ref().map_or(&[], |text| &text.unknowns)
    }

    /// Why its meaning is not known.
    pub fn unknown_cause(&self) -> Option<Cause> {
        self.unknown.as_ref().map(|text| text.cause)
    }
}

fn normal_set(entries: &[Entry]) -> TextSet {
    entries.iter().map(|entry| entry.normal.clone()).collect()
}

impl Clause {
    pub fn new(target: Target, negated: bool, entries: Vec<Entry>) -> Self {
        Self { target, negated, set: normal_set(&entries), entries, lists: 0, strictest: None, span: Span::BUILT_IN }
    }

    /// A positive clause over values in their normal spelling, symbols included. It serves to ask questions.
    pub fn of<'a>(target: Target, values: impl IntoIterator<Item = &'a str>) -> Self {
        let entry = |value: &str| {
            let written = Text::from(value);
            let normal = target.normal(&written, true).unwrap_or_else(|| written.clone());
            Entry { written, normal, notation: Notation::Quoted, unknown: None, span: Span::BUILT_IN }
        };
        let entries = values.into_iter().map(entry).collect();
        Self::new(target, false, entries)
    }

    pub fn when(guard: Guard) -> Self {
        let (span, shown) = (guard.span(), guard.words());
        Self { span, ..Self::new(Target::When(Rc::new(When { guard, shown })), false, Vec::new()) }
    }

    pub fn as_guard(&self) -> Option<&Guard> {
        if let Target::When(when) = &self.target { Some(&when.guard) } else { None }
    }

    pub fn key_unknowns(&self) -> &[Unknown] {
        self.symbolic_key().map_or(&[], |key| &key.unknowns)
    }

    pub fn refresh_set(&mut self) {
        self.set = normal_set(&self.entries);
    }

    pub fn contains(&self, normal: &str) -> bool {
        self.set.contains(normal)
    }

    /// Listing more values makes it match less.
    pub fn excludes(&self) -> bool {
        self.negated || matches!(&self.target, Target::Condition(test) if test.operator.negated)
    }

    /// The element's name in a policy.
    pub fn element(&self) -> &'static str {
        match (&self.target, self.negated) {
            (Target::Principal, false) => "Principal",
            (Target::Principal, true) => "NotPrincipal",
            (Target::Action, false) => "Action",
            (Target::Action, true) => "NotAction",
            (Target::Resource, false) => "Resource",
            (Target::Resource, true) => "NotResource",
            (Target::Condition(_) | Target::Tests(_), _) => "Condition",
            (Target::When(_), _) => "When",
            (Target::Members(_), _) => "",
        }
    }

    /// The key of a known operator, if it has an expression in it, as `${issuer}:sub` does.
    pub fn symbolic_key(&self) -> Option<&UnknownText> {
        let Target::Condition(test) = &self.target else { return None };
        test.unknown.as_deref().filter(|key| key.cause == Cause::Reference && test.operator.is_known())
    }

    /// Nothing is known of what it tests.
    pub fn is_opaque(&self) -> bool {
        self.unknown_cause().is_some() && self.symbolic_key().is_none()
    }

    /// Why the clause as a whole cannot be evaluated.
    pub fn unknown_cause(&self) -> Option<Cause> {
        let is_undefined = matches!(&self.target, Target::Condition(test) if !test.operator.is_known());
        self.target.unknown().map(|unknown| unknown.cause).or(is_undefined.then_some(Cause::Unreadable))
    }
}

impl Statement {
    pub fn new(effect: Effect, clauses: Vec<Clause>) -> Self {
        Self {
            sid: None,
            effect,
            clauses,
            applicability: Applicability::Applies,
            cap: None,
            number: 1,
            document: None,
            members: Vec::new(),
            has_empty_condition: false,
            is_single: true,
            span: Span::BUILT_IN,
        }
    }

    /// Stands for any number of statements that the input does not show.
    pub fn unknown(unknown: Rc<UnknownText>, span: Span) -> Self {
        let members = Clause { span, ..Clause::new(Target::Members(unknown.clone()), false, Vec::new()) };
        Self { span, is_single: false, ..Self::new(Effect::Unknown(unknown), vec![members]) }
    }

    /// Matches no request.
    pub fn inert(cap: Option<u8>) -> Self {
        Self { applicability: Applicability::Inert, cap, ..Self::new(Effect::Allow, Vec::new()) }
    }

    pub fn is_unknown(&self) -> bool {
        !self.is_single
    }

    /// `None` for one that always exists.
    pub fn guard(&self) -> Option<&Guard> {
        self.clauses.last()?.as_guard()
    }

    /// The same, existing exactly where this guard holds.
    pub fn guarded_by(mut self, guard: Guard) -> Self {
        let guard = guard.on_failure(self.effect == Effect::Deny);
        self.clauses.pop_if(|last| last.as_guard().is_some());
        self.clauses.extend((!guard.is_always()).then(|| Clause::when(guard)));
        self
    }

    pub fn clause(&self, target: &Target) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.target == *target)
    }

    pub fn has_unknown_members(&self) -> bool {
        self.clauses.iter().any(|clause| matches!(clause.target, Target::Members(_)))
    }

    /// The cause of everything in it that cannot be evaluated.
    pub fn unknown_causes(&self) -> impl Iterator<Item = Cause> {
        let of_effect = if let Effect::Unknown(unknown) = &self.effect { Some(unknown.cause) } else { None };
        let of_applicability = (self.applicability == Applicability::Unknown).then_some(Cause::HiddenByPlan);
        let of_clauses = self.clauses.iter().flat_map(|clause| {
            clause.unknown_cause().into_iter().chain(clause.entries.iter().filter_map(|entry| entry.unknown_cause()))
        });
        of_effect.into_iter().chain(of_clauses).chain(of_applicability)
    }

    pub fn unknowns(&self) -> impl Iterator<Item = &Unknown> {
        let of_effect = if let Effect::Unknown(unknown) = &self.effect { Some(&**unknown) } else { None };
        let of_targets = self.clauses.iter().filter_map(|clause| clause.target.unknown());
        let of_entries = self.clauses.iter().flat_map(|clause| &clause.entries).flat_map(Entry::unknowns);
        of_effect.into_iter().chain(of_targets).flat_map(|text| &text.unknowns).chain(of_entries)
    }

    /// `Statement "S3"`, or `Statement 2` without a Sid.
    pub fn title(&self) -> String {
        format!("Statement {}", self.label())
    }

    /// `Deny statement "TLSOnly" of guard`.
    pub fn place(&self) -> String {
        let kind = match self.effect {
            Effect::Allow => "Allow statement",
            Effect::Deny => "Deny statement",
            Effect::Unknown(_) => "Statement",
        };
        let document = self.document.as_ref().map(|name| format!(" of {name}")).unwrap_or_default();
        format!("{kind} {}{document}", self.label())
    }

    fn label(&self) -> String {
        match self.sid.as_deref() {
            Some(sid) if !sid.is_empty() => format!("\"{sid}\""),
            _ => self.number.to_string(),
        }
    }
}

impl Effect {
    pub fn label(&self) -> &str {
        match self {
            Self::Allow => "Allow",
            Self::Deny => "Deny",
            Self::Unknown(unknown) => &unknown.shown,
        }
    }
}

impl Version {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Current => Some("2012-10-17"),
            Self::Old => Some("2008-10-17"),
            Self::Other(text) => Some(&text.shown),
            Self::Missing | Self::NotShown => None,
        }
    }

    /// Whether `${…}` is a variable. `None` when the document does not say.
    pub fn expands(&self) -> Option<bool> {
        match self {
            Self::Current | Self::Other(_) => Some(true),
            Self::Old | Self::Missing => Some(false),
            Self::NotShown => None,
        }
    }
}
