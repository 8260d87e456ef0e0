//! Sorts the items of `Policies` into a role's managed and inline policies, and expands policy templates.

use policy_diff_inventory::template::as_call;
use policy_diff_source::Node;

use super::{Expander, reference, single};

/// An item's entry in each of a role's two lists.
#[derive(Default)]
pub struct Sorted {
    pub managed: Option<Node>,
    pub inline: Option<Node>,
}

impl Expander<'_> {
    pub(super) fn sorted(&mut self, item: &Node) -> Sorted {
        let span = item.span;
        let managed = |arn| Sorted { managed: Some(arn), inline: None };
        let inline = |document| Sorted { managed: None, inline: Some(single("PolicyDocument", document)) };
        match item.as_str() {
            _ if item.is_null() || item.text_at("Ref") == Some("AWS::NoValue") => Sorted::default(),
            _ if let [condition, yes, no] = item.items_at("Fn::If") => {
                let (yes, no) = (self.sorted(yes), self.sorted(no));
                let choice = |yes: Option<Node>, no: Option<Node>| {
                    yes.as_ref().or(no.as_ref())?;
                    let [yes, no] = [yes, no].map(|branch| branch.unwrap_or(reference("AWS::NoValue", span)));
                    Some(single("Fn::If", Node::list(vec![condition.clone(), yes, no], span)))
                };
                Sorted { managed: choice(yes.managed, no.managed), inline: choice(yes.inline, no.inline) }
            }
            // The ARN lacks the policy's path, which the catalogue supplies.
            Some(name) if !name.contains(':') => managed(Node::text(format!("arn:aws:iam::aws:policy/{name}"), span)),
            Some(_) => managed(item.clone()),
            None if as_call(item).is_some() => managed(item.clone()),
            None if item.has("Statement") => inline(item.clone()),
            // An unknown template becomes a made-up function, which stands for any statements.
            None => inline(self.template(item).unwrap_or_else(|| single("Fn::PolicyTemplate", item.clone()))),
        }
    }

    fn template(&mut self, item: &Node) -> Option<Node> {
        let [call] = item.members() else { return None };
        let definition = self.published.at_path(&["templates", call.name()])?;
        let span = std::mem::replace(&mut self.span, call.key.span);
        self.bind("P", call.node.clone());
        let document = self.fill(definition);
        self.scope.pop();
        self.span = span;
        document.filter(|_| !std::mem::take(&mut self.is_unsure))
    }
}
