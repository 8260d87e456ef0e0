//! Policies that exist only under some settings of the user's inputs.

use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use policy_diff::{Report, Verdict};

use crate::{allow, as_json, block, changed_values, edit, findings, pair};

fn document(statements: &str) -> String {
    format!("data \"aws_iam_policy_document\" \"d\" {{\n{}\n{statements}\n}}\n", statement("\"logs:PutLogEvents\""))
}

fn statement(actions: &str) -> String {
    format!("statement {{\nactions = [{actions}]\nresources = [\"*\"]\n}}")
}

fn dynamic(each: &str, actions: &str) -> String {
    format!("dynamic \"statement\" {{\nfor_each = {each}\n{}\n}}", statement(actions).replace("statement", "content"))
}

/// The verdict, and the setting of the first part that names one.
fn outcome(report: &Report) -> (Verdict, Option<&str>) {
    let mut parts = report.subjects.iter().flat_map(|subject| &subject.parts);
    (report.verdict, parts.find_map(|part| part.when.as_deref()))
}

#[test]
fn the_report_names_the_setting() {
    let declared = "variable \"size\" { type = number }\n";
    for (test, when) in [
        ("var.debug", "var.debug is true"),
        ("!var.debug", "var.debug is false"),
        ("var.env != \"prod\"", "var.env is not \"prod\""),
        ("var.key != null && var.key != \"\"", "var.key is not empty"),
        ("length(var.queues) > 0", "var.queues is not empty"),
        ("var.size == 3", "var.size is 3"),
        ("var.a && (var.b || var.c)", "var.a is true and (var.b is true or var.c is true)"),
    ] {
        let after = document(&dynamic(&format!("{test} ? [1] : []"), "\"s3:*\""));
        assert_eq!(outcome(&pair(&(document("") + declared), &(after + declared))), (Widened, Some(when)));
    }
}

#[test]
fn a_plain_gain_beside_a_conditional_one_needs_no_setting() {
    let after = document(&format!("{}\n{}", dynamic("var.debug ? [1] : []", "\"s3:*\""), statement("\"sqs:*\"")));
    assert_eq!(outcome(&pair(&document(""), &after)), (Widened, None));
}

#[test]
fn a_finding_fires_under_a_condition_and_says_so() {
    let report = pair(&document(""), &document(&dynamic("var.debug ? [1] : []", "\"*\"")));
    assert_eq!(findings(&report), ["administrator-access"]);
    assert!(report.subjects[0].parts[0].findings[0].title.ends_with("when var.debug is true"));
}

#[test]
fn a_condition_that_is_only_respelt_is_no_change() {
    let with = |test: &str| document(&dynamic(&format!("{test} ? [1] : []"), "\"s3:*\""));
    for (one, other, verdict) in [
        ("var.a && var.b", "!(!var.b || !var.a)", Equivalent),
        ("length(var.l) > 0", "length(var.l) != 0", Equivalent),
        ("length(var.l) >= 1", "0 < length(var.l)", Equivalent),
        ("contains([\"a\", \"b\"], var.e)", "var.e == \"b\" || var.e == \"a\"", Equivalent),
        ("var.e == \"a\"", "var.e != \"b\"", Widened),
        ("var.a", "var.a && var.b", Narrowed),
        ("var.a", "var.b", Mixed),
        ("length(var.l) > 0", "length(var.l) > 1", Unknown),
        ("can(regex(\"^a\", var.e))", "startswith(var.e, \"a\")", Unknown),
    ] {
        assert_eq!(pair(&with(one), &with(other)).verdict, verdict, "{one} against {other}");
    }
}

#[test]
fn a_value_that_is_not_shown_proves_nothing() {
    let hidden = document(&dynamic("data.aws_ssm_parameter.flag.value == \"on\" ? [1] : []", "\"s3:*\""));
    assert_eq!(pair(&document(""), &hidden).verdict, Unknown);
    assert_eq!(edit(&hidden, "logs:PutLogEvents", "logs:*"), Widened);
    let region = document(&dynamic("data.aws_region.current.name == \"eu-west-1\" ? [1] : []", "\"s3:*\""));
    assert_eq!(pair(&document(""), &region).verdict, Widened);
}

#[test]
fn a_block_that_passes_a_callers_statements_on_is_valid_and_costs_nothing() {
    let passed = "override_policy_documents = var.overrides\ndynamic \"statement\" {\nfor_each = var.extra\ncontent {\n\
                  sid = statement.value.sid\neffect = statement.value.effect\nactions = statement.value.actions\n\
                  not_actions = statement.value.not_actions\nresources = statement.value.resources\n\
                  not_resources = statement.value.not_resources\n}\n}";
    let text = document(passed) + "variable \"overrides\" { type = list(string) }";
    let report = pair(&text, &text.replace("\"logs:PutLogEvents\"", "\"logs:PutLogEvents\", \"s3:*\""));
    assert_eq!((report.verdict, changed_values(&report)), (Widened, vec!["s3:*"]));
    assert_eq!(edit(&text, "statement.value.not_actions", "statement.value.other"), Unknown);
}

#[test]
fn an_edit_beside_optional_tests_is_shown_once() {
    let tests = ["a", "b", "c"].map(|key| {
        format!(
            "dynamic \"condition\" {{\nfor_each = var.{key} ? [1] : []\ncontent {{\ntest = \"StringEquals\"\n\
             variable = \"x:{key}\"\nvalues = [\"1\"]\n}}\n}}\n"
        )
    });
    let text = document(&statement("\"s3:GetObject\"").replace("\n}", &format!("\n{}}}", tests.concat())));
    let report = pair(&text, &text.replace("\"s3:GetObject\"", "\"s3:GetObject\", \"s3:PutObject\""));
    assert_eq!((outcome(&report), changed_values(&report)), ((Widened, None), vec!["s3:PutObject"]));
    assert_eq!(outcome(&pair(&text, &text.replace(&tests[1], ""))), (Widened, Some("var.b is true")));
}

#[test]
fn a_statement_with_an_empty_list_grants_nothing_anyway() {
    let plain = document(&statement("\"s3:*\"").replace("[\"*\"]", "var.arns"));
    let guarded = document(&dynamic("length(var.arns) > 0 ? [1] : []", "\"s3:*\"").replace("[\"*\"]", "var.arns"));
    assert_eq!(pair(&plain, &guarded).verdict, Equivalent);
}

#[test]
fn every_way_to_take_the_one_instance_is_the_same() {
    let with = |taken: &str| {
        let policy =
            format!("count = var.on ? 1 : 0\npolicy = {}", taken.replace('@', "data.aws_iam_policy_document.d"));
        document("count = var.on ? 1 : 0") + &block("aws_iam_policy", "p", &policy)
    };
    for taken in
        ["join(\"\", @.*.json)", "one(@[*].json)", "try(@[0].json, null)", "element(concat(@[*].json, [\"\"]), 0)"]
    {
        assert_eq!(pair(&with("@[0].json"), &with(taken)).verdict, Equivalent, "{taken}");
        assert_eq!(edit(&with(taken), "logs:PutLogEvents", "logs:*"), Widened, "{taken}");
    }
}

#[test]
fn a_directive_may_decide_the_shape_of_a_document() {
    let text = block(
        "aws_iam_policy",
        "p",
        "policy = <<EOF\n{\"Version\": \"2012-10-17\", \"Statement\": [\n\
         {\"Effect\": \"Allow\", \"Action\": [\"s3:GetObject\"%{ if var.write }, \"s3:PutObject\"%{ endif }], \"Resource\": \"*\"}\n\
         %{ if var.key != \"\" }, {\"Effect\": \"Allow\", \"Action\": \"kms:Decrypt\", \"Resource\": \"${var.key}\"}%{ endif }\n]}\nEOF",
    );
    let report = pair(&text, &text.replace("kms:Decrypt", "kms:*"));
    assert_eq!(outcome(&report), (Widened, Some("var.key is not empty")));
    assert_eq!(outcome(&pair(&text, &text.replace("if var.write", "if true"))), (Widened, Some("var.write is false")));
}

#[test]
fn a_cap_that_becomes_conditional_lets_more_through() {
    let role = block("aws_iam_role", "r", "name = \"r\"\n#role\npermissions_boundary = \"arn:aws:iam::1:policy/cap\"");
    let report = pair(
        &role,
        &role.replace("= \"arn:aws:iam::1:policy/cap\"", "= var.prod ? \"arn:aws:iam::1:policy/cap\" : null"),
    );
    assert_eq!((outcome(&report), findings(&report)), ((Widened, Some("var.prod is false")), vec!["boundary-removed"]));
    assert_eq!(edit(&role, "#role", "count = var.on ? 1 : 0"), Equivalent);

    let bucket = block("aws_s3_bucket", "b", "bucket = \"b\"\n#bucket")
        + &block("aws_s3_bucket_public_access_block", "b", "#block\nbucket = \"b\"\nblock_public_policy = true");
    assert_eq!(edit(&bucket, "#block", "count = var.on ? 1 : 0"), Widened);
    assert_eq!(edit(&bucket.replace("#bucket", "#block"), "#block", "count = var.on ? 1 : 0"), Equivalent);
}

#[test]
fn a_deny_counts_only_where_both_sides_have_what_it_is_put_on() {
    let deny = allow("sqs:*").replace("\"Allow\"", "\"Deny\",\"Principal\":\"*\"");
    let queue = block("aws_sqs_queue", "q", "name = \"q\"");
    let guarded = queue.clone()
        + &block("aws_sqs_queue_policy", "q", &format!("queue_url = aws_sqs_queue.q.id\npolicy = jsonencode({deny})"));
    let nothing = block("aws_iam_role", "r", "name = \"r\"");
    let verdict = |before: &str, after: &str| pair(&(nothing.clone() + before), &(nothing.clone() + after)).verdict;
    assert_eq!([verdict("", &guarded), verdict(&guarded, "")], [Equivalent; 2]);
    assert_eq!([verdict(&queue, &guarded), verdict(&guarded, &queue)], [Narrowed, Widened]);
    let account_wide = block("aws_glue_resource_policy", "g", &format!("policy = jsonencode({deny})"));
    assert_eq!(verdict(&account_wide, ""), Widened);
    // It may be the same queue, without its policy.
    assert_eq!(verdict(&guarded, &block("aws_sqs_queue", "other", "name = var.name")), Widened);
}

#[test]
fn what_is_not_modelled_or_stays_in_aws_is_unknown_when_its_condition_changes() {
    let module = "module \"m\" {\nsource = \"a/b/aws\"\n#count\n}";
    assert_eq!(edit(module, "#count", "count = var.on ? 1 : 0"), Unknown);
    let retained = format!(
        "Conditions: {{On: !Equals [!Ref P, x]}}\nResources:\n  P1: {{Type: AWS::IAM::ManagedPolicy, DeletionPolicy: Retain, \
         Properties: {{PolicyDocument: {}}}}}",
        allow("s3:*")
    );
    assert_eq!(edit(&retained, "DeletionPolicy", "Condition: On, DeletionPolicy"), Unknown);
}

#[test]
fn a_mapping_is_read_key_by_key() {
    let text = "Parameters: {Env: {Type: String}}\nMappings: {Grants: {dev: {Actions: ['s3:*']}, prod: {Actions: ['s3:GetObject']}}}\n\
                Resources:\n  P: {Type: AWS::IAM::ManagedPolicy, Properties: {PolicyDocument: {Statement: [\
                {Effect: Allow, Resource: '*', Action: !FindInMap [Grants, !Ref Env, Actions]}]}}}";
    assert_eq!(outcome(&pair(text, &text.replace("s3:GetObject", "s3:Get*"))), (Widened, Some("Env is \"prod\"")));
    let more = text.replace("prod: {", "qa: {Actions: ['s3:*']}, prod: {");
    assert_eq!(outcome(&pair(text, &more)), (Widened, Some("Env is \"qa\"")));
}

#[test]
fn a_new_key_is_compared_with_a_setting_that_allowed_nothing() {
    let deny = |each: &str| dynamic(each, "\"iam:*\"").replace("actions", "effect = \"Deny\"\nactions");
    let role = |rest: &str| block("aws_iam_role", "r", &format!("name = \"r\"\n{rest}"));
    let admin = "role = \"r\"\npolicy_arn = aws_iam_policy.p.arn";
    let policy = block("aws_iam_policy", "p", &format!("name = \"p\"\npolicy = jsonencode({})", allow("*")));
    let attached = block("aws_iam_role_policy_attachment", "a", &format!("count = local.t[var.env] ? 0 : 1\n{admin}"));
    for (uses, old, new) in [
        (role("") + &policy + &attached, "true", "false"),
        (document(&dynamic("local.t[var.env] ? [] : [1]", "\"s3:*\"")), "true", "false"),
        (document(&deny("local.t[var.env] ? [1] : []")), "true", "false"),
        (document(&deny("local.t[var.env]")), "[1]", "[]"),
        (document(&deny("[1]").replace("\"iam:*\"", "local.t[var.env]")), "\"iam:*\"", "\"iam:Get*\""),
        (role("permissions_boundary = local.t[var.env]"), "\"arn:aws:iam::1:policy/cap\"", "null"),
    ] {
        let with = |more: &str| format!("locals {{\nt = {{ prod = {old}{more} }}\n}}\n{uses}");
        let report = pair(&with(""), &with(&format!(", dev = {new}")));
        assert_eq!(outcome(&report), (Widened, Some("var.env is \"dev\"")), "{uses}");
        assert_eq!(pair(&with(""), &with(&format!(", dev = {old}"))).verdict, Equivalent, "{uses}");
    }
}

#[test]
fn a_fallback_is_taken_exactly_where_the_first_try_fails() {
    let declared =
        "locals {\nt = { prod = \"a\" }\n}\n".to_owned() + &block("aws_sqs_queue", "q", "count = var.on ? 1 : 0");
    for (first, when) in
        [("aws_sqs_queue.q[0].arn", "var.on is false"), ("local.t[var.env]", "var.env is not \"prod\"")]
    {
        let text = document(&statement("\"sqs:*\"").replace("\"*\"", &format!("try({first}, \"none\")"))) + &declared;
        assert_eq!(outcome(&pair(&text, &text.replace("\"none\"", "\"*\""))), (Widened, Some(when)));
    }
}

#[test]
fn a_grant_without_a_document_may_rest_on_a_condition() {
    let key_grant = "key_id = \"k\"\ngrantee_principal = \"arn:aws:iam::111122223333:role/r\"\noperations = @";
    for (kind, body, plain, open) in [
        ("aws_s3_bucket_acl", "bucket = \"b\"\nacl = @", "\"private\"", "\"public-read\""),
        ("aws_lambda_function_url", "function_name = \"f\"\nauthorization_type = @", "\"AWS_IAM\"", "\"NONE\""),
        ("aws_kms_grant", key_grant, "[\"Encrypt\"]", "[\"Encrypt\", \"Decrypt\"]"),
        ("aws_s3_bucket_public_access_block", "bucket = \"b\"\nblock_public_policy = @", "true", "false"),
    ] {
        let with = |value: &str| block(kind, "x", &body.replace('@', value));
        let report = pair(&with(plain), &with(&format!("var.open ? {open} : {plain}")));
        assert_eq!(outcome(&report), (Widened, Some("var.open is true")), "{kind}");
    }
    let flag = block("aws_s3_bucket_public_access_block", "x", "bucket = \"b\"\nblock_public_policy = true");
    assert_eq!(outcome(&pair(&flag, &flag.replace("true", "var.shut"))), (Widened, Some("var.shut is false")));
}

#[test]
fn what_aws_applies_without_a_policy_counts_where_the_condition_fails() {
    let policy = format!(
        "jsonencode({})",
        allow("s3:*").replace("\"Allow\"", "\"Allow\",\"Principal\":{\"AWS\":\"111122223333\"}")
    );
    let key = |value: &str| block("aws_kms_key", "k", &format!("policy = {value}"));
    assert_eq!(pair(&key(&policy), &key(&format!("var.a ? {policy} : null"))).verdict, Unknown);
    let own = policy.replace("s3:*", "elasticfilesystem:ClientMount");
    let files = block("aws_efs_file_system", "f", "")
        + &block(
            "aws_efs_file_system_policy",
            "p",
            &format!("count = var.a ? 1 : 0\nfile_system_id = aws_efs_file_system.f.id\npolicy = {own}"),
        );
    assert_ne!(edit(&files, "count = var.a ? 1 : 0", ""), Widened);
    let scp = block(
        "aws_organizations_policy",
        "p",
        &format!("name = \"p\"\ntype = \"SERVICE_CONTROL_POLICY\"\ncontent = jsonencode({})", allow("s3:*")),
    );
    assert_eq!(edit(&scp, "\"SERVICE_CONTROL_POLICY\"", "var.kind"), Unknown);
}

#[test]
fn a_filtered_collection_is_empty_where_its_source_is() {
    let body = "for_each = { for k, v in var.m : k => v if !v.ro }\nrole = each.key\n\
                policy_arn = \"arn:aws:iam::aws:policy/AdministratorAccess\"";
    assert_ne!(edit(&block("aws_iam_role_policy_attachment", "a", body), " if !v.ro", ""), Mixed);
}

#[test]
fn a_changed_default_hides_no_edit_that_needs_another_value() {
    let text = "variable \"env\" { default = \"dev\" }\n".to_owned()
        + &document(&dynamic("var.env == \"prod\" ? [1] : []", "\"s3:GetObject\""));
    let report = pair(&text, &text.replace("dev", "test").replace("GetObject", "*"));
    assert_eq!(outcome(&report), (Widened, Some("var.env is \"prod\"")));
    assert_eq!(edit(&text, "dev", "test"), Equivalent);
    assert_eq!(edit(&text, "dev", "prod"), Widened);
}

#[test]
fn forty_independent_conditions_are_answered() {
    let statements: Vec<_> =
        (0..40).map(|n| dynamic(&format!("var.f{n} ? [1] : []"), &format!("\"s{n}:Get\""))).collect();
    let text = document(&statements.join("\n"));
    assert_eq!(outcome(&pair(&text, &text.replace("s17:Get", "s17:*"))), (Widened, Some("var.f17 is true")));
    let items: Vec<_> = (0..40).map(|n| format!("var.f{n} ? [\"s{n}:Get\"] : []")).collect();
    let text = document(&statement("@").replace("[@]", &format!("concat({})", items.join(", "))));
    assert_eq!(outcome(&pair(&text, &text.replace("s17:Get", "s17:*"))), (Widened, Some("var.f17 is true")));
    let pairs: Vec<_> = (0..40).map(|n| format!("(var.f{n} && var.g{n})")).collect();
    let text = document(&dynamic(&format!("!({}) ? [1] : []", pairs.join(" || ")), "\"s3:GetObject\""));
    assert_eq!(edit(&text, "s3:GetObject", "s3:*"), Widened);
    assert_ne!(edit(&text, "var.g17", "var.h"), Equivalent);
}

#[test]
fn a_condition_does_not_give_a_secret_away() {
    let secret = "locals { word = sensitive(\"hush-hush\") }\n";
    let policy = |count: &str| {
        secret.to_owned() + &block("aws_iam_policy", "p", &format!("{count}\npolicy = jsonencode({})", allow("s3:*")))
    };
    let report = pair(&policy(""), &policy("count = var.word == local.word ? 1 : 0"));
    assert_eq!(report.verdict, Narrowed);
    assert!(!as_json(&report).contains("hush"), "{}", as_json(&report));
    for test in ["sensitive({ hush = true })[var.env]", "lookup(sensitive({ hush = true }), var.env, false)"] {
        let json = as_json(&pair(&document(""), &document(&dynamic(&format!("{test} ? [1] : []"), "\"s3:*\""))));
        assert!(json.contains("s3:*") && !json.contains("hush"), "{json}");
    }
}
