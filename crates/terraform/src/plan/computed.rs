//! Tells an attribute that the provider merely fills in from one that the configuration may set.

use policy_diff_inventory::types::{Model, resource_type};
use policy_diff_inventory::{Attached, AttachedTo, Attachment, Resource, is_service_linked};
use policy_diff_report::Side;
use policy_diff_source::names::folded;
use policy_diff_source::wording::some_of;
use policy_diff_source::{Member, Node, Origin, Text};
use rustc_hash::FxHashSet;

use super::change::{Configured, PlanAction, ResourceChange};
use crate::address::steps;

/// Written as blocks, which may be `dynamic`. A plan's configuration does not list those.
const BLOCKS: [&str; 1] = ["inline_policy"];

/// The changes that have a value which is not known until apply.
pub struct LateValues<'a> {
    changes: Vec<&'a ResourceChange>,
    /// The type and name of each resource that the plan destroys.
    destroyed: FxHashSet<(&'a str, &'a str)>,
}

impl<'a> LateValues<'a> {
    pub fn of(changes: &'a [ResourceChange]) -> Self {
        let planned = || changes.iter().filter(|change| !change.drift);
        let destroyed = planned().filter(|change| change.action == PlanAction::Destroy);
        Self {
            changes: planned().filter(|change| change.has_late_value()).collect(),
            destroyed: destroyed.filter_map(|change| type_and_name(change, Side::Before)).collect(),
        }
    }

    /// An attribute that was unset, and that nothing can be setting, is unknown only because the provider fills it in.
    pub fn drop_computed(&self, change: &ResourceChange, before: Option<&Resource>, after: &mut Resource) {
        let Some(attributes) = &change.attributes.after else { return };
        if after.name.as_ref().is_some_and(|name| name.is_unknown_by(&Origin::AfterApply)) && is_name_generated(change)
        {
            after.name = None;
        }
        if !matches!(resource_type(&change.type_name).model, Model::Identity | Model::Harmless | Model::Unlisted) {
            return;
        }
        let is_late = |attribute: &str| matches!(attributes.items_at(attribute), [value] if value.is_unknown_by(&Origin::AfterApply));
        // A new role starts with nothing on it, whatever the old one had.
        let starts_anew = matches!(change.action, PlanAction::Replace { .. })
            && after.kind.is_identity()
            && change.configured.is_some();
        let was_set = |attribute: &Text| {
            let mut attachments = before.iter().flat_map(|before| &before.attachments);
            !starts_anew && attachments.any(|old| old.attribute == *attribute && old.policy != Attached::EmptyBlock)
        };
        let is_computed = |new: &mut Attachment| {
            let is_policy = new.to == AttachedTo::Itself && new.runs_as().is_none();
            is_policy && is_late(&new.attribute) && !was_set(&new.attribute) && !self.may_set(change, &new.attribute)
        };
        let dropped = after.attachments.extract_if(.., is_computed);
        let dropped: Vec<_> = dropped.map(|attachment| attachment.attribute).collect();
        let reason = match change.configured {
            Some(_) => "the configuration does not set",
            None => "nothing in the paste could give a value to",
        };
        after.assumptions.extend((!dropped.is_empty()).then(|| {
            let names = some_of(&dropped);
            format!("The provider fills in {names}, which {reason}. That is taken to grant nothing and cap nothing.")
        }));
    }

    fn may_set(&self, change: &ResourceChange, attribute: &Text) -> bool {
        let mut others = self.changes.iter().filter(|other| !std::ptr::eq(**other, change));
        let Some(configured) = &change.configured else {
            return matches!(change.action, PlanAction::Create | PlanAction::Replace { .. }) || others.next().is_some();
        };
        // A new resource is more access in any case, so there the assumption is enough.
        let is_new = change.action == PlanAction::Create
            && type_and_name(change, Side::After).is_none_or(|own| !self.destroyed.contains(&own));
        if !BLOCKS.contains(&&**attribute) || is_new {
            return configured.attributes.contains(attribute);
        }
        // A resource that reads this one cannot also feed it.
        let own_address = steps(&change.address).join(".");
        configured.attributes.contains(attribute)
            || others.any(|other| other.configured.as_ref().is_none_or(|theirs| !theirs.reads.contains(&own_address)))
    }
}

/// One side's attributes, without those that only the provider writes: a stale copy, and the roles, grants and settings
/// that are late because the provider fills them in.
pub fn as_configured(change: &ResourceChange, side: Side, attributes: &Node) -> Node {
    // The list of grants repeats a canned ACL, and lags when that changes.
    let acl = change
        .attributes
        .as_ref()
        .map(|side| side.as_ref()?.get("acl").filter(|acl| acl.as_str().is_some_and(|own| !own.is_empty())));
    let is_lagging = |member: &Member| {
        let Some(list) = change.attributes.after.as_ref().and_then(|after| after.get(member.name())) else {
            return false;
        };
        let is_kept = || {
            acl.before != acl.after && change.attributes.before.iter().any(|old| old.get(member.name()) == Some(list))
        };
        matches!(member.name(), "grant" | "access_control_policy")
            && (list.is_unknown_by(&Origin::AfterApply) || is_kept())
    };
    match side {
        _ if acl.after.is_some() && acl[side].is_some() => {
            without_filled_in(change, &attributes.retaining(|member| !is_lagging(member)))
        }
        Side::Before => attributes.clone(),
        Side::After => without_filled_in(change, attributes),
    }
}

/// Drops late values that the provider fills in. If a new resource fed one, that resource would itself be judged.
fn without_filled_in(change: &ResourceChange, attributes: &Node) -> Node {
    let resource_type = resource_type(&change.type_name);
    let computed = resource_type.attributes("computed");
    // The awscc provider recomputes every optional attribute on each update.
    let is_awscc = change.type_name.starts_with("awscc_") && resource_type.model == Model::Harmless;
    if computed.is_empty() && !is_awscc {
        return attributes.clone();
    }
    let is_filled_in = |attribute: &str, path: &str| {
        let is_nested = path.contains('.');
        let mut earlier = change.attributes.before.iter().flat_map(|before| before.items_at(attribute));
        let was_set = earlier.any(|value| !is_service_linked(value) && (is_nested || !value.is_object()));
        let is_set = |configured: &Configured| configured.attributes.iter().any(|own| **own == *attribute);
        let is_set = change.configured.as_ref().map(is_set);
        match computed.contains(&path) {
            _ if was_set => false,
            true => is_set.map_or(change.action != PlanAction::Update, |is_set| !is_set || is_nested),
            false => is_awscc && !resource_type.holds_document(attribute) && is_set != Some(true),
        }
    };
    retaining_late(attributes, None, &|attribute, path| !is_filled_in(attribute, path))
}

/// `above` is the top-level attribute that the value is in, and its folded path.
fn retaining_late(node: &Node, above: Option<(&str, &str)>, keeps: &dyn Fn(&str, &str) -> bool) -> Node {
    if node.is_list() {
        return Node::list(node.items().iter().map(|item| retaining_late(item, above, keeps)), node.span);
    }
    let kept = |member: &Member| {
        let (attribute, path) = match above {
            Some((attribute, path)) => (attribute, format!("{path}.{}", folded(member.name()))),
            None => (member.name(), folded(member.name())),
        };
        let is_late = matches!(member.node.items(), [only] if only.is_unknown_by(&Origin::AfterApply));
        let node = || retaining_late(&member.node, Some((attribute, &path)), keeps);
        (!is_late || keeps(attribute, &path)).then(|| Member { key: member.key.clone(), node: node() })
    };
    if node.is_object() { Node::object(node.members().iter().filter_map(kept), node.span) } else { node.clone() }
}

fn type_and_name(change: &ResourceChange, side: Side) -> Option<(&str, &str)> {
    Some((&change.type_name, change.attributes[side].as_ref()?.text_at("name")?))
}

/// The provider makes a name up when the configuration gives none, or only its start.
fn is_name_generated(change: &ResourceChange) -> bool {
    let text_at = |attributes: &'_ Option<Node>, key| attributes.as_ref()?.text_at(key).map(str::to_owned);
    let old_name = text_at(&change.attributes.before, "name").or_else(|| text_at(&change.attributes.before, "bucket"));
    match &change.configured {
        Some(configured) => !configured.attributes.iter().any(|attribute| matches!(&**attribute, "name" | "bucket")),
        // A generated name ends in a time and a counter.
        None => old_name.is_some_and(|name| name.bytes().rev().take_while(u8::is_ascii_hexdigit).count() >= 26),
    }
}
