//! A direction that plan text rules out never appears, whatever stands in the lines that it hides as unchanged.

use fastrand::Rng;
use policy_diff::Proof;
use serde_json::{Map, Value, json};

use crate::account::{ACTIONS, REGIONS, RESOURCES};
use crate::unknowns::{Tally, assert_stays_ruled_out};
use crate::{Inputs, directions, pick, seeds};

const FILLINGS: usize = 4;

/// A value as a plan prints it.
enum Diff {
    Same(Value),
    Added(Value),
    Removed(Value),
    Replaced(Value, Value),
    /// One that is unchanged and not printed. Each call makes up what it might have been.
    Hidden(fn(&mut Rng) -> Value),
    List(Vec<Diff>),
    /// The members that are printed, and what makes up each of the others as an object of one member.
    Object(Vec<(&'static str, Diff)>, Vec<fn(&mut Rng) -> Value>),
}

fn action(rng: &mut Rng) -> Value {
    json!(if rng.usize(..6) == 0 { "s3:*" } else { pick(rng, &ACTIONS) })
}

fn resource(rng: &mut Rng) -> Value {
    json!(pick(rng, &RESOURCES))
}

fn region(rng: &mut Rng) -> Value {
    json!(pick(rng, &REGIONS))
}

fn effect(rng: &mut Rng) -> Value {
    json!(pick(rng, &["Allow", "Allow", "Deny"]))
}

fn statement(rng: &mut Rng) -> Value {
    json!({"Effect": effect(rng), "Action": action(rng), "Resource": resource(rng)})
}

impl Diff {
    fn document(rng: &mut Rng) -> Self {
        let edit = match rng.usize(..6) {
            0 => Self::Added(statement(rng)),
            1 => Self::Removed(statement(rng)),
            _ => Self::edited_statement(rng),
        };
        let statements = Self::among_others(edit, statement, rng);
        Self::Object(vec![("Statement", statements)], vec![|_| json!({"Version": "2012-10-17"})])
    }

    fn among_others(edit: Self, item: fn(&mut Rng) -> Value, rng: &mut Rng) -> Self {
        let mut items = vec![edit];
        items.extend(rng.bool().then(|| Self::Same(item(rng))));
        items.extend(rng.bool().then_some(Self::Hidden(item)));
        rng.shuffle(&mut items);
        Self::List(items)
    }

    fn edited_values(item: fn(&mut Rng) -> Value, rng: &mut Rng) -> Self {
        let (old, new) = (item(rng), item(rng));
        match rng.usize(..4) {
            0 if old != new => Self::Replaced(old, new),
            1 => Self::List(vec![Self::Same(old), Self::Removed(new)]),
            2 => Self::List(vec![Self::Hidden(item), Self::Same(old), Self::Removed(new)]),
            _ => Self::List(vec![Self::Hidden(item), Self::Same(old), Self::Added(new)]),
        }
    }

    fn edited_statement(rng: &mut Rng) -> Self {
        let (mut shown, mut hidden) = (Vec::new(), Vec::<fn(&mut Rng) -> Value>::new());
        let edited = rng.usize(..4);
        match edited {
            0 => shown.push((pick(rng, &["Action", "NotAction"]), Self::edited_values(action, rng))),
            _ => hidden.push(|rng| json!({pick(rng, &["Action", "NotAction"]): action(rng)})),
        }
        if edited == 1 {
            let keys = Self::Object(vec![("\"aws:RequestedRegion\"", Self::edited_values(region, rng))], Vec::new());
            let test = pick(rng, &["StringEquals", "StringNotEquals"]);
            shown.push(("Condition", Self::Object(vec![(test, keys)], Vec::new())));
        } else if rng.bool() {
            hidden.push(|rng| json!({"Condition": {"StringEquals": {"aws:RequestedRegion": region(rng)}}}));
        }
        match edited {
            2 => shown.push(("Effect", Self::Replaced(json!("Deny"), json!("Allow")))),
            _ if rng.bool() => shown.push(("Effect", Self::Same(effect(rng)))),
            _ => hidden.push(|rng| json!({"Effect": effect(rng)})),
        }
        match edited {
            3 => shown.push((pick(rng, &["Resource", "NotResource"]), Self::edited_values(resource, rng))),
            _ => hidden.push(|rng| json!({pick(rng, &["Resource", "NotResource"]): resource(rng)})),
        }
        Self::Object(shown, hidden)
    }

    /// The value before and after.
    fn filled(&self, rng: &mut Rng) -> [Option<Value>; 2] {
        match self {
            Self::Same(value) => [Some(value.clone()), Some(value.clone())],
            Self::Added(value) => [None, Some(value.clone())],
            Self::Removed(value) => [Some(value.clone()), None],
            Self::Replaced(old, new) => [Some(old.clone()), Some(new.clone())],
            Self::Hidden(make_up) => Self::Same(make_up(rng)).filled(rng),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(|item| item.filled(rng)).collect();
                [0, 1].map(|side| Some(items.iter().filter_map(|item| item[side].clone()).collect()))
            }
            Self::Object(shown, hidden) => {
                let hidden =
                    Map::from_iter(hidden.iter().flat_map(|make_up| make_up(rng).as_object().unwrap().clone()));
                let shown: Vec<_> = shown.iter().map(|(key, diff)| (key.replace('"', ""), diff.filled(rng))).collect();
                [0, 1].map(|side| {
                    let shown = shown.iter().filter_map(|(key, sides)| Some((key.clone(), sides[side].clone()?)));
                    Some(shown.chain(hidden.clone()).collect())
                })
            }
        }
    }

    /// `key` is empty or ends in ` = `. `end` follows the value.
    fn print(&self, indent: &str, key: &str, end: &str) -> String {
        let deeper = format!("{indent}    ");
        match self {
            Self::Same(value) => whole(' ', value, indent, key, end),
            Self::Added(value) => whole('+', value, indent, key, end),
            Self::Removed(value) => whole('-', value, indent, key, end),
            Self::Replaced(old, new) => format!("{indent}~ {key}{old} -> {new}{end}\n"),
            Self::Hidden(_) => format!("{indent}  # (1 unchanged element hidden)\n"),
            Self::List(items) => {
                let items: String = items.iter().map(|item| item.print(&deeper, "", ",")).collect();
                format!("{indent}~ {key}[\n{items}{indent}  ]{end}\n")
            }
            Self::Object(shown, hidden) => {
                let mut lines: String =
                    shown.iter().map(|(key, it)| it.print(&deeper, &format!("{key} = "), "")).collect();
                match hidden.len() {
                    0 => {}
                    1 => lines += &format!("{deeper}  # (1 unchanged attribute hidden)\n"),
                    count => lines += &format!("{deeper}  # ({count} unchanged attributes hidden)\n"),
                }
                format!("{indent}~ {key}{{\n{lines}{indent}  }}{end}\n")
            }
        }
    }
}

fn whole(sign: char, value: &Value, indent: &str, key: &str, end: &str) -> String {
    let Value::Object(members) = value else { return format!("{indent}{sign} {key}{value}{end}\n") };
    let lines: String = members.iter().map(|(key, value)| format!("{indent}    {sign} {key} = {value}\n")).collect();
    format!("{indent}{sign} {key}{{\n{lines}{indent}  }}{end}\n")
}

fn plan_text(document: &Diff) -> String {
    format!(
        r#"Terraform will perform the following actions:

  # aws_iam_policy.app will be updated in-place
  ~ resource "aws_iam_policy" "app" {{
        name   = "app"
      ~ policy = jsonencode(
{}        )
        # (5 unchanged attributes hidden)
    }}

Plan: 0 to add, 1 to change, 0 to destroy.
"#,
        document.print("          ", "", "")
    )
}

#[test]
fn no_filling_of_hidden_lines_gives_a_direction_that_was_ruled_out() {
    let mut tally = Tally::default();
    for (seed, mut rng) in seeds(150) {
        let document = Diff::document(&mut rng);
        let inputs = Inputs::plan(plan_text(&document));
        let open = directions(&inputs.report());
        tally.count(open);
        for _ in 0..if open.contains(&Proof::RuledOut) { FILLINGS } else { 0 } {
            let [before, after] = document.filled(&mut rng).map(|side| side.unwrap().to_string());
            let filled = directions(&Inputs::pair(before, after).report());
            assert_stays_ruled_out(seed, open, filled.map(|proof| proof == Proof::Proven), &inputs);
        }
    }
    tally.assert_reaches_both_proofs();
}
