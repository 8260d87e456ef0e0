//! Tells an input's form from its content, and hands it to that form's reader.

use crate::value::{Node, Value};
use policy_diff_report::{PolicyKind, Side};

use crate::fault::{Fault, Parsed, fault};
use crate::limits::{MAX_INPUT_BYTES, too_large};
use crate::plan::{self, Plan};
use crate::policy::{decode, is_meant_as_policy, is_policy, settle_references};
use crate::snapshot::{Family, Holder, POLICY, Snapshot, unnamed};
use crate::tree::{member, members_of, object, place_at, take};
use crate::{Document, aws_cli, decoration, excerpt, hcl, json, printed, state, template, yaml};

pub enum Form {
    Side(Snapshot),
    /// Source is evaluated once the other side's form is known.
    Source(hcl::Source),
    Plan(Plan),
}

struct Recogniser<'a> {
    text: &'a str,
    side: Side,
    /// Why the likeliest form did not fit.
    refusal: Option<Box<Fault>>,
}

pub fn recognise(text: &str, side: Side) -> Parsed<Form> {
    if text.len() > MAX_INPUT_BYTES {
        return Err(too_large());
    }
    let body = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    if body.is_empty() {
        return Err(fault(0, "The input is empty, which is what a failed command leaves behind.")
            .suggest("If there really is no policy, compare against \"no policy\" (/dev/null in the command)."));
    }
    let mut recogniser = Recogniser { text, side, refusal: None };
    if body.starts_with(['{', '[']) {
        match json::Parser::new(text, text.len() - body.len()).only_value() {
            Ok(root) => return recogniser.structured(root, Syntax::Json)?.ok_or_else(no_policy),
            Err(fault) if fault.certain => return Err(fault),
            Err(_) => {}
        }
    }
    match recogniser.unclean()? {
        Some(form) => Ok(form),
        None => Err(recogniser.refusal.unwrap_or_else(no_policy)),
    }
}

pub fn no_policy() -> Box<Fault> {
    fault(0, "No policy was found in this text.").suggest(
        "Expected an IAM policy or statement in JSON or YAML, a Terraform plan, state or source file, \
         a CloudFormation template, or the output of an AWS CLI command.",
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Json,
    Yaml,
    Escaped,
    PercentEncoded,
}

impl Recogniser<'_> {
    /// Keeps a refusal for later, unless the form is certain.
    fn attempt<T>(&mut self, result: Parsed<T>) -> Parsed<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(fault) if fault.certain => Err(fault),
            Err(fault) => {
                self.refusal.get_or_insert(fault);
                Ok(None)
            }
        }
    }

    /// Everything but clean JSON. The forms with a strict grammar go first, since any of them may quote a plan.
    fn unclean(&mut self) -> Parsed<Option<Form>> {
        let clean = decoration::blanked(self.text);
        let start = clean.len() - clean.trim_start().len();
        if clean.contains("\"@module\":\"terraform.ui\"") || clean.contains("\"@module\":\"tofu.ui\"") {
            return Err(log_stream(start));
        }
        if let Some(at) = clean.find('\0') {
            return Err(fault(
                at,
                "The input is not text: it may be a saved plan, or UTF-16 without a byte order mark.",
            )
            .suggest(
                "For a saved plan, compare the output of `terraform show -json`. Otherwise save the file as UTF-8.",
            ));
        }
        if let Some(snapshot) = printed::cli_error(&clean)? {
            return Ok(Some(Form::Side(snapshot)));
        }
        if let Some(at) = decoration::lines(self.text).find(|(_, line)| line.starts_with("@@ -")).map(|(at, _)| at) {
            return Err(fault(at, "This is a line diff, which shows only pieces of its files.")
                .suggest("Give the whole file before and after, for example with `git difftool`."));
        }
        let is_cdk = |line: &str| ["[~] AWS::", "[+] AWS::", "[-] AWS::"].iter().any(|start| line.starts_with(start));
        if let Some((at, _)) = decoration::lines(&clean).find(|(_, line)| is_cdk(line.trim_start())) {
            return Err(fault(at, "This is the output of `cdk diff`, which shows only pieces of its templates.")
                .suggest("Give the template before and after, as `cdk synth` prints it."));
        }
        if let Some(form) = self.grammatical(&clean, start)? {
            return Ok(Some(form));
        }
        if let Some(plan) = plan::text::read(self.text, self.side)? {
            return Ok(Some(Form::Plan(plan)));
        }
        let printed = match printed::cli_text(&clean, self.side)? {
            None => printed::percent_encoded(&clean, self.side)?,
            found => found,
        };
        match printed {
            Some(snapshot) => Ok(Some(Form::Side(snapshot))),
            None => self.below_a_title(&clean),
        }
    }

    fn grammatical(&mut self, clean: &str, start: usize) -> Parsed<Option<Form>> {
        let body = clean.trim();
        if let Some(arn) = printed::managed_policy(body, start) {
            return Ok(Some(self.document("managed policy ARN", arn)));
        }
        let first = first_line_of_code(body);
        let is_escaped = first.starts_with('"') || body.trim_start_matches(['{', '[', ' ']).starts_with('\\');
        if (is_escaped || (first.starts_with('%') && !first.starts_with("%YAML")))
            && let Some(decoded) = decode(body, start)
            && let Some(root) = self.attempt(decoded)?
        {
            return self.structured(root, if is_escaped { Syntax::Escaped } else { Syntax::PercentEncoded });
        }
        let is_bracketed = first.starts_with(['{', '[']);
        let has_arguments = is_bracketed && body.split(['"', ':']).next().is_some_and(|head| head.contains('='));
        if is_bracketed
            && !has_arguments
            && let Some(root) = self.attempt(json::Parser::new(clean, 0).only_value())?
        {
            return self.structured(root, Syntax::Json);
        }
        if has_arguments || hcl::starts_like_source(first) {
            let is_expression = has_arguments || first.starts_with("<<") || first.starts_with("jsonencode(");
            let source = self.attempt(hcl::parse(clean, is_expression))?;
            return Ok(source.filter(|_| !plan::text::hides_lines(clean)).map(Form::Source));
        }
        let is_yaml = first.starts_with("---")
            || first.starts_with("%YAML")
            || first.contains(": ")
            || first.contains(":\u{A0}")
            || first.ends_with(':');
        if is_yaml && !is_bracketed && !clean.contains(": was cty.") && !clean.contains(", but now cty.") {
            let parsed = yaml::parse(clean);
            // Prose often starts like YAML, so YAML's refusal counts only beside a key of ours.
            let has_keys =
                ["Statement:", "Effect:", "Resources:", "Policy", "Role:"].iter().any(|key| clean.contains(key));
            let is_limit = parsed.as_ref().is_err_and(|fault| fault.certain && fault.first.is_none());
            if (parsed.is_ok() || is_limit || (has_keys && !plan::text::is_announced(clean)))
                && let Some(root) = self.attempt(parsed)?
            {
                return self.structured(root, Syntax::Yaml);
            }
        }
        Ok(None)
    }

    /// JSON under a line or two of prose.
    fn below_a_title(&mut self, clean: &str) -> Parsed<Option<Form>> {
        let opening = decoration::lines(clean).find(|(_, line)| line.trim_start().starts_with(['{', '[']));
        let Some((at, _)) =
            opening.filter(|(at, _)| !clean[..*at].trim().is_empty() && !clean[..*at].contains(['"', '{', '=']))
        else {
            return Ok(None);
        };
        match self.attempt(json::Parser::new(clean, at).only_value())? {
            Some(root) => self.structured(root, Syntax::Json),
            None => Ok(None),
        }
    }

    fn document(&self, form: &'static str, root: Node) -> Form {
        let document = Document { text: Some(self.text.trim().into()), ..unnamed(root, self.side) };
        Form::Side(Snapshot::of_document(form, document))
    }

    fn structured(&mut self, mut root: Node, syntax: Syntax) -> Parsed<Option<Form>> {
        let (side, bytes) = (self.side, self.text.len());
        if root.get("Statement").is_none() {
            if root.get("@level").is_some() {
                return Err(log_stream(root.at));
            }
            root = excerpt::restored(root);
            if plan::json::is_plan(&root) {
                return Ok(Some(Form::Plan(plan::json::read(root, side)?)));
            }
            if state::is_state(&root) {
                return Ok(Some(Form::Side(state::read(root, side)?)));
            }
            refuse_json_source(&root)?;
            root = template_body(root)?;
            if template::is_resource(&root) {
                root = object(vec![member("Resource", root)], 0);
            }
            if template::is_template(&root) {
                return Ok(Some(Form::Side(template::read(&root, bytes, side)?)));
            }
            excerpt::refuse_other_piece(&root)?;
        }
        if syntax == Syntax::Yaml || has_functions(&root) {
            root = template::resolve_alone(&root, bytes)?;
            settle_references(&mut root);
        }
        let form = match syntax {
            Syntax::Json => "policy JSON",
            Syntax::Yaml => "policy YAML",
            Syntax::Escaped => "escaped policy JSON",
            Syntax::PercentEncoded => "percent-encoded policy JSON",
        };
        if is_meant_as_policy(&root) {
            if !is_policy(&root) {
                aws_cli::refuse_other_policy(&root)?;
            }
            return Ok(Some(self.document(form, root)));
        }
        if matches!(root.value, Value::List(_)) && root.items().iter().all(is_policy) {
            let documents = root.items().iter().map(|policy| unnamed(policy.clone(), side)).collect();
            let holder = Holder::of_documents(POLICY, PolicyKind::Unstated, documents);
            return Ok(Some(Form::Side(Snapshot::new("list of policies", Family::Bare, vec![holder]))));
        }
        aws_cli::refuse_other_policy(&root)?;
        Ok(aws_cli::Reader { side }.read(root)?.map(Form::Side))
    }
}

fn log_stream(at: usize) -> Box<Fault> {
    fault(at, "This is the log that `terraform plan -json` prints, which holds no policies.")
        .suggest("Run `terraform plan -out tfplan`, then `terraform show -json tfplan`.")
}

/// Its strings are Terraform's templates, which would pass for plain text.
fn refuse_json_source(root: &Node) -> Parsed<()> {
    match members_of(root.get("resource")).iter().find(|kind| kind.key.starts_with("aws_")) {
        Some(kind) => Err(fault(kind.key_at, "This is Terraform's JSON syntax (.tf.json), which is not read.")
            .suggest("Compare a plan of it: `terraform plan -out tfplan`, then `terraform show -json tfplan`.")),
        None => Ok(()),
    }
}

/// The template inside the reply to `cloudformation get-template`. Anything else comes back as it is.
fn template_body(mut root: Node) -> Parsed<Node> {
    let Some(body) = take(&mut root, "TemplateBody") else { return Ok(root) };
    let Some(text) = body.as_str() else { return Ok(body) };
    let mut template = decode(text, body.at)
        .unwrap_or_else(|| yaml::parse(text))
        .map_err(|fault| Box::new(Fault { at: body.at, first: None, ..*fault }))?;
    place_at(&mut template, body.at);
    Ok(template)
}

/// Whether it calls any of CloudFormation's functions.
fn has_functions(node: &Node) -> bool {
    match &node.value {
        Value::List(items) => items.iter().any(has_functions),
        Value::Object(members) => match &members[..] {
            [only] if &*only.key == "Ref" || only.key.starts_with("Fn::") => true,
            _ => members.iter().any(|member| has_functions(&member.node)),
        },
        _ => false,
    }
}

fn first_line_of_code(mut text: &str) -> &str {
    loop {
        let end = if text.starts_with("/*") { "*/" } else { "\n" };
        match text.split_once(end) {
            Some((_, rest)) if ["/*", "//", "#"].iter().any(|start| text.starts_with(start)) => {
                text = rest.trim_start()
            }
            _ => return text.lines().next().unwrap_or_default().trim_end(),
        }
    }
}
