//! The report's outline: subjects, their parts, and the changes in each.

use crate::{
    Access, AccessEffect, ActionDelta, Example, Finding, GateResult, Location, Proof, Reason, Remedy, SameAs, Side,
    StatementView, TextRow, Unchecked, Verdict, Warning,
};

/// The value of [`Report::schema`].
pub const SCHEMA: u32 = 1;

/// Follows the label of a reference that is written as before, and rests on something that changed.
pub const REDEFINED: &str = " (redefined)";

data! {
    pub struct Report {
        pub schema: u32,
        /// Includes drift.
        pub verdict: Verdict,
        /// The answer in a few words: "More access".
        pub headline: String,
        /// The counts beside it: "1 real change, 7 cosmetic differences hidden".
        pub summary: String,
        pub sources: Sources,
        /// Worst first.
        pub subjects: Vec<Subject>,
        /// Worst first. It never makes `verdict` milder.
        #[serde(default)]
        pub access: Vec<Access>,
        /// Resources that hold no IAM policy.
        pub skipped: usize,
        pub notes: Vec<String>,
        /// Data that was not loaded and would add to this report.
        pub wants: Vec<DataSet>,
        /// Set if a gate was applied.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "typescript", ts(optional))]
        pub gate: Option<GateResult>,
    }

    /// What the inputs were read as.
    #[derive(Default)]
    pub struct Sources {
        /// A form's name, such as "policy JSON". For one input that holds both sides, that input's form.
        pub before: String,
        /// `null` when one input holds both sides.
        pub after: Option<String>,
        /// The input is a Terraform or OpenTofu plan.
        pub plan: bool,
        /// The input holds values that it marks as sensitive, in clear. Never show or share its text.
        pub sensitive: bool,
    }

    pub struct Subject {
        /// A plan address, `drift:` and an address, an entity's name, or `policy`.
        pub id: String,
        pub verdict: Verdict,
        pub headline: String,
        /// What happens to it: "created", "replaced", "moved from x".
        pub event: Option<String>,
        /// Changed outside Terraform, not by this plan.
        pub drift: bool,
        pub parts: Vec<Part>,
    }

    pub struct Doubt {
        pub cause: Cause,
        /// What is missing, and what is ruled out all the same.
        pub explanation: String,
        /// What would settle it.
        pub next_step: String,
        /// The unique ids to map, when the cause is `unique-id`.
        pub unique_ids: Vec<String>,
        /// Where a file of a folder could not be read.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "typescript", ts(optional))]
        pub location: Option<Location>,
    }

    pub struct Change {
        pub op: Op,
        /// `Action`, `NotResource`, `Principal`, `Condition`, `Effect`, `PermissionsBoundary` and so on.
        pub element: String,
        pub value: String,
        /// A principal's type, or a condition's operator and key.
        pub qualifier: Option<String>,
        /// Where it is: `Allow statement "S3"`.
        pub place: String,
        pub effect: AccessEffect,
        /// Where the value is written. `null` if no input wrote it.
        #[serde(default)]
        pub location: Option<Location>,
        /// Set when the value stands for statements, or members of one, that the input does not show: why it does not.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "typescript", ts(optional))]
        pub unknown_statements: Option<Cause>,
    }

    /// A difference that changes nothing.
    pub struct Ignored {
        pub reason: Reason,
        /// The case at hand: "s3:GetObject is already allowed by s3:Get*".
        pub detail: String,
        /// How many differences this entry stands for.
        pub count: usize,
    }
}

// `json` serialises it.
deserialized_data! {
    pub struct Part {
        pub name: String,
        pub verdict: Verdict,
        pub headline: String,
        /// Whether some request gains access.
        pub more_access: Proof,
        /// Whether some request loses access.
        pub less_access: Proof,
        /// The setting of the user's inputs that shows the direction: "var.debug is true".
        #[serde(default)]
        pub when: Option<String>,
        /// Names its real changes, for an accept file. `null` where none can be given: see the docs.
        #[serde(default)]
        pub fingerprint: Option<String>,
        /// The reason that an accept file gives for it.
        #[serde(default)]
        pub accepted: Option<String>,
        /// Why a direction is only `possible`.
        pub doubt: Option<Doubt>,
        /// Its changes read `(sensitive)`, and it has no statements and no examples.
        pub sensitive: bool,
        /// Why it is `sensitive`, and what would show it.
        #[serde(default)]
        pub masking: Option<String>,
        pub changes: Vec<Change>,
        pub ignored: Vec<Ignored>,
        pub examples: Vec<Example>,
        pub assumptions: Vec<String>,
        pub warnings: Vec<Warning>,
        /// What the change newly allows, worst first.
        pub findings: Vec<Finding>,
        /// Why there may be more findings than those.
        #[serde(default)]
        pub unchecked: Option<Unchecked>,
        /// How to make the diff go away.
        #[serde(default)]
        pub remedies: Vec<Remedy>,
        /// Set in a compact report, in place of `actions`, `statements` and `normalised`.
        #[serde(default)]
        #[cfg_attr(feature = "typescript", ts(optional))]
        pub same_as: Option<SameAs>,
        /// The real actions behind a changed wildcard or `NotAction`.
        pub actions: Option<ActionDelta>,
        /// Statements with a change; with the `views` option, all of them.
        #[serde(default)]
        pub statements: Vec<StatementView>,
        pub unchanged_statements: usize,
        /// Statements of data blocks that may feed a document not known until apply.
        pub pending: Vec<StatementView>,
        /// The two normal forms, line against line. Empty without the `views` option.
        pub normalised: Vec<TextRow>,
    }
}

codes! {
    pub enum Op {
        Added,
        Removed,
    }

    pub enum Cause {
        /// Plan text hides part of the document.
        HiddenByPlan,
        /// The visible text only moves, but the hidden parts could differ.
        LooksLikeReorder,
        AfterApply,
        Sensitive,
        Reference,
        /// A policy or group is named, and its document is not in the input.
        MissingDocument,
        UniqueId,
        /// An operator or `Version` that IAM does not define, or a document that is not valid.
        Unreadable,
        /// Policy variables, or one key used with several types, beyond what the search decides.
        Undecided,
        StepBudget,
    }

    pub enum DataSet {
        Actions,
        ManagedPolicies,
    }

    /// What a policy is attached to, as far as the input says.
    pub enum PolicyKind {
        Unstated,
        /// A managed policy.
        Managed,
        RoleInline,
        UserInline,
        GroupInline,
        Trust,
        Bucket,
        Key,
        Queue,
        Topic,
        /// Any other resource's policy.
        Resource,
        ServiceControl,
        ResourceControl,
    }
}

impl Report {
    /// Those of every subject.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.subjects.iter().flat_map(|subject| &subject.parts)
    }

    /// The same, each with its subject.
    pub fn subjects_and_parts(&self) -> impl Iterator<Item = (&Subject, &Part)> {
        self.subjects.iter().flat_map(|subject| subject.parts.iter().map(move |part| (subject, part)))
    }

    /// The headline, with the setting that shows it if every changed part names the same.
    pub fn full_headline(&self) -> String {
        with_setting(&self.headline, common_setting(&mut self.parts()))
    }
}

impl Subject {
    /// The setting that shows its verdict, if every changed part names the same.
    pub fn setting(&self) -> Option<&str> {
        common_setting(&mut self.parts.iter())
    }
}

fn common_setting<'a>(parts: &mut dyn Iterator<Item = &'a Part>) -> Option<&'a str> {
    let mut settings = parts.filter(|part| part.verdict != Verdict::Equivalent).map(|part| part.when.as_deref());
    settings.next().flatten().filter(|&when| settings.all(|other| other == Some(when)))
}

fn with_setting(headline: &str, setting: Option<&str>) -> String {
    setting.map_or_else(|| headline.into(), |when| format!("{headline} when {when}"))
}

impl Change {
    /// The two are one untouched expression, before and after something that it rests on changed.
    pub fn is_redefined_as(&self, next: &Self) -> bool {
        let Some((head, _)) = next.value.split_once(REDEFINED) else { return false };
        // A long label is cut short to make room for the mark.
        let is_alike = match head.strip_suffix('…') {
            Some(start) => self.value.starts_with(start),
            None => next.value.replace(REDEFINED, "") == self.value,
        };
        is_alike && (self.op, &self.element, &self.qualifier) == (Op::Removed, &next.element, &next.qualifier)
    }

    /// It names something that brings policies along.
    pub fn is_link(&self) -> bool {
        matches!(&*self.element, "AttachedPolicy" | "PermissionsBoundary" | "Group" | "Role")
    }

    /// Even in a part whose direction is proved, this edit may change nothing, as when one reference replaces another.
    pub fn may_be_none(&self) -> bool {
        // A `Version` is a change only where it matters, though which way is never said.
        self.effect == AccessEffect::Unknown && self.element != "Version"
    }
}

impl Part {
    /// "More access when var.debug is true".
    pub fn full_headline(&self) -> String {
        with_setting(&self.headline, self.setting())
    }

    /// The setting that shows its verdict.
    pub fn setting(&self) -> Option<&str> {
        common_setting(&mut std::iter::once(self))
    }

    /// Where its first change is written, on the after side if one is.
    pub(crate) fn first_location(&self) -> Option<&Location> {
        let places = || self.changes.iter().filter_map(|change| change.location.as_ref());
        places().find(|own| own.side == Side::After).or(places().next())
    }

    /// Whether to draw [`Part::pending`]: the changes do not show those statements already.
    pub fn shows_pending(&self) -> bool {
        let is_unknown = |change: &Change| change.unknown_statements.is_some();
        !self.pending.is_empty() && (self.changes.is_empty() || self.changes.iter().any(is_unknown))
    }

    /// The changes that none of its statements shows: a boundary, an attachment, an argument, a masked value.
    pub fn undrawn_changes(&self) -> Vec<&Change> {
        let mut drawn = Vec::new();
        for element in self.statements.iter().filter(|own| own.changed).flat_map(|own| &own.elements) {
            if !drawn.contains(&&*element.name) {
                drawn.push(&*element.name);
            }
        }
        // Statements that the input does not show are drawn as an element with no name.
        let is_drawn =
            |own: &Change| drawn.contains(&if own.unknown_statements.is_some() { "" } else { &*own.element });
        self.changes.iter().filter(|change| !is_drawn(change)).collect()
    }

    /// False for a link that another replaces, where `effect` is that of the two together.
    pub fn has_own_effect(&self, change: &Change) -> bool {
        let is_contrary =
            matches!((change.op, change.effect), (Op::Removed, AccessEffect::Gives) | (Op::Added, AccessEffect::Takes));
        !(change.is_link()
            && is_contrary
            && self.changes.first().map(|own| own.op) != self.changes.last().map(|own| own.op))
    }

    /// Its visible values only move, but what the plan hides leaves that unproved.
    pub fn looks_like_reorder(&self) -> bool {
        self.doubt.as_ref().is_some_and(|doubt| doubt.cause == Cause::LooksLikeReorder)
    }
}
