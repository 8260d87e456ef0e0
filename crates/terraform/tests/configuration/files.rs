//! The functions and data sources that read files, and the places of what they read.

use policy_diff_source::Node;

use crate::folders::{Files, granted, place, root, sides};
use crate::{probed, using};

fn policy(expression: &str) -> String {
    format!("resource \"aws_iam_policy\" \"probe\" {{\npolicy = {expression}\n}}\n")
}

#[track_caller]
fn computed(files: Files, definitions: &str, expression: &str) -> Node {
    probed(&root(&[files, &[("main.tf", &using(definitions, expression))]].concat()))
}

fn places(files: Files) -> Vec<String> {
    probed(&root(files)).items().iter().map(|item| place(files, item)).collect()
}

const DOCUMENT: &str =
    "{\"Statement\": [{\n\"Effect\": \"Allow\", \"Action\": \"s3:*\",\n\"Resource\": [\n\"a\",\n\"b\"]}]}\n";

#[test]
fn a_policy_in_a_file_has_its_own_places_however_it_is_read() {
    let data = "data \"local_file\" \"f\" { filename = \"p.json\" }\ndata \"template_file\" \"t\" { template = file(\"p.json\") }\n\
                data \"aws_iam_policy_document\" \"d\" { source_policy_documents = [file(\"p.json\")] }\n";
    for expression in [
        "file(\"p.json\")",
        "file(\"${path.module}/sub/../p.json\")",
        "file(\"${path.cwd}/p.json\")",
        "file(\"${abspath(path.root)}/p.json\")",
        "templatefile(\"p.json\", {})",
        "templatestring(file(\"p.json\"), {})",
        "trimspace(file(\"p.json\"))",
        "jsonencode(jsondecode(file(\"p.json\")))",
        "jsonencode(yamldecode(file(\"p.json\")))",
        "data.local_file.f.content",
        "data.template_file.t.rendered",
        "data.aws_iam_policy_document.d.json",
    ] {
        for text in [DOCUMENT.to_owned(), format!("\u{FEFF}{}", DOCUMENT.replace('\n', "\r\n"))] {
            let mut found = places(&[("main.tf", &(policy(expression) + data)), ("p.json", &text)]);
            found.sort();
            assert_eq!(found, ["p.json:4 \"a\"", "p.json:5 \"b\""], "{expression}");
        }
    }
}

#[test]
fn a_value_in_a_template_is_placed_where_it_is_written() {
    let template = "{\"Statement\": [{\"Effect\": \"Allow\", \"Action\": \"s3:*\", \"Resource\": [\n\
                    %{ for own in list ~}\n  \"${own}\",\n%{ endfor ~}\n\
                    %{ if true }\"$${aws:username}/${name}\",%{ endif }\n\"${name}\", \"last\"]}]}\n";
    let main = policy("templatefile(\"p.tftpl\", {\nlist = [\"a\", \"b\"], name = var.name })");
    assert_eq!(
        places(&[("main.tf", &main), ("p.tftpl", template)]),
        [
            "main.tf:3 \"a\"",
            "main.tf:3 \"b\"",
            "p.tftpl:5 \"$${aws:username}/${name}\"",
            "p.tftpl:6 \"${name}\"",
            "p.tftpl:6 \"last\""
        ]
    );
    for template in [
        "{\"Statement\": [{\"Effect\": \"Allow\", \"Resource\": ${jsonencode([x,\n\"b\"])}}]}",
        "${jsonencode({ Statement = [{ Resource = [x,\n\"b\"], Effect = \"Allow\" }] })}\n",
    ] {
        let main = policy("templatefile(\"p.tftpl\", { x = \"a\" })");
        assert_eq!(places(&[("main.tf", &main), ("p.tftpl", template)]), ["main.tf:2 \"a\"", "p.tftpl:2 \"b\""]);
    }
}

#[test]
fn a_value_in_a_heredoc_has_its_own_line() {
    let main = policy(&format!("<<-EOT\n  {}EOT", DOCUMENT.replace('\n', "\n    ")));
    assert_eq!(places(&[("main.tf", &main)]), ["main.tf:6 \"a\"", "main.tf:7 \"b\""]);
}

#[test]
fn a_module_reads_from_its_own_folder_or_from_the_root() {
    let module = using("", "[file(\"${path.module}/a\"), file(\"a\"), path.module]");
    let files = [
        ("main.tf", "module \"m\" { source = \"./x/m\" }"),
        ("x/m/main.tf", &module),
        ("x/m/a", "own"),
        ("a", "root's"),
    ];
    let read = granted(&root(&files), "module.m.aws_iam_policy.probe");
    assert_eq!(read.items().iter().filter_map(Node::as_str).collect::<Vec<_>>(), ["own", "root's", "x/m"]);
}

#[test]
fn files_are_listed_and_tested() {
    let files = [("p/a.json", ""), ("p/b.yaml", ""), ("p/q/c.json", ""), ("pp/d.json", "")];
    for (expression, expected) in [
        ("fileset(\"p\", \"*.json\")", "a.json"),
        ("fileset(path.module, \"p/**/?.json\")", "p/a.json p/q/c.json"),
        ("fileset(\"p\", \"**\")", "a.json b.yaml q/c.json"),
        ("fileset(\"p\", \"*.{json,yaml}\")", "a.json b.yaml"),
        (
            "[fileexists(\"p/a.json\"), fileexists(\"a.json\"), basename(\"p/a.json\"), dirname(\"p/q/c\")]",
            "true false a.json p/q",
        ),
    ] {
        assert_eq!(computed(&files, "", &format!("join(\" \", {expression})")).as_str(), Some(expected));
    }
}

#[test]
fn yaml_is_read_only_where_terraform_surely_agrees() {
    let yaml = "text: a\nquoted: \"012\"\nnumber: 12\naddress: 10.0.0.1\noctal: 012\ndate: 2012-10-17\nletter: n\n";
    let read = |key: &str| computed(&[("a.yaml", yaml)], "", &format!("yamldecode(file(\"a.yaml\")).{key}"));
    let known = ["text", "quoted", "number", "address"].map(read);
    assert_eq!(known.each_ref().map(Node::as_scalar), ["a", "012", "12", "10.0.0.1"].map(Some));
    assert!(["octal", "date", "letter"].map(read).iter().all(|value| !value.is_known()));
}

#[test]
fn an_edit_to_a_file_that_a_path_could_name_changes_the_result() {
    let variable = "variable \"x\" {}\nvariable \"far\" { default = \"p/b.sh\" }";
    for (expression, path) in [
        ("file(\"p/${var.x}.json\")", "p/a.json"),
        ("file(\"p/${var.x}/${var.x}.json\")", "p/q/a.json"),
        ("templatefile(\"${var.x}/a.json\", {})", "p/a.json"),
        ("file(var.x)", "p/a.json"),
        ("file(var.far)", "p/b.sh"),
        ("file(var.x ? \"p/b.sh\" : \"c\")", "p/b.sh"),
        ("filemd5(\"p/b.sh\")", "p/b.sh"),
        ("base64decode(filebase64(\"p/${var.x}\"))", "p/b.sh"),
        ("templatefile(\"p/a.json\", var.x)", "p/a.json"),
    ] {
        let with = |text, other| computed(&[(path, text), ("other.md", other)], variable, expression);
        assert_ne!(with("a", ""), with("*", ""), "{expression}");
        assert_ne!(with("${ a", ""), with("${ *", ""), "{expression}");
        assert_eq!(with("a", ""), with("a", "edited"), "{expression}");
    }
}

#[test]
fn a_key_of_a_json_file_that_a_path_could_name_rests_on_that_key_alone() {
    let read = |expression: &str, text: &str| {
        let paths: Vec<_> = (0..12).map(|number| format!("p/{number}.json")).collect();
        let files: Vec<_> = paths.iter().zip([text].into_iter().chain(["{}"; 11])).map(|(a, b)| (&**a, b)).collect();
        let locals = "variable \"x\" {}\nlocals { all = jsondecode(file(\"p/${var.x}.json\")) }";
        computed(&files, locals, expression)
    };
    let first = r#"{"owner": "a", "iam": {"level": "read", "note": "a"}, "list": [1]}"#;
    for (expression, [old, new], counts) in [
        ("local.all.iam", ["owner\": \"a", "owner\": \"b"], false),
        ("local.all.iam.level", ["note\": \"a", "note\": \"b"], false),
        ("local.all[\"iam\"]", [", ", ",\n"], false),
        ("local.all.iam.level", ["read", "admin"], true),
        ("local.all.iam", ["note\": \"a", "note\": \"b"], true),
        ("try(local.all.iam.level, 1)", ["level", "other"], true),
        ("local.all.list[\"0\"]", ["[1]", "[2]"], true),
        ("local.all[var.x]", ["owner\": \"a", "owner\": \"b"], true),
        ("jsonencode(local.all)", ["owner\": \"a", "owner\": \"b"], true),
        ("local.all.iam", ["{\"owner", "{{\"owner"], true),
    ] {
        assert_eq!(read(expression, first) != read(expression, &first.replace(old, new)), counts, "{expression} {new}");
    }
    assert_ne!(read("local.all.a.b", first), read("local.all.b.b", first));
}

#[test]
fn nothing_outside_the_input_is_read() {
    let read = |path: &str| root(&[("main.tf", &policy(&format!("file(\"{path}\")"))), ("p.json", DOCUMENT)]);
    assert!(probed(&read("p.json")).is_known() && read("p.json").assumptions.is_empty());
    for path in ["../p.json", "/p.json"] {
        assert_eq!(probed(&read(path)).label(), format!("file(\"{path}\")"));
    }
}

#[test]
fn a_later_file_of_variables_wins() {
    let main = using(
        "variable \"a\" {}\nvariable \"b\" {}\nvariable \"c\" { type = set(string) }",
        "\"${var.a}${var.b}${join(\"\", var.c)}\"",
    );
    let files = [
        ("main.tf", main.as_str()),
        ("terraform.tfvars", "a = 1\nb = 1\nc = [1]"),
        ("terraform.tfvars.json", r#"{"b": "${x}", "c": [2]}"#),
        ("a.auto.tfvars", "c = [4, 3]"),
        ("prod.tfvars", "a = 5"),
    ];
    assert_eq!(probed(&sides(&files[..1], &files)[1]).as_str(), Some("1${x}34"));
}

#[test]
fn a_value_that_one_side_sets_is_compared_with_the_default() {
    let main = using("variable \"a\" { default = \"one\" }", "var.a");
    let read =
        sides(&[("main.tf", &main)], &[("main.tf", &main), ("terraform.tfvars", "a = \"*\"")]).map(|own| probed(&own));
    assert_eq!(read.each_ref().map(Node::as_str), [Some("one"), Some("*")]);
}

#[test]
fn a_sensitive_value_from_a_file_is_compared_and_not_shown() {
    let main = using("variable \"a\" { sensitive = true }", "var.a");
    let [old, new] =
        ["a = \"hunter2\"", "a = \"hunter3\""].map(|text| [("main.tf", main.as_str()), ("terraform.tfvars", text)]);
    let [before, after] = sides(&old, &new);
    assert_ne!(probed(&before), probed(&after));
    assert!(!probed(&before).shown().contains("hunter") && before.secrets.is_in_text("hunter2"));
}
