//! Other tools' diffs: unified diffs, bare hunks, `cdk diff` and Pulumi's preview.

use std::collections::BTreeMap;

use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use policy_diff::{Contents, Data, Review};

use crate::{allow, as_json, changed_values, plan, try_compare, verdicts};

const REORDER: &str = r#"   "Action": [
-    "s3:GetObject",
     "s3:PutObject",
+    "s3:GetObject",
     "s3:ListBucket"
"#;
const NEW_STATEMENT: &str = r#"+    {
+      "Effect": "Allow",
+      "Action": "ec2:CreateTags",
+      "Resource": "*"
+    },
"#;
const TABLE: &str = "\
IAM Statement Changes
┌───┬──────────┬────────┬──────────────┬─────────────┬───────────┐
│   │ Resource │ Effect │ Action       │ Principal   │ Condition │
├───┼──────────┼────────┼──────────────┼─────────────┼───────────┤
│ - │ *        │ Allow  │ s3:GetObject │ AWS:${Role} │           │
└───┴──────────┴────────┴──────────────┴─────────────┴───────────┘
";
const TREE: &str = r#"Resources
[~] AWS::IAM::Policy Policy Policy23B91518
 └─ [~] PolicyDocument
     └─ [~] .Statement:
         └─ @@ -7,5 +7,5 @@
            [ ] {
            [-]   "Action": "s3:GetObject",
            [+]   "Action": "s3:*",
            [ ]   "Effect": "Allow",
            [ ]   "Resource": "*"
            [ ] }
"#;

/// One hunk that starts at this line, under a header that counts it rightly.
fn patch_at(path: &str, start: usize, hunk: &str) -> String {
    let [before, after] = ['+', '-'].map(|other| hunk.lines().filter(|line| !line.starts_with(other)).count());
    let [from, to] = [before, after].map(|count| start - usize::from(count == 0));
    format!("diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -{from},{before} +{to},{after} @@\n{hunk}")
}

fn patch(path: &str, hunk: &str) -> String {
    patch_at(path, 20, hunk)
}

fn prefixed(prefix: &str, text: &str) -> String {
    text.lines().flat_map(|line| [prefix, line, "\n"]).collect()
}

fn refusal(text: &str) -> String {
    try_compare(text, None).unwrap_err().to_string()
}

#[test]
fn a_hunk_gives_a_direction_only_where_it_shows_the_statement() {
    let removed = NEW_STATEMENT.replace('+', "-");
    for (hunk, verdict) in [
        (REORDER, Equivalent),
        (NEW_STATEMENT, Widened),
        (&removed, Narrowed),
        (&removed.replace("Allow", "Deny"), Widened),
        ("     \"s3:GetObject\",\n-    \"s3:PutObject\",\n     \"s3:ListBucket\"\n", Unknown),
    ] {
        assert_eq!(plan(&patch("p.json", hunk)).verdict, verdict, "{hunk}");
        assert_eq!(plan(hunk).verdict, verdict, "{hunk}");
    }
}

#[test]
fn a_hidden_key_may_be_a_negation() {
    let hunk = "     \"s3:GetObject\",\n-    \"s3:PutObject\"\n   ],\n   \"Effect\": \"Allow\",\n   \"Resource\": \"*\"\n },\n";
    assert!(as_json(&plan(&patch("p.json", hunk))).contains("is NotAction, the edit gives access"));
}

#[test]
fn yaml_without_context_may_go_on_below_the_hunk() {
    let removed = "-  - Effect: Allow\n-    Action: s3:GetObject\n-    Resource: '*'\n";
    assert_eq!(plan(&patch("t.yaml", removed)).verdict, Unknown);
    assert_eq!(plan(&patch("t.yaml", &format!("   Statement:\n{removed}   - Effect: Deny\n"))).verdict, Narrowed);
}

#[test]
fn whole_files_and_blocks_are_read_as_two_inputs() {
    let denial = allow("s3:*").replace("Allow", "Deny");
    assert_eq!(plan(&patch_at("p.json", 1, &format!("-{denial}\n"))).verdict, Widened);
    let block =
        format!("resource \"aws_iam_role\" \"r\" {{\n  assume_role_policy = <<EOF\n{}\nEOF\n}}", allow("sts:*"));
    let block = block.replace("{\"Version", "{\n\"Version").replace("\"Resource\"", "\"Principal\"");
    let gone = patch("iam/old.tf", &format!(" }}\n{}", prefixed("-", &block)));
    let report = plan(&(gone + &patch_at("iam/new.tf", 1, &prefixed("+", &block))));
    assert_eq!(report.verdict, Equivalent);
    assert!(as_json(&report).contains("only part of a Terraform module"));
}

#[test]
fn what_a_diff_does_not_show_never_passes() {
    let same = patch("p.json", REORDER);
    for other in [
        "diff --git a/q.json b/q.json\nindex 1234567..89abcde 100644\n".into(),
        "diff --git a/deny.tf b/deny.md\nsimilarity index 100%\nrename from deny.tf\nrename to deny.md\n".into(),
        patch("README.md", "-old\n+new\n") + "Binary files a/q.json and b/q.json differ\n",
        "Only in b: q.json\n".into(),
        patch("q.json", REORDER).replace(",4 @@", ",9 @@"),
        patch("q.json", "   \"Action\": [-\"s3:Get*\"-]{+\"s3:*\"+},\n"),
        patch_at(
            "q.json",
            1,
            " {\n-  \"Version\": \"2008-10-17\",\n+  \"Version\": \"2012-10-17\",\n   \"Statement\": [\n",
        ),
        patch_at(
            "q.json",
            1,
            " {\n-  \"Version\": \"2012-10-17\",\n   \"Statement\": [\n     {\n       \"Sid\": \"A\",\n",
        ),
        patch("s3.tftpl", "   \"${bucket}\",\n+  \"*\",\n   \"${other}\"\n"),
        patch("lib/stack.ts", "-  resources: [bucket.bucketArn],\n+  resources: ['*'],\n"),
        patch("prod.tfvars", "-wide = false\n+wide = true\n"),
        format!("\n{TABLE}"),
        "\nTerraform will perform the following actions:\n".into(),
    ] {
        assert_eq!(plan(&format!("{same}{other}")).verdict, Unknown, "{other}");
    }
    assert_eq!(plan(&format!("{NEW_STATEMENT}@@ -20,4 +20,4 @@\n{REORDER}")).verdict, Unknown);
}

#[test]
fn what_cannot_bear_on_access_passes() {
    for other in [
        patch("README.md", NEW_STATEMENT),
        patch("src/sum.py", "-    return a - b\n+    return a + b\n"),
        patch("main.tf", "   tags = {\n-    team = \"red\"\n+    team = \"blue\"\n   }\n"),
        "diff --git a/q.json b/q.json\nold mode 100755\nnew mode 100644\n".into(),
        "diff --git a/a.png b/a.png\ndeleted file mode 100644\nBinary files a/a.png and /dev/null differ\n".into(),
    ] {
        assert_eq!(plan(&(patch("p.json", REORDER) + &other)).verdict, Equivalent, "{other}");
    }
    let without_last_context = patch("p.json", REORDER).replace(",4", ",6");
    assert_eq!(plan(&without_last_context).verdict, Equivalent);
}

#[test]
fn diff_without_its_unified_option_is_read() {
    let report = plan(&format!("7a8,12\n{}", NEW_STATEMENT.replace('+', "> ")));
    assert_eq!((report.verdict, changed_values(&report)), (Widened, vec!["ec2:CreateTags"]));
    assert!(refusal("*** a\n--- b\n***************\n*** 1,3 ****\n!   \"Action\": \"s3:*\",\n").contains("diff -u"));
}

#[test]
fn each_form_is_read_however_it_was_copied() {
    let stack = format!("Stack Shop\n{TABLE}");
    for (text, verdict) in [
        (&*patch("p.json", REORDER), Equivalent),
        (&patch("p.json", NEW_STATEMENT), Widened),
        (NEW_STATEMENT, Widened),
        (&stack, Narrowed),
        (TREE, Widened),
    ] {
        for copy in [
            text.replace('\n', "\r\n"),
            format!("\u{FEFF}{}", text.trim_end()),
            format!("This is what I get:\n\n```diff\n{text}```\n\nIs that right?\n"),
            format!("$ make diff\n{text}"),
            prefixed("    ", text),
            prefixed("> ", text),
            prefixed("2026-01-02T03:04:05.6789012Z ", text),
            prefixed("\u{1B}[32m", &text.replace('\n', "\u{1B}[0m\n")),
            text.replace('│', "Γöé").replace('─', "ΓöÇ").replace('└', "Γöö"),
        ] {
            let report = try_compare(&copy, None).unwrap_or_else(|error| panic!("{error}\n{copy}"));
            assert_eq!(report.verdict, verdict, "{copy}");
        }
    }
    let ascii = TABLE.replace('│', "|").replace('─', "-").replace(|c: char| !c.is_ascii(), "+");
    assert_eq!(plan(&ascii).verdict, Narrowed);
}

#[test]
fn cdks_cells_keep_their_times_and_variables() {
    let row = |sign: &str, resource: &str, time: &str| {
        let condition = ["\"DateLessThan\": {", "\"aws:CurrentTime\": \"2031-", time, "}"];
        let first =
            format!("│ {sign} │ {resource:42} │ Allow  │ s3:GetObject │ AWS:${{Role}} │ {:25} │\n", condition[0]);
        let more = |text| format!("│   │ {:42} │        │              │             │ {text:25} │\n", "");
        first + &condition[1..].iter().map(more).collect::<String>()
    };
    let verdict = |old: String, new: String| plan(&format!("{old}{new}└───┴───┘\n")).verdict;
    let midnight = "03-01T00:00:00Z\"";
    assert_eq!(verdict(row("-", "*", midnight), row("+", "*", "02-28T19:00:00-05:00\"")), Equivalent);
    let (own, or_guest) = ("arn:aws:s3:::b/${aws:username}", "arn:aws:s3:::b/${aws:username, 'guest'}");
    assert_eq!(verdict(row("-", own, midnight), row("+", or_guest, midnight)), Widened);
}

#[test]
fn an_action_that_fills_its_last_line_ends_there() {
    let table = |lines: [&str; 3]| {
        let more = lines.map(|line| format!("│   │   │       │ {line:8} │          │   │\n")).concat();
        plan(&format!("│ + │ * │ Allow │ ec2:RunI │ AWS:${{R}} │   │\n{more}└───┴───┘\n"))
    };
    assert_eq!(changed_values(&table(["nstances", "s3:GetOb", "ject"])), ["ec2:RunInstances", "s3:GetObject"]);
    assert!(!changed_values(&table(["nstances", "xray:Get", "*"])).contains(&"nstancesxray:Get*"));
}

#[test]
fn any_piece_of_cdks_tree_that_holds_the_statement_is_read() {
    for skipped in 0..6 {
        let piece: String = TREE.split_inclusive('\n').skip(skipped).collect();
        assert_eq!(plan(&piece).verdict, Widened, "{piece}");
    }
}

#[test]
fn no_cut_of_cdks_tree_passes() {
    for kept in 2..TREE.lines().count() {
        let piece: String = TREE.split_inclusive('\n').take(kept).collect();
        assert!(matches!(plan(&piece).verdict, Unknown | Widened), "{piece}");
    }
}

#[test]
fn what_cdks_table_leaves_out_is_judged_or_unknown() {
    let beside = |rest: &str| plan(&format!("Stack Shop\n{TABLE}\n{rest}\n")).verdict;
    let role = |rest: &str| beside(&format!("Resources\n[~] AWS::IAM::Role Other Other1\n └─ {rest}"));
    assert_eq!(beside("Resources\n[+] AWS::SQS::Queue Jobs Jobs1"), Narrowed);
    assert_eq!(role("[-] PermissionsBoundary\n     └─ arn:aws:iam::111122223333:policy/fence"), Mixed);
    for rest in [
        "[~] AssumeRolePolicyDocument\n     └─ [~] .Version:\n         ├─ [-] 2008-10-17\n         └─ [+] 2012-10-17",
        "[~] AssumeRolePolicyDocument\n     ├─ [-] {\"Statement\":[]}\n     └─ [+] {\"Statement\":[{\"Effect\":\"Allow\"}]}",
        "[~] Policies\n     └─ @@ -9,2 +9,1 @@\n        [ ] ],\n        [-] \"Version\": \"2012-10-17\"",
    ] {
        assert_eq!(role(rest), Unknown, "{rest}");
    }
    for rest in [
        "Resources\n[+] AWS::IAM::ManagedPolicy Fence Fence1",
        "Parameters\n[~] Parameter Who Who: {\"Default\":\"a\"} to {\"Default\":\"*\"}",
        "IAM Policy Changes",
        "Stack Next",
        NEW_STATEMENT,
    ] {
        assert_eq!(beside(rest), Unknown, "{rest}");
    }
    assert_eq!(verdicts(&plan("Stack Shop\nThere were no differences\n")), []);
}

#[test]
fn pulumis_preview_is_refused_by_name() {
    for text in [
        " ~   └─ aws:iam:Role  worker  updated (1s)\n",
        "~ aws:iam/policy:Policy: (update)\n",
        "~ policy: (json) {\n  ~ Statement: [\n    ~ [0]: {\n",
        "~ assumeRolePolicy: \"{}\" => \"{\\\"Statement\\\":[]}\"\n",
    ] {
        assert!(refusal(text).contains("pulumi preview --json"), "{text}");
    }
}

#[test]
fn a_diff_is_given_alone() {
    for text in [&*patch("p.json", REORDER), NEW_STATEMENT, TABLE] {
        assert!(try_compare(text, Some(&allow("s3:*"))).unwrap_err().to_string().contains("holds both sides"));
        let folder = BTreeMap::from([("main.tf".to_owned(), String::new())]);
        let review = Review::of(Contents::Text(text)).source(&folder as &dyn policy_diff::Folder);
        assert!(review.report(&Data::default()).unwrap_err().to_string().contains("goes with a Terraform plan"));
    }
}

#[test]
fn the_tables_of_two_stacks_without_names_do_not_cancel() {
    let table = |sign: &str| {
        format!(
            "IAM Statement Changes\n\
             ┌───┬──────────┬────────┬────────┬─────────────┬───────────┐\n\
             │   │ Resource │ Effect │ Action │ Principal   │ Condition │\n\
             ├───┼──────────┼────────┼────────┼─────────────┼───────────┤\n\
             │ {sign} │ *        │ Allow  │ s3:*   │ AWS:${{Role}} │           │\n\
             └───┴──────────┴────────┴────────┴─────────────┴───────────┘\n"
        )
    };
    assert_eq!(plan(&(table("+") + &table("-"))).verdict, policy_diff::Verdict::Mixed);
}
