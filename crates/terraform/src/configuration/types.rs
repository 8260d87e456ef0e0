//! Terraform's types, and the one type that several values are converted to.

use std::fmt;
use std::rc::Rc;

use policy_diff_source::Text;

/// Why an operation gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoValue {
    /// Terraform surely rejects it, which `try` and `can` observe.
    Invalid,
    /// An operand is unknown, or this evaluator is not sure what Terraform does.
    Unknown,
}

pub type Computed<T> = Result<T, NoValue>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TermType {
    /// Terraform will know the type, but the source does not say it.
    Unknown,
    /// `any`: the type of a bare `null`, and of the items of `tolist([])`.
    Any,
    String,
    Number,
    Bool,
    List(Rc<TermType>),
    Set(Rc<TermType>),
    Map(Rc<TermType>),
    Tuple(Rc<[TermType]>),
    /// Sorted by name.
    Object(Rc<[(Text, TermType)]>),
}

impl TermType {
    pub fn list(item: Self) -> Self {
        Self::List(item.into())
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::String | Self::Number | Self::Bool)
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_) | Self::Tuple(_))
    }

    /// The types directly inside it.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::List(item) | Self::Set(item) | Self::Map(item) => vec![item],
            Self::Tuple(items) => items.iter().collect(),
            Self::Object(fields) => fields.iter().map(|field| &field.1).collect(),
            _ => Vec::new(),
        }
    }

    pub fn holds(&self, part: &Self) -> bool {
        self == part || self.parts().into_iter().any(|inner| inner.holds(part))
    }

    /// How many types it is made of, and how deep they nest.
    pub fn extent(&self) -> (usize, usize) {
        let parts = self.parts().into_iter().map(Self::extent);
        parts.fold((1, 0), |(size, depth), part| (size + part.0, depth.max(part.1 + 1)))
    }

    /// What is known of a value that was converted to this constraint.
    pub fn resolved(&self) -> Self {
        match self {
            Self::Any => Self::Unknown,
            Self::List(item) => Self::list(item.resolved()),
            Self::Set(item) => Self::Set(item.resolved().into()),
            Self::Map(item) => Self::Map(item.resolved().into()),
            Self::Tuple(items) => Self::Tuple(items.iter().map(Self::resolved).collect()),
            Self::Object(fields) => {
                Self::Object(fields.iter().map(|(name, of)| (name.clone(), of.resolved())).collect())
            }
            other => other.clone(),
        }
    }
}

/// The type that all of these convert to, as for the two results of `?:`.
pub fn unify(types: &[&TermType]) -> Computed<TermType> {
    use TermType::*;
    let Some(&first) = types.first() else { return Ok(Any) };
    let all = |test: &dyn Fn(&TermType) -> bool| types.iter().all(|of| test(of));
    let items = || unify(&types.iter().flat_map(|of| of.parts()).collect::<Vec<_>>()).map(Rc::new);
    let columns = || {
        let rows: Vec<_> = types.iter().map(|of| of.parts()).collect();
        let column = |place| unify(&rows.iter().map(|row| row[place]).collect::<Vec<_>>());
        (0..first.parts().len()).map(column).collect::<Computed<Vec<_>>>()
    };
    match first {
        _ if types.contains(&&String) && all(&|of| of.is_primitive() || matches!(of, Any | Unknown)) => Ok(String),
        _ if types.contains(&&Unknown) => Err(NoValue::Unknown),
        _ if all(&|of| of == first) && !first.holds(&Unknown) => Ok(first.clone()),
        _ if all(&|of| matches!(of, Number | Any)) => Ok(Number),
        _ if all(&|of| matches!(of, Bool | Any)) => Ok(Bool),
        Tuple(own) if all(&|of| matches!(of, Tuple(other) if other.len() == own.len())) => Ok(Tuple(columns()?.into())),
        Object(own) if all(&|of| matches!(of, Object(other) if names(own).eq(names(other)))) => {
            Ok(Object(names(own).cloned().zip(columns()?).collect()))
        }
        _ if all(&|of| matches!(of, Set(_))) => Ok(Set(items()?)),
        // The set's own type is tried first, and a tuple of primitives always converts to a set of text.
        Set(_) | Tuple(_)
            if let [Set(item), Tuple(own)] | [Tuple(own), Set(item)] = types
                && **item == String
                && own.iter().all(TermType::is_primitive) =>
        {
            Ok(Set(item.clone()))
        }
        _ if all(&|of| matches!(of, Set(_) | List(_))) => Ok(List(items()?)),
        _ if all(&|of| matches!(of, Tuple(_) | List(_))) => Ok(List(items()?)),
        _ if all(&|of| matches!(of, Object(_) | Map(_))) => Ok(Map(items()?)),
        _ if all(&|of| of.is_sequence()) || !all(&|of| !of.holds(&Any)) => Err(NoValue::Unknown),
        _ => Err(NoValue::Invalid),
    }
}

fn names(fields: &[(Text, TermType)]) -> impl Iterator<Item = &Text> {
    fields.iter().map(|field| &field.0)
}

/// Distinct types print differently, which signatures rely on.
impl fmt::Display for TermType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("unknown"),
            Self::Any => f.write_str("any"),
            Self::String => f.write_str("string"),
            Self::Number => f.write_str("number"),
            Self::Bool => f.write_str("bool"),
            Self::List(item) => write!(f, "list({item})"),
            Self::Set(item) => write!(f, "set({item})"),
            Self::Map(item) => write!(f, "map({item})"),
            Self::Tuple(items) => {
                f.write_str("[")?;
                items.iter().try_for_each(|item| write!(f, "{item},"))?;
                f.write_str("]")
            }
            Self::Object(fields) => {
                f.write_str("{")?;
                fields.iter().try_for_each(|(name, of)| write!(f, "{}:{name}={of},", name.len()))?;
                f.write_str("}")
            }
        }
    }
}
