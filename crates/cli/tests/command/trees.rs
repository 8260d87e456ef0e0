//! Folders on disk, and the revisions of a repository.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use crate::{BINARY, Folder, Run};

const POLICY: &str = "aws_iam_policy.app";

fn granting(action: &str) -> String {
    let policy = format!(r#"{{ Statement = [{{ Effect = "Allow", Action = "{action}", Resource = "*" }}] }}"#);
    format!("resource \"aws_iam_policy\" \"app\" {{\n  policy = jsonencode({policy})\n}}\n")
}

impl Folder {
    fn link(self, name: &str, target: &str) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&path);
        symlink(target, path).unwrap();
        self
    }

    /// With no configuration but the repository's. `arguments` are split at spaces.
    fn run_in(&self, folder: &str, program: &str, arguments: &str) -> Run {
        let mut command = self.command(program);
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_")) {
            command.env_remove(name);
        }
        command.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]);
        command.env("GIT_CEILING_DIRECTORIES", self.0.path().parent().unwrap());
        command.current_dir(self.0.path().join(folder)).args(arguments.split_whitespace()).output().unwrap().into()
    }

    #[track_caller]
    fn git(self, arguments: &str) -> Self {
        let run = self.run_in("", "git", &format!("-c user.name=test -c user.email=test@example.com {arguments}"));
        assert_eq!(run.status, 0, "{run:?}");
        self
    }

    fn commit(self) -> Self {
        self.git("add --all").git("commit -qm next")
    }

    /// Each subject's id and verdict.
    #[track_caller]
    fn subjects(&self, folder: &str, arguments: &str) -> Vec<String> {
        let report = self.run_in(folder, BINARY, &format!("--format json {arguments}")).report();
        let line =
            |own: &serde_json::Value| format!("{} {}", own["id"].as_str().unwrap(), own["verdict"].as_str().unwrap());
        report["subjects"].as_array().unwrap().iter().map(line).collect()
    }
}

fn repository() -> Folder {
    Folder::new().git("init -q -b main").with("app/main.tf", granting("s3:GetObject")).commit()
}

fn only(id: &str, verdict: &str) -> Vec<String> {
    vec![format!("{id} {verdict}")]
}

#[test]
fn folders_compare_with_each_other_and_with_no_policy() {
    let folder = Folder::new().with("a/iam/main.tf", granting("s3:GetObject")).with("b/iam/main.tf", granting("s3:*"));
    assert_eq!(folder.subjects("", "a b/"), only(POLICY, "widened"));
    assert_eq!(folder.subjects("", "a /dev/null"), only(POLICY, "narrowed"));
    assert_eq!(folder.subjects("", "b a/iam/main.tf"), only(POLICY, "narrowed"));
    let report = folder.run("--format json a b").report();
    assert_eq!(report["subjects"][0]["parts"][0]["changes"][0]["location"]["file"], "iam/main.tf");
    folder.run("a").assert_refused("nothing to compare it with");
    folder.run("normalize a").assert_refused("folder");
}

#[test]
fn a_change_with_no_iam_exits_zero_and_bad_bytes_matter_only_in_source() {
    let folder = Folder::new().with("a/logo.png", [0xFF, 0]).with("b/logo.png", [0xFE, 0]);
    let folder = folder.with("b/node_modules/x/main.tf", granting("*")).with("b/.git/main.tf", granting("*"));
    let folder = folder.with("a/old/main.tf", b"# \xFF").with("b/old/main.tf", b"# \xFF");
    let run = folder.run("a b");
    assert!(run.status == 0 && run.stdout.starts_with("= No policy changes in these files"), "{run:?}");
    let folder = folder.with("b/old/main.tf", b"\n# \xFE");
    assert_eq!(folder.subjects("", "a b"), only("old/main.tf", "unknown"));
}

#[test]
fn links_are_followed_inside_a_folder_and_never_out_of_it() {
    let side = |folder: Folder, name: &str, action| {
        folder
            .with(&format!("{name}/shared/iam.txt"), granting(action))
            .link(&format!("{name}/common"), "shared")
            .link(&format!("{name}/app/iam.tf"), "../common/iam.txt")
            .link(&format!("{name}/app/up"), "..")
            .link(&format!("{name}/app/loop.tf"), "loop.tf")
            .link(&format!("{name}/app/outside.tf"), "../../outside.tf")
    };
    let folder =
        side(side(Folder::new(), "a", "s3:GetObject"), "b", "s3:*").with("outside.tf", granting("iam:Outside"));
    assert_eq!(folder.subjects("", "a b")[0], format!("{POLICY} widened"));
    let absolute = folder.0.path().join("outside.tf");
    let folder = folder.link("b/app/outside.tf", absolute.to_str().unwrap());
    assert!(folder.subjects("", "a b").contains(&"app/outside.tf unknown".into()));
    assert!(!folder.run("/dev/null b").stdout.contains("iam:Outside"));
}

#[test]
fn one_revision_is_compared_with_the_working_tree() {
    let folder = repository().with(".gitignore", "ignored/\n").with("ignored/main.tf", granting("*"));
    assert_eq!(folder.run_in("", BINARY, "--git main").status, 0);
    let folder = folder.with("app/main.tf", granting("s3:GetObject").replace('\n', "\r\n"));
    assert_eq!(folder.run_in("", BINARY, "--git main").status, 0);
    let folder = folder.with("new/main.tf", granting("sqs:*"));
    assert_eq!(folder.subjects("app", "--git main"), only(POLICY, "widened"));
    fs::remove_dir_all(folder.0.path().join("app")).unwrap();
    assert_eq!(folder.subjects("", "--git HEAD app"), only(POLICY, "narrowed"));
}

#[test]
fn three_dots_start_from_the_merge_base_also_in_a_bare_repository() {
    let folder = repository().git("switch -qc topic").with("new/main.tf", granting("sqs:*")).commit();
    let folder =
        folder.git("switch -q main").with("app/main.tf", granting("s3:*")).commit().git("clone -q --bare . bare");
    for place in ["", "app", "bare"] {
        assert_eq!(folder.subjects(place, "--git main...topic"), only(POLICY, "widened"));
        assert_eq!(folder.subjects(place, "--git main..topic").len(), 2);
        assert_eq!(folder.subjects(place, "--git HEAD~.."), only(POLICY, "widened"));
    }
    assert_eq!(folder.subjects("bare", "--git main..topic app"), only(POLICY, "narrowed"));
    folder.run_in("bare", BINARY, "--git main").assert_refused("no working tree");
}

#[test]
fn a_path_is_from_the_current_directory_and_what_it_uses_may_be_anywhere() {
    let call = "module \"app\" {\n  source = \"../../app\"\n}\n";
    let folder = repository().with("envs/dev/main.tf", call).with("envs/prod/main.tf", call).commit();
    let folder = folder.with("app/main.tf", granting("s3:*"));
    assert_eq!(folder.subjects("envs", "--git main").len(), 2);
    for (place, path) in [("envs", "prod/"), ("envs/prod", "."), ("app", "../envs/dev")] {
        assert_eq!(
            folder.subjects(place, &format!("--git main {path}")),
            only("module.app.aws_iam_policy.app", "widened")
        );
    }
    folder.run_in("envs", BINARY, "--git main app").assert_refused("\"envs/app\"");
    folder.run_in("envs", BINARY, "--git main ../..").assert_refused("outside the repository");
}

#[test]
fn each_failure_of_git_names_its_cause() {
    let folder =
        repository().git("switch -qc topic").with("a", "").commit().git("switch -q main").with("b", "").commit();
    for revisions in ["--git nope", "--git main..nope", "--git=--output=x"] {
        folder.run_in("", BINARY, revisions).assert_refused("has no revision");
    }
    let clone = format!("clone -q --depth 1 --no-single-branch file://{} shallow", folder.0.path().display());
    let folder = folder.git(&clone);
    folder.run_in("shallow", BINARY, "--git main...origin/topic").assert_refused("shallow clone");
    Folder::new().run_in("", BINARY, "--git main").assert_refused("git: ");
    let without_git: Run =
        folder.command(BINARY).env("PATH", "/nonexistent").args(["--git", "main"]).output().unwrap().into();
    without_git.assert_refused("needs git");
}

#[test]
fn no_program_that_the_repository_names_is_run() {
    let programs = ["filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.external", "core.fsmonitor"];
    let folder =
        repository().with(".gitattributes", "* filter=x diff=x\n").commit().with("app/main.tf", granting("s3:*"));
    let marker = folder.0.path().join("ran");
    let settings = programs.map(|name| {
        let (section, key) = name.rsplit_once('.').unwrap();
        format!("[{section}]\n{key} = \"touch {}; cat\"\n", marker.display())
    });
    let config = fs::read_to_string(folder.0.path().join(".git/config")).unwrap() + &settings.concat();
    let folder = folder.with(".git/config", config);
    assert_eq!(folder.subjects("", "--git main"), only(POLICY, "widened"));
    assert!(folder.subjects("", "--git main~...main").is_empty() && !marker.exists());
}

#[test]
fn links_and_submodules_of_a_revision_are_followed_or_unknown() {
    let call = "module \"lib\" {\n  source = \"../vendor/lib/role\"\n}\n";
    let folder = repository().link("other/main.tf", "../app/main.tf").with("top/main.tf", call).commit();
    let folder = folder.with("app/main.tf", granting("s3:*")).commit();
    assert_eq!(folder.subjects("", "--git HEAD~..HEAD other"), only(POLICY, "widened"));
    let point = |folder: Folder, digit: &str| {
        let add = |path| format!("--cacheinfo 160000,{},{path}", digit.repeat(40));
        folder.git(&format!("update-index --add {} {}", add("vendor/lib"), add("theme"))).git("commit -qm next")
    };
    let folder = point(point(folder, "1"), "2");
    assert_eq!(folder.subjects("", "--git HEAD~..HEAD"), only("vendor/lib", "unknown"));
    assert_eq!(folder.subjects("", "--git HEAD~..HEAD top"), only("vendor/lib", "unknown"));
}

#[test]
fn the_installed_modules_of_the_working_tree_serve_both_sides() {
    let call = "module \"app\" {\n  source = \"acme/role/aws\"\n  action = \"s3:GetObject\"\n}\n";
    let manifest = r#"{"Modules": [{"Key": "app", "Source": "acme/role/aws", "Version": "1.0.0", "Dir": ".terraform/modules/app"}]}"#;
    let folder = repository().with("app/main.tf", call).with(".gitignore", ".terraform\n").commit();
    let folder = folder
        .with("app/.terraform/modules/modules.json", manifest)
        .with("app/.terraform/modules/app/main.tf", granting("${var.action}") + "variable \"action\" {}\n")
        .with("app/main.tf", call.replace("GetObject", "*"));
    assert_eq!(folder.subjects("", "--git main"), only("module.app.aws_iam_policy.app", "widened"));
}

#[cfg(unix)]
#[test]
fn folders_that_link_to_each_other_are_listed_through_each_link_once() {
    let mut folder = Folder::new();
    for side in ["a", "b"] {
        folder = folder.with(&format!("{side}/one/x.txt"), side).with(&format!("{side}/two/y.txt"), "");
        for at in 0..5 {
            folder = folder.link(&format!("{side}/one/l{at}"), "../two").link(&format!("{side}/two/l{at}"), "../one");
        }
    }
    let run = folder.run("a b");
    assert!(run.stdout.contains("6 changed files hold no IAM"), "{run:?}");
}

#[test]
fn a_binary_is_no_source_whatever_its_name() {
    let folder =
        Folder::new().with("a/bin/terraform-docs", b"\xC3\x00\x01").with("b/bin/terraform-docs", b"\xC3\x00\x02");
    assert_eq!(folder.run("a b --fail-on more-access").status, 0);
}
