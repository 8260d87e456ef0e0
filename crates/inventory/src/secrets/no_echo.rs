//! The values of `NoEcho` parameters, in a template and in those that it holds.

use policy_diff_source::embedded::decode;
use policy_diff_source::{File, Node, yaml};

use super::Secrets;

/// How many times a template is read out of a string inside another.
const MOST_DECODINGS: usize = 4;

const VALUE_KEYS: [&str; 2] = ["Default", "AllowedValues"];

impl Secrets {
    pub fn add_no_echo(&mut self, template: &Node) {
        gather(template, MOST_DECODINGS, self);
    }

    /// Terraform's stacks hold their template as text, and do not mark it.
    pub fn add_from_stack(&mut self, attributes: &Node) {
        attributes.get("template_body").into_iter().for_each(|template| self.add_no_echo(template));
        add_given(attributes, self);
    }
}

fn gather(template: &Node, decodings_left: usize, secrets: &mut Secrets) {
    template.for_each(&mut |node| {
        if node.is_true_at("NoEcho") {
            add_values(node, secrets);
            return;
        }
        add_given(node, secrets);
        let text = joined(node).unwrap_or_else(|| node.clone());
        if text.mentions("NoEcho") && VALUE_KEYS.iter().any(|key| text.mentions(key)) {
            match embedded(&text).filter(|_| decodings_left > 0) {
                Some(inner) => gather(&inner, decodings_left - 1, secrets),
                // The text cannot be decoded, so all of it is treated as secret.
                None => secrets.add(&text),
            }
        }
    });
}

/// The values that a stack gives to the `NoEcho` parameters of the template that it holds.
fn add_given(stack: &Node, secrets: &mut Secrets) {
    let Some(body) = stack.get("TemplateBody").or_else(|| stack.get("template_body")) else { return };
    let Some(given) = stack.get("Parameters").or_else(|| stack.get("parameters")) else { return };
    let text = joined(body).unwrap_or_else(|| body.clone());
    let template = if text.is_object() { Some(text.clone()) } else { embedded(&text) };
    let declared = template.as_ref().and_then(|template| template.get("Parameters")).map(Node::by_key);
    let is_secret = |name: &str| match &declared {
        Some(declared) => declared.get(name).is_some_and(|parameter| parameter.is_true_at("NoEcho")),
        None => text.mentions("NoEcho"),
    };
    let listed = given.items().iter().filter_map(|each| each.text_at("ParameterKey").zip(each.get("ParameterValue")));
    let all = listed.chain(given.members().iter().map(|member| (member.name(), &member.node)));
    all.filter(|(name, _)| is_secret(name)).for_each(|(_, value)| secrets.add(value));
}

/// The written pieces of an `Fn::Join`, as one text.
fn joined(call: &Node) -> Option<Node> {
    let [separator, pieces] = call.items_at("Fn::Join") else { return None };
    let pieces: Vec<_> = pieces.items().iter().map(|piece| piece.as_scalar().unwrap_or_default()).collect();
    // A long separator would make the text far larger than the input.
    let separator = separator.as_str().filter(|separator| separator.len() <= 2).unwrap_or("\n");
    Some(Node::text(pieces.join(separator), call.span))
}

fn embedded(text: &Node) -> Option<Node> {
    let as_yaml = || yaml::parse(File { id: text.span.file, text: text.as_str()? }).ok();
    decode(text).and_then(Result::ok).or_else(as_yaml).filter(Node::is_object)
}

fn add_values(parameter: &Node, secrets: &mut Secrets) {
    let is_list = parameter.text_at("Type").is_some_and(|type_name| type_name.contains("List"));
    for value in VALUE_KEYS.iter().flat_map(|key| parameter.items_at(key)) {
        secrets.add(value);
        let items = value.as_str().filter(|_| is_list).into_iter().flat_map(|list| list.split(','));
        items.for_each(|item| secrets.add(&Node::text(item.trim(), value.span)));
    }
}
