//! The result of looking for something.

#[derive(Debug)]
#[must_use]
pub enum Answer<T> {
    Found(T),
    Impossible,
    /// Neither found nor ruled out: the steps ran out, or it rests on an unknown.
    Undecided,
}

impl<T> Answer<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        match self {
            Self::Found(found) => Answer::Found(change(found)),
            Self::Impossible => Answer::Impossible,
            Self::Undecided => Answer::Undecided,
        }
    }

    /// For a caller that does the same whether there is none or none was found.
    pub fn found(self) -> Option<T> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }

    pub fn is_impossible(&self) -> bool {
        matches!(self, Self::Impossible)
    }

    /// Tries another way. Impossible only when both are.
    pub fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Found(_) => self,
            Self::Impossible => other(),
            Self::Undecided => other().found().map_or(Self::Undecided, Self::Found),
        }
    }
}

impl<T> From<Option<T>> for Answer<T> {
    fn from(exhaustive: Option<T>) -> Self {
        exhaustive.map_or(Self::Impossible, Self::Found)
    }
}
