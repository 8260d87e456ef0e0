//! The configuration in a plan's JSON: which attributes are set, what they refer to, and in which account.

use policy_diff_inventory::Secrets;
use policy_diff_inventory::types::{is_regional, resource_type};
use policy_diff_source::{Member, Node, Origin, Shape, Unknown, Value};
use rustc_hash::FxHashMap;

use super::change::{Configured, PlanAction, ResourceChange};
use crate::address::steps;

/// What a provider block may say that has nothing to do with where it works.
const NOT_CREDENTIALS: [&str; 4] = ["default_tags", "ignore_tags", "max_retries", "retry_mode"];

#[derive(Default)]
pub struct Expressions<'a> {
    /// By address without keys.
    resources: FxHashMap<String, &'a Node>,
    /// By configuration key. Empty unless the plan may reach several AWS accounts.
    accounts: FxHashMap<&'a str, Unknown>,
    /// The same, for several accounts or regions.
    places: FxHashMap<&'a str, Unknown>,
}

impl<'a> Expressions<'a> {
    pub fn of(configuration: Option<&'a Node>, secrets: &mut Secrets) -> Self {
        let mut expressions = Self::default();
        let Some(configuration) = configuration else { return expressions };
        configuration.get("root_module").into_iter().for_each(|root| expressions.add_module(root, "", secrets));
        expressions.accounts = differing_providers(configuration, &["region"]);
        expressions.places = differing_providers(configuration, &[]);
        expressions
    }

    fn add_module(&mut self, module: &'a Node, prefix: &str, secrets: &mut Secrets) {
        for resource in module.items_at("resources") {
            self.resources.insert(format!("{prefix}{}", resource.text_at("address").unwrap_or_default()), resource);
        }
        sensitive_variables(module)
            .filter_map(|variable| variable.node.get("default"))
            .for_each(|value| secrets.add(value));
        for call in module.members_at("module_calls") {
            let Some(inner) = call.node.get("module") else { continue };
            let arguments = call.node.get("expressions").map(Node::by_key).unwrap_or_default();
            let given =
                sensitive_variables(inner).filter_map(|variable| arguments.get(variable.name())?.get("constant_value"));
            given.for_each(|value| secrets.add(value));
            self.add_module(inner, &format!("{prefix}module.{}.", call.name()), secrets);
        }
    }

    /// `module` is the address of the instance that holds the resource.
    pub fn apply(&self, change: &mut ResourceChange, module: Option<&str>) {
        let own_steps = steps(&change.address);
        let resource = self.resources.get(&own_steps.join("."));
        // Before version 6 of the provider, a resource does not say its region.
        let says_region = change.attributes.iter().flatten().any(|attributes| attributes.text_at("region").is_some());
        let providers = if is_regional(&change.type_name) && !says_region { &self.places } else { &self.accounts };
        if !providers.is_empty() {
            // A resource that is gone from the configuration may have been in any of them.
            let named = resource.and_then(|resource| providers.get(resource.text_at("provider_config_key")?));
            let address = || Node::text(change.address.as_str(), policy_diff_source::Span::BUILT_IN);
            change.provider =
                Some(named.cloned().unwrap_or_else(|| Unknown::call("provider", [address()], Shape::Scalar)));
        }
        let Some(resource) = resource.filter(|_| change.action != PlanAction::Nothing) else { return };
        let expressions = resource.members_at("expressions");
        let module_steps: String = own_steps[..own_steps.len().saturating_sub(if change.is_data { 3 } else { 2 })]
            .iter()
            .map(|step| format!("{step}."))
            .collect();
        let mut reads = Vec::new();
        for expression in expressions {
            expression.node.for_each(&mut |node| {
                let references = node.items_at("references").iter().filter_map(Node::as_str);
                reads.extend(references.map(|reference| format!("{module_steps}{}", steps(reference).join("."))));
            });
        }
        tiny_sort::stable::sort(&mut reads);
        reads.dedup();
        change.configured = Some(Configured { attributes: expressions.iter().map(|e| e.key.shown()).collect(), reads });
        let resource_type = resource_type(&change.type_name);
        let names_a_resource = |attribute: &str| {
            matches!(attribute, "policy_arn" | "policy_arns" | "managed_policy_arns" | "permissions_boundary")
                || resource_type.target_named_by(attribute).is_some()
                || resource_type.runs_as(attribute)
                || resource_type.lists("read", attribute)
        };
        for expression in expressions.iter().filter(|expression| names_a_resource(expression.name())) {
            if let Some(reference) = only_reference(&expression.node, module)
                && let Some(after) = &mut change.attributes.after
                && let Some(value) =
                    after.get(expression.name()).and_then(|value| with_reference(expression.name(), value, &reference))
            {
                *after = after.with_member(expression.name(), value);
            }
        }
    }
}

/// What stands for each AWS provider's settings, less those `left_out`. Empty if all are alike.
fn differing_providers<'a>(configuration: &'a Node, left_out: &[&str]) -> FxHashMap<&'a str, Unknown> {
    let aws = configuration.members_at("provider_config").iter().filter(|p| p.node.text_at("name") == Some("aws"));
    let counts =
        |argument: &&Member| !NOT_CREDENTIALS.contains(&argument.name()) && !left_out.contains(&argument.name());
    let settings = |provider: &'a Member| {
        let arguments = provider.node.members_at("expressions").iter().filter(counts).cloned();
        // The same expression may have another value in another module.
        let module = provider.node.get("module_address").filter(|_| arguments.clone().next().is_some()).cloned();
        let dependencies = [Node::object(arguments, provider.node.span)].into_iter().chain(module);
        (provider.name(), Unknown::call_depending_on("provider", [], dependencies, Shape::Scalar))
    };
    let providers: Vec<_> = aws.map(settings).collect();
    let differ = providers.windows(2).any(|pair| pair[0].1 != pair[1].1);
    providers.into_iter().filter(|_| differ).collect()
}

pub fn sensitive_variables(module: &Node) -> impl Iterator<Item = &Member> {
    module.members_at("variables").iter().filter(|variable| variable.node.is_true_at("sensitive"))
}

/// The one attribute that an expression reads, if that identifies a resource. A plan lists each shorter start of it too.
fn only_reference(expression: &Node, module: Option<&str>) -> Option<Node> {
    let written = expression.items_at("references");
    let mut references = written.iter().filter_map(Node::as_str);
    let (first, span) = (references.next().filter(|first| first.starts_with("aws_"))?, written.first()?.span);
    let (address, attribute) = first.rsplit_once('.')?;
    let is_only = matches!(attribute, "arn" | "id" | "name" | "bucket" | "url" | "key_id")
        && references.all(|other| first.starts_with(other));
    let address = module.map_or_else(|| address.to_owned(), |module| format!("{module}.{address}"));
    is_only
        .then(|| Unknown::attribute(&address, attribute, [Node::text(address.as_str(), span)], Shape::Scalar).at(span))
}

/// The value with the reference in place of its one late value. A list that is late as a whole may hold constants too.
fn with_reference(attribute: &str, value: &Node, reference: &Node) -> Option<Node> {
    let is_late = |node: &Node| node.is_unknown_by(&Origin::AfterApply);
    match &value.value {
        Value::List(items) if items.iter().filter(|item| is_late(item)).count() == 1 => Some(Node::list(
            items.iter().map(|item| if is_late(item) { reference.clone() } else { item.clone() }),
            value.span,
        )),
        _ => (is_late(value) && !attribute.ends_with('s')).then(|| reference.clone()),
    }
}
