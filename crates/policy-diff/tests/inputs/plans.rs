use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use serde_json::{Value, json};

use crate::{allow, changed_values, pair, plan, try_compare, verdicts};

pub fn resource(header: &str, body: &str) -> String {
    let (kind, name) = header.split(' ').next().unwrap().split_once('.').unwrap();
    let sign = if header.contains("replaced") { "-/+" } else { "  ~" };
    format!("  # {header}\n{sign} resource \"{kind}\" \"{name}\" {{\n{body}\n    }}\n")
}

#[test]
fn a_value_with_the_words_of_an_error_is_no_error() {
    let body = "      ~ description = \"Used by CI\" -> \"When applying changes\"\n\
                # Warning: this attribute value will be marked as sensitive and will not\n\
                # display in UI output after applying this change. The value is unchanged.\n\
                ~ max_session_duration = (sensitive value)";
    let verdict = |body: &str| plan(&resource("aws_iam_role.a will be updated in-place", body)).verdict;
    assert_eq!(verdict(body), verdict(&body.replace("When applying", "On")));
}

#[test]
fn two_plan_texts_name_the_same_role() {
    let attaching = |policy: &str| {
        format!(
            "  # aws_iam_role_policy_attachment.a will be created\n  + resource \"aws_iam_role_policy_attachment\" \"a\" {{\n\
             + policy_arn = \"arn:aws:iam::111122223333:policy/{policy}\"\n+ role = \"app\"\n    }}\n"
        )
    };
    assert_eq!(pair(&attaching("read"), &attaching("read")).verdict, Equivalent);
    assert_ne!(pair(&attaching("read"), &attaching("write")).verdict, Equivalent);
}

#[test]
fn pieces_without_their_resource() {
    let pieces = [
        (Equivalent, "~ Principal = {\n~ AWS = [\n- \"111122223333\",\n\"444455556666\",\n+ \"111122223333\","),
        (Unknown, "~ Principal = {\n~ AWS = [\n\"444455556666\",\n+ \"111122223333\","),
        (Unknown, "~ AWS = [\n- \"arn:aws:iam::111122223333:user/ana\",\n+ \"AIDAEXAMPLEEXAMPLE002\",\n]"),
        (Equivalent, "~ Bool = {\n~ aws:ViaAWSService = \"true\" -> [\n+ \"true\",\n]\n}"),
        (Equivalent, "~ \"aws:SourceVpc\" = \"vpc-1\" -> [\n+ \"vpc-1\",\n]"),
        (Unknown, "~ \"aws:SourceVpc\" = \"vpc-1\" -> \"vpc-2\""),
        (Equivalent, "- \"eu-west-1\",\n\"us-east-1\",\n+ \"eu-west-1\",\n]\n}"),
        (Unknown, "\"s3:GetObject\",\n+ \"s3:PutObject\",\n]\n# (2 unchanged attributes hidden)\n},"),
        (Unknown, "- Version = \"2012-10-17\"\n}\n) -> (known after apply)"),
        (Widened, "- permissions_boundary = \"arn:aws:iam::111122223333:policy/cap\" -> null"),
        (Unknown, "~ role = \"a\" -> \"b\" # forces replacement\n# (1 unchanged attribute hidden)\n}"),
        (Unknown, "~ policy = jsonencode(\n+ \"s3:PutObject\","),
        (Unknown, "~ policy = jsonencode(\n~ {\n~ Action = \"s3:GetObject\" -> \"s3:*\"\n}\n)"),
        (Unknown, "# aws_iam_policy.old will be destroyed"),
        (Unknown, "~ Action = [\n- \"s3:GetObject\",\n\"s3:PutObject\",\n+ \"s3:GetObject\",\n+ \"s3:Delete"),
    ];
    for (verdict, text) in pieces {
        assert_eq!(plan(text).verdict, verdict, "{text}");
    }
}

#[test]
fn a_cut_list_shows_its_net_edit() {
    let report = plan(
        "~ Resource = [\n- \"arn:aws:s3:::a\",\n\"arn:aws:s3:::b\",\n+ \"arn:aws:s3:::a\",\n+ \"arn:aws:s3:::c\",",
    );
    assert_eq!(changed_values(&report), ["arn:aws:s3:::c"]);
}

#[test]
fn an_address_may_hold_anything() {
    let address = r#"module.a["x. y"].aws_iam_user.u["q\" will be created"]"#;
    let text = format!(
        "  # {address} will be updated in-place\n  ~ resource \"aws_iam_user\" \"u\" {{\n      + permissions_boundary = \"arn:aws:iam::111122223333:policy/cap\"\n    }}"
    );
    assert_eq!(verdicts(&plan(&text)), [(address, Narrowed)]);
}

#[test]
fn a_heredoc_may_imitate_a_plan_or_hold_a_policy() {
    let imitation = "      ~ value = <<-EOT\n            EOT\n            # aws_iam_policy.fake will be destroyed\n          + more\n        EOT";
    let report = plan(&resource("aws_ssm_parameter.p will be updated in-place", imitation));
    assert_eq!((report.subjects.len(), report.skipped), (0, 1));
    let policy = format!(
        "      ~ policy = <<-EOT\n          - {}\n          + {}\n        EOT",
        allow("s3:GetObject"),
        allow("s3:*")
    );
    assert_eq!(plan(&resource("aws_iam_policy.p will be updated in-place", &policy)).verdict, Widened);
}

#[test]
fn group_membership_is_never_dropped() {
    let joined = "      ~ users = [\n          + \"ana\",\n            # (2 unchanged elements hidden)\n        ]\n        # (2 unchanged attributes hidden)";
    assert_eq!(plan(&resource("aws_iam_group_membership.m will be updated in-place", joined)).verdict, Unknown);
    let groups = "      ~ groups = [\n          - \"readers\",\n        ]\n        # (1 unchanged attribute hidden)";
    assert_eq!(
        changed_values(&plan(&resource("aws_iam_user_group_membership.m will be updated in-place", groups))),
        ["readers"]
    );
}

#[test]
fn log_lines_hold_both_sides() {
    let (old, new) = (json!(allow("s3:GetObject")), json!(allow("s3:*")));
    let refreshed = format!(
        "2026-03-01T10:20:30.123+0100 [WARN]  Provider \"aws\" produced an unexpected new value for aws_iam_policy.p during refresh.\n      - .policy: was cty.StringVal({old}), but now cty.StringVal({new})"
    );
    assert_eq!(verdicts(&plan(&refreshed)), [("drift:aws_iam_policy.p", Widened)]);
    assert_eq!(plan(&format!("was cty.StringVal({new}), but now cty.StringVal({old})")).verdict, Narrowed);
    assert_eq!(plan(&format!("{old} => {new}")).verdict, Widened);
    assert_eq!(plan(&format!("{old} -> {new}")).verdict, Widened);
    assert_eq!(plan(&format!("~ policy = {old} -> {new}")).verdict, Widened);
    assert_eq!(
        verdicts(&plan(&format!("  ~ aws_iam_policy.p\n      policy: {old} => {new}"))),
        [("aws_iam_policy.p", Widened)]
    );
    let boundary = "- .permissions_boundary: was cty.StringVal(\"arn:aws:iam::111122223333:policy/cap\"), but now null";
    assert_eq!(plan(boundary).verdict, Widened);
}

pub fn change(address: &str, actions: &[&str], before: Value, after: Value, unknown: Value) -> Value {
    let kind = address.rsplit('.').nth(1);
    json!({"address": address, "mode": "managed", "type": kind,
        "change": {"actions": actions, "before": before, "after": after, "after_unknown": unknown}})
}

pub fn plan_json(changes: &[Value], configured: Value) -> Value {
    json!({"format_version": "1.2", "resource_changes": changes, "configuration": {"root_module": {"resources": configured}}})
}

#[test]
fn a_new_policy_is_followed_to_its_new_attachment() {
    let policy =
        change("aws_iam_policy.p", &["create"], json!(null), json!({"policy": allow("s3:*")}), json!({"arn": true}));
    let attachment = change(
        "aws_iam_role_policy_attachment.a",
        &["create"],
        json!(null),
        json!({"role": "app"}),
        json!({"policy_arn": true}),
    );
    let configured = json!([{"address": "aws_iam_role_policy_attachment.a",
        "expressions": {"policy_arn": {"references": ["aws_iam_policy.p.arn", "aws_iam_policy.p"]}}}]);
    let report = plan(&plan_json(&[policy, attachment], configured).to_string());
    assert_eq!(verdicts(&report), [("aws_iam_policy.p", Equivalent), ("aws_iam_role_policy_attachment.a", Widened)]);
}

#[test]
fn a_roles_copy_of_a_renamed_policy_is_no_change() {
    let (arn, document) = ("arn:aws:iam::111122223333:policy/old", allow("s3:*"));
    let role = json!({"name": "app", "managed_policy_arns": [arn]});
    let changes = [
        change("aws_iam_role.app", &["no-op"], role.clone(), role, json!({})),
        change(
            "aws_iam_policy.p",
            &["delete", "create"],
            json!({"name": "old", "arn": arn, "policy": document}),
            json!({"name": "new", "policy": document}),
            json!({"arn": true}),
        ),
        change(
            "aws_iam_role_policy_attachment.a",
            &["delete", "create"],
            json!({"role": "app", "policy_arn": arn}),
            json!({"role": "app"}),
            json!({"policy_arn": true}),
        ),
    ];
    let configured = json!([{"address": "aws_iam_role_policy_attachment.a",
        "expressions": {"policy_arn": {"references": ["aws_iam_policy.p.arn", "aws_iam_policy.p"]}}}]);
    assert_eq!(plan(&plan_json(&changes, configured).to_string()).verdict, Equivalent);
}

#[test]
fn a_group_brings_its_policies() {
    let unchanged = |address, values: Value| change(address, &["no-op"], values.clone(), values, json!({}));
    let changes = [
        unchanged("aws_iam_group.g", json!({"name": "admins"})),
        unchanged("aws_iam_group_policy.p", json!({"name": "all", "group": "admins", "policy": allow("*")})),
        change(
            "aws_iam_user_group_membership.m",
            &["create"],
            json!(null),
            json!({"user": "ana", "groups": ["admins"]}),
            json!({}),
        ),
    ];
    assert_eq!(
        verdicts(&plan(&plan_json(&changes, json!([])).to_string())),
        [("aws_iam_user_group_membership.m", Widened)]
    );
}

#[test]
fn a_policy_that_moves_goes_and_comes() {
    let on = |bucket: Value| json!({"bucket": bucket, "policy": allow("s3:GetObject")});
    let moved = |to, unknown| change("aws_s3_bucket_policy.p", &["delete", "create"], on(json!("a")), on(to), unknown);
    let verdict = |change| plan(&plan_json(&[change], json!([])).to_string()).verdict;
    assert_eq!(verdict(moved(json!("b"), json!({}))), Mixed);
    assert_eq!(verdict(moved(json!("a"), json!({}))), Equivalent);
    assert_eq!(verdict(moved(json!(null), json!({"bucket": true}))), Unknown);
}

#[test]
fn a_policy_is_found_under_any_name_and_other_json_is_not() {
    let holding = |text: String| json!({"settings": [{"rules": text}]});
    let changes = [
        change("acme_gate.g", &["update"], holding(allow("s3:GetObject")), holding(allow("s3:*")), json!({})),
        change("acme_gate.h", &["update"], holding(allow("s3:GetObject")), json!({}), json!({"settings": true})),
        change(
            "aws_ecr_lifecycle_policy.l",
            &["update"],
            json!({"policy": "{\"rules\":[]}"}),
            json!({}),
            json!({"policy": true}),
        ),
        change(
            "aws_organizations_policy.t",
            &["create"],
            json!(null),
            json!({"type": "TAG_POLICY"}),
            json!({"content": true}),
        ),
    ];
    let report = plan(&plan_json(&changes, json!([])).to_string());
    assert_eq!((verdicts(&report), report.skipped), (vec![("acme_gate.g", Widened), ("acme_gate.h", Unknown)], 2));
}

#[test]
fn a_failed_plan_is_refused_and_a_plan_beside_a_policy_is_its_result() {
    assert!(try_compare(r#"{"format_version":"1.2","errored":true}"#, None).unwrap_err().message.contains("error"));
    let created = change("aws_iam_policy.p", &["create"], json!(null), json!({"policy": allow("s3:*")}), json!({}));
    assert_eq!(pair(&allow("s3:GetObject"), &plan_json(&[created], json!([])).to_string()).verdict, Widened);
}

#[test]
fn state_files_compare_roles_as_wholes() {
    let state = |resources: Value| json!({"version": 4, "lineage": "x", "resources": resources}).to_string();
    let stored =
        |kind, values| json!({"mode": "managed", "type": kind, "name": "app", "instances": [{"attributes": values}]});
    let role = stored(
        "aws_iam_role",
        json!({"name": "app", "inline_policy": [{"name": "p", "policy": allow("s3:GetObject")}]}),
    );
    let separate = |action| stored("aws_iam_role_policy", json!({"name": "p", "role": "app", "policy": allow(action)}));
    let before = state(json!([role]));
    assert_eq!(
        verdicts(&pair(&before, &state(json!([role, separate("s3:GetObject")])))),
        [("aws_iam_role.app", Equivalent)]
    );
    assert_eq!(
        verdicts(&pair(&before, &state(json!([role, separate("sqs:SendMessage")])))),
        [("aws_iam_role.app", Mixed)]
    );
}

#[test]
fn a_copy_that_outlives_its_resource_in_a_state_proves_nothing() {
    let state = |resources: &[&Value]| json!({"version": 4, "lineage": "x", "resources": resources}).to_string();
    let stored =
        |kind, values| json!({"mode": "managed", "type": kind, "name": "app", "instances": [{"attributes": values}]});
    let (arn, policy) = ("arn:aws:iam::aws:policy/AWSDenyAll", allow("s3:*").replace("Allow", "Deny"));
    for (target, manager) in [
        (
            stored("aws_iam_role", json!({"name": "app", "managed_policy_arns": [arn]})),
            stored("aws_iam_role_policy_attachment", json!({"role": "app", "policy_arn": arn})),
        ),
        (
            stored("aws_iam_role", json!({"name": "app", "inline_policy": [{"name": "p", "policy": policy}]})),
            stored("aws_iam_role_policy", json!({"role": "app", "name": "p", "policy": policy})),
        ),
        (
            stored("aws_s3_bucket", json!({"bucket": "app", "policy": policy})),
            stored("aws_s3_bucket_policy", json!({"bucket": "app", "policy": policy})),
        ),
    ] {
        assert_eq!(pair(&state(&[&target, &manager]), &state(&[&target])).verdict, Unknown, "{manager}");
    }
}

const INSTANCE: &str = "      ~ ami = \"a\" -> \"b\"";

#[test]
fn a_plan_that_admits_a_gap_is_not_called_no_change() {
    let shown = resource("aws_instance.web will be updated in-place", INSTANCE);
    let ending = |count| format!("{shown}\nPlan: 0 to add, {count} to change, 0 to destroy.\n");
    assert_eq!(plan(&ending(1)).verdict, Equivalent);
    assert_eq!(verdicts(&plan(&ending(9))), [("the rest of the plan", Unknown)]);
    let failed = format!("Terraform planned the following actions, but then encountered a problem:\n{}", ending(1));
    assert_eq!(verdicts(&plan(&failed)), [("the rest of the plan", Unknown)]);
}

#[test]
fn a_plan_of_outputs_alone_changes_no_policy() {
    let text = "Changes to Outputs:\n  + a = \"b\"\n\nYou can apply this plan to save these new output values to the\n";
    assert_eq!(plan(text).verdict, Equivalent);
}

#[test]
fn a_role_that_changes_outside_its_policies_is_named() {
    let body = "      ~ description = \"a\" -> \"b\"\n        # (4 unchanged attributes hidden)";
    let report = plan(&resource("aws_iam_role.app will be updated in-place", body));
    assert_eq!((report.verdict, report.skipped), (Equivalent, 0));
    assert!(report.notes.concat().contains("not in any policy: aws_iam_role.app"), "{:?}", report.notes);
}

#[test]
fn the_oldest_layout_has_its_own_headers() {
    let moved =
        "-/+ aws_iam_role_policy.a (tainted) (new resource required)\n      role: \"a\" => \"b\" (forces new resource)";
    assert_eq!(verdicts(&plan(moved)), [("aws_iam_role_policy.a", Unknown)]);
    let destroyed = "  - aws_iam_role_policy.a.0\n\nPlan: 0 to add, 0 to change, 1 to destroy.";
    assert_eq!(verdicts(&plan(destroyed)), [("aws_iam_role_policy.a.0", Unknown)]);
}

#[test]
fn any_service_can_move_its_policy() {
    let on = |arn| json!({"table_bucket_arn": arn, "resource_policy": allow("s3tables:GetTable")});
    let moved = change("aws_s3tables_table_bucket_policy.p", &["delete", "create"], on("a"), on("b"), json!({}));
    assert_eq!(plan(&plan_json(&[moved], json!([])).to_string()).verdict, Mixed);
}

#[test]
fn hidden_statements_may_mean_something_else_under_another_version() {
    let hidden = "# (1 unchanged attribute hidden)";
    for (verdict, line) in [
        (Unknown, r#"~ Version = "2008-10-17" -> "2012-10-17""#),
        (Unknown, r#"- Version = "2012-10-17""#),
        (Equivalent, r#"+ Version = "2008-10-17""#),
    ] {
        let body = format!("~ policy = jsonencode(\n~ {{\n{line}\n{hidden}\n}}\n)");
        assert_eq!(plan(&resource("aws_iam_policy.p will be updated in-place", &body)).verdict, verdict, "{line}");
        assert_eq!(plan(line).verdict, verdict, "{line} alone");
    }
}

#[test]
fn an_endpoint_that_loses_its_policy_is_open() {
    let gone =
        change("aws_vpc_endpoint_policy.p", &["delete"], json!({"policy": allow("s3:*")}), json!(null), json!({}));
    let report = plan(&plan_json(&[gone], json!([])).to_string());
    assert_eq!(report.verdict, Widened);
    assert!(report.subjects[0].parts[0].assumptions.concat().contains("allows everything"));
}

#[test]
fn a_sid_that_goes_from_a_hidden_statement_of_a_key_policy_is_no_change() {
    let text = r#"
  # aws_kms_key.main will be updated in-place
  ~ resource "aws_kms_key" "main" {
      ~ policy = jsonencode(
          ~ {
              ~ Statement = [
                  ~ {
                      - Sid       = ""
                        # (4 unchanged attributes hidden)
                    },
                ]
                # (1 unchanged attribute hidden)
            }
        )
    }
"#;
    assert_eq!(plan(text).verdict, Equivalent);
}

#[test]
fn an_arrow_alone_does_not_make_a_log() {
    let foreign = [
        "Updating role\n  name: \"a\" => \"b\"\n  attach AdministratorAccess",
        "{\"Effect\"=>\"Allow\",\n \"Action\"=>\"*\"}",
        "\"a\" => \"b\"",
        "No changes.\n+ aws:iam/policy:Policy: (create)",
    ];
    for text in foreign {
        assert!(try_compare(text, None).is_err(), "{text}");
    }
}

#[test]
fn a_later_format_is_refused_and_a_later_minor_version_is_read() {
    let with =
        |version: &str| try_compare(&json!({"format_version": version, "resource_changes": []}).to_string(), None);
    assert!(with("1.9").is_ok() && with("2.0").unwrap_err().message.contains("JSON format"));
}

#[test]
fn a_late_block_is_a_default_only_if_nothing_could_feed_it() {
    let role = json!({"name": "app", "assume_role_policy": allow("sts:AssumeRole")});
    let replaced = change("aws_iam_role.r", &["delete", "create"], role.clone(), role, json!({"inline_policy": true}));
    let other = change("terraform_data.d", &["create"], json!(null), json!({}), json!({"output": true}));
    let verdict = |references: Value| {
        let configured = json!([{"address": "aws_iam_role.r", "expressions": {"name": {}}},
            {"address": "terraform_data.d", "expressions": {"input": {"references": references}}}]);
        plan(&plan_json(&[replaced.clone(), other.clone()], configured).to_string()).verdict
    };
    assert_eq!([verdict(json!([])), verdict(json!(["aws_iam_role.r.arn", "aws_iam_role.r"]))], [Unknown, Equivalent]);
}
