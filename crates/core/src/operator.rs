//! Condition operators.

use policy_diff_source::Text;

use crate::spelling::closest;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operator {
    pub quantifier: Option<Quantifier>,
    pub family: OperatorFamily,
    pub negated: bool,
    pub if_exists: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    All,
    Any,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum OperatorFamily {
    StringEquals,
    StringIgnoreCase,
    StringLike,
    /// `ArnEquals` and `ArnLike` are synonyms.
    Arn,
    Numeric(Order),
    Date(Order),
    Bool,
    Binary,
    Address,
    Null,
    /// Not an IAM operator: its test is equal only to itself.
    Unknown(Text),
}

/// How the request's value, on the left, stands to the policy's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Equal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Order {
    pub fn holds(self, ordering: std::cmp::Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::Less => ordering.is_lt(),
            Self::LessOrEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::GreaterOrEqual => ordering.is_ge(),
        }
    }
}

const QUANTIFIERS: [(&str, Quantifier); 2] = [("ForAllValues:", Quantifier::All), ("ForAnyValue:", Quantifier::Any)];
const IF_EXISTS: &str = "IfExists";

/// Of two synonyms, the first is the normal one.
const NAMES: [(&str, OperatorFamily, bool); 27] = [
    ("StringEquals", OperatorFamily::StringEquals, false),
    ("StringNotEquals", OperatorFamily::StringEquals, true),
    ("StringLike", OperatorFamily::StringLike, false),
    ("StringNotLike", OperatorFamily::StringLike, true),
    ("StringEqualsIgnoreCase", OperatorFamily::StringIgnoreCase, false),
    ("StringNotEqualsIgnoreCase", OperatorFamily::StringIgnoreCase, true),
    ("ArnLike", OperatorFamily::Arn, false),
    ("ArnNotLike", OperatorFamily::Arn, true),
    ("ArnEquals", OperatorFamily::Arn, false),
    ("ArnNotEquals", OperatorFamily::Arn, true),
    ("Bool", OperatorFamily::Bool, false),
    ("Null", OperatorFamily::Null, false),
    ("BinaryEquals", OperatorFamily::Binary, false),
    ("IpAddress", OperatorFamily::Address, false),
    ("NotIpAddress", OperatorFamily::Address, true),
    ("NumericEquals", OperatorFamily::Numeric(Order::Equal), false),
    ("NumericNotEquals", OperatorFamily::Numeric(Order::Equal), true),
    ("NumericLessThan", OperatorFamily::Numeric(Order::Less), false),
    ("NumericLessThanEquals", OperatorFamily::Numeric(Order::LessOrEqual), false),
    ("NumericGreaterThan", OperatorFamily::Numeric(Order::Greater), false),
    ("NumericGreaterThanEquals", OperatorFamily::Numeric(Order::GreaterOrEqual), false),
    ("DateEquals", OperatorFamily::Date(Order::Equal), false),
    ("DateNotEquals", OperatorFamily::Date(Order::Equal), true),
    ("DateLessThan", OperatorFamily::Date(Order::Less), false),
    ("DateLessThanEquals", OperatorFamily::Date(Order::LessOrEqual), false),
    ("DateGreaterThan", OperatorFamily::Date(Order::Greater), false),
    ("DateGreaterThanEquals", OperatorFamily::Date(Order::GreaterOrEqual), false),
];

impl Operator {
    /// Letter case is ignored here; [`Operator::is_spelled`] tells whether AWS would take it.
    pub fn parse(written: &Text) -> Self {
        let (quantifier, base, if_exists) = split(written);
        match NAMES.iter().find(|(name, ..)| name.eq_ignore_ascii_case(base)) {
            Some((_, family, negated)) if !(if_exists && *family == OperatorFamily::Null) => {
                Self { quantifier, family: family.clone(), negated: *negated, if_exists }
            }
            _ => Self {
                quantifier: None,
                family: OperatorFamily::Unknown(written.clone()),
                negated: false,
                if_exists: false,
            },
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self.family, OperatorFamily::Unknown(_))
    }

    pub fn name(&self) -> String {
        match &self.family {
            OperatorFamily::Unknown(written) => written.to_string(),
            _ => self.spellings().next().unwrap_or_default(),
        }
    }

    pub(crate) fn is_spelled(&self, written: &str) -> bool {
        let (prefix, suffix) = self.affixes();
        let base = written.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
        NAMES.iter().any(|(name, ..)| Some(*name) == base)
    }

    /// The operator that an unknown one was probably meant to be.
    pub(crate) fn suggest(written: &str) -> Option<&'static str> {
        closest(split(written).1, NAMES.iter().map(|(name, ..)| *name))
    }

    fn spellings(&self) -> impl Iterator<Item = String> {
        let (prefix, suffix) = self.affixes();
        NAMES
            .into_iter()
            .filter(|(_, family, negated)| *family == self.family && *negated == self.negated)
            .map(move |(name, ..)| format!("{prefix}{name}{suffix}"))
    }

    fn affixes(&self) -> (&'static str, &'static str) {
        let prefix = QUANTIFIERS.iter().find(|(_, quantifier)| Some(*quantifier) == self.quantifier);
        (prefix.map_or("", |(prefix, _)| prefix), if self.if_exists { IF_EXISTS } else { "" })
    }
}

fn split(written: &str) -> (Option<Quantifier>, &str, bool) {
    let (quantifier, rest) = QUANTIFIERS
        .iter()
        .find_map(|(prefix, quantifier)| {
            let (head, rest) = written.split_at_checked(prefix.len())?;
            head.eq_ignore_ascii_case(prefix).then_some((Some(*quantifier), rest))
        })
        .unwrap_or((None, written));
    match rest.split_at_checked(rest.len().saturating_sub(IF_EXISTS.len())) {
        Some((base, tail)) if tail.eq_ignore_ascii_case(IF_EXISTS) => (quantifier, base, true),
        _ => (quantifier, rest, false),
    }
}
