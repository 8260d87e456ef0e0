//! The actions that a step from one identity to another can take. docs/access.md lists them.

use crate::explain::{LAUNCHERS, UNNAMED};

/// An index into [`names`].
pub type Call = usize;

pub const ASSUME: Call = 0;
pub const WEB_IDENTITY: Call = 1;
pub const SAML: Call = 2;
pub const PASS: Call = 3;
pub const ANYTHING: Call = 4;
const FIRST: [&str; 5] =
    ["sts:AssumeRole", "sts:AssumeRoleWithWebIdentity", "sts:AssumeRoleWithSAML", "iam:PassRole", UNNAMED.0];

/// Each is the kind of target, the action, and whether the action edits the identity's permissions.
const TAKEOVERS: [(&str, &str, bool); 12] = [
    ("role", "iam:UpdateAssumeRolePolicy", false),
    ("role", "iam:AttachRolePolicy", true),
    ("role", "iam:PutRolePolicy", true),
    ("user", "iam:CreateAccessKey", false),
    ("user", "iam:CreateLoginProfile", false),
    ("user", "iam:UpdateLoginProfile", false),
    ("user", "iam:AttachUserPolicy", true),
    ("user", "iam:PutUserPolicy", true),
    ("group", "iam:AttachGroupPolicy", true),
    ("group", "iam:PutGroupPolicy", true),
    ("policy", "iam:CreatePolicyVersion", true),
    ("policy", "iam:SetDefaultPolicyVersion", true),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    FIRST.into_iter().chain(TAKEOVERS.map(|own| own.1)).chain(LAUNCHERS.iter().map(|(_, call)| call.0))
}

pub fn name(call: Call) -> &'static str {
    names().nth(call).unwrap_or_default()
}

/// The takeover calls on `noun`: with `edits`, those that edit permissions, and otherwise those that give a way in.
pub fn takeovers(noun: &str, edits: bool) -> impl Iterator<Item = Call> {
    (FIRST.len()..).zip(TAKEOVERS).filter(move |(_, own)| own.0 == noun && own.2 == edits).map(|(call, _)| call)
}

/// The calls that start code, each with the service that runs it and the resources that it acts on.
pub fn launchers() -> impl Iterator<Item = (Call, &'static str, &'static str)> {
    (FIRST.len() + TAKEOVERS.len()..).zip(LAUNCHERS).map(|(call, (service, own))| (call, *service, own.1))
}

/// A bit mask of the calls that act on an identity, a group or a policy.
pub const ON_IDENTITIES: u64 = (1 << ASSUME) | (1 << PASS) | (((1 << TAKEOVERS.len()) - 1) << FIRST.len());

#[cfg(test)]
mod tests {
    #[test]
    fn each_call_is_a_real_action_and_is_documented() {
        let (data, docs) = (policy_diff_catalogue::Data::built_in(), include_str!("../../../../../docs/access.md"));
        let findings = include_str!("../../../../../docs/findings.md");
        for name in super::names().filter(|name| *name != super::UNNAMED.0) {
            let action = data.actions().unwrap().get(name).expect(name);
            let is_launcher = super::launchers().any(|(call, ..)| super::name(call) == name);
            assert!(
                action.name == name && if is_launcher { findings } else { docs }.contains(action.split().1),
                "{name}"
            );
        }
        assert!(super::names().count() <= 64);
    }
}
