//! A CloudFormation template.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::{document, holes, interpolated, shuffled, syntax};
use crate::account::{Account, Identity, Kind, Managed, Policy};

struct Writer<'a> {
    account: &'a Account,
    rng: &'a mut Rng,
    template: Value,
}

pub fn write(account: &Account, rng: &mut Rng) -> String {
    let mut writer = Writer { account, rng, template: json!({"AWSTemplateFormatVersion": "2010-09-09"}) };
    for policy in &account.policies {
        let document = writer.document(policy);
        let properties = json!({"ManagedPolicyName": policy.name, "Description": "Shared", "PolicyDocument": document});
        writer.add(&format!("Managed{}", policy.id), "ManagedPolicy", properties);
    }
    account.identities.iter().for_each(|identity| writer.identity(identity));
    syntax::json_or_yaml(&writer.template, writer.rng)
}

impl Writer<'_> {
    fn add(&mut self, label: &str, type_name: &str, properties: Value) {
        let properties = self.with_parameters(properties);
        self.template["Resources"][label] = json!({"Type": format!("AWS::IAM::{type_name}"), "Properties": properties});
    }

    fn identity(&mut self, identity: &Identity) {
        let title = identity.kind.title();
        let mut properties = json!({format!("{title}Name"): identity.name});
        let mut inline = Vec::new();
        for policy in shuffled(self.rng, &identity.inline) {
            let mut written = json!({"PolicyName": policy.name, "PolicyDocument": self.document(policy)});
            if identity.holds_its_policies {
                inline.push(self.only_when(policy.when, written));
                continue;
            }
            let (label, holder) = (format!("Inline{}", policy.id), self.name_of(identity));
            if policy.id % 2 == 0 {
                written[format!("{title}s")] = json!([holder]);
                self.add(&label, "Policy", written);
            } else {
                written[format!("{title}Name")] = holder;
                self.add(&label, &format!("{title}Policy"), written);
            }
            if let Some(flag) = policy.when {
                self.template["Resources"][&label]["Condition"] = self.condition(flag);
            }
        }
        let attached = shuffled(self.rng, &identity.attached);
        let attached = attached.iter().map(|each| self.only_when(each.when, arn(&each.policy))).collect();
        let groups = identity.groups.iter().map(|group| self.name_of(self.account.identity(*group))).collect();
        let mut lists = vec![("Policies", inline), ("ManagedPolicyArns", attached)];
        if identity.holds_its_policies {
            lists.push(("Groups", groups));
        } else {
            for (id, group) in identity.groups.iter().zip(groups) {
                let membership = json!({"GroupName": group, "Users": [self.name_of(identity)]});
                self.add(&format!("Member{}Of{id}", identity.id), "UserToGroupAddition", membership);
            }
        }
        for (key, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
            properties[key] = items.into();
        }
        if identity.kind == Kind::Role {
            properties["AssumeRolePolicyDocument"] = document::trust(&identity.trusted, self.rng);
            properties["Tags"] = json!([{"Key": "team", "Value": "web"}]);
        }
        if let Some(boundary) = &identity.boundary {
            properties["PermissionsBoundary"] = arn(boundary);
        }
        self.add(&identity.label, title, properties);
    }

    fn name_of(&mut self, identity: &Identity) -> Value {
        if self.rng.bool() { json!({"Ref": identity.label}) } else { json!(identity.name) }
    }

    fn document(&mut self, policy: &Policy) -> Value {
        let mut written = document::permissions(&policy.statements, self.rng);
        let statements = document::flagged_statements(&written).into_iter();
        written["Statement"] = statements.map(|(statement, flag)| self.only_when(flag, statement)).collect();
        written
    }

    fn only_when(&mut self, flag: Option<&str>, value: Value) -> Value {
        match flag {
            Some(flag) => json!({"Fn::If": [self.condition(flag), value, {"Ref": "AWS::NoValue"}]}),
            None => value,
        }
    }

    fn condition(&mut self, flag: &str) -> Value {
        self.template["Parameters"][flag] = json!({"Type": "String"});
        self.template["Conditions"][format!("If{flag}")] = json!({"Fn::Equals": [{"Ref": flag}, "enabled"]});
        json!(format!("If{flag}"))
    }

    fn with_parameters(&mut self, value: Value) -> Value {
        match value {
            Value::String(text) if text.contains('@') => {
                holes(&text).for_each(|name| self.template["Parameters"][name] = json!({"Type": "String"}));
                match text.strip_prefix('@').and_then(|rest| rest.strip_suffix('@')) {
                    Some(name) if self.rng.bool() => json!({"Ref": name}),
                    _ => json!({"Fn::Sub": interpolated(&text, "")}),
                }
            }
            Value::Array(items) => items.into_iter().map(|item| self.with_parameters(item)).collect(),
            Value::Object(members) => {
                Map::from_iter(members.into_iter().map(|(key, member)| (key, self.with_parameters(member)))).into()
            }
            other => other,
        }
    }
}

fn arn(managed: &Managed) -> Value {
    match managed {
        Managed::Customer(id) => json!({"Ref": format!("Managed{id}")}),
        Managed::Aws(arn) => json!(arn),
    }
}
