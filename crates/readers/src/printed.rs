//! Policies inside text that has no grammar of its own: request logs, `--output text`, and the CLI's errors.

use policy_diff_inventory::policy::{is_meant_as_policy, is_policy, is_policy_arn};
use policy_diff_inventory::{Argument, Document, Inventory};
use policy_diff_source::decoration::is_cli_tag;
use policy_diff_source::embedded::decode_text;
use policy_diff_source::{Diagnostic, File, Node, Parsed, Span, Unknown, json};

const USE_JSON: &str = "Run the command again with `--output json`.";

/// The error codes for "this resource has no policy", each with the words that tell that from the code's other uses.
/// EFS and MediaStore are left out, since a default policy applies there.
const NO_POLICY: [(&str, &str); 8] = [
    ("NoSuchBucketPolicy", ""),
    ("NoSuchAccessPointPolicy", ""),
    ("RepositoryPolicyNotFoundException", ""),
    ("RegistryPolicyNotFoundException", ""),
    ("ResourcePolicyNotFoundException", ""),
    ("PolicyNotFoundException", "GetResourcePolicy"),
    ("EntityNotFoundException", "GetResourcePolicy operation: Policy not found"),
    ("ResourceNotFoundException", "GetPolicy operation: The resource you requested does not exist"),
];

/// A managed policy's ARN stands for its document.
pub fn managed_policy(text: &str, span: Span) -> Option<Node> {
    let arn = (text.starts_with("arn:") && !text.contains(char::is_whitespace)).then(|| Node::text(text, span))?;
    is_policy_arn(&arn).then(|| Unknown::missing(arn).at(span))
}

/// Reads the errors that mean "there is no policy" as no policy, and refuses any other.
pub fn cli_error(File { id, text }: File) -> Parsed<Option<Inventory>> {
    const START: &str = "An error occurred (";
    let is_first_line = |at: &usize| !text[..*at].trim().contains(['\n', '"']);
    let Some(at) = text.find(START).filter(is_first_line) else { return Ok(None) };
    let code: String = text[at + START.len()..].chars().take_while(char::is_ascii_alphanumeric).collect();
    if !NO_POLICY.iter().any(|(own, words)| *own == code && text.contains(words)) {
        return Err(Diagnostic::at(id.at(at), format!("This is the AWS CLI's error {code}, not a policy."))
            .suggest("Mend the command, and run it again."));
    }
    if let Some(brace) = text[at..].find('{') {
        return Err(Diagnostic::at(id.at(at + brace), format!("More output follows the AWS CLI's error {code}."))
            .suggest("Give one command's output a side."));
    }
    let notes = vec![format!("The AWS CLI's error {code} is read as no policy.")];
    Ok(Some(Inventory { notes, ..Inventory::no_policy() }))
}

/// `--output text` keeps a policy only where the service returns it as one string.
pub fn cli_text(file @ File { id, text }: File) -> Parsed<Option<Inventory>> {
    let body = text.trim_start();
    let start = text.len() - body.len();
    if body.starts_with("----") && body.lines().nth(1).is_some_and(|line| line.trim_start().starts_with('|')) {
        return Err(Diagnostic::at(
            id.at(start),
            "This is the AWS CLI's table output, which loses a policy's structure.",
        )
        .suggest(USE_JSON));
    }
    let is_tagged = body.split_once('\t').is_some_and(|(tag, _)| is_cli_tag(tag));
    let (mut policies, mut next) = (Vec::new(), start);
    while let Some(at) = if next == start && body.starts_with('{') {
        Some(start)
    } else {
        text[next..].find("\t{").map(|tab| next + tab + 1)
    } {
        let Ok(node) = json::parse_leading(file, at) else { return Ok(None) };
        let end = node.span.range().end;
        let is_field = text[end..].starts_with('\t') || !text[start..at].is_empty();
        if !is_field || (!is_tagged && next == start && text[start..at].contains(['{', '['])) {
            return Ok(None);
        }
        policies.extend(is_policy(&node).then_some(node));
        next = end;
    }
    match policies.pop() {
        Some(policy) if policies.is_empty() && (is_tagged || !text[next..].trim().contains('\n')) => {
            Ok(Some(Inventory::of_documents("AWS CLI text output", vec![Document::new(policy)])))
        }
        _ if is_tagged => {
            Err(Diagnostic::at(id.at(start), "This is the AWS CLI's text output, which drops a policy's keys.")
                .suggest(USE_JSON))
        }
        _ => Ok(None),
    }
}

/// Text beside the policies may attach others. That text is not read, so any change to their ARNs is `unknown`.
pub fn note_attachments_beside(inventory: &mut Inventory, File { id, text }: File) {
    let documents = inventory.resources.iter().flat_map(|resource| resource.documents());
    let read: Vec<_> =
        documents.map(|document| document.root.span.range()).filter(|own| own.start < text.len()).collect();
    let mut next = 0;
    let words = text.split(|c: char| c.is_ascii_whitespace() || "&<>\"'=".contains(c)).filter_map(|word| {
        let range = next..next + word.len();
        next = range.end + 1;
        let plain = word.to_ascii_lowercase();
        (!plain.contains("%7b") && !read.iter().any(|own| own.contains(&range.start))).then_some((plain, range))
    });
    let (mut attaches, mut arns) = (false, Vec::new());
    for (word, range) in words {
        attaches |= word.contains("attach") || word.contains("boundary");
        if word.starts_with("arn") && (word.contains("policy/") || word.contains("policy%2f")) {
            arns.push(Node::text(&text[range.clone()], id.span(range)));
        }
    }
    if let Some(resource) = inventory.resources.first_mut().filter(|_| attaches && !arns.is_empty()) {
        let value = Node::list(arns, id.span(0..text.len()));
        resource.arguments.push(Argument { path: "policies named beside it".into(), value, is_sensitive: false });
    }
}

/// A request body or an XML reply, alone or in a debug log.
pub fn percent_encoded(File { id, text }: File) -> Parsed<Option<Inventory>> {
    let (mut found, mut next): (Option<(Node, &str)>, usize) = (None, 0);
    while let Some(at) = text[next..].find('%').map(|offset| next + offset) {
        next = at + 1;
        if !text[at..].get(..3).is_some_and(|code| code.eq_ignore_ascii_case("%7B")) {
            continue;
        }
        next = at + text[at..].find(|c: char| c.is_whitespace() || "&<\"'".contains(c)).unwrap_or(text.len() - at);
        let encoded = &text[at..next];
        match (decode_text(encoded, id.span(at..next)).transpose()?.filter(is_meant_as_policy), &found) {
            (Some(policy), None) => found = Some((policy, encoded)),
            (Some(policy), Some((first, _))) if policy != *first => {
                return Err(Diagnostic::at(id.at(at), "A second percent-encoded policy starts here.")
                    .suggest("Give one request or reply a side."));
            }
            _ => {}
        }
    }
    if let Some(at) = text
        .find("PermissionsBoundary")
        .filter(|_| found.as_ref().is_some_and(|(_, own)| !own.contains("PermissionsBoundary")))
    {
        return Err(Diagnostic::at(
            id.at(at),
            "This request or reply has a permissions boundary, which is not read in this form.",
        )
        .suggest("Compare the output of `aws iam get-role` instead."));
    }
    Ok(found
        .map(|(policy, _)| Inventory::of_documents("percent-encoded request or reply", vec![Document::new(policy)])))
}
