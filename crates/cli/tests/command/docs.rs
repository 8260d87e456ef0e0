//! The examples in the docs. The `console` blocks of each page run as one session, and must show what they print;
//! `UPDATE_DOCS=1` rewrites them. The recipes in command.md and gate.md run with stand-ins for `terraform` and `gh`.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use crate::{BINARY, Folder, Run, allow, allowing, plan, policy, update};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

const DOCS: &str = include_str!("../../../../docs/command.md");

const GATE: &str = include_str!("../../../../docs/gate.md");

fn blocks(docs: &'static str, language: &str) -> Vec<&'static str> {
    docs.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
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
    command.envs([("SHOWFILE", "show.json"), ("ROOT", ROOT)]).env("TMPDIR", folder.0.path());
    command.args(["-eo", "pipefail", "-c", script]).output().unwrap().into()
}

#[test]
fn each_shell_line_runs() {
    let folder = project();
    let lines: Vec<_> = blocks(DOCS, "sh").into_iter().flat_map(str::lines).collect();
    assert!(lines.len() >= 9);
    for line in lines {
        let expected = match line.split(' ').nth(1) {
            Some("normalize") => "Statement",
            Some("data") => "MIT License",
            Some("completions") => "--allow-unknown",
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

/// A plan, as `terraform` and as Atlantis show it, that allows these actions on every resource.
fn planned(actions: &[&str]) -> Folder {
    let plan = plan(&[update("uploads", &policy(allow("s3:GetObject", "*")), &policy(allow(actions, "*")))], &[]);
    project().with("tfplan", &plan).with("show.json", plan).with("main.tf", "locals {}")
}

fn recipe(index: usize) -> &'static str {
    blocks(GATE, "yaml").into_iter().filter_map(|block| block.split_once("run: |\n")).nth(index).unwrap().1
}

#[test]
fn the_actions_recipe_has_the_gates_status_whether_or_not_the_comment_is_posted() {
    for (actions, status) in [(&["s3:GetObject"], 0), (&["s3:Get*"], 0), (&["*"], 1)] {
        let posted = shell(&planned(actions), recipe(0));
        assert!(posted.status == status && posted.stdout.starts_with("### "), "{posted:?}");
        assert_eq!(shell(&planned(actions).with("gh", "#!/bin/sh\nexit 4\n"), recipe(0)).status, status);
    }
    assert_eq!(shell(&project().with("tfplan", ""), recipe(0)).status, 2);
}

#[test]
fn the_atlantis_recipe_leaves_no_plan_to_apply_unless_the_gate_passes() {
    for (folder, passes) in
        [(planned(&["s3:Get*"]), true), (planned(&["*"]), false), (planned(&["*"]).with("show.json", ""), false)]
    {
        let run = shell(&folder, recipe(1));
        assert_eq!((run.status == 0, folder.0.path().join("tfplan").exists()), (passes, passes), "{run:?}");
    }
}

/// The page, with what each `$` line of its `console` blocks prints now. A `cd` starts from the repository's root.
fn with_real_output(page: &str) -> String {
    let mut in_console = false;
    // Each line but the old output, and its command if it has one.
    let lines: Vec<_> = page
        .lines()
        .filter_map(|line| {
            if line.starts_with("```") {
                in_console = line == "```console";
            } else if in_console {
                return line.strip_prefix("$ ").map(|command| (line, Some(command)));
            }
            Some((line, None))
        })
        .collect();

    let mut script = String::from("set +e +o pipefail; exec 2>&1; cd \"$ROOT\"\n");
    for command in lines.iter().filter_map(|(_, command)| *command) {
        let start = if command.starts_with("cd ") { "cd \"$ROOT\"; " } else { "" };
        // A NUL ends each command's output, and its status is kept for the next.
        script.extend([start, command, "\nstatus=$?; printf '\\0'; (exit $status)\n"]);
    }
    let folder = Folder::new();
    symlink(BINARY, folder.0.path().join("policy-diff")).unwrap();
    let session = shell(&folder, &script).stdout;

    let mut outputs = session.split('\0');
    let mut text = String::new();
    for (line, command) in lines {
        let output = if command.is_some() { outputs.next().expect(line) } else { "" };
        text.extend([line, "\n"]);
        text.extend(output.lines().flat_map(|line| [line.trim_end(), "\n"]));
    }
    text
}

#[test]
fn each_console_block_shows_what_it_prints() {
    let mut checked = Vec::new();
    for entry in fs::read_dir(Path::new(ROOT).join("docs")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "md") {
            continue;
        }
        let page = fs::read_to_string(&path).unwrap();
        if !page.contains("```console\n") {
            continue;
        }
        let real = with_real_output(&page);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, real).unwrap();
        } else {
            let difference = page.lines().zip(real.lines()).find(|(shown, printed)| shown != printed);
            assert!(page == real, "{}: {difference:#?}. UPDATE_DOCS=1 rewrites the output.", path.display());
        }
        checked.push(path);
    }
    for task in ["settle.md", "review.md", "gate.md", "embedding.md"] {
        assert!(checked.iter().any(|path| path.ends_with(task)), "{task} has no example");
    }
}

#[test]
fn stale_output_in_a_console_block_is_replaced() {
    let page = |status| format!("Text\n```console\n$ false\n$ echo $?\n{status}\n```\n$ not run\n");
    assert_eq!(with_real_output(&page(0)), page(1));
}

/// Rewritten output could otherwise contradict the text around it.
#[test]
fn the_page_on_gates_accepts_the_change_that_it_stopped() {
    assert!(blocks(GATE, "console").iter().any(|block| block.ends_with("1 change accepted\n")));
}

#[test]
fn bash_completes_a_gate() {
    let script = "source <(policy-diff completions bash); COMP_WORDS=(policy-diff --fail-on h); COMP_CWORD=2
        \"$(complete -p policy-diff | grep -o '_policy[^ ]*')\" policy-diff h --fail-on; echo \"${COMPREPLY[@]}\"";
    assert_eq!(shell(&project(), script).stdout, "high\n");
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
