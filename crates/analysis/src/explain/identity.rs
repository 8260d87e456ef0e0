//! The same explanations for all of an identity's policies together, under its caps.

use policy_diff_catalogue::Data;
use policy_diff_core::{Clause, Statement};
use policy_diff_decide::{Comparison, Conclusion, Witness};
use policy_diff_inventory::Role;
use policy_diff_report::{PerSide, PolicyKind, Request};

use super::wording::Grant;
use super::{Circumstances, FiredRule, Inquiry, region};
use crate::diff::Pairing;

const WHOLE: Circumstances = Circumstances {
    role: Role::Identity,
    kind: PolicyKind::Unstated,
    account: None,
    own_account: None,
    put_on: None,
    is_linked: true,
    is_made: false,
    is_sensitive: false,
};

/// Worst first, and with no location. Also whether the search reached its limit.
pub fn holder_findings<'p>(
    sides: PerSide<&'p [Statement]>,
    pairing: &Pairing,
    comparison: &mut Comparison<'p>,
) -> (Vec<FiredRule>, bool) {
    let mut inquiry = Inquiry::new(sides, pairing, comparison, WHOLE);
    let findings = inquiry.findings(|rule| rule.is_about_holder());
    (inquiry.for_a_person(findings, &|_| None), inquiry.ran_out)
}

/// The verdict's examples, each with the most telling real action. Also whether AWS's list of actions is wanted.
pub fn telling_examples<'p>(
    sides: PerSide<&'p [Statement]>,
    pairing: &Pairing,
    comparison: &mut Comparison<'p>,
    conclusion: &Conclusion,
    data: &Data,
) -> (Vec<Witness>, bool) {
    let mut inquiry = Inquiry::new(sides, pairing, comparison, WHOLE);
    let is_made_up = conclusion.examples.iter().any(|found| inquiry.is_made_up(&found.request));
    let Some(catalogue) = is_made_up.then(|| data.actions()).flatten() else {
        return (conclusion.examples.clone(), is_made_up);
    };
    let classes = inquiry.classes(catalogue);
    let telling = |found: &Witness| inquiry.most_telling(found, &classes).unwrap_or_else(|| found.clone());
    (conclusion.examples.iter().map(telling).collect(), false)
}

/// "iam:* on any resource": the Allow that matches the request, in its own words. Also the actions that those mean.
pub fn call_as_granted(grants: &[Statement], request: &Request) -> (String, Clause) {
    let grant = Grant::of(grants, request);
    let pattern = if grant.action.contains(' ') { "*" } else { &grant.action };
    (format!("{}{}", grant.action, grant.target()), region::action(pattern))
}
