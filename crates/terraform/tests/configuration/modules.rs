//! Module calls that are opened, and those that stay shut.

use policy_diff_inventory::ResourceKind;
use policy_diff_source::FileId;
use policy_diff_source::files::FileSet;
use policy_diff_terraform::{Configuration, MAX_MODULE_DEPTH, Outline, outline};

use crate::folders::{Texts, at, compared, granted, place, root, sides, try_sides};
use crate::{probed, using};

const PROBE: &str = "module.m.aws_iam_policy.probe";

fn call(arguments: &str) -> String {
    format!("module \"m\" {{\nsource = \"./m\"\n{arguments}\n}}\n")
}

/// What a module makes of its variable `x`.
#[track_caller]
fn passed(outer: &str, argument: &str, declaration: &str, expression: &str) -> policy_diff_source::Node {
    let module = using(&format!("variable \"x\" {{\n{declaration}\n}}"), expression);
    granted(&root(&[("main.tf", &format!("{outer}\n{}", call(argument))), ("m/main.tf", &module)]), PROBE)
}

#[test]
fn a_value_keeps_the_place_where_it_is_written() {
    let module = using("variable \"x\" { type = list(string) }", "var.x");
    let files = [
        ("locals.tf", "\u{FEFF}locals {\r\n  arn = \"b\"\r\n}"),
        ("m/main.tf", &module),
        ("main.tf", &call("x = [\"a\", local.arn, var.set]")),
        ("terraform.tfvars", "# set\nset = \"c\""),
        ("variables.tf", "variable \"set\" {}"),
    ];
    let [inventory, _] = sides(&files, &[]);
    assert_eq!(compared(&inventory), [PROBE]);
    let places: Vec<_> = granted(&inventory, PROBE).items().iter().map(|item| place(&files, item)).collect();
    assert_eq!(places, ["main.tf:3 \"a\"", "locals.tf:2 \"b\"", "terraform.tfvars:2 \"c\""]);
}

#[test]
fn an_argument_is_converted_to_its_type() {
    let object = "type = object({ a = string, b = optional(string, \"filled\"), c = optional(bool) })";
    for (argument, declaration, expression, expected) in [
        ("", "default = \"d\"", "var.x", "d"),
        ("x = null", "default = \"d\"\nnullable = false", "var.x", "d"),
        ("x = null", "default = \"d\"", "var.x == null ? \"null\" : var.x", "null"),
        ("x = 1", "type = string", "var.x == \"1\" ? \"text\" : \"number\"", "text"),
        ("x = [\"b\", \"a\", \"b\"]", "type = set(string)", "join(\",\", var.x)", "a,b"),
        ("x = { a = var.u, d = 1 }", object, "\"${var.x.b} ${join(\",\", keys(var.x))}\"", "filled a,b,c"),
        ("x = { k = { a = var.u } }", &format!("type = map({})", &object[7..]), "var.x[\"k\"].b", "filled"),
        ("x = { k = var.u, l = \"known\" }", "type = map(any)", "var.x.l", "known"),
    ] {
        assert_eq!(passed("", argument, declaration, expression).as_str(), Some(expected), "{argument}");
    }
}

#[test]
fn an_unknown_argument_keeps_its_identity() {
    let outer = "variable \"u\" {}\nvariable \"o\" { type = object({ a = string, b = number }) }\n\
                 resource \"aws_s3_bucket\" \"b\" { bucket = \"b\" }";
    for (argument, declaration, expression, direct) in [
        ("var.u", "type = string", "var.x", "var.u"),
        ("var.u", "type = list(string)", "var.x", "var.u"),
        ("[var.u, \"a\"]", "type = set(string)", "var.x", "[var.u, \"a\"]"),
        ("var.o", "type = object({ a = string, c = optional(string) })", "var.x.a", "var.o.a"),
        ("aws_s3_bucket.b", "type = object({ arn = string })", "\"${var.x.arn}/*\"", "\"${aws_s3_bucket.b.arn}/*\""),
    ] {
        let direct = probed(&root(&[("main.tf", &using(outer, direct))]));
        assert_eq!(passed(outer, &format!("x = {argument}"), declaration, expression), direct, "{argument}");
    }
}

#[test]
fn an_unknown_argument_rests_on_the_default_that_may_replace_it() {
    let with = |default| {
        let declaration = format!("type = object({{ a = optional(string, \"{default}\") }})");
        passed("variable \"u\" {}", "x = var.u", &declaration, "var.x.a")
    };
    assert_ne!(with("one"), with("*"));
}

#[test]
fn a_new_attribute_of_a_variable_changes_no_other() {
    let with = |more, default| {
        let variable = format!("variable \"o\" {{ type = object({{ a = optional(string, \"{default}\"){more} }}) }}");
        probed(&root(&[("main.tf", &using(&variable, "var.o.a"))]))
    };
    assert_eq!(with("", "a"), with(", b = bool", "a"));
    assert_ne!(with("", "a"), with("", "*"));
}

#[test]
fn instances_have_keys_and_the_conditions_of_their_call() {
    let module = using("variable \"x\" {}", "var.x") + "\noutput \"o\" { value = \"<${var.x}>\" }";
    let read =
        |arguments, expression| root(&[("main.tf", &using(&call(arguments), expression)), ("m/main.tf", &module)]);
    let keyed = read("for_each = toset([\"a\", \"b\"])\nx = each.key", "[for m in module.m : m.o]");
    assert_eq!(granted(&keyed, "module.m[\"b\"].aws_iam_policy.probe").as_str(), Some("b"));
    assert_eq!(probed(&keyed).items()[1].as_str(), Some("<b>"));
    let flagged = read("count = var.on ? 1 : 0\nx = \"a\"", "module.m[0].o");
    assert_eq!((&*at(&flagged, PROBE).guard.words(), probed(&flagged).as_str()), ("var.on is true", Some("<a>")));
    let picked = read("for_each = var.all\nx = each.key", "[module.m[\"k\"].o, module.m.l.o]");
    assert_eq!(
        probed(&picked).items().iter().map(|item| item.as_str()).collect::<Vec<_>>(),
        [Some("<k>"), Some("<l>")]
    );
}

#[test]
fn all_instances_together_rest_on_their_outputs() {
    let with = |value: &str| {
        let main = using(&call("for_each = var.all"), "values(module.m)[*].o");
        probed(&root(&[("main.tf", &main), ("m/main.tf", &format!("output \"o\" {{ value = \"{value}\" }}"))]))
    };
    assert_ne!(with("a"), with("*"));
}

#[test]
fn modules_may_use_each_other_in_a_circle() {
    let main = call("x = module.n.name\nname = \"m\"")
        + "module \"n\" {\nsource = \"./m\"\nx = module.m.name\nname = \"n\"\n}";
    let module = "variable \"x\" {}\nvariable \"name\" {}\nresource \"aws_iam_role\" \"r\" { name = var.name }\n\
                  output \"name\" { value = aws_iam_role.r.name }";
    let inventory = root(&[("main.tf", &main), ("m/main.tf", &using(module, "var.x"))]);
    assert_eq!(granted(&inventory, PROBE).as_str(), Some("n"));
    assert_eq!(granted(&inventory, "module.n.aws_iam_policy.probe").as_str(), Some("m"));
}

#[test]
fn a_provider_is_inherited_or_passed() {
    let providers = "provider \"aws\" { profile = \"a\" }\nprovider \"aws\" {\nalias = \"b\"\nprofile = \"b\"\n}\n";
    for (arguments, own) in [("", ""), ("providers = { aws = aws.b }", "provider = aws.b")] {
        let main = format!("{providers}{}resource \"aws_iam_role\" \"r\" {{\n{own}\n}}", call(arguments));
        let inventory = root(&[("main.tf", &main), ("m/main.tf", "resource \"aws_iam_role\" \"r\" {}")]);
        assert_eq!(at(&inventory, "module.m.aws_iam_role.r").scope, at(&inventory, "aws_iam_role.r").scope);
    }
}

#[test]
fn a_reference_follows_its_resource_into_a_module_and_within_it() {
    let key = |name: &str| {
        format!("resource \"aws_kms_key\" \"{name}\" {{}}\noutput \"o\" {{ value = aws_kms_key.{name}.arn }}\n")
    };
    let moved = |from, to| format!("moved {{\nfrom = {from}\nto = {to}\n}}\n");
    let (inside, main) = (key("a"), using(&call(""), "module.m.o"));
    let into = moved("aws_kms_key.a", "module.m.aws_kms_key.a") + &main;
    let [before, after] =
        sides(&[("main.tf", &using(&inside, "aws_kms_key.a.arn"))], &[("main.tf", &into), ("m/main.tf", &inside)]);
    assert_eq!(probed(&before), probed(&after));
    let renamed = key("b") + &moved("aws_kms_key.a", "aws_kms_key.b");
    let [before, after] =
        sides(&[("main.tf", &main), ("m/main.tf", &inside)], &[("main.tf", &main), ("m/main.tf", &renamed)]);
    assert_eq!(probed(&before), probed(&after));
    assert_eq!(&*after.moves[0].to, "module.m.aws_kms_key.b");
}

#[test]
fn a_document_is_judged_where_the_module_uses_it_or_else_where_it_is_written() {
    let document = "data \"aws_iam_policy_document\" \"d\" {\nstatement { actions = [\"s3:*\"] }\n}\n";
    let main = call("x = data.aws_iam_policy_document.d.json") + document;
    let read = |module: &str| root(&[("main.tf", &main), ("m/main.tf", &format!("variable \"x\" {{}}\n{module}"))]);
    assert_eq!(compared(&read("resource \"aws_iam_policy\" \"probe\" { policy = var.x }")), [PROBE]);
    assert_eq!(compared(&read("")), ["data.aws_iam_policy_document.d"]);
}

#[test]
fn a_module_that_does_not_parse_is_shut_on_both_sides_and_rests_on_its_text() {
    let main = call("");
    for (old, new) in [("resource {", "resource { "), ("resource \"aws_iam_role\" \"r\" {}", "/* open")] {
        let [before, after] = sides(
            &[("main.tf", &main), ("m/a.tf", old), ("m/b.tf", "# */")],
            &[("main.tf", &main), ("m/a.tf", new), ("m/b.tf", "# */")],
        );
        assert_eq!((compared(&before), compared(&after)), (vec!["module.m"], vec!["module.m"]));
        assert_ne!(at(&before, "module.m").arguments, at(&after, "module.m").arguments);
        assert!(at(&after, "module.m").assumptions[0].contains("not valid Terraform source"));
    }
}

#[test]
fn a_remote_module_is_opened_only_if_both_sides_have_what_they_ask_for() {
    let manifest = r#"{"Modules": [{"Key": "m", "Source": "registry.terraform.io/a/b/aws", "Version": "5.2.1", "Dir": ".terraform/modules/m"}]}"#;
    let is_opened = |old: &str, new: &str, count: usize| {
        let [old, new] =
            [old, new].map(|version| format!("module \"m\" {{\nsource = \"a/b/aws\"\nversion = \"{version}\"\n}}"));
        let side = |main| {
            let role = "resource \"aws_iam_role\" \"r\" {}";
            [("main.tf", main), (".terraform/modules/modules.json", manifest), (".terraform/modules/m/main.tf", role)]
        };
        sides(&side(old.as_str()), &side(new.as_str())[..count]).map(|own| own.resources[0].kind != ResourceKind::Call)
    };
    for version in ["5.2.1", "~> 5.0", "~> 5.2.0", ">= 5, < 6"] {
        assert_eq!(is_opened(version, version, 3), [true; 2], "{version}");
    }
    for (old, new, count) in
        [("~> 5.1.0", "~> 5.1.0", 3), ("5.2.1", "5.3.0", 3), ("~> 5.0", ">= 5", 3), ("5.2.1", "5.2.1", 1)]
    {
        assert_eq!(is_opened(old, new, count), [false; 2], "{old} to {new}");
    }
}

/// Each level calls the next under each of these names.
fn chain(levels: usize, names: &[&str]) -> Vec<(String, String)> {
    let calls: String = names.iter().map(|name| format!("module \"{name}\" {{ source = \"./m\" }}\n")).collect();
    (0..levels).map(|level| ("m/".repeat(level) + "main.tf", calls.clone())).collect()
}

#[test]
fn depth_and_instances_are_limited() {
    let read = |files: &[(String, String)]| {
        let files: Vec<_> = files.iter().map(|file| (file.0.as_str(), file.1.as_str())).collect();
        try_sides(&files, &files)
    };
    let [before, after] = read(&chain(MAX_MODULE_DEPTH + 5, &["m"])).unwrap();
    assert_eq!(before.resources[0].address.matches("module.").count(), MAX_MODULE_DEPTH + 1);
    assert!(before.resources[0].assumptions[0].contains("depth"));
    assert_ne!(before.resources[0].arguments, after.resources[0].arguments);
    assert!(read(&chain(40, &["a", "b"])).err().unwrap().message.contains("expansion limit"));
    let circle = root(&[("main.tf", &call("")), ("m/main.tf", "module \"again\" { source = \"../m\" }")]);
    assert!(at(&circle, "module.m.module.again").assumptions[0].contains("calls itself"));
}

#[test]
fn a_fault_costs_only_what_rests_on_it() {
    let main = using("locals { a = local.a }\nresource \"aws_iam_policy\" \"bad\" { policy = \"{\" }", "local.a");
    let files = [("main.tf", main.as_str()), ("role.tf", "resource \"aws_iam_role\" \"r\" {}")];
    let [before, after] = sides(&files, &files);
    assert_eq!(compared(&before), ["aws_iam_policy.bad", "aws_iam_policy.probe", "aws_iam_role.r"]);
    assert!(granted(&before, "aws_iam_policy.bad").as_unknown().is_some());
    assert_ne!(probed(&before), probed(&after));
}

#[test]
fn a_root_says_what_it_uses() {
    let main = "terraform {\nbackend \"s3\" {}\n}\nmodule \"m\" { source = \"../m\" }\nlocals { a = file(\"a\") }";
    let texts = Texts(&[("env/main.tf", main), ("m/main.tf", ""), ("other/main.tf", "")]);
    let files = FileSet::of_folder(FileId(0), &texts);
    assert_eq!(
        outline(&files, "env").unwrap(),
        Outline { modules: vec!["m".into()], backend: Some("backend\"s3\"{}".into()) }
    );
    let read = Configuration::open(&files, "env").unwrap().paths_read();
    assert_eq!(read, ["env/.terraform/modules/modules.json", "env/main.tf", "m/main.tf"]);
}

#[test]
fn a_bucket_has_a_known_arn_where_its_region_is_known() {
    let arn = |region: &str| {
        let main = format!("provider \"aws\" {{ region = {region} }}\n{}", call(""));
        let module = using("resource \"aws_s3_bucket\" \"b\" { bucket = \"b\" }", "aws_s3_bucket.b.arn");
        granted(&root(&[("main.tf", &main), ("m/main.tf", &module)]), PROBE)
    };
    assert_eq!(arn("\"eu-west-1\"").as_str(), Some("arn:aws:s3:::b"));
    assert_eq!(arn("\"us-gov-west-1\"").as_str(), Some("arn:aws-us-gov:s3:::b"));
    assert!(!arn("var.region").is_known() && !arn("\"us-iso-east-1\"").is_known());
}
