//! What the inventory says of each block.

use policy_diff_inventory::{AttachedTo, Custody, ResourceKind};
use policy_diff_source::{File, FileId};
use policy_diff_terraform::{Configuration, Variables};

use crate::{addresses, read, resource};

fn role(name: &str, lines: &str) -> String {
    format!("resource \"aws_iam_role\" \"{name}\" {{\nname = \"app\"\n{lines}\n}}\n")
}

#[test]
fn each_instance_has_its_address() {
    let source = [
        role("none", "count = 0"),
        role("two", "count = \"2\""),
        role("keyed", "for_each = { b = 1, \"a\\\"\" = 2 }"),
        role("chosen", "for_each = true ? { a = { b = var.x, c = [] } } : {}"),
        role("unset", "for_each = false ? var.names : []"),
        role("set", "for_each = true ? toset([\"a\"]) : []"),
        role("some", "for_each = var.names"),
        role("refs", "for_each = toset([\"a-${var.x}\", \"b\"])"),
    ];
    let expected = [
        "two[0]",
        "two[1]",
        "keyed[\"a\\\"\"]",
        "keyed[\"b\"]",
        "chosen[\"a\"]",
        "set[\"a\"]",
        "some",
        "refs[\"a-${var.x}\"]",
        "refs[\"b\"]",
    ];
    assert_eq!(addresses(&source.concat()), expected.map(|name| format!("aws_iam_role.{name}")));
}

#[test]
fn a_role_and_its_policy_under_one_flag_share_their_condition() {
    for (own, follows, which) in [
        ("count = var.on ? 1 : 0", "count = var.on ? 1 : 0", "aws_iam_role.r[0].id"),
        ("count = var.n", "count = var.n", "aws_iam_role.r[count.index].name"),
        ("for_each = var.names", "for_each = var.names", "aws_iam_role.r[each.key].name"),
        ("for_each = var.names", "for_each = aws_iam_role.r", "each.value.name"),
    ] {
        let source = format!(
            "resource \"aws_iam_role\" \"r\" {{\n{own}\n}}\n\
             resource \"aws_iam_role_policy_attachment\" \"a\" {{\n{follows}\nrole = {which}\npolicy_arn = \"p\"\n}}"
        );
        let [role, attachment] = &read(&source).resources[..] else { panic!("{source}") };
        assert!(!role.guard.is_always() && role.guard == attachment.guard, "{source}");
        let AttachedTo::Other { name, .. } = &attachment.attachments[0].to else { panic!("{source}") };
        assert!(role.aliases.contains(name), "{source}");
    }
    let condition = |count| resource(&role("r", count), "aws_iam_role.r").guard;
    assert_ne!(condition("count = var.on ? 1 : 0"), condition("count = var.on ? 0 : 1"));
    assert_eq!(condition("count = var.on ? 1 : 0"), condition("lifecycle { enabled = var.on }"));
}

#[test]
fn a_provider_stands_for_its_credentials() {
    let providers = r#"
        provider "aws" {
          profile = "dev"
          region  = "eu-west-1"
        }
        provider "aws" {
          alias   = "us"
          profile = "dev"
          region  = "us-east-1"
        }
        provider "aws" {
          alias   = "prod"
          profile = "prod"
        }
    "#;
    let scope = |kind: &str, lines: &str| {
        resource(&format!("{providers}resource \"{kind}\" \"r\" {{\n{lines}\n}}"), &format!("{kind}.r")).scope
    };
    assert_eq!(scope("aws_iam_role", ""), scope("aws_iam_role", "provider = aws.us"));
    for (one, other) in [("", "provider = aws.prod"), ("provider = aws.a", "provider = aws.b")] {
        assert_ne!(scope("aws_iam_role", one), scope("aws_iam_role", other));
    }
    assert_eq!(scope("aws_sqs_queue", "provider = aws.us"), scope("aws_sqs_queue", "region = \"us-east-1\""));
    assert_ne!(scope("aws_sqs_queue", "provider = aws.us"), scope("aws_sqs_queue", ""));
    let call =
        |name| resource(&format!("{providers}module \"m\" {{ providers = {{ aws.peer = aws.{name} }} }}"), "module.m");
    assert_ne!(call("us").arguments, call("prod").arguments);
}

#[test]
fn moves_and_what_outlives_its_block() {
    let source = "moved {\nfrom = a_b.c[0]\nto = module.m[\"k\"].a_b.d\n}\n\
                  removed {\nfrom = a_b.kept\nlifecycle { destroy = false }\n}\nremoved { from = a_b.gone }\n";
    let inventory = read(source);
    assert_eq!((&*inventory.moves[0].from, &*inventory.moves[0].to), ("a_b.c[0]", "module.m[\"k\"].a_b.d"));
    assert_eq!(inventory.forgotten, ["a_b.kept".into()]);
    let custody = |lines| resource(&role("r", lines), "aws_iam_role.r").custody;
    let all = ["lifecycle { destroy = false }", "skip_destroy = true", "skip_destroy = false"].map(custody);
    assert_eq!(all, [Custody::Retained, Custody::Retained, Custody::Managed]);
}

#[test]
fn ignored_changes_count_where_they_bear_on_access() {
    let ignoring = |names: &str| {
        resource(
            &role("r", &format!("permissions_boundary = \"b\"\nlifecycle {{ ignore_changes = {names} }}")),
            "aws_iam_role.r",
        )
    };
    assert!(ignoring("[tags[\"a\"]]").arguments.is_empty());
    assert_eq!(ignoring("[path, name]").arguments, ignoring("[name, path, tags]").arguments);
    assert_ne!(ignoring("[path]").arguments, ignoring("[permissions_boundary]").arguments);
    assert_eq!(["[path]", "[permissions_boundary]", "all"].map(|names| ignoring(names).assumptions.len()), [0, 1, 1]);
    assert!(
        resource("resource \"aws_vpc\" \"v\" {\nlifecycle { ignore_changes = all }\n}", "aws_vpc.v")
            .arguments
            .is_empty()
    );
}

#[test]
fn what_is_not_modelled_is_an_argument() {
    for source in [
        "module \"m\" { version = \"@\" }",
        "resource \"null_resource\" \"n\" {\nprovisioner \"local-exec\" { command = \"@\" }\n}",
        "resource \"null_resource\" \"n\" {\ntriggers = { a = \"@\" }\nprovisioner \"local-exec\" {}\n}",
        "removed {\nfrom = a_b.c\nprovisioner \"local-exec\" { command = \"@\" }\n}",
        "data \"external\" \"e\" { program = [\"@\"] }",
        "import {\nto = module.m.aws_iam_role.r\nid = \"@\"\n}",
        "action \"aws_lambda_invoke\" \"a\" {\nconfig { payload = \"@\" }\n}",
        "resoruce \"aws_iam_role\" \"r\" { name = \"@\" }",
        "check \"c\" {\ndata \"external\" \"e\" { program = [\"@\"] }\n}",
        "terraform { source = \"@\" }",
        "terraform {}\ninputs = { role = \"@\" }",
    ] {
        let arguments = |value| {
            read(&source.replace('@', value)).resources.into_iter().flat_map(|own| own.arguments).collect::<Vec<_>>()
        };
        assert_ne!(arguments("a"), arguments("b"), "{source}");
    }
    assert_eq!(addresses("resource \"aws_vpc\" \"v\" {}\nimport {\nto = aws_vpc.v\nid = \"a\"\n}"), ["aws_vpc.v"]);
}

#[test]
fn every_text_has_the_range_that_holds_it() {
    let source = r#"
        locals { actions = concat(["s3:GetObject"], [for a in ["sqs:SendMessage"] : a]) }
        resource "aws_iam_policy" "a" {
          policy = jsonencode({ Statement = [{ "Effect" : "Allow", Action = local.actions, Resource = "b/${var.x}" }] })
        }
        resource "aws_iam_policy" "b" {
          policy = <<-JSON
            {"Statement": {"Effect": "Deny", "Action": "iam:*", "Resource": "é"}}
          JSON
        }"#;
    let mut count = 0;
    for document in read(source).resources.iter().flat_map(|resource| resource.documents()) {
        document.root.for_each(&mut |node| {
            let written = &source[node.span.range()];
            assert!(node.known_pieces().all(|piece| written.contains(piece)), "{node:?} at {written}");
            assert!(written.len() < 20 || node.as_str().is_none() || written.starts_with("<<"), "{written}");
            count += node.known_pieces().count();
        });
    }
    assert_eq!(count, 15);
}

#[test]
fn a_snippet_is_one_document() {
    let object = r#"{ Statement = [{ Effect = "Allow", Action = "s3:*", Resource = "*" }] }"#;
    let lines = "actions = [\"s3:*\"]\nresources = [\"*\"]";
    for (text, is_expression) in [
        (format!("\n  {object}\n"), true),
        (format!("jsonencode({object})"), true),
        ("<<EOF \n{\"Statement\": [{\"Effect\": \"Allow\", \"Action\": \"s3:*\"}]}\nEOF\n".to_owned(), true),
        (format!("policy = jsonencode({object})"), false),
        (format!("statement {{\n{lines}\n}}"), false),
        (lines.to_owned(), false),
    ] {
        let configuration = Configuration::parse(File { id: FileId(0), text: &text }, is_expression).unwrap();
        let [only] = &configuration.inventory(&Variables::Defaults).unwrap().resources[..] else { panic!("{text}") };
        assert_eq!((&*only.address, &only.kind), ("policy", &ResourceKind::Document));
        let root = &only.documents().next().unwrap().root;
        assert_eq!(root.items_at("Statement")[0].items_at("Action")[0].as_str(), Some("s3:*"), "{text}");
    }
}
