//! Statements that no input wrote, made to express AWS's defaults and grants that have no document.

use policy_diff_source::{Concatenation, Member, Node, Shape, Span, Unknown};

use crate::attachment::Document;

/// A statement builder. Values that are not taken from the input get the span of what the statement stands for.
#[derive(Clone)]
pub struct MadeStatement(Node);

impl MadeStatement {
    pub fn allow(span: Span) -> Self {
        Self(Node::object([], span)).with_text("Effect", "Allow")
    }

    pub fn with(self, element: &str, value: Node) -> Self {
        Self(self.0.with_member(element, value))
    }

    pub fn with_text(self, element: &str, value: &str) -> Self {
        let value = self.text(value);
        self.with(element, value)
    }

    /// `names` are separated by spaces.
    pub fn actions(self, service: &str, names: &str) -> Self {
        let actions = Node::list(names.split(' ').map(|name| self.text(&format!("{service}:{name}"))), self.0.span);
        self.with("Action", actions)
    }

    pub fn for_anyone(self) -> Self {
        self.with_text("Principal", "*")
    }

    /// `kind` is a type of principal, such as `AWS`.
    pub fn for_callers(self, kind: &str, callers: Node) -> Self {
        let span = callers.span;
        self.with("Principal", Node::object([Member::new(kind, callers)], span))
    }

    pub fn when(self, operator: &str, key: &str, value: Node) -> Self {
        let key = self.text(key);
        self.when_member(operator, Member { key, node: value })
    }

    pub fn when_text(self, operator: &str, key: &str, value: &str) -> Self {
        let value = self.text(value);
        self.when(operator, key, value)
    }

    pub fn when_member(self, operator: &str, test: Member) -> Self {
        let condition = self.0.get("Condition").cloned().unwrap_or(Node::object([], self.0.span));
        let tests = Node::object(condition.members_at(operator).iter().cloned().chain([test]), self.0.span);
        self.with("Condition", condition.with_member(operator, tests))
    }

    /// Adds unknown conditions, for a block whose tests cannot be worked out.
    pub fn when_unread(self, block: &Node) -> Self {
        let tests = Member::rest(&Unknown::call("the tests of", [block.clone()], Shape::Items), block.span);
        let known = self.0.members_at("Condition").iter().cloned();
        let condition = Node::object(known.chain([tests]), self.0.span);
        self.with("Condition", condition)
    }

    pub fn text(&self, text: &str) -> Node {
        Node::text(text, self.0.span)
    }

    pub fn node(self) -> Node {
        self.0
    }
}

/// Uses the `Version` in which `${…}` is plain text, as it is in the attributes that the statements come from.
pub fn document(statements: Vec<Node>, span: Span) -> Document {
    let version = Member::new("Version", Node::text("2008-10-17", span));
    let root = Node::object([version, Member::new("Statement", Node::list(statements, span))], span);
    Document { is_made: true, ..Document::new(root) }
}

pub fn between(before: &str, value: &Node, after: &str) -> Node {
    let mut text = Concatenation::default();
    text.push_str(before);
    text.push(value);
    text.push_str(after);
    text.finish(value.span)
}
