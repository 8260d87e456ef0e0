//! Seeded properties of the verdict. `PROPERTY_CASES=100000` runs more of them.
#![allow(clippy::panic, clippy::unwrap_used, reason = "helpers in a test crate")]

#[path = "../support/applied.rs"]
mod applied;
mod generate;
mod remedies;
mod rewrite;

use fastrand::Rng;
use generate::{World, policy};
use policy_diff::{AccessEffect, Data, Input, Level, Options, Part, Proof, Request, Verdict, compare, normalize};
use policy_diff_core::{Statement, Surroundings, parse, resolve_principals};
use policy_diff_decide::evaluate::decide;
use policy_diff_source::{File, FileId, json};

fn cases() -> impl Iterator<Item = (Rng, World)> {
    let count = std::env::var("PROPERTY_CASES").map_or(600, |count| count.parse().unwrap());
    (0..count).map(Rng::with_seed).map(|mut rng| (rng.fork(), World::new(&mut rng)))
}

fn edited_pairs() -> impl Iterator<Item = (World, String, String)> {
    cases().map(|(mut rng, world)| {
        let before = world.statements(&mut rng);
        let after = world.edited(&mut rng, &before);
        (world, policy(&before), policy(&after))
    })
}

fn judged(before: &str, after: &str) -> Part {
    let report = compare(Input::Text(before), Some(Input::Text(after)), &Options::default(), &Data::default());
    report.unwrap().subjects.remove(0).parts.remove(0)
}

fn statements(before: &str, after: &str) -> [Vec<Statement>; 2] {
    let read = |text| {
        parse(&json::parse(File { id: FileId(0), text }, 0).unwrap(), Surroundings::default()).unwrap().statements
    };
    let (mut before, mut after) = (read(before), read(after));
    resolve_principals(&mut before, &mut after, &Default::default());
    [before, after]
}

fn levels(sides: &[Vec<Statement>; 2], request: &Request) -> [Level; 2] {
    sides.each_ref().map(|side| decide(side, request, None).0)
}

#[test]
fn rewrites_that_keep_meaning_are_equivalent() {
    for (mut rng, world) in cases() {
        let original = world.statements(&mut rng);
        let (before, after) = (policy(&original), policy(&rewrite::rewritten(&mut rng, &original)));
        let part = judged(&before, &after);
        assert_eq!((part.verdict, part.changes.len()), (Verdict::Equivalent, 0), "{before}\n{after}");
        assert!(!part.ignored.is_empty(), "{before}\n{after}");
    }
}

#[test]
fn swapping_the_sides_mirrors_the_verdict() {
    for (_, before, after) in edited_pairs() {
        let (forward, backward) = (judged(&before, &after), judged(&after, &before));
        assert_eq!(
            (forward.more_access, forward.less_access),
            (backward.less_access, backward.more_access),
            "{before}\n{after}"
        );
    }
}

#[test]
fn verdicts_agree_with_trying_every_request() {
    let (mut directions, mut beyond_the_requests, mut undecided) = (0, 0, 0);
    for (world, before, after) in edited_pairs().filter(|(world, ..)| world.fields() <= 3) {
        let (part, sides) = (judged(&before, &after), statements(&before, &after));
        // A key holds several values only where some test has a set prefix.
        let has_sets = before.contains("ForA") || after.contains("ForA");
        let is_possible = |request: &&Request| {
            has_sets
                || !matches!(request.context.get("set"), Some(policy_diff::ContextValue::Many(many)) if many.len() > 1)
        };
        let tried: Vec<_> =
            world.requests().iter().filter(is_possible).map(|request| levels(&sides, request)).collect();
        for example in &part.examples {
            assert_eq!(levels(&sides, &example.request), [example.before, example.after], "{before}\n{after}");
        }
        for (proof, rises) in [(part.more_access, true), (part.less_access, false)] {
            let moves = |[old, new]: [Level; 2]| old != new && (old < new) == rises;
            let is_seen = tried.iter().copied().any(moves);
            match proof {
                Proof::RuledOut => assert!(!is_seen, "missed a move, rising: {rises}\n{before}\n{after}"),
                Proof::Possible => undecided += 1,
                Proof::Proven => {
                    assert!(
                        part.examples.iter().any(|example| moves([example.before, example.after])),
                        "{before}\n{after}"
                    );
                    beyond_the_requests += usize::from(!is_seen);
                }
            }
            directions += 1;
        }
        let kind = |[old, new]: [Level; 2]| match (old >= Level::Delegated, new >= Level::Delegated) {
            (false, true) => [Level::None, Level::Allow],
            (true, false) => [Level::Allow, Level::None],
            _ => [old, new],
        };
        for moved in tried.iter().filter(|[old, new]| old != new && !before.contains("${") && !after.contains("${")) {
            let is_shown = part.examples.iter().any(|example| kind([example.before, example.after]) == kind(*moved));
            assert!(is_shown, "no example of {moved:?}\n{before}\n{after}");
        }
    }
    println!(
        "of {directions} directions: {undecided} undecided, {beyond_the_requests} proved by a request outside those tried"
    );
    assert!(undecided * 500 <= directions && beyond_the_requests * 100 <= directions);
}

#[test]
fn each_proved_direction_has_a_change_that_says_so() {
    for (_, before, after) in edited_pairs() {
        let part = judged(&before, &after);
        let flips = part.changes.iter().any(|change| change.element == "Effect");
        for (proof, effect) in [(part.more_access, AccessEffect::Gives), (part.less_access, AccessEffect::Takes)] {
            let is_said = part.changes.iter().any(|change| change.effect == effect);
            assert!(proof != Proof::Proven || is_said || flips, "nothing {effect:?}\n{before}\n{after}");
            assert!(proof != Proof::RuledOut || !is_said || flips, "something {effect:?}\n{before}\n{after}");
        }
    }
}

#[test]
fn the_normal_form_is_stable_and_means_the_same() {
    for (_, before, _) in edited_pairs() {
        let normal = normalize(&before).unwrap();
        assert_eq!(normalize(&normal).unwrap(), normal);
        assert_eq!(judged(&before, &normal).verdict, Verdict::Equivalent, "{before}\n{normal}");
    }
}
