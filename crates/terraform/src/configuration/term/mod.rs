//! The evaluator's values. They keep the distinctions that Terraform makes and a [`Node`] does not.

mod convert;
mod forms;
mod guards;
mod json;
mod text;
mod unknown;
mod yaml;

use std::rc::Rc;

use policy_diff_source::limits::Size;
use policy_diff_source::{Member, Node, Span, Text, Unknown, Value};

use super::number::ExactNumber;
use super::types::{Computed, NoValue, TermType};
pub use forms::{Form, PossibleEntry};
pub use guards::MOST_LEAVES;
pub use json::from_node;
pub use text::TextBuilder;

const BYTES_PER_VALUE: usize = 64;

#[derive(Clone)]
pub struct HclTerm {
    pub content: TermContent,
    pub span: Span,
    /// The term holds a sensitive value in clear, or was computed from one.
    pub is_sensitive: bool,
    /// The value that this text is the JSON of.
    pub encodes: Option<Rc<HclTerm>>,
    is_known: bool,
    size: usize,
    depth: usize,
}

#[derive(Clone)]
pub enum TermContent {
    Null(TermType),
    Bool(bool),
    Number(ExactNumber),
    Text(Text),
    Sequence(SequenceKind, Rc<[HclTerm]>),
    /// A map if it has the type of its values, or else an object. Sorted by key.
    Mapping(Option<TermType>, Rc<[TermField]>),
    Unknown(Rc<UnknownTerm>),
}

#[derive(Clone, PartialEq)]
pub enum SequenceKind {
    Tuple,
    List(TermType),
    Set(TermType),
}

#[derive(Clone)]
pub struct TermField {
    pub name: Text,
    pub key: HclTerm,
    pub value: HclTerm,
}

#[derive(Clone)]
pub struct UnknownTerm {
    /// Equal only where Terraform's values are.
    pub identity: Unknown,
    pub of_type: TermType,
    /// What is known of the value as a policy reads it: exact except for order, repeats and the types of scalars.
    pub outline: Option<Node>,
    /// The members of a set whose order is unknown. Some may turn out to be equal.
    pub members: Option<Rc<[HclTerm]>>,
    /// The attributes of an object, each independent of changes to the others.
    pub attributes: Option<Rc<[TermField]>>,
    pub referent: Option<Referent>,
    pub form: Option<Form>,
    pub candidates: Option<Rc<Candidates>>,
}

/// What a value is in each of the files that an unknown path could name.
pub struct Candidates {
    /// The same value, but depending on the files' names and not on their contents.
    pub call: HclTerm,
    /// `None` where a file lacks the value.
    pub values: Rc<[Option<Node>]>,
    /// If false, `values` are the files' texts.
    pub are_decoded: bool,
}

/// What a reference names. Each number is an index into the evaluator's list of instances.
#[derive(Clone, Copy)]
pub enum Referent {
    Instance(usize),
    /// The instances of a block whose keys are unknown: the first, and how many.
    Instances(usize, usize),
    /// A block that is not in the input, which may have any number of instances.
    Undeclared(usize),
}

impl HclTerm {
    pub fn new(content: TermContent, span: Span) -> Self {
        let (size, depth) = match &content {
            TermContent::Text(text) => (1 + text.len() / BYTES_PER_VALUE, 0),
            TermContent::Null(of)
            | TermContent::Mapping(Some(of), _)
            | TermContent::Sequence(SequenceKind::List(of) | SequenceKind::Set(of), _) => of.extent(),
            TermContent::Unknown(unknown) => {
                let (size, depth) = unknown.of_type.extent();
                let outline = unknown.outline.as_ref().map(Size::of);
                outline.map_or((size, depth), |outline| (size + outline.values, depth.max(outline.depth)))
            }
            _ => (1, 0),
        };
        let is_known = !matches!(content, TermContent::Unknown(_));
        let mut term =
            Self { content: content.clone(), span, is_sensitive: false, encodes: None, is_known, size, depth };
        match &content {
            TermContent::Sequence(_, items) => items.iter().for_each(|item| term.include(item)),
            TermContent::Mapping(_, fields) => fields.iter().for_each(|field| {
                term.size += field.key.size - 1;
                term.is_sensitive |= field.key.is_sensitive;
                term.include(&field.value);
            }),
            _ => {}
        }
        term
    }

    fn include(&mut self, part: &Self) {
        self.size = self.size.saturating_add(part.size);
        self.depth = self.depth.max(part.depth + 1);
        self.is_known &= part.is_known;
        self.is_sensitive |= part.is_sensitive;
    }

    pub fn null(span: Span) -> Self {
        Self::new(TermContent::Null(TermType::Any), span)
    }

    pub fn bool(truth: bool, span: Span) -> Self {
        Self::new(TermContent::Bool(truth), span)
    }

    pub fn number(number: ExactNumber, span: Span) -> Self {
        Self::new(TermContent::Number(number), span)
    }

    pub fn count(count: usize, span: Span) -> Self {
        Self::number(ExactNumber::whole(count.try_into().unwrap_or(i64::MAX)), span)
    }

    pub fn sequence(kind: SequenceKind, items: impl IntoIterator<Item = Self>, span: Span) -> Self {
        Self::new(TermContent::Sequence(kind, items.into_iter().collect()), span)
    }

    pub fn tuple(items: impl IntoIterator<Item = Self>, span: Span) -> Self {
        Self::sequence(SequenceKind::Tuple, items, span)
    }

    pub fn strings(items: impl IntoIterator<Item = Self>, span: Span) -> Self {
        Self::sequence(SequenceKind::List(TermType::String), items, span)
    }

    /// Of two fields with one name, the later counts.
    pub fn mapping(of: Option<TermType>, fields: impl IntoIterator<Item = TermField>, span: Span) -> Self {
        let mut fields: Vec<_> = fields.into_iter().collect();
        fields.reverse();
        tiny_sort::stable::sort_by(&mut fields, |one, other| one.name.cmp(&other.name));
        fields.dedup_by(|one, other| one.name == other.name);
        Self::new(TermContent::Mapping(of, fields.into()), span)
    }

    pub fn object(fields: impl IntoIterator<Item = TermField>, span: Span) -> Self {
        Self::mapping(None, fields, span)
    }

    /// The budget that a walk over the term costs.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Whether no part of the term is unknown.
    pub fn is_known(&self) -> bool {
        self.is_known
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, TermContent::Null(_))
    }

    pub fn is_set(&self) -> bool {
        matches!(self.content, TermContent::Sequence(SequenceKind::Set(_), _))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let TermContent::Text(text) = &self.content { Some(text) } else { None }
    }

    /// Why an operation that wants another kind of value has no result.
    pub fn mismatch(&self) -> NoValue {
        if self.as_unknown().is_some() { NoValue::Unknown } else { NoValue::Invalid }
    }

    pub fn items(&self) -> Computed<&[Self]> {
        if let TermContent::Sequence(_, items) = &self.content { Ok(items) } else { Err(self.mismatch()) }
    }

    pub fn fields(&self) -> Computed<&[TermField]> {
        if let TermContent::Mapping(_, fields) = &self.content { Ok(fields) } else { Err(self.mismatch()) }
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        let fields = self.fields().ok()?;
        fields.binary_search_by(|field| (*field.name).cmp(name)).ok().map(|place| &fields[place].value)
    }

    pub fn of_type(&self) -> TermType {
        match &self.content {
            TermContent::Null(of) => of.clone(),
            TermContent::Bool(_) => TermType::Bool,
            TermContent::Number(_) => TermType::Number,
            TermContent::Text(_) => TermType::String,
            TermContent::Sequence(SequenceKind::Tuple, items) => {
                TermType::Tuple(items.iter().map(Self::of_type).collect())
            }
            TermContent::Sequence(SequenceKind::List(of), _) => TermType::list(of.clone()),
            TermContent::Sequence(SequenceKind::Set(of), _) => TermType::Set(of.clone().into()),
            TermContent::Mapping(Some(of), _) => TermType::Map(of.clone().into()),
            TermContent::Mapping(None, fields) => {
                TermType::Object(fields.iter().map(|field| (field.name.clone(), field.value.of_type())).collect())
            }
            TermContent::Unknown(unknown) => unknown.of_type.clone(),
        }
    }

    pub fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    pub fn sensitive_if(mut self, is_sensitive: bool) -> Self {
        self.is_sensitive |= is_sensitive;
        self
    }

    /// Marks each part too, so that the mark stays on whatever is taken out of it.
    pub fn wholly_sensitive(&self) -> Self {
        let field = |field: &TermField| TermField {
            key: field.key.wholly_sensitive(),
            ..field.with(field.value.wholly_sensitive())
        };
        let content = match &self.content {
            TermContent::Sequence(kind, items) => {
                TermContent::Sequence(kind.clone(), items.iter().map(Self::wholly_sensitive).collect())
            }
            TermContent::Mapping(of, fields) => TermContent::Mapping(of.clone(), fields.iter().map(field).collect()),
            other => other.clone(),
        };
        Self { content, is_sensitive: true, ..self.clone() }
    }

    /// The value as a resource gets it. The JSON of an object becomes that object, so that its parts keep their spans.
    pub fn node(&self) -> Node {
        self.node_with(true)
    }

    /// Like [`Self::node`], but JSON stays text.
    pub fn text_node(&self) -> Node {
        self.node_with(false)
    }

    fn node_with(&self, decodes: bool) -> Node {
        if let Some(source) = self.encodes.as_ref().filter(|_| decodes).map(|source| source.node_with(false))
            && source.is_object()
        {
            return source;
        }
        let value = match &self.content {
            TermContent::Null(_) => Value::Null,
            TermContent::Bool(truth) => Value::Bool(*truth),
            TermContent::Number(number) => Value::Number(number.to_string().into()),
            TermContent::Text(text) => Value::Text(text.clone()),
            TermContent::Sequence(_, items) => Value::List(items.iter().map(|item| item.node_with(decodes)).collect()),
            TermContent::Mapping(_, fields) => {
                let member = |field: &TermField| Member {
                    key: Node::text(field.name.clone(), field.key.span),
                    node: field.value.node_with(decodes),
                };
                let mut members: Vec<_> = fields.iter().map(member).collect();
                tiny_sort::stable::sort_by_key(&mut members, |member| member.key.span);
                Value::Object(members.into())
            }
            TermContent::Unknown(unknown) => {
                return unknown.outline.clone().unwrap_or_else(|| unknown.identity.at(self.span));
            }
        };
        Node::new(value, self.span)
    }
}

impl TermField {
    pub fn new(name: &str, value: HclTerm) -> Self {
        Self::at(name, value.span, value)
    }

    pub fn at(name: &str, span: Span, value: HclTerm) -> Self {
        let name = Text::from(name);
        Self { key: HclTerm::new(TermContent::Text(name.clone()), span), name, value }
    }

    pub fn keyed(key: &HclTerm, value: HclTerm) -> Computed<Self> {
        Ok(Self { name: key.to_text()?, key: key.convert(&TermType::String)?, value })
    }

    pub fn with(&self, value: HclTerm) -> Self {
        Self { name: self.name.clone(), key: self.key.clone(), value }
    }
}

impl Referent {
    pub fn is_one(self) -> bool {
        matches!(self, Self::Instance(_))
    }
}
