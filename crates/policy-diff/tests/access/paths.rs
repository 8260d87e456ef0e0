//! The ways from one identity to another.

use policy_diff::{IdentityKind, Severity, TerminalOptions, Verdict, markdown, terminal};

use crate::*;

pub const GITHUB: &str = "token.actions.githubusercontent.com";

pub fn github(subject: &str) -> Value {
    let provider = arn(&format!("oidc-provider/{GITHUB}"));
    let own =
        json!({"Effect": "Allow", "Action": "sts:AssumeRoleWithWebIdentity", "Principal": {"Federated": provider}});
    when(own, "StringLike", &format!("{GITHUB}:sub"), subject)
}

pub fn assumes(name: &str) -> Value {
    allow("sts:AssumeRole", &arn(&format!("role/{name}")))
}

fn chain(statements: &[Value]) -> String {
    let deploy = role("deploy", trusts("AWS", ROOT), &[]);
    dump(&[
        role("ci", github("repo:acme/app:*"), statements),
        deploy,
        administrator(trusts("AWS", &arn("role/deploy"))),
    ])
}

pub fn path(text: &str, way: Way) -> (String, Way) {
    (text.into(), way)
}

#[test]
fn a_new_path_to_an_administrator_is_critical_and_points_at_its_new_step() {
    let after = chain(&[allow("s3:GetObject", "*"), assumes("deploy")]);
    let report = pair(chain(&[]), &after);
    let reach = &of(&report, "ci").reaches[0];
    assert_eq!(
        (&reach.role, &reach.through, reach.administrator),
        (&arn("role/admin"), &vec![arn("role/deploy")], true)
    );
    assert_eq!(reach.steps.iter().map(|step| step.changed).collect::<Vec<_>>(), [true, false]);

    let found = finding(&report, "reaches-administrator").unwrap();
    assert_eq!((found.severity, &found.location), (Severity::Critical, &reach.steps[0].location));
    assert!(found.title.contains("ci → deploy → admin"), "{}", found.title);
    assert!(after.lines().nth(found.location.as_ref().unwrap().line - 1).unwrap().contains("sts:AssumeRole"));

    let outsider = of(&report, "repo:acme/app:*");
    assert_eq!(
        (outsider.kind, outsider.verdict, outsider.reaches[0].by),
        (IdentityKind::Outsider, Verdict::Widened, Way::Federation)
    );
    let line = found.location.as_ref().unwrap().line;
    let picture = format!("ci ━━▶ deploy ──▶ admin  (line {line}, new: sts:AssumeRole)");
    assert!(terminal(&report, TerminalOptions::default()).contains(&picture));
    assert!(markdown(&report).contains("#### Who: 2 identities"));
}

#[test]
fn a_lost_path_is_listed_and_is_no_finding() {
    let report = pair(chain(&[assumes("deploy")]), chain(&[]));
    assert!(paths(&report).contains(&path("-ci>deploy>admin", Way::Assume)));
    assert!(finding(&report, "reaches-administrator").is_none());
}

#[test]
fn naming_a_caller_is_enough_in_one_account_and_naming_its_account_is_not() {
    let trusting = |principal: &str| dump(&[workload("ci", &[]), administrator(trusts("AWS", principal))]);
    let closed = trusting(&arn("role/gone"));
    assert_eq!(paths(&pair(&closed, trusting(&arn("role/ci")))), [path("+ci>admin", Way::Assume)]);
    assert_eq!(
        paths(&pair(&closed, trusting(&format!("arn:aws:sts::{OWN}:assumed-role/ci/run")))),
        [path("+ci>admin", Way::Assume)]
    );
    assert_eq!(paths(&pair(&closed, trusting(ROOT))), []);
}

#[test]
fn across_accounts_the_callers_own_policy_must_allow_it_too() {
    let far = "arn:aws:iam::999988887777:role/far";
    let mut target = role("far", trusts("AWS", &arn("role/ci")), &[]);
    target["Arn"] = json!(far);
    let [before, after] =
        [vec![], vec![allow("sts:AssumeRole", far)]].map(|own| dump(&[workload("ci", &own), target.clone()]));
    assert_eq!(paths(&pair(before, after)), [path("+ci>far", Way::Assume)]);
}

#[test]
fn editing_a_role_that_it_can_assume_makes_an_administrator_unless_a_deny_caps_that_role() {
    let severity = |capped: &[Value]| {
        let edits = allow("iam:AttachRolePolicy", &arn("role/tool"));
        let account = |own: &[Value]| dump(&[workload("ci", own), role("tool", trusts("AWS", ROOT), capped)]);
        let report = pair(account(&[assumes("tool")]), account(&[assumes("tool"), edits]));
        finding(&report, "reaches-administrator").map(|found| found.severity)
    };
    assert_eq!([severity(&[]), severity(&[deny("*", "*")])], [Some(Severity::Critical), None]);
}

#[test]
fn a_path_through_a_role_that_stops_being_an_administrator_is_followed() {
    let launches = [allow("iam:PassRole", &arn("role/admin")), allow("lambda:CreateFunction", "*")];
    let account = |own: &[Value], deploy: &[Value]| {
        let admin = administrator(trusts("Service", "lambda.amazonaws.com"));
        dump(&[workload("ci", own), role("deploy", trusts("AWS", ROOT), deploy), admin])
    };
    let report = pair(account(&[], &[allow("*", "*")]), account(&[assumes("deploy")], &launches));
    assert!(paths(&report).contains(&path("+ci>deploy>admin", Way::PassRole)));
}

#[test]
fn a_step_says_which_conditions_a_caller_has_to_meet() {
    let guarded = when(trusts("AWS", ROOT), "Bool", "aws:MultiFactorAuthPresent", "true");
    let account = |own: &[Value]| dump(&[workload("ci", own), administrator(guarded.clone())]);
    let report = pair(account(&[]), account(&[assumes("admin")]));
    assert_eq!(
        of(&report, "ci").reaches[0].steps[0].how,
        "sts:AssumeRole, with a condition on aws:MultiFactorAuthPresent"
    );
    let contrary = when(assumes("admin"), "Bool", "aws:MultiFactorAuthPresent", "false");
    assert_eq!(paths(&pair(account(&[]), account(&[contrary]))), []);
}

#[test]
fn a_role_is_passed_only_to_a_service_that_it_trusts() {
    let launch = allow("lambda:CreateFunction", &format!("arn:aws:lambda:*:{OWN}:function:ci-*"));
    let passed = |pass: Value, service: &str| {
        let account = |own: &[Value]| dump(&[workload("ci", own), administrator(trusts("Service", service))]);
        paths(&pair(account(std::slice::from_ref(&pass)), account(&[pass, launch.clone()])))
    };
    let any = allow("iam:PassRole", "*");
    assert_eq!(passed(any.clone(), "lambda.amazonaws.com"), [path("+ci>admin", Way::PassRole)]);
    assert_eq!(passed(any.clone(), "lambda.eu-west-1.amazonaws.com"), [path("+ci>admin", Way::PassRole)]);
    assert_eq!(passed(any.clone(), "ec2.amazonaws.com"), []);
    assert_eq!(
        passed(when(any, "StringEquals", "iam:PassedToService", "ec2.amazonaws.com"), "lambda.amazonaws.com"),
        []
    );
}

#[test]
fn each_way_is_compared_alone() {
    let account = |own: &[Value]| dump(&[workload("ci", own), role("deploy", trusts("AWS", ROOT), &[])]);
    let edits = allow("iam:UpdateAssumeRolePolicy", &arn("role/deploy"));
    let [by_edit, by_assume, by_both] =
        [&[edits.clone()][..], &[assumes("deploy")], &[edits, assumes("deploy")]].map(account);
    assert_eq!(paths(&pair(&by_edit, by_both)), [path("+ci>deploy", Way::Assume)]);
    assert_eq!(paths(&pair(by_assume, by_edit)), [path("+ci>deploy", Way::Takeover), path("-ci>deploy", Way::Assume)]);
}

#[test]
fn a_role_that_becomes_an_administrator_makes_the_old_paths_to_it_critical() {
    let account = |action| {
        dump(&[workload("ci", &[assumes("deploy")]), role("deploy", trusts("AWS", ROOT), &[allow(action, "*")])])
    };
    let report = pair(account("s3:*"), account("*"));
    assert_eq!(paths(&report), [path("+ci>deploy", Way::Promotion)]);
    assert!(finding(&report, "reaches-administrator").is_some());

    let milder = pair(account("s3:GetObject"), account("s3:*"));
    assert_eq!(
        (of(&milder, "ci").verdict, &of(&milder, "ci").inherits),
        (Verdict::Equivalent, &vec!["deploy".to_owned()])
    );
}

#[test]
fn a_promotion_points_at_the_role_that_made_it_possible() {
    let account = |tool: &[Value]| {
        let edits = role("edits", trusts("AWS", ROOT), &[allow("*", &arn("role/tool"))]);
        dump(&[workload("ci", &[assumes("edits")]), edits, role("tool", trusts("AWS", ROOT), tool)])
    };
    let report = pair(account(&[deny("*", "*")]), account(&[]));
    let changed = report.subjects.iter().filter(|own| own.verdict != Verdict::Equivalent);
    assert_eq!(Vec::from_iter(changed.map(|own| &*own.id)), ["tool"]);
    assert!(finding(&report, "reaches-administrator").unwrap().location.is_some());
}

#[test]
fn an_administrator_that_can_become_another_is_no_finding() {
    let first = role("first", trusts("Service", "ec2.amazonaws.com"), &[allow("*", "*")]);
    let report = pair(dump(std::slice::from_ref(&first)), dump(&[first, administrator(trusts("AWS", ROOT))]));
    assert_eq!(paths(&report), [path("+first>admin", Way::Assume)]);
    assert!(finding(&report, "reaches-administrator").is_none());
}

#[test]
fn a_path_under_a_variable_names_its_setting() {
    let source = |count: &str| {
        let own = format!(
            "count = {count}\nrole = aws_iam_role.ci.id\npolicy = jsonencode({})",
            policy([allow("sts:AssumeRole", "*")])
        );
        let roles = declared("ci", "", github("repo:a/b:*"), &[])
            + &declared("admin", "", trusts("AWS", ROOT), &[allow("*", "*")]);
        format!("variable \"debug\" {{ type = bool }}\n{roles}{}", block("aws_iam_role_policy", "more", &own))
    };
    let setting = |before, after| of(&pair(source(before), source(after)), "ci").reaches[0].when.clone();
    assert_eq!(setting("0", "var.debug ? 1 : 0").as_deref(), Some("var.debug is true"));
    assert_eq!(setting("var.debug ? 1 : 0", "1").as_deref(), Some("var.debug is false"));
}

#[test]
fn a_template_follows_its_references_and_its_own_account() {
    let template = |resource: Value| {
        let own = json!({"Fn::Sub": "arn:${AWS::Partition}:iam::${AWS::AccountId}:root"});
        let role = |principal: Value, statement: Value| {
            let trust = policy([json!({"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": principal})]);
            let policies = json!([{"PolicyName": "own", "PolicyDocument": policy([statement])}]);
            json!({"Type": "AWS::IAM::Role", "Properties": {"AssumeRolePolicyDocument": trust, "Policies": policies}})
        };
        let assumes = json!({"Effect": "Allow", "Action": "sts:AssumeRole", "Resource": resource});
        json!({"Resources": {
            "Build": role(json!({"Service": "codebuild.amazonaws.com"}), assumes),
            "Reader": role(json!({"AWS": own}), allow("s3:Get*", "*")),
            "Admin": role(json!({"AWS": own}), allow("iam:*", "*")),
        }})
    };
    let report =
        pair(template(json!({"Fn::GetAtt": ["Reader", "Arn"]})), template(json!({"Fn::GetAtt": ["Admin", "Arn"]})));
    assert_eq!(paths(&report), [path("+Build>Admin", Way::Assume), path("-Build>Reader", Way::Assume)]);
    assert_eq!(finding(&report, "reaches-administrator").unwrap().severity, Severity::Critical);
}
