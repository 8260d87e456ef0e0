//! Puts a resource's policies on what it names.

use policy_diff_report::PolicyKind;
use policy_diff_source::limits::Size;
use policy_diff_source::{Concatenation, Diagnostic, Node, Parsed, Shape, Unknown};

use super::{MAX_ATTACHED_VALUES, Reading};
use crate::attachment::{Attached, AttachedTo, Attachment, Section};
use crate::defaults::DefaultPolicy;
use crate::resource::ResourceKind;

impl Reading<'_> {
    fn targets(&self) -> Vec<AttachedTo> {
        let mut targets = Vec::new();
        // An alias of a function, or a table in one namespace, is a target of its own.
        let qualifiers = self.resource_type.attributes("qualifier");
        let qualifiers: Vec<_> = qualifiers.iter().filter_map(|name| self.attributes().find(&[name])).collect();
        let qualified = |name: &Node| {
            if qualifiers.is_empty() {
                return name.clone();
            }
            let mut text = Concatenation::default();
            text.push(name);
            for qualifier in &qualifiers {
                text.push_str(":");
                text.push(&qualifier.node);
            }
            text.finish(name.span)
        };
        for member in self.attributes().members() {
            let Some(noun) = self.resource_type.target_named_by(member.name()) else { continue };
            let is_sensitive =
                qualifiers.iter().chain([&member]).any(|each| self.declaration.sensitive.contains(each.name()));
            let names = member.node.items().iter().filter(|name| !name.is_unset());
            targets.extend(names.map(|name| AttachedTo::Other { noun, name: qualified(name), is_sensitive }));
        }
        if let Some((hidden, (_, noun))) =
            self.attributes().rest().zip(self.resource_type.attributes_with_noun("target").next())
            && targets.is_empty()
            && !qualifiers.is_empty()
        {
            targets.push(AttachedTo::Other { noun, name: qualified(hidden), is_sensitive: true });
        }
        // Hidden attributes may name more targets, since this type can have any number.
        if let Some(hidden) =
            self.attributes().rest().filter(|_| self.declaration.type_name == "aws_iam_policy_attachment")
        {
            targets.push(AttachedTo::Other { noun: "identity", name: hidden.clone(), is_sensitive: false });
        }
        targets
    }

    pub(super) fn put_on_targets(&mut self) -> Parsed<()> {
        let targets = self.targets();
        let mut policies = match self.resource.kind {
            _ if targets.is_empty() => return Ok(()),
            // CloudFormation's managed policy attaches itself.
            ResourceKind::Policy if self.declaration.type_name.starts_with("aws_") => return Ok(()),
            ResourceKind::Policy => {
                let itself = Unknown::attribute(self.declaration.address, "", [], Shape::Scalar).at(self.resource.span);
                let role = self.resource.attachments.first().map_or(self.resource_type.role, |own| own.role);
                let link = Attachment::new(role, PolicyKind::Managed, Section::Attached, Attached::Managed(itself));
                vec![Attachment { default: role.is_cap().then_some(DefaultPolicy::FullAccess), ..link }]
            }
            _ => std::mem::take(&mut self.resource.attachments),
        };
        let size =
            |attachment: &Attachment| attachment.document().map_or(1, |document| Size::of(&document.root).values);
        if policies.iter().map(size).sum::<usize>().saturating_mul(targets.len() - 1) > MAX_ATTACHED_VALUES {
            let message = format!("The input is over the limit of {MAX_ATTACHED_VALUES} attached values.");
            return Err(Diagnostic::at(self.resource.span, message).certain());
        }
        for policy in policies.drain(..) {
            self.resource.attachments.extend(targets.iter().map(|to| Attachment { to: to.clone(), ..policy.clone() }));
        }
        Ok(())
    }
}
