//! A document outside the grammar is refused, with its side, place and cause.

use policy_diff::{Data, Error, Input, Options, Side, compare};

use crate::DATA;

const GOOD: &str = "{\"Statement\": [{\n  \"Effect\": \"Allow\",\n  \"Action\": \"s3:*\",\n  \"Resource\": \"*\"\n}]}";

fn refusal(old: &str, new: &str) -> Error {
    let after = GOOD.replacen(old, new, 1);
    compare(Input::Text(GOOD), Some(Input::Text(&after)), &Options::default(), &DATA).unwrap_err()
}

#[test]
fn a_misspelt_element_gets_its_place_and_a_suggestion() {
    let error = refusal("\"Resource\"", "\"Conditon\": {},\n  \"Resource\"");
    assert_eq!((error.side, error.line, error.column), (Side::After, 4, 3));
    assert_eq!(error.suggestion.as_deref(), Some("Did you mean \"Condition\"?"));
}

#[test]
fn each_fault_names_its_cause() {
    for (old, new, line, cause) in [
        ("\"Allow\"", "\"allow\"", 2, "Effect must be"),
        ("\"Effect\": \"Allow\",", "", 1, "no \"Effect\""),
        ("\"Action\": \"s3:*\",", "", 1, "neither \"Action\" nor \"NotAction\""),
        ("\"Resource\"", "\"NotAction\"", 4, "both \"Action\" and \"NotAction\""),
        ("\"s3:*\"", "[[\"s3:*\"]]", 3, "holds a list"),
        ("\"*\"\n", "null\n", 4, "holds null"),
        ("\"Resource\": \"*\"", "\"Principal\": \"111122223333\"", 4, "A principal is"),
        ("\"Resource\": \"*\"", "\"Condition\": {\"Bool\": true}", 4, "Bool must be an object"),
    ] {
        let error = refusal(old, new);
        assert!(error.line == line && error.message.contains(cause), "{new}: {error:?}");
    }
}

#[test]
fn too_many_statements_are_refused_by_name() {
    let error = refusal("[", &format!("[{}", "{},".repeat(policy_diff::MAX_STATEMENTS)));
    assert!(error.message.contains("limit of 100000 statements"), "{error:?}");
}

#[test]
fn an_account_may_have_the_dashes_that_the_console_writes_and_no_others() {
    let trust =
        |account| format!(r#"{{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {{"AWS": "{account}"}}}}"#);
    let findings = |account: &str| {
        let options = Options { account: Some(account.into()), ..Options::default() };
        let report = compare(Input::NoPolicy, Some(Input::Text(&trust("111122223333"))), &options, &Data::default());
        report.map(|report| report.subjects[0].parts[0].findings.len()).ok()
    };
    let accounts = ["1111-2222-3333", "4444-5555-6666", "11-1122223333", "1111-2222-333"];
    assert_eq!(accounts.map(findings), [Some(0), Some(1), None, None]);
}
