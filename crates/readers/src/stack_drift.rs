//! CloudFormation's drift report, which holds both sides: what the template expects, and what AWS has.

use policy_diff_inventory::Gap;
use policy_diff_inventory::types::{Model, resource_type};
use policy_diff_report::PerSide;
use policy_diff_source::Node;
use policy_diff_source::embedded::decoded_or_same;
use policy_diff_terraform::plan::{ChangeList, PlanAction, ResourceChange};

const STATUS: &str = "StackResourceDriftStatus";
const PROPERTIES: PerSide<&str> = PerSide { before: "ExpectedProperties", after: "ActualProperties" };

/// describe-stack-resource-drifts, detect-stack-resource-drift, a list of their pages, or entries of one.
pub fn read(root: &Node) -> Option<ChangeList> {
    let mut report = ChangeList { is_found: true, ..ChangeList::new("CloudFormation drift report") };
    for page in root.items() {
        let listed = page.get("StackResourceDrifts").or_else(|| page.get("StackResourceDrift"));
        for entry in listed.map_or(page.items(), Node::set_items) {
            let is_entry =
                entry.has(STATUS) || entry.has("PropertyDifferences") || PROPERTIES.iter().all(|key| entry.has(key));
            report.changes.push((is_entry || listed.is_some()).then(|| change(entry))?);
        }
    }
    report.gap = root.items().last()?.find(&["nexttoken"]).map(|_| Gap::Paged);
    report.assumptions.push(
        "What the stack expects is compared with what CloudFormation found. It looks only at the properties that the \
         template sets, so it can miss a policy that was added by hand."
            .to_owned(),
    );
    Some(report)
}

fn change(entry: &Node) -> ResourceChange {
    let type_name = entry.text_at("ResourceType").unwrap_or_default();
    let (status, resource_type) = (entry.text_at(STATUS).unwrap_or("MODIFIED"), resource_type(type_name));
    let given = PROPERTIES.map(|key| entry.get(key).map(decoded_or_same).filter(Node::is_object));
    let is_shown = given.before.is_some() && (given.after.is_some() || status == "DELETED");
    let differences = entry.items_at("PropertyDifferences");
    let is_tag = |difference: &Node| difference.text_at("PropertyPath").is_some_and(|path| path.starts_with("/Tags"));
    let may_matter = match status {
        "IN_SYNC" => false,
        "MODIFIED" => differences.is_empty() || !differences.iter().all(is_tag),
        // Deleting a bucket or a queue deletes its policy too, which does not matter.
        "DELETED" => !matches!(resource_type.model, Model::Harmless | Model::Unlisted) || type_name.is_empty(),
        _ => resource_type.is_about_access() || type_name.is_empty(),
    };
    // If the properties are equal, they do not show the difference that the entry reports.
    let is_unshown = may_matter && (!is_shown || given.before == given.after);
    let mut attributes = given.map(|own| own.filter(|_| is_shown).or_else(|| Some(Node::object([], entry.span))));
    let action = match status {
        "DELETED" => {
            attributes.after = None;
            PlanAction::Destroy
        }
        _ if attributes.before == attributes.after && !is_unshown => PlanAction::Nothing,
        _ => PlanAction::Update,
    };
    let address = entry.text_at("LogicalResourceId").unwrap_or("resource").to_owned();
    ResourceChange { address, type_name: type_name.to_owned(), action, attributes, is_unshown, ..Default::default() }
}
