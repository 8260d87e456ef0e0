//! A policy as statements, each a conjunction of clauses over lists of entries.

use policy_diff_report::Cause;

use crate::normal::normal_value;
use crate::operator::Operator;
use crate::text_set::TextSet;
use crate::value::{Opaque, OpaqueKind, Text, display, has_reference, reference};

#[derive(Clone, Debug)]
pub struct Policy {
    pub version: Version,
    pub id: Option<Text>,
    pub statements: Vec<Statement>,
    /// `Statement` was a list, not one object.
    pub is_list: bool,
    pub notices: Vec<Notice>,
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
    Other(Text),
}

/// Something that reads unambiguously, but that AWS refuses or that is likely a mistake.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub code: &'static str,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub sid: Option<Text>,
    pub effect: Effect,
    /// In the author's order. The statement matches when all of them do.
    pub clauses: Vec<Clause>,
    pub standing: Standing,
    /// Its position in its document, from 1.
    pub number: usize,
    /// The name of the inline or attached policy that holds it.
    pub document: Option<Text>,
    /// Its member names as written, in order.
    pub members: Vec<Text>,
    pub has_empty_condition: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Allow,
    Deny,
    Unseen(Unseen),
}

/// KMS stores a statement that lacks `Action` or `Resource`, and never applies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Standing {
    Applies,
    Inert,
    /// Too much is hidden to tell.
    Unsure,
}

/// A piece of a statement that the input does not show.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unseen {
    pub cause: Cause,
    /// A reference that is equal exactly when the pieces are.
    pub name: Text,
    /// What a person is shown in its place.
    pub label: Text,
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
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Principal,
    Action,
    Resource,
    Condition(Test),
    /// Members of a statement, which may be any element.
    Members(Unseen),
    /// Operators or keys of a condition.
    Tests(Unseen),
}

/// One key under one operator. Its spelling does not count in equality.
#[derive(Clone, Debug)]
pub struct Test {
    pub operator: Operator,
    /// In lower case.
    pub key: Text,
    pub written_operator: Text,
    pub written_key: Text,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub written: Text,
    /// Equal for entries that mean the same. `${…}` in it is always a variable, whatever the `Version`.
    /// A principal's is `*`, or its type, a colon and its id.
    pub normal: Text,
    pub form: Form,
    /// Why its meaning is not known. Set exactly when `normal` holds a reference.
    pub doubt: Option<Cause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Quoted,
    /// A bare number or Boolean.
    Unquoted,
    /// The `"*"` that stands for a whole principal element.
    BareStar,
    /// A label for items that the input does not show.
    Placeholder,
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

impl Test {
    pub fn new(operator: Text, key: Text) -> Self {
        let key_folded = crate::fold(&key).into();
        Self { operator: Operator::parse(&operator), key: key_folded, written_operator: operator, written_key: key }
    }
}

impl Unseen {
    pub fn of(opaque: &Opaque) -> Self {
        let (cause, label) = match opaque.kind {
            OpaqueKind::Reference => return Self::named(Cause::Reference, &opaque.name),
            OpaqueKind::Elided => (Cause::HiddenByPlan, "(unchanged, hidden by the plan)".into()),
            OpaqueKind::Cut => (Cause::HiddenByPlan, "(outside the pasted lines)".into()),
            OpaqueKind::AfterApply => (Cause::AfterApply, "(known after apply)".into()),
            OpaqueKind::Sensitive => (Cause::Sensitive, "(sensitive)".into()),
            OpaqueKind::ManagedPolicy => {
                (Cause::MissingDocument, format!("(the document of {})", display(&opaque.name)))
            }
        };
        Self { cause, name: reference(&format!("{:?} {}", opaque.kind, opaque.name)).into(), label: label.into() }
    }

    pub fn named(cause: Cause, name: &str) -> Self {
        let name: Text = if has_reference(name) { name.into() } else { reference(name).into() };
        Self { cause, label: name.clone(), name }
    }
}

impl Entry {
    /// `expands` says whether `${…}` is a variable in the document that holds it.
    pub fn new(target: &Target, written: Text, form: Form, expands: bool) -> Self {
        let normal = normal_value(target, &written, expands);
        let cause = if has_reference(&written) { Cause::Reference } else { Cause::Unreadable };
        Self { doubt: has_reference(&normal).then_some(cause), written, normal, form }
    }

    pub fn unseen(unseen: Unseen) -> Self {
        let form = if unseen.cause == Cause::Reference { Form::Quoted } else { Form::Placeholder };
        Self { written: unseen.label, normal: unseen.name, form, doubt: Some(unseen.cause) }
    }
}

fn normal_set(entries: &[Entry]) -> TextSet {
    entries.iter().map(|entry| entry.normal.clone()).collect()
}

impl Clause {
    pub fn new(target: Target, negated: bool, entries: Vec<Entry>) -> Self {
        Self { target, negated, set: normal_set(&entries), entries, lists: 0 }
    }

    /// A positive clause over values as a policy would write them. A principal is `*` or `AWS:arn…`.
    pub fn of<'a>(target: Target, values: impl IntoIterator<Item = &'a str>) -> Self {
        let entries = values.into_iter().map(|value| Entry::new(&target, value.into(), Form::Quoted, true)).collect();
        Self::new(target, false, entries)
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
            (Target::Members(_), _) => "",
        }
    }

    /// Why the clause as a whole cannot be evaluated.
    pub fn doubt(&self) -> Option<Cause> {
        match &self.target {
            Target::Members(unseen) | Target::Tests(unseen) => Some(unseen.cause),
            Target::Condition(test) if !test.operator.is_known() => Some(Cause::Unreadable),
            Target::Condition(test) if has_reference(&test.key) => Some(Cause::Reference),
            _ => None,
        }
    }
}

impl Statement {
    pub fn new(effect: Effect, clauses: Vec<Clause>) -> Self {
        Self {
            sid: None,
            effect,
            clauses,
            standing: Standing::Applies,
            number: 1,
            document: None,
            members: Vec::new(),
            has_empty_condition: false,
        }
    }

    /// Stands for any number of statements that the input does not show.
    pub fn unseen(unseen: Unseen) -> Self {
        Self::new(Effect::Unseen(unseen.clone()), vec![Clause::new(Target::Members(unseen), false, Vec::new())])
    }

    pub fn is_unseen(&self) -> bool {
        self.sid.is_none() && self.shows_no_element()
    }

    /// Nothing of it is visible but, perhaps, its `Sid`.
    pub fn shows_no_element(&self) -> bool {
        matches!(self.effect, Effect::Unseen(_))
            && self.clauses.iter().all(|clause| matches!(clause.target, Target::Members(_)))
    }

    pub fn clause(&self, target: &Target) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.target == *target)
    }

    pub fn has_unseen_members(&self) -> bool {
        self.clauses.iter().any(|clause| matches!(clause.target, Target::Members(_)))
    }

    /// The cause of everything in it that cannot be evaluated.
    pub fn doubts(&self) -> impl Iterator<Item = Cause> {
        let of_effect = if let Effect::Unseen(unseen) = &self.effect { Some(unseen.cause) } else { None };
        let of_standing = (self.standing == Standing::Unsure).then_some(Cause::HiddenByPlan);
        let of_clauses = self
            .clauses
            .iter()
            .flat_map(|clause| clause.doubt().into_iter().chain(clause.entries.iter().filter_map(|entry| entry.doubt)));
        of_effect.into_iter().chain(of_clauses).chain(of_standing)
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
            Effect::Unseen(_) => "Statement",
        };
        let document = self.document.as_ref().map(|name| format!(" of {}", display(name))).unwrap_or_default();
        format!("{kind} {}{document}", self.label())
    }

    fn label(&self) -> String {
        match self.sid.as_deref() {
            Some(sid) if !sid.is_empty() => format!("\"{}\"", display(sid)),
            _ => self.number.to_string(),
        }
    }
}

impl Effect {
    pub fn label(&self) -> &str {
        match self {
            Self::Allow => "Allow",
            Self::Deny => "Deny",
            Self::Unseen(unseen) => &unseen.label,
        }
    }
}

impl Version {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Current => Some("2012-10-17"),
            Self::Old => Some("2008-10-17"),
            Self::Other(text) => Some(text),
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
