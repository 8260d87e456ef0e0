//! Whether a policy's resource can be an ARN of one of the catalogue's formats.
//!
//! The decision engine has no wildcard that stops at a slash, which is all that tells a bucket from an object.

use policy_diff_core::template::{Segment, segments};
use policy_diff_core::unknown::{SYMBOL_END, SYMBOL_START, symbol};
use policy_diff_decide::StepBudget;
use policy_diff_source::{Origin, Unknown};

/// The ARN of each type of resource that policies often refer to, in Terraform and in CloudFormation.
const REFERRED: [(&str, &str, &str); 11] = [
    ("aws_cloudwatch_log_group", "AWS::Logs::LogGroup", "logs:*:*:log-group:*"),
    ("aws_dynamodb_table", "AWS::DynamoDB::Table", "dynamodb:*:*:table/%"),
    ("aws_ecr_repository", "AWS::ECR::Repository", "ecr:*:*:repository/*"),
    ("aws_iam_role", "AWS::IAM::Role", ROLE),
    ("aws_iam_user", "AWS::IAM::User", "iam::*:user/*"),
    ("aws_kms_key", "AWS::KMS::Key", KEY),
    ("aws_lambda_function", "AWS::Lambda::Function", "lambda:*:*:function:%"),
    ("aws_s3_bucket", "AWS::S3::Bucket", "s3:::%"),
    ("aws_secretsmanager_secret", "AWS::SecretsManager::Secret", "secretsmanager:*:*:secret:*"),
    ("aws_sns_topic", "AWS::SNS::Topic", TOPIC),
    ("aws_sqs_queue", "AWS::SQS::Queue", QUEUE),
];
pub const ROLE: &str = "iam::*:role/*";
pub const KEY: &str = "kms:*:*:key/%";
pub const TOPIC: &str = "sns:*:*:%";
pub const QUEUE: &str = "sqs:*:*:%";
/// Stands among formats for the `*` that a request names when its action takes no resource.
pub const NO_RESOURCE: &str = "";
/// Policy variables whose values hold no slash.
const NAMES: [&str; 3] = ["aws:username", "aws:userid", "aws:principalaccount"];

/// A set of ARNs.
pub struct Arns(Vec<Token>);

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Char(char),
    /// One character, or a run of any length, and whether it may hold each separator.
    Wild {
        is_run: bool,
        colon: bool,
        slash: bool,
    },
}

const ANY: Token = Token::Wild { is_run: true, colon: true, slash: true };
const ONE: Token = Token::Wild { is_run: false, colon: true, slash: true };
const NAME: Token = Token::Wild { is_run: true, colon: true, slash: false };
/// A partition, a region or an account, which is never empty.
const FIELD: [Token; 2] = [
    Token::Wild { is_run: false, colon: false, slash: false },
    Token::Wild { is_run: true, colon: false, slash: false },
];

impl Token {
    fn is_run(self) -> bool {
        matches!(self, Self::Wild { is_run: true, .. })
    }

    /// Whether both can take one character.
    fn meets(self, other: Self) -> bool {
        match (self, other) {
            (Self::Char(own), Self::Char(theirs)) => own == theirs,
            (Self::Char(c), Self::Wild { colon, slash, .. }) | (Self::Wild { colon, slash, .. }, Self::Char(c)) => {
                (colon || c != ':') && (slash || c != '/')
            }
            _ => true,
        }
    }
}

impl Arns {
    /// In any partition.
    pub fn of_format(format: &str) -> Self {
        if format == NO_RESOURCE {
            return Self(vec![Token::Char('*')]);
        }
        let (mut tokens, mut colons) = (Vec::with_capacity(format.len() + 10), 0);
        for c in "arn:*:".chars().chain(format.chars()) {
            colons += usize::from(c == ':');
            match c {
                '*' if colons < 5 => tokens.extend(FIELD),
                '*' => tokens.push(ANY),
                '%' => tokens.push(NAME),
                _ => tokens.push(Token::Char(c)),
            }
        }
        Self(tokens)
    }

    /// All that a resource in its normal spelling may match, whatever its variables and unknowns are.
    pub fn of_resource(normal: &str, unknowns: &[Unknown]) -> Self {
        let mut tokens = Vec::with_capacity(normal.len());
        for segment in segments(normal) {
            match segment {
                Segment::Escaped(c) => tokens.push(Token::Char(c)),
                Segment::Variable { key, fallback: None } if NAMES.contains(&key) => tokens.push(NAME),
                Segment::Variable { .. } => tokens.push(ANY),
                Segment::Text(text) => {
                    for piece in text.split_inclusive(SYMBOL_END) {
                        let (known, unknown) = piece.split_at(piece.find(SYMBOL_START).unwrap_or(piece.len()));
                        tokens.extend(known.chars().map(|c| match c {
                            '*' => ANY,
                            '?' => ONE,
                            _ => Token::Char(c),
                        }));
                        if !unknown.is_empty() {
                            let referred = unknowns.iter().find(|own| symbol(own) == unknown).and_then(Self::referred);
                            tokens.extend(referred.map_or(vec![ANY], |arns| arns.0));
                        }
                    }
                }
            }
        }
        Self(tokens).confined()
    }

    /// What a reference stands for, if the type of its resource tells.
    fn referred(unknown: &Unknown) -> Option<Self> {
        let Origin::Attribute { name, .. } = unknown.origin() else { return None };
        // A reference rests first on the type of what it names, or on an address that holds the type.
        let mut words = unknown.dependencies().first()?.as_str()?.split([' ', '.']);
        let (terraform, _, format) =
            words.find_map(|word| REFERRED.iter().find(|(one, other, _)| word == *one || word == *other))?;
        match &**name {
            "arn" | "Arn" | "TopicArn" => Some(Self::of_format(format)),
            "" | "id" | "bucket" if *terraform == "aws_s3_bucket" => Some(Self(vec![NAME])),
            _ => None,
        }
    }

    /// Keeps each wildcard of the first five fields inside its field. Where an unknown may hold some of the
    /// colons, the fields cannot be told.
    fn confined(mut self) -> Self {
        let mut colons = (0..self.0.len()).filter(|at| self.0[*at] == Token::Char(':'));
        let is_arn = self.0.first() == Some(&Token::Char('a'));
        let end = colons.nth(4).filter(|_| is_arn).unwrap_or(0);
        for token in &mut self.0[..end] {
            if let Token::Wild { colon, .. } = token {
                *colon = false;
            }
        }
        self
    }

    /// Whether some ARN is in both.
    pub fn overlaps(&self, other: &Self, budget: &StepBudget) -> bool {
        // `reached[at]`: some text takes this set to the current token, and the other to its token `at`.
        let mut reached = vec![false; other.0.len() + 1];
        let mut next = reached.clone();
        reached[0] = true;
        for own in self.0.iter().copied().map(Some).chain([None]) {
            let Some(first) = reached.iter().position(|is| *is).filter(|_| budget.spend(4 + reached.len() / 4)) else {
                return false;
            };
            for at in first..reached.len() {
                if !reached[at] {
                    continue;
                }
                let theirs = other.0.get(at).copied();
                let (own_stays, theirs_stays) = (own.is_some_and(Token::is_run), theirs.is_some_and(Token::is_run));
                let meet = own.zip(theirs).is_some_and(|(own, theirs)| own.meets(theirs));
                if own.is_none() && theirs.is_none() {
                    return true;
                }
                if theirs_stays || (meet && own_stays) {
                    reached[at + 1] = true;
                }
                if own_stays || (meet && theirs_stays) {
                    next[at] = true;
                } else if meet {
                    next[at + 1] = true;
                }
            }
            std::mem::swap(&mut reached, &mut next);
            next.fill(false);
        }
        false
    }
}
