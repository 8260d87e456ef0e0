//! Withholds a text of the changeset that holds a secret.

use policy_diff_inventory::Secrets;
use policy_diff_source::Diagnostic;

pub const MASK: &str = "(sensitive)";

/// How the addresses of Terraform's resources start.
const ADDRESS_STARTS: [&str; 4] = ["module.", "data.aws_", "aws_", "awscc_"];

pub fn text(text: &str, secrets: &Secrets) -> String {
    if secrets.is_in_text(text) { MASK } else { text }.into()
}

pub fn sentence(text: &str, secrets: &Secrets) -> String {
    if secrets.is_in_text(text) { "The details are withheld, because they hold a sensitive value." } else { text }
        .into()
}

/// The names in an address are written in the configuration, and are no copy of a secret that happens to be one of
/// them, such as `admin`. Only its keys come from values.
pub fn id(id: &str, is_of_plan: bool, secrets: &Secrets) -> String {
    if !secrets.is_in_text(id) {
        return id.into();
    }
    let (start, end) = (id.find('[').unwrap_or(id.len()), id.rfind(']').map_or(id.len(), |at| at + 1));
    let (head, keys, tail) = (&id[..start], &id[start..end.max(start)], &id[end.max(start)..]);
    let is_name = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_-.:".contains(c));
    let starts_well = is_of_plan || ADDRESS_STARTS.iter().any(|start| head.starts_with(start));
    match starts_well && head.contains('.') && is_name(head) && is_name(tail) {
        true if secrets.is_in_text(keys) => format!("{head}[{MASK}]{tail}"),
        true => id.into(),
        false => MASK.into(),
    }
}

/// Why a document is not a valid policy.
pub fn refusal(invalid: Box<Diagnostic>, is_sensitive: bool, secrets: &Secrets) -> Box<Diagnostic> {
    if is_sensitive || invalid.suggestion.iter().chain([&invalid.message]).any(|text| secrets.is_in_text(text)) {
        return Diagnostic::at(invalid.span, "This sensitive value is not a valid policy.");
    }
    invalid
}
