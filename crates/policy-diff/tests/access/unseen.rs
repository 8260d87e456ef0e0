//! What the input does not show, and what it must not.

use policy_diff::{Cause, Proof, Severity, TerminalOptions, Verdict, markdown, terminal};

use crate::*;

const OWN_ROOT: &str = "arn:aws:iam::${data.aws_caller_identity.own.account_id}:root";
const CALLER: &str = "data \"aws_caller_identity\" \"own\" {}\n";

fn assuming(resources: [&str; 2], trusted: &str) -> Report {
    let [before, after] = resources.map(|resource| {
        declared("ci", "", trusts("Service", "ec2.amazonaws.com"), &[allow("sts:AssumeRole", resource)])
            + &declared("admin", "", trusts("AWS", trusted), &[allow("*", "*")])
            + CALLER
    });
    pair(before, after)
}

#[test]
fn two_bare_policies_have_no_identity() {
    assert_eq!(pair(policy([allow("s3:*", "*")]), policy([allow("*", "*")])).access, []);
}

#[test]
fn a_role_outside_the_input_is_unknown_and_its_path_still_critical() {
    let source = |statement: Value| {
        let own = format!(
            "name = \"own\"\nrole = \"ci\"\npolicy = jsonencode({})",
            policy([allow("s3:GetObject", "*"), statement])
        );
        block("aws_iam_role_policy", "ci", &own)
            + &declared("admin", "", trusts("AWS", OWN_ROOT), &[allow("*", "*")])
            + CALLER
    };
    let report = pair(source(allow("s3:GetObject", "*")), source(allow("sts:AssumeRole", "${aws_iam_role.admin.arn}")));
    let (own, doubt) = (of(&report, "ci"), of(&report, "ci").doubt.as_ref().unwrap());
    assert_eq!(
        (own.verdict, own.less_access, doubt.cause),
        (Verdict::Unknown, Proof::RuledOut, Cause::MissingDocument)
    );
    assert!(doubt.explanation.starts_with("The input does not show its other policies and whether it has a boundary."));
    assert_eq!(
        (own.reaches[0].proof, finding(&report, "reaches-administrator").unwrap().severity),
        (Proof::Possible, Severity::Critical)
    );
}

#[test]
fn a_boundary_whose_document_is_missing_leaves_the_verdict_unknown_and_the_findings_in_place() {
    let extra = format!("permissions_boundary = \"{}\"", arn("policy/cap"));
    let source = |own: &[Value]| declared("ci", &extra, trusts("AWS", ROOT), own);
    let report = pair(source(&[allow("s3:*", "*")]), source(&[allow("s3:*", "*"), allow("iam:PutRolePolicy", "*")]));
    let own = of(&report, "ci");
    assert_eq!((own.verdict, &*own.findings[0].rule), (Verdict::Unknown, "permission-editing"));
    assert!(own.doubt.as_ref().unwrap().explanation.contains("policy/cap"));
}

#[test]
fn a_path_through_an_account_that_may_be_its_own_is_only_possible() {
    let report = assuming(["arn:aws:iam::*:role/other", "${aws_iam_role.admin.arn}"], ROOT);
    assert_eq!(
        (of(&report, "ci").reaches[0].proof, finding(&report, "reaches-administrator").unwrap().severity),
        (Proof::Possible, Severity::High)
    );
}

#[test]
fn a_tag_that_a_session_may_set_makes_a_step_only_possible() {
    let tagged = when(trusts("AWS", &arn("role/ci")), "StringEquals", "aws:PrincipalTag/team", "ops");
    let mut sessions = trusts("Service", "pods.eks.amazonaws.com");
    sessions["Action"] = json!(["sts:AssumeRole", "sts:TagSession"]);
    let [before, after] =
        [trusts("AWS", ROOT), tagged].map(|trust| dump(&[role("ci", sessions.clone(), &[]), role("ops", trust, &[])]));
    assert_eq!(of(&pair(before, after), "ci").reaches[0].proof, Proof::Possible);
}

#[test]
fn a_reference_is_followed_to_each_role_that_it_may_name() {
    let reached = |extra: &str, resource: &str| {
        let source = |own: &[Value]| {
            declared("ci", "", trusts("Service", "ec2.amazonaws.com"), own)
                + &declared("admin", extra, trusts("AWS", OWN_ROOT), &[allow("*", "*")])
                    .replace("admin.id", "admin[0].id")
                + "variable \"n\" {}\ndata \"aws_iam_role\" \"found\" { name = \"admin\" }\n"
                + CALLER
        };
        let report = pair(source(&[]), source(&[allow("sts:AssumeRole", resource)]));
        Vec::from_iter(of(&report, "ci").reaches.iter().map(|own| own.proof))
    };
    assert_eq!(reached("count = 1", "${data.aws_iam_role.found.arn}"), [Proof::Proven]);
    assert_eq!(reached("count = var.n", "${aws_iam_role.admin[*].arn}"), [Proof::Possible]);
}

#[test]
fn a_name_that_aws_makes_up_holds_no_path() {
    let edited = |resource: &str| {
        let source = |own: &[Value]| {
            let admin = declared("admin", "", trusts("Service", "ec2.amazonaws.com"), &[allow("*", "*")]);
            declared("ci", "", trusts("Service", "ec2.amazonaws.com"), own)
                + &admin.replace("name = \"admin\"", "name_prefix = \"admin-\"")
        };
        paths(&pair(source(&[]), source(&[allow("iam:PutRolePolicy", resource)]))).len()
    };
    assert_eq!([edited("arn:aws:iam::*:role/admin-2*"), edited("arn:aws:iam::*:role/aws-service-role/*")], [1, 0]);
}

#[test]
fn a_role_whose_trust_policy_is_not_in_the_input_is_named() {
    let report = assuming(["arn:aws:iam::*:role/a*b", "arn:aws:iam::999988887777:role/far"], OWN_ROOT);
    let own = of(&report, "ci");
    assert_eq!(
        own.assumptions[0],
        "It may now assume arn:aws:iam::999988887777:role/far, which the input does not show to be one of its roles."
    );
    assert_eq!(own.reaches, []);
}

#[test]
fn nothing_of_a_sensitive_policy_shows_through_the_identity_that_holds_it() {
    let resource = |kind: &str, label: &str, [before, after]: [Value; 2], marks: Value| {
        let action = if before == after { "no-op" } else { "update" };
        let change = json!({"actions": [action], "before": before, "after": after, "before_sensitive": marks, "after_sensitive": marks});
        json!({"address": format!("{kind}.{label}"), "type": kind, "change": change})
    };
    let inline =
        |name: &str, statement: Value| json!({"name": name, "role": "ci", "policy": policy([statement]).to_string()});
    let ci =
        |trust: Value| json!({"name": "ci", "arn": arn("role/ci"), "assume_role_policy": policy([trust]).to_string()});
    let (secret, outsider) =
        (inline("secret", allow("iam:PassRole", &arn("role/hush-hush-*"))), "arn:aws:iam::999988887777:role/hush-hush");
    let resources = [
        resource(
            "aws_iam_role",
            "ci",
            [ci(trusts("AWS", ROOT)), ci(trusts("AWS", outsider))],
            json!({"assume_role_policy": true}),
        ),
        resource("aws_iam_role_policy", "secret", [secret.clone(), secret], json!({"policy": true})),
        resource(
            "aws_iam_role_policy",
            "open",
            ["s3:GetObject", "lambda:CreateFunction"].map(|own| inline("open", allow(own, "*"))),
            json!({}),
        ),
    ];
    let report = compared(&json!({"format_version": "1.2", "resource_changes": resources}).to_string(), None);
    assert!(of(&report, "ci").sensitive && finding(&report, "pass-role").is_some());
    assert_eq!(paths(&report), [("+(sensitive)>ci".to_owned(), Way::Assume)]);
    let whole = terminal(&report, TerminalOptions { colour: false, unfold: true });
    for text in [serde_json::to_string(&report).unwrap(), markdown(&report), whole] {
        assert!(!text.contains("hush") && !text.contains("999988887777"), "{text}");
    }
}
