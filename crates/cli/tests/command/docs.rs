//! The examples in docs/command.md, with stand-ins for `terraform` and `gh`.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::{BINARY, Folder, Run, allowing, plan, update};

const DOCS: &str = include_str!("../../../../docs/command.md");

fn blocks(language: &str) -> Vec<&'static str> {
    DOCS.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// A pair, a saved plan and an uncommitted edit, each of which adds `s3:PutObject`.
fn project() -> Folder {
    let (before, after) = (allowing(&["s3:GetObject"]), allowing(&["s3:GetObject", "s3:PutObject"]));
    let folder = Folder::with_pair(&before, &after)
        .with("tfplan", plan(&[update("uploads", &before, &after)], &[]))
        .with("terraform", "#!/bin/sh\ncat \"$3\"\n")
        .with("gh", "#!/bin/sh\ncat \"$5\"\n");
    for program in ["terraform", "gh"] {
        fs::set_permissions(folder.0.path().join(program), fs::Permissions::from_mode(0o755)).unwrap();
    }
    symlink(BINARY, folder.0.path().join("policy-diff")).unwrap();
    let commit = "git init -q; cp before.json policy.json; git add policy.json
        git -c user.name=test -c user.email=test@example.com commit -qm start; cp after.json policy.json";
    assert_eq!(shell(&folder, commit).status, 0);
    folder
}

fn shell(folder: &Folder, script: &str) -> Run {
    let path = format!("{}:{}", folder.0.path().display(), std::env::var("PATH").unwrap());
    let mut command = folder.command("bash");
    // Under a git hook, these would point the commands at the repository being tested.
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_")) {
        command.env_remove(name);
    }
    command.envs([("PATH", path.as_str()), ("GIT_CONFIG_GLOBAL", "/dev/null"), ("PLANFILE", "tfplan"), ("PR", "1")]);
    command.args(["-eo", "pipefail", "-c", script]).output().unwrap().into()
}

#[test]
fn each_shell_line_runs() {
    let folder = project();
    let lines: Vec<_> = blocks("sh").into_iter().flat_map(str::lines).collect();
    assert!(lines.len() >= 9);
    for line in lines {
        let expected = match line.split(' ').nth(1) {
            Some("normalize") => "Statement",
            Some("data") => "MIT License",
            Some("config") => "",
            _ => "More access",
        };
        let run = shell(&folder, line);
        assert!(run.status < 2 && run.stderr.is_empty() && run.stdout.contains(expected), "{line}: {run:?}");
    }
}

#[test]
fn git_compares_a_new_file_against_no_policy() {
    let script = "git add after.json; git difftool --no-prompt --extcmd policy-diff HEAD -- after.json";
    assert!(shell(&project(), script).stdout.starts_with("▲ More access"));
}

#[test]
fn the_workflow_steps_report_and_only_the_gate_fails() {
    let scripts: Vec<_> = blocks("yaml").into_iter().map(|block| block.split_once("run: |\n").unwrap().1).collect();
    let [actions, atlantis] = [0, 1].map(|index| shell(&project(), scripts[index]));
    assert!(actions.status == 1 && actions.stdout.starts_with("### ▲ More access"), "{actions:?}");
    assert!(atlantis.status == 0 && atlantis.stdout.starts_with("▲ More access"), "{atlantis:?}");
    assert_eq!(shell(&project().with("tfplan", ""), scripts[0]).status, 2);
}

#[test]
fn every_option_is_documented() {
    let help = Folder::new().run("--help").stdout;
    let options: Vec<_> = help.split_whitespace().filter(|word| word.starts_with("--")).collect();
    assert!(options.contains(&"--fail-on"));
    for option in options {
        assert!(DOCS.contains(&format!("`{}", option.trim_end_matches([')', ',']))), "{option}");
    }
}
