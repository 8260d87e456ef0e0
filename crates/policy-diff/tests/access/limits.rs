//! Accounts with more paths than can be listed.

use policy_diff::{Cause, Verdict};

use crate::*;

/// Each role may assume the one before it, and the first may assume `last`.
fn chain(count: usize, last: &str) -> String {
    let link = |at: usize| {
        let next = at.checked_sub(1).map_or(last.to_owned(), |next| format!("r{next}"));
        role(&format!("r{at}"), trusts("AWS", ROOT), &[allow("sts:AssumeRole", &arn(&format!("role/{next}")))])
    };
    dump(&Vec::from_iter((0..count).map(link).chain([role("end", trusts("AWS", ROOT), &[])])))
}

#[test]
fn past_the_limit_an_identity_is_unknown_and_never_without_a_path() {
    let report = pair(chain(400, "nowhere"), chain(400, "end"));
    let (listed, unlisted): (Vec<_>, Vec<_>) = report.access.iter().partition(|own| !own.reaches.is_empty());
    assert_eq!(listed.len() + unlisted.len(), 400);
    assert!(
        !unlisted.is_empty() && listed.iter().all(|own| own.doubt.is_none() && own.reaches[0].role == arn("role/end"))
    );
    assert!(
        unlisted
            .iter()
            .all(|own| own.verdict == Verdict::Unknown && own.doubt.as_ref().unwrap().cause == Cause::StepBudget)
    );
}

#[test]
fn roles_that_may_all_assume_each_other_are_answered_in_full() {
    let account = |trusted: Value| {
        let member = |at: usize| role(&format!("r{at}"), trusts("AWS", ROOT), &[allow("sts:AssumeRole", "*")]);
        dump(&Vec::from_iter((0..2000).map(member).chain([administrator(trusted)])))
    };
    let report = pair(account(trusts("Service", "ec2.amazonaws.com")), account(trusts("AWS", ROOT)));
    assert_eq!(report.access.iter().filter(|own| own.reaches.len() == 1 && own.doubt.is_none()).count(), 2000);
}
