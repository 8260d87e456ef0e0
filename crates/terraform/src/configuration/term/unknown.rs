//! Unknown terms, and what tells one from another.

use std::fmt::Write;
use std::rc::Rc;

use policy_diff_source::{Node, Shape, Span, Unknown};
use rustc_hash::FxHashSet;

use super::{Candidates, Form, HclTerm, Referent, SequenceKind, TermContent, TermField, UnknownTerm};
use crate::configuration::types::TermType;

const SECRET: &str = "(sensitive)";

impl HclTerm {
    pub fn unknown(identity: Unknown, of_type: TermType, span: Span) -> Self {
        let unknown = UnknownTerm {
            identity,
            of_type,
            outline: None,
            members: None,
            attributes: None,
            referent: None,
            form: None,
            candidates: None,
        };
        Self::new(TermContent::Unknown(Rc::new(unknown)), span)
    }

    pub fn reference(identity: Unknown, referent: Referent, span: Span) -> Self {
        Self::unknown(identity, TermType::Unknown, span).changing(|unknown| unknown.referent = Some(referent))
    }

    /// The result of a function or an operator. It may be null.
    pub fn derived(function: &str, operands: &[Self], of_type: TermType, span: Span) -> Self {
        Self::derived_with(function, operands, Vec::new(), of_type, span)
    }

    pub fn derived_with(
        function: &str,
        operands: &[Self],
        mut dependencies: Vec<Node>,
        of_type: TermType,
        span: Span,
    ) -> Self {
        dependencies.extend(operands.iter().map(Self::signature));
        let shape = if of_type.is_sequence() { Shape::List } else { Shape::Any };
        let identity = Unknown::call_depending_on(function, operands.iter().map(Self::node), dependencies, shape);
        let identity = if operands.iter().any(Self::has_secret_keys) { identity.labelled(SECRET) } else { identity };
        Self::unknown(identity, of_type, span).sensitive_if(operands.iter().any(|operand| operand.is_sensitive))
    }

    pub fn as_unknown(&self) -> Option<&UnknownTerm> {
        if let TermContent::Unknown(unknown) = &self.content { Some(unknown) } else { None }
    }

    fn changing(self, change: impl FnOnce(&mut UnknownTerm)) -> Self {
        let Some(mut unknown) = self.as_unknown().cloned() else { return self };
        change(&mut unknown);
        Self::new(TermContent::Unknown(Rc::new(unknown)), self.span).sensitive_if(self.is_sensitive)
    }

    pub fn outlined(self, outline: Node) -> Self {
        self.changing(|unknown| unknown.outline = Some(outline))
    }

    pub fn with_members(self, members: &[Self]) -> Self {
        let mut seen = FxHashSet::default();
        let members = members.iter().filter(|member| seen.insert(member.node().digest())).cloned().collect();
        self.changing(|unknown| unknown.members = Some(members))
    }

    pub fn with_attributes(self, attributes: Vec<TermField>) -> Self {
        self.changing(|unknown| unknown.attributes = Some(attributes.into()))
    }

    pub fn attributes(&self) -> &[TermField] {
        self.as_unknown().and_then(|unknown| unknown.attributes.as_deref()).unwrap_or_default()
    }

    pub fn with_candidates(self, candidates: Candidates) -> Self {
        self.changing(|unknown| unknown.candidates = Some(candidates.into()))
    }

    pub fn candidates(&self) -> Option<&Candidates> {
        self.as_unknown()?.candidates.as_deref()
    }

    /// Forgets the candidates if the type changes, since a conversion may drop or change parts of the value.
    pub fn retyped(self, of_type: TermType) -> Self {
        self.changing(|unknown| {
            unknown.candidates.take_if(|_| unknown.of_type != of_type);
            unknown.of_type = of_type;
        })
    }

    pub fn formed(self, form: Form) -> Self {
        self.changing(|unknown| unknown.form = Some(form))
    }

    pub fn referent(&self) -> Option<Referent> {
        self.as_unknown()?.referent
    }

    pub fn labelled(self, label: &str) -> Self {
        self.changing(|unknown| unknown.identity = unknown.identity.labelled(label))
    }

    pub fn shaped(self, shape: Shape) -> Self {
        self.changing(|unknown| unknown.identity = unknown.identity.with_shape(shape))
    }

    pub fn never_null(self) -> Self {
        if self.as_unknown().is_some_and(|unknown| unknown.of_type.is_primitive()) {
            return self.shaped(Shape::Scalar);
        }
        self
    }

    pub fn may_be_null(&self) -> bool {
        self.as_unknown().map_or(self.is_null(), |unknown| unknown.identity.shape() != Shape::Scalar)
    }

    pub fn label(&self) -> String {
        if self.has_secret_keys() { SECRET.into() } else { self.node().label() }
    }

    /// Secrets are searched for only among values, so no label may quote sensitive keys.
    pub fn has_secret_keys(&self) -> bool {
        self.is_sensitive && self.fields().is_ok_and(|fields| fields.iter().any(|field| field.key.is_sensitive))
    }

    /// What [`HclTerm::node`] leaves out. Terms with equal nodes and signatures are the same value.
    pub fn signature(&self) -> Node {
        let mut signature = String::new();
        self.write_signature(&mut signature);
        Node::text(signature, self.span)
    }

    fn write_signature(&self, out: &mut String) {
        // Writing to a string cannot fail.
        let _ = match &self.content {
            TermContent::Null(of) => write!(out, "null {of}("),
            TermContent::Sequence(SequenceKind::List(of), _) => write!(out, "list {of}("),
            TermContent::Sequence(SequenceKind::Set(of), _) => write!(out, "set {of}("),
            TermContent::Mapping(Some(of), _) => write!(out, "map {of}("),
            TermContent::Unknown(unknown) => write!(out, "{:x} {}(", unknown.identity.digest().0, unknown.of_type),
            TermContent::Text(_) => write!(out, "text("),
            _ => write!(out, "("),
        };
        self.items().unwrap_or_default().iter().for_each(|item| item.write_signature(out));
        self.fields().unwrap_or_default().iter().for_each(|field| field.value.write_signature(out));
        out.push(')');
    }

    /// Whether the two are the same value whatever the unknowns are.
    pub fn is_identical(&self, other: &Self) -> bool {
        self.node() == other.node() && self.signature() == other.signature()
    }

    /// The term's items as a list's outline has them. An unknown list becomes one item that stands for any number.
    pub fn spliced(&self) -> Option<Vec<Node>> {
        let node = self.node();
        match node.as_unknown() {
            Some(unknown) => Some(vec![unknown.with_shape(Shape::Items).at(node.span)]),
            None => node.is_list().then(|| node.items().to_vec()),
        }
    }
}
