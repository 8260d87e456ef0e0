//! Who can now do what: the report's `access`, and the findings about whole identities.
#![cfg(test)]

mod account;
mod brute_force;
mod facts;
mod findings;
mod forms;
mod layers;
mod limits;
mod outsiders;
mod paths;
mod properties;
mod unseen;

use policy_diff::{Access, Data, Finding, Input, Op, Options, Report, Way, compare};
use serde_json::{Value, json};

const OWN: &str = "111122223333";
const ROOT: &str = "arn:aws:iam::111122223333:root";

fn arn(name: &str) -> String {
    format!("arn:aws:iam::{OWN}:{name}")
}

fn compared(before: &str, after: Option<&str>) -> Report {
    thread_local!(static DATA: Data = Data::built_in());
    DATA.with(|data| compare(Input::Text(before), after.map(Input::Text), &Options::default(), data)).unwrap()
}

fn pair(before: impl ToString, after: impl ToString) -> Report {
    compared(&before.to_string(), Some(&after.to_string()))
}

fn policy(statements: impl IntoIterator<Item = Value>) -> Value {
    json!({"Version": "2012-10-17", "Statement": Vec::from_iter(statements)})
}

fn allow(action: &str, resource: &str) -> Value {
    json!({"Effect": "Allow", "Action": action, "Resource": resource})
}

fn deny(action: &str, resource: &str) -> Value {
    json!({"Effect": "Deny", "Action": action, "Resource": resource})
}

fn trusts(kind: &str, principal: &str) -> Value {
    json!({"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {kind: principal}})
}

fn when(mut statement: Value, operator: &str, key: &str, value: &str) -> Value {
    statement["Condition"][operator][key] = json!(value);
    statement
}

/// As an account's details have it, with an inline policy for each statement.
fn role(name: &str, trust: Value, statements: &[Value]) -> Value {
    let inline =
        |(at, own): (usize, &Value)| json!({"PolicyName": format!("p{at}"), "PolicyDocument": policy([own.clone()])});
    json!({
        "RoleName": name, "Arn": arn(&format!("role/{name}")), "AssumeRolePolicyDocument": policy([trust]),
        "RolePolicyList": Vec::from_iter(statements.iter().enumerate().map(inline)), "AttachedManagedPolicies": [],
    })
}

/// One that no identity can assume.
fn workload(name: &str, statements: &[Value]) -> Value {
    role(name, trusts("Service", "ecs-tasks.amazonaws.com"), statements)
}

fn administrator(trust: Value) -> Value {
    role("admin", trust, &[allow("*", "*")])
}

fn dump(roles: &[Value]) -> String {
    format!("{:#}", json!({"RoleDetailList": roles}))
}

fn block(type_name: &str, label: &str, body: &str) -> String {
    format!("resource \"{type_name}\" \"{label}\" {{\n{body}\n}}\n")
}

/// A role in Terraform source, with one inline policy unless it has no statements.
fn declared(name: &str, extra: &str, trust: Value, statements: &[Value]) -> String {
    let own = format!("name = \"{name}\"\n{extra}\nassume_role_policy = jsonencode({})", policy([trust]));
    let inline = format!(
        "name = \"own\"\nrole = aws_iam_role.{name}.id\npolicy = jsonencode({:#})",
        policy(statements.to_vec())
    );
    block("aws_iam_role", name, &own)
        + &if statements.is_empty() { String::new() } else { block("aws_iam_role_policy", name, &inline) }
}

#[track_caller]
fn of<'r>(report: &'r Report, name: &str) -> &'r Access {
    let found = report.access.iter().find(|own| own.name == name);
    found.unwrap_or_else(|| panic!("no {name} in {:#?}", report.access))
}

/// Each as `+ci>deploy>admin`, with its way.
fn paths(report: &Report) -> Vec<(String, Way)> {
    let path = |own: &Access, reach: &policy_diff::Reach| {
        let steps: String = reach.steps.iter().map(|step| format!(">{}", step.to)).collect();
        (format!("{}{}{steps}", if reach.op == Op::Added { '+' } else { '-' }, own.name), reach.by)
    };
    let mut paths: Vec<_> =
        report.access.iter().flat_map(|own| own.reaches.iter().map(|reach| path(own, reach))).collect();
    paths.sort();
    paths
}

fn finding<'r>(report: &'r Report, rule: &str) -> Option<&'r Finding> {
    report.parts().flat_map(|part| &part.findings).find(|finding| finding.rule == rule)
}
