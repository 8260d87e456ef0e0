//! A verdict over the user's inputs is what comparing the two sides under each setting of them gives.

use fastrand::Rng;
use policy_diff::Proof;
use serde_json::{Value, json};

use crate::{Inputs, directions, pick, seeds};

const ACTIONS: [&str; 5] = ["sqs:*", "sqs:SendMessage", "sqs:PurgeQueue", "sns:Publish", "kms:Decrypt"];
const RESOURCES: [&str; 3] = ["*", "arn:aws:sqs:*:*:a", "arn:aws:sqs:*:*:b*"];
const MANAGED: [&str; 2] = ["arn:aws:iam::aws:policy/AWSXrayWriteOnlyAccess", "arn:aws:iam::aws:policy/AWSDenyAll"];

/// Writes the same text for one seed, but for the one piece that it is told to draw anew.
struct Writer {
    rng: Rng,
    pieces: usize,
    redrawn: Option<usize>,
}

impl Writer {
    fn piece<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.pieces += 1;
        let seed = self.rng.u64(..) + u64::from(self.redrawn == Some(self.pieces));
        let outer = std::mem::replace(&mut self.rng, Rng::with_seed(seed));
        let written = write(self);
        self.rng = outer;
        written
    }

    fn one_of(&mut self, choices: &[&str]) -> String {
        self.piece(|own| pick(&mut own.rng, choices).to_owned())
    }
}

/// Terraform source.
impl Writer {
    fn test(&mut self) -> String {
        let plain = ["var.a", "!var.a", "var.b", "var.env == \"dev\"", "var.env != \"prod\"", "length(var.l) > 0"];
        self.piece(|own| match own.rng.usize(..9) {
            0 => format!("({} && {})", own.one_of(&plain), own.one_of(&plain)),
            1 => format!("!({} || {})", own.one_of(&plain), own.one_of(&plain)),
            2 => format!("anytrue([{}, contains([\"dev\", \"prod\"], var.env)])", own.one_of(&plain)),
            3 => format!("({} ? {} : false)", own.one_of(&plain), own.one_of(&plain)),
            _ => own.one_of(&plain),
        })
    }

    fn list(&mut self, values: &[&str]) -> String {
        self.piece(|own| {
            let [x, y, z] = [0; 3].map(|_| json!(own.one_of(values)));
            match own.rng.usize(..9) {
                0 => format!("concat([{x}], {} ? [{y}, {z}] : [])", own.test()),
                1 => format!("compact([{x}, {} ? {y} : \"\", {} ? null : {z}])", own.test(), own.test()),
                2 => format!("({} ? [{x}] : [{y}, {z}])", own.test()),
                3 => format!("flatten([{x}, [for v in [{y}, {z}] : v if {}]])", own.test()),
                4 => format!("lookup({{ dev = [{x}], prod = [{y}] }}, var.env, [{z}])"),
                _ => format!("[{x}]"),
            }
        })
    }

    fn statement(&mut self) -> String {
        let effect = self.one_of(&["Allow", "Allow", "Allow", "Deny"]);
        let (actions, resources) = (self.list(&ACTIONS), self.list(&RESOURCES));
        let mut body = format!("effect = \"{effect}\"\nactions = {actions}\nresources = {resources}\n");
        let test = "test = \"Bool\"\nvariable = \"aws:SecureTransport\"\nvalues = [\"true\"]";
        body += &self.piece(|own| match own.rng.usize(..5) {
            0 => {
                format!("dynamic \"condition\" {{\nfor_each = {} ? [1] : []\ncontent {{\n{test}\n}}\n}}\n", own.test())
            }
            _ => String::new(),
        });
        let each = self.piece(|own| match own.rng.usize(..5) {
            0 => Some(format!("{} ? [1] : []", own.test())),
            1 => Some(format!("{{ for k, on in {{ x = {}, y = {} }} : k => k if on }}", own.test(), own.test())),
            2 => Some("var.l".to_owned()),
            _ => None,
        });
        each.map_or(format!("statement {{\n{body}}}\n"), |each| {
            format!("dynamic \"statement\" {{\nfor_each = {each}\ncontent {{\n{body}}}\n}}\n")
        })
    }

    fn repetition(&mut self) -> String {
        self.piece(|own| match own.rng.usize(..4) {
            0 => format!("count = {} ? 1 : 0", own.test()),
            1 => format!("count = {} ? 0 : 1", own.test()),
            2 => format!("for_each = toset({} ? [\"k\"] : [])", own.test()),
            _ => String::new(),
        })
    }

    fn source(&mut self) -> String {
        let boundary = self.piece(|own| format!("{} ? \"{}\" : null", own.test(), MANAGED[0]));
        let mut text =
            format!("resource \"aws_iam_role\" \"r\" {{\nname = \"r\"\npermissions_boundary = {boundary}\n}}\n");
        for name in ["p", "q"] {
            let (repetition, statements) = (self.repetition(), [self.statement(), self.statement()].concat());
            text += &format!(
                "data \"aws_iam_policy_document\" \"{name}\" {{\n{statements}}}\n\
                 resource \"aws_iam_role_policy\" \"{name}\" {{\n{repetition}\nname = \"{name}\"\nrole = \"r\"\n\
                 policy = data.aws_iam_policy_document.{name}.json\n}}\n"
            );
        }
        let (repetition, arn) = (self.repetition(), self.one_of(&MANAGED));
        text + &format!(
            "resource \"aws_iam_role_policy_attachment\" \"a\" {{\n{repetition}\nrole = \"r\"\npolicy_arn = \"{arn}\"\n}}\n"
        )
    }
}

/// CloudFormation.
impl Writer {
    fn condition(&mut self) -> Value {
        let equals = |own: &mut Self| {
            own.piece(|own| match own.rng.usize(..4) {
                0 => json!({"Fn::Equals": [{"Ref": "var.a"}, "true"]}),
                1 => json!({"Fn::Equals": ["true", {"Ref": "var.b"}]}),
                _ => json!({"Fn::Equals": [{"Ref": "var.env"}, own.one_of(&["dev", "prod"])]}),
            })
        };
        self.piece(|own| match own.rng.usize(..4) {
            0 => json!({"Fn::And": [equals(own), {"Fn::Not": [equals(own)]}]}),
            1 => json!({"Fn::Or": [equals(own), equals(own)]}),
            _ => equals(own),
        })
    }

    fn maybe(&mut self, value: Value, otherwise: Value) -> Value {
        self.piece(|own| match own.rng.usize(..5) {
            0 => json!({"Fn::If": [own.one_of(&["X", "Y", "Z"]), value, otherwise]}),
            1 => json!({"Fn::If": [own.one_of(&["X", "Y", "Z"]), otherwise, value]}),
            _ => value,
        })
    }

    fn document(&mut self) -> Value {
        let none = || json!({"Ref": "AWS::NoValue"});
        let statements = [0; 2].map(|_| {
            let [first, second] = [0; 2].map(|_| json!(self.one_of(&ACTIONS)));
            let [one, other] = [0; 2].map(|_| json!(self.one_of(&RESOURCES)));
            let statement = json!({
                "Effect": self.one_of(&["Allow", "Allow", "Allow", "Deny"]),
                "Action": [first, self.maybe(second, none())],
                "Resource": self.maybe(one, json!([other])),
            });
            self.maybe(statement, none())
        });
        json!({"Version": "2012-10-17", "Statement": statements})
    }

    fn template(&mut self) -> String {
        let conditions = json!({"X": self.condition(), "Y": self.condition(), "Z": self.condition()});
        let (inline, managed) =
            (json!({"PolicyName": "p", "PolicyDocument": self.document()}), json!(self.one_of(&MANAGED)));
        let [inline, managed] = [inline, managed].map(|own| self.maybe(own, json!({"Ref": "AWS::NoValue"})));
        let role = json!({"RoleName": "r", "Policies": [inline], "ManagedPolicyArns": [managed]});
        let policy = json!({"PolicyName": "q", "Roles": [{"Ref": "R"}], "PolicyDocument": self.document()});
        let resources = json!({
            "R": {"Type": "AWS::IAM::Role", "Properties": role},
            "Q": {"Type": "AWS::IAM::Policy", "Condition": self.one_of(&["X", "Y", "Z"]), "Properties": policy},
        });
        json!({"Conditions": conditions, "Resources": resources}).to_string()
    }
}

fn settings() -> impl Iterator<Item = [(&'static str, &'static str); 4]> {
    (0..24).map(|n: usize| {
        let [a, b] = [n & 1, n >> 1 & 1].map(|bit| ["false", "true"][bit]);
        [
            ("var.a", a),
            ("var.b", b),
            ("var.l", ["[]", "[\"x\"]"][n >> 2 & 1]),
            ("var.env", ["\"dev\"", "\"prod\"", "\"qa\""][n >> 3]),
        ]
    })
}

fn with_values(text: &str, setting: &[(&str, &str)]) -> String {
    setting.iter().fold(text.to_owned(), |text, (name, value)| {
        text.replace(&format!("{{\"Ref\":\"{name}\"}}"), value).replace(name, value)
    })
}

fn assert_exact(write: fn(&mut Writer) -> String) {
    let (mut proved, mut ruled_out, mut open) = (0, 0, 0);
    for (seed, mut rng) in seeds(40) {
        let mut old = Writer { rng: rng.fork(), pieces: 0, redrawn: None };
        let mut new = Writer { rng: old.rng.clone(), ..old };
        let before = write(&mut old);
        new.redrawn = Some(rng.usize(1..=old.pieces));
        let inputs = Inputs::pair(before, write(&mut new));
        let known = settings().map(|setting| {
            let [before, after] =
                [&inputs.before, inputs.after.as_ref().unwrap()].map(|own| with_values(own, &setting));
            let mut report = Inputs::pair(before, after).report();
            // Where no policy takes a document in, it is judged alone.
            report.subjects.retain(|subject| !subject.id.starts_with("data."));
            directions(&report)
        });
        let truth = known.fold([Proof::RuledOut; 2], |all, own| [all[0].max(own[0]), all[1].max(own[1])]);
        for (proof, truth) in directions(&inputs.report()).into_iter().zip(truth) {
            assert!(
                proof == truth || proof == Proof::Possible,
                "seed {seed}: {proof:?}, and {truth:?} in truth\n{inputs}"
            );
            *[&mut ruled_out, &mut open, &mut proved][proof as usize] += 1;
        }
    }
    assert!(proved >= 10 && ruled_out >= 10 && open == 0, "{proved} proved, {ruled_out} ruled out, {open} open");
}

#[test]
fn source_gets_the_verdict_of_all_its_settings_together() {
    assert_exact(Writer::source);
}

#[test]
fn a_template_gets_the_verdict_of_all_its_settings_together() {
    assert_exact(Writer::template);
}
