//! Calls that add one statement to a function's, a layer's or an event bus's policy, and a key's grants.

use policy_diff_source::embedded::decoded_or_same;
use policy_diff_source::{Member, Node};

use super::{Given, for_principal, granted_by};
use crate::made::{MadeStatement, between};

fn permission(given: &Given, action: Node) -> MadeStatement {
    for_principal(given.allow(), given.required(&["principal"])).with("Action", action)
}

pub fn lambda(given: &Given) -> Vec<Node> {
    const TESTS: [(&str, &str, &str); 6] = [
        ("ArnLike", "aws:SourceArn", "sourcearn"),
        ("StringEquals", "aws:SourceAccount", "sourceaccount"),
        ("StringEquals", "aws:PrincipalOrgID", "principalorgid"),
        ("StringEquals", "lambda:EventSourceToken", "eventsourcetoken"),
        ("StringEquals", "lambda:FunctionUrlAuthType", "functionurlauthtype"),
        ("Bool", "lambda:InvokedViaFunctionUrl", "invokedviafunctionurl"),
    ];
    let mut statement = permission(given, given.required(&["action"]));
    for (operator, key, name) in TESTS {
        // Lambda adds no test for `false`.
        if operator != "Bool" || given.get(&[name]).is_some_and(|flag| flag.as_scalar() != Some("false")) {
            statement = given.test(statement, operator, key, &[name]);
        }
    }
    vec![statement.node()]
}

pub fn layer(given: &Given) -> Vec<Node> {
    let statement = permission(given, given.required(&["action"]));
    vec![given.test(statement, "StringEquals", "aws:PrincipalOrgID", &["organizationid"]).node()]
}

/// A function URL that requires IAM authentication grants nothing by itself.
pub fn function_url(given: &Given) -> Vec<Node> {
    let kind = given.required(&["authorizationtype", "authtype"]);
    let open = given.allow().for_anyone().actions("lambda", "InvokeFunctionUrl");
    match kind.as_str() {
        Some("AWS_IAM") => Vec::new(),
        Some("NONE") => vec![open.when("StringEquals", "lambda:FunctionUrlAuthType", kind).node()],
        _ => vec![granted_by(&kind)],
    }
}

pub fn event_bus(given: &Given) -> Vec<Node> {
    if let Some(written) = given.shown(&["statement"]) {
        return decoded_or_same(&written)
            .items()
            .iter()
            .map(|each| if each.is_object() { each.clone() } else { granted_by(each) })
            .collect();
    }
    let statement = permission(given, given.get(&["action"]).unwrap_or(Node::text("events:PutEvents", given.span())));
    let tested = given.each(&["condition"], |condition| {
        let (operator, key, value) = (condition.get(&["type"]), condition.get(&["key"]), condition.get(&["value"]));
        match (operator.as_ref().and_then(Node::as_str), key.zip(value)) {
            (Some(operator), Some((key, node))) => {
                vec![statement.clone().when_member(operator, Member { key, node }).node()]
            }
            _ => vec![statement.clone().when_unread(condition.attributes).node()],
        }
    });
    if tested.is_empty() { vec![statement.node()] } else { tested }
}

pub fn key(given: &Given) -> Vec<Node> {
    let (grantee, operations) = (given.required(&["granteeprincipal"]), given.required(&["operations"]));
    let on_key =
        |who: Node, actions: Node| for_principal(given.allow(), who).with("Action", actions).with_text("Resource", "*");
    let allow = |operations: Vec<&Node>| {
        let actions = Node::list(operations.iter().map(|name| between("kms:", name, "")), given.span());
        (!operations.is_empty()).then(|| on_key(grantee.clone(), actions))
    };
    // A grant's constraints do not apply to these operations.
    let is_free = |name: &&Node| matches!(name.as_str(), Some("DescribeKey" | "RetireGrant"));
    let (free, bound) = operations.items().iter().partition(is_free);
    let mut statements = Vec::from_iter(allow(free).map(MadeStatement::node));
    if let Some(bound) = allow(bound) {
        let constrained = given.each(&["constraints"], |constraint| {
            let unread = || bound.clone().when_unread(constraint.attributes);
            vec![constrained(bound.clone(), constraint).unwrap_or_else(unread).node()]
        });
        statements.extend(if constrained.is_empty() { vec![bound.node()] } else { constrained });
    }
    let retiring = given.get(&["retiringprincipal"]);
    statements.extend(retiring.map(|who| on_key(who, Node::text("kms:RetireGrant", given.span())).node()));
    statements
}

/// `None` if the keys that the constraint tests are not known.
fn constrained(mut statement: MadeStatement, constraint: &Given) -> Option<MadeStatement> {
    for (name, is_whole) in [("encryptioncontextsubset", false), ("encryptioncontextequals", true)] {
        let Some(context) = constraint.get(&[name]) else { continue };
        let is_listed = context.is_object() && context.members().iter().all(|pair| pair.key.as_str().is_some());
        for pair in is_listed.then_some(context.members())? {
            statement =
                statement.when("StringEquals", &format!("kms:EncryptionContext:{}", pair.name()), pair.node.clone());
        }
        if is_whole {
            let keys = Node::list(context.members().iter().map(|pair| pair.key.clone()), context.span);
            statement = statement.when("ForAllValues:StringEquals", "kms:EncryptionContextKeys", keys);
        }
    }
    Some(statement)
}
