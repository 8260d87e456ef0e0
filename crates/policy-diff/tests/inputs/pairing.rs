//! Two things pair when AWS would call them the same, and what only leaves the tool's care stays.

use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use serde_json::json;

use crate::{allow, edit, pair, verdicts, warnings};

fn role(label: &str, name: &str, more: &str) -> String {
    let inline = format!("inline_policy {{\nname = \"p\"\npolicy = jsonencode({})\n}}", allow("s3:*"));
    format!("resource \"aws_iam_role\" \"{label}\" {{\nname = {name}\n{inline}\n{more}\n}}\n")
}

fn inline(label: &str, role: &str, name: &str, document: &str) -> String {
    format!(
        "resource \"aws_iam_role_policy\" \"{label}\" {{\nrole = {role}\nname = \"{name}\"\npolicy = jsonencode({document})\n}}\n"
    )
}

fn key(label: &str, action: &str) -> String {
    format!("resource \"aws_kms_key\" \"{label}\" {{\npolicy = jsonencode({})\n}}\n", allow(action))
}

#[test]
fn a_name_in_aws_counts_for_more_than_an_address() {
    let app = role("a", "\"app\"", "");
    assert_eq!(pair(&app, &role("b", "\"app\"", "")).verdict, Equivalent);
    assert_eq!(verdicts(&pair(&app, &role("a", "\"ops\"", ""))), [("aws_iam_role.a", Mixed)]);
    assert_eq!(pair(&app, &role("a", "var.name", "")).verdict, Unknown);
    let bare = |label: &str, name: &str| format!("resource \"aws_iam_role\" \"{label}\" {{ name = \"{name}\" }}\n");
    assert_eq!(pair(&(app + &bare("b", "ops")), &(role("a", "\"ops\"", "") + &bare("b", "app"))).verdict, Mixed);
}

#[test]
fn one_name_in_two_accounts_is_two_things() {
    let both = role("dev", "\"ci\"", "provider = aws.dev")
        + "resource \"aws_iam_role\" \"live\" {\nname = \"ci\"\nprovider = aws.live\n}\n";
    let copy = inline("x", "\"ci\"\nprovider = aws.ACCOUNT", "copy", &allow("s3:*"));
    assert_eq!(pair(&both, &(both.clone() + &copy.replace("ACCOUNT", "dev"))).verdict, Equivalent);
    assert_eq!(pair(&both, &(both.clone() + &copy.replace("ACCOUNT", "live"))).verdict, Widened);

    let dump = |account: &str| {
        let policies = json!([{"PolicyName": "p", "PolicyDocument": allow("s3:*")}]);
        json!({"RoleDetailList": [{"RoleName": "ci", "Arn": format!("arn:aws:iam::{account}:role/ci"), "RolePolicyList": policies}]})
    };
    assert_eq!(pair(&dump("111122223333").to_string(), &dump("444455556666").to_string()).verdict, Mixed);
}

#[test]
fn what_has_no_name_follows_its_moved_blocks() {
    let before = key("live", "kms:Decrypt") + &key("test", "kms:*");
    let moved = |from: &str, to: &str| format!("moved {{\nfrom = aws_kms_key.{from}\nto = aws_kms_key.{to}\n}}\n");
    let after = key("main", "kms:*") + &key("spare", "kms:Decrypt");
    assert_eq!(pair(&before, &(after.clone() + &moved("test", "main") + &moved("live", "spare"))).verdict, Equivalent);
    let chained = after + &moved("live", "x") + &moved("x", "main") + &moved("test", "spare");
    assert_eq!(verdicts(&pair(&before, &chained)), [("aws_kms_key.main", Widened), ("aws_kms_key.spare", Narrowed)]);
}

#[test]
fn items_of_a_list_never_pair_by_place() {
    for id in ["QueueId", "owner"] {
        let item = |name: &str, action| json!({id: name, "Policy": allow(action)});
        let reply = |items| json!({"Items": items}).to_string();
        let before = reply([item("dev", "*"), item("live", "s3:GetObject")]);
        assert_eq!(pair(&before, &reply([item("live", "s3:GetObject"), item("dev", "*")])).verdict, Equivalent);
        assert_eq!(pair(&before, &reply([item("live", "*"), item("dev", "s3:GetObject")])).verdict, Mixed);
    }
}

#[test]
fn a_paged_list_proves_no_absence() {
    let role =
        |name: &str| json!({"RoleName": name, "RolePolicyList": [{"PolicyName": "p", "PolicyDocument": allow("*")}]});
    let whole = json!({"RoleDetailList": [role("a"), role("b")]}).to_string();
    let page = json!({"RoleDetailList": [role("a")], "IsTruncated": true, "Marker": "m"}).to_string();
    assert_eq!(verdicts(&pair(&whole, &page)), [("a", Equivalent), ("the rest of the list", Unknown)]);
    assert_eq!(pair(&page, &page).verdict, Unknown);
}

#[test]
fn a_second_reply_beside_a_known_one_is_read() {
    let text =
        json!({"Role": {"RoleName": "app", "RoleId": "x"}, "Inline": [{"PolicyDocument": allow("s3:GetObject")}]});
    assert_eq!(edit(&text.to_string(), "s3:GetObject", "*"), Widened);
}

#[test]
fn what_is_only_forgotten_stays() {
    let user = "resource \"aws_iam_user\" \"u\" {}\n";
    let before = inline("p", "\"app\"", "p", &allow("s3:*")) + user;
    let removed =
        |destroy| format!("{user}removed {{\nfrom = aws_iam_role_policy.p\nlifecycle {{ destroy = {destroy} }}\n}}\n");
    let report = pair(&before, &removed(false));
    assert_eq!((report.verdict, warnings(&report)), (Equivalent, vec!["stays-in-aws"]));
    assert_eq!(pair(&before, &removed(true)).verdict, Narrowed);

    let template = |policy: &str| {
        let queue = format!(
            "{{Type: AWS::SQS::QueuePolicy, DeletionPolicy: {policy}, Properties: {{Queues: [q], PolicyDocument: {}}}}}",
            allow("sqs:*")
        );
        format!("Resources:\n  U: {{Type: AWS::IAM::User}}\n  P: {queue}\n")
    };
    let without = "Resources:\n  U: {Type: AWS::IAM::User}\n";
    assert_eq!(
        [template("Retain"), template("Delete")].map(|before| pair(&before, without).verdict),
        [Equivalent, Narrowed]
    );
}

#[test]
fn an_attribute_that_is_no_longer_set_stays_and_one_that_is_newly_set_removes() {
    let bare = "resource \"aws_iam_role\" \"a\" {\nname = \"app\"\n#\n}\n";
    assert_eq!(pair(&role("a", "\"app\"", ""), bare).verdict, Equivalent);
    assert_eq!(pair(&role("a", "\"app\"", ""), &bare.replace('#', "inline_policy {}")).verdict, Narrowed);
    assert_eq!(edit(bare, "#", "managed_policy_arns = []"), Unknown);
}

#[test]
fn a_cap_that_leaves_a_lasting_identity_is_more_access() {
    let set = "resource \"aws_ssoadmin_permission_set\" \"s\" { name = \"dev\" }\n";
    let cap = "resource \"aws_ssoadmin_permissions_boundary_attachment\" \"c\" {\npermission_set_arn = aws_ssoadmin_permission_set.s.arn\n\
               permissions_boundary { managed_policy_arn = \"arn:aws:iam::111122223333:policy/cap\" }\n}\n";
    assert_eq!(pair(&format!("{set}{cap}"), set).verdict, Widened);
}

#[test]
fn instances_of_an_unknown_set_are_not_one_policy() {
    let text = format!(
        "resource \"aws_iam_policy\" \"p\" {{\nfor_each = var.all\npolicy = each.value\n}}\n{}",
        role("a", "\"app\"", "managed_policy_arns = [aws_iam_policy.p[\"read\"].arn]")
    );
    assert_eq!(edit(&text, "\"read\"", "\"admin\""), Unknown);
}
