//! Terraform state: the output of `terraform show -json`, and the `.tfstate` file itself.

use policy_diff_inventory::types::resource_type;
use policy_diff_inventory::{
    Custody, Declaration, Inventory, Listing, Marked, Provenance, Resource, ResourceKind, Secrets,
};
use policy_diff_source::tally::Tally;
use policy_diff_source::{Diagnostic, Node, Parsed, Shape, Text, Unknown, Value};

use crate::address;

/// Following a path may cost as much as its attribute, so past this many the whole attribute counts as marked.
const MOST_PATHS_FOLLOWED: usize = 32;

/// A [`Stored`] takes about as much memory as this many values.
const STORED_COST: usize = 2;

/// One instance of a resource or a data source.
pub(crate) struct Stored {
    pub address: String,
    pub type_name: String,
    pub is_data: bool,
    pub attributes: Node,
    pub sensitive: Marked,
    provider: Option<Node>,
}

pub fn is_state(root: &Node) -> bool {
    root.has("format_version") || (root.has("version") && (root.has("lineage") || root.has("terraform_version")))
}

pub fn read(root: &Node) -> Parsed<Inventory> {
    refuse_later_format(root)?;
    if let Some(version) = root.get("version").filter(|version| version.as_scalar() != Some("4")) {
        return Err(Diagnostic::at(version.span, "Only version 4 of the state file can be read.")
            .suggest("Compare the output of `terraform show -json` instead."));
    }
    if let Some(encrypted) = root.get("encrypted_data") {
        return Err(Diagnostic::at(encrypted.span, "This state is encrypted.")
            .suggest("Compare the output of `tofu show -json`."));
    }
    let mut secrets = Secrets::default();
    let stored = instances(root, &mut secrets)?;
    stored.iter().for_each(|stored| secrets.add_from_stack(&stored.attributes));
    let resources = stored.iter().filter(|stored| !stored.is_data || is_looked_up(&stored.type_name)).map(Stored::read);
    let resources = resources.collect::<Parsed<_>>()?;
    Ok(Inventory { secrets, ..Inventory::new("Terraform state", Provenance::State, Listing::Whole, resources) })
}

/// Terraform raises the major version when a reader of the old layout would misread the new.
pub(crate) fn refuse_later_format(root: &Node) -> Parsed<()> {
    let is_known =
        |version: &Node| version.as_scalar().is_some_and(|text| matches!(text.split('.').next(), Some("0" | "1")));
    match root.get("format_version").filter(|version| !version.is_null() && !is_known(version)) {
        Some(version) => {
            Err(Diagnostic::at(version.span, "Only versions 0 and 1 of Terraform's JSON format can be read.")
                .suggest("Use a later release of policy-diff."))
        }
        None => Ok(()),
    }
}

/// Whether attachments may name a data source of this type.
pub(crate) fn is_looked_up(type_name: &str) -> bool {
    resource_type(type_name).kind == ResourceKind::Policy
}

impl Stored {
    fn read(&self) -> Parsed<Resource> {
        let Self { address, type_name, attributes, sensitive, .. } = self;
        let mut resource = Declaration { address, type_name, attributes, sensitive, is_authored: false }.read()?;
        resource.scope.provider = self.provider.clone().map(|name| Unknown::call("provider", [name], Shape::Scalar));
        if self.is_data {
            resource.custody = Custody::LookedUp;
        }
        Ok(resource)
    }

    fn new(resource: &Node, address: String, attributes: &Node, sensitive: Marked) -> Self {
        Self {
            address,
            type_name: resource.text_at("type").unwrap_or_default().to_owned(),
            is_data: resource.text_at("mode") == Some("data"),
            attributes: attributes.clone(),
            sensitive,
            provider: resource.get("provider").cloned(),
        }
    }
}

pub(crate) fn instances(state: &Node, secrets: &mut Secrets) -> Parsed<Vec<Stored>> {
    let mut found = Vec::new();
    let Some(values) = state.get("values") else {
        add_secret_outputs(state.get("outputs"), secrets);
        state.items_at("resources").iter().try_for_each(|raw| add_raw_instances(raw, secrets, &mut found))?;
        return Ok(found);
    };
    add_secret_outputs(values.get("outputs"), secrets);
    let mut modules = Vec::from_iter(values.get("root_module"));
    while let Some(module) = modules.pop() {
        modules.extend(module.items_at("child_modules").iter().rev());
        for resource in module.items_at("resources") {
            Tally::Read.add(STORED_COST, resource.span)?;
            let attributes = resource.get("values").ok_or_else(|| no_attributes(resource))?;
            let sensitive = resource.get("sensitive_values").map(|marks| secrets.add_marked_members(attributes, marks));
            let address = resource.text_at("address").unwrap_or_default().to_owned();
            found.push(Stored::new(resource, address, attributes, sensitive.unwrap_or_default()));
        }
    }
    Ok(found)
}

fn add_raw_instances(resource: &Node, secrets: &mut Secrets, found: &mut Vec<Stored>) -> Parsed<()> {
    let data = resource.text_at("mode").filter(|mode| *mode == "data");
    let steps = [resource.text_at("module"), data, resource.text_at("type"), resource.text_at("name")];
    let address = steps.into_iter().flatten().collect::<Vec<_>>().join(".");
    for instance in resource.items_at("instances") {
        Tally::Read.add(STORED_COST, instance.span)?;
        let attributes = instance.get("attributes").ok_or_else(|| no_attributes(instance))?;
        let (mut sensitive, values) = (Marked::default(), attributes.by_key());
        let paths = instance.items_at("sensitive_attributes");
        let is_followed = paths.len() <= MOST_PATHS_FOLLOWED;
        for path in paths {
            let Some((first, rest)) = path.items().split_first() else { continue };
            let Some(key) = first.text_at("value") else { continue };
            if (sensitive.insert(Text::from(key)) || is_followed)
                && let Some(value) = values.get(key)
            {
                secrets.add(if is_followed { rest.iter().try_fold(*value, step_into).unwrap_or(value) } else { value });
            }
        }
        let key = address::key_in_brackets(instance.get("index_key"));
        found.push(Stored::new(resource, format!("{address}{key}"), attributes, sensitive));
    }
    Ok(())
}

fn no_attributes(instance: &Node) -> Box<Diagnostic> {
    Diagnostic::at(instance.span, "This resource of the state has no attributes that can be read.")
        .suggest("Compare the output of `terraform show -json` instead.")
}

/// A step names an attribute, or holds a key or an index beside its type.
fn step_into<'a>(node: &'a Node, step: &Node) -> Option<&'a Node> {
    let step = step.get("value")?;
    let key = step.get("value").unwrap_or(step).as_scalar()?;
    match &node.value {
        Value::List(items) => items.get(key.parse::<usize>().ok()?),
        _ => node.get(key),
    }
}

/// `outputs` is as `terraform output -json` prints it.
pub fn add_secret_outputs(outputs: Option<&Node>, secrets: &mut Secrets) {
    let sensitive =
        outputs.iter().flat_map(|outputs| outputs.members()).filter(|output| output.node.is_true_at("sensitive"));
    sensitive.filter_map(|output| output.node.get("value")).for_each(|value| secrets.add(value));
}
