//! Verdicts, and how several join into one.

codes! {
    pub enum Verdict {
        /// No request is decided differently.
        Equivalent,
        /// Some request moves down, none up.
        Narrowed,
        /// Some request moves up.
        Widened,
        /// Some request moves up and another down.
        Mixed,
        /// The input or the step budget does not settle it.
        Unknown,
    }

    /// What one change does to access. A removed Deny gives.
    pub enum AccessEffect {
        Gives,
        Takes,
        /// The input does not show it.
        Unknown,
    }

    /// What is known of one direction.
    pub enum Proof {
        RuledOut,
        Possible,
        Proven,
    }
}

impl Verdict {
    /// A proven move up is never masked by doubt about the other direction.
    pub fn of(more: Proof, less: Proof) -> Self {
        match (more, less) {
            (Proof::Proven, Proof::Proven) => Self::Mixed,
            (Proof::Proven, _) => Self::Widened,
            (Proof::RuledOut, Proof::Proven) => Self::Narrowed,
            (Proof::RuledOut, Proof::RuledOut) => Self::Equivalent,
            _ => Self::Unknown,
        }
    }

    pub fn join(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let (mut more, mut less) = (Proof::RuledOut, Proof::RuledOut);
        for verdict in verdicts {
            let (up, down) = match verdict {
                Self::Equivalent => (Proof::RuledOut, Proof::RuledOut),
                Self::Narrowed => (Proof::RuledOut, Proof::Proven),
                Self::Widened => (Proof::Proven, Proof::RuledOut),
                Self::Mixed => (Proof::Proven, Proof::Proven),
                Self::Unknown => (Proof::Possible, Proof::Possible),
            };
            (more, less) = (more.max(up), less.max(down));
        }
        Self::of(more, less)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Equivalent => "No real change",
            Self::Narrowed => "Less access",
            Self::Widened => "More access",
            Self::Mixed => "More and less access",
            Self::Unknown => "Changed, direction not shown",
        }
    }
}
