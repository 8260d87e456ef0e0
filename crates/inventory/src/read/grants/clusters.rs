//! Who may use an EKS cluster or an OpenSearch Serverless collection.

use policy_diff_source::Node;
use policy_diff_source::embedded::decoded_or_same;

use super::{Given, granted_by};
use crate::made::{MadeStatement, between};

fn for_entry(given: &Given) -> MadeStatement {
    given.allow().for_callers("AWS", given.required(&["principalarn"]))
}

pub fn access_entry(given: &Given) -> Vec<Node> {
    let entry = for_entry(given);
    let mut statements = vec![entry.clone().actions("eks", "AccessKubernetesApi").node()];
    let principal = given.required(&["principalarn"]);
    let is_made_up = |user: &str| user.ends_with("/{{SessionName}}") || principal.as_str() == Some(user);
    for (name, action) in [("kubernetesgroups", "ActAsGroup"), ("username", "ActAsUser"), ("type", "ActAsNode")] {
        // EKS makes the user's name from the principal's, unless it is given one.
        let is_usual = |value: &str| value == "STANDARD" || (!given.is_authored && is_made_up(value));
        if let Some(names) = given.get(&[name]).filter(|value| !value.as_str().is_some_and(is_usual)) {
            let acts = entry.clone().actions("kubernetes", action);
            statements.push(acts.when("StringEquals", "kubernetes:Name", names).node());
        }
    }
    if given.attributes.find(&["accesspolicies"]).is_some() {
        statements.extend(given.each(&["accesspolicies"], |policy| scoped(&entry, policy)));
    }
    statements
}

pub fn access_policy(given: &Given) -> Vec<Node> {
    scoped(&for_entry(given), given)
}

/// Models an access policy as an action named after it. Each of EKS's four general policies includes the weaker ones.
fn scoped(entry: &MadeStatement, policy: &Given) -> Vec<Node> {
    let arn = policy.required(&["policyarn"]);
    let name = arn.known_pieces().last().and_then(|end| end.rsplit_once(":cluster-access-policy/")).map(|end| end.1);
    let allowed = match name.filter(|name| arn.shown().ends_with(name)) {
        Some("AmazonEKSEditPolicy") => entry.clone().actions("kubernetes", "AmazonEKSEditPolicy AmazonEKSViewPolicy"),
        Some("AmazonEKSAdminPolicy") => {
            entry.clone().actions("kubernetes", "AmazonEKSAdminPolicy AmazonEKSEditPolicy AmazonEKSViewPolicy")
        }
        Some("AmazonEKSClusterAdminPolicy") => entry.clone().actions("kubernetes", "AmazonEKSClusterAdminPolicy *"),
        Some(other) => entry.clone().actions("kubernetes", other),
        None => entry.clone().with("Action", arn.clone()),
    };
    let statements =
        policy.each(&["accessscope"], |scope| match scope.get(&["type"]).as_ref().and_then(Node::as_str) {
            Some("cluster") => vec![allowed.clone().with_text("Resource", "*").node()],
            Some("namespace") if let Some(names) = scope.get(&["namespaces"]) => {
                let namespaces = names.items().iter().map(|name| between("namespace/", name, ""));
                vec![allowed.clone().with("Resource", Node::list(namespaces, names.span)).node()]
            }
            _ => vec![allowed.clone().with("Resource", granted_by(scope.attributes)).node()],
        });
    if statements.is_empty() {
        vec![allowed.with("Resource", policy.required(&["accessscope"])).node()]
    } else {
        statements
    }
}

pub fn data_access(given: &Given) -> Vec<Node> {
    let policy = decoded_or_same(&given.required(&["policy"]));
    let of_entry = |entry: &Node| {
        let rules = entry.get("Rules").filter(|_| entry.rest().is_none())?.items();
        let principals = entry.get("Principal")?.items();
        let mut statements = Vec::new();
        for rule in rules {
            let allowed = MadeStatement::allow(rule.span).with("Action", rule.get("Permission")?.clone());
            let allowed = allowed.with("Resource", rule.get("Resource")?.clone());
            for (kind, is_saml) in [("AWS", false), ("Federated", true)] {
                let fits = |who: &&Node| ["saml/", "iamidentitycenter/"].iter().any(|end| who.mentions(end)) == is_saml;
                let callers = Node::list(principals.iter().filter(fits).cloned(), entry.span);
                statements.extend((!callers.is_unset()).then(|| allowed.clone().for_callers(kind, callers).node()));
            }
        }
        Some(statements)
    };
    policy.items().iter().flat_map(|entry| of_entry(entry).unwrap_or_else(|| vec![granted_by(entry)])).collect()
}
