//! The headline of plan text that hides what would prove the direction.

use policy_diff::Verdict;

use crate::plan;

/// A policy whose one statement shows only these lines.
fn edited(name: &str, lines: &str) -> String {
    format!(
        r#"
  # aws_iam_policy.{name} will be updated in-place
  ~ resource "aws_iam_policy" "{name}" {{
      ~ policy = jsonencode(
          ~ {{
              ~ Statement = [
                  ~ {{
                      {lines}
                        # (2 unchanged attributes hidden)
                    }},
                    # (1 unchanged element hidden)
                ]
                # (1 unchanged attribute hidden)
            }}
        )
    }}
"#
    )
}

fn list(element: &str, items: &[&str]) -> String {
    let items: String = items.iter().map(|item| format!("{:26}{} \"{}\",\n", "", &item[..1], &item[1..])).collect();
    format!("~ {element} = [\n{items}{:28}# (1 unchanged element hidden)\n{:24}]", "", "")
}

#[test]
fn the_headline_says_what_the_edit_does_to_an_allow() {
    let more = "More access, if this statement is an Allow";
    let less = "Less access, if this statement is an Allow, and more if it is a Deny";
    for (element, items, edit, outlook) in [
        ("Resource", &["+arn:aws:s3:::logs"][..], "Adds one bucket", more),
        ("Resource", &["+arn:aws:s3:::logs", "+arn:aws:s3:::logs/*"], "Adds one bucket", more),
        ("Resource", &["+arn:aws:s3:::logs/2026/*"], "Adds one resource", more),
        ("Resource", &["+*"], "Adds the resource *", more),
        ("Action", &["-s3:GetObject", "-s3:PutObject"], "Removes 2 actions", less),
        ("NotAction", &["+iam:*"], "Adds one exception", less),
        ("NotAction", &["-iam:*"], "Removes one exception", more),
    ] {
        let report = plan(&edited("app", &list(element, items)));
        assert_eq!(report.verdict, Verdict::Unknown);
        assert_eq!(report.headline, format!("{edit}. {outlook}"));
        assert_eq!(report.subjects[0].parts[0].headline, report.headline);
    }
}

#[test]
fn a_visible_effect_leaves_only_the_hidden_lines_in_doubt() {
    let lines = format!("{}\n{:24}Effect = \"Deny\"", list("Action", &["-s3:DeleteBucket"]), "");
    assert_eq!(
        plan(&edited("app", &lines)).headline,
        "Removes one action. More access, unless the hidden lines cancel it"
    );
}

#[test]
fn several_policies_add_up() {
    let (gains, loses) =
        (edited("a", &list("Action", &["+sqs:*"])), edited("b", &list("Resource", &["-arn:aws:s3:::b"])));
    let report = plan(&(gains + &loses));
    assert_eq!(
        report.headline,
        "Adds the action sqs:*, and removes one bucket. More and less access, if these statements are Allows"
    );
}

#[test]
fn one_part_does_not_speak_for_another() {
    let late = "  # aws_iam_policy.b will be updated in-place\n  ~ resource \"aws_iam_policy\" \"b\" {\n      ~ policy = (sensitive value)\n    }\n";
    let report = plan(&(edited("a", &list("Action", &["-sqs:*"])) + late));
    assert_eq!(report.headline, "Changed, direction not shown");
}

/// A policy that shows these lines, and hides its other members.
fn rewrapped(lines: &str) -> policy_diff::Report {
    plan(&format!(
        r#"
  # aws_iam_policy.app will be updated in-place
  ~ resource "aws_iam_policy" "app" {{
      ~ policy = jsonencode(
          ~ {{
              {lines}
                # (1 unchanged attribute hidden)
            }}
        )
    }}
"#
    ))
}

#[test]
fn a_version_that_switches_variables_is_a_change_to_what_is_hidden() {
    for line in [
        r#"- Version = "2012-10-17" -> null"#,
        r#"+ Version = "2012-10-17""#,
        r#"~ Version = "2008-10-17" -> "2012-10-17""#,
    ] {
        let report = rewrapped(line);
        assert_eq!(report.verdict, Verdict::Unknown);
        assert!(report.headline.starts_with("Changes the Version. No real change, unless"), "{}", report.headline);
    }
    let removed = rewrapped(r#"- Version = "2012-10-17" -> null"#);
    assert!(removed.subjects[0].parts[0].remedies[0].changes_access);
    for line in [r#"- Version = "2008-10-17" -> null"#, r#"- Id = "default" -> null"#] {
        let report = rewrapped(line);
        assert_eq!(report.verdict, Verdict::Equivalent);
        assert_eq!(report.subjects[0].parts[0].remedies[0].code, "as-returned");
    }
}

#[test]
fn a_removed_version_is_not_among_the_hidden_members() {
    let lines = r#"- Version = "2012-10-17" -> null
                Statement = [
                    {
                        Action   = "s3:*"
                        Effect   = "Allow"
                        Resource = "arn:aws:s3:::home/${aws:username}"
                    },
                ]"#;
    assert_eq!(rewrapped(lines).verdict, Verdict::Mixed);
}

#[test]
fn a_statement_whose_other_members_are_all_hidden_is_still_one_statement() {
    let condition = "- Condition = {\n- Bool = {\n- \"aws:MultiFactorAuthPresent\" = \"true\"\n}\n}";
    let headline = plan(&edited("app", condition)).headline;
    assert_eq!(headline, "Removes one condition value. More access, if this statement is an Allow");
    // KMS did not apply it before.
    let key = edited("app", r#"+ Resource = "*""#).replace("aws_iam_policy", "aws_kms_key");
    assert_eq!(plan(&key).headline, "Adds the resource *. More access, if this statement is an Allow");
}

#[test]
fn a_wildcard_action_is_named() {
    let headline = plan(&edited("app", r#"~ Action = "s3:GetObject" -> "s3:*""#)).headline;
    assert_eq!(headline, "Adds the action s3:*. More access, if this statement is an Allow");
}

#[test]
fn an_edit_that_a_log_masks_is_an_edit() {
    let masked = "arn:aws:sqs:eu-west-1:***:jobs";
    let (gone, come) = (format!("-{masked}"), format!("+{masked}"));
    for lines in [format!(r#"~ Resource = "{masked}" -> "{masked}""#), list("Resource", &[&gone, &come])] {
        assert_eq!(plan(&edited("app", &lines)).verdict, Verdict::Unknown, "{lines}");
    }
    let moved = plan(&edited("app", &list("Resource", &[&gone, " arn:aws:s3:::logs", &come])));
    assert_eq!(moved.verdict, Verdict::Equivalent);
    assert!(crate::as_json(&moved).contains("The log masks accounts"));
}
