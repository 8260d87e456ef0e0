//! The options, and the checks on the account and the mapped ids.

use std::collections::BTreeMap;

use policy_diff_report::{account_id, is_account_id};
use serde::{Deserialize, Serialize};

/// As the element and the engine spell them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub account: Option<String>,
    pub principals: BTreeMap<String, String>,
    /// Empty for no rules.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub forbid: String,
    pub views: bool,
}

/// The options of a call to the engine.
#[derive(Serialize)]
pub struct Call {
    #[serde(flatten)]
    pub options: Options,
    pub compact: &'static str,
}

/// Without the fields that are empty, half typed or wrong.
pub fn in_use(options: &Options) -> Options {
    let mut options = options.clone();
    options.account = options.account.as_deref().and_then(account_id);
    options.principals.retain(|_, given| principal(given).map(|usable| *given = usable).is_ok());
    options
}

pub fn account_problem(account: &str) -> Option<&'static str> {
    (!account.trim().is_empty() && account_id(account).is_none()).then_some("an account id has 12 digits")
}

pub fn principal_problem(given: &str) -> Option<&'static str> {
    principal(given).err().filter(|_| !given.trim().is_empty())
}

/// A sentence for each field that is not used.
pub fn problems(options: &Options) -> Vec<String> {
    let account = options
        .account
        .iter()
        .filter_map(|given| Some(format!("The account \"{given}\" is not used: {}.", account_problem(given)?)));
    let principals = options.principals.iter().filter_map(|(id, given)| {
        Some(format!("The mapping of {id} to \"{given}\" is not used: {}.", principal_problem(given)?))
    });
    account.chain(principals).collect()
}

fn principal(given: &str) -> Result<String, &'static str> {
    let arn = given.trim();
    let fields: Vec<&str> = arn.splitn(6, ':').collect();
    let is_account = |text: &str| matches!(text, "cloudfront" | "aws") || is_account_id(text);
    let is_name = |text: &str| text == "root" || (text.contains('/') && !text.ends_with('/'));
    match fields[..] {
        _ if arn.contains(['*', '?']) => Err("an id stands for one principal, and not a wildcard"),
        ["arn", _, "iam" | "sts", "", account, name]
            if is_account(account) && is_name(name) && name.bytes().all(|byte| matches!(byte, b' '..=b'~')) =>
        {
            Ok(arn.into())
        }
        _ => account_id(arn).ok_or("write a whole ARN, such as arn:aws:iam::111122223333:role/name"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_principal_is_used() {
        let role = "arn:aws:iam::111122223333:role/ci";
        let identity = "arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity E1";
        for whole in [role, identity, "arn:aws-cn:iam::111122223333:root", "111122223333"] {
            assert_eq!(principal(&format!(" {whole} ")).as_deref(), Ok(whole));
        }
        for typed in 0..=role.len() - "ci".len() {
            assert!(principal(&role[..typed]).is_err(), "{typed}");
        }
        assert!(principal("arn:aws:iam::111122223333:role/*").is_err_and(|why| why.contains("wildcard")));
    }
}
