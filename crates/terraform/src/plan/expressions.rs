//! The configuration in a plan's JSON: which attributes are set, what they refer to, and in which account.

use policy_diff_inventory::types::{is_regional, resource_type};
use policy_diff_inventory::{DependsOn, Secrets};
use policy_diff_source::{Member, Node, Origin, Shape, Unknown, Value};
use rustc_hash::FxHashMap;

use super::change::{Configured, PlanAction, ResourceChange, VARIABLE, holds_late};
use crate::address::{steps, without_keys, without_last};
use crate::policy_document;

/// The arguments of a provider block that have nothing to do with its account or region.
const NOT_CREDENTIALS: [&str; 4] = ["default_tags", "ignore_tags", "max_retries", "retry_mode"];

/// How many variables and outputs are followed from one attribute.
const MOST_HOPS: usize = 32;

#[derive(Default)]
pub struct Expressions<'a> {
    /// The resources and module calls, by address without keys.
    resources: FxHashMap<String, &'a Node>,
    /// By configuration key. Empty unless the plan may reach several AWS accounts.
    accounts: FxHashMap<&'a str, Unknown>,
    /// Like `accounts`, for several accounts or regions.
    places: FxHashMap<&'a str, Unknown>,
    /// The root module's variables.
    variables: FxHashMap<&'a str, &'a Node>,
}

/// What is met while following a late attribute's references.
#[derive(Default)]
struct Trail {
    /// As [`Configured::feeds`] has them.
    feeds: Vec<String>,
    made_from: Vec<Node>,
    hops: usize,
}

impl<'a> Expressions<'a> {
    pub fn of(configuration: Option<&'a Node>, variables: Option<&'a Node>, secrets: &mut Secrets) -> Self {
        let mut expressions = Self { variables: variables.map(Node::by_key).unwrap_or_default(), ..Self::default() };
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
            self.resources.insert(format!("{prefix}module.{}", call.name()), &call.node);
            self.add_module(inner, &format!("{prefix}module.{}.", call.name()), secrets);
        }
    }

    /// The block or the call that has this instance.
    pub fn block(&self, address: &str) -> Option<&'a Node> {
        self.resources.get(&without_keys(address)).copied()
    }

    /// The addresses of all blocks and calls, without keys.
    pub fn addresses(&self) -> impl Iterator<Item = &String> {
        self.resources.keys()
    }

    /// `module` is the address of the instance that holds the resource.
    pub fn apply(&self, change: &mut ResourceChange, module: Option<&str>) {
        let own_steps = steps(&change.address);
        let resource = self.resources.get(&own_steps.join("."));
        change.provider_key = resource.and_then(|own| own.text_at("provider_config_key")).map(str::to_owned);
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
            reads.extend(references(&expression.node).iter().map(|own| format!("{module_steps}{}", without_keys(own))));
        }
        tiny_sort::stable::sort(&mut reads);
        reads.dedup();
        let (mut feeds, mut made_from) = (Vec::new(), Vec::new());
        for expression in expressions.iter().filter(|own| change.after(own.name()).is_some_and(holds_late)) {
            let mut trail = Trail::default();
            self.follow(&expression.node, change.module(), &mut trail);
            feeds.push((expression.key.shown(), trail.feeds));
            made_from.push((expression.key.shown(), trail.made_from));
        }
        let depends_on =
            if resource.has("depends_on") { Some(DependsOn::Own(None)) } else { self.waiting_call(change) };
        let attributes = expressions.iter().map(|e| e.key.shown()).collect();
        change.configured = Some(Configured { attributes, reads, feeds, made_from, depends_on });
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

    fn waiting_call(&self, change: &ResourceChange) -> Option<DependsOn> {
        let mut module = change.module();
        while !self.block(module.strip_suffix('.')?)?.has("depends_on") {
            module = without_last(module, 2);
        }
        Some(DependsOn::Module(without_keys(module.trim_end_matches('.'))))
    }

    /// Adds what an expression in this module instance reads to the trail.
    fn follow(&self, expression: &Node, module: &str, trail: &mut Trail) {
        trail.made_from.push(expression.clone());
        let mut previous = "";
        for reference in references(expression) {
            // A plan lists each prefix of a reference after it.
            let next = std::mem::replace(&mut previous, reference).strip_prefix(reference);
            if next.is_some_and(|next| next.starts_with(['.', '['])) {
                continue;
            }
            let steps = steps(reference);
            let start =
                |count: usize| format!("{module}{}", without_last(reference, steps.len().saturating_sub(count)));
            let source = match steps.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["count" | "path" | "terraform", ..] | ["each", "key"] => continue,
                ["var", name, ..] => {
                    trail.feeds.push(VARIABLE.into());
                    let call = module.strip_suffix('.').and_then(|call| self.block(call));
                    let Some(given) = call.and_then(|call| call.at_path(&["expressions", name])) else {
                        let declared = call.and_then(|call| call.at_path(&["module", "variables", name, "default"]));
                        let value = if module.is_empty() { self.variables.get(name).copied() } else { declared };
                        trail.made_from.extend(value.cloned());
                        continue;
                    };
                    Some((given, without_last(module, 2).to_owned()))
                }
                ["module", _, name, ..] => {
                    let call = self.block(start(2).trim_end_matches('.'));
                    call.and_then(|call| call.at_path(&["module", "outputs", name, "expression"])).zip(Some(start(2)))
                }
                ["data", policy_document::TYPE, _, name, ..] if !name.ends_with("json") => None,
                ["module" | "local" | "each" | "self", ..] => None,
                ref all => {
                    trail
                        .feeds
                        .push(start(if all.first() == Some(&"data") { 3 } else { 2 }).trim_end_matches('.').into());
                    continue;
                }
            };
            match source.filter(|_| trail.hops < MOST_HOPS) {
                Some((inner, module)) => {
                    trail.hops += 1;
                    self.follow(inner, &module, trail);
                }
                None => trail.feeds.push(String::new()),
            }
        }
    }
}

/// The references of an expression, or of all those in a block.
pub fn references(expression: &Node) -> Vec<&str> {
    let mut all = Vec::new();
    expression.for_each(&mut |node| all.extend(node.items_at("references").iter().filter_map(Node::as_str)));
    all
}

/// An unknown for each AWS provider's settings, except those in `left_out`. Empty if all providers are alike.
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

/// The one attribute that an expression reads, if that identifies a resource. A plan lists each of its prefixes too.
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
