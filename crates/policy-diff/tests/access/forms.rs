//! A random account as an account's details, as Terraform's state and as its source.

use serde_json::{Value, json};

use crate::account::{Account, Identity, LAMBDA, Policy, ROLES, Statement, Test};
use crate::{OWN, arn, block, policy, when};

fn document(statements: &Policy, is_trust: bool) -> Value {
    let statement = |Statement { allows, action, object, is_negated, test }: &Statement| {
        let mut own = json!({"Effect": if *allows { "Allow" } else { "Deny" }, "Action": action});
        match is_trust {
            true => own["Principal"] = json!({if object == LAMBDA { "Service" } else { "AWS" }: object}),
            false => own[if *is_negated { "NotResource" } else { "Resource" }] = json!(object),
        }
        match test {
            Some(Test::InRegion(is)) => {
                when(own, if *is { "StringEquals" } else { "StringNotEquals" }, "aws:RequestedRegion", "eu")
            }
            Some(Test::Caller(is, like)) => {
                when(own, if *is { "ArnLike" } else { "ArnNotLike" }, "aws:PrincipalArn", like)
            }
            None => own,
        }
    };
    policy(statements.iter().map(statement))
}

fn managed(account: &Account) -> [(&'static str, Value); 3] {
    [("shared", &account.managed), ("cap0", &account.boundaries[0]), ("cap1", &account.boundaries[1])]
        .map(|(name, own)| (name, document(own, false)))
}

fn noun_and_name(identity: &Identity) -> (&'static str, &'static str) {
    identity.name.split_once('/').unwrap()
}

/// It has no place for a service control policy.
pub fn details(account: &Account) -> String {
    let inline = |own: &Policy| json!([{"PolicyName": "own", "PolicyDocument": document(own, false)}]);
    let (mut roles, mut users) = (Vec::new(), Vec::new());
    for identity in &account.identities {
        let (noun, name) = noun_and_name(identity);
        let attached = Vec::from_iter(identity.is_attached.then(|| json!({"PolicyArn": arn("policy/shared")})));
        let mut own = json!({"Arn": arn(identity.name), "AttachedManagedPolicies": attached});
        if let Some(cap) = identity.boundary {
            own["PermissionsBoundary"] = json!({"PermissionsBoundaryArn": arn(&format!("policy/cap{cap}"))});
        }
        if noun == "role" {
            (own["RoleName"], own["RolePolicyList"]) = (json!(name), inline(&identity.inline));
            own["AssumeRolePolicyDocument"] = document(&identity.trust, true);
            roles.push(own);
        } else {
            (own["UserName"], own["UserPolicyList"]) = (json!(name), inline(&identity.inline));
            own["GroupList"] = json!(Vec::from_iter(identity.is_member.then_some("staff")));
            users.push(own);
        }
    }
    let groups = json!([{"GroupName": "staff", "Arn": arn("group/staff"), "GroupPolicyList": inline(&account.group)}]);
    let policies = managed(account).map(|(name, own)| {
        json!({"PolicyName": name, "Arn": arn(&format!("policy/{name}")), "PolicyVersionList": [{"IsDefaultVersion": true, "Document": own}]})
    });
    json!({"RoleDetailList": roles, "UserDetailList": users, "GroupDetailList": groups, "Policies": policies})
        .to_string()
}

/// Each as its type, its label and its attributes.
fn resources(account: &Account) -> Vec<(String, String, Value)> {
    let text = |own: &Policy, is_trust| document(own, is_trust).to_string();
    let mut all = vec![
        ("group".into(), "staff", json!({"name": "staff", "arn": arn("group/staff")})),
        (
            "group_policy".into(),
            "staff",
            json!({"name": "own", "group": "staff", "policy": text(&account.group, false)}),
        ),
    ];
    for (name, own) in managed(account) {
        all.push((
            "policy".into(),
            name,
            json!({"name": name, "arn": arn(&format!("policy/{name}")), "policy": own.to_string()}),
        ));
    }
    for identity in &account.identities {
        let (noun, name) = noun_and_name(identity);
        let mut own = json!({"name": name, "arn": arn(identity.name)});
        identity
            .boundary
            .into_iter()
            .for_each(|cap| own["permissions_boundary"] = json!(arn(&format!("policy/cap{cap}"))));
        if noun == "role" {
            own["assume_role_policy"] = json!(text(&identity.trust, true));
        }
        all.push((noun.into(), name, own));
        all.push((
            format!("{noun}_policy"),
            name,
            json!({"name": "own", noun: name, "policy": text(&identity.inline, false)}),
        ));
        let attachment = json!({noun: name, "policy_arn": arn("policy/shared")});
        all.extend(identity.is_attached.then(|| (format!("{noun}_policy_attachment"), name, attachment)));
        all.extend(
            identity
                .is_member
                .then(|| ("user_group_membership".into(), name, json!({"user": name, "groups": ["staff"]}))),
        );
    }
    all.into_iter()
        .map(|(kind, label, own): (String, _, _)| (format!("aws_iam_{kind}"), label.to_owned(), own))
        .collect()
}

pub fn state(account: &Account) -> String {
    let mut all = resources(account);
    if !account.organisation.is_empty() {
        let content = document(&account.organisation, false).to_string();
        all.push((
            "aws_organizations_policy".into(),
            "guard".into(),
            json!({"id": "p-1", "name": "guard", "content": content}),
        ));
        all.push((
            "aws_organizations_policy_attachment".into(),
            "guard".into(),
            json!({"policy_id": "p-1", "target_id": OWN}),
        ));
    }
    let resource = |(kind, label, own)| json!({"mode": "managed", "type": kind, "name": label, "instances": [{"attributes": own}]});
    let resources: Vec<_> = all.into_iter().map(resource).collect();
    json!({"version": 4, "terraform_version": "1.11.0", "lineage": "x", "serial": 1, "resources": resources})
        .to_string()
}

/// It does not state its account, and has no service control policy. It names roles by reference where that makes no cycle.
pub fn source(account: &Account) -> String {
    let declare = |(kind, label, own): (String, String, Value)| {
        let arguments = own.as_object().unwrap().iter().filter(|(key, _)| *key != "arn");
        let arguments = arguments.map(|(key, value)| match value.as_str() {
            Some(text) if text.starts_with('{') => format!("{key} = jsonencode({text})\n"),
            _ => format!("{key} = {value}\n"),
        });
        let roles = ROLES.into_iter().filter(|_| kind != "aws_iam_role" && !label.starts_with("cap"));
        let refer = |text: String, name: &str| {
            text.replace(&format!("\"{}\"", arn(name)), &format!("aws_iam_{}.arn", name.replace('/', ".")))
        };
        let text = block(&kind, &label, &arguments.collect::<String>());
        roles.chain(["policy/shared", "policy/cap0", "policy/cap1"]).fold(text, refer)
    };
    let text: String = resources(account).into_iter().map(declare).collect();
    text.replace(OWN, "${data.aws_caller_identity.own.account_id}") + "data \"aws_caller_identity\" \"own\" {}\n"
}
