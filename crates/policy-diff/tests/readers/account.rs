//! A small AWS account, in no form's spelling.
//!
//! A text may hold a hole, `@name@`, and a `when` names a flag. Both stand for inputs that a user chooses.

use fastrand::Rng;

use crate::pick;

pub const ACCOUNT: &str = "111122223333";
pub const ACTIONS: [&str; 7] =
    ["s3:GetObject", "s3:PutObject", "s3:Get*", "sqs:SendMessage", "sns:Publish", "kms:Decrypt", "logs:PutLogEvents"];
pub const RESOURCES: [&str; 4] = ["*", "arn:aws:s3:::logs/*", "arn:aws:s3:::logs/été/*", "arn:aws:s3:::site/*"];
pub const REGIONS: [&str; 2] = ["eu-west-1", "us-east-1"];
pub const CALLERS: [&str; 4] = [
    "ec2.amazonaws.com",
    "lambda.amazonaws.com",
    "arn:aws:iam::444455556666:role/ci",
    "arn:aws:iam::777788889999:role/audit",
];

/// AWS's own policies that are one statement on `*`: the ARN, whether it allows, and the action.
pub const AWS_POLICIES: [(&str, bool, &str); 3] = [
    ("arn:aws:iam::aws:policy/AdministratorAccess", true, "*"),
    ("arn:aws:iam::aws:policy/AmazonSQSFullAccess", true, "sqs:*"),
    ("arn:aws:iam::aws:policy/AWSDenyAll", false, "*"),
];

pub type Flag = Option<&'static str>;

/// Stays with a thing when its name or its label changes.
pub type Id = usize;

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub allows: bool,
    pub actions: Vec<String>,
    pub resources: Vec<String>,
    pub region: Option<String>,
    pub when: Flag,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub id: Id,
    pub name: String,
    pub statements: Vec<Statement>,
    pub when: Flag,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Managed {
    Customer(Id),
    Aws(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    pub id: Id,
    pub policy: Managed,
    pub when: Flag,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Role,
    User,
    Group,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub id: Id,
    pub kind: Kind,
    pub name: String,
    /// What source and templates call it.
    pub label: String,
    /// Its policies are written inside it, where a form lets them be resources of their own.
    pub holds_its_policies: bool,
    pub trusted: Vec<String>,
    pub inline: Vec<Policy>,
    pub attached: Vec<Attachment>,
    pub boundary: Option<Managed>,
    pub groups: Vec<Id>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Account {
    pub identities: Vec<Identity>,
    pub policies: Vec<Policy>,
    last_id: Id,
}

fn some_of(rng: &mut Rng, choices: &[&str]) -> Vec<String> {
    let count = rng.usize(1..=2);
    rng.choose_multiple(choices, count).into_iter().map(|choice| choice.to_string()).collect()
}

impl Statement {
    pub fn random(rng: &mut Rng) -> Self {
        Self {
            allows: rng.usize(..5) > 0,
            actions: some_of(rng, &ACTIONS),
            resources: some_of(rng, &RESOURCES),
            region: (rng.usize(..4) == 0).then(|| pick(rng, &REGIONS).to_owned()),
            when: None,
        }
    }
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Role => "role",
            Self::User => "user",
            Self::Group => "group",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Role => "Role",
            Self::User => "User",
            Self::Group => "Group",
        }
    }
}

impl Identity {
    pub fn arn(&self) -> String {
        format!("arn:aws:iam::{ACCOUNT}:{}/{}", self.kind.noun(), self.name)
    }
}

impl Account {
    pub fn random(rng: &mut Rng) -> Self {
        let mut account = Self::default();
        for _ in 0..rng.usize(1..=2) {
            let policy = account.new_policy(rng);
            account.policies.push(policy);
        }
        for kind in [Kind::Group, Kind::User, Kind::Role, pick(rng, &[Kind::Role, Kind::Group])] {
            account.add_identity(rng, kind);
        }
        account
    }

    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn new_policy(&mut self, rng: &mut Rng) -> Policy {
        let id = self.new_id();
        let statements = (0..rng.usize(1..=2)).map(|_| Statement::random(rng)).collect();
        Policy { id, name: format!("policy-{id}"), statements, when: None }
    }

    pub fn add_identity(&mut self, rng: &mut Rng, kind: Kind) {
        let id = self.new_id();
        // Only AWS itself can say that a group has no policies, so each has one.
        let inline = (0..rng.usize(usize::from(kind == Kind::Group)..=2)).map(|_| self.new_policy(rng)).collect();
        let attached = rng.bool().then(|| Attachment { id: self.new_id(), policy: self.any_managed(rng), when: None });
        let identity = Identity {
            id,
            kind,
            name: format!("{}-{id}", kind.noun()),
            label: format!("{}{id}", kind.title()),
            holds_its_policies: rng.bool(),
            trusted: if kind == Kind::Role { some_of(rng, &CALLERS) } else { Vec::new() },
            inline,
            attached: attached.into_iter().collect(),
            boundary: (kind != Kind::Group && rng.usize(..3) == 0).then(|| self.any_managed(rng)),
            groups: self.of_kind(Kind::Group).filter(|_| kind == Kind::User && rng.bool()).map(|g| g.id).collect(),
        };
        self.identities.push(identity);
    }

    pub fn any_managed(&self, rng: &mut Rng) -> Managed {
        match rng.bool() {
            true => Managed::Customer(pick(rng, &self.policies).id),
            false => Managed::Aws(pick(rng, &AWS_POLICIES).0.to_owned()),
        }
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Identity> {
        self.identities.iter().filter(move |identity| identity.kind == kind)
    }

    pub fn identity(&self, id: Id) -> &Identity {
        self.identities.iter().find(|identity| identity.id == id).unwrap()
    }

    pub fn policy(&self, id: Id) -> &Policy {
        self.policies.iter().find(|policy| policy.id == id).unwrap()
    }

    pub fn all_policies(&mut self) -> Vec<&mut Policy> {
        self.identities.iter_mut().flat_map(|identity| &mut identity.inline).chain(&mut self.policies).collect()
    }

    pub fn uses(&self, managed: &Managed) -> bool {
        self.identities.iter().any(|identity| {
            identity.attached.iter().map(|each| &each.policy).chain(&identity.boundary).any(|used| used == managed)
        })
    }

    pub fn arn(&self, managed: &Managed) -> String {
        match managed {
            Managed::Customer(id) => format!("arn:aws:iam::{ACCOUNT}:policy/{}", self.policy(*id).name),
            Managed::Aws(arn) => arn.clone(),
        }
    }

    pub fn statements(&self, managed: &Managed) -> Vec<Statement> {
        match managed {
            Managed::Customer(id) => self.policy(*id).statements.clone(),
            Managed::Aws(arn) => {
                let (_, allows, action) = AWS_POLICIES.into_iter().find(|policy| policy.0 == arn).unwrap();
                vec![Statement {
                    allows,
                    actions: vec![action.into()],
                    resources: vec!["*".into()],
                    region: None,
                    when: None,
                }]
            }
        }
    }
}
