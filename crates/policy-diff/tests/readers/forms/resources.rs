//! An account as resources of Terraform's aws provider, for source, state and plans to spell.

use fastrand::Rng;
use serde_json::{Value, json};

use super::document;
use crate::account::{Account, Flag, Id, Identity, Kind, Managed, Policy};

#[derive(Clone)]
pub enum Argument {
    Text(String),
    Document(Value),
    /// An attribute of another resource, and its value once that is made.
    Reference {
        address: String,
        attribute: &'static str,
        value: String,
    },
    Set(Vec<(Argument, Flag)>),
    Blocks(Vec<(Arguments, Flag)>),
}

pub type Arguments = Vec<(&'static str, Argument)>;

pub struct Resource {
    pub id: Id,
    pub type_name: String,
    pub label: String,
    pub arguments: Arguments,
    /// What the provider fills in. For a role that includes a copy of what other resources put on it.
    pub computed: Value,
    pub when: Flag,
}

impl Resource {
    pub fn address(&self) -> String {
        format!("{}.{}", self.type_name, self.label)
    }

    pub fn attributes(&self) -> Value {
        let mut attributes = self.computed.clone();
        self.arguments.iter().for_each(|(name, argument)| attributes[name] = argument.stored());
        attributes
    }
}

impl Argument {
    pub fn stored(&self) -> Value {
        match self {
            Self::Text(text) | Self::Reference { value: text, .. } => json!(text),
            Self::Document(document) => json!(document.to_string()),
            Self::Set(items) => items.iter().map(|(item, _)| item.stored()).collect(),
            Self::Blocks(blocks) => {
                let object = |block: &Arguments| Value::from_iter(block.iter().map(|(key, it)| (*key, it.stored())));
                blocks.iter().map(|(block, _)| object(block)).collect()
            }
        }
    }
}

/// A document's spelling follows from `spelling` and its id, so that a plan can leave an unedited one as it is.
pub fn of(account: &Account, spelling: u64) -> Vec<Resource> {
    let writer = Writer { account, spelling };
    let policies = account.policies.iter().map(|policy| writer.managed_policy(policy));
    policies.chain(account.identities.iter().flat_map(|identity| writer.identity(identity))).collect()
}

struct Writer<'a> {
    account: &'a Account,
    spelling: u64,
}

impl Writer<'_> {
    fn rng(&self, id: Id) -> Rng {
        Rng::with_seed(self.spelling.wrapping_add(id as u64))
    }

    fn named_document(&self, policy: &Policy) -> Arguments {
        let document = document::permissions(&policy.statements, &mut self.rng(policy.id));
        vec![("name", Argument::Text(policy.name.clone())), ("policy", Argument::Document(document))]
    }

    fn arn(&self, managed: &Managed) -> Argument {
        let value = self.account.arn(managed);
        match managed {
            Managed::Customer(id) => {
                Argument::Reference { address: format!("aws_iam_policy.managed{id}"), attribute: "arn", value }
            }
            Managed::Aws(_) => Argument::Text(value),
        }
    }

    fn managed_policy(&self, policy: &Policy) -> Resource {
        let arn = self.account.arn(&Managed::Customer(policy.id));
        Resource {
            id: policy.id,
            type_name: "aws_iam_policy".into(),
            label: format!("managed{}", policy.id),
            arguments: [self.named_document(policy), vec![("description", Argument::Text("Shared".into()))]].concat(),
            computed: json!({"arn": arn, "id": arn}),
            when: None,
        }
    }

    fn identity(&self, identity: &Identity) -> Vec<Resource> {
        let noun = identity.kind.noun();
        let mut own = Resource {
            id: identity.id,
            type_name: format!("aws_iam_{noun}"),
            label: identity.label.clone(),
            arguments: vec![("name", Argument::Text(identity.name.clone()))],
            computed: json!({"arn": identity.arn(), "id": identity.name, "unique_id": format!("AIDAEXAMPLE{}", identity.id)}),
            when: None,
        };
        own.arguments.extend(identity.boundary.iter().map(|boundary| ("permissions_boundary", self.arn(boundary))));
        if identity.kind == Kind::Role {
            let trust = document::trust(&identity.trusted, &mut self.rng(identity.id));
            own.arguments.push(("assume_role_policy", Argument::Document(trust)));
            let inline = identity.inline.iter().map(|policy| (self.named_document(policy), policy.when));
            let attached = identity.attached.iter().map(|each| (self.arn(&each.policy), each.when));
            let policies = [
                ("inline_policy", Argument::Blocks(inline.collect())),
                ("managed_policy_arns", Argument::Set(attached.collect())),
            ];
            if identity.holds_its_policies {
                own.arguments.extend(policies);
                return vec![own];
            }
            policies.iter().for_each(|(name, copy)| own.computed[name] = copy.stored());
        }
        let put_on_it = |id: Id, suffix: &str, arguments: Arguments, when| Resource {
            id,
            type_name: format!("aws_iam_{noun}_{suffix}"),
            label: format!("{suffix}{id}"),
            arguments: [vec![(noun, name_of(identity))], arguments].concat(),
            computed: json!({"id": format!("{}-{id}", identity.name)}),
            when,
        };
        let inline = identity.inline.iter().map(|it| put_on_it(it.id, "policy", self.named_document(it), it.when));
        let attached = identity.attached.iter().map(|attachment| {
            let arguments = vec![("policy_arn", self.arn(&attachment.policy))];
            put_on_it(attachment.id, "policy_attachment", arguments, attachment.when)
        });
        let groups: Vec<_> = identity.groups.iter().map(|id| (name_of(self.account.identity(*id)), None)).collect();
        let membership = (!groups.is_empty())
            .then(|| put_on_it(identity.id, "group_membership", vec![("groups", Argument::Set(groups))], None));
        [own].into_iter().chain(inline).chain(attached).chain(membership).collect()
    }
}

fn name_of(identity: &Identity) -> Argument {
    let address = format!("aws_iam_{}.{}", identity.kind.noun(), identity.label);
    Argument::Reference { address, attribute: "name", value: identity.name.clone() }
}
