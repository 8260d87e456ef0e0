//! What a caller may pass as options.

use policy_diff_core::principal::is_account_id;
use policy_diff_core::unknown::has_marker;
use policy_diff_report::Options;
use policy_diff_source::{Diagnostic, FileId, Parsed};

pub fn check_options(options: &Options) -> Parsed<()> {
    if let Some(account) = options.account.as_ref().filter(|account| !is_account_id(account)) {
        return Err(refusal(format!("The resource's own account must be 12 digits, not \"{account}\".")));
    }
    let is_principal = |arn: &str| is_account_id(arn) || (arn.starts_with("arn:") && !has_marker(arn));
    match options.principals.iter().find(|(_, arn)| !is_principal(arn)) {
        Some((id, arn)) => Err(refusal(format!("{id} must be mapped to an ARN, not \"{arn}\"."))),
        None => Ok(()),
    }
}

/// An argument has no place in an input, so its refusal stands at the start of the first.
pub fn refusal(message: impl Into<String>) -> Box<Diagnostic> {
    Diagnostic::at(FileId(0).at(0), message)
}
