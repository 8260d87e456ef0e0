//! Access and reach against brute force, on seeded random accounts. `PROPERTY_CASES=100000` runs more of them.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use fastrand::Rng;
use policy_diff::{Access, ContextValue, Data, IdentityKind, Input, Op, Options, Proof, Report, Verdict, Way, compare};

use crate::account::{Account, Identity, VENDOR};
use crate::brute_force::{Request, requests};
use crate::facts::UNEXPLAINED;
use crate::{OWN, arn, forms, paths};

type Change = [Account; 2];

fn changes() -> impl Iterator<Item = Change> {
    let count = std::env::var("PROPERTY_CASES").map_or(400, |count| count.parse().unwrap());
    (0..count).map(Rng::with_seed).map(|mut rng| {
        let before = Account::new(&mut rng);
        [before.edited(&mut rng), before]
    })
}

fn compared(change: Change, form: fn(&Account) -> String, options: &Options) -> (Change, Report) {
    let [before, after] = change.each_ref().map(form);
    (change, compare(Input::Text(&before), Some(Input::Text(&after)), options, &Data::default()).unwrap())
}

/// Each change as a state or, if it has no service control policy, as an account's details.
fn reports() -> &'static [(Change, Report)] {
    static REPORTS: OnceLock<Vec<(Change, Report)>> = OnceLock::new();
    let report = |change: Change| {
        let is_bare = change.iter().all(|account| account.organisation.is_empty());
        compared(change, if is_bare { forms::details } else { forms::state }, &Options::default())
    };
    REPORTS.get_or_init(|| changes().map(report).collect())
}

/// Source cannot tell a vendor's account from its own unless it is given that.
fn as_source(change: Change) -> (Change, Report) {
    let has_vendor =
        change.iter().flat_map(|own| &own.identities).flat_map(|own| &own.trust).any(|own| own.object == VENDOR);
    let options = Options { account: has_vendor.then(|| OWN.into()), ..Options::default() };
    compared(change.map(|account| Account { organisation: Vec::new(), ..account }), forms::source, &options)
}

fn entry<'r>(report: &'r Report, who: &Identity) -> Option<&'r Access> {
    let is_named =
        |own: &&Access| own.kind != IdentityKind::Outsider && who.name == format!("{}/{}", own.kind.noun(), own.name);
    report.access.iter().find(is_named)
}

fn place_of(account: &Account, name: &str) -> usize {
    account.identities.iter().position(|own| own.name.split('/').nth(1) == Some(name)).unwrap()
}

/// Those that it gains or loses by `sts:AssumeRole` alone.
fn assumed(change: &Change, who: usize) -> BTreeSet<(Op, usize)> {
    let [old, new] = change.each_ref().map(|account| account.reachable(who, |from, to| account.can_assume(from, to)));
    new.difference(&old)
        .map(|role| (Op::Added, *role))
        .chain(old.difference(&new).map(|role| (Op::Removed, *role)))
        .collect()
}

fn listed(change: &Change, report: &Report, who: usize, is_counted: fn(Way) -> bool) -> BTreeSet<(Op, usize)> {
    let reaches = entry(report, &change[0].identities[who])
        .into_iter()
        .flat_map(|own| &own.reaches)
        .filter(|own| is_counted(own.by));
    reaches.map(|reach| (reach.op, place_of(&change[0], &reach.steps.last().unwrap().to))).collect()
}

#[test]
fn each_verdict_is_that_of_trying_every_request_and_its_examples_show_it() {
    let mut seen = BTreeSet::new();
    for (change, report) in reports() {
        for who in 0..change[0].identities.len() {
            let requests = requests(&change[0].identities[who]);
            let moves =
                |request: &Request| change.each_ref().map(|account| account.allows(&account.identities[who], request));
            let proof =
                |wanted| if requests.iter().any(|own| moves(own) == wanted) { Proof::Proven } else { Proof::RuledOut };
            let (more, less, own) =
                (proof([false, true]), proof([true, false]), entry(report, &change[0].identities[who]));
            assert_eq!(
                own.map_or(Verdict::Equivalent, |own| own.verdict),
                Verdict::of(more, less),
                "{who} in {change:#?}"
            );
            seen.insert(Verdict::of(more, less));

            let shown = own.into_iter().flat_map(|own| &own.examples).map(|example| {
                let policy_diff::Request { action, resource, context, .. } = example.request.clone();
                let is_in_region = context.get("aws:RequestedRegion") == Some(&ContextValue::One("eu".into()));
                moves(&Request { action, resource, is_in_region, caller: arn(change[0].identities[who].name) })
            });
            let wanted =
                [(more, [false, true]), (less, [true, false])].into_iter().filter(|(proof, _)| *proof == Proof::Proven);
            assert!(shown.eq(wanted.map(|(_, moves)| moves)), "{own:#?} in {change:#?}");
        }
    }
    assert_eq!(seen.len(), 4);
}

#[test]
fn the_roles_gained_and_lost_by_assuming_are_those_of_trying_every_pair() {
    let mut count = 0;
    let sources: Vec<_> = changes().step_by(3).map(as_source).collect();
    for (change, report) in reports().iter().chain(&sources) {
        for who in 0..change[0].identities.len() {
            let reaches = entry(report, &change[0].identities[who]).into_iter().flat_map(|own| &own.reaches);
            let form = &report.sources.before;
            assert_eq!(
                listed(change, report, who, |way| way == Way::Assume),
                assumed(change, who),
                "{who} as {form} in {change:#?}"
            );
            assert!(reaches.clone().all(|reach| reach.proof == Proof::Proven), "{who} as {form} in {change:#?}");
            count += reaches.count();
        }
    }
    assert!(count > 100);
}

#[test]
fn an_edit_to_a_policy_is_never_put_down_to_a_name_or_a_tag() {
    for (change, report) in reports() {
        assert!(report.subjects.iter().all(|own| own.id != UNEXPLAINED), "{:#?} in {change:#?}", paths(report));
    }
}

#[test]
fn each_step_of_a_path_can_be_taken_and_is_marked_if_the_other_side_lacks_it() {
    let mut ways = BTreeSet::new();
    for (change, report) in reports() {
        for own in report.access.iter().filter(|own| own.kind != IdentityKind::Outsider) {
            for reach in &own.reaches {
                let [high, low] =
                    if reach.op == Op::Added { [&change[1], &change[0]] } else { [&change[0], &change[1]] };
                let mut from = place_of(high, &own.name);
                for step in &reach.steps {
                    let to = place_of(high, &step.to);
                    let can = match step.how.split([' ', ',']).next().unwrap() {
                        "sts:AssumeRole" => Account::can_assume,
                        "iam:PassRole" => Account::can_pass,
                        _ => Account::can_take_over,
                    };
                    let holds = |account: &Account| can(account, &account.identities[from], &account.identities[to]);
                    assert!(holds(high), "{reach:#?} of {} in {change:#?}", own.name);
                    let is_marked_anyway = reach.by == Way::Promotion || low.is_administrator(&low.identities[from]);
                    assert!(
                        is_marked_anyway || step.changed != holds(low),
                        "{reach:#?} of {} in {change:#?}",
                        own.name
                    );
                    assert_eq!(step.changed, step.location.is_some(), "{reach:#?} of {} in {change:#?}", own.name);
                    from = to;
                }
                assert_eq!(reach.role, arn(high.identities[from].name));
                assert_eq!(
                    reach.administrator,
                    high.is_administrator(&high.identities[from]),
                    "{reach:#?} in {change:#?}"
                );
                assert!(reach.steps.iter().any(|step| step.changed), "{reach:#?} in {change:#?}");
                ways.insert(reach.by);
            }
        }
    }
    assert!(ways.into_iter().eq([Way::Assume, Way::PassRole, Way::Takeover, Way::Promotion]));
}

#[test]
fn no_new_way_to_a_role_is_missed_short_of_an_administrator_and_one_to_that_is_critical() {
    let mut critical = 0;
    for (change, report) in reports() {
        let is_ever_top = |who: &Identity| {
            change.iter().any(|own| own.is_administrator(&own.identities[place_of(own, &who.name[5..])]))
        };
        for who in (0..change[0].identities.len()).filter(|who| !is_ever_top(&change[0].identities[*who])) {
            let [old, new] = change.each_ref().map(|own| {
                let steps = |from: &Identity, to: &Identity| {
                    own.can_assume(from, to) || own.can_pass(from, to) || own.can_take_over(from, to)
                };
                (own.reachable(who, steps), own.reachable(who, |from, to| !is_ever_top(from) && steps(from, to)))
            });
            let found = listed(change, report, who, |_| true);
            for role in new.1.difference(&old.0) {
                assert!(found.contains(&(Op::Added, *role)), "{who} to {role} in {change:#?}");
                if change[1].is_administrator(&change[1].identities[*role]) {
                    assert!(
                        crate::finding(report, "reaches-administrator").is_some(),
                        "{who} to {role} in {change:#?}"
                    );
                    critical += 1;
                }
            }
        }
    }
    assert!(critical > 0);
}
