//! Drives the real binary, in a folder of files that each test writes.
#![cfg(test)]

mod accept;
mod docs;
mod forbid;
mod gate;
mod inputs;
mod output;
mod released;
mod sarif;
mod severities;
mod trees;

use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_policy-diff");

struct Folder(TempDir);

#[derive(Debug, PartialEq)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Holds `before.json` and `after.json`.
    fn with_pair(before: &Value, after: &Value) -> Self {
        Self::new().with("before.json", format!("{before:#}")).with("after.json", format!("{after:#}"))
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR").env_remove("POLICY_DIFF_KEY");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `arguments` are split at spaces.
    fn run(&self, arguments: &str) -> Run {
        self.run_with_input(arguments, b"")
    }

    fn run_with_input(&self, arguments: &str, input: &[u8]) -> Run {
        let mut child = self.command(BINARY).args(arguments.split_whitespace()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Run {
    fn report(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:?}"))
    }

    #[track_caller]
    fn assert_refused(&self, message: &str) {
        assert!(self.status == 2 && self.stdout.is_empty() && self.stderr.contains(message), "{self:?}");
    }
}

fn policy(statements: Value) -> Value {
    json!({ "Version": "2012-10-17", "Statement": statements })
}

fn allow(actions: impl Into<Value>, resources: impl Into<Value>) -> Value {
    json!({ "Effect": "Allow", "Action": actions.into(), "Resource": resources.into() })
}

fn trusting(principal: Value) -> Value {
    json!({ "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": principal })
}

fn allowing(actions: &[&str]) -> Value {
    policy(json!([{ "Effect": "Allow", "Action": actions, "Resource": "arn:aws:s3:::data/*" }]))
}

/// One entry of a plan's `resource_changes` or `resource_drift`.
fn update(name: &str, before: &Value, after: &Value) -> Value {
    json!({
        "address": format!("aws_iam_policy.{name}"), "mode": "managed", "type": "aws_iam_policy", "name": name,
        "change": {
            "actions": ["update"],
            "before": { "policy": before.to_string() },
            "after": { "policy": after.to_string() },
            "after_unknown": {},
        },
    })
}

fn plan(changes: &[Value], drift: &[Value]) -> String {
    json!({
        "format_version": "1.2", "terraform_version": "1.11.0", "planned_values": {},
        "resource_changes": changes, "resource_drift": drift,
    })
    .to_string()
}
