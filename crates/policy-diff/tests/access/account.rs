//! Small random accounts, and one edit to each.

use fastrand::Rng;

use crate::{ROOT, arn};

pub const ROLES: [&str; 4] = ["role/app", "role/app-ci", "role/deploy", "role/ops"];
pub const USERS: [&str; 2] = ["user/ann", "user/bo"];
pub const VENDOR: &str = "arn:aws:iam::999988887777:root";
pub const LAMBDA: &str = "lambda.amazonaws.com";

const ACTIONS: [&str; 12] = [
    "*",
    "s3:*",
    "s3:Get*",
    "s3:PutObject",
    "sts:AssumeRole",
    "sts:AssumeRole",
    "sts:AssumeRole",
    "sts:*",
    "iam:PassRole",
    "lambda:CreateFunction",
    "iam:UpdateAssumeRolePolicy",
    "iam:CreateAccessKey",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    InRegion(bool),
    /// `aws:PrincipalArn` is like this or, with `false`, is not.
    Caller(bool, String),
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub allows: bool,
    pub action: &'static str,
    /// A resource or, in a trust policy, a principal.
    pub object: String,
    pub is_negated: bool,
    pub test: Option<Test>,
}

pub type Policy = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Identity {
    pub name: &'static str,
    pub inline: Policy,
    pub is_attached: bool,
    pub is_member: bool,
    pub boundary: Option<usize>,
    pub trust: Policy,
}

#[derive(Clone, Debug)]
pub struct Account {
    pub identities: Vec<Identity>,
    pub managed: Policy,
    pub group: Policy,
    pub boundaries: [Policy; 2],
    /// The Denies of a service control policy.
    pub organisation: Policy,
}

fn test(rng: &mut Rng) -> Option<Test> {
    match rng.u8(..12) {
        0 | 1 => Some(Test::InRegion(rng.bool())),
        2 => Some(Test::Caller(rng.bool(), arn(rng.choice(["role/app*", "role/deploy", "user/*"]).unwrap()))),
        _ => None,
    }
}

fn statement(rng: &mut Rng, allows: bool) -> Statement {
    let action = rng.choice(ACTIONS).unwrap();
    let object = match rng.u8(..5) {
        _ if action.starts_with("lambda") => "*".into(),
        0 | 1 => "*".into(),
        _ if action.starts_with("s3") => rng.choice(["arn:aws:s3:::a/*", "arn:aws:s3:::a/x/*"]).unwrap().into(),
        _ if action == "iam:CreateAccessKey" => arn(rng.choice(USERS).unwrap()),
        2 => arn("role/app*"),
        _ => arn(rng.choice(ROLES).unwrap()),
    };
    Statement { allows, action, is_negated: object != "*" && rng.u8(..10) == 0, object, test: test(rng) }
}

fn policy(rng: &mut Rng, most: usize) -> Policy {
    (0..rng.usize(1..=most))
        .map(|_| (rng.u8(..6) > 0, rng.fork()))
        .map(|(allows, mut rng)| statement(&mut rng, allows))
        .collect()
}

fn trusted(rng: &mut Rng, allows: bool) -> Statement {
    let object = match rng.u8(..12) {
        0..4 => ROOT.into(),
        4 => "*".into(),
        5 => VENDOR.into(),
        6..8 if allows => LAMBDA.into(),
        _ => arn(rng.choice([&ROLES[..], &USERS].concat()).unwrap()),
    };
    let test = test(rng).filter(|_| object != LAMBDA);
    Statement { allows, action: "sts:AssumeRole", object, is_negated: false, test }
}

fn trust(rng: &mut Rng) -> Policy {
    let kinds = [Some(true), rng.bool().then_some(true), (rng.u8(..5) == 0).then_some(false)];
    kinds.into_iter().flatten().map(|allows| trusted(rng, allows)).collect()
}

impl Account {
    pub fn new(rng: &mut Rng) -> Self {
        let mut identity = |name: &'static str| Identity {
            name,
            inline: policy(rng, 3),
            is_attached: rng.u8(..3) == 0,
            is_member: name.starts_with("user") && rng.bool(),
            boundary: Some(rng.usize(..5)).filter(|at| *at < 2),
            trust: if name.starts_with("role") { trust(rng) } else { Vec::new() },
        };
        let identities = ROLES.into_iter().chain(USERS).map(&mut identity).collect();
        let organisation = (rng.u8(..4) == 0).then(|| statement(rng, false)).into_iter().collect();
        Self {
            identities,
            managed: policy(rng, 2),
            group: policy(rng, 2),
            boundaries: [policy(rng, 5), policy(rng, 5)],
            organisation,
        }
    }

    pub fn edited(&self, rng: &mut Rng) -> Self {
        let mut edited = self.clone();
        let own = &mut edited.identities[rng.usize(..self.identities.len())];
        let policy = match rng.u8(..10) {
            0 => return Self { organisation: vec![statement(rng, false)], ..edited },
            1 => &mut edited.managed,
            2 => &mut edited.group,
            3 => &mut edited.boundaries[0],
            4..7 => &mut own.inline,
            choice => {
                match choice {
                    7 => own.boundary = if own.boundary.is_some() { None } else { Some(0) },
                    _ if own.trust.is_empty() => own.is_member ^= true,
                    8 => own.is_attached ^= true,
                    _ => own.trust = trust(rng),
                }
                return edited;
            }
        };
        let allows = rng.u8(..4) > 0;
        policy.push(statement(rng, allows));
        if rng.bool() {
            policy.remove(0);
        }
        edited
    }
}
