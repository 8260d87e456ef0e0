//! Terraform state: the output of `terraform show -json`, and the `.tfstate` file itself.

use crate::value::{Node, Text, Value};
use policy_diff_report::Side;

use crate::fault::{Parsed, fault};
use crate::resource::{Resource, profile};
use crate::secrets::{Marked, Secrets};
use crate::snapshot::{Family, Snapshot};
use crate::tree::{as_piece, by_key, into_items, is_true, items_of, members_of, take, text_at, to_json};

/// Following a path may cost as much as its attribute, so past this many the whole attribute counts as marked.
const MOST_PATHS_FOLLOWED: usize = 32;

pub struct Stored {
    pub address: String,
    pub resource_type: String,
    pub is_data: bool,
    pub attributes: Node,
    pub sensitive: Marked,
}

pub fn is_state(root: &Node) -> bool {
    let has = |key| root.get(key).is_some();
    has("format_version") || (has("version") && (has("lineage") || has("terraform_version")))
}

pub fn read(root: Node, side: Side) -> Parsed<Snapshot> {
    if let Some(version) = root.get("version").filter(|version| &*as_piece(version) != "4") {
        return Err(fault(version.at, "Only version 4 of the state file can be read.")
            .suggest("Compare the output of `terraform show -json` instead."));
    }
    let mut secrets = Secrets::default();
    let (mut holders, mut looked_up) = (Vec::new(), Vec::new());
    for stored in resources(root, &mut secrets) {
        let Stored { address: id, resource_type, attributes, sensitive, is_data } = &stored;
        let resource = Resource { id, resource_type, attributes, sensitive, side, authored: false };
        match is_data {
            false => holders.push(resource.read()?),
            true if profile(resource_type).noun == "policy" => looked_up.push(resource.read()?),
            true => {}
        }
    }
    let mut snapshot = Snapshot::of_resources("Terraform state", Family::State, holders);
    snapshot.background.extend(looked_up);
    Ok(Snapshot { secrets, ..snapshot })
}

pub fn resources(mut state: Node, secrets: &mut Secrets) -> Vec<Stored> {
    let mut found = Vec::new();
    let Some(mut values) = take(&mut state, "values") else {
        add_secret_outputs(state.get("outputs"), secrets);
        into_items(take(&mut state, "resources")).into_iter().for_each(|raw| add_instances(raw, secrets, &mut found));
        return found;
    };
    add_secret_outputs(values.get("outputs"), secrets);
    let mut modules = Vec::from_iter(take(&mut values, "root_module"));
    while let Some(mut module) = modules.pop() {
        modules.extend(into_items(take(&mut module, "child_modules")).into_iter().rev());
        for mut resource in into_items(take(&mut module, "resources")) {
            let Some(attributes) = take(&mut resource, "values") else { continue };
            let sensitive =
                resource.get("sensitive_values").map(|marks| secrets.add_marked_members(&attributes, marks));
            let address = text_at(&resource, "address").unwrap_or_default().to_owned();
            found.push(stored(&resource, address, attributes, sensitive.unwrap_or_default()));
        }
    }
    found
}

fn add_instances(mut resource: Node, secrets: &mut Secrets, found: &mut Vec<Stored>) {
    let instances = into_items(take(&mut resource, "instances"));
    let data = text_at(&resource, "mode").filter(|mode| *mode == "data");
    let steps = [text_at(&resource, "module"), data, text_at(&resource, "type"), text_at(&resource, "name")];
    let address = steps.into_iter().flatten().collect::<Vec<_>>().join(".");
    for mut instance in instances {
        let Some(attributes) = take(&mut instance, "attributes") else { continue };
        let (mut sensitive, values) = (Marked::default(), by_key(&attributes));
        let paths = items_of(instance.get("sensitive_attributes"));
        let is_followed = paths.len() <= MOST_PATHS_FOLLOWED;
        for path in paths {
            let Some((first, rest)) = path.items().split_first() else { continue };
            let Some(key) = text_at(first, "value") else { continue };
            if (sensitive.insert(Text::from(key)) || is_followed)
                && let Some(value) = values.get(key)
            {
                secrets.add(if is_followed { rest.iter().try_fold(*value, step_into).unwrap_or(value) } else { value });
            }
        }
        let key = instance.get("index_key").filter(|key| key.value != Value::Null);
        let key = key.map(|key| format!("[{}]", to_json(key))).unwrap_or_default();
        found.push(stored(&resource, format!("{address}{key}"), attributes, sensitive));
    }
}

/// A step names an attribute, or holds a key or an index beside its type.
fn step_into<'a>(node: &'a Node, step: &Node) -> Option<&'a Node> {
    let step = step.get("value")?;
    let key = as_piece(step.get("value").unwrap_or(step));
    match &node.value {
        Value::List(items) => items.get(key.parse::<usize>().ok()?),
        _ => node.get(&key),
    }
}

fn stored(resource: &Node, address: String, attributes: Node, sensitive: Marked) -> Stored {
    let resource_type = text_at(resource, "type").unwrap_or_default().to_owned();
    Stored { address, resource_type, is_data: text_at(resource, "mode") == Some("data"), attributes, sensitive }
}

pub fn add_secret_outputs(outputs: Option<&Node>, secrets: &mut Secrets) {
    let sensitive = members_of(outputs).iter().filter(|output| output.node.get("sensitive").is_some_and(is_true));
    sensitive.filter_map(|output| output.node.get("value")).for_each(|value| secrets.add(value));
}
