//! Terraform source, read through the crate's interface.

#![cfg(test)]

mod documents;
mod files;
mod folders;
mod limits;
mod modules;
mod resources;
mod syntaxes;
mod unknowns;

use policy_diff_inventory::{Inventory, Resource};
use policy_diff_source::{File, FileId, Node, Parsed};
use policy_diff_terraform::{Configuration, Variables};

fn parse(text: &str) -> Parsed<Configuration<'static>> {
    Configuration::parse(File { id: FileId(0), text }, false)
}

/// As against another source with the same defaults.
fn try_read(text: &str) -> Parsed<Inventory> {
    let configuration = parse(text)?;
    configuration.inventory(&Variables::between(&configuration, &configuration))
}

#[track_caller]
fn read(text: &str) -> Inventory {
    try_read(text).unwrap()
}

#[track_caller]
fn resource(text: &str, address: &str) -> Resource {
    read(text).resources.into_iter().find(|resource| &*resource.address == address).unwrap()
}

fn addresses(text: &str) -> Vec<String> {
    read(text).resources.iter().map(|resource| resource.address.to_string()).collect()
}

/// A file in which a policy's resource is this expression.
fn using(definitions: &str, expression: &str) -> String {
    let statement = format!("{{ Effect = \"Allow\", Action = \"s3:*\", Resource = {expression} }}");
    format!(
        "{definitions}\nresource \"aws_iam_policy\" \"probe\" {{\npolicy = jsonencode({{ Statement = [{statement}] }})\n}}"
    )
}

#[track_caller]
fn probed(inventory: &Inventory) -> Node {
    let probe = inventory.resources.iter().find(|resource| &*resource.address == "aws_iam_policy.probe").unwrap();
    let root = &probe.documents().next().unwrap().root;
    root.items_at("Statement").first().and_then(|statement| statement.get("Resource")).unwrap_or(root).clone()
}

#[track_caller]
fn value(definitions: &str, expression: &str) -> Node {
    probed(&read(&using(definitions, expression)))
}
