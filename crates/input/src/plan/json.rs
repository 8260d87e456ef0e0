//! The output of `terraform show -json` for a saved plan.

use crate::value::{Node, OpaqueKind, Text, Value, reference};
use policy_diff_report::Side;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{AFTER, Action, Change, Gap, Plan, hidden_name, steps};
use crate::fault::{Parsed, fault};
use crate::secrets::Secrets;
use crate::state;
use crate::tree::{at_path, by_key, into_items, is_true, items_of, member, members_of, opaque, take, text, text_at};

/// Each resource's expressions, by its address without keys.
type Configuration<'a> = FxHashMap<String, Option<&'a Node>>;

pub fn is_plan(root: &Node) -> bool {
    let has = |key| root.get(key).is_some();
    has("resource_changes")
        || (has("format_version") && (has("planned_values") || has("resource_drift") || has("errored")))
}

pub fn read(mut root: Node, side: Side) -> Parsed<Plan> {
    if let Some(errored) = root.get("errored").filter(|errored| is_true(errored)) {
        return Err(fault(errored.at, "This plan ended in an error, so it does not list every change.")
            .suggest("Mend the error that `terraform plan` printed, and plan again."));
    }
    let mut plan = Plan { is_whole: true, ..Plan::new("Terraform plan JSON", side) };
    let [planned, drifted, prior] =
        ["resource_changes", "resource_drift", "prior_state"].map(|key| take(&mut root, key));
    let mut configuration = Configuration::default();
    if let Some(module) = at_path(&root, &["configuration", "root_module"]) {
        index_module(module, "", &mut configuration, &mut plan.secrets);
    }
    add_secret_variables_and_outputs(&root, &mut plan.secrets);
    for (entries, drift) in [(planned, false), (drifted, true)] {
        if let Some(other) = entries.as_ref().filter(|node| !matches!(node.value, Value::List(_) | Value::Null)) {
            return Err(fault(other.at, "This should be a list of resource changes."));
        }
        for entry in into_items(entries) {
            let change = change(entry, &configuration, &mut plan)?;
            plan.changes.push(Change { drift, ..change });
        }
    }
    let listed: FxHashSet<_> = plan.changes.iter().filter(|c| !c.drift).map(|change| change.address.clone()).collect();
    let resting = prior.map(|prior| state::resources(prior, &mut plan.secrets)).unwrap_or_default();
    plan.changes.extend(resting.into_iter().filter(|stored| !listed.contains(&stored.address)).map(|stored| Change {
        address: stored.address,
        resource_type: stored.resource_type,
        is_data: stored.is_data,
        action: Action::Nothing,
        attributes: [Some(stored.attributes.clone()), Some(stored.attributes)],
        sensitive: [stored.sensitive.clone(), stored.sensitive],
        ..Change::default()
    }));
    if !items_of(root.get("deferred_changes")).is_empty() {
        plan.gap = Some(Gap::Deferred);
    }
    Ok(plan)
}

fn change(mut entry: Node, configuration: &Configuration, plan: &mut Plan) -> Parsed<Change> {
    let at = entry.at;
    let malformed = || fault(at, "This resource change lacks its address or its actions.");
    let mut body = take(&mut entry, "change").ok_or_else(malformed)?;
    let address = text_at(&entry, "address").ok_or_else(malformed)?;
    let actions: Vec<_> = items_of(body.get("actions")).iter().filter_map(Node::as_str).collect();
    let action = match actions[..] {
        [] => return Err(malformed()),
        ["no-op"] => Action::Nothing,
        ["create"] | ["create", "forget"] | ["forget", "create"] => Action::Create,
        ["delete"] => Action::Destroy,
        ["read"] => Action::Read,
        ["forget"] => Action::Forget,
        [_] => Action::Update,
        _ => Action::Replace,
    };
    let mut change = Change {
        address: address.to_owned(),
        resource_type: text_at(&entry, "type").map_or_else(|| super::type_in(address), str::to_owned),
        action,
        is_data: text_at(&entry, "mode") == Some("data"),
        imported: body.get("importing").is_some_and(|importing| importing.value != Value::Null),
        moved_from: text_at(&entry, "previous_address").map(str::to_owned),
        ..Change::default()
    };
    for (moment, (key, marks)) in [("before", "before_sensitive"), ("after", "after_sensitive")].into_iter().enumerate()
    {
        change.attributes[moment] = take(&mut body, key).filter(|node| node.value != Value::Null);
        if let (Some(attributes), Some(marks)) = (&change.attributes[moment], body.get(marks)) {
            change.sensitive[moment] = plan.secrets.add_marked_members(attributes, marks);
        }
    }
    if action == Action::Create {
        change.attributes[0] = None;
    }
    if action == Action::Forget {
        change.attributes[AFTER] = change.attributes[0].clone();
        change.sensitive[AFTER] = change.sensitive[0].clone();
    }
    if let (Some(after), Some(marks)) = (&mut change.attributes[AFTER], body.get("after_unknown")) {
        add_unknowns(after, marks, &hidden_name(address, plan.side).into());
    }
    if action != Action::Nothing {
        apply_configuration(&mut change, text_at(&entry, "module_address"), configuration);
    }
    Ok(change)
}

/// An unknown value is missing from `after`, and `true` in the same place of `after_unknown`.
fn add_unknowns(node: &mut Node, marks: &Node, name: &Text) {
    let at = node.at;
    match (&mut node.value, &marks.value) {
        (_, Value::Bool(true)) => *node = opaque(OpaqueKind::AfterApply, name.clone(), at),
        (Value::List(items), Value::List(marks)) => {
            items.iter_mut().zip(marks).for_each(|(item, marks)| add_unknowns(item, marks, name));
        }
        (Value::Object(members), Value::Object(marked)) if !marked.is_empty() => {
            let mut unused = by_key(marks);
            for known in members.iter_mut() {
                unused.remove(&*known.key).into_iter().for_each(|marks| add_unknowns(&mut known.node, marks, name));
            }
            let missing = marked.iter().filter(|mark| is_true(&mark.node) && unused.contains_key(&*mark.key));
            members
                .extend(missing.map(|mark| member(mark.key.clone(), opaque(OpaqueKind::AfterApply, name.clone(), at))));
        }
        _ => {}
    }
}

/// The configuration says which attributes are set, and which policy or data block an unknown one comes from.
fn apply_configuration(change: &mut Change, module: Option<&str>, configuration: &Configuration) {
    let steps = steps(&change.address);
    let Some(&expressions) = configuration.get(&steps.join(".")) else { return };
    let expressions = members_of(expressions);
    change.configured = Some(expressions.iter().map(|expression| expression.key.clone()).collect());
    let module_steps: String = steps[..steps.len().saturating_sub(2)].iter().map(|step| format!("{step}.")).collect();
    let prefix = module.map(|module| format!("{module}.")).unwrap_or_default();
    for expression in expressions {
        crate::tree::for_each_text(&expression.node, &mut |used| {
            if used.starts_with("data.") && used.ends_with("json") {
                let mut source = super::steps(used);
                source.pop();
                change.sources.push(format!("{module_steps}{}", source.join(".")));
            }
        });
        let references: Vec<_> = items_of(expression.node.get("references")).iter().filter_map(Node::as_str).collect();
        let names_one_policy = |arn: &&&str| {
            arn.starts_with("aws_iam_policy.")
                && arn.ends_with(".arn")
                && references.iter().all(|part| arn.starts_with(part))
        };
        if let Some(arn) = references.first().filter(names_one_policy)
            && let Some(Value::Object(members)) = change.attributes[AFTER].as_mut().map(|after| &mut after.value)
            && let Some(unknown) = members.iter_mut().find(|member| member.key == expression.key)
            && let Value::Opaque(_) = unknown.node.value
            && matches!(&*unknown.key, "policy_arn" | "permissions_boundary")
        {
            unknown.node = text(reference(&format!("{prefix}{arn}")), unknown.node.at);
        }
    }
    change.sources.sort_unstable();
    change.sources.dedup();
}

fn index_module<'a>(module: &'a Node, prefix: &str, configuration: &mut Configuration<'a>, secrets: &mut Secrets) {
    for resource in items_of(module.get("resources")) {
        let address = text_at(resource, "address").unwrap_or_default();
        configuration.insert(format!("{prefix}{address}"), resource.get("expressions"));
    }
    for variable in sensitive_members(module.get("variables")) {
        variable.1.get("default").into_iter().for_each(|default| secrets.add(default));
    }
    for call in members_of(module.get("module_calls")) {
        let Some(inner) = call.node.get("module") else { continue };
        let arguments = call.node.get("expressions").map(by_key).unwrap_or_default();
        for (name, _) in sensitive_members(inner.get("variables")) {
            let given = arguments.get(name).and_then(|argument| argument.get("constant_value"));
            given.into_iter().for_each(|value| secrets.add(value));
        }
        index_module(inner, &format!("{prefix}module.{}.", call.key), configuration, secrets);
    }
}

fn sensitive_members(node: Option<&Node>) -> impl Iterator<Item = (&str, &Node)> {
    let sensitive = members_of(node).iter().filter(|member| member.node.get("sensitive").is_some_and(is_true));
    sensitive.map(|member| (&*member.key, &member.node))
}

fn add_secret_variables_and_outputs(root: &Node, secrets: &mut Secrets) {
    let values = root.get("variables").map(by_key).unwrap_or_default();
    for (name, _) in sensitive_members(at_path(root, &["configuration", "root_module", "variables"])) {
        values.get(name).and_then(|variable| variable.get("value")).into_iter().for_each(|v| secrets.add(v));
    }
    state::add_secret_outputs(at_path(root, &["planned_values", "outputs"]), secrets);
    for output in members_of(root.get("output_changes")) {
        for (key, marks) in [("before", "before_sensitive"), ("after", "after_sensitive")] {
            if let (Some(value), Some(marks)) = (output.node.get(key), output.node.get(marks)) {
                secrets.add_marked(value, marks);
            }
        }
    }
}
