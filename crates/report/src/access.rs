//! Who can now do what: each identity under all of its policies, and the roles that it can become.

use crate::{Doubt, Example, Finding, Location, Op, Proof, Request, Severity, Verdict};

data! {
    /// A role or a user that the change touches, or an outsider whom a trust policy names.
    pub struct Access {
        /// Its ARN, or its address where that is not known.
        pub identity: String,
        /// For a person: "ci".
        pub name: String,
        pub kind: IdentityKind,
        /// Its root module or template, where several changed.
        pub unit: Option<String>,
        /// "added" or "removed".
        pub event: Option<String>,
        /// Allowed against not allowed. An outsider's is that of its `reaches`.
        pub verdict: Verdict,
        pub headline: String,
        pub more_access: Proof,
        pub less_access: Proof,
        /// Why a direction is only `possible`, or why it may have paths that are not listed.
        pub doubt: Option<Doubt>,
        /// One of its policies is sensitive, so it has no examples and no requests.
        pub sensitive: bool,
        pub examples: Vec<Example>,
        pub held_back: Vec<HeldBack>,
        /// Worst first. The part that causes one lists it too.
        pub findings: Vec<Finding>,
        /// Worst first.
        pub reaches: Vec<Reach>,
        /// The names of a few roles that it can assume, and whose own access changes.
        pub inherits: Vec<String>,
        /// What the input does not show, and how that is taken.
        pub assumptions: Vec<String>,
    }

    /// A new grant that does not take effect.
    pub struct HeldBack {
        pub layer: Layer,
        /// "Its permissions boundary app-cap holds back a new grant of iam:* on any resource".
        pub sentence: String,
        pub request: Option<Request>,
    }

    /// Another identity that this one can newly become, or no longer can.
    pub struct Reach {
        pub op: Op,
        /// As in [`Access::identity`]. One that is taken over may be a user.
        pub role: String,
        pub by: Way,
        /// The identities in between.
        pub through: Vec<String>,
        /// `possible` where the path rests on something that the input does not show.
        pub proof: Proof,
        /// The role is an administrator, or can make itself one.
        pub administrator: bool,
        /// The setting of the user's inputs that it needs.
        pub when: Option<String>,
        /// One for each of `through`, and one for the role.
        pub steps: Vec<Step>,
    }

    pub struct Step {
        /// The name of the identity that it leads to.
        pub to: String,
        /// "sts:AssumeRole, with a condition on aws:MultiFactorAuthPresent".
        pub how: String,
        /// The change makes or breaks it.
        pub changed: bool,
        /// That of the change that does.
        pub location: Option<Location>,
    }
}

codes! {
    pub enum IdentityKind {
        Role,
        User,
        /// An account, a principal or a provider's subject that the input does not hold.
        Outsider,
    }

    pub enum Layer {
        /// A Deny in the identity's own policies, or in its groups'.
        Deny,
        Boundary,
        ServiceControl,
    }

    /// How a path gets there. One that mixes several goes by the last of them here.
    pub enum Way {
        /// Every step is `sts:AssumeRole`.
        Assume,
        /// It starts with an identity provider's token.
        Federation,
        PassRole,
        Takeover,
        /// The path was there before, and the change makes its role an administrator.
        Promotion,
    }
}

impl IdentityKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Role => "role",
            Self::User => "user",
            Self::Outsider => "outsider",
        }
    }
}

impl Access {
    pub fn severity(&self) -> Option<Severity> {
        self.findings.iter().map(|finding| finding.severity).min()
    }

    /// "role ci (added)".
    pub fn title(&self) -> String {
        let event = self.event.as_ref().map(|event| format!(" ({event})")).unwrap_or_default();
        let unit = self.unit.as_ref().filter(|unit| *unit != ".").map(|unit| format!(" in {unit}")).unwrap_or_default();
        format!("{} {}{unit}{event}", self.kind.noun(), self.name)
    }

    /// Its verdict together with the roles that it gains and loses, which is what its mark shows.
    pub fn lead(&self) -> Verdict {
        let proof =
            |op, own| self.reaches.iter().filter(|reach| reach.op == op).map(|reach| reach.proof).fold(own, Proof::max);
        match Verdict::of(proof(Op::Added, self.more_access), proof(Op::Removed, self.less_access)) {
            Verdict::Equivalent if self.doubt.is_some() => Verdict::Unknown,
            verdict => verdict,
        }
    }

    /// There is more to say of it than that nothing changes.
    pub fn has_news(&self) -> bool {
        self.verdict != Verdict::Equivalent
            || self.doubt.is_some()
            || !(self.held_back.is_empty() && self.reaches.is_empty() && self.inherits.is_empty())
    }

    /// Its findings, but for a path to an administrator, which its picture says better.
    pub fn other_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.rule != "reaches-administrator")
    }

    /// Its reaches, but for those that are only the start of one of the first few, whose picture shows them.
    pub fn drawn_reaches(&self) -> Vec<&Reach> {
        const MOST_COMPARED: usize = 5;
        let is_shown_by = |own: &Reach, longer: &Reach| {
            (longer.op, longer.proof, &longer.when) == (own.op, own.proof, &own.when)
                && longer.steps.len() > own.steps.len()
                && longer.steps.starts_with(&own.steps)
        };
        let is_drawn = |(at, own): &(usize, &Reach)| {
            own.administrator || !self.reaches.iter().take(MOST_COMPARED.min(*at)).any(|other| is_shown_by(own, other))
        };
        self.reaches.iter().enumerate().filter(is_drawn).map(|(_, own)| own).collect()
    }

    /// "Can assume deploy, whose access changes".
    pub fn inheritance(&self) -> Option<String> {
        (!self.inherits.is_empty()).then(|| format!("Can assume {}, whose access changes", self.inherits.join(", ")))
    }
}

impl Reach {
    /// What the change does to one of its steps: "new: sts:AssumeRole".
    pub fn change_at(&self, step: &Step) -> String {
        match (self.by, self.op) {
            (Way::Promotion, _) if self.steps.last() == Some(step) => "made an administrator".into(),
            (_, Op::Added) => format!("new: {}", step.how),
            (_, Op::Removed) => format!("gone: {}", step.how),
        }
    }

    /// "Can now become admin, an administrator".
    pub fn sentence(&self) -> String {
        let name = self.steps.last().map_or(&self.role, |last| &last.to);
        let can = if self.proof == Proof::Proven { "Can" } else { "May" };
        let verb = match self.by {
            Way::Assume | Way::Federation | Way::Promotion => "become",
            Way::PassRole => "run code as",
            Way::Takeover => "take over",
        };
        let rank = if self.administrator { ", an administrator" } else { "" };
        match (self.by, self.op) {
            (Way::Promotion, _) => format!("{can} become {name}, which is now an administrator"),
            (_, Op::Added) => format!("{can} now {verb} {name}{rank}"),
            (_, Op::Removed) => format!("{can} no longer {verb} {name}{rank}"),
        }
    }
}
