//! The three formats.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::{BINARY, Folder, Run, allowing, plan, policy, update};

const HOSTILE: [&str; 8] = [
    "EVIL|a|b",
    "`` EVIL` ``` `",
    "</details><img src=EVIL onerror=EVIL>",
    "@EVIL #1 :EVIL: www.EVIL.example",
    "[EVIL](https://EVIL.example) **EVIL** $EVIL$ &EVIL;",
    "a\n```\n#EVIL\r\n",
    "\u{1b}[2J\u{1b}]0;a\u{7}\u{9b}31m\u{7f}",
    "a\u{202e}b\u{2066}c\u{200b}d\u{2028}\u{e0041}",
];

/// The text as a resource address, a Sid, an action, a resource, a condition key and its value.
fn hostile_plan(text: &str) -> Folder {
    let after = policy(json!([{
        "Sid": format!("_{text}"), "Effect": "Allow", "Action": ["iam:*", format!("s3:{text}")],
        "Resource": format!("arn:aws:s3:::{text}"), "Condition": { "StringEquals": { format!("k:{text}"): format!("_{text}") } },
    }]));
    Folder::new().with("plan.json", plan(&[update(text, &allowing(&["s3:GetObject"]), &after)], &[]))
}

fn is_plain(text: &str) -> bool {
    text.chars().all(|character| matches!(character, '\n' | ' '..='~' | '▲' | '▼' | '…'))
}

#[test]
fn no_format_lets_the_input_drive_a_terminal() {
    for text in HOSTILE {
        for format in ["text", "markdown", "json"] {
            let run = hostile_plan(text).run(&format!("--format {format} plan.json"));
            assert!(run.status == 1 && is_plain(&run.stdout), "{run:?}");
        }
        let report = hostile_plan(text).run("--format json plan.json").report();
        assert_eq!(report["subjects"][0]["id"], format!("aws_iam_policy.{text}"));
    }
}

#[test]
fn nor_does_an_error_message_or_a_normal_form() {
    for text in HOSTILE {
        let statement = json!({ "Effect": "Allow", "Action": "*", "Resource": format!("arn:aws:s3:::{text}") });
        let folder = Folder::with_pair(&policy(statement), &policy(json!({ "Effect": "Allow", text: 1 })));
        let (normal, refused) = (folder.run("normalize before.json"), folder.run("before.json after.json"));
        assert!(normal.status == 0 && is_plain(&normal.stdout), "{normal:?}");
        assert!(refused.status == 2 && is_plain(&refused.stderr) && refused.stderr.lines().count() <= 2, "{refused:?}");
    }
}

#[test]
fn in_markdown_the_input_is_only_ever_code() {
    for text in HOSTILE.iter().filter(|text| text.contains("EVIL")) {
        let comment = hostile_plan(text).run("--format markdown plan.json").stdout;
        let (mut in_block, mut in_code) = (false, 0);
        for event in Parser::new_ext(&comment, Options::all()) {
            match event {
                Event::Start(Tag::CodeBlock(_)) => in_block = true,
                Event::End(TagEnd::CodeBlock) => in_block = false,
                Event::Code(code) => in_code += code.matches("EVIL").count(),
                Event::Text(_) if in_block => {}
                // Letters and hyphens are harmless; any other punctuation is not.
                Event::Text(words) => {
                    assert!(
                        words
                            .split(' ')
                            .all(|word| word.chars().all(|c| c.is_alphabetic() || c == '-') || !word.contains("EVIL")),
                        "{words}"
                    )
                }
                other => assert!(!format!("{other:?}").contains("EVIL"), "{other:?} in {comment}"),
            }
        }
        assert!(in_code > 0 && !in_block, "{comment}");
    }
}

#[test]
fn text_leads_with_the_answer_and_is_coloured_only_when_asked() {
    let folder = Folder::with_pair(&allowing(&["s3:PutObject", "s3:GetObject"]), &allowing(&["s3:GetObject", "s3:*"]));
    let text = folder.run("before.json after.json").stdout;
    assert!(text.starts_with("▲ More access") && !text.contains('\u{1b}'), "{text}");
    let places = ["Now allowed:", "s3:*", "permissions management"].map(|words| text.find(words).expect(&text));
    assert!(places.is_sorted(), "{text}");
    assert!(folder.run("--color always before.json after.json").stdout.starts_with("\u{1b}[1;31m▲ More access"));
    assert!(
        text.contains(" more\n") && !folder.run("--all before.json after.json").stdout.contains(" more\n"),
        "{text}"
    );
}

fn many_actions(count: usize) -> Value {
    let actions: Vec<_> = (0..count).map(|number| format!("example:Action{number}")).collect();
    policy(json!([{ "Effect": "Allow", "Action": actions, "Resource": "*" }]))
}

fn comment_on(changes: &[Value]) -> String {
    let comment = Folder::new().with("plan.json", plan(changes, &[])).run("--format markdown plan.json").stdout;
    assert!(comment.len() < 65_536 && comment.starts_with("### ▲ More access"), "{}", comment.len());
    assert_eq!(comment.matches("<details>").count(), comment.matches("</details>").count());
    comment
}

#[test]
fn a_comment_gives_up_detail_before_subjects_and_says_what_it_cut() {
    let widened = |number: usize, actions| update(&format!("p{number}"), &many_actions(1), &many_actions(actions));
    assert!(!comment_on(&[widened(0, 3)]).contains("Cut to fit"));

    let long = comment_on(&[widened(0, 3000), widened(1, 2)]);
    assert!(
        long.contains("aws_iam_policy.p1") && long.contains("lines of detail") && !long.contains("subject"),
        "{long}"
    );

    let own_change =
        |number| update(&format!("p{number}"), &allowing(&["a:A"]), &allowing(&["a:A", &format!("a:B{number}")]));
    let many = comment_on(&(0..900).map(own_change).collect::<Vec<_>>());
    let left_out = 900 - many.matches("Now allowed:").count();
    assert!(many.contains(&format!("**Cut to fit a comment:** {left_out} subjects (More access)")), "{many}");
}

#[test]
fn a_closed_pipe_keeps_the_status_and_prints_no_error() {
    let folder = Folder::with_pair(&many_actions(1), &many_actions(3000));
    let mut child = folder.command(BINARY).args(["--format", "json", "before.json", "after.json"]).spawn().unwrap();
    drop(child.stdout.take());
    let run = Run::from(child.wait_with_output().unwrap());
    assert_eq!((run.status, run.stderr.as_str()), (1, ""));
}

#[test]
fn a_repeated_part_is_given_once_except_in_plain_json() {
    let changes = ["a", "b"].map(|name| update(name, &allowing(&["s3:GetObject"]), &allowing(&["s3:Get*"])));
    let folder = Folder::new().with("plan.json", plan(&changes, &[]));
    let second = |flags: &str| {
        folder.run(&format!("--format json {flags} plan.json")).report()["subjects"][1]["parts"][0].take()
    };
    let (whole, compact) = (second(""), second("--compact"));
    assert!(whole["statements"].is_array() && whole.get("sameAs").is_none(), "{whole}");
    assert_eq!((&compact["sameAs"]["subject"], compact.get("statements")), (&json!("aws_iam_policy.a"), None));
    for format in ["text", "markdown"] {
        let run = folder.run(&format!("--format {format} plan.json"));
        assert_eq!((run.stdout.matches("arn:aws:s3:::data/*").count(), &*run.stderr), (1, ""), "{}", run.stdout);
        assert!(run.stdout.contains("aws_iam_policy.b"), "{}", run.stdout);
    }
}
