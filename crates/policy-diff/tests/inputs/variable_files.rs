//! Files that set a root module's variables.

use policy_diff::Verdict::{Equivalent, Unknown, Widened};

use crate::roots::{BACKEND, POLICY, granting, reading};
use crate::tree::{Tree, places};
use crate::{as_json, verdicts};

fn switched() -> String {
    granting(r#"var.debug ? "*" : "s3:GetObject""#) + "variable \"debug\" {}\nvariable \"size\" {}\n"
}

#[test]
fn what_an_unchanged_file_sets_may_take_any_value() {
    let tree = Tree::of("main.tf", reading() + "variable \"debug\" {}\n").with("terraform.tfvars", "debug = false\n");
    let report = tree.to(&tree.with("main.tf", switched()));
    assert_eq!(verdicts(&report), [(POLICY, Widened)]);
    assert_eq!(report.subjects[0].parts[0].when.as_deref(), Some("var.debug is true"));
}

#[test]
fn a_variable_that_an_edit_fixes_is_also_tried_with_each_file_that_sets_it() {
    let source = |actions, default| granting(actions) + &format!("variable \"env\" {{ default = \"{default}\" }}\n");
    let wider = r#"var.env == "prod" ? "*" : "s3:GetObject""#;
    let tree = Tree::of("main.tf", source("\"s3:GetObject\"", "dev")).with("envs/prod.tfvars", "env = \"prod\"\n");
    assert_eq!(verdicts(&tree.to(&tree.with("main.tf", source(wider, "test")))), [(POLICY, Widened)]);
    let after = tree.with("main.tf", source(wider, "dev")).with("terraform.tfvars", "env = \"test\"\n");
    assert_eq!(verdicts(&tree.to(&after)), [(POLICY, Widened)]);
}

#[test]
fn a_shared_file_goes_to_the_roots_that_use_what_changed() {
    for path in ["common.tfvars", "terraform.tfvars", "envs/prod.tfvars"] {
        let tree = Tree::of("app/main.tf", switched())
            .with("versions.tf", BACKEND.to_owned() + "variable \"region\" {}\nlocals { a = var.region }\n")
            .with("envs/x.tf", "variable \"debug\" {}\n")
            .with(path, "region = \"a\"\ndebug = false\n");
        assert_eq!(verdicts(&tree.edit(path, "false", "true")), [(POLICY, Widened)], "{path}");
        assert_eq!(verdicts(&tree.edit(path, "\"a\"", "\"b\"")), [], "{path}");
    }
}

#[test]
fn a_value_that_its_own_root_no_longer_uses_is_not_given_to_another() {
    let tree = Tree::of("prod/main.tf", switched())
        .with("dev/main.tf", "variable \"size\" {}\nlocals { a = var.size }\n")
        .with("dev/terraform.tfvars", "size = 1\ndebug = false\n");
    assert_eq!(verdicts(&tree.edit("dev/terraform.tfvars", "false", "true")), []);
}

#[test]
fn json_whose_keys_a_root_uses_is_a_file_of_variables() {
    let tree = Tree::of("main.tf", switched())
        .with("vars/prod.json", r#"{"debug": false}"#)
        .with("tsconfig.json", r#"{"debug": false, "strict": true, "target": "es2022"}"#);
    assert_eq!(verdicts(&tree.edit("vars/prod.json", "false", "true")), [(POLICY, Widened)]);
    assert_eq!(verdicts(&tree.edit("tsconfig.json", "false", "true")), []);
}

#[test]
fn terragrunts_inputs_are_judged_with_a_module_in_the_tree() {
    let path = "live/prod/terragrunt.hcl";
    for source in ["../../modules//app", "${get_repo_root()}/modules/app"] {
        let inputs = "inputs = {\n  debug = false\n  size = 1\n  admin = \"ann\"\n}\n";
        let text = format!("terraform {{\n  source = \"{source}\"\n}}\nlocals {{\n  on = 0\n}}\n{inputs}");
        let tree = Tree::of("modules/app/main.tf", switched()).with(path, text);
        assert_eq!(verdicts(&tree.edit(path, "false", "true")), [(POLICY, Widened)]);
        assert_eq!(verdicts(&tree.edit(path, "size = 1", "size = 2")), []);
        assert_eq!(verdicts(&tree.edit(path, "ann", "bob")), []);
        let other = tree.with("modules/bucket/main.tf", BACKEND);
        assert_eq!(verdicts(&other.edited(path, "app", "bucket").to(&other)), [(path, Unknown)]);
        assert_eq!(verdicts(&Tree::of("modules/app/main.tf", switched()).to(&tree)), [(path, Unknown)]);
        let worked_out = tree.edited(path, "false", "local.on > 0");
        assert!(verdicts(&worked_out.edit(path, "on = 0", "on = 1")).contains(&(POLICY, Unknown)));
    }
}

#[test]
fn without_its_module_only_a_setting_about_access_is_unknown() {
    let lists = "  size = 1\n  readers = [\n    \"ann\",\n  ]\n  admins = [\n    \"bob\",\n  ]\n";
    for (path, text) in [("a.tfvars", lists.to_owned()), ("terragrunt.hcl", format!("inputs = {{\n{lists}}}\n"))] {
        let tree = Tree::of(path, text);
        assert_eq!(tree.edit(path, "1", "2").verdict, Equivalent);
        let swapped = tree.edited(path, "ann", "x_").edited(path, "bob", "ann").edited(path, "x_", "bob");
        let report = tree.to(&swapped);
        assert_eq!(verdicts(&report), [(path, Unknown)]);
        assert!(!as_json(&report).contains("Correct the file"));
    }
    let remote =
        Tree::of("terragrunt.hcl", "terraform {\n  source = \"tfr:///x/iam/aws\"\n}\ninputs = {\n  on = 1\n}\n");
    assert_eq!(remote.edit("terragrunt.hcl", "1", "2").verdict, Unknown);
}

#[test]
fn nothing_is_quoted_from_a_file_of_variables_that_stops_parsing() {
    for secret in ["arn:aws:s3:::hunter", "MyAction!hunter", "s3:GetHunter"] {
        let tree = Tree::of("main.tf", granting("var.a") + "variable \"a\" { sensitive = true }\n")
            .with("terraform.tfvars", format!("a = \"{secret}1\"\n"));
        let report = tree.edit("terraform.tfvars", "1\"", "2\"\n{");
        assert_eq!(verdicts(&report), [("terraform.tfvars", Unknown)]);
        assert!(!as_json(&report).contains("unter"), "{secret}");
    }
}

#[test]
fn a_change_is_located_at_the_flag_or_the_short_piece_that_was_edited() {
    let flag = Tree::of("main.tf", switched()).with("terraform.tfvars", "size = 1\ndebug = false\n");
    assert_eq!(places(&flag.edit("terraform.tfvars", "false", "true")), [("terraform.tfvars", 2)]);
    let piece =
        Tree::of("main.tf", granting(r#""s3:${local.verb}""#)).with("a.tf", "locals {\n  verb = \"GetObject\"\n}\n");
    assert_eq!(places(&piece.edit("a.tf", "GetObject", "*")), [("a.tf", 2)]);
}
