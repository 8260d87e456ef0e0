//! Advice on making a diff go away, and its edits.

use policy_diff::{Contents, Data, Folder, Remedy, Report, Review, Side, TerminalOptions, Verdict, markdown, terminal};
use serde_json::{Value, json};

use crate::tree::Tree;
use crate::{block, pair, plan, planned};

const ROOT: &str = "arn:aws:iam::111122223333:root";
const ID: &str = "AROAEXAMPLEEXAMPLE001";

fn remedies(report: &Report) -> Vec<&Remedy> {
    report.subjects.iter().flat_map(|subject| &subject.parts).flat_map(|part| &part.remedies).collect()
}

fn codes(report: &Report) -> Vec<&str> {
    remedies(report).iter().map(|remedy| &*remedy.code).collect()
}

#[track_caller]
fn advice(report: &Report, code: &str) -> String {
    remedies(report)
        .iter()
        .find(|remedy| remedy.code == code)
        .unwrap_or_else(|| panic!("{:?}", codes(report)))
        .advice
        .clone()
}

/// The before side, with every edit made.
fn mended(before: &str, after: &str) -> String {
    let report = pair(before, after);
    let edits: Vec<_> = remedies(&report).into_iter().flat_map(|remedy| &remedy.edits).collect();
    assert!(edits.iter().all(|edit| edit.location.side == Side::Before));
    crate::applied::applied(before, &edits)
}

fn trusting(principal: Value) -> Value {
    json!({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": {"AWS": principal}, "Action": "sts:AssumeRole"}]})
}

fn live_role(policy: &Value) -> String {
    json!({"Role": {"RoleName": "app", "Arn": "arn:aws:iam::111122223333:role/app", "AssumeRolePolicyDocument": policy}}).to_string()
}

fn role(policy: &str) -> String {
    block("aws_iam_role", "app", &format!("  name = \"app\"\n  assume_role_policy = {policy}"))
}

fn planned_trust(before: &Value, after: &Value) -> Report {
    let [before, after] =
        [before, after].map(|policy| json!({"name": "app", "assume_role_policy": policy.to_string()}));
    planned("aws_iam_role", before, after, json!({}))
}

fn change(address: &str, before: Value, after: Value) -> Value {
    let action = if before == after { "no-op" } else { "update" };
    let type_name = address.split('.').next().unwrap();
    json!({"address": address, "type": type_name, "change": {"actions": [action], "before": before, "after": after}})
}

fn drifted(before: Value, after: Value) -> Report {
    plan(&json!({"format_version": "1.2", "resource_changes": [], "resource_drift": [change("aws_iam_role.app", before, after)]}).to_string())
}

#[test]
fn each_syntax_is_edited_in_its_own_way() {
    let mut returned = trusting(json!(ROOT));
    returned["Statement"][0]["Sid"] = json!("Trust");
    let json = "{\n  \"Statement\": [\n    {\n      \"Effect\": \"Allow\",\n      \"Principal\": {\"AWS\": [\"111122223333\"]},\n      \"Action\": \"sts:AssumeRole\"\n    }\n  ]\n}\n";
    let json_mended = json
        .replace("{\n  \"St", "{\n  \"Version\": \"2012-10-17\",\n  \"St")
        .replace("\"Effect", "\"Sid\": \"Trust\",\n      \"Effect")
        .replace("[\"111122223333\"]", &format!("\"{ROOT}\""));
    let hcl = "jsonencode({\n    Statement = [{\n      Effect = \"Allow\"\n      Principal = { AWS = [\"111122223333\"] }\n      Action = \"sts:AssumeRole\"\n    }]\n  })";
    let hcl_mended = hcl
        .replace("Statement", "Version = \"2012-10-17\"\n    Statement")
        .replace("Effect", "Sid = \"Trust\"\n      Effect")
        .replace("[\"111122223333\"]", &format!("\"{ROOT}\""));
    let yaml = "Statement:\n  - Effect: Allow\n    Principal:\n      AWS:\n        - '111122223333'\n    Action: sts:AssumeRole\n";
    let yaml_mended = format!(
        "Version: \"2012-10-17\"\nStatement:\n  - Sid: \"Trust\"\n    Effect: Allow\n    Principal:\n      AWS: \"{ROOT}\"\n    Action: sts:AssumeRole\n"
    );
    let document = "data \"aws_iam_policy_document\" \"trust\" {\n  statement {\n    actions = [\"sts:AssumeRole\"]\n    principals {\n      type = \"AWS\"\n      identifiers = [\"111122223333\"]\n    }\n  }\n}\n".to_owned() + &role("data.aws_iam_policy_document.trust.json");
    let document_mended = document.replace("actions", "sid = \"Trust\"\n    actions").replace("111122223333", ROOT);
    let heredoc = |text: &str| role(&format!("<<EOF\n{text}EOF"));
    let crlf = |text: &str| text.replace('\n', "\r\n");
    for (written, expected) in [
        (json.to_owned(), json_mended.clone()),
        (crlf(json), crlf(&json_mended)),
        (role(hcl), role(&hcl_mended)),
        (yaml.to_owned(), yaml_mended),
        (document, document_mended),
        (heredoc(json), heredoc(&json_mended)),
    ] {
        assert_eq!(mended(&written, &live_role(&returned)), expected);
        assert_eq!(codes(&pair(&expected, &live_role(&returned))), [""; 0]);
    }
}

#[test]
fn a_value_with_other_uses_is_not_edited() {
    let mut returned = trusting(json!(ROOT));
    returned["Statement"][0]["Condition"] = json!({"StringEquals": {"aws:SourceAccount": "111122223333"}});
    let policy = r#"jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole",
        Principal = { AWS = local.account }, Condition = { StringEquals = { "aws:SourceAccount" = local.account } } }] })"#;
    let source = role(policy) + "locals {\n  account = \"111122223333\"\n}\n";
    assert!(advice(&pair(&source, &live_role(&returned)), "as-returned").contains(ROOT));
    assert_eq!(mended(&source, &live_role(&returned)), source);
}

#[test]
fn a_plan_gets_advice_and_no_edits() {
    let report = planned_trust(&trusting(json!(ROOT)), &trusting(json!([ROOT])));
    let advice = advice(&report, "as-returned");
    assert!(advice.contains("without its list") && advice.contains("3.69.0"), "{advice}");
    assert!(remedies(&report)[0].edits.is_empty());
    let words = |text: String| text.replace(['`', '*'], "").split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words(terminal(&report, TerminalOptions::default())).contains(&advice));
    assert!(words(markdown(&report)).contains(&advice));
}

#[test]
fn an_edit_that_someone_meant_gets_no_advice() {
    let named = |sid: &str| {
        let mut policy = trusting(json!(ROOT));
        policy["Statement"][0]["Sid"] = json!(sid);
        policy
    };
    let (short, long) = (trusting(json!(["111122223333"])).to_string(), trusting(json!(ROOT)).to_string());
    let encoded = |policy: &str| role(&format!("jsonencode({policy})"));
    for report in [
        planned_trust(&named("Old"), &named("New")),
        pair(&encoded(&short), &encoded(&long)),
        pair(&short, &trusting(json!([ROOT, "444455556666"])).to_string()),
        pair(&long, &long),
    ] {
        assert_eq!(codes(&report), [""; 0]);
    }
    assert_eq!(codes(&pair(&short, &long)), ["as-returned"]);
}

#[test]
fn awscc_gets_its_policy_wrapped() {
    let policy = trusting(json!(ROOT));
    let stored = json!({"role_name": "app", "assume_role_policy_document": policy.to_string()});
    let laid_out = json!({"role_name": "app", "assume_role_policy_document": format!("{policy:#}")});
    assert!(
        advice(&planned("awscc_iam_role", stored, laid_out, json!({})), "compared-as-text")
            .contains("jsonencode(jsondecode(")
    );

    let reference = "data.aws_iam_policy_document.trust.json";
    let source = format!(
        "data \"aws_iam_policy_document\" \"trust\" {{\n  statement {{\n    actions = [\"sts:AssumeRole\"]\n    principals {{\n      type = \"AWS\"\n      identifiers = [\"{ROOT}\"]\n    }}\n  }}\n}}\n"
    ) + &block(
        "awscc_iam_role",
        "app",
        &format!("  role_name = \"app\"\n  assume_role_policy_document = {reference}"),
    );
    let wrapped = mended(&source, &live_role(&policy));
    assert_eq!(wrapped, source.replace(reference, &format!("jsonencode(jsondecode({reference}))")));
    assert_eq!(pair(&source, &wrapped).verdict, Verdict::Equivalent);
}

#[test]
fn shuffled_principals_lead_to_the_entry_that_differs() {
    let roles =
        |names: &[&str]| trusting(names.iter().map(|name| format!("arn:aws:iam::111122223333:role/{name}")).collect());
    let stored = roles(&["c", "a", "b"]);
    let only_order = advice(&planned_trust(&stored, &roles(&["a", "b", "c"])), "shuffled-principals");
    assert!(only_order.starts_with("Sorting the principals does not help") && only_order.contains("3.70.0"));
    assert!(
        advice(&planned_trust(&stored, &roles(&["a", "b", "c", "d"])), "shuffled-principals")
            .contains("role/d is added")
    );

    let stored = roles(&["d", "c", "a", "b"]);
    let misspelt =
        roles(&["a", "B", "c", "d"]).to_string().replace("iam::111122223333:role/a", "sts::111122223333:role/a");
    let report = pair(&misspelt, &live_role(&stored));
    assert_eq!(codes(&report), ["corrected-principal", "shuffled-principals"]);
    assert!(remedies(&report)[0].changes_access);
    assert_eq!(mended(&misspelt, &live_role(&stored)), roles(&["a", "b", "c", "d"]).to_string());
}

#[test]
fn a_unique_id_is_explained_by_the_side_that_has_it() {
    let (arn, id) = (trusting(json!("arn:aws:iam::111122223333:role/ci")), trusting(json!(ID)));
    let state = |policy: &Value| json!({"name": "app", "assume_role_policy": policy.to_string()});
    assert!(advice(&planned_trust(&arn, &id), "unique-ids").contains(".arn in place of .unique_id"));
    assert_eq!(codes(&planned_trust(&id, &arn)), ["deleted-principal"]);
    assert_eq!(codes(&drifted(state(&arn), state(&id))), ["deleted-principal"]);
    assert_eq!(codes(&pair(&live_role(&arn), &live_role(&id))), ["deleted-principal"]);
    assert!(advice(&pair(&arn.to_string(), &id.to_string()), "unique-ids").starts_with("Two causes fit"));

    let policy = id.to_string().replace(&format!("\"{ID}\""), "data.aws_iam_role.ci.unique_id");
    let source = role(&format!("jsonencode({policy})")) + "data \"aws_iam_role\" \"ci\" {\n  name = \"ci\"\n}\n";
    assert_eq!(mended(&source, &live_role(&arn)), source.replace(".unique_id", ".arn"));
}

#[test]
fn two_resources_that_write_one_policy_are_named() {
    let policy = |action: &str| {
        json!({"Statement": [{"Effect": "Allow", "Principal": {"AWS": ROOT}, "Action": action, "Resource": "*"}]})
            .to_string()
    };
    let on_bucket = |action: &str| json!({"bucket": "logs", "policy": policy(action)});
    let of = |changes: Value| plan(&json!({"resource_changes": changes}).to_string());
    let (get, put) = (on_bucket("s3:GetObject"), on_bucket("s3:PutObject"));
    let resting = |address| change(address, get.clone(), get.clone());
    let writing = |address| change(address, get.clone(), put.clone());
    for (second, first) in
        [("aws_s3_bucket_policy.b", "aws_s3_bucket_policy.a"), ("aws_s3_bucket.b", "aws_s3_bucket_policy.a")]
    {
        let advice = advice(&of(json!([resting(first), writing(second)])), "two-writers");
        assert!(advice.contains(first) && advice.contains(second), "{advice}");
    }
    // The bucket's own attribute is only a copy here.
    assert_eq!(codes(&of(json!([resting("aws_s3_bucket.b"), writing("aws_s3_bucket_policy.a")]))), [""; 0]);

    let arn = "arn:aws:iam::111122223333:policy/extra";
    let attachment = json!({"role": "app", "policy_arn": arn});
    let role = change(
        "aws_iam_role.app",
        json!({"name": "app", "managed_policy_arns": [arn]}),
        json!({"name": "app", "managed_policy_arns": []}),
    );
    let report =
        of(json!([role.clone(), change("aws_iam_role_policy_attachment.extra", attachment.clone(), attachment)]));
    assert!(advice(&report, "two-writers").contains("aws_iam_role_policy_attachment.extra"));
    assert_eq!(codes(&of(json!([role]))), [""; 0]);
}

#[test]
fn an_edited_inline_policy_block_leads_to_its_own_resource() {
    let with =
        |action: &str| json!({"name": "app", "inline_policy": [{"name": "own", "policy": crate::allow(action)}]});
    let report = planned("aws_iam_role", with("s3:GetObject"), with("s3:*"), json!({}));
    assert!(advice(&report, "inline-policy-block").contains("aws_iam_role_policy"));
}

#[test]
fn what_changed_in_aws_is_told_from_what_the_plan_does() {
    let capped = json!({"name": "app", "permissions_boundary": "arn:aws:iam::111122223333:policy/cap"});
    let free = json!({"name": "app", "permissions_boundary": ""});
    assert!(advice(&drifted(capped.clone(), free.clone()), "boundary-removed").contains("5.22.0"));
    assert_eq!(codes(&planned("aws_iam_role", capped, free, json!({}))), [""; 0]);

    let state = |principal| json!({"name": "app", "assume_role_policy": trusting(principal).to_string()});
    assert_eq!(codes(&drifted(state(json!(ROOT)), state(json!("*")))), ["changed-outside"]);
}

#[test]
fn a_masked_part_says_why_and_quotes_nothing() {
    let [before, after] =
        [json!(ROOT), json!([ROOT])].map(|own| json!({"name": "app", "assume_role_policy": trusting(own).to_string()}));
    let mut marked = change("aws_iam_role.app", before, after);
    marked["change"]["after_sensitive"] = json!({"assume_role_policy": true});
    let report = plan(&json!({"resource_changes": [marked]}).to_string());
    assert!(report.subjects[0].parts[0].masking.as_ref().unwrap().contains("nonsensitive()"));
    assert!(!crate::as_json(&report).contains("111122223333"));
}

#[test]
fn what_aws_stores_as_another_value_is_written_as_that() {
    let identity = "arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity E1EXAMPLE";
    let mut canonical = trusting(json!(identity));
    canonical["Statement"][0]["Principal"] = json!({"CanonicalUser": "0a1b".repeat(24)});
    assert_eq!(codes(&planned_trust(&trusting(json!(identity)), &canonical)), ["canonical-user"]);
    assert_eq!(codes(&planned_trust(&canonical, &trusting(json!(identity)))), [""; 0]);
    let underscored = trusting(json!(identity.replace(' ', "_")));
    assert_eq!(codes(&planned_trust(&underscored, &trusting(json!(identity)))), ["corrected-principal"]);

    let api = |resource: &str| {
        let statement =
            json!({"Effect": "Allow", "Principal": "*", "Action": "execute-api:Invoke", "Resource": resource});
        json!({"name": "api", "policy": json!({"Statement": [statement]}).to_string()})
    };
    let stored = api("arn:aws:execute-api:eu-west-1:111122223333:a1b2c3/prod/*");
    let of = |written| planned("aws_api_gateway_rest_api", stored.clone(), api(written), json!({}));
    assert!(advice(&of("execute-api:/prod/*"), "corrected-resource").contains("execution_arn"));
    assert_eq!(codes(&of("execute-api:/*")), [""; 0]);
}

#[test]
fn a_plan_with_its_source_gets_edits_in_the_source() {
    let mended = |type_name: &str, attribute: &str, [stored, planned]: [String; 2], written: &str| {
        let address = format!("{type_name}.app");
        let plan =
            json!({"resource_changes": [change(&address, json!({attribute: stored}), json!({attribute: planned}))]});
        let source =
            block(type_name, "app", &format!("  {attribute} = {written}")) + "data \"aws_iam_role\" \"ci\" {}\n";
        let (plan, folder) = (plan.to_string(), Tree::of("main.tf", &source));
        let report = Review::of(Contents::Text(&plan)).source(&folder as &dyn Folder).report(&Data::default()).unwrap();
        let edits: Vec<_> = remedies(&report).into_iter().flat_map(|remedy| &remedy.edits).collect();
        assert!(edits.iter().all(|edit| edit.location.file.as_deref() == Some("main.tf")));
        crate::applied::applied(&source, &edits)
    };
    let trust = |stored: &str, planned: Value, written: &str| {
        let encoded = format!("jsonencode({})", trusting(json!("?"))).replace("\"?\"", written);
        mended(
            "aws_iam_role",
            "assume_role_policy",
            [json!(stored), planned].map(|own| trusting(own).to_string()),
            &encoded,
        )
    };
    assert!(trust(ROOT, json!(["111122223333"]), "[\"111122223333\"]").contains(&format!("\"AWS\": \"{ROOT}\"")));
    let ci = "arn:aws:iam::111122223333:role/ci";
    assert!(trust(ci, json!(ID), "data.aws_iam_role.ci.unique_id").contains("data.aws_iam_role.ci.arn"));

    let policy = trusting(json!(ROOT));
    let sides = [policy.to_string(), format!("{policy:#}")];
    let wrapped = mended("awscc_iam_role", "assume_role_policy_document", sides, "file(\"trust.json\")");
    assert!(wrapped.contains("= jsonencode(jsondecode(file(\"trust.json\")))"), "{wrapped}");
}

#[test]
fn no_advice_leads_to_a_refusal_or_turns_variables_off() {
    let (id, arn) = (trusting(json!("111122223333")), trusting(json!(ROOT)));
    assert_eq!(codes(&planned_trust(&arn, &id)), ["as-returned"]);
    assert_eq!(codes(&planned_trust(&id, &arn)), [""; 0]);
    let logs = |policy: &Value| json!({"destination_name": "d", "access_policy": policy.to_string()});
    assert_eq!(codes(&planned("aws_cloudwatch_log_destination_policy", logs(&arn), logs(&id), json!({}))), [""; 0]);

    let mut old = arn.clone();
    old["Version"] = json!("2008-10-17");
    assert_eq!(codes(&pair(&role(&format!("jsonencode({arn})")), &live_role(&old))), [""; 0]);
}

#[test]
fn a_respelling_that_forces_a_replacement_gets_advice() {
    let permission =
        |principal| json!({"function_name": "f", "action": "lambda:InvokeFunction", "principal": principal});
    let mut replaced = change("aws_lambda_permission.p", permission(ROOT), permission("111122223333"));
    replaced["change"]["actions"] = json!(["delete", "create"]);
    assert!(advice(&plan(&json!({"resource_changes": [replaced]}).to_string()), "as-returned").contains(ROOT));
}

#[test]
fn a_sid_in_a_policy_document_is_said_to_be_more_than_a_label() {
    let mut returned = trusting(json!(ROOT));
    returned["Statement"][0]["Sid"] = json!("Trust");
    let source = format!(
        "data \"aws_iam_policy_document\" \"d\" {{\n  statement {{\n    actions = [\"sts:AssumeRole\"]\n    principals {{\n      type = \"AWS\"\n      identifiers = [\"{ROOT}\"]\n    }}\n  }}\n}}\n"
    ) + &role("data.aws_iam_policy_document.d.json");
    let report = pair(&source, &live_role(&returned));
    assert!(remedies(&report)[0].changes_access && advice(&report, "as-returned").contains("overridden"));
}
