//! Lines that give an old and a new value: the provider's "was …, but now …", and Terraform 0.11's `"…" => "…"`.

use policy_diff_inventory::types::resource_type;
use policy_diff_report::{PerSide, Side};
use policy_diff_source::json::unquote;
use policy_diff_source::{Member, Node, Origin, Shape, Span, Unknown};

use super::change::{PlanAction, ResourceChange};
use super::line::PlanLine;
use crate::address::type_in;

/// What Terraform 0.11 may print after the new value.
const REMARKS: [&str; 3] = ["", "(forces new resource)", "(attribute changed)"];

/// Gathers such lines into one change for each resource that the lines around them name.
#[derive(Default)]
pub struct Log {
    change: ResourceChange,
    /// The heading of the change, or else its first line.
    span: Option<Span>,
    /// Each attribute's path, and its items if the path names a list.
    values: Vec<(String, PerSide<Vec<Node>>, bool)>,
    /// The heading's line number, if the heading is an error that says that some value differs.
    error: Option<usize>,
    changes: Vec<ResourceChange>,
    /// Some line has a heading or wording that only Terraform prints. An arrow alone could come from any tool.
    pub is_terraforms: bool,
}

impl Log {
    /// Returns whether the line was of this kind.
    pub fn accept(&mut self, line: &PlanLine) -> bool {
        let logged = logged_values(line).or_else(|| unquoted_values(line));
        let is_heading = heading(line).is_some_and(|change| {
            self.close();
            (self.change, self.span, self.is_terraforms) = (change, Some(line.span), true);
            self.error = starts_error(line.body()).then_some(line.number);
            true
        });
        self.is_terraforms |= logged.is_some();
        let Some((path, values)) = logged.or_else(|| self.old_style_values(line)) else { return is_heading };
        self.span.get_or_insert(line.span);
        // `arns[0]` and `arns.1234` are items of `arns`.
        let list = path.trim_end_matches(|c: char| c.is_ascii_digit() || c == ']').strip_suffix(['[', '.']);
        match self.values.last_mut().filter(|(last, _, is_list)| *is_list && Some(&**last) == list) {
            Some((_, items, _)) => Side::BOTH.into_iter().zip(values).for_each(|(side, value)| items[side].push(value)),
            None => {
                let path = list.unwrap_or(if path.is_empty() { "policy" } else { path });
                self.values.push((path.to_owned(), values.map(|value| vec![value]), list.is_some()));
            }
        }
        true
    }

    pub fn finish(mut self) -> Vec<ResourceChange> {
        self.close();
        self.changes
    }

    fn close(&mut self) {
        let (mut change, values) = (std::mem::take(&mut self.change), std::mem::take(&mut self.values));
        change.is_cut = values.is_empty()
            && matches!(change.action, PlanAction::Create | PlanAction::Replace { .. })
            && resource_type(&change.type_name).is_about_access();
        change.unread_line =
            self.error.take().filter(|_| values.is_empty() && resource_type(&change.type_name).is_about_access());
        let says_something =
            !values.is_empty() || change.is_cut || change.unread_line.is_some() || change.action == PlanAction::Destroy;
        let Some(span) = self.span.take().filter(|_| says_something) else { return };
        let hidden = Member::rest(&Unknown::withheld(Origin::Elided, span, "", Shape::Items), span);
        let whole = |side: Side| {
            let member = |(path, items, is_list): &(String, PerSide<Vec<Node>>, bool)| match &items[side][..] {
                [value] if !is_list => Member::new(path.as_str(), value.clone()),
                items => Member::new(path.as_str(), Node::list(items.iter().cloned(), span)),
            };
            Node::object(values.iter().map(member).chain([hidden.clone()]), span)
        };
        change.attributes = PerSide::new(
            (change.action != PlanAction::Create).then(|| whole(Side::Before)),
            (change.action != PlanAction::Destroy).then(|| whole(Side::After)),
        );
        self.changes.push(change);
    }

    /// `path: "old" => "new"`, and nothing more on the line.
    fn old_style_values<'a>(&self, line: &'a PlanLine) -> Option<(&'a str, PerSide<Node>)> {
        let body = line.body();
        let start = body.find(['"', '<'])?;
        let path = body[..start].trim_end();
        let path = path.strip_suffix([':', '=']).map(str::trim_end).or(path.is_empty().then_some(path))?;
        let attribute = path.split('.').next().unwrap_or_default();
        let is_attribute = attribute.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'_');
        if !is_attribute || path.contains(' ') || body[start..].starts_with("<<") {
            return None;
        }
        let (first, rest) = old_style_value(&body[start..], line.span)?;
        let (values, rest) = match rest.trim_start().strip_prefix("=>") {
            Some(rest) => {
                old_style_value(rest.trim_start(), line.span).map(|(new, rest)| (PerSide::new(first, new), rest))?
            }
            None if self.change.action == PlanAction::Create && !path.is_empty() => {
                (PerSide::new(Node::null(line.span), first), rest)
            }
            None => return None,
        };
        // With no name, only the value can say that it is a policy.
        let is_named = !path.is_empty() || values.iter().any(|value| value.mentions("Statement"));
        (is_named && REMARKS.contains(&rest.trim())).then_some((path, values))
    }
}

/// `.path: was cty.StringVal("old"), but now cty.StringVal("new")`
fn logged_values<'a>(line: &'a PlanLine) -> Option<(&'a str, PerSide<Node>)> {
    let body = line.body();
    let (head, _) = body.split_once("was cty.").or_else(|| body.split_once("was null"))?;
    let (old, new) = body[head.len() + "was ".len()..].rsplit_once(", but now ")?;
    let path = head.trim_end_matches([':', ' ']).rsplit(' ').next().and_then(|path| path.strip_prefix('.'));
    Some((path.unwrap_or_default(), PerSide::new(old, new).map(|value| cty_value(value, line.span))))
}

/// Whether the line starts "Provider produced inconsistent final plan" or "inconsistent result after apply".
pub fn starts_error(body: &str) -> bool {
    body.contains("When expanding the plan") || body.contains("When applying changes")
}

/// `new value for .path: planned set element … does not correlate`, and the other errors that do not quote both values.
fn unquoted_values<'a>(line: &'a PlanLine) -> Option<(&'a str, PerSide<Node>)> {
    let body = Some(line.body()).filter(|body| starts_error(body))?;
    let (_, path) = body.split_once("new value for .").or_else(|| body.split_once("new value: ."))?;
    let (attribute, rest) = path.split_at(path.find([':', '.', '[', ' '])?);
    let value = |which| match () {
        () if rest.contains("for sensitive attribute") => {
            Unknown::withheld(Origin::Sensitive, line.span, which, Shape::Any)
        }
        () => Unknown::call(which, [], Shape::Any).labelled(which),
    };
    Some((attribute, PerSide::new("the planned value", "the new value").map(|which| value(which).at(line.span))))
}

fn old_style_value(rest: &str, span: Span) -> Option<(Node, &str)> {
    if rest.starts_with('"') {
        let (content, length) = unquote(rest)?;
        return Some((Node::text(content, span), &rest[length..]));
    }
    let (word, rest) = rest.strip_prefix('<')?.split_once('>')?;
    let origin = if word == "sensitive" { Origin::Sensitive } else { Origin::AfterApply };
    Some((Unknown::withheld(origin, span, &rest.len().to_string(), Shape::Any).at(span), rest))
}

fn heading(line: &PlanLine) -> Option<ResourceChange> {
    let body = line.body();
    let between = |start: &str, end: &str| Some(body.split_once(start)?.1.split_once(end)?.0);
    if let Some(address) = between("unexpected new value for ", " during refresh") {
        return Some(ResourceChange { drift: true, ..ResourceChange::of(address) });
    }
    let logged = between("When applying changes to ", ",")
        .or_else(|| between("When expanding the plan for ", " to include"))
        .or_else(|| between("unexpected new value for ", ","))
        .or_else(|| between("invalid plan for ", ","));
    if let Some(address) = logged {
        return Some(ResourceChange::of(address));
    }
    let remarks = [" (new resource required)", " (tainted)", " (deposed)"];
    let address = remarks.iter().fold(body, |rest, remark| rest.strip_suffix(remark).unwrap_or(rest));
    // Terraform 0.11 may write an instance's index after a dot.
    let type_name =
        type_in(address.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('.').unwrap_or(address));
    let is_type =
        type_name.contains('_') && type_name.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'_');
    let action = line.sign.action().filter(|_| is_type && !address.contains([' ', '"', ':']))?;
    Some(ResourceChange { action, type_name, is_data: action == PlanAction::Read, ..ResourceChange::of(address) })
}

fn cty_value(source: &str, span: Span) -> Node {
    if source.starts_with("null") || source.starts_with("cty.NullVal") {
        return Node::null(span);
    }
    match source.strip_prefix("cty.StringVal(").and_then(unquote) {
        Some((content, _)) => Node::text(content, span),
        None => {
            let written = source.replace("\\\"", "\"");
            let written = written.trim_end_matches('.');
            Unknown::call("cty", [Node::text(written, span)], Shape::Any).labelled(written).at(span)
        }
    }
}
