//! How the effect on access is signalled.

use crate::Verdict;

/// The effect on access, which colour and symbol follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    More,
    Less,
    Both,
    Unknown,
    Same,
    Plain,
}

impl Signal {
    pub fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Equivalent => Self::Same,
            Verdict::Narrowed => Self::Less,
            Verdict::Widened => Self::More,
            Verdict::Mixed => Self::Both,
            Verdict::Unknown => Self::Unknown,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::More => "▲",
            Self::Less => "▼",
            Self::Both => "▲▼",
            Self::Unknown => "?",
            Self::Same => "=",
            Self::Plain => " ",
        }
    }
}
