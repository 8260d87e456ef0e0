//! From the documents of one part to the pooled statements of each side.

use std::borrow::Cow;

use policy_diff_catalogue::ManagedPolicies;
use policy_diff_core::value::{OpaqueKind, Text, Value};
use policy_diff_core::{
    Earlier, GrammarError, Notice, Policy, Setting, Statement, Unseen, Version, parse, resolve_principals, version_of,
};
use policy_diff_input::Document;
use policy_diff_report::{Cause, DataSet, PolicyKind, Side};

use crate::engine::Engine;

pub struct Fault {
    pub side: Side,
    pub error: GrammarError,
}

/// What is left of a document once its statements are pooled.
pub struct Envelope {
    pub name: Option<Text>,
    pub version: Version,
    pub id: Option<Text>,
    pub is_list: bool,
    pub notices: Vec<Notice>,
    /// Its top-level member names, in order.
    pub members: Vec<Text>,
    pub text: Option<Text>,
}

/// Each field is by side.
#[derive(Default)]
pub struct Loaded {
    pub statements: [Vec<Statement>; 2],
    pub policies: [Vec<Envelope>; 2],
    /// Those that may stand for a principal on the other side.
    pub unique_ids: Vec<String>,
    /// The date of the AWS-managed documents, if any was used.
    pub managed_date: Option<String>,
}

impl Engine<'_> {
    pub fn load(&mut self, kind: PolicyKind, sides: [&[Document]; 2]) -> Result<Loaded, Fault> {
        let mut loaded = Loaded::default();
        let documents =
            sides.map(|side| side.iter().map(|document| self.resolved(document, &mut loaded)).collect::<Vec<_>>());
        let mut policies: [Vec<Policy>; 2] = Default::default();
        for side in Side::BOTH {
            let expands =
                sides[side.other() as usize].iter().find_map(|other| version_of(&other.root).expands()).unwrap_or(true);
            for (index, document) in documents[side as usize].iter().enumerate() {
                let earlier = documents[0].get(index).zip(policies[0].get(index));
                let earlier = earlier.map(|(document, policy)| Earlier { root: &document.root, policy });
                let policy = parse(&document.root, Setting { kind, expands, earlier });
                policies[side as usize].push(policy.map_err(|error| Fault { side: document.side, error })?);
            }
        }
        for (side, policies) in Side::BOTH.into_iter().zip(policies) {
            documents[side as usize]
                .iter()
                .zip(policies)
                .for_each(|(document, policy)| loaded.pool(side, document, policy));
        }
        loaded.doubt_unknown_versions();
        let [before, after] = &mut loaded.statements;
        loaded.unique_ids = resolve_principals(before, after, &self.options.principals);
        Ok(loaded)
    }

    fn resolved<'d>(&mut self, document: &'d Document, loaded: &mut Loaded) -> Cow<'d, Document> {
        let Some((managed, date)) = self.managed(document) else { return Cow::Borrowed(document) };
        loaded.managed_date = Some(date.into());
        Cow::Owned(managed)
    }

    /// AWS's own document for a policy that the input only names, and the date it was copied.
    fn managed(&mut self, document: &Document) -> Option<(Document, &str)> {
        let Value::Opaque(opaque) = &document.root.value else { return None };
        if opaque.kind != OpaqueKind::ManagedPolicy || !ManagedPolicies::may_hold(&opaque.name) {
            return None;
        }
        let Some(policies) = self.data.managed_policies() else {
            self.wants.insert(DataSet::ManagedPolicies);
            return None;
        };
        let found = policy_diff_input::read_policy(policies.document(&opaque.name)?).ok()?;
        let name = opaque.name.rsplit('/').next().map(Text::from);
        Some((Document { name, root: found.root, side: document.side, text: None }, policies.date()))
    }
}

impl Loaded {
    fn pool(&mut self, side: Side, document: &Document, mut policy: Policy) {
        policy.statements.iter_mut().for_each(|statement| statement.document = document.name.clone());
        self.statements[side as usize].append(&mut policy.statements);
        self.policies[side as usize].push(Envelope {
            name: document.name.clone(),
            version: policy.version,
            id: policy.id,
            is_list: policy.is_list,
            notices: policy.notices,
            members: document.root.members().iter().map(|member| member.key.clone()).collect(),
            text: document.text.clone(),
        });
    }

    /// A `Version` that IAM does not define could mean anything, unless the other side has it too.
    fn doubt_unknown_versions(&mut self) {
        for side in Side::BOTH {
            let others = &self.policies[side.other() as usize];
            for policy in &self.policies[side as usize] {
                if let Version::Other(text) = &policy.version
                    && !others.is_empty()
                    && !others.iter().any(|other| other.version == policy.version)
                {
                    let label = format!("(whatever Version {text} means)").into();
                    self.statements[side as usize]
                        .push(Statement::unseen(Unseen { label, ..Unseen::named(Cause::Unreadable, text) }));
                }
            }
        }
    }
}
