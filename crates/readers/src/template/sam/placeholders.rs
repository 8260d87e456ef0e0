//! Fills in the placeholders of `rules.yaml` and of SAM's published data.
//!
//! `%{a.b}` is the member `b` of the value bound to `a`, with the span that the user wrote it at. If there is none, the
//! attempt is unsure. `%{a.b?}` is left out instead.

use policy_diff_source::limits::Size;
use policy_diff_source::{Member, Node, Value};

use super::{Expander, is_opaque, single};

impl Expander<'_> {
    pub(super) fn bind(&mut self, name: &str, value: Node) {
        self.scope.push(Member::new(name, value));
    }

    pub(super) fn look_up(&mut self, path: &str) -> Option<Node> {
        let mut steps = path.split('.');
        let name = steps.next()?;
        let mut node = &self.scope.iter().rfind(|bound| bound.name() == name)?.node;
        for step in steps {
            // A function's result may have the member, unless the path is about the function itself.
            self.is_unsure |= is_opaque(node) && !matches!(step, "Ref" | "Fn::If");
            node = match step.parse::<usize>() {
                Ok(index) => node.items().get(index)?,
                Err(_) => node.get(step)?,
            };
        }
        Some(node.clone()).filter(|node| !node.is_null())
    }

    /// `None` if it is a placeholder that names nothing.
    pub(super) fn fill(&mut self, template: &Node) -> Option<Node> {
        self.owed += 1;
        let span = self.span;
        match &template.value {
            Value::Text(text) => self.fill_text(text),
            Value::List(items) => {
                let mut filled = Vec::new();
                for item in items.iter() {
                    filled.extend(self.fill(item));
                }
                Some(Node::list(filled, span))
            }
            Value::Object(members) => {
                let mut filled = Vec::new();
                for member in members.iter() {
                    let key = self.fill(&member.key)?;
                    self.is_unsure |= key.as_str().is_none();
                    filled.extend(self.fill(&member.node).map(|node| Member { key, node }));
                }
                Some(Node::object(filled, span))
            }
            other => Some(Node::new(other.clone(), span)),
        }
    }

    /// Text with a piece that only CloudFormation knows becomes a `Fn::Sub`.
    fn fill_text(&mut self, text: &str) -> Option<Node> {
        let (mut plain, mut rest, mut values, mut span) = (String::new(), text, Vec::new(), self.span);
        let mut is_plain = !text.contains("${");
        while let Some((before, (path, after))) = rest.split_once("%{").and_then(|(a, b)| Some((a, b.split_once('}')?)))
        {
            let value = self.look_up(path.trim_end_matches('?'));
            self.is_unsure |= value.is_none() && !path.ends_with('?');
            let value = value?;
            self.owed += Size::of(&value).values;
            if text.len() == path.len() + "%{}".len() {
                return Some(value);
            }
            is_plain &= value.as_scalar().is_some();
            plain.extend([before, value.as_scalar().unwrap_or_default()]);
            (rest, span) = (after, value.span);
            values.push(Member::new(path, value));
        }
        if is_plain {
            return Some(Node::text(plain + rest, span));
        }
        let operands = vec![Node::text(text.replace("%{", "${"), span), Node::object(values, span)];
        Some(single("Fn::Sub", Node::list(operands, span)))
    }
}
