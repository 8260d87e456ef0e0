//! Tells what a JSON or YAML value is from its keys, and hands it to the reader of that form.

use policy_diff_inventory::policy::{is_meant_as_policy, is_policy, other_kind_of_policy};
use policy_diff_inventory::template::is_resource;
use policy_diff_inventory::{Document, Inventory};
use policy_diff_source::limits::{MAX_INPUT_BYTES, too_large};
use policy_diff_source::{Diagnostic, File, Member, Node, Parsed, Span, decoration, json, yaml};
use policy_diff_terraform::{Configuration, excerpt, plan, read_policy_template, state};

use crate::{Form, aws_cli, manifest, members, repeats, stack_drift, template};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Json,
    Yaml,
    Escaped,
    PercentEncoded,
}

impl Encoding {
    pub fn of(text: &str) -> Self {
        if is_bracketed(text) { Self::Json } else { Self::Yaml }
    }
}

/// A file of a tree, which is JSON or YAML and has nothing around it.
pub fn parse(file: File) -> Parsed<Node> {
    Ok(parse_with_warning(file)?.0)
}

pub fn parse_with_warning(file: File) -> Parsed<(Node, Option<String>)> {
    match parse_strictly(file) {
        Ok(root) => Ok((root, None)),
        Err(refusal) => repeats::forgiven(file, refusal).map(|(root, warning)| (root, Some(warning))),
    }
}

/// One document, or several of which some are manifests, as a list.
pub fn parse_yaml(file: File) -> Parsed<Node> {
    yaml::parse(file).or_else(|refusal| match yaml::parse_all(file) {
        Ok(documents) if manifest::is_among(&documents) => Ok(Node::list(documents, file.whole())),
        _ => Err(refusal),
    })
}

fn parse_strictly(file: File) -> Parsed<Node> {
    match file.text {
        text if text.len() > MAX_INPUT_BYTES => Err(too_large(file.id.at(0))),
        text if is_bracketed(text) => json::parse(file, 0),
        // A comment as long as the byte order mark keeps every offset.
        text if let Some(rest) = text.strip_prefix('\u{FEFF}') => {
            yaml::parse(File { text: &format!("# \n{rest}"), ..file })
        }
        _ => yaml::parse(file),
    }
}

pub fn is_bracketed(text: &str) -> bool {
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with("//") && !line.starts_with('#');
    let first = text.trim_start_matches('\u{FEFF}').lines().map(str::trim).find(is_code);
    first.is_some_and(|line| line.starts_with(['{', '[']) || line.starts_with("/*"))
}

/// `None` when it holds no policy.
pub fn read(file: File, mut root: Node, encoding: Encoding) -> Parsed<Option<Form<'static>>> {
    let bytes = file.text.len();
    if !root.has("Statement") {
        if root.has("@level") {
            return Err(log_stream(root.span));
        }
        root = excerpt::restored(root);
        if plan::json::is_plan(&root) {
            return Ok(Some(Form::Plan(plan::json::read(&root)?.into())));
        }
        if state::is_state(&root) {
            return Ok(Some(Form::Side(state::read(&root)?)));
        }
        if let Some(report) = stack_drift::read(&root) {
            return Ok(Some(Form::Plan(report.into())));
        }
        if let Some(inventory) = manifest::read(&root)? {
            return Ok(Some(Form::Side(inventory)));
        }
        if is_json_source(&root) {
            if encoding != Encoding::Json {
                return Err(Diagnostic::at(root.span, "This is Terraform source, which is read only as plain JSON."));
            }
            let text = text_of(file, &root);
            return Configuration::parse_json(File { text: &text, ..file }).map(|source| Some(Form::Source(source)));
        }
        // A request's parameter values are fixed. They are not defaults that a user could override.
        let is_request = root.has("TemplateBody") || root.has("StackSet");
        root = template::unwrapped(root)?;
        if is_resource(&root) {
            root = Node::object([Member::new("Resource", root.clone())], root.span);
        }
        if template::is_template(&root) {
            let form = Form::Template(root, bytes, Vec::new());
            return if is_request { form.alone() } else { Ok(form) }.map(Some);
        }
        excerpt::refuse_other_piece(&root)?;
    }
    if encoding == Encoding::Yaml || template::has_functions(&root) {
        root = template::resolve_alone(&root, bytes)?;
    } else if encoding == Encoding::Json && is_meant_as_policy(&root) && other_kind_of_policy(&root).is_none() {
        let text = text_of(file, &root);
        if let Some(form) = policy_template(File { text: &text, ..file })? {
            return Ok(Some(form));
        }
    }
    if let Some(piece) = members::in_object(&root) {
        return Ok(Some(piece));
    }
    if let Some(kind) = other_kind_of_policy(&root).filter(|_| !is_policy(&root)) {
        return Err(Diagnostic::at(root.span, format!("This is {kind}, not an IAM policy.")).certain());
    }
    if is_meant_as_policy(&root) {
        let form = match encoding {
            Encoding::Json => "policy JSON",
            Encoding::Yaml => "policy YAML",
            Encoding::Escaped => "escaped policy JSON",
            Encoding::PercentEncoded => "percent-encoded policy JSON",
        };
        let leniency = (encoding == Encoding::Json && root.has("Statement")).then(|| leniency(file, &root)).flatten();
        return Ok(Some(bare(form, Document { text: Some(file.text.trim().into()), leniency, ..Document::new(root) })));
    }
    if root.is_list() && root.items().iter().all(is_policy) {
        let documents = root.items().iter().cloned().map(Document::new).collect();
        return Ok(Some(Form::Side(Inventory::of_documents("list of policies", documents))));
    }
    Ok(aws_cli::read(&root)?.map(Form::Side))
}

pub fn bare(form: &'static str, document: Document) -> Form<'static> {
    Form::Side(Inventory::of_documents(form, vec![document]))
}

/// `None` unless the text has a template's `${ }` or `%{ }`.
pub fn policy_template(file: File) -> Parsed<Option<Form<'static>>> {
    Ok(read_policy_template(file)?.map(|document| bare("policy template", document)))
}

/// Looks for invalid JSON only within the policy's braces, ignoring decoration from a terminal or a log.
fn leniency(file: File, policy: &Node) -> Option<&'static str> {
    let blanked = (!file.text.starts_with('{')).then(|| decoration::blanked(file.text));
    json::leniency(blanked.as_deref().unwrap_or(file.text).get(policy.span.range())?)
}

/// The file up to the end of a value, with everything before the value replaced by spaces.
fn text_of(file: File, value: &Node) -> String {
    " ".repeat(value.span.start()) + file.text.get(value.span.range()).unwrap_or_default()
}

pub fn log_stream(span: Span) -> Box<Diagnostic> {
    Diagnostic::at(span, "This is the log that `terraform plan -json` prints, which holds no policies.")
        .suggest("Run `terraform plan -out tfplan`, then `terraform show -json tfplan`.")
}

/// Terraform's JSON syntax. Its strings are templates, which would pass for plain text.
fn is_json_source(root: &Node) -> bool {
    let is_block = |member: &Member| member.name().starts_with("aws_") || member.node.has("source");
    let kinds = ["resource", "data", "module"].iter().flat_map(|kind| root.items_at(kind));
    kinds.flat_map(Node::members).any(is_block)
}
