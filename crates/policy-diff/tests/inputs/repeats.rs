//! Parts with the same documents are judged once, and each reads as if it had been judged alone.

use std::cell::RefCell;

use policy_diff::{Contents, Data, MAX_REPEATED_ROWS, Options, Part, Progress, Repeats, Report, Review, Verdict};
use serde_json::json;

use crate::tree::Tree;
use crate::{as_json, block, changed_values};

const READ: &str = r#"["s3:GetObject", "s3:ListBucket"]"#;
const WIDER: &str = r#"["s3:GetObject", "s3:List*", "iam:PassRole"]"#;

fn review(sides: &[String; 2], repeats: Repeats) -> Result<Report, policy_diff::Error> {
    thread_local!(static DATA: Data = Data::built_in());
    let review = Review::of(Contents::Text(&sides[0])).against(Contents::Text(&sides[1]));
    DATA.with(|data| review.options(&Options { views: true, ..Options::default() }).repeats(repeats).report(data))
}

fn document(actions: &str) -> String {
    format!(
        "{{\"Version\": \"2012-10-17\", \"Statement\": [{{\"Effect\": \"Allow\",\n  \"Action\": {actions}, \"Resource\": \"*\"}}]}}"
    )
}

/// Each starts in another column.
fn encoded(index: usize, actions: &str) -> String {
    let body = format!("{}policy = jsonencode({})", " ".repeat(index), document(actions));
    block("aws_iam_policy", &format!("p{index}"), &body)
}

fn heredoc(index: usize, actions: &str) -> String {
    block("aws_iam_policy", &format!("p{index}"), &format!("policy = <<EOF\n{}\nEOF", document(actions)))
}

fn attachment(index: usize, name: &str) -> String {
    let body = format!("role = \"r{index}\"\n{}policy_arn = \"arn:aws:iam::aws:policy/{name}\"", " ".repeat(index));
    block("aws_iam_role_policy_attachment", &format!("p{index}"), &body)
}

type Form = (fn(usize, &str) -> String, [&'static str; 2]);
const FORMS: [Form; 3] = [
    (encoded, [READ, WIDER]),
    (heredoc, [READ, WIDER]),
    (attachment, ["AmazonS3ReadOnlyAccess", "AWSLambda_FullAccess"]),
];

/// Three resources. With `only`, the others are blank lines, so that it stays where it was.
fn sides((resource, values): Form, only: Option<usize>) -> [String; 2] {
    values.map(|value| {
        let blanked = |index| {
            let text = resource(index, value);
            if only.is_none_or(|only| only == index) { text } else { text.replace(|letter| letter != '\n', "") }
        };
        (0..3).map(blanked).collect()
    })
}

fn parts(report: &Report) -> Vec<&Part> {
    report.subjects.iter().flat_map(|subject| &subject.parts).collect()
}

#[test]
fn a_repeat_is_what_it_would_be_alone_down_to_its_locations() {
    for form in FORMS {
        let together = review(&sides(form, None), Repeats::Whole).unwrap();
        assert_eq!(together.subjects.len(), 3);
        for (index, subject) in together.subjects.iter().enumerate() {
            assert!(!subject.parts[0].statements.is_empty());
            assert_eq!(*subject, review(&sides(form, Some(index)), Repeats::Whole).unwrap().subjects[0]);
        }
    }
}

#[test]
fn a_compact_report_names_the_first_and_keeps_each_verdict_change_and_finding() {
    for form in FORMS {
        let [compact, whole] = [Repeats::Compact, Repeats::Whole].map(|own| review(&sides(form, None), own).unwrap());
        let named: Vec<_> = parts(&compact).iter().map(|part| part.same_as.as_ref().map(|own| &own.subject)).collect();
        assert_eq!(named, [None, Some(&compact.subjects[0].id), Some(&compact.subjects[0].id)]);
        for (short, long) in parts(&compact).into_iter().zip(parts(&whole)).skip(1) {
            assert!(!short.findings.is_empty());
            assert_eq!((short.verdict, &short.changes, &short.findings), (long.verdict, &long.changes, &long.findings));
            let fields = serde_json::to_value(short).unwrap();
            assert_eq!([fields.get("statements"), fields.get("actions")], [None, None]);
        }
        assert!(!as_json(&whole).contains("sameAs"));
    }
}

#[test]
fn a_compact_report_becomes_the_whole_one_when_streamed_or_read_back() {
    for form in FORMS {
        let [compact, whole] = [Repeats::Compact, Repeats::Whole].map(|own| review(&sides(form, None), own).unwrap());
        assert_eq!(serde_json::to_string(&compact.as_whole()).unwrap(), as_json(&whole));
        assert_eq!(serde_json::from_str::<Report>(&as_json(&compact)).unwrap().into_whole(), whole);
    }
}

#[test]
fn the_same_after_side_is_no_repeat_if_the_before_side_differs() {
    let sides = [encoded(0, READ) + &encoded(1, r#""*""#), encoded(0, WIDER) + &encoded(1, WIDER)];
    let report = review(&sides, Repeats::Compact).unwrap();
    assert!(!report.is_compact());
    assert_eq!(
        parts(&report).iter().map(|part| part.verdict).collect::<Vec<_>>(),
        [Verdict::Widened, Verdict::Narrowed]
    );
}

#[test]
fn a_whole_report_past_the_repetition_limit_is_refused_by_name_or_left_compact() {
    let actions: Vec<_> = (0..2000).map(|index| format!("app:Do{index}")).collect();
    let count = MAX_REPEATED_ROWS / actions.len() + 2;
    let policy =
        block("aws_iam_policy", "p", &format!("policy = jsonencode({})", document(&json!(actions).to_string())));
    let attach = |index| {
        block(
            "aws_iam_role_policy_attachment",
            &format!("a{index}"),
            &format!("role = \"r{index}\"\npolicy_arn = aws_iam_policy.p.arn"),
        )
    };
    let sides = [policy.clone(), policy + &(0..count).map(attach).collect::<String>()];
    assert!(review(&sides, Repeats::Whole).unwrap_err().message.contains("repetition limit"));
    assert!(review(&sides, Repeats::WholeIfSmall).unwrap().is_compact());
}

#[test]
fn a_listener_hears_of_each_part_and_then_of_the_identities() {
    let ([before, after], heard) = (sides(FORMS[0], None), RefCell::new(Vec::new()));
    let listener = |progress| heard.borrow_mut().push(progress);
    let review = Review::of(Contents::Text(&before)).against(Contents::Text(&after));
    review.on_progress(&listener).report(&Data::default()).unwrap();
    let parts = (0..3).map(|done| Progress::Judging { done, total: 3 });
    assert_eq!(heard.take(), parts.chain([Progress::Identities]).collect::<Vec<_>>());
}

const MODULE: &str = r#"variable "arn" {}
data "aws_caller_identity" "me" {}
resource "aws_iam_policy" "p" {
  policy = jsonencode({ Statement = { Effect = "Allow", Action = "s3:GetObject", Resource = VALUE } })
}"#;

#[test]
fn equal_unknowns_of_two_modules_keep_their_own_names() {
    let calls = ["one", "two"].map(|name| format!("module \"{name}\" {{\n source = \"./m\"\n arn = \"a\"\n}}\n"));
    let side = |value| Tree::of("main.tf", calls.concat()).with("m/main.tf", MODULE.replace("VALUE", value));
    let report = side("[]").to(&side("data.aws_caller_identity.me.arn"));
    let added: Vec<_> = changed_values(&report).into_iter().filter(|value| value.contains("data.")).collect();
    assert_eq!(added, ["one", "two"].map(|name| format!("${{module.{name}.data.aws_caller_identity.me.arn}}")));
}

#[test]
fn the_same_edit_in_two_roots_of_one_module_points_into_each_root() {
    let side = |prefix| {
        let bucket = block("aws_s3_bucket", "b", &format!("bucket_prefix = \"{prefix}\""));
        let root = bucket + "module \"m\" {\n source = \"../m\"\n arn = aws_s3_bucket.b.arn\n}\n";
        Tree::of("m/main.tf", MODULE.replace("VALUE", "var.arn")).with("a/main.tf", &root).with("b/main.tf", &root)
    };
    let report = side("logs").to(&side("payroll"));
    let file = |part: &&Part| part.changes.last()?.location.clone()?.file;
    assert_eq!(parts(&report).iter().filter_map(file).collect::<Vec<_>>(), ["a/main.tf", "b/main.tf"]);
}

#[test]
fn attachments_whose_partition_is_unknown_are_still_repeats() {
    let attachments = (0..3).map(|index| attachment(index, "AmazonS3ReadOnlyAccess")).collect::<String>();
    let data = "data \"aws_partition\" \"a\" {}\n".to_owned() + &encoded(9, READ);
    let after = data.clone() + &attachments.replace("arn:aws:", "arn:${data.aws_partition.a.partition}:");
    assert!(review(&[data, after], Repeats::Compact).unwrap().is_compact());
}
