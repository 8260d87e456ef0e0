//! Which folders of Terraform source are compared, and with what.

use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use policy_diff::{Contents, Data, Request, Review};

use crate::tree::{Tree, doubt, places};
use crate::{block, changed_values, verdicts};

pub const POLICY: &str = "aws_iam_role_policy.app";
pub const BACKEND: &str = "terraform {\n  backend \"s3\" {}\n}\n";

/// `actions` is an expression.
pub fn granting(actions: &str) -> String {
    let statement = format!(r#"{{ Effect = "Allow", Resource = "*", Action = {actions} }}"#);
    block(
        "aws_iam_role_policy",
        "app",
        &format!("role = \"app\"\npolicy = jsonencode({{ Statement = [{statement}] }})"),
    )
}

pub fn reading() -> String {
    granting(r#"["s3:GetObject"]"#)
}

pub fn calling(source: &str) -> String {
    format!("module \"app\" {{\n  source = \"{source}\"\n}}\n")
}

fn widened(tree: &Tree, path: &str) -> Tree {
    tree.edited(path, "s3:GetObject", "s3:*")
}

#[test]
fn ids_name_their_root_only_when_several_changed() {
    let before = Tree::of("dev/main.tf", reading()).with("prod/main.tf", reading());
    let one = widened(&before, "prod/main.tf");
    assert_eq!(verdicts(&before.to(&one)), [(POLICY, Widened)]);
    assert!(places(&before.to(&one)).contains(&("prod/main.tf", 3)));
    let both = before.to(&widened(&one, "dev/main.tf"));
    assert_eq!(
        verdicts(&both),
        [("dev: aws_iam_role_policy.app", Widened), ("prod: aws_iam_role_policy.app", Widened)]
    );
}

#[test]
fn a_grant_that_goes_from_one_root_to_another_is_no_move() {
    let sides = |dev, prod| Tree::of("dev/main.tf", granting(dev)).with("prod/main.tf", granting(prod));
    let (few, many) = (r#"["s3:GetObject"]"#, r#"["s3:GetObject", "s3:PutObject"]"#);
    let report = sides(many, few).to(&sides(few, many));
    assert_eq!(
        verdicts(&report),
        [("dev: aws_iam_role_policy.app", Narrowed), ("prod: aws_iam_role_policy.app", Widened)]
    );
}

#[test]
fn a_root_on_one_side_is_added_or_removed_and_a_renamed_one_pairs() {
    let (empty, one) = (Tree::of("README.md", "Hello"), Tree::of("old/main.tf", reading()));
    assert_eq!((empty.to(&one).verdict, one.to(&empty).verdict), (Widened, Narrowed));
    let renamed = one.to(&one.moved("old", "new"));
    assert!(renamed.subjects.is_empty() && renamed.notes[0].contains("rename"), "{renamed:?}");
    let long = one.with("old/versions.tf", BACKEND).with(
        "old/s3.tf",
        block("aws_s3_bucket", "logs_of_the_application", "bucket = \"the-logs-of-the-application-in-production\""),
    );
    assert_eq!(verdicts(&long.to(&widened(&long, "old/main.tf").moved("old", "new"))), [(POLICY, Widened)]);
    let copied = one.to(&one.moved("old", "a").with("b/main.tf", reading()));
    assert_eq!(copied.verdict, Mixed);
}

#[test]
fn a_module_is_judged_through_its_callers_and_examples_do_not_count() {
    let library = Tree::of("modules/app/main.tf", reading())
        .with("examples/basic/main.tf", calling("../../modules/app"))
        .with("test/main.tf", calling("../modules/app"));
    let report = |tree: &Tree| tree.to(&widened(tree, "modules/app/main.tf"));
    assert_eq!(verdicts(&report(&library)), [(POLICY, Widened)]);
    let used = library.with("prod/main.tf", calling("../modules/app"));
    let ids = ["prod: module.app.aws_iam_role_policy.app", "test: module.app.aws_iam_role_policy.app"];
    assert_eq!(verdicts(&report(&used)), ids.map(|id| (id, Widened)));
    let own = library.with("examples/basic/iam.tf", reading());
    assert_eq!(verdicts(&library.to(&own)), [(POLICY, Widened)]);
}

#[test]
fn a_called_folder_with_a_backend_is_a_root_too() {
    let tree = Tree::of("base/main.tf", reading() + BACKEND).with("top/main.tf", calling("../base"));
    assert_eq!(tree.to(&widened(&tree, "base/main.tf")).subjects.len(), 2);
}

#[test]
fn a_new_module_is_judged_only_through_its_new_caller() {
    let before = Tree::of("main.tf", BACKEND);
    let after = before.with("app.tf", calling("./modules/app")).with("modules/app/main.tf", reading());
    assert_eq!(verdicts(&before.to(&after)), [("module.app.aws_iam_role_policy.app", Widened)]);
}

#[test]
fn modules_that_only_call_each_other_are_still_judged() {
    let tree = Tree::of("a/main.tf", reading() + &calling("../b")).with("b/main.tf", calling("../a"));
    assert_ne!(tree.to(&widened(&tree, "a/main.tf")).verdict, Equivalent);
}

#[test]
fn a_broken_file_is_unknown_and_the_rest_is_judged() {
    let before = Tree::of("iam.tf", reading()).with("other.tf", "locals {\n  a = 1\n}\n");
    let broken = before.edited("other.tf", "a = 1", "a = = 1");
    assert!(doubt(&before.to(&broken)).starts_with("other.tf:2:"));
    assert_eq!(verdicts(&before.to(&widened(&broken, "iam.tf"))), [(POLICY, Widened), ("other.tf", Unknown)]);
    let (before, broken) = [before, broken].map(|tree| tree.moved("", "app/").with("main.tf", calling("./app"))).into();
    let report = before.to(&widened(&broken, "app/iam.tf"));
    assert_eq!(verdicts(&report), [("app/other.tf", Unknown), ("module.app.aws_iam_role_policy.app", Widened)]);
}

#[test]
fn an_unchanged_broken_file_elsewhere_costs_nothing() {
    let tree = Tree::of("app/main.tf", reading()).with("old/main.tf", "resource {{").with("old/t.yaml", "Resources: [");
    assert_eq!(verdicts(&tree.to(&widened(&tree, "app/main.tf"))), [(POLICY, Widened)]);
    let caller = tree.with("old/main.tf", calling("../app") + "resource {{");
    assert_eq!(verdicts(&caller.to(&widened(&caller, "app/main.tf"))), [(POLICY, Widened)]);
}

#[test]
fn a_file_of_variables_is_judged_with_its_root() {
    let root = granting("var.actions") + "variable \"actions\" {}\n";
    for path in ["app/terraform.tfvars", "app/prod.tfvars", "app/env/prod.tfvars", "vars/prod/terraform.tfvars"] {
        let tree =
            Tree::of("app/main.tf", &root).with("net/main.tf", BACKEND).with(path, "actions = [\"s3:GetObject\"]\n");
        let report = tree.to(&widened(&tree, path));
        assert_eq!(verdicts(&report), [(POLICY, Widened)], "{path}");
        assert_eq!(verdicts(&tree.edit(path, "]", "")), [(path, Unknown)]);
    }
}

#[test]
fn a_file_of_variables_without_a_root_is_unknown_if_it_speaks_of_access() {
    let tree = Tree::of("a.tfvars", "admin_users = [\"ann\"]\n").with("b.tfvars", "size = 1\n");
    assert_eq!(verdicts(&tree.edit("a.tfvars", "ann", "bob")), [("a.tfvars", Unknown)]);
    assert_eq!(tree.edit("b.tfvars", "1", "2").verdict, Equivalent);
}

#[test]
fn a_policy_file_is_judged_through_the_root_that_reads_it() {
    let reads = block("aws_iam_policy", "app", "policy = file(\"${path.module}/../policies/app.json\")");
    let tree = Tree::of("app/main.tf", reads).with("policies/app.json", crate::allow("s3:GetObject"));
    assert_eq!(verdicts(&tree.to(&widened(&tree, "policies/app.json"))), [("aws_iam_policy.app", Widened)]);
}

#[test]
fn data_that_a_root_may_read_never_passes() {
    for path in ["\"${path.module}/config/prod.json\"", "\"${path.module}/config/${var.env}.json\""] {
        let root = granting(&format!("\"s3:${{jsondecode(file({path})).verb}}\"")) + "variable \"env\" {}\n";
        let tree = Tree::of("main.tf", root).with("config/prod.json", r#"{"verb": "GetObject"}"#);
        assert_ne!(tree.edit("config/prod.json", "GetObject", "*").verdict, Equivalent, "{path}");
    }
}

#[test]
fn data_outside_a_root_is_found_however_its_path_is_put_together() {
    let paths = [
        r#""../config/${local.env}.json""#,
        r#""${path.root}/../config/prod.json""#,
        r#"format("../%s/%s.json", "config", local.env)"#,
        r#""${local.base}/config/prod.json""#,
        r#"format("%s/../config/prod.json", path.module)"#,
        r#"join("/", [path.module, "..", "config", "prod.json"])"#,
        r#""files/../../config/prod.json""#,
        r#"trimspace(file("index.txt"))"#,
        r#""${local.base}/${"config"}/prod.${"json"}""#,
    ];
    for path in paths {
        let locals = "locals {\n  env = \"prod\"\n  base = \"${path.module}/..\"\n}\n";
        let root = granting(&format!("\"s3:${{jsondecode(file({path})).verb}}\"")) + locals;
        let tree = Tree::of("app/main.tf", root).with("config/prod.json", r#"{"verb": "GetObject"}"#);
        let tree = tree.with("app/index.txt", "../config/prod.json\n");
        assert_eq!(tree.edit("config/prod.json", "GetObject", "*").verdict, Widened, "{path}");
    }
}

#[test]
fn a_link_that_git_wrote_as_text_is_followed_or_left_out() {
    let tree = Tree::of("app/main.tf", granting("local.actions"))
        .with("app/common.tf", "../shared/common.tf")
        .with("app/outside.tf", "../../outside.tf")
        .with("shared/common.tf", "locals {\n  actions = [\"s3:GetObject\"]\n}\n");
    let report = tree.to(&widened(&tree, "shared/common.tf"));
    assert_eq!(verdicts(&report), [(POLICY, Widened)]);
    assert!(report.subjects[0].parts[0].assumptions.iter().any(|text| text.contains("app/outside.tf")));
    assert_eq!(verdicts(&tree.edit("app/outside.tf", "outside", "other")), [("app/outside.tf", Unknown)]);
}

#[test]
fn a_pick_limits_the_roots_but_not_what_they_use() {
    let tree = Tree::of("modules/app/main.tf", reading())
        .with("dev/main.tf", calling("../modules/app"))
        .with("prod/main.tf", calling("../modules/app"));
    let after = widened(&tree, "modules/app/main.tf");
    let ids = |pick| tree.picking(&after, &[pick]).unwrap().subjects.into_iter().map(|own| own.id).collect::<Vec<_>>();
    assert_eq!(ids("prod"), ["module.app.aws_iam_role_policy.app"]);
    assert_eq!(ids("prod/main.tf"), ids("prod"));
    assert_eq!(ids("modules/app"), [POLICY]);
    assert_eq!(ids("modules"), [POLICY]);
    assert!(tree.picking(&after, &["pro"]).unwrap_err().message.contains("\"pro\""));
}

#[test]
fn a_folder_with_one_root_compares_with_a_file_or_with_nothing() {
    let (tree, text) = (Tree::of("main.tf", reading()), granting(r#"["s3:GetObject", "s3:PutObject"]"#));
    let against = |tree: &Tree, after| Review::of(Contents::Folder(tree)).against(after).report(&Data::default());
    assert_eq!(changed_values(&against(&tree, Some(Contents::Text(&text))).unwrap()), ["s3:PutObject"]);
    assert_eq!(against(&tree, Some(Contents::NoPolicy)).unwrap().verdict, Narrowed);
    assert!(against(&tree, None).unwrap_err().message.contains("nothing to compare it with"));
    let two = tree.with("other/main.tf", reading());
    assert!(against(&two, Some(Contents::Text(&text))).unwrap_err().message.contains(". and other"));
}

#[test]
fn a_request_can_be_tried_on_a_subject_of_a_folder() {
    let before = Tree::of("main.tf", reading());
    let after = widened(&before, "main.tf");
    let request = r#"{"action": "s3:PutObject", "resource": "arn:aws:s3:::a/b", "principal": null, "context": {}}"#;
    let (request, report): (Request, _) = (serde_json::from_str(request).unwrap(), before.to(&after));
    let review = Review::of(Contents::Folder(&before)).against(Contents::Folder(&after));
    let decisions = review.evaluate(&Data::default(), POLICY, &report.subjects[0].parts[0].name, &request).unwrap();
    assert!(decisions.before.statement.is_none() && decisions.after.statement.is_some());
}

#[test]
fn a_file_is_found_through_a_template_or_a_module() {
    let verb = Tree::of("env/verb.sample", "GetObject");
    let template = verb
        .with("env/prod/main.tf", granting(r#"templatefile("action.tftpl", {})"#))
        .with("env/prod/action.tftpl", r#"s3:${file("../verb.sample")}"#);
    let module = verb
        .with("env/prod/main.tf", calling("../../lib/aws/app"))
        .with("lib/aws/app/main.tf", granting(r#""s3:${file("${path.root}/../verb.sample")}""#));
    let built = template.edited("env/prod/main.tf", "action.", "${lower(\"ACTION\")}.");
    for tree in [template, built, module] {
        let after = tree.edited("env/verb.sample", "GetObject", "*");
        assert_eq!(tree.picking(&after, &["env/prod"]).unwrap().verdict, Widened);
    }
}

#[test]
fn a_root_whose_paths_are_written_out_is_not_evaluated_for_another_file() {
    let reads = block("aws_iam_policy", "app", "policy = file(\"${path.module}/app.json\")")
        + "# A file (any)\noutput \"o\" { description = \"a file (of ours)\" }\nlocals { a = file(\"${var.name}.yaml\") }\n";
    let tree = Tree::of("main.tf", reads).with("app.json", crate::allow("s3:GetObject")).with("notes.txt", "a");
    // To evaluate it would find it broken, and report it, since it names the changed file.
    let tree = tree.with("broken.tf", "# See notes.txt\nresource {{");
    let after = tree.edited("notes.txt", "a", "b");
    assert_eq!(verdicts(&tree.to(&after)), []);
    let open = |tree: &Tree| tree.edited("main.tf", ".yaml", "");
    assert_eq!(verdicts(&open(&tree).to(&open(&after)))[0], ("broken.tf", Unknown));
}

#[test]
fn a_module_without_an_instance_is_compared_as_a_root() {
    for repetition in ["count = 0", "for_each = {}"] {
        let tree = Tree::of("main.tf", calling("./app").replace('}', &format!("{repetition}\n}}")))
            .with("app/main.tf", granting(r#"["s3:GetObject", file("${path.module}/more.txt")]"#))
            .with("app/more.txt", "sqs:SendMessage");
        assert_eq!(verdicts(&tree.to(&widened(&tree, "app/main.tf"))), [(POLICY, Widened)], "{repetition}");
        assert_eq!(verdicts(&tree.edit("app/more.txt", "SendMessage", "*")), [(POLICY, Widened)], "{repetition}");
    }
}

#[test]
fn a_file_that_only_terraform_reads_is_judged_too() {
    let tree = Tree::of("main.tf", reading());
    assert_eq!(verdicts(&tree.to(&widened(&tree, "main.tf").with("main.tofu", reading()))), [(POLICY, Widened)]);
    let versions = tree.with("versions.tf", BACKEND).with("versions.tofu", BACKEND);
    assert_eq!(verdicts(&versions.to(&widened(&versions, "main.tf"))), [(POLICY, Widened)]);
}

#[test]
fn a_root_under_another_backend_is_no_rename() {
    let tree = Tree::of("dev/main.tf", reading() + &BACKEND.replace("{}", "{ key = \"dev\" }"));
    let moved = tree.moved("dev", "prod");
    assert_eq!(verdicts(&tree.to(&moved)), []);
    assert_eq!(
        verdicts(&tree.to(&moved.edited("prod/main.tf", "\"dev\"", "\"prod\""))),
        [("dev: aws_iam_role_policy.app", Narrowed), ("prod: aws_iam_role_policy.app", Widened)]
    );
}

#[test]
fn a_unit_that_moves_into_a_pick_is_a_rename() {
    let policy = crate::allow("s3:GetObject");
    let template =
        format!("Resources:\n  P: {{Type: AWS::IAM::ManagedPolicy, Properties: {{PolicyDocument: {policy}}}}}");
    for (name, text) in [("main.tf", reading()), ("app.yaml", template), ("app.json", policy)] {
        let tree = Tree::of(name, text);
        let moved = tree.moved("", "infra/");
        assert_eq!(verdicts(&tree.picking(&moved, &["infra"]).unwrap()), [], "{name}");
        assert_eq!(
            tree.picking(&tree.with("infra/a.txt", "").moved(name, "other.txt"), &["infra"]).unwrap().verdict,
            Equivalent
        );
        let wider = widened(&moved, &format!("infra/{name}"));
        assert_ne!(tree.picking(&wider, &["infra"]).unwrap().verdict, Equivalent, "{name}");
    }
}
