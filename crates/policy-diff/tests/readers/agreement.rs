//! One change gets one verdict, in whichever form it is written, and that verdict fits the model of access.

use std::collections::{BTreeMap, BTreeSet};

use policy_diff::{FailOn, Proof, Verdict};

use crate::access::gain_and_loss;
use crate::account::{Account, Identity, Kind, Managed};
use crate::edits::{Change, HARMLESS, KINDS_OF_EDIT};
use crate::forms::Form;
use crate::{directions, seeds};

/// A role's `managed_policy_arns` is unknown as a whole while one policy in it is yet to be made.
fn plan_withholds_attachments(Change { before, after, .. }: &Change) -> bool {
    let is_new = |managed: &Managed| match managed {
        Managed::Customer(id) => before.policies.iter().all(|old| old.name != after.policy(*id).name),
        Managed::Aws(_) => false,
    };
    let roles = after.of_kind(Kind::Role).filter(|role| role.holds_its_policies);
    roles.flat_map(|role| &role.attached).any(|attachment| is_new(&attachment.policy))
}

/// A plan judges each resource alone, so it shows an edit that another policy of the same identity makes up for.
fn plan_judges_siblings_apart(Change { before, after, .. }: &Change) -> bool {
    let has_siblings = |identity: &Identity, other: &Account| {
        let twin = other.identities.iter().find(|twin| twin.id == identity.id);
        let are_apart = identity.kind != Kind::Role || !identity.holds_its_policies;
        let inline_differ = twin.is_none_or(|twin| twin.inline != identity.inline);
        let attached_differ = twin.is_none_or(|twin| twin.attached != identity.attached);
        are_apart && ((identity.inline.len() > 1 && inline_differ) || (identity.attached.len() > 1 && attached_differ))
    };
    [(before, after), (after, before)]
        .iter()
        .any(|(one, other)| one.identities.iter().any(|it| has_siblings(it, other)))
}

#[test]
fn one_change_gets_one_verdict_in_every_form() {
    let (mut verdicts, mut edits, mut plans_that_differ) = (BTreeMap::<_, usize>::new(), BTreeSet::new(), 0);
    for (seed, mut rng) in seeds(5 * KINDS_OF_EDIT as u64) {
        let change = Change::random(seed, &mut rng);
        let (edit, [gain, loss]) = (change.edit, gain_and_loss(&change.before, &change.after));
        let is_harmless = HARMLESS.contains(&edit);
        assert!(!is_harmless || !(gain || loss), "seed {seed}: the model finds that {edit:?} moves access");
        let plan_may_differ =
            plan_withholds_attachments(&change) || (!is_harmless && plan_judges_siblings_apart(&change));
        let mut agreed = is_harmless.then_some(Verdict::Equivalent);
        for form in Form::ALL {
            let inputs = form.write(&change.before, &change.after, &mut rng);
            let report = inputs.report();
            let ([_, less], case) = (directions(&report), format!("seed {seed}: {edit:?} as {form:?}"));
            let is_passed = matches!(report.verdict, Verdict::Equivalent | Verdict::Narrowed)
                || !report.fails(FailOn::MoreAccess, false);
            assert!(!(gain && is_passed), "{case} hides a gain\n{inputs}");
            assert!(!(loss && less == Proof::RuledOut), "{case} hides a loss\n{inputs}");
            let expected = *agreed.get_or_insert(report.verdict);
            if form == Form::Plan && plan_may_differ {
                plans_that_differ += usize::from(report.verdict != expected);
            } else {
                assert_eq!(report.verdict, expected, "{case}\n{inputs}");
            }
        }
        *verdicts.entry(agreed.unwrap()).or_default() += 1;
        edits.insert(edit);
    }
    println!("{verdicts:?}, {plans_that_differ} plans differ");
    assert_eq!(edits.len(), KINDS_OF_EDIT);
    let reached = Vec::from_iter(verdicts.keys().copied());
    assert_eq!(reached, [Verdict::Equivalent, Verdict::Narrowed, Verdict::Widened, Verdict::Mixed]);
    assert!(plans_that_differ * 20 <= verdicts.values().sum());
}
