//! What AWS applies where a policy has been removed.

use policy_diff_source::{Concatenation, Node, Piece, Shape, Span, Unknown, Value};

use crate::attachment::Document;
use crate::made::{self, MadeStatement, between};
use crate::policy::statements;
use crate::read::public_access_block;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefaultPolicy {
    Key,
    Topic,
    FileSystem,
    Api,
    /// An organisation's `FullAWSAccess`.
    FullAccess,
    NoPublicAccessBlock,
    /// What a new bucket starts with.
    PublicAccessBlock,
    /// The policy may have been a cap.
    NotKnown,
}

impl DefaultPolicy {
    /// `removed` are the documents that the default replaces, and `account` is the target's account.
    pub fn document(self, removed: &[&Document], account: Option<&str>) -> Option<Document> {
        let span = Span::BUILT_IN;
        let removed: Vec<_> = removed.iter().flat_map(|document| statements(&document.root)).collect();
        let account = || account.map_or_else(|| only_account(self, &removed), |known| Node::text(known, span));
        let allow = MadeStatement::allow(span).with_text("Sid", "AWS's default");
        let statement = match self {
            Self::Key => {
                allow.for_callers("AWS", root_of(&account(), &removed)).actions("kms", "*").with_text("Resource", "*")
            }
            Self::Topic => {
                let actions = "GetTopicAttributes SetTopicAttributes AddPermission RemovePermission DeleteTopic \
                               Subscribe ListSubscriptionsByTopic Publish";
                let anyone = allow.for_anyone().actions("sns", actions).with("Resource", own_resource(&removed));
                anyone.when("StringEquals", "aws:SourceOwner", account())
            }
            Self::FileSystem => allow
                .for_anyone()
                .actions("elasticfilesystem", "ClientMount ClientWrite ClientRootAccess")
                .with("Resource", own_resource(&removed)),
            Self::Api => allow.for_anyone().actions("execute-api", "Invoke").with_text("Resource", "*"),
            Self::FullAccess => allow.with_text("Action", "*").with_text("Resource", "*"),
            Self::NoPublicAccessBlock | Self::PublicAccessBlock => {
                let flag = Node::new(Value::Bool(self == Self::PublicAccessBlock), span);
                return Some(made::document(public_access_block(|_| Some(flag.clone()), span), span));
            }
            Self::NotKnown => return None,
        };
        Some(made::document(vec![statement.node()], span))
    }

    /// Whether the default is only an upper bound, since something outside the input may allow less.
    pub fn is_upper_bound(self) -> bool {
        matches!(self, Self::Api | Self::FullAccess)
    }

    pub fn assumption(self) -> &'static str {
        match self {
            Self::Key => {
                "Without its policy the key gets AWS's default, kms:* for its account. Failing an ARN or an account \
                 given for it, that is the one account that the old policy names."
            }
            Self::Topic => {
                "Without its policy the topic gets AWS's default. Failing an ARN or an account given for it, its \
                 account is the one that the old policy names."
            }
            Self::FileSystem => {
                "Without a policy, any client that reaches a mount target may mount, write and be root."
            }
            Self::Api => "Without a policy, a public API lets in anyone whom its methods' own authorisation does.",
            Self::FullAccess => "The target is taken to be left with FullAWSAccess: it cannot be without a policy.",
            Self::NoPublicAccessBlock => "Without Block Public Access, each of its four settings is off.",
            Self::PublicAccessBlock => "A new bucket starts with each setting of Block Public Access on.",
            Self::NotKnown => {
                "The policy is removed. AWS then applies its default, or no cap at all, which may allow more."
            }
        }
    }
}

fn values_at<'a>(statements: &[&'a Node], path: &[&str]) -> Vec<&'a Node> {
    statements.iter().filter_map(|statement| statement.at_path(path)).flat_map(Node::items).collect()
}

/// The `Resource` that the removed statements share, or else `*`. Either means the policy's own resource.
fn own_resource(removed: &[&Node]) -> Node {
    match &values_at(removed, &["Resource"])[..] {
        [first, others @ ..] if others.len() + 1 == removed.len() && others.iter().all(|other| other == first) => {
            (*first).clone()
        }
        _ => Node::text("*", Span::BUILT_IN),
    }
}

/// The root of the account, in the partition that the old policy names.
fn root_of(account: &Node, removed: &[&Node]) -> Node {
    let partition = values_at(removed, &["Principal", "AWS"]).into_iter().find_map(|arn| field_of(arn, 1));
    let mut arn = Concatenation::default();
    arn.push(&between("arn:", &partition.unwrap_or(Node::text("aws", Span::BUILT_IN)), ":iam::"));
    arn.push(&between("", account, ":root"));
    arn.finish(Span::BUILT_IN)
}

/// Infers the account from the old policy: KMS refuses one that leaves out the key's account, and a topic's names it.
fn only_account(default: DefaultPolicy, removed: &[&Node]) -> Node {
    let path: &[&str] = if default == DefaultPolicy::Key { &["Principal", "AWS"] } else { &["Resource"] };
    let named = values_at(removed, path).into_iter().filter(|name| name.as_str() != Some("*"));
    let account_in = |name: &Node| field_of(name, 4).or_else(|| name.is_known().then(|| name.clone()));
    let mut accounts: Vec<_> = named.map(account_in).collect();
    accounts.dedup();
    match &accounts[..] {
        [Some(only)] => only.clone(),
        _ => Unknown::input("its own account", [], Shape::Scalar).at(Span::BUILT_IN),
    }
}

/// One field of an ARN, counted from 0. An unknown is taken for a whole field.
fn field_of(arn: &Node, index: usize) -> Option<Node> {
    let Value::Interpolated(pieces) = &arn.value else {
        return Some(Node::text(arn.as_str()?.split(':').nth(index)?, arn.span));
    };
    let mut colons = 0;
    pieces.iter().find_map(|piece| match piece {
        Piece::Unknown(unknown) => (colons == index).then(|| unknown.at(arn.span)),
        Piece::Text(text) => {
            let field = index.checked_sub(colons).and_then(|left| text.split(':').nth(left));
            colons += text.matches(':').count();
            field.filter(|own| !own.is_empty()).map(|own| Node::text(own, arn.span))
        }
    })
}
