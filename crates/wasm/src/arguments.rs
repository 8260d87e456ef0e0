//! Reads the calls' JSON arguments with the engine's own reader, since serde's would add 13 kB to the page.

use std::collections::BTreeMap;

use policy_diff::{Caller, CallerKind, ContextValue, Options, Repeats, Request};
use policy_diff_source::{Node, Span, Value, json};
use serde::Deserialize;
use serde::de::value::{Error as NameError, StrDeserializer};

/// The error says what is wrong with the value.
pub type Read<T> = Result<T, String>;

/// One request, and the part that is to decide it.
pub struct Question {
    pub subject: String,
    pub part: String,
    pub request: Request,
}

#[derive(Default)]
pub struct CallOptions {
    pub options: Options,
    /// The text of the forbid rules.
    pub forbid: Option<String>,
    pub repeats: Repeats,
}

pub fn options(text: &str) -> Read<CallOptions> {
    let root = parse(text)?;
    let mut call = CallOptions::default();
    let CallOptions { options: Options { account, principals, views }, forbid, repeats } = &mut call;
    for (name, value) in members(&root, "options")? {
        match (name, &value.value) {
            ("account" | "forbid", Value::Null) => {}
            ("forbid", _) => *forbid = Some(string(value, name)?),
            ("account", _) => *account = Some(string(value, name)?),
            ("principals", _) => *principals = strings_by_key(value, name)?,
            ("views", Value::Bool(truth)) => *views = *truth,
            ("views", _) => return Err(must_be(name, "true or false")),
            ("compact", Value::Bool(truth)) => *repeats = if *truth { Repeats::Compact } else { Repeats::Whole },
            ("compact", Value::Text(word)) if &**word == "auto" => *repeats = Repeats::WholeIfSmall,
            ("compact", _) => return Err(must_be(name, "true, false or \"auto\"")),
            _ => {
                return Err(format!(
                    "unknown field `{name}`, expected one of `account`, `compact`, `forbid`, `principals`, `views`"
                ));
            }
        }
    }
    Ok(call)
}

pub fn question(text: &str) -> Read<Question> {
    let root = parse(text)?;
    Ok(Question {
        subject: string_field(&root, "subject")?,
        part: string_field(&root, "part")?,
        request: request(field(&root, "request")?)?,
    })
}

fn request(node: &Node) -> Read<Request> {
    let (action, resource) = (string_field(node, "action")?, string_field(node, "resource")?);
    let principal = node.get("principal").filter(|caller| !caller.is_null()).map(caller).transpose()?;
    let mut context = BTreeMap::new();
    for (key, value) in members(field(node, "context")?, "context")? {
        context.insert(key.to_owned(), context_value(value).ok_or_else(|| must_be(key, "text or a list of texts"))?);
    }
    Ok(Request { action, resource, principal, context })
}

fn caller(node: &Node) -> Read<Caller> {
    let kind = CallerKind::deserialize(StrDeserializer::<NameError>::new(&string_field(node, "type")?));
    Ok(Caller { kind: kind.map_err(|error| error.to_string())?, id: string_field(node, "id")? })
}

fn context_value(node: &Node) -> Option<ContextValue> {
    let owned = |node: &Node| node.as_str().map(str::to_owned);
    match &node.value {
        Value::List(items) => items.iter().map(owned).collect::<Option<_>>().map(ContextValue::Many),
        _ => owned(node).map(ContextValue::One),
    }
}

fn parse(text: &str) -> Read<Node> {
    json::parse_embedded(text, Span::BUILT_IN).map_err(|diagnostic| diagnostic.message)
}

fn members<'a>(node: &'a Node, name: &str) -> Read<impl Iterator<Item = (&'a str, &'a Node)> + use<'a>> {
    let members = node.members().iter().map(|member| (member.name(), &member.node));
    if node.is_object() { Ok(members) } else { Err(must_be(name, "an object")) }
}

fn strings_by_key(node: &Node, name: &str) -> Read<BTreeMap<String, String>> {
    let mut strings = BTreeMap::new();
    for (key, value) in members(node, name)? {
        strings.insert(key.to_owned(), string(value, key)?);
    }
    Ok(strings)
}

fn field<'a>(node: &'a Node, name: &str) -> Read<&'a Node> {
    node.get(name).ok_or_else(|| format!("missing field `{name}`"))
}

fn string_field(node: &Node, name: &str) -> Read<String> {
    string(field(node, name)?, name)
}

fn string(node: &Node, name: &str) -> Read<String> {
    node.as_str().map(str::to_owned).ok_or_else(|| must_be(name, "text"))
}

fn must_be(name: &str, what: &str) -> String {
    format!("`{name}` must be {what}")
}
