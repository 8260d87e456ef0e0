//! `aws_iam_policy_document`, against what the real provider made and with parts that are unknown.

use policy_diff_inventory::Custody;
use policy_diff_source::{Member, Node, Span, Value, json};

use crate::{read, resource};

const RECORDED: &str = include_str!("../recorded/documents.jsonl");

/// The fewest documents that must be decided, of those that the provider accepts.
const FEWEST_DECIDED: usize = 50;

fn document(body: &str) -> Node {
    root(&format!("data \"aws_iam_policy_document\" \"d\" {{\n{body}\n}}"))
}

fn root(source: &str) -> Node {
    resource(source, "data.aws_iam_policy_document.d").documents().next().unwrap().root.clone()
}

/// Without what IAM ignores: the order of a list, repeats in it, and the brackets around one item.
fn normal(node: &Node) -> Node {
    match &node.value {
        Value::List(items) => {
            let mut items: Vec<_> = items.iter().map(normal).collect();
            items.sort_by_key(Node::digest);
            items.dedup();
            if items.len() == 1 { items.remove(0) } else { Node::list(items, node.span) }
        }
        Value::Object(members) => {
            let mut members: Vec<_> =
                members.iter().filter(|m| m.name() != "Statement" || !m.node.is_unset()).collect();
            members.sort_by_key(|member| member.name());
            Node::object(members.into_iter().map(|member| Member::new(member.name(), normal(&member.node))), node.span)
        }
        _ => node.clone(),
    }
}

#[test]
fn a_document_is_what_the_provider_makes_or_unknown() {
    let (mut decided, mut wrong) = (0, Vec::new());
    for line in RECORDED.lines() {
        let case = json::parse_embedded(line, Span::BUILT_IN).unwrap();
        let (name, built) = (case.text_at("name").unwrap(), root(case.text_at("source").unwrap()));
        match case.get("policy") {
            policy if !built.is_known() => println!("{name} is unknown, and rejected: {}", policy.is_none()),
            Some(policy) if normal(policy) == normal(&built) => decided += 1,
            // Later versions of the provider take it.
            None if name == "one statement without a list" => {}
            policy => wrong.push(format!("{name}: {}\n  not {:?}", built.label(), policy.map(Node::label))),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    println!("{decided} decided");
    assert!(decided >= FEWEST_DECIDED, "only {decided} are decided");
}

fn statement(sid: &str) -> String {
    format!("statement {{\nsid = {sid}\nactions = [\"s3:*\"]\nresources = [\"*\"]\n}}")
}

/// For each statement, whether it exists whatever the unknowns are.
fn certain(body: &str) -> Vec<bool> {
    let is_certain = |statement: &Node| statement.is_object() && !statement.has("Condition");
    document(body).items_at("Statement").iter().map(is_certain).collect()
}

#[test]
fn a_statement_that_may_be_replaced_is_guarded() {
    let source = r#"source_policy_documents = [jsonencode({ Statement = [{ Sid = "A", Effect = "Deny" }, { Effect = "Deny" }] })]"#;
    let dynamic = |sid: &str| {
        format!("dynamic \"statement\" {{\nfor_each = var.on\n{}\n}}", statement(sid).replace("statement", "content"))
    };
    assert_eq!(certain(&format!("{source}\n{}", statement("var.sid"))), [false, true, true]);
    assert_eq!(certain(&format!("{source}\n{}", dynamic("\"A\""))), [false, true, false]);
    assert_eq!(certain(&format!("{source}\n{}", dynamic("\"B\""))), [true, true, false]);
    assert_eq!(certain(&format!("{source}\noverride_policy_documents = var.more")), [false, true, false]);
    assert_eq!(certain(&format!("{}\n{}", dynamic("\"A\""), dynamic("\"A\""))), [false, false]);
}

#[test]
fn an_unknown_source_depends_on_the_sids_after_it() {
    let first = |sids: [&str; 2]| {
        let body = format!("source_policy_documents = [var.base]\n{}", sids.map(statement).join("\n"));
        document(&body).items_at("Statement")[0].clone()
    };
    assert_eq!(first(["\"A\"", "\"B\""]), first(["\"B\"", "\"A\""]));
    assert_ne!(first(["\"A\"", "\"B\""]), first(["\"A\"", "\"C\""]));
}

#[test]
fn an_unknown_source_may_raise_the_version() {
    let version =
        |own| document(&format!("version = \"{own}\"\nsource_policy_documents = [var.base]")).get("Version").cloned();
    assert!(version("2012-10-17").unwrap().is_known() && !version("2008-10-17").unwrap().is_known());
}

#[test]
fn a_merged_condition_is_kept_only_if_it_is_surely_no_number() {
    let is_kept = |of_type: &str| {
        let source = format!(
            "variable \"v\" {{ type = {of_type} }}\ndata \"aws_iam_policy_document\" \"d\" {{\n\
             source_policy_documents = [jsonencode({{ Statement = [{{ Condition = {{ Test = {{ key = var.v }} }} }}] }})]\n}}"
        );
        root(&source).items_at("Statement")[0].at_path(&["Condition", "Test", "key"]).is_some()
    };
    assert_eq!(["string", "list(string)", "number", "any"].map(is_kept), [true, true, false, false]);
}

#[test]
fn a_dynamic_statement_is_guarded() {
    let root = document("dynamic \"statement\" {\nfor_each = var.names\ncontent {\nactions = [\"s3:*\"]\n}\n}");
    let statement = &root.items_at("Statement")[0];
    assert_eq!(statement.get("Condition").unwrap().rest().unwrap().label(), "var.names is not empty");
    assert_eq!(statement.items_at("Action")[0].as_str(), Some("s3:*"));
}

#[test]
fn a_document_is_used_only_where_it_is_judged() {
    let custody = |user: &str| {
        let source = format!("data \"aws_iam_policy_document\" \"d\" {{\n{}\n}}\n{user}", statement("null"));
        resource(&source.replace('@', "data.aws_iam_policy_document.d.json"), "data.aws_iam_policy_document.d").custody
    };
    assert_eq!(custody("resource \"aws_iam_policy\" \"p\" { policy = @ }"), Custody::Used);
    assert_eq!(custody("module \"m\" { extra = var.on ? [@] : [] }"), Custody::Used);
    for user in
        ["", "output \"o\" { value = @ }", "data \"a_b\" \"c\" { text = @ }", "module \"m\" { a = true ? \"\" : @ }"]
    {
        assert_eq!(custody(user), Custody::Managed, "{user}");
    }
}

#[test]
fn a_document_behind_a_splat_of_unknown_length_is_judged_alone() {
    let custody = |(count, taken): (&str, &str)| {
        let source = format!(
            "data \"aws_iam_policy_document\" \"d\" {{\ncount = {count}\n{}\n}}\n\
             resource \"aws_iam_policy\" \"p\" {{ policy = {} }}",
            statement("null"),
            taken.replace('@', "data.aws_iam_policy_document.d"),
        );
        resource(&source, "data.aws_iam_policy_document.d").custody
    };
    let uses = [("var.n", "@[0].json"), ("var.n", "one(@[*].json)"), ("var.on ? 1 : 0", "one(@[*].json)")];
    assert_eq!(uses.map(custody), [Custody::Used, Custody::Managed, Custody::Used]);
}

#[test]
fn a_policy_in_a_local_an_output_or_a_default_is_a_document() {
    let policy = r#"{ Statement = [{ Effect = "Allow", Action = "@", Resource = "*" }] }"#;
    let source = format!(
        "locals {{\nfree = {}\nused = {}\nname = \"x\"\n}}\noutput \"o\" {{ value = jsonencode({}) }}\n\
         output \"again\" {{ value = local.used }}\nvariable \"v\" {{ default = {} }}\n\
         resource \"aws_iam_policy\" \"p\" {{ policy = jsonencode(local.used) }}",
        policy.replace('@', "a:a"),
        policy.replace('@', "b:b"),
        policy.replace('@', "c:c"),
        policy.replace('@', "d:d"),
    );
    let inventory = read(&source);
    let found: Vec<_> = inventory.resources.iter().map(|own| (&*own.address, own.custody == Custody::Used)).collect();
    let free = |address| (address, false);
    assert_eq!(
        found,
        [free("aws_iam_policy.p"), free("local.free"), ("local.used", true), free("output.o"), free("var.v")]
    );
}
