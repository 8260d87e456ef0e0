//! Making unknown values, and asking what they depend on.

use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::digest::Digester;
use super::print::{label, write_expression, write_expressions};
use super::{Definition, Digest, Node, Origin, Shape, Text, Unknown, Value};
use crate::guard::Guard;
use crate::span::Span;

impl Unknown {
    /// A variable or a parameter. `dependencies` are its type, its default and whatever else bounds it.
    pub fn input(name: &str, dependencies: impl IntoIterator<Item = Node>, shape: Shape) -> Self {
        Self::new(Origin::Input, name, name, [], dependencies, shape)
    }

    /// The address does not count in equality: `dependencies` must hold all that decides the value.
    pub fn attribute(address: &str, name: &str, dependencies: impl IntoIterator<Item = Node>, shape: Shape) -> Self {
        let label = if name.is_empty() { address.to_owned() } else { format!("{address}.{name}") };
        let origin = Origin::Attribute { address: address.into(), name: name.into() };
        Self::new(origin, name, &label, [], dependencies, shape)
    }

    pub fn call(function: &str, operands: impl IntoIterator<Item = Node>, shape: Shape) -> Self {
        Self::call_depending_on(function, operands, [], shape)
    }

    /// A call whose result also rests on something that it is not given, such as a table or a file.
    pub fn call_depending_on(
        function: &str,
        operands: impl IntoIterator<Item = Node>,
        dependencies: impl IntoIterator<Item = Node>,
        shape: Shape,
    ) -> Self {
        let operands: Vec<_> = operands.into_iter().collect();
        let label = label(|out| {
            write!(out, "{function}(")?;
            write_expressions(&operands, out)?;
            out.write_char(')')
        });
        Self::new(Origin::Call(function.into()), function, &label, operands, dependencies, shape)
    }

    pub fn choice(guard: &Guard, yes: Node, no: Node, shape: Shape) -> Self {
        let test = guard.at(guard.span());
        let label = label(|out| {
            [("(", &yes), (" if ", &test), (", else ", &no)].into_iter().try_for_each(|(word, operand)| {
                out.write_str(word)?;
                write_expression(operand, out)
            })?;
            out.write_char(')')
        });
        Self::new(Origin::Choice, "", &label, [test, yes, no], [], shape)
    }

    pub fn guard(guard: &Guard) -> Self {
        let label = label(|out| write!(out, "{guard}"));
        Self::new(Origin::Guard(guard.clone()), &guard.key(), &label, guard.operands(), [], Shape::Items)
    }

    pub fn failure() -> Self {
        Self::new(Origin::Failure, "", "an error", [], [], Shape::Scalar)
    }

    /// What a tool left out of its output. It is the same as another that was left out at the same place, in the same
    /// file, and has the same `key`.
    pub fn withheld(origin: Origin, place: Span, key: &str, shape: Shape) -> Self {
        let label = match origin {
            Origin::Elided => "(unchanged, hidden by the plan)",
            Origin::AfterApply => "(known after apply)",
            Origin::Sensitive => "(sensitive)",
            _ => "(outside the pasted lines)",
        };
        let mut definition = Rc::unwrap_or_clone(Self::new(origin, key, label, [], [], shape).definition);
        let mut digester = Digester::default();
        digester.field(definition.origin.tag(), format!("{} {} {key}", place.file.0, place.start()).as_bytes());
        definition.digest = digester.finish();
        Self { shape, definition: Rc::new(definition) }
    }

    /// The document that goes by this name.
    pub fn missing(name: Node) -> Self {
        let label = format!("(the document of {})", name.shown());
        Self::new(Origin::Missing, "", &label, [name], [], Shape::Any)
    }

    /// Equal only to the same text.
    pub fn unreadable(text: Node) -> Self {
        let label = label(|out| out.write_str(&text.shown()));
        Self::new(Origin::Unreadable, "", &label, [text], [], Shape::Any)
    }

    fn new(
        origin: Origin,
        name: &str,
        label: &str,
        operands: impl IntoIterator<Item = Node>,
        dependencies: impl IntoIterator<Item = Node>,
        shape: Shape,
    ) -> Self {
        let (operands, dependencies): (Rc<[_]>, Rc<[_]>) =
            (operands.into_iter().collect(), dependencies.into_iter().collect());
        let digested = |mut digester: Digester| {
            digester.field(origin.tag(), name.as_bytes());
            digester.nodes(&operands);
            digester.nodes(&dependencies);
            (digester.met_a_place, digester.finish())
        };
        let depth = 1 + operands.iter().chain(&*dependencies).map(depth_of).max().unwrap_or(0);
        let (rests_on_a_place, digest) = digested(Digester::default());
        Self {
            shape,
            definition: Rc::new(Definition {
                digest,
                lasting_digest: if rests_on_a_place { digested(Digester::lasting()).1 } else { digest },
                origin,
                name: name.into(),
                label: label.into(),
                operands,
                dependencies,
                depth,
            }),
        }
    }

    /// The same value, shown otherwise. The label may quote nothing but its operands, where secrets are sought.
    pub fn labelled(&self, text: &str) -> Self {
        let definition = Definition { label: label(|out| out.write_str(text)).into(), ..(*self.definition).clone() };
        Self { shape: self.shape, definition: Rc::new(definition) }
    }

    pub fn with_shape(&self, shape: Shape) -> Self {
        Self { shape, definition: self.definition.clone() }
    }

    pub fn at(&self, span: Span) -> Node {
        Node::new(Value::Unknown(self.clone()), span)
    }

    pub fn digest(&self) -> Digest {
        self.definition.digest
    }

    /// Leaves out where a withheld value stands. So it outlasts a reformat, and does not prove two values equal.
    pub fn lasting_digest(&self) -> Digest {
        self.definition.lasting_digest
    }

    pub fn origin(&self) -> &Origin {
        &self.definition.origin
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// That of an input, whatever it is shown as.
    pub fn name(&self) -> &Text {
        &self.definition.name
    }

    /// For a person: `var.x`, `join(",", var.names)`, `(known after apply)`.
    pub fn label(&self) -> &Text {
        &self.definition.label
    }

    /// What its label is made of.
    pub fn operands(&self) -> &[Node] {
        &self.definition.operands
    }

    /// What else decides it.
    pub fn dependencies(&self) -> &[Node] {
        &self.definition.dependencies
    }

    /// The longest chain of values and unknowns below it.
    pub fn depth(&self) -> usize {
        self.definition.depth
    }

    /// The input says how it is worked out, as opposed to leaving it out.
    pub fn is_expression(&self) -> bool {
        use Origin::*;
        matches!(self.origin(), Input | Attribute { .. } | Call(_) | Choice | Guard(_) | Failure)
    }

    /// Whether the test holds of any value in its operands, or in theirs. Each unknown is entered once, and those in
    /// `cleared` not at all, so a caller with many questions pays for each unknown once.
    pub fn any_operand(&self, cleared: &mut FxHashSet<Digest>, test: &mut dyn FnMut(&Node) -> bool) -> bool {
        self.any_below(false, cleared, test)
    }

    /// The same, and on request for its dependencies too.
    pub fn any_below(
        &self,
        with_dependencies: bool,
        cleared: &mut FxHashSet<Digest>,
        test: &mut dyn FnMut(&Node) -> bool,
    ) -> bool {
        let (mut waiting, mut entered) = (vec![self], FxHashSet::default());
        while let Some(unknown) = waiting.pop() {
            if cleared.contains(&unknown.digest()) || !entered.insert(unknown.digest()) {
                continue;
            }
            let mut visit = |node| {
                waiting.extend(Node::unknowns(node));
                test(node)
            };
            let dependencies = if with_dependencies { unknown.dependencies() } else { &[] };
            if unknown.operands().iter().chain(dependencies).any(|operand| operand.any(&mut visit)) {
                return true;
            }
        }
        cleared.extend(entered);
        false
    }
}

impl Origin {
    fn tag(&self) -> u8 {
        match self {
            Self::Input => b'I',
            Self::Attribute { .. } => b'A',
            Self::Call(_) => b'F',
            Self::Choice => b'?',
            Self::Guard(_) => b'G',
            Self::Failure => b'X',
            Self::Elided => b'E',
            Self::Cut => b'C',
            Self::AfterApply => b'L',
            Self::Sensitive => b'S',
            Self::Missing => b'M',
            Self::Unreadable => b'U',
        }
    }
}

fn depth_of(node: &Node) -> usize {
    let below = match &node.value {
        Value::List(items) => items.iter().map(depth_of).max(),
        Value::Object(members) => members.iter().map(|member| depth_of(&member.key).max(depth_of(&member.node))).max(),
        _ => return node.unknowns().map(Unknown::depth).max().unwrap_or(0),
    };
    1 + below.unwrap_or(0)
}

impl PartialEq for Unknown {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

impl Eq for Unknown {}

impl Hash for Unknown {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest().hash(state);
    }
}

/// An expression as `${var.x}`, and anything else as its label.
impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_expression() { write!(f, "${{{}}}", self.label()) } else { f.write_str(self.label()) }
    }
}

/// Without its operands, which may be shared many times over.
impl fmt::Debug for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}#{:x}", self.digest().0)
    }
}
