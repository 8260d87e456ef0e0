//! The `Globals` section, which SAM merges into each resource of a kind.

use policy_diff_inventory::template::{as_call, is_function};
use policy_diff_source::{Member, Node, Parsed};

use super::{Expander, is_opaque, kind_of, whole};
use crate::template::{macros, resources};

/// A function's globals that bear on access, though they have no rule of their own.
const READ_BY_RULES: [&str; 4] = ["AssumeRolePolicyDocument", "DurableConfig", "PermissionsBoundary", "RolePath"];

impl Expander<'_> {
    /// The resource's properties, with the globals merged in.
    pub(super) fn with_globals(&mut self, kind: &str, resource: &Node) -> Parsed<Node> {
        let own = resource.get("Properties").filter(|own| !own.is_null());
        let own = own.cloned().unwrap_or(Node::object([], resource.span));
        let ignored = resource.items_at("IgnoreGlobals");
        if let Some(unsure) = ignored.iter().find(|name| is_opaque(name)) {
            self.keep("IgnoreGlobals", unsure);
        }
        let section = self.root.at_path(&["Globals", kind]).unwrap_or(&Node::null(own.span)).clone();
        self.expansion.pay_for(&section)?;
        self.expansion.spend_search(section.members().len().saturating_mul(ignored.len()), own.span)?;
        let is_ignored = |key: &str| ignored.iter().filter_map(Node::as_str).any(|name| name == "*" || name == key);
        let mut shared = section.retaining(|member| !is_function(member) && !is_ignored(member.name()));
        // An included file may give every function a boundary.
        let included = macros::in_globals(self.root).find(|(section, _)| section.is_none_or(|name| name == kind));
        if let Some((_, function)) = included.filter(|_| kind == "Function" && !shared.has("PermissionsBoundary")) {
            shared = shared.with_member("PermissionsBoundary", whole(function));
        }
        if own.is_object() && as_call(&own).is_none() {
            return self.merged(&shared, &own);
        }
        self.keep("Properties (whole)", &own);
        self.keep("Globals", &shared);
        Ok(own)
    }

    /// Objects merge, lists join, and anything else is overridden.
    fn merged(&mut self, shared: &Node, own: &Node) -> Parsed<Node> {
        if shared.is_list() && own.is_list() {
            return Ok(Node::list([shared.items(), own.items()].concat(), own.span));
        }
        if [shared, own].iter().any(|node| !node.is_object() || as_call(node).is_some()) {
            return Ok(own.clone());
        }
        self.expansion.spend_search(shared.members().len().saturating_mul(own.members().len()), own.span)?;
        let mut members = shared.retaining(|member| !own.has(member.name())).members().to_vec();
        for member in own.members() {
            let node = match shared.get(member.name()) {
                Some(shared) => self.merged(shared, &member.node)?,
                None => member.node.clone(),
            };
            members.push(Member { key: member.key.clone(), node });
        }
        Ok(Node::object(members, own.span))
    }

    /// A loop or an included file may make resources that take the globals, and those are not expanded.
    pub(super) fn unseen_users_of_globals(&mut self) {
        let is_unseen =
            |entry: &Member| is_function(entry) || (kind_of(&entry.node).is_none() && is_opaque(&entry.node));
        let Some(globals) = self.root.get("Globals").filter(|_| resources(self.root).iter().any(is_unseen)) else {
            return;
        };
        for section in globals.members() {
            for setting in section.node.members() {
                if READ_BY_RULES.contains(&setting.name()) || !self.is_listed(section.name(), setting.name()) {
                    self.keep(&format!("{}.{}", section.name(), setting.name()), &whole(setting));
                }
            }
        }
        if !self.kept.is_empty() {
            self.end(&Member::new("Globals", Node::null(globals.span)), "AWS::Serverless::Globals");
        }
    }
}
