//! Files, standard input and options.

use std::fs::File;
use std::io::Write;

use serde_json::{Value, json};

use crate::{BINARY, Folder, Run, allowing, policy};

fn widening() -> Folder {
    Folder::with_pair(&allowing(&["s3:GetObject"]), &allowing(&["s3:GetObject", "s3:PutObject"]))
}

fn trusting(principals: Value) -> Value {
    policy(json!([{ "Effect": "Allow", "Principal": { "AWS": principals }, "Action": "sts:AssumeRole" }]))
}

#[test]
fn the_source_settles_a_plan() {
    let case = concat!(env!("CARGO_MANIFEST_DIR"), "/../policy-diff/tests/samples/plans/deferred-by-a-tag");
    let folder = Folder::new().with("broken/main.tf", "resource {");
    let run = |source: &str, rest: &[&str]| -> crate::Run {
        let mut command = folder.command(crate::BINARY);
        command.args(["--source", source, &format!("{case}/plan.json")]).args(rest).output().unwrap().into()
    };
    let own = format!("{case}/source");
    assert_eq!(run(&own, &[]).status, 0);
    assert!(run(&own, &["/dev/null"]).stderr.contains("give one plan"));
    assert!(run("missing", &[]).stderr.contains("missing: This is not a folder"));
    assert!(run("broken", &[]).stderr.starts_with("error: main.tf:1:"));
}

#[test]
fn standard_input_and_each_encoding_read_as_the_clean_file() {
    let text = format!("{:#}", allowing(&["s3:GetObject", "s3:PutObject"]));
    let marked = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
    // On one line, so that every spelling of the other side differs from it in layout alike.
    let widening = || widening().with("before.json", allowing(&["s3:GetObject"]).to_string());
    let clean = widening().run("before.json after.json");
    assert_eq!(clean.status, 1);
    for bytes in [text.into_bytes(), marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(
            widening().run_with_input("before.json -", &bytes).stdout,
            clean.stdout.replace("after.json:", "line ")
        );
        assert_eq!(widening().with("after.json", bytes).run("before.json after.json"), clean);
    }
}

#[test]
fn bytes_that_are_not_text_are_refused_rather_than_read_alike() {
    let latin1 = |letter: u8| {
        [br#"{"Effect":"Allow","Action":"s3:*","Resource":"arn:aws:s3:::caf"#, &[letter][..], br#""}"#].concat()
    };
    let folder = Folder::new().with("a", latin1(0xE8)).with("b", latin1(0xE9));
    folder.run("a b").assert_refused("a:1:63: This is not valid UTF-8");
}

#[test]
fn dev_null_is_no_policy_and_an_empty_file_is_refused() {
    let folder = widening().with("empty.json", "");
    assert_eq!(folder.run("--format json /dev/null after.json").report()["verdict"], "widened");
    assert_eq!(folder.run("--format json before.json /dev/null").report()["verdict"], "narrowed");
    folder.run("before.json empty.json").assert_refused("empty.json:1:1:");
    folder.run("before.json -").assert_refused("standard input:1:1:");
}

#[test]
fn an_error_names_its_place_and_never_echoes_the_line() {
    let text =
        "{\"Statement\": {\"Effect\": \"Allow\", \"Action\": \"*\",\n  \"Conditon\": {}, \"Resource\": \"hunter2\"}}";
    let folder = widening().with("typo.json", text);
    for arguments in ["before.json typo.json", "typo.json after.json", "normalize typo.json"] {
        let run = folder.run(arguments);
        run.assert_refused("error: typo.json:2:3:");
        assert!(run.stderr.contains("Condition") && !run.stderr.contains("hunter2"), "{run:?}");
    }
}

#[test]
fn misuse_is_refused_by_name() {
    for (arguments, message) in [
        ("before.json missing.json", "missing.json: No such file"),
        ("- -", "Only one side"),
        ("--account 123 before.json after.json", "12 digits"),
        ("--principal AROAEXAMPLE before.json after.json", "AROAEXAMPLE=arn:"),
        ("--format yaml before.json after.json", "markdown"),
        ("", "Usage"),
    ] {
        widening().run(arguments).assert_refused(message);
    }
}

#[test]
fn an_input_over_the_limit_is_refused_without_reading_it_all() {
    let folder = widening();
    File::create(folder.0.path().join("huge")).unwrap().set_len((128 << 20) + 1).unwrap();
    folder.run("huge").assert_refused("128 MiB");

    let mut child = folder.command(BINARY).arg("-").spawn().unwrap();
    let (mut input, mebibyte) = (child.stdin.take().unwrap(), vec![b' '; 1 << 20]);
    let accepted = (0..200).take_while(|_| input.write_all(&mebibyte).is_ok()).count();
    drop(input);
    Run::from(child.wait_with_output().unwrap()).assert_refused("128 MiB");
    assert!(accepted < 130, "{accepted}");
}

#[test]
fn a_mapping_settles_a_unique_id() {
    let (id, arn) = ("AROADBQP57FF2AEXAMPLE", "arn:aws:iam::111122223333:role/ci");
    let folder = Folder::with_pair(&trusting(json!(id)), &trusting(json!(arn)));
    assert_eq!(folder.run("--format json before.json after.json").report()["verdict"], "unknown");
    assert_eq!(folder.run(&format!("--principal {id}={arn} before.json after.json")).status, 0);
}

#[test]
fn the_account_settles_whether_naming_a_role_is_a_stronger_grant() {
    let both = json!(["444455556666", "arn:aws:iam::444455556666:role/ci"]);
    let folder = Folder::with_pair(&trusting(json!("444455556666")), &trusting(both));
    assert_eq!(folder.run("--account 444455556666 before.json after.json").status, 1);
    assert_eq!(folder.run("--account 111122223333 before.json after.json").status, 0);
}

#[test]
fn normalize_gives_one_text_for_two_spellings_and_is_idempotent() {
    let folder =
        Folder::with_pair(&allowing(&["s3:PutObject", "s3:GetObject"]), &allowing(&["s3:GetObject", "s3:PutObject"]));
    let normal = folder.run("normalize before.json");
    assert!(normal.status == 0 && normal.stdout.to_lowercase().contains("s3:getobject"), "{normal:?}");
    assert_eq!(folder.run("normalize after.json"), normal);
    assert_eq!(folder.run_with_input("normalize -", normal.stdout.as_bytes()), normal);
}
