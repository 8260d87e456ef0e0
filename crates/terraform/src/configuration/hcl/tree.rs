//! The syntax tree.

use std::ops::Range;

/// A part of the tree.
pub trait Written {
    /// Its bytes in the text that was parsed.
    fn range(&self) -> Range<usize>;
}

#[derive(Default)]
pub struct Body {
    pub lines: Vec<Structure>,
}

pub enum Structure {
    Attribute(Attribute),
    Block(Block),
}

pub struct Attribute {
    pub key: String,
    pub key_range: Range<usize>,
    pub value: Expression,
}

pub struct Block {
    pub ident: String,
    pub labels: Vec<String>,
    pub body: Body,
    pub range: Range<usize>,
}

pub struct Expression {
    pub syntax: Syntax,
    pub range: Range<usize>,
}

pub enum Syntax {
    Null,
    Bool(bool),
    /// As written, with its sign.
    Number(String),
    /// A quoted text with no `${ }` or `%{ }`, or a name that is an object's key.
    String(String),
    Array(Vec<Expression>),
    Object(Vec<ObjectEntry>),
    Template(Vec<Element>, Quoting),
    Parenthesis(Box<Expression>),
    Variable(String),
    Traversal(Box<Expression>, Vec<TraversalOperator>),
    Conditional(Box<Conditional>),
    Call(Box<Call>),
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    For(Box<Comprehension>),
}

pub struct ObjectEntry {
    pub key: Expression,
    pub value: Expression,
}

pub enum TraversalOperator {
    GetAttr(String),
    Index(Expression),
    /// `.0`
    LegacyIndex(u64),
    /// `.*`
    AttrSplat,
    /// `[*]`
    FullSplat,
}

pub struct Conditional {
    pub condition: Expression,
    pub yes: Expression,
    pub no: Expression,
}

pub struct Call {
    /// With its namespaces, joined by `::`.
    pub name: String,
    pub arguments: Vec<Expression>,
    /// The last argument is followed by `...`.
    pub expands: bool,
}

/// `for key, value in collection`
pub struct LoopHead {
    pub key: Option<String>,
    pub value: String,
    pub collection: Expression,
}

pub struct Comprehension {
    pub head: LoopHead,
    /// `None` if it makes a list.
    pub key: Option<Expression>,
    pub value: Expression,
    pub grouping: bool,
    pub condition: Option<Expression>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Quoted,
    /// A heredoc that keeps its margin, or a template's file.
    Heredoc,
    Indented,
}

/// One piece of a template.
pub struct Element {
    pub kind: ElementKind,
    pub range: Range<usize>,
}

pub enum ElementKind {
    Literal,
    Interpolation(Expression, Strip),
    /// Its branches are the `if`, and then any `else`.
    If(Expression, Directive),
    /// It has one branch.
    For(Box<LoopHead>, Directive),
}

pub struct Directive {
    /// Each with the marker that opens it.
    pub branches: Vec<(Strip, Vec<Element>)>,
    pub end: Strip,
}

/// On which sides a marker has a `~`.
#[derive(Clone, Copy)]
pub struct Strip {
    pub before: bool,
    pub after: bool,
}

impl Body {
    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.lines.iter().filter_map(Structure::as_attribute)
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.lines.iter().filter_map(Structure::as_block)
    }

    pub fn get_blocks(&self, ident: &'static str) -> impl Iterator<Item = &Block> {
        self.blocks().filter(move |block| block.ident == ident)
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        self.lines.iter_mut().filter_map(|line| match line {
            Structure::Block(block) => Some(block),
            Structure::Attribute(_) => None,
        })
    }

    pub fn has_attribute(&self, key: &str) -> bool {
        self.attributes().any(|attribute| attribute.key == key)
    }

    /// Visits every expression in it, in the order written.
    pub fn walk(&self, visit: &mut dyn FnMut(&Expression)) {
        for line in &self.lines {
            match line {
                Structure::Attribute(attribute) => attribute.value.walk(visit),
                Structure::Block(block) => block.body.walk(visit),
            }
        }
    }
}

impl Structure {
    pub fn as_attribute(&self) -> Option<&Attribute> {
        if let Self::Attribute(attribute) = self { Some(attribute) } else { None }
    }

    pub fn as_block(&self) -> Option<&Block> {
        if let Self::Block(block) = self { Some(block) } else { None }
    }
}

impl Expression {
    pub fn as_str(&self) -> Option<&str> {
        if let Syntax::String(text) = &self.syntax { Some(text) } else { None }
    }

    pub fn as_variable(&self) -> Option<&str> {
        if let Syntax::Variable(name) = &self.syntax { Some(name) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Self]> {
        if let Syntax::Array(items) = &self.syntax { Some(items) } else { None }
    }

    pub fn as_object(&self) -> Option<&[ObjectEntry]> {
        if let Syntax::Object(entries) = &self.syntax { Some(entries) } else { None }
    }

    /// Its arguments, if it calls this function.
    pub fn as_call_of(&self, name: &str) -> Option<&[Self]> {
        match &self.syntax {
            Syntax::Call(call) if call.name == name => Some(&call.arguments),
            _ => None,
        }
    }

    /// What it starts from, and the steps that it takes from there, if any.
    pub fn root_and_steps(&self) -> (&Self, &[TraversalOperator]) {
        if let Syntax::Traversal(root, steps) = &self.syntax { (root, steps) } else { (self, &[]) }
    }

    /// Visits it, and then every expression in it, in the order written.
    pub fn walk(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        let inner: Vec<&Self> = match &self.syntax {
            Syntax::Null | Syntax::Bool(_) | Syntax::Number(_) | Syntax::String(_) | Syntax::Variable(_) => return,
            Syntax::Template(elements, _) => return walk_template(elements, visit),
            Syntax::Array(items) => items.iter().collect(),
            Syntax::Call(call) => call.arguments.iter().collect(),
            Syntax::Binary(_, operands) => operands.iter().collect(),
            Syntax::Parenthesis(inner) | Syntax::Unary(_, inner) => vec![inner],
            Syntax::Conditional(choice) => vec![&choice.condition, &choice.yes, &choice.no],
            Syntax::Object(entries) => {
                return entries.iter().for_each(|entry| {
                    entry.key.walk(visit);
                    entry.value.walk(visit);
                });
            }
            Syntax::Traversal(root, steps) => {
                root.walk(visit);
                return steps.iter().filter_map(TraversalOperator::as_index).for_each(|key| key.walk(visit));
            }
            Syntax::For(each) => {
                let parts =
                    [Some(&each.head.collection), each.key.as_ref(), Some(&each.value), each.condition.as_ref()];
                return parts.iter().flatten().for_each(|part| part.walk(visit));
            }
        };
        inner.iter().for_each(|own| own.walk(visit));
    }
}

fn walk_template(elements: &[Element], visit: &mut dyn FnMut(&Expression)) {
    for element in elements {
        match &element.kind {
            ElementKind::Literal => {}
            ElementKind::Interpolation(expression, _) | ElementKind::If(expression, _) => expression.walk(visit),
            ElementKind::For(head, _) => head.collection.walk(visit),
        }
        element.branches().iter().for_each(|(_, inner)| walk_template(inner, visit));
    }
}

impl TraversalOperator {
    pub fn as_index(&self) -> Option<&Expression> {
        if let Self::Index(key) = self { Some(key) } else { None }
    }
}

impl Element {
    pub fn is_literal(&self) -> bool {
        matches!(self.kind, ElementKind::Literal)
    }

    /// Empty unless the element is a directive.
    pub fn branches(&self) -> &[(Strip, Vec<Self>)] {
        match &self.kind {
            ElementKind::If(_, directive) | ElementKind::For(_, directive) => &directive.branches,
            ElementKind::Literal | ElementKind::Interpolation(..) => &[],
        }
    }
}

impl Directive {
    /// Empty if the branch is left out.
    pub fn branch(&self, place: usize) -> &[Element] {
        self.branches.get(place).map_or(&[], |(_, elements)| elements)
    }
}

impl Written for Range<usize> {
    fn range(&self) -> Range<usize> {
        self.clone()
    }
}

impl Written for Structure {
    fn range(&self) -> Range<usize> {
        match self {
            Self::Attribute(attribute) => attribute.range(),
            Self::Block(block) => block.range(),
        }
    }
}

impl Written for Attribute {
    fn range(&self) -> Range<usize> {
        self.key_range.start..self.value.range.end
    }
}

impl Written for Block {
    fn range(&self) -> Range<usize> {
        self.range.clone()
    }
}

impl Written for Expression {
    fn range(&self) -> Range<usize> {
        self.range.clone()
    }
}
