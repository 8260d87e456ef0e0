//! Small random policies, and a finite set of requests rich enough to tell most of them apart.

use fastrand::Rng;
use policy_diff::{Caller, CallerKind, ContextValue, Request};
use serde_json::{Value, json};

const ACTIONS: &[&str] =
    &["*", "s3:*", "s3:Get*", "s3:GetObject", "s3:*Object", "s3:???Object", "s3:PutObject", "ec2:*"];
const ASKED_ACTIONS: &[&str] = &[
    "s3:GetObject",
    "s3:PutObject",
    "s3:GetAcl",
    "s3:GetXObject",
    "s3:AnyObject",
    "s3:XObject",
    "s3:X",
    "ec2:X",
    "iam:X",
];

const RESOURCES: &[&str] = &[
    "*",
    "arn:aws:s3:::a/*",
    "arn:aws:s3:::a/x",
    "arn:aws:s3:::*/x",
    "arn:aws:s3",
    "arn:aws:*:*:1:q",
    "arn:aws:s3:::a/${t:v}",
];
const ASKED_RESOURCES: &[&str] = &[
    "*",
    "arn:aws:s3:::a/x",
    "arn:aws:s3:::a/y",
    "arn:aws:s3:::a/z/x",
    "arn:aws:s3:::b/x",
    "arn:aws:s3:::b",
    "arn:aws:s3:r:1:q",
    "arn:aws:sqs:r:1:q",
    "arn:aws:sqs:r:2:1:q",
];

const PRINCIPALS: &[&str] = &[
    "*",
    "111122223333",
    "arn:aws:iam::111122223333:root",
    "arn:aws:iam::111122223333:role/path/ci",
    "arn:aws:sts::111122223333:assumed-role/ci/one",
    "arn:aws:iam::111122223333:user/ann",
    "arn:aws:iam::444455556666:root",
];
const ASKED_CALLERS: &[(CallerKind, &str)] = &[
    (CallerKind::Anonymous, ""),
    (CallerKind::Service, "sns.amazonaws.com"),
    (CallerKind::Aws, "arn:aws:iam::111122223333:root"),
    (CallerKind::Aws, "arn:aws:iam::111122223333:role/path/ci"),
    (CallerKind::Aws, "arn:aws:sts::111122223333:assumed-role/ci/one"),
    (CallerKind::Aws, "arn:aws:sts::111122223333:assumed-role/ci/two"),
    (CallerKind::Aws, "arn:aws:iam::111122223333:user/ann"),
    (CallerKind::Aws, "arn:aws:iam::111122223333:user/bob"),
    (CallerKind::Aws, "arn:aws:iam::444455556666:root"),
    (CallerKind::Aws, "arn:aws:iam::444455556666:user/bob"),
];

struct Key {
    name: &'static str,
    operators: &'static [&'static str],
    values: &'static [&'static str],
    /// Commas separate the values of a set.
    asked: &'static [&'static str],
}

const STRINGS: &[&str] = &[
    "StringEquals",
    "StringNotEquals",
    "StringLike",
    "StringNotLike",
    "StringEqualsIgnoreCase",
    "StringNotEqualsIgnoreCase",
];

const KEYS: &[Key] = &[
    Key {
        name: "t:v",
        operators: &[
            "StringEquals",
            "StringNotEquals",
            "StringLike",
            "StringNotLike",
            "StringEqualsIgnoreCase",
            "ForAnyValue:StringLike",
            "ForAllValues:StringEquals",
        ],
        values: &["x", "y", "x*"],
        asked: &["x", "X", "y", "Y", "xz", "x*", "X*", "z/x", "w"],
    },
    Key {
        name: "text",
        operators: STRINGS,
        values: &["x", "X", "x*", "?", "${t:v}", "${t:v, 'x'}"],
        asked: &["x", "X", "y", "w", "xz", "x*", "X*", "?", "zz"],
    },
    Key {
        name: "set",
        operators: &[
            "ForAllValues:StringEquals",
            "ForAnyValue:StringEquals",
            "ForAllValues:StringNotEquals",
            "ForAnyValue:StringNotEquals",
            "StringEquals",
            "StringNotEquals",
        ],
        values: &["a", "b"],
        asked: &["a,", "b,", "c,", "a,b", "a,c", "b,c", "a,b,c", "c,d"],
    },
    Key {
        name: "arn",
        operators: &["ArnLike", "ArnNotEquals", "StringLike"],
        values: &["arn:aws:sns:*:1:t", "arn:aws:sns:r:1:t", "arn:aws:sns:r:1:*"],
        asked: &[
            "arn:aws:sns:r:1:t",
            "arn:aws:sns:q:1:t",
            "arn:aws:sns:r:1:u",
            "arn:aws:sns:q:2:1:t",
            "arn:aws:sns:r:1:1:t",
            "arn:a:b:c:d:e",
        ],
    },
    Key {
        name: "number",
        operators: &[
            "NumericEquals",
            "NumericNotEquals",
            "NumericLessThan",
            "NumericLessThanEquals",
            "NumericGreaterThan",
        ],
        values: &["1", "2", "2.0"],
        asked: &["0", "1", "1.5", "2", "3"],
    },
    Key {
        name: "date",
        operators: &["DateEquals", "DateNotEquals", "DateLessThan", "DateGreaterThanEquals"],
        values: &["1970-01-01T00:01:40Z", "1970-01-01T01:01:40+01:00", "101"],
        asked: &["99", "100", "100.5", "101", "102"],
    },
    Key {
        name: "address",
        operators: &["IpAddress", "NotIpAddress"],
        values: &["10.0.0.0/24", "10.0.0.0/25", "10.0.0.128/25", "0.0.0.0/0", "::/0"],
        asked: &["10.0.0.1", "10.0.0.200", "11.0.0.0", "::1"],
    },
    Key { name: "flag", operators: &["Bool"], values: &["true", "false"], asked: &["true", "false"] },
    Key { name: "bytes", operators: &["BinaryEquals"], values: &["QQ==", "Qg=="], asked: &["QQ==", "Qg==", "Qw=="] },
];

/// The few fields that one pair of policies varies, so that every request can be tried.
pub struct World {
    actions: bool,
    resources: bool,
    principals: bool,
    keys: Vec<&'static Key>,
}

fn pick<'a>(rng: &mut Rng, pool: &[&'a str]) -> &'a str {
    pool[rng.usize(..pool.len())]
}

fn some(rng: &mut Rng, pool: &[&str]) -> Value {
    (0..rng.usize(1..=3).min(rng.usize(1..=3))).map(|_| pick(rng, pool)).collect()
}

fn element(rng: &mut Rng, name: &str) -> String {
    if rng.u8(..5) == 0 { format!("Not{name}") } else { name.into() }
}

impl World {
    pub fn new(rng: &mut Rng) -> Self {
        let chosen = [(); 3].map(|()| rng.usize(..KEYS.len() + 6));
        let has = |element: usize| {
            chosen.iter().any(|choice| choice.checked_sub(KEYS.len()).is_some_and(|past| past / 2 == element))
        };
        let reads_variable = has(1) || chosen.contains(&1);
        let keys =
            KEYS.iter().enumerate().filter(|(index, _)| chosen.contains(index) || (*index == 0 && reads_variable));
        Self { actions: has(0), resources: has(1), principals: has(2), keys: keys.map(|(_, key)| key).collect() }
    }

    pub fn fields(&self) -> usize {
        self.keys.len() + usize::from(self.actions) + usize::from(self.resources) + usize::from(self.principals)
    }

    fn statement(&self, rng: &mut Rng) -> Value {
        let mut statement = json!({ "Effect": pick(rng, &["Allow", "Allow", "Deny"]) });
        for (varies, name, pool) in [(self.actions, "Action", ACTIONS), (self.resources, "Resource", RESOURCES)] {
            let (name, values) =
                if varies { (element(rng, name), some(rng, pool)) } else { (name.into(), json!(["*"])) };
            statement[name] = values;
        }
        if self.principals {
            let mut principal = json!({ "AWS": some(rng, PRINCIPALS) });
            if rng.u8(..6) == 0 {
                principal["Service"] = json!(["sns.amazonaws.com"]);
            }
            statement[element(rng, "Principal")] = principal;
        }
        for _ in 0..if self.keys.is_empty() { 0 } else { rng.u8(..3) } {
            let key = self.keys[rng.usize(..self.keys.len())];
            let (operator, values) = match rng.u8(..8) {
                0 => ("Null".into(), some(rng, &["true", "false"])),
                1 => (format!("{}IfExists", pick(rng, key.operators)), some(rng, key.values)),
                _ => (pick(rng, key.operators).to_string(), some(rng, key.values)),
            };
            statement["Condition"][operator][key.name] = values;
        }
        statement
    }

    pub fn statements(&self, rng: &mut Rng) -> Vec<Value> {
        (0..rng.u8(1..=4)).map(|_| self.statement(rng)).collect()
    }

    /// The statements after an edit or two, which may or may not change their meaning.
    pub fn edited(&self, rng: &mut Rng, statements: &[Value]) -> Vec<Value> {
        let mut edited = statements.to_vec();
        for _ in 0..rng.u8(1..=2) {
            let (at, fresh) = (rng.usize(..edited.len()), self.statement(rng));
            match (rng.u8(..6), pick(rng, &["Effect", "Action", "Resource", "Principal", "Condition", "Condition"])) {
                (0, _) if edited.len() > 1 => drop(edited.remove(at)),
                (2.., name) if fresh.get(name).is_some() && edited[at].get(format!("Not{name}")).is_none() => {
                    edited[at][name] = fresh[name].clone()
                }
                _ => edited.push(fresh),
            }
        }
        edited
    }

    pub fn requests(&self) -> Vec<Request> {
        let mut requests = vec![Request { action: "s3:X".into(), resource: "*".into(), ..Request::default() }];
        let mut vary = |count: usize, set: &dyn Fn(&mut Request, usize)| {
            let variant = |request: &Request, index| {
                let mut request = request.clone();
                set(&mut request, index);
                request
            };
            requests =
                requests.iter().flat_map(|request| (0..count).map(move |index| variant(request, index))).collect();
        };
        if self.actions {
            vary(ASKED_ACTIONS.len(), &|request, index| request.action = ASKED_ACTIONS[index].into());
        }
        if self.resources {
            vary(ASKED_RESOURCES.len(), &|request, index| request.resource = ASKED_RESOURCES[index].into());
        }
        if self.principals {
            vary(ASKED_CALLERS.len(), &|request, index| {
                request.principal = Some(Caller { kind: ASKED_CALLERS[index].0, id: ASKED_CALLERS[index].1.into() });
            });
        }
        for key in &self.keys {
            vary(key.asked.len() + 1, &|request, index| {
                let value = |text: &&str| match text.contains(',') {
                    true => ContextValue::Many(text.split_terminator(',').map(String::from).collect()),
                    false => ContextValue::One(text.to_string()),
                };
                request.context.extend(key.asked.get(index).map(|text| (key.name.to_string(), value(text))));
            });
        }
        requests
    }
}

pub fn policy(statements: &[Value]) -> String {
    json!({ "Version": "2012-10-17", "Statement": statements }).to_string()
}
