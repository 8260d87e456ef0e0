//! A file that holds IAM and is no unit of a known tool: a policy, a policy template, or another tool's manifest.

use policy_diff_inventory::policy::{is_policy, is_statement};
use policy_diff_inventory::template::is_resource;
use policy_diff_inventory::types::{FOREIGN_FILE, resource_type};
use policy_diff_inventory::{Declaration, Inventory, Listing, Marked, Provenance, Section};
use policy_diff_source::files::name_of;
use policy_diff_source::{Diagnostic, File, Member, Node, Parsed, yaml};
use policy_diff_terraform::Variables;

use super::placeholders::{self, rebuilt};
use super::signs::{has_word_of_access, holds_policy, names_grant};
use crate::structured::{self, Encoding};
use crate::{Form, template};

/// How many times the value of one `${self:path}` may lead to another.
const MOST_LOOKUPS: usize = 4;

/// The Serverless Framework's own file, or a manifest of IAM, which may name roles and policies without holding one.
pub fn names_access(path: &str, text: &str) -> bool {
    let is_of_iam = |line: &str| {
        (line.starts_with("apiVersion:") && (line.contains(" iam.aws.") || line.contains(" iam.services.k8s.aws")))
            || (line.starts_with("kind:") && line.trim_end().ends_with("PolicyAttachment"))
    };
    (name_of(path).starts_with("serverless.") && text.contains("provider") && has_word_of_access(text))
        || text.lines().any(is_of_iam)
}

pub fn read(file: File) -> Parsed<Inventory> {
    let several = || yaml::parse_all(file).ok().filter(|all| all.len() > 1).map(|all| Node::list(all, file.whole()));
    let root = match structured::parse(file).or_else(|refusal| several().ok_or(refusal)) {
        Ok(root) => root,
        Err(refusal) if !structured::is_bracketed(file.text) && !file.text.trim_start().starts_with(['$', '%']) => {
            return Err(refusal);
        }
        Err(refusal) => {
            let template = structured::policy_template(file).ok().flatten();
            return template.ok_or(refusal)?.into_side(&Variables::Defaults);
        }
    };
    if !root.is_object() && !root.is_list() {
        return Err(Diagnostic::at(root.span, "No policy was found in this text."));
    }
    read_value(file, &root)
}

pub fn read_value(file: File, root: &Node) -> Parsed<Inventory> {
    let is_document = root.has("Statement") || is_policy(root) || root.items().iter().any(is_statement);
    let resolved =
        |node: &Node| template::resolve_alone(node, file.text.len()).map(|own| placeholders::as_unknowns(&own));
    let encoding = Encoding::of(file.text);
    let own_form = if is_document && encoding == Encoding::Yaml { resolved(root)? } else { root.clone() };
    match structured::read(file, own_form, encoding).and_then(|form| form.map(Form::alone).transpose()) {
        Ok(Some(form)) => {
            let inventory = form.into_side(&Variables::Defaults)?;
            // In a tree, a manifest may be a template, or a patch that shows only some fields.
            let is_loose =
                inventory.is_searched || matches!(inventory.provenance, Provenance::Bare | Provenance::Manifest);
            if is_document || !is_loose {
                return Ok(inventory);
            }
        }
        Err(refusal) if is_document => return Err(refusal),
        _ => {}
    }
    let whole =
        if root.is_object() { root.clone() } else { Node::object([Member::new("list", root.clone())], root.span) };
    let attributes = resolved(&with_own_values(&about_access(&whole), &whole))?;
    let (address, sensitive) = (Section::Policy.name(), &Marked::default());
    let declaration =
        Declaration { address, type_name: FOREIGN_FILE, attributes: &attributes, sensitive, is_authored: true };
    let mut inventory =
        Inventory::new("file that holds a policy", Provenance::Aws, Listing::Whole, vec![declaration.read()?]);
    inventory.secrets.add_no_echo(root);
    Ok(inventory)
}

/// Keeps only grants, members that are named for access, and the names on the path to either.
fn about_access(node: &Node) -> Node {
    if is_grant(node) || !(node.is_object() || node.is_list()) {
        return node.clone();
    }
    if node.is_list() {
        return Node::list(node.items().iter().filter(|item| leads_to_access(item)).map(about_access), node.span);
    }
    let holds_grant = node.any(&mut is_grant);
    let kept = node.members().iter().filter_map(|member| match member.name() {
        name if has_word_of_access(name) => Some(member.clone()),
        "name" | "Name" | "kind" | "metadata" | "bucket" if holds_grant => Some(member.clone()),
        _ => {
            leads_to_access(&member.node).then(|| Member { key: member.key.clone(), node: about_access(&member.node) })
        }
    });
    Node::object(kept, node.span)
}

fn leads_to_access(node: &Node) -> bool {
    node.any(&mut |part| is_grant(part) || part.members().iter().any(|member| has_word_of_access(member.name())))
}

fn is_grant(node: &Node) -> bool {
    is_policy(node)
        || is_statement(node)
        || node.as_str().is_some_and(|text| holds_policy(text) || names_grant(text))
        || (is_resource(node) && node.text_at("Type").is_some_and(|name| resource_type(name).is_about_access()))
}

/// Fills in each `${self:path}`. If one is not plain text, the whole file counts, since any of it may be meant.
fn with_own_values(kept: &Node, whole: &Node) -> Node {
    let mut filled = kept.clone();
    for _ in 0..MOST_LOOKUPS {
        filled = filled_once(&filled, whole);
    }
    if filled.any(&mut |node| node.mentions("${self:")) { whole.clone() } else { filled }
}

fn filled_once(node: &Node, whole: &Node) -> Node {
    const LONGEST: usize = 2048;
    let Some(mut rest) = node.as_str().filter(|text| text.contains("${self:")) else {
        return rebuilt(node, &|inner| filled_once(inner, whole));
    };
    let mut text = String::new();
    while let Some((before, (path, after))) =
        rest.split_once("${self:").and_then(|(a, b)| Some((a, b.split_once('}')?)))
    {
        let value = whole.at_path(&path.split('.').collect::<Vec<_>>()).and_then(Node::as_scalar);
        match value.filter(|value| text.len() + value.len() <= LONGEST) {
            Some(value) => text.extend([before, value]),
            None => text.extend([before, "${self:", path, "}"]),
        }
        rest = after;
    }
    Node::text(text + rest, node.span)
}
