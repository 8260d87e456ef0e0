//! Terraform source.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;

use super::resources::{self, Argument, Arguments, Resource};
use super::{document, holes, interpolated, shuffled};
use crate::account::Account;

struct Writer<'a> {
    rng: &'a mut Rng,
    blocks: Vec<String>,
    flags: BTreeSet<String>,
}

pub fn write(account: &Account, rng: &mut Rng) -> String {
    let resources = resources::of(account, rng.u64(..));
    let mut writer = Writer { rng, blocks: Vec::new(), flags: BTreeSet::new() };
    resources.iter().for_each(|resource| writer.resource(resource));
    let text = shuffled(writer.rng, writer.blocks).join("\n");
    let texts = BTreeSet::from_iter(holes(&text)).into_iter().map(|name| (name, "string"));
    let variables = texts.chain(writer.flags.iter().map(|flag| (&**flag, "bool")));
    let variables = variables.map(|(name, kind)| format!("variable \"{name}\" {{\n  type = {kind}\n}}\n"));
    variables.collect::<String>() + &interpolated(&text, "var.")
}

impl Writer<'_> {
    fn resource(&mut self, resource: &Resource) {
        let count = resource.when.map_or(String::new(), |flag| format!("  count = {} ? 1 : 0\n", self.flag(flag)));
        let body = self.body(&resource.arguments);
        self.blocks.push(format!("resource \"{}\" \"{}\" {{\n{count}{body}}}\n", resource.type_name, resource.label));
    }

    fn flag(&mut self, flag: &str) -> String {
        self.flags.insert(flag.to_owned());
        format!("var.{flag}")
    }

    fn body(&mut self, arguments: &Arguments) -> String {
        let lines = shuffled(self.rng, arguments).into_iter().map(|(name, argument)| match argument {
            // With no block at all, the provider would leave the policies in AWS as they are.
            Argument::Blocks(blocks) if blocks.is_empty() => format!("  {name} {{}}\n"),
            Argument::Blocks(blocks) => {
                let block = |(block, flag): &(Arguments, _)| {
                    let body = self.body(block);
                    self.block(name, &body, *flag)
                };
                blocks.iter().map(block).collect()
            }
            _ => format!("  {name} = {}\n", self.expression(argument)),
        });
        lines.collect()
    }

    fn block(&mut self, name: &str, body: &str, flag: Option<&str>) -> String {
        match flag.map(|flag| self.flag(flag)) {
            Some(flag) => {
                format!("  dynamic \"{name}\" {{\n  for_each = {flag} ? [1] : []\n  content {{\n{body}  }}\n  }}\n")
            }
            None => format!("  {name} {{\n{body}  }}\n"),
        }
    }

    fn expression(&mut self, argument: &Argument) -> String {
        match argument {
            Argument::Reference { address, attribute, .. } if *attribute == "arn" || self.rng.bool() => {
                format!("{address}.{attribute}")
            }
            Argument::Document(document) => self.document(document),
            Argument::Set(items) => {
                let items = items.iter().map(|(item, flag)| (self.expression(item), *flag)).collect();
                self.list(items)
            }
            _ => argument.stored().to_string(),
        }
    }

    fn list(&mut self, items: Vec<(String, Option<&str>)>) -> String {
        let (mut sure, mut optional) = (Vec::new(), String::new());
        for (item, flag) in items {
            match flag {
                Some(flag) => optional += &format!(", {} ? [{item}] : []", self.flag(flag)),
                None => sure.push(item),
            }
        }
        let sure = format!("[{}]", sure.join(", "));
        if optional.is_empty() { sure } else { format!("concat({sure}{optional})") }
    }

    fn document(&mut self, document: &Value) -> String {
        let statements = document::flagged_statements(document);
        let name = format!("document{}", self.blocks.len());
        match self.rng.usize(..4) {
            0 if statements.iter().all(|(_, flag)| flag.is_none()) => format!("<<-EOT\n{document:#}\nEOT"),
            1 => {
                let blocks = statements.iter().map(|(each, flag)| self.block("statement", &statement(each), *flag));
                let blocks: String = blocks.collect();
                self.blocks.push(format!("data \"aws_iam_policy_document\" \"{name}\" {{\n{blocks}}}\n"));
                format!("data.aws_iam_policy_document.{name}.json")
            }
            choice => {
                let mut list = self.list(statements.iter().map(|(each, flag)| (literal(each), *flag)).collect());
                if choice == 2 {
                    self.blocks.push(format!("locals {{\n  {name} = {list}\n}}\n"));
                    list = format!("local.{name}");
                }
                format!("jsonencode({{\n    Version = {}\n    Statement = {list}\n  }})", document["Version"])
            }
        }
    }
}

fn literal(value: &Value) -> String {
    let Value::Object(members) = value else { return value.to_string() };
    let member = |(key, value): (&String, _)| match key.contains(':') {
        true => format!("\"{key}\" = {}", literal(value)),
        false => format!("{key} = {}", literal(value)),
    };
    format!("{{ {} }}", members.iter().map(member).collect::<Vec<_>>().join(", "))
}

/// The body of a `statement` block of `aws_iam_policy_document`.
fn statement(statement: &Value) -> String {
    let list = |value: &Value| if value.is_array() { value.to_string() } else { format!("[{value}]") };
    let members = |key: &str| statement[key].as_object().into_iter().flatten();
    let mut body = format!("    actions = {}\n", list(&statement["Action"]));
    body.extend((statement["Effect"] != "Allow").then(|| format!("    effect = {}\n", statement["Effect"])));
    body.extend(statement.get("Resource").map(|resources| format!("    resources = {}\n", list(resources))));
    for (kind, callers) in members("Principal") {
        body += &format!("    principals {{\n      type = \"{kind}\"\n      identifiers = {}\n    }}\n", list(callers));
    }
    for (test, keys) in members("Condition") {
        for (key, values) in keys.as_object().unwrap() {
            let lines =
                format!("      test = \"{test}\"\n      variable = \"{key}\"\n      values = {}\n", list(values));
            body += &format!("    condition {{\n{lines}    }}\n");
        }
    }
    body
}
