//! Why a difference is hidden. The codes are stable.

codes! {
    pub enum Reason {
        Layout,
        KeyOrder,
        StatementOrder,
        ListOrder,
        Duplicate,
        ScalarOrList,
        ValueSpelling,
        ActionCase,
        KeyCase,
        OperatorSynonym,
        Sid,
        Id,
        Version,
        AccountRoot,
        Everyone,
        UniqueId,
        EmptyCondition,
        EmptyInlinePolicy,
        PolicyRenamed,
        PolicyRecreated,
        MovedBetweenPolicies,
        Regrouped,
        AlreadyCovered,
        CancelledByDeny,
        NoEffect,
        Echo,
    }
}

impl Reason {
    /// The rule, for a person.
    pub fn title(self) -> &'static str {
        match self {
            Self::Layout => "Whitespace and layout",
            Self::KeyOrder => "Order of keys",
            Self::StatementOrder => "Order of statements",
            Self::ListOrder => "Order in a list",
            Self::Duplicate => "Repeated value or statement",
            Self::ScalarOrList => "One value against a list of one",
            Self::ValueSpelling => "Same value, spelled differently",
            Self::ActionCase => "Letter case of an action",
            Self::KeyCase => "Letter case of a key",
            Self::OperatorSynonym => "Operators that test the same",
            Self::Sid => "Sid is only a label",
            Self::Id => "Id is only a label",
            Self::Version => "Version matters only with variables",
            Self::AccountRoot => "Account id against its root ARN",
            Self::Everyone => "\"*\" against {\"AWS\": \"*\"}",
            Self::UniqueId => "Unique id mapped to its ARN",
            Self::EmptyCondition => "Empty condition",
            Self::EmptyInlinePolicy => "Empty inline policy",
            Self::PolicyRenamed => "Policy renamed",
            Self::PolicyRecreated => "Policy printed as removed and added",
            Self::MovedBetweenPolicies => "Statement moved between policies",
            Self::Regrouped => "Statements split or merged",
            Self::AlreadyCovered => "Covered by another entry",
            Self::CancelledByDeny => "Cancelled by a Deny",
            Self::NoEffect => "No effect on any request",
            Self::Echo => "Terraform's copy of another value",
        }
    }
}
