//! Policies inside text that has no grammar of its own: request logs, `--output text`, and the CLI's errors.

use crate::value::{Node, OpaqueKind};
use policy_diff_report::Side;

use crate::decoration::is_cli_tag;
use crate::fault::{Parsed, fault};
use crate::json::Parser;
use crate::policy::{decode, is_meant_as_policy, is_policy};
use crate::snapshot::{Snapshot, unnamed};
use crate::tree::opaque;

const USE_JSON: &str = "Run the command again with `--output json`.";

/// A managed policy's ARN stands for its document.
pub fn managed_policy(text: &str, at: usize) -> Option<Node> {
    let is_arn = text.starts_with("arn:") && text.contains(":iam::") && text.contains(":policy/");
    (is_arn && !text.contains(char::is_whitespace)).then(|| opaque(OpaqueKind::ManagedPolicy, text, at))
}

/// The errors that mean "there is no policy" are read so. Any other is refused.
pub fn cli_error(text: &str) -> Parsed<Option<Snapshot>> {
    const START: &str = "An error occurred (";
    let is_first_line = |at: &usize| !text[..*at].trim().contains(['\n', '"']);
    let Some(at) = text.find(START).filter(is_first_line) else { return Ok(None) };
    let code: String = text[at + START.len()..].chars().take_while(char::is_ascii_alphanumeric).collect();
    if !["NoSuchBucketPolicy", "RepositoryPolicyNotFoundException"].contains(&code.as_str()) {
        return Err(fault(at, format!("This is the AWS CLI's error {code}, not a policy."))
            .suggest("Mend the command, and run it again."));
    }
    if let Some(brace) = text[at..].find('{') {
        return Err(fault(at + brace, format!("More output follows the AWS CLI's error {code}."))
            .suggest("Give one command's output a side."));
    }
    let notes = vec![format!("The AWS CLI's error {code} is read as no policy.")];
    Ok(Some(Snapshot { notes, ..Snapshot::no_policy() }))
}

/// `--output text` keeps a policy only where the service returns it as one string.
pub fn cli_text(text: &str, side: Side) -> Parsed<Option<Snapshot>> {
    let body = text.trim_start();
    let start = text.len() - body.len();
    if body.starts_with("----") && body.lines().nth(1).is_some_and(|line| line.trim_start().starts_with('|')) {
        return Err(
            fault(start, "This is the AWS CLI's table output, which loses a policy's structure.").suggest(USE_JSON)
        );
    }
    let is_tagged = body.split_once('\t').is_some_and(|(tag, _)| is_cli_tag(tag));
    let (mut policies, mut next) = (Vec::new(), start);
    while let Some(at) = if next == start && body.starts_with('{') {
        Some(start)
    } else {
        text[next..].find("\t{").map(|tab| next + tab + 1)
    } {
        let Ok((node, end)) = Parser::new(text, at).leading_value() else { return Ok(None) };
        let is_field = text[end..].starts_with('\t') || !text[start..at].is_empty();
        if !is_field || (!is_tagged && next == start && text[start..at].contains(['{', '['])) {
            return Ok(None);
        }
        policies.extend(is_policy(&node).then_some(node));
        next = end;
    }
    match policies.pop() {
        Some(policy) if policies.is_empty() && (is_tagged || !text[next..].trim().contains('\n')) => {
            Ok(Some(Snapshot::of_document("AWS CLI text output", unnamed(policy, side))))
        }
        _ if is_tagged => {
            Err(fault(start, "This is the AWS CLI's text output, which drops a policy's keys.").suggest(USE_JSON))
        }
        _ => Ok(None),
    }
}

/// A request body or an XML reply, alone or in a debug log.
pub fn percent_encoded(text: &str, side: Side) -> Parsed<Option<Snapshot>> {
    let (mut found, mut next): (Option<(Node, &str)>, usize) = (None, 0);
    while let Some(at) = text[next..].find('%').map(|offset| next + offset) {
        next = at + 1;
        if !text[at..].get(..3).is_some_and(|code| code.eq_ignore_ascii_case("%7B")) {
            continue;
        }
        next = at + text[at..].find(|c: char| c.is_whitespace() || "&<\"'".contains(c)).unwrap_or(text.len() - at);
        let encoded = &text[at..next];
        match (decode(encoded, at).transpose()?.filter(is_meant_as_policy), &found) {
            (Some(policy), None) => found = Some((policy, encoded)),
            (Some(policy), Some((first, _))) if policy != *first => {
                return Err(fault(at, "A second percent-encoded policy starts here.")
                    .suggest("Give one request or reply a side."));
            }
            _ => {}
        }
    }
    if let Some(at) = text
        .find("PermissionsBoundary")
        .filter(|_| found.as_ref().is_some_and(|(_, own)| !own.contains("PermissionsBoundary")))
    {
        return Err(fault(at, "This request or reply has a permissions boundary, which is not read in this form.")
            .suggest("Compare the output of `aws iam get-role` instead."));
    }
    Ok(found.map(|(policy, _)| Snapshot::of_document("percent-encoded request or reply", unnamed(policy, side))))
}
