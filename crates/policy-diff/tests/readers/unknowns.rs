//! A direction that is ruled out while some values are unknown never appears once they are filled in.

use std::collections::BTreeMap;

use fastrand::Rng;
use policy_diff::Proof;

use crate::access::gain_and_loss;
use crate::account::{ACTIONS, AWS_POLICIES, Account, CALLERS, Flag, Managed, Policy, REGIONS, RESOURCES};
use crate::edits::Change;
use crate::forms::Form;
use crate::{Inputs, directions, pick, seeds};

const FLAGS: [Flag; 3] = [None, Some("debug"), Some("legacy")];

/// How many ways each change is filled in.
const SETTINGS: usize = 12;

/// A value for each hole, and the flags that hold.
struct Setting {
    values: [(&'static str, &'static str); 7],
    flags: Vec<Flag>,
}

impl Setting {
    fn random(rng: &mut Rng) -> Self {
        let values = [
            ("@action@", if rng.usize(..4) == 0 { "*" } else { pick(rng, &ACTIONS) }),
            ("@verb@", pick(rng, &["*", "GetObject", "PutObject", "Get*"])),
            ("@resource@", pick(rng, &RESOURCES)),
            ("@bucket@", pick(rng, &["logs", "site", "logs/été"])),
            ("@region@", pick(rng, &REGIONS)),
            ("@caller@", pick(rng, &CALLERS[2..])),
            ("@policy@", pick(rng, &AWS_POLICIES).0),
        ];
        Self { values, flags: FLAGS.into_iter().filter(|flag| flag.is_none() || rng.bool()).collect() }
    }

    fn fill(&self, account: &Account) -> Account {
        let mut account = account.clone();
        let keeps = |flag: &mut Flag| self.flags.contains(&flag.take());
        for identity in &mut account.identities {
            identity.inline.retain_mut(|policy| keeps(&mut policy.when));
            identity.attached.retain_mut(|attachment| keeps(&mut attachment.when));
        }
        for policy in account.all_policies() {
            policy.statements.retain_mut(|statement| keeps(&mut statement.when));
        }
        for_each_text(&mut account, |text, _| {
            self.values.iter().for_each(|(hole, value)| *text = text.replace(hole, value));
        });
        account
    }
}

/// Visits each text that may be unknown, with the holes that could stand for it.
fn for_each_text(account: &mut Account, mut visit: impl FnMut(&mut String, &[&str])) {
    for statement in account.all_policies().into_iter().flat_map(|policy| &mut policy.statements) {
        statement.actions.iter_mut().for_each(|text| visit(text, &["@action@", "s3:@verb@"]));
        statement.resources.iter_mut().for_each(|text| visit(text, &["@resource@", "arn:aws:s3:::@bucket@/*"]));
        statement.region.iter_mut().for_each(|text| visit(text, &["@region@"]));
    }
    for identity in &mut account.identities {
        identity.trusted.iter_mut().for_each(|text| visit(text, &["@caller@"]));
        for managed in identity.attached.iter_mut().map(|each| &mut each.policy).chain(&mut identity.boundary) {
            if let Managed::Aws(arn) = managed {
                visit(arn, &["@policy@"]);
            }
        }
    }
}

fn punch_holes(account: &mut Account, one_in: usize, rng: &mut Rng) {
    for_each_text(account, |text, holes| {
        if rng.usize(..one_in) == 0 {
            *text = pick(rng, holes).to_owned();
        }
    });
}

fn set_flags(account: &mut Account, one_in: usize, rng: &mut Rng) {
    let mut set = |flag: &mut Flag| {
        if rng.usize(..one_in) == 0 {
            *flag = pick(rng, &FLAGS);
        }
    };
    for identity in &mut account.identities {
        identity.inline.iter_mut().for_each(|policy| set(&mut policy.when));
        identity.attached.iter_mut().for_each(|attachment| set(&mut attachment.when));
    }
    // A policy needs one statement whatever the setting.
    for Policy { statements, .. } in account.all_policies() {
        let sure = statements.iter().position(|statement| statement.when.is_none()).unwrap();
        statements.iter_mut().skip(sure + 1).for_each(|statement| set(&mut statement.when));
    }
}

pub fn account_with_inputs(rng: &mut Rng) -> Account {
    let mut account = Account::random(rng);
    punch_holes(&mut account, 5, rng);
    set_flags(&mut account, 2, rng);
    account
}

/// How often each proof was given, to show that the property is not empty.
#[derive(Default)]
pub struct Tally(BTreeMap<Proof, usize>);

impl Tally {
    pub fn count(&mut self, open: [Proof; 2]) {
        // Where nothing changes at all, ruling a direction out is no feat.
        if open != [Proof::RuledOut; 2] {
            open.into_iter().for_each(|proof| *self.0.entry(proof).or_default() += 1);
        }
    }

    #[track_caller]
    pub fn assert_reaches_both_proofs(&self) {
        assert!([Proof::RuledOut, Proof::Proven].iter().all(|proof| self.0.get(proof) >= Some(&5)), "{:?}", self.0);
    }
}

#[track_caller]
pub fn assert_stays_ruled_out(seed: u64, open: [Proof; 2], appears: [bool; 2], inputs: &Inputs) {
    for ((proof, appears), direction) in open.into_iter().zip(appears).zip(["more", "less"]) {
        assert!(!appears || proof != Proof::RuledOut, "seed {seed}: {direction} access was ruled out\n{inputs}");
    }
}

#[test]
fn no_setting_of_variables_parameters_or_conditions_gives_a_direction_that_was_ruled_out() {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeds(108) {
        let Change { before, mut after, .. } = Change::of(seed, &mut rng, account_with_inputs);
        match rng.usize(..4) {
            0 => set_flags(&mut after, 6, &mut rng),
            1 => punch_holes(&mut after, 20, &mut rng),
            _ => {}
        }
        let settings: Vec<_> = (0..SETTINGS).map(|_| Setting::random(&mut rng)).collect();
        let moves: Vec<_> = settings.iter().map(|it| gain_and_loss(&it.fill(&before), &it.fill(&after))).collect();
        let inputs = pick(&mut rng, &[Form::Source, Form::Template]).write(&before, &after, &mut rng);
        let open = directions(&inputs.report());
        moves.iter().for_each(|appears| assert_stays_ruled_out(seed, open, *appears, &inputs));
        tally.count(open);
    }
    tally.assert_reaches_both_proofs();
}

#[test]
fn no_value_that_is_known_after_apply_gives_a_direction_that_was_ruled_out() {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeds(81) {
        let Change { before, mut after, .. } = Change::random(seed, &mut rng);
        punch_holes(&mut after, 25, &mut rng);
        let inputs = Form::Plan.write(&before, &after, &mut rng);
        let open = directions(&inputs.report());
        for _ in 0..SETTINGS {
            assert_stays_ruled_out(
                seed,
                open,
                gain_and_loss(&before, &Setting::random(&mut rng).fill(&after)),
                &inputs,
            );
        }
        tally.count(open);
    }
    tally.assert_reaches_both_proofs();
}
