//! Tells an input's syntax from its content, and hands it to the reader of that syntax.

use policy_diff_inventory::Document;
use policy_diff_source::embedded::decode_text;
use policy_diff_source::limits::{MAX_INPUT_BYTES, too_large};
use policy_diff_source::{Diagnostic, File, Parsed, Span, decoration, json};
use policy_diff_terraform::{Configuration, plan, starts_like_source};

use crate::structured::{self, Encoding, log_stream};
use crate::{Form, diff, jest, members, no_policy, printed, tree};

struct Recogniser<'a> {
    file: File<'a>,
    /// The file with the decoration from a terminal, a log or Markdown replaced by spaces.
    clean: File<'a>,
    /// Why the likeliest form did not fit.
    refusal: Option<Box<Diagnostic>>,
}

pub fn recognise(file: File) -> Parsed<Form<'static>> {
    let start = file.id.at(0);
    if file.text.len() > MAX_INPUT_BYTES {
        return Err(too_large(start));
    }
    let body = file.text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    if body.is_empty() {
        return Err(Diagnostic::at(start, "The input is empty, which is what a failed command leaves behind.")
            .suggest("If there really is no policy, compare against \"no policy\" (/dev/null in the command)."));
    }
    if body.starts_with(['{', '[']) {
        match json::parse(file, file.text.len() - body.len()) {
            Ok(root) => return structured::read(file, root, Encoding::Json)?.ok_or_else(|| no_policy(start)),
            Err(refusal) if refusal.is_certain => return Err(refusal),
            Err(_) => {}
        }
    }
    if jest::is_snapshot(body) {
        let several = Diagnostic::at(start, "This snapshot file does not hold exactly one template.");
        return tree::only_template(file)?
            .map(Form::Side)
            .ok_or(several.suggest("Compare it with another snapshot file."));
    }
    let clean = decoration::blanked(file.text);
    let mut recogniser = Recogniser { file, clean: File { text: &clean, ..file }, refusal: None };
    recogniser.refuse_by_name()?;
    recogniser.unclean()?.ok_or_else(|| recogniser.refusal.unwrap_or_else(|| no_policy(start)))
}

impl Recogniser<'_> {
    /// Keeps a refusal for later, unless the form is certain.
    fn attempt<T>(&mut self, result: Parsed<T>) -> Parsed<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(refusal) if refusal.is_certain => Err(refusal),
            Err(refusal) => {
                self.refusal.get_or_insert(refusal);
                Ok(None)
            }
        }
    }

    /// Refuses the known forms that do not hold a whole policy.
    fn refuse_by_name(&self) -> Parsed<()> {
        let File { id, text: clean } = self.clean;
        let line_where = |text, test: fn(&str) -> bool| {
            decoration::lines(text).find(|(_, line)| test(line)).map(|(at, _)| id.at(at))
        };
        if clean.contains("\"@module\":\"terraform.ui\"") || clean.contains("\"@module\":\"tofu.ui\"") {
            return Err(log_stream(id.at(clean.len() - clean.trim_start().len())));
        }
        if let Some(at) = clean.find('\0') {
            return Err(Diagnostic::at(
                id.at(at),
                "The input is not text: it may be a saved plan, or UTF-16 without a byte order mark.",
            )
            .suggest(
                "For a saved plan, compare the output of `terraform show -json`. Otherwise save the file as UTF-8.",
            ));
        }
        if let Some(span) = line_where(self.file.text, |line| line.starts_with("@@ -") && line.contains(" @@")) {
            return Err(holds_both_sides(span));
        }
        if let Some(span) = line_where(clean, |line| {
            line.starts_with("@@@ -")
                || (line.starts_with("*** ") && line.trim_end().ends_with(" ****") && line.contains(','))
        }) {
            return Err(Diagnostic::at(span, "This is a context diff or the diff of a merge, which is not read.")
                .suggest("Give a unified diff of two versions: diff -u, or git diff A B."));
        }
        if let Some(span) = line_where(clean, is_of_pulumi) {
            let message = "This is Pulumi's preview, which leaves out parts of its policies, even with --diff.";
            return Err(Diagnostic::at(span, message).suggest(
                "Run `pulumi preview --json | jq '[.steps[] | {(.urn): .oldState.inputs}] | add' > before.json`, do the same \
                 with newState for after.json, and compare the two.",
            ));
        }
        Ok(())
    }

    /// Everything but clean JSON. The forms with a strict grammar go first, since any of them may quote a plan.
    fn unclean(&mut self) -> Parsed<Option<Form<'static>>> {
        if let Some(inventory) = printed::cli_error(self.clean)? {
            return Ok(Some(Form::Side(inventory)));
        }
        if let Some(form) = self.grammatical()? {
            return Ok(Some(form));
        }
        if diff::is_diff(self.file) {
            return Err(holds_both_sides(self.file.id.at(0)));
        }
        if let Some(plan) = plan::text::read(self.file)? {
            return Ok(Some(Form::Plan(plan.into())));
        }
        let printed = match printed::cli_text(self.clean)? {
            None => printed::percent_encoded(self.clean)?,
            found => found,
        };
        let Some(mut inventory) = printed else { return self.below_a_title() };
        printed::note_attachments_beside(&mut inventory, self.clean);
        Ok(Some(Form::Side(inventory)))
    }

    fn grammatical(&mut self) -> Parsed<Option<Form<'static>>> {
        let (file, clean) = (self.file, self.clean.text);
        let (body, start) = (clean.trim(), clean.len() - clean.trim_start().len());
        let span = file.id.span(start..start + body.len());
        if let Some(root) = printed::managed_policy(body, span) {
            return Ok(Some(structured::bare("managed policy ARN", Document::new(root))));
        }
        let first = first_line_of_code(body);
        let is_escaped = first.starts_with('"') || body.trim_start_matches(['{', '[', ' ']).starts_with('\\');
        if (is_escaped || (first.starts_with('%') && !first.starts_with("%YAML") && !first.starts_with("%{")))
            && let Some(decoded) = decode_text(body, span)
            && let Some(root) = self.attempt(decoded)?
        {
            return structured::read(file, root, if is_escaped { Encoding::Escaped } else { Encoding::PercentEncoded });
        }
        if members::start(first)
            && let Some(root) = self.attempt(json::parse_members(self.clean))?
        {
            return members::read(file, root);
        }
        let is_bracketed = first.starts_with(['{', '[']);
        let has_arguments = is_bracketed && body.split(['"', ':']).next().is_some_and(|head| head.contains('='));
        if is_bracketed
            && !has_arguments
            && let Some(root) = self.attempt(json::parse(self.clean, 0))?
        {
            return structured::read(file, root, Encoding::Json);
        }
        let may_be_template = (is_bracketed && !has_arguments) || first.starts_with("${") || first.starts_with("%{");
        if may_be_template
            && ["Statement", "Effect"].iter().any(|key| clean.contains(key))
            && !["\"Fn::", "\"Ref\"", "\"Resources\""].iter().any(|key| clean.contains(key))
            && let Some(form) = self.attempt(structured::policy_template(self.clean))?.flatten()
        {
            return Ok(Some(form));
        }
        if has_arguments || starts_like_source(first) {
            let is_expression = has_arguments || first.starts_with("<<") || first.starts_with("jsonencode(");
            let source = self.attempt(Configuration::parse(self.clean, is_expression))?;
            return Ok(source.filter(|_| !plan::text::hides_lines(clean)).map(Form::Source));
        }
        let is_yaml = first.starts_with("---")
            || first.starts_with("%YAML")
            || first.contains(": ")
            || first.contains(":\u{A0}")
            || first.ends_with(':');
        if is_yaml && !is_bracketed && !plan::text::has_complaint(clean) {
            let parsed = structured::parse_yaml(self.clean);
            // Prose often starts like YAML, so a YAML error counts only if the text has one of these keys.
            let has_keys =
                ["Statement:", "Effect:", "Resources:", "Policy", "Role:"].iter().any(|key| clean.contains(key));
            let is_limit = parsed.as_ref().is_err_and(|refusal| refusal.is_certain && refusal.first.is_none());
            if (parsed.is_ok() || is_limit || (has_keys && !plan::text::is_announced(clean)))
                && let Some(root) = self.attempt(parsed)?
            {
                return structured::read(file, root, Encoding::Yaml);
            }
        }
        Ok(None)
    }

    /// JSON under a line or two of prose.
    fn below_a_title(&mut self) -> Parsed<Option<Form<'static>>> {
        let clean = self.clean.text;
        let opening = decoration::lines(clean).find(|(_, line)| line.trim_start().starts_with(['{', '[']));
        let Some((at, _)) =
            opening.filter(|(at, _)| !clean[..*at].trim().is_empty() && !clean[..*at].contains(['"', '{', '=']))
        else {
            return Ok(None);
        };
        let Some(root) = self.attempt(json::parse(self.clean, at))? else { return Ok(None) };
        let mut form = structured::read(self.file, root, Encoding::Json)?.map(Form::alone).transpose()?;
        if let Some(Form::Side(inventory)) = &mut form {
            printed::note_attachments_beside(inventory, File { text: &clean[..at], ..self.clean });
        }
        Ok(form)
    }
}

fn holds_both_sides(span: Span) -> Box<Diagnostic> {
    Diagnostic::at(span, "This is a diff, which holds both sides.").suggest("Give it alone.")
}

/// A resource's line in the preview's table or in its details, the line of its URN, or an edited property's.
pub fn is_of_pulumi(line: &str) -> bool {
    let mut words = line.split_whitespace().skip_while(|word| !word.contains(char::is_alphabetic));
    let is_type = |word: &str| {
        ["aws:", "aws-native:"].iter().any(|start| word.starts_with(start)) && word.matches(':').count() > 1
    };
    let is_step = |word: &str| {
        ["create", "update", "delete", "replace", "refresh", "[diff:"]
            .iter()
            .any(|step| word.trim_start_matches('(').starts_with(step))
    };
    // Terraform puts `=` after a key.
    let edited = line.trim_start().strip_prefix("~ ").and_then(|rest| rest.split_once(": "));
    let is_key = |key: &str| key.trim().bytes().all(|b| b.is_ascii_alphanumeric() || b"[]".contains(&b));
    line.contains("pulumi:pulumi:Stack")
        || edited.is_some_and(|(key, value)| {
            is_key(key) && (value.contains(" => ") || value.trim_end().ends_with(['{', '[']))
        })
        || line.contains("[urn=urn:pulumi:")
        || (words.next().is_some_and(is_type) && words.any(is_step))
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
