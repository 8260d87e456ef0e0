//! The role that something runs as, and AWS's managed policies however they are named.

use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use serde_json::{Value, json};

use crate::{allow, block, edit, findings, pair, pair_with_data, planned};

fn role(name: &str, policy: &str, more: &str) -> String {
    block(
        "aws_iam_role",
        name,
        &format!("name = \"{name}\"\n{more}\ninline_policy {{\npolicy = jsonencode({policy})\n}}"),
    )
}

fn roles() -> String {
    let denies = allow("s3:*").replace("]}", r#",{"Effect":"Deny","Action":"s3:Delete*","Resource":"*"}]}"#);
    [("app", allow("s3:*"), ""), ("twin", allow("s3:*"), ""), ("careful", denies, ""), ("admin", allow("*"), "")]
        .into_iter()
        .chain([("capped", allow("*"), "permissions_boundary = \"arn:aws:iam::111122223333:policy/b\"")])
        .map(|(name, policy, more)| role(name, &policy, more))
        .collect()
}

fn function(label: &str, role: &str) -> String {
    block("aws_lambda_function", label, &format!("function_name = \"{label}\"\nrole = aws_iam_role.{role}.arn"))
}

#[test]
fn another_role_is_judged_by_what_it_may_do() {
    let running = |role| roles() + &function("f", role);
    let raised = pair(&running("app"), &running("admin"));
    assert_eq!((raised.verdict, findings(&raised)), (Widened, vec!["administrator-access"]));
    for (old, new, verdict) in [("admin", "app", Narrowed), ("app", "twin", Mixed), ("capped", "app", Mixed)] {
        assert_eq!(pair(&running(old), &running(new)).verdict, verdict, "{old} to {new}");
    }
    assert_eq!(
        edit(&running("admin"), "aws_iam_role.admin.arn", "\"arn:aws:iam::111122223333:role/outside\""),
        Unknown
    );
    assert_eq!(edit(&running("app"), "function_name", "memory_size = 512\nfunction_name"), Equivalent);
}

#[test]
fn the_first_of_a_type_to_run_as_a_role_is_more_access() {
    let (one, two) =
        (roles() + &function("f", "careful"), roles() + &function("f", "careful") + &function("g", "careful"));
    assert_eq!([pair(&roles(), &one).verdict, pair(&one, &roles()).verdict], [Widened, Narrowed]);
    assert_eq!([pair(&one, &two).verdict, pair(&two, &one).verdict], [Equivalent, Equivalent]);
    assert_eq!(findings(&pair(&one, &(one.clone() + &function("g", "admin")))), ["administrator-access"]);
    let user = |label| block("aws_transfer_user", label, "role = aws_iam_role.app.arn");
    assert_eq!(pair(&(roles() + &user("a")), &(roles() + &user("a") + &user("b"))).verdict, Widened);
}

#[test]
fn an_instance_runs_as_the_role_in_its_profile() {
    let profile =
        |name| block("aws_iam_instance_profile", name, &format!("name = \"{name}\"\nrole = aws_iam_role.{name}.name"));
    for (type_name, body) in [
        ("aws_instance", "iam_instance_profile = aws_iam_instance_profile.app.name"),
        ("aws_launch_template", "iam_instance_profile {\narn = aws_iam_instance_profile.app.arn\n}"),
    ] {
        let before = roles() + &profile("app") + &profile("admin") + &block(type_name, "x", body);
        let report = pair(&before, &before.replace("profile.app", "profile.admin"));
        assert_eq!((report.verdict, findings(&report)), (Widened, vec!["administrator-access"]), "{type_name}");
    }
}

#[test]
fn a_role_is_found_wherever_its_type_has_one() {
    let arn = |name: &str| format!("arn:aws:iam::111122223333:role/{name}");
    let job = |role| json!({"container_properties": json!({"image": "i", "jobRoleArn": arn(role)}).to_string()});
    let task = |one, other| json!({"task_role_arn": arn(one), "execution_role_arn": arn(other)});
    for (type_name, before, after) in [
        ("aws_batch_job_definition", job("a"), job("b")),
        ("aws_ecs_task_definition", task("a", "b"), task("b", "a")),
        (
            "aws_scheduler_schedule",
            json!({"target": [{"role_arn": arn("a")}]}),
            json!({"target": [{"role_arn": arn("b")}]}),
        ),
    ] {
        assert_eq!(planned(type_name, before, after, json!({})).verdict, Mixed, "{type_name}");
    }
}

#[test]
fn a_profile_that_the_provider_fills_in_is_none() {
    let late = json!({"iam_instance_profile": true});
    assert_eq!(planned("aws_instance", json!({"ami": "a"}), json!({"ami": "a"}), late.clone()).verdict, Widened);
    assert_eq!(planned("aws_instance", Value::Null, json!({"ami": "a"}), late.clone()).verdict, Equivalent);
    assert_eq!(planned("aws_instance", json!({"iam_instance_profile": "web"}), json!({}), late).verdict, Unknown);
}

#[test]
fn an_assignment_gives_what_its_permission_set_allows() {
    let set = block("aws_ssoadmin_permission_set", "s", "name = \"s\"")
        + &block(
            "aws_ssoadmin_permission_set_inline_policy",
            "s",
            &format!(
                "permission_set_arn = aws_ssoadmin_permission_set.s.arn\ninline_policy = jsonencode({})",
                allow("*")
            ),
        );
    let body = "permission_set_arn = aws_ssoadmin_permission_set.s.arn\nprincipal_id = \"g\"\ntarget_id = \"111\"";
    let assigned = set.clone() + &block("aws_ssoadmin_account_assignment", "a", body);
    let report = pair(&set, &assigned);
    assert_eq!((report.verdict, findings(&report)), (Widened, vec!["administrator-access"]));
    assert_eq!([pair(&assigned, &set).verdict, edit(&assigned, "111", "222")], [Narrowed, Mixed]);
}

#[test]
fn a_managed_policy_is_known_in_any_partition() {
    let template = |arns: Value| {
        json!({"Resources": {"R": {"Type": "AWS::IAM::Role", "Properties": {"ManagedPolicyArns": arns}}}}).to_string()
    };
    let (rest, none) = (":iam::aws:policy/AdministratorAccess", template(json!([])));
    let plain = template(json!([format!("arn:aws{rest}")]));
    for arn in [
        json!({"Fn::Join": ["", ["arn:", {"Ref": "AWS::Partition"}, rest]]}),
        json!({"Fn::Sub": format!("arn:${{Partition}}{rest}")}),
        json!(format!("arn:aws-us-gov{rest}")),
    ] {
        let report = pair_with_data(&none, &template(json!([arn])));
        assert_eq!((report.verdict, findings(&report)), (Widened, vec!["administrator-access"]), "{arn}");
        assert_eq!(pair_with_data(&plain, &template(json!([arn]))).verdict, Equivalent, "{arn}");
    }
    for unsure in [
        "arn:aws:iam::${Account}:policy/AdministratorAccess",
        "arn:${P}:iam::aws:policy/AdministratorAccess${S}",
        "${A}${B}${C}",
    ] {
        assert_eq!(pair_with_data(&none, &template(json!([{"Fn::Sub": unsure}]))).verdict, Unknown, "{unsure}");
    }
}

#[test]
fn a_managed_policy_is_known_by_the_name_that_a_data_source_asks_for() {
    let attachment =
        block("aws_iam_role_policy_attachment", "a", "role = \"r\"\npolicy_arn = data.aws_iam_policy.p.arn");
    let source = |name: &str| format!("data \"aws_iam_policy\" \"p\" {{\nname = \"{name}\"\n}}\n{attachment}");
    let verdict = |name| pair_with_data(&source("AWSLambdaBasicExecutionRole"), &source(name)).verdict;
    assert_eq!([verdict("AdministratorAccess"), verdict("ours")], [Widened, Unknown]);
}

#[test]
fn a_role_that_no_schema_shows_still_counts() {
    let definition = r#"definition = "{\"Wait\": 77, \"RoleArn\": \"arn:aws:iam::111122223333:role/old\"}""#;
    let action = "stage {\naction {\nconfiguration = { Wait = 77, RoleArn = aws_iam_role.old.arn }\n}\n}";
    for (type_name, body) in
        [("aws_sfn_state_machine", definition), ("aws_codepipeline", action), ("helm_release", action)]
    {
        let source = block(type_name, "x", body) + &["old", "new"].map(|name| role(name, &allow("s3:*"), "")).concat();
        let other = source.replacen("old", "new", 1);
        assert_eq!([pair(&source, &other).verdict, edit(&source, "77", "88")], [Unknown, Equivalent], "{type_name}");
    }
}

#[test]
fn what_hands_out_a_role_is_more_access_each_time() {
    let group = |label| block("aws_cognito_user_group", label, "role_arn = aws_iam_role.admin.arn");
    assert_eq!(pair(&(roles() + &group("a")), &(roles() + &group("a") + &group("b"))).verdict, Widened);
}

#[test]
fn a_role_counts_in_what_sam_substitutes() {
    let properties = json!({"DefinitionSubstitutions": {"Role": "arn:aws:iam::111122223333:role/old"}});
    let text = json!({"Resources": {"M": {"Type": "AWS::Serverless::StateMachine", "Properties": properties}}});
    assert_eq!(edit(&text.to_string(), "old", "new"), Unknown);
}
