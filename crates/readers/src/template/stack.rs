//! A template inside a reply or a request of CloudFormation's API.

use policy_diff_source::embedded::decode;
use policy_diff_source::{Diagnostic, File, Member, Node, Parsed, yaml};
use rustc_hash::FxHashMap;

/// The `TemplateBody`, with the values that are given beside it as its defaults. Anything else comes back as it is.
pub fn unwrapped(root: Node) -> Parsed<Node> {
    let stack = root.get("StackSet").unwrap_or(&root);
    let Some(body) = stack.get("TemplateBody") else { return Ok(root) };
    let template = match body.as_str() {
        Some(text) => decode(body)
            .unwrap_or_else(|| yaml::parse(File { id: body.span.file, text }))
            .map_err(|refusal| Box::new(Diagnostic { span: body.span, first: None, ..*refusal }))?
            .placed_at(body.span),
        None => body.clone(),
    };
    let given = stack.items_at("Parameters").iter();
    let given: FxHashMap<_, _> =
        given.filter_map(|each| Some((each.text_at("ParameterKey")?, each.get("ParameterValue")?))).collect();
    let Some(declared) = template.get("Parameters").filter(|_| !given.is_empty()) else { return Ok(template) };
    let with_value = |parameter: &Member| match given.get(parameter.name()) {
        Some(&value) => {
            Member { key: parameter.key.clone(), node: parameter.node.with_member("Default", value.clone()) }
        }
        None => parameter.clone(),
    };
    Ok(template.with_member("Parameters", Node::object(declared.members().iter().map(with_value), declared.span)))
}
