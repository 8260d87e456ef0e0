//! What is shared with other accounts, and Identity Center's groups.

use policy_diff_source::Node;

use super::{Given, for_principal, granted_by};
use crate::made::MadeStatement;

/// `all` is everyone. An organisation or one of its units is everyone in it.
fn shared_with(statement: MadeStatement, who: &Node) -> Node {
    let path = who.as_str().and_then(|arn| arn.split_once(":organization/").or(arn.split_once(":ou/")));
    match path.map(|(_, path)| path.split_once('/').ok_or(path)) {
        _ if who.as_str() == Some("all") => statement.for_anyone(),
        Some(Err(id)) => statement.for_anyone().when_text("StringEquals", "aws:PrincipalOrgID", id),
        Some(Ok((id, unit))) => {
            let within = statement.for_anyone().when_text("StringEquals", "aws:PrincipalOrgID", id);
            within.when_text("ForAnyValue:StringLike", "aws:PrincipalOrgPaths", &format!("{id}/*/{unit}/*"))
        }
        None => for_principal(statement, who.clone()),
    }
    .node()
}

fn share(given: &Given, names: &[&str], service: &str, actions: &str) -> Vec<Node> {
    let lists: Vec<_> = names.iter().filter_map(|name| given.get(&[name])).collect();
    let with = |who: &Node| shared_with(MadeStatement::allow(who.span).actions(service, actions), who);
    lists.iter().flat_map(Node::set_items).map(with).collect()
}

pub fn image(given: &Given) -> Vec<Node> {
    share(given, &["accountid", "group", "organizationarn", "organizationalunitarn"], "ec2", "RunInstances")
}

pub fn snapshot(given: &Given) -> Vec<Node> {
    share(given, &["accountid"], "ec2", "CreateVolume")
}

pub fn database_snapshot(given: &Given) -> Vec<Node> {
    share(given, &["sharedaccounts"], "rds", "CopyDBSnapshot RestoreDBInstanceFromDBSnapshot")
}

/// A share's principals may use all of its resources, so principals and resources are each a grant of their own.
pub fn resources(given: &Given) -> Vec<Node> {
    let shown = |names: [&'static str; 2]| names.into_iter().filter(|name| given.attributes.find(&[name]).is_some());
    let mut statements = share(given, &Vec::from_iter(shown(["principal", "principals"])), "ram", "UseSharedResources");
    let arns = shown(["resourcearn", "resourcearns"]).filter_map(|name| given.get(&[name]));
    let offered = given.allow().actions("ram", "OfferSharedResource");
    statements.extend(arns.map(|arns| offered.clone().with("Resource", arns).node()));
    match given.attributes.rest() {
        Some(hidden) if statements.is_empty() && given.holds_only_this => vec![granted_by(hidden)],
        _ => statements,
    }
}

pub fn group_membership(given: &Given) -> Vec<Node> {
    let id = given.required(&["memberid"]);
    let user = if id.is_object() { Given::new(&id, given.is_authored).required(&["userid"]) } else { id };
    vec![given.allow().for_callers("Federated", user).actions("identitystore", "ActAsGroup").node()]
}
