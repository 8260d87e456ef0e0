//! What a change means to a security engineer. Nothing here affects a verdict.

use crate::{Location, Request, Side};

data! {
    /// Something dangerous that the change newly allows.
    pub struct Finding {
        /// A stable code, such as `public-access`.
        pub rule: String,
        pub severity: Severity,
        /// What is now possible.
        pub title: String,
        /// Why it matters, in a sentence.
        pub why: String,
        /// A request that shows it.
        pub request: Option<Request>,
        /// That of the change that causes it.
        #[serde(default)]
        pub location: Option<Location>,
        /// What stops it from taking effect, as a sentence. The severity stays, since that may go.
        #[serde(default)]
        pub held_back: Option<String>,
    }

    /// A search for findings that could not be finished.
    pub struct Unchecked {
        /// The worst that a missing finding could be.
        pub severity: Severity,
        pub explanation: String,
    }

    /// Something AWS would refuse, or that is probably a mistake.
    pub struct Warning {
        /// A stable code, such as `unknown-action`.
        pub code: String,
        pub side: Side,
        pub message: String,
    }

    /// The real actions gained and lost, net of the rest of the policy.
    pub struct ActionDelta {
        /// Counts first: "Gains 31 actions in s3", or that it differs only in future actions.
        pub summary: String,
        pub gained: Vec<ActionGroup>,
        pub lost: Vec<ActionGroup>,
        pub catalogue_date: String,
    }

    pub struct ActionGroup {
        pub service: String,
        pub level: AccessLevel,
        /// Names without the service prefix.
        pub actions: Vec<String>,
    }
}

codes! {
    /// Worst first.
    pub enum Severity {
        Critical,
        High,
        Medium,
    }

    /// Most dangerous first.
    pub enum AccessLevel {
        PermissionsManagement,
        Write,
        Tagging,
        Read,
        List,
    }
}

impl Severity {
    pub fn label(self) -> &'static str {
        match self {
            Self::Critical => "Critical",
            Self::High => "High",
            Self::Medium => "Medium",
        }
    }
}

impl AccessLevel {
    pub fn label(self) -> &'static str {
        match self {
            Self::PermissionsManagement => "permissions management",
            Self::Write => "write",
            Self::Tagging => "tagging",
            Self::Read => "read",
            Self::List => "list",
        }
    }
}
