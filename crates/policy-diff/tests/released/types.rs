//! Each type of the report, with its fields and codes. More may be added beside them.

use std::collections::BTreeMap;

use policy_diff::*;
use serde_json::json;

/// Compiles only while each field is public and has this type.
macro_rules! fields {
    ($($owner:ident { $($field:ident: $type:ty),* $(,)? })*) => {$($(
        const _: fn($owner) -> $type = |value| value.$field;
    )*)*};
}

/// Each variant is written as, and read from, this word.
macro_rules! assert_codes {
    ($($owner:ident { $($variant:ident: $word:literal),* $(,)? })*) => {$($(
        assert_eq!(json!($owner::$variant), $word);
        assert_eq!(serde_json::from_value::<$owner>(json!($word)).unwrap(), $owner::$variant);
    )*)*};
}

fields! {
    Options { account: Option<String>, principals: BTreeMap<String, String>, views: bool }
    Error { side: Side, line: usize, column: usize, message: String, suggestion: Option<String> }
    Finding { rule: String, severity: Severity, title: String, why: String, request: Option<Request> }
    Warning { code: String, side: Side, message: String }
    ActionDelta { summary: String, gained: Vec<ActionGroup>, lost: Vec<ActionGroup>, catalogue_date: String }
    ActionGroup { service: String, level: AccessLevel, actions: Vec<String> }
    Report {
        schema: u32, verdict: Verdict, headline: String, summary: String, sources: Sources, subjects: Vec<Subject>,
        skipped: usize, notes: Vec<String>, wants: Vec<DataSet>,
    }
    Sources { before: String, after: Option<String>, plan: bool, sensitive: bool }
    Subject { id: String, verdict: Verdict, headline: String, event: Option<String>, drift: bool, parts: Vec<Part> }
    Part {
        name: String, verdict: Verdict, headline: String, more_access: Proof, less_access: Proof, doubt: Option<Doubt>,
        sensitive: bool, changes: Vec<Change>, ignored: Vec<Ignored>, examples: Vec<Example>, assumptions: Vec<String>,
        warnings: Vec<Warning>, findings: Vec<Finding>, actions: Option<ActionDelta>, statements: Vec<StatementView>,
        unchanged_statements: usize, pending: Vec<StatementView>, normalised: Vec<TextRow>,
    }
    Doubt { cause: Cause, explanation: String, next_step: String, unique_ids: Vec<String> }
    Change { op: Op, element: String, value: String, qualifier: Option<String>, place: String, effect: AccessEffect }
    Ignored { reason: Reason, detail: String, count: usize }
    Request { action: String, resource: String, principal: Option<Caller>, context: BTreeMap<String, ContextValue> }
    Caller { kind: CallerKind, id: String }
    Example { before: Level, after: Level, request: Request, sentence: String }
    Decisions { before: Decision, after: Decision }
    Decision { level: Option<Level>, statement: Option<String> }
    StatementView {
        changed: bool, before: Option<StatementHeading>, after: Option<StatementHeading>, elements: Vec<ElementView>,
    }
    StatementHeading { title: String, document: Option<String> }
    ElementView { name: String, qualifier: Option<String>, rows: Vec<Row> }
    RowPair { before: Option<Cell>, after: Option<Cell> }
    Cell { spans: Vec<Span>, effect: Option<AccessEffect>, note: Option<String> }
    Span { text: String, marked: bool }
    TextRow { changed: bool, before: Option<TextLine>, after: Option<TextLine> }
    TextLine { number: usize, spans: Vec<Span> }
}

const _: fn(String) -> Row = Row::Same;
const _: fn(Box<RowPair>) -> Row = Row::Differs;

#[test]
fn each_code_keeps_its_word() {
    assert_codes! {
        Side { Before: "before", After: "after" }
        Severity { Critical: "critical", High: "high", Medium: "medium" }
        AccessLevel {
            PermissionsManagement: "permissions-management", Write: "write", Tagging: "tagging", Read: "read",
            List: "list",
        }
        Reason {
            Layout: "layout", KeyOrder: "key-order", StatementOrder: "statement-order", ListOrder: "list-order",
            Duplicate: "duplicate", ScalarOrList: "scalar-or-list", ValueSpelling: "value-spelling",
            ActionCase: "action-case", KeyCase: "key-case", OperatorSynonym: "operator-synonym", Sid: "sid", Id: "id",
            Version: "version", AccountRoot: "account-root", Everyone: "everyone", UniqueId: "unique-id",
            EmptyCondition: "empty-condition", EmptyInlinePolicy: "empty-inline-policy",
            PolicyRenamed: "policy-renamed", PolicyRecreated: "policy-recreated",
            MovedBetweenPolicies: "moved-between-policies", Regrouped: "regrouped", AlreadyCovered: "already-covered",
            CancelledByDeny: "cancelled-by-deny", NoEffect: "no-effect", Echo: "echo",
        }
        Op { Added: "added", Removed: "removed" }
        AccessEffect { Gives: "gives", Takes: "takes", Unknown: "unknown" }
        Cause {
            HiddenByPlan: "hidden-by-plan", LooksLikeReorder: "looks-like-reorder", AfterApply: "after-apply",
            Sensitive: "sensitive", Reference: "reference", MissingDocument: "missing-document", UniqueId: "unique-id",
            Unreadable: "unreadable", Undecided: "undecided", StepBudget: "step-budget",
        }
        DataSet { Actions: "actions", ManagedPolicies: "managed-policies" }
        PolicyKind {
            Unstated: "unstated", Managed: "managed", RoleInline: "role-inline", UserInline: "user-inline",
            GroupInline: "group-inline", Trust: "trust", Bucket: "bucket", Key: "key", Queue: "queue", Topic: "topic",
            Resource: "resource", ServiceControl: "service-control", ResourceControl: "resource-control",
        }
        Level { Deny: "deny", None: "none", Delegated: "delegated", Allow: "allow" }
        CallerKind {
            Aws: "AWS", Service: "Service", Federated: "Federated", CanonicalUser: "CanonicalUser",
            Anonymous: "Anonymous",
        }
        Verdict {
            Equivalent: "equivalent", Narrowed: "narrowed", Widened: "widened", Mixed: "mixed", Unknown: "unknown",
        }
        Proof { RuledOut: "ruled-out", Possible: "possible", Proven: "proven" }
    }
}
