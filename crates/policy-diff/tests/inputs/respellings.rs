//! A sample, as terminals, relays and editors pass it on, gives the clean sample's verdicts.

use policy_diff::Report;

use crate::samples::{self, Sample};
use crate::{changed_values, try_compare, verdicts};

type Respelling = (&'static str, fn(&str) -> String);

fn each_line(text: &str, respell: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| respell(line) + "\n").collect()
}

fn as_atlantis(text: &str) -> String {
    let lines = each_line(text, |line| {
        let (indent, body) = line.split_at(line.len() - line.trim_start().len());
        match body.split_once(' ') {
            Some((sign @ ("+" | "-" | "~"), rest)) => format!("{}{indent} {rest}", sign.replace('~', "!")),
            _ => line.to_owned(),
        }
    });
    format!(
        "Ran Plan for dir: `.` workspace: `default`\n\n<details><summary>Show Output</summary>\n\n```diff\n{lines}```\n\n* :arrow_forward: To **apply** this plan, comment:\n    * `atlantis apply -d .`\n</details>\n"
    )
}

fn coloured(text: &str) -> String {
    each_line(text, |line| {
        line.replacen("~ ", "\u{1B}[33m~\u{1B}[0m\u{1B}[0m ", 1).replacen("+ ", "\u{1B}[32m+\u{1B}[0m ", 1)
            + "\u{1B}[0m"
    })
}

const OF_ANY_FORM: [Respelling; 10] = [
    ("trailing spaces", |text| each_line(text, |line| format!("{line}  "))),
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("byte order mark", |text| format!("\u{FEFF}{text}")),
    ("blank lines around", |text| format!("\n\n{text}\n\n")),
    ("no last line end", |text| text.trim_end().to_owned()),
    ("fenced", |text| format!("```text\n{text}\n```\n")),
    ("fenced below prose", |text| format!("Here is what I get:\n\n```\n{text}\n```\nAny idea?\n")),
    ("prompts", |text| {
        format!("dev@laptop:~/infra$ aws iam get-role \\\n  --role-name app\n{text}\ndev@laptop:~/infra$ ")
    }),
    ("PowerShell prompt", |text| format!("PS C:\\infra> terraform plan\n{text}")),
    ("GitHub Actions", |text| each_line(text, |line| format!("2026-03-01T10:20:30.1234567Z {line}"))),
];

const OF_PLANS: [Respelling; 14] = [
    ("Docker Compose", |text| {
        let announced = format!("Terraform will perform the following actions:\n{text}");
        each_line(&announced, |line| format!("plan-1  | {line}").trim_end().to_owned())
    }),
    ("Atlantis", as_atlantis),
    ("indentation lost", |text| each_line(text, |line| line.trim().to_owned())),
    ("spaces collapsed", |text| each_line(text, |line| line.split_whitespace().collect::<Vec<_>>().join(" "))),
    ("no-break spaces", |text| text.replace("  ", "\u{A0}\u{A0}")),
    ("double spaced", |text| text.replace('\n', "\n\n")),
    ("CR", |text| text.replace('\n', "\r")),
    ("coloured", coloured),
    ("escapes lost", |text| coloured(text).replace('\u{1B}', "")),
    ("quoted", |text| each_line(text, |line| format!("> {line}"))),
    ("gh run view", |text| {
        each_line(text, |line| format!("plan\tRun terraform plan\t2026-03-01T10:20:30.1234567Z {line}"))
    }),
    ("Jenkins", |text| each_line(&coloured(text), |line| format!("[2026-03-01T10:20:30.123Z] {line}"))),
    ("GitLab", |text| each_line(text, |line| format!("2026-03-01T10:20:30.123456Z 01O {line}"))),
    ("Terragrunt", |text| each_line(text, |line| format!("10:20:30.123 STDOUT [prod/iam] terraform: {line}"))),
];

/// An unknown is named after its line, which a respelling moves.
fn known_values(report: &Report) -> Vec<&str> {
    changed_values(report).into_iter().filter(|value| !value.contains(", line ")).collect()
}

fn check(samples: Vec<Sample>, respellings: &[Respelling]) {
    let mut faults = Vec::new();
    for Sample { name, before, after, .. } in samples {
        let Ok(clean) = try_compare(&before, after.as_deref()) else { continue };
        for (how, respell) in respellings {
            match try_compare(&respell(&before), after.as_deref()) {
                Ok(report)
                    if (verdicts(&report), known_values(&report)) == (verdicts(&clean), known_values(&clean)) => {}
                Ok(report) => faults.push(format!("{name}, {how}: {:?}", verdicts(&report))),
                Err(error) => faults.push(format!("{name}, {how}: {error}")),
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn any_form_survives_its_surroundings() {
    check(samples::all(), &OF_ANY_FORM);
}

#[test]
fn plan_text_survives_its_relays() {
    check(samples::plan_texts(), &OF_PLANS);
}
