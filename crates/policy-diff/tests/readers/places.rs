//! What must hold of the places that the readers give, for any text. The fuzz targets share this file.

use policy_diff::{Error, PerSide};
use policy_diff_inventory::{Attached, AttachedTo, Inventory, Provenance, Resource};
use policy_diff_readers::{read_plan, read_sides};
use policy_diff_source::decoration::without_colours;
use policy_diff_source::{File, FileId, Node, Origin, Unknown, Value};

/// Not the first, so that a span which forgets its file is caught.
const FILE: FileId = FileId(1);

/// How many scalars were found in each way.
#[derive(Debug, Default)]
pub struct Found {
    /// The span is the value and no more.
    pub exactly: usize,
    /// The span is a string that holds a whole document, or the value's line of plan text.
    pub within: usize,
    /// The span is an expression that works the value out.
    pub computed: usize,
}

/// Reads the text as a plan, or else as one side. `Err` describes the first value that is not where its span says.
pub fn check_spans(text: &str, found: &mut Found) -> Result<(), String> {
    let file = Some(File { id: FILE, text });
    let sides = match read_plan(file, FILE.at(0), None) {
        Ok(plan) => [plan.planned].into_iter().chain(plan.drift).collect(),
        Err(_) => Vec::from_iter(read_sides(PerSide::new(None, file))),
    };
    for Inventory { resources, provenance, .. } in sides.into_iter().flatten() {
        let has_expressions = provenance != Provenance::State;
        for resource in &resources {
            for node in values_of(resource).flat_map(scalars) {
                check_span(text, node, has_expressions, found)
                    .map_err(|fault| format!("in {}, {fault}", resource.address))?;
            }
        }
    }
    Ok(())
}

/// `Err` unless the refusal says why, and its line and column are in the text or just past the end of a line.
pub fn check_refusal(text: &str, error: &Error) -> Result<(), String> {
    let line = error.line.checked_sub(1).and_then(|index| text.split('\n').nth(index));
    match line.is_some_and(|line| (1..=line.chars().count() + 1).contains(&error.column)) {
        true if !error.message.is_empty() => Ok(()),
        _ => Err(format!("this has no cause, or no such place: {error}")),
    }
}

fn values_of(resource: &Resource) -> impl Iterator<Item = &Node> {
    let attached = resource.attachments.iter().chain(&resource.pending).flat_map(|attachment| {
        let target = if let AttachedTo::Other { name, .. } = &attachment.to { Some(name) } else { None };
        match &attachment.policy {
            Attached::Inline(document) => {
                // A data block's document goes by the block's address, which no value holds.
                let name = document.name.as_ref().filter(|name| !name.mentions("data.aws_iam_policy_document."));
                [target, name, Some(&document.root)]
            }
            Attached::Managed(name) | Attached::Group(name) | Attached::Role(_, name) => [target, Some(name), None],
            Attached::EmptyBlock => [target, None, None],
        }
    });
    let arguments = resource.arguments.iter().map(|argument| &argument.value);
    resource.name.iter().chain(&resource.aliases).chain(arguments).chain(attached.flatten())
}

/// Keys are left out, since a reader spells them as IAM does.
fn scalars(node: &Node) -> Vec<&Node> {
    match &node.value {
        Value::List(items) => items.iter().flat_map(scalars).collect(),
        Value::Object(members) => members.iter().flat_map(|member| scalars(&member.node)).collect(),
        _ => vec![node],
    }
}

fn check_span(text: &str, node: &Node, has_expressions: bool, found: &mut Found) -> Result<(), String> {
    let fault = |what: String| Err(format!("the span of {:?} {what}", node.shown()));
    let Some(written) = text.get(node.span.range()).filter(|_| node.span.file == FILE) else {
        return fault(format!("is not in its file: {:?}", node.span));
    };
    let (spelt, value) = (letters(written), node.as_scalar().map(letters));
    let holds = |piece: &str| spelt.contains(&letters(piece));
    // An operation, or a block that was cut, may have no text of its own but its references and its keys.
    let mut is_named = |operand: &Node| {
        let keys = operand.members().iter().filter_map(|member| member.key.as_str());
        operand.unknowns().filter_map(short_name).chain(keys).any(holds)
    };
    let tally = match &node.value {
        // What is withheld or left unset is written nowhere.
        Value::Null => return Ok(()),
        Value::Unknown(unknown) if !unknown.is_expression() => return Ok(()),
        Value::Bool(_) if ["yes", "no", "on", "off"].contains(&&*spelt) => &mut found.exactly,
        _ if value.as_ref() == Some(&spelt) => &mut found.exactly,
        _ if value.is_some_and(|value| spelt.contains(&value)) && is_string_or_line(written) => &mut found.within,
        Value::Interpolated(_) if node.known_pieces().all(holds) && is_string_or_line(written) => &mut found.within,
        Value::Text(default) if is_default_of(default, written) => &mut found.computed,
        Value::Unknown(unknown) if short_name(unknown).is_some_and(holds) => &mut found.computed,
        Value::Unknown(unknown) if unknown.operands().iter().flat_map(scalars).filter_map(Node::as_str).any(holds) => {
            &mut found.computed
        }
        _ if has_expressions && is_expression(written) => &mut found.computed,
        Value::Unknown(unknown) if unknown.any_operand(&mut Default::default(), &mut is_named) => &mut found.computed,
        // A provider's error may speak of a value without quoting it.
        Value::Unknown(_) if written.contains("new value") => &mut found.within,
        _ => return fault(format!("holds {written:?}")),
    };
    *tally += 1;
    Ok(())
}

fn is_string_or_line(written: &str) -> bool {
    let is_heredoc = written.lines().next().is_some_and(|first| first.contains("<<"));
    // In plan text, a value that takes the place of a list or an object shares its lines.
    let is_replacement = written.lines().take(1).chain(written.lines().next_back()).any(|end| end.contains(" -> "));
    let is_wrapped_error = written.contains("cty.StringVal(");
    is_heredoc
        || is_wrapped_error
        || is_replacement
        || written.starts_with(['"', '\'', '%'])
        || !(written.contains('\n') || without_colours(written, false).starts_with(['{', '[']))
}

/// What the provider fills in has the span of the block that leaves it out.
fn is_default_of(value: &str, block: &str) -> bool {
    match value {
        "Allow" => ["statement", "content", "actions"].iter().any(|word| block.contains(word)),
        "2012-10-17" => block.contains("statement") || block.contains("aws_iam_policy_document"),
        _ => false,
    }
}

/// The variable, parameter or resource that an unknown stands for, without its module, its type or its key.
fn short_name(unknown: &Unknown) -> Option<&str> {
    let name = match unknown.origin() {
        Origin::Input => unknown.label(),
        Origin::Guard(_) => unknown.operands().first()?.as_unknown()?.label(),
        Origin::Attribute { address, .. } => address,
        _ => return None,
    };
    name.split('[').next()?.rsplit('.').next()
}

/// A template, a call, a choice or a reference.
fn is_expression(written: &str) -> bool {
    let first_word = written.split(['(', '.']).next().filter(|word| word.len() < written.len());
    let opening = written.trim_start_matches(|c: char| c.is_whitespace() || "{\"'".contains(c));
    first_word.is_some_and(|word| word.chars().all(|c| c.is_alphanumeric() || c == '_'))
        || written.contains("${")
        || written.starts_with('!')
        || ["Fn::", "Ref"].iter().any(|function| opening.starts_with(function))
}

/// Colours, escapes, quotes, line breaks and case differ between a value and its spelling.
fn letters(text: &str) -> String {
    unescaped(&without_colours(text, false))
        .chars()
        .filter(|c| c.is_alphanumeric() || "*:/".contains(*c))
        .flat_map(char::to_lowercase)
        .collect()
}

/// Undoes backslashes, however many times they were applied, and percent signs.
fn unescaped(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some(at) = rest.find(['\\', '%']) {
        bytes.extend(rest[..at].bytes());
        let (is_percent, after) = (rest[at..].starts_with('%'), &rest[at + 1..]);
        let number = |digits| after.get(digits).and_then(|digits| u32::from_str_radix(digits, 16).ok());
        rest = match after.bytes().next() {
            _ if is_percent => number(0..2).map_or(after, |byte| {
                bytes.push(byte as u8);
                &after[2..]
            }),
            Some(b'u') if let Some(code) = number(1..5) => {
                bytes.extend(char::from_u32(code).unwrap_or(' ').to_string().bytes());
                &after[5..]
            }
            Some(b'n' | b'r' | b't' | b'b' | b'f') => &after[1..],
            _ => after,
        };
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}
