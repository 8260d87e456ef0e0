//! Each function and constant, held to its signature.

use std::borrow::Cow;
use std::collections::BTreeMap;

use policy_diff::*;

const READ: &str = r#"{"Sid": "Data", "Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}"#;
const WRITE: &str = r#"{"Sid": "Data", "Effect": "Allow", "Action": ["s3:GetObject", "s3:Put*"], "Resource": "*"}"#;

type Compare = fn(Input, Option<Input>, &Options, &Data) -> Result<Report, Error>;
type Evaluate = fn(Input, Option<Input>, &Options, &Data, &str, &str, &Request) -> Result<Decisions, Error>;

const COMPARE: Compare = compare;
const EVALUATE: Evaluate = evaluate;
const NORMALIZE: fn(&str) -> Result<String, Error> = normalize;
const TEXT_DIFF: fn(&str, &str) -> Vec<TextRow> = text_diff;
const TERMINAL: fn(&Report, TerminalOptions) -> String = terminal;
const MARKDOWN: fn(&Report) -> String = markdown;
const FAILS: fn(&Report, FailOn, bool) -> bool = Report::fails;
const PRINTABLE: fn(&str) -> Cow<str> = printable;

fn report(before: &str, after: &str, data: &Data) -> Report {
    COMPARE(Input::Text(before), Some(Input::Text(after)), &Options::default(), data).unwrap()
}

#[test]
fn options_has_three_fields_and_input_two_variants() {
    let (id, arn) = ("AROADBQP57FF2AEXAMPLE", "arn:aws:iam::111122223333:role/ci");
    let trust = |who| format!(r#"{{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {{"AWS": "{who}"}}}}"#);
    let principals = BTreeMap::from([(id.to_string(), arn.to_string())]);
    let options = Options { account: Some(String::from("111122223333")), principals, views: true };
    let (by_id, by_arn) = (trust(id), trust(arn));
    for before in [Input::Text(&by_id), Input::NoPolicy] {
        let expected = match before {
            Input::Text(_) => Verdict::Equivalent,
            Input::NoPolicy => Verdict::Widened,
        };
        let report = COMPARE(before, Some(Input::Text(&by_arn)), &options, &Data::default()).unwrap();
        assert_eq!(report.verdict, expected);
        assert!(!report.subjects[0].parts[0].normalised.is_empty());
    }
    assert_eq!(Options::default(), Options { account: None, principals: BTreeMap::new(), views: false });
}

#[test]
fn evaluate_decides_a_request_for_a_named_part() {
    let subject = &report(READ, WRITE, &Data::default()).subjects[0];
    let context = BTreeMap::from([("aws:username".into(), ContextValue::One("ana".into()))]);
    let mut request = Request { action: "s3:PutObject".into(), resource: "*".into(), principal: None, context };
    let (before, after) = (Input::Text(READ), Some(Input::Text(WRITE)));
    let decisions =
        EVALUATE(before, after, &Options::default(), &Data::default(), &subject.id, &subject.parts[0].name, &request);
    let Decisions { before, after, .. } = decisions.unwrap();
    assert_eq!((before.level, before.statement, after.level), (Some(Level::None), None, Some(Level::Allow)));
    assert!(after.statement.unwrap().contains("Data"));

    request.principal = Some(Caller { kind: CallerKind::Service, id: "s3.amazonaws.com".into() });
    request.context.insert("aws:TagKeys".into(), ContextValue::Many(vec!["team".into()]));
    let texts: Vec<String> = request.texts_mut().map(|text| text.clone()).collect();
    assert_eq!(texts, ["s3:PutObject", "*", "s3.amazonaws.com", "team", "ana"]);
}

#[test]
fn normalize_gives_json_or_a_placed_error() {
    let normal: serde_json::Value = serde_json::from_str(&NORMALIZE(READ).unwrap()).unwrap();
    assert_eq!(normal["Statement"][0]["Effect"], "Allow");
    let error = NORMALIZE("{\"Effect\": \"Allow\", \"Action\": \"*\",\n  \"Conditon\": {}}").unwrap_err();
    assert_eq!((error.side, error.line, error.column), (Side::Before, 2, 3));
    assert!(error.suggestion.unwrap().contains("Condition") && !error.message.is_empty());
}

#[test]
fn an_error_can_be_built_and_printed() {
    let error: Box<dyn std::error::Error> = Error::at(Side::After, "a\néb", 4, "Wrong.").suggest("Mend it.").into();
    assert_eq!(error.to_string(), "After, line 2, column 2: Wrong. Mend it.");
    assert_eq!(line_and_column("a\néb", 4), (2usize, 2usize));
    assert_eq!(Side::BOTH.map(|side| side.other().to_string()), ["After", "Before"]);
}

#[test]
fn a_report_renders_and_gates() {
    let [widened, narrowed] = [(READ, WRITE), (WRITE, READ)].map(|(old, new)| report(old, new, &Data::default()));
    assert!(TERMINAL(&widened, TerminalOptions { colour: false, unfold: true }).starts_with("▲ More access"));
    assert!(TERMINAL(&widened, TerminalOptions { colour: true, unfold: false }).starts_with('\u{1b}'));
    assert!(MARKDOWN(&widened).starts_with("### ▲ More access"));
    let gates = [FailOn::Change, FailOn::MoreAccess, FailOn::Never];
    assert_eq!(gates.map(|gate| FAILS(&widened, gate, false)), [true, true, false]);
    assert_eq!(gates.map(|gate| FAILS(&narrowed, gate, false)), [true, false, false]);
    assert!(!widened.subjects[0].parts[0].looks_like_reorder());
}

#[test]
fn data_is_absent_built_in_or_loaded() {
    assert_eq!(report(READ, WRITE, &Data::default()).wants, [DataSet::Actions]);
    let data = Data::built_in();
    assert_eq!(report(READ, WRITE, &data).wants, []);
    let actions = data.actions().unwrap();
    let action = actions.get("s3:getobject").unwrap();
    assert_eq!((action.name, action.level, action.split()), ("s3:GetObject", AccessLevel::Read, ("s3", "GetObject")));
    assert!(actions.starting_with("s3:get").len() > 1 && actions.date().starts_with("20"));
    let policies = data.managed_policies().unwrap();
    assert!(policies.document("arn:aws:iam::aws:policy/AdministratorAccess").unwrap().contains("Allow"));
    assert!(policies.date().starts_with("20"));

    let mut empty = Data::default();
    assert!(empty.load_actions("<html>".into()).is_err() && empty.load_managed_policies("<html>".into()).is_err());
}

#[test]
fn text_helpers() {
    assert_eq!(TEXT_DIFF("a\nb\n", "a\nc\n").iter().map(|row| row.changed).collect::<Vec<_>>(), [false, true]);
    assert_eq!(PRINTABLE("a\u{202e}\n"), "a\\u{202e}\\n");
    assert_eq!(['é', '\u{1b}'].map(is_printable), [true, false]);
}

#[test]
fn verdicts_combine_and_codes_have_words() {
    assert_eq!(Verdict::of(Proof::Proven, Proof::Possible), Verdict::Widened);
    assert_eq!(Verdict::join([Verdict::Widened, Verdict::Narrowed]), Verdict::Mixed);
    let verdicts = [Verdict::Equivalent, Verdict::Narrowed, Verdict::Widened, Verdict::Mixed, Verdict::Unknown];
    assert_eq!(
        verdicts.map(Verdict::label),
        ["No real change", "Less access", "More access", "More and less access", "Changed, direction not shown"]
    );
    assert_eq!((AccessLevel::Write.label(), Reason::KeyOrder.title()), ("write", "Order of keys"));
}

#[test]
fn no_limit_has_shrunk() {
    let limits: [usize; 4] = [MAX_INPUT_BYTES, MAX_NESTING, MAX_STATEMENTS, MAX_ALIAS_EXPANSION];
    for (limit, released) in limits.into_iter().zip([128 << 20, 128, 100_000, 1_000_000]) {
        assert!(limit >= released, "{limit}");
    }
    assert_eq!((SCHEMA, COMMENT_LIMIT, STEP_BUDGET.min(150_000_000)), (1u32, 65_536usize, 150_000_000u64));
}
