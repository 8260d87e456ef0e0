//! A move is no change.

use policy_diff_analysis::decisions;
use policy_diff_report::Verdict::{Equivalent, Narrowed, Widened};
use policy_diff_report::{Level, Proof, Reason, Request};

use super::*;

const A: &str = "arn:aws:s3:::a/*";
const B: &str = "arn:aws:s3:::b/*";
const GET: &str = "s3:GetObject";
const PUT: &str = "s3:PutObject";

fn held(part: PairedPart) -> PairedPart {
    PairedPart { held_by: HeldBy::Only(0), ..part }
}

fn own(before: &[Json], after: &[Json]) -> PairedPart {
    held(inline(before, after))
}

fn managed(name: &str, statements: &[Json]) -> Link {
    Link::new(text(name), documents(statements), &Default::default())
}

fn assert_only_moved(parts: [PairedPart; 2]) {
    for part in judged(parts) {
        let reasons: Vec<_> = part.ignored.iter().map(|ignored| ignored.reason).collect();
        assert_eq!((part.verdict, reasons), (Equivalent, vec![Reason::MovedBetweenPolicies]), "{part:#?}");
        assert!(part.changes.is_empty() && part.findings.is_empty());
    }
}

#[test]
fn a_statement_moves_between_inline_policies() {
    let (stays, moves) = (allow(&["sqs:*"], &["*"]), allow(&[GET], &[A]));
    let parts = [own(&[stays.clone(), moves.clone()], &[stays]), own(&[], &[moves])];
    let details = judged(parts.clone()).map(|part| part.ignored[0].detail.clone());
    assert_eq!(details, ["Statement 2 moved to r.1", "Statement 1 moved from r.0"]);
    assert_only_moved(parts);
}

#[test]
fn one_action_moves() {
    let list = "s3:ListBucket";
    assert_only_moved([
        own(&[allow(&[GET, PUT], &[A])], &[allow(&[GET], &[A])]),
        own(&[allow(&[list], &[A])], &[allow(&[list, PUT], &[A])]),
    ]);
}

#[test]
fn an_inline_policy_becomes_a_managed_one_and_back() {
    let statements = [allow(&[GET], &[A])];
    let link = || vec![managed("arn:aws:iam::111122223333:policy/p", &statements)];
    assert_only_moved([own(&statements, &[]), held(attached(vec![], link()))]);
    assert_only_moved([own(&[], &statements), held(attached(link(), vec![]))]);
}

#[test]
fn a_policy_whose_document_is_missing_moves_whole() {
    let link = |name: &str| named(text(&format!("arn:aws:iam::111122223333:policy/{name}")));
    assert_only_moved([held(attached(vec![link("p")], vec![])), held(attached(vec![], vec![link("p")]))]);
    let [_, new] =
        judged([held(attached(vec![link("p")], vec![])), held(attached(vec![], vec![link("p"), link("q")]))]);
    assert_eq!(
        (new.more_access, changes(&new)),
        (Proof::Possible, vec!["+ AttachedPolicy arn:aws:iam::111122223333:policy/q".into()])
    );
}

#[test]
fn what_is_left_over_shows_on_the_part_that_holds_it() {
    let [old, new] = judged([own(&[allow(&[GET], &[A])], &[]), own(&[], &[allow(&[GET], &[A, B])])]);
    assert_eq!((old.verdict, new.verdict), (Equivalent, Widened));
    assert_eq!((changes(&old), changes(&new)), (vec![], vec![format!("+ Resource {B}")]));

    let [old, new] = judged([own(&[allow(&["s3:*"], &["*"])], &[]), own(&[], &[allow(&[GET], &[A])])]);
    assert_eq!((old.verdict, new.verdict), (Narrowed, Equivalent));
}

#[test]
fn a_condition_that_is_lost_on_the_way_is_more_access() {
    let guarded = when(allow(&[GET], &[A]), "Bool", "aws:SecureTransport", "true");
    let [old, new] = judged([own(&[guarded], &[]), own(&[], &[allow(&[GET], &[A])])]);
    assert_eq!((old.verdict, new.verdict, changes(&new)), (Equivalent, Widened, vec!["- Condition true".into()]));
}

#[test]
fn a_moved_deny_stays_and_a_dropped_one_shows() {
    let both = [deny(&[GET, PUT], &["*"])];
    assert_only_moved([own(&both, &[]), own(&[], &both)]);
    let [old, _] = judged([own(&both, &[]), own(&[], &[deny(&[GET], &["*"])])]);
    assert_eq!((old.verdict, changes(&old)), (Widened, vec![format!("- Action {PUT}")]));
    let [old, new] = judged([own(&both, &[]), own(&[], &[allow(&[GET, PUT], &["*"])])]);
    assert_eq!((old.verdict, new.verdict), (Widened, Widened));
}

#[test]
fn nothing_moves_between_identities_or_out_of_a_part_that_keeps_it() {
    let get = [allow(&[GET], &[A])];
    let verdicts = |parts| judged(parts).map(|part: Part| part.verdict);
    assert_eq!(
        verdicts([own(&get, &[]), PairedPart { held_by: HeldBy::Only(1), ..inline(&[], &get) }]),
        [Narrowed, Widened]
    );
    assert_eq!(verdicts([own(&[allow(&[GET, PUT], &[A])], &get), own(&[], &get)]), [Narrowed, Widened]);
}

#[test]
fn a_policy_that_others_may_hold_is_judged_alone() {
    let get = [allow(&[GET], &[A])];
    let shared = |before, after| PairedPart { held_by: HeldBy::AmongOthers(vec![0, 1]), ..inline(before, after) };
    assert_eq!(judged([own(&get, &[]), shared(&[], &get)]).map(|part| part.verdict), [Equivalent, Widened]);
    assert_eq!(judged([own(&[], &get), shared(&get, &[])]).map(|part| part.verdict), [Equivalent, Narrowed]);
}

#[test]
fn what_moves_out_of_a_sensitive_part_stays_sensitive() {
    let secret = PairedPart { is_marked: true, ..own(&[allow(&[GET], &["arn:aws:s3:::hush/*"])], &[]) };
    let report = report(&changeset(vec![secret, own(&[], &[allow(&[GET], &["*"])])]));
    assert!(report.subjects.iter().all(|subject| subject.parts[0].sensitive));
    assert!(!json!(report).to_string().contains("hush"));
}

fn level(changeset: &Changeset, subject: &str, action: &str, resource: &str) -> PerSide<Level> {
    let request = Request { action: action.into(), resource: resource.into(), ..Request::default() };
    let decided = decisions(changeset, &Options::default(), &Data::default(), subject, "policy", &request).unwrap();
    PerSide::new(decided.before, decided.after).map(|decision| decision.level.unwrap())
}

#[test]
fn a_request_is_decided_on_the_same_statements() {
    let get = [allow(&[GET], &[A])];
    let moved = changeset(vec![own(&get, &[]), own(&[], &get)]);
    for subject in ["r.0", "r.1"] {
        assert_eq!(level(&moved, subject, GET, "arn:aws:s3:::a/key"), PerSide::new(Level::Allow, Level::Allow));
    }
}

#[test]
fn thousands_of_edited_statements_move() {
    let side =
        |actions: &[&str]| (0..2_000).map(|n| allow(actions, &[&format!("arn:aws:s3:::b{n}/*")])).collect::<Vec<_>>();
    let [_, new] = judged([own(&side(&[GET, PUT]), &[]), own(&[], &side(&[GET]))]);
    assert_eq!(new.verdict, Equivalent);
}

/// Three parts, against the same statements pooled in one.
#[test]
fn a_direction_of_the_identity_is_never_ruled_out_in_every_part() {
    let mut random = fastrand::Rng::with_seed(1);
    let (actions, resources) =
        ([GET, PUT, "s3:Get*", "s3:*", "*", "s3:?etObject"], [A, B, "arn:aws:s3:::a/x", "arn:aws:s3:::*", "*"]);
    let mut hidden = 0;
    for _ in 0..400 {
        let mut sides: [PerSide<Vec<Json>>; 3] = Default::default();
        for _ in 0..3 {
            let (effect, places) =
                (if random.u8(..3) == 0 { deny } else { allow }, [random.usize(..3), random.usize(..3)]);
            let mut statement = || {
                let count = random.usize(1..3);
                let mut statement =
                    effect(&random.choose_multiple(actions, count), &random.choose_multiple(resources, count));
                match random.u8(..8) {
                    0 => statement = when(statement, "Bool", "aws:SecureTransport", "true"),
                    1 => statement["NotAction"] = statement.as_object_mut().unwrap().remove("Action").unwrap(),
                    _ => {}
                }
                statement
            };
            let (old, new) = (statement(), statement());
            sides[places[1]].after.push(if random.bool() { old.clone() } else { new });
            sides[places[0]].before.push(old);
        }
        let pooled = PerSide::from_fn(|side| sides.iter().flat_map(|part| part[side].clone()).collect::<Vec<_>>());
        let [whole] = judged([inline(&pooled.before, &pooled.after)]);
        let parts = judged(sides.each_ref().map(|part| own(&part.before, &part.after)));
        for proof in [|part: &Part| part.more_access, |part: &Part| part.less_access] {
            assert!(
                proof(&whole) == Proof::RuledOut || parts.iter().any(|part| proof(part) != Proof::RuledOut),
                "{sides:?}"
            );
        }
        assert!(parts.iter().all(|part| (part.verdict == Equivalent) == part.changes.is_empty()), "{sides:?}");
        hidden += parts
            .iter()
            .flat_map(|part| &part.ignored)
            .filter(|ignored| ignored.reason == Reason::MovedBetweenPolicies)
            .count();
    }
    assert!(hidden > 400, "{hidden}");
}
