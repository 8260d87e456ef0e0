//! Lines that give an old and a new value: the provider's "was …, but now …", and Terraform 0.11's `"…" => "…"`.

use crate::value::{Member, Node, OpaqueKind, Value};
use policy_diff_report::Side;

use super::text::line::Line;
use super::{Action, Change, hidden_name, type_in};
use crate::json::unquote;
use crate::tree::{list, member, object, opaque, text, unknown};

/// Gathers such lines into one change for each resource that the lines around them name.
pub struct Log {
    side: Side,
    change: Change,
    members: [Vec<Member>; 2],
    changes: Vec<Change>,
}

impl Log {
    pub fn new(side: Side) -> Self {
        Self { side, change: Change::default(), members: Default::default(), changes: Vec::new() }
    }

    /// Returns whether the line was of this kind.
    pub fn accept(&mut self, line: &Line) -> bool {
        if let Some(change) = heading(line) {
            self.close();
            self.change = change;
            return true;
        }
        let Some((path, values)) = self.values(line) else { return false };
        // `arns[0]` and `arns.1234` are items of `arns`.
        let list_name = path.trim_end_matches(|c: char| c.is_ascii_digit() || c == ']').strip_suffix(['[', '.']);
        for (members, value) in self.members.iter_mut().zip(values) {
            match (members.last_mut().filter(|last| Some(&*last.key) == list_name), list_name) {
                (Some(Member { node: Node { value: Value::List(items), .. }, .. }), _) => items.push(value),
                (_, Some(name)) => members.push(member(name, list(vec![value], line.at))),
                _ => members.push(member(if path.is_empty() { "policy" } else { path }, value)),
            }
        }
        true
    }

    pub fn finish(mut self) -> Vec<Change> {
        self.close();
        self.changes
    }

    fn close(&mut self) {
        let mut change = std::mem::take(&mut self.change);
        let [before, after] = std::mem::take(&mut self.members);
        if before.is_empty() && change.action != Action::Destroy {
            return;
        }
        let hidden = member("", opaque(OpaqueKind::Elided, hidden_name(&change.address, self.side), 0));
        let whole = |members: Vec<Member>| object([members, vec![hidden.clone()]].concat(), 0);
        change.attributes = [
            (change.action != Action::Create).then(|| whole(before)),
            (change.action != Action::Destroy).then(|| whole(after)),
        ];
        self.changes.push(change);
    }

    fn values<'a>(&self, line: &'a Line) -> Option<(&'a str, [Node; 2])> {
        let (body, at) = (line.body(), line.at);
        let null = || Node::new(Value::Null, at);
        if let Some((head, rest)) = body.split_once("was cty.").or_else(|| body.split_once("was null")) {
            let (old, new) =
                body[head.len() + "was ".len()..].rsplit_once(", but now ").filter(|_| !rest.is_empty())?;
            let path = head.trim_end_matches([':', ' ']).rsplit(' ').next().and_then(|path| path.strip_prefix('.'));
            return Some((path.unwrap_or_default(), [cty_value(old, at), cty_value(new, at)]));
        }
        let start = body.find(['"', '<'])?;
        let path = body[..start].trim_end();
        let path = path.strip_suffix([':', '=']).map(str::trim_end).or(path.is_empty().then_some(path))?;
        if path.contains(' ') || body[start..].starts_with("<<") {
            return None;
        }
        let (first, rest) = self.old_style_value(&body[start..], at)?;
        match rest.trim_start().strip_prefix("=>") {
            Some(rest) => Some((path, [first, self.old_style_value(rest.trim_start(), at)?.0])),
            None if self.change.action == Action::Create && !path.is_empty() => Some((path, [null(), first])),
            None => None,
        }
    }

    fn old_style_value<'a>(&self, rest: &'a str, at: usize) -> Option<(Node, &'a str)> {
        if rest.starts_with('"') {
            let (content, length) = unquote(rest).ok()?;
            return Some((text(content, at), &rest[length..]));
        }
        let (word, rest) = rest.strip_prefix('<')?.split_once('>')?;
        let kind = if word == "sensitive" { OpaqueKind::Sensitive } else { OpaqueKind::AfterApply };
        Some((opaque(kind, hidden_name(&format!("{word} at {}", at + rest.len()), self.side), at), rest))
    }
}

fn heading(line: &Line) -> Option<Change> {
    let body = line.body();
    let between = |start: &str, end: &str| Some(body.split_once(start)?.1.split_once(end)?.0);
    let about =
        |address: &str| Change { address: address.to_owned(), resource_type: type_in(address), ..Change::default() };
    if let Some(address) = between("unexpected new value for ", " during refresh") {
        return Some(Change { drift: true, ..about(address) });
    }
    let logged = between("When applying changes to ", ",")
        .or_else(|| between("When expanding the plan for ", " to include"))
        .or_else(|| between("unexpected new value for ", ","))
        .or_else(|| between("invalid plan for ", ","));
    if let Some(address) = logged {
        return Some(about(address));
    }
    let remarks = [" (new resource required)", " (tainted)", " (deposed)"];
    let address = remarks.iter().fold(body, |rest, remark| rest.strip_suffix(remark).unwrap_or(rest));
    // Terraform 0.11 may write an instance's index after a dot.
    let resource_type =
        type_in(address.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('.').unwrap_or(address));
    let is_address = !address.contains([' ', '"', ':']) && resource_type.starts_with("aws_");
    let action = line.sign.action().filter(|_| is_address)?;
    Some(Change { action, resource_type, is_data: action == Action::Read, ..about(address) })
}

fn cty_value(source: &str, at: usize) -> Node {
    if source.starts_with("null") || source.starts_with("cty.NullVal") {
        return Node::new(Value::Null, at);
    }
    match source.strip_prefix("cty.StringVal(").filter(|rest| rest.starts_with('"')).map(unquote) {
        Some(Ok((content, _))) => text(content, at),
        _ => unknown(source.replace("\\\"", "\"").trim_end_matches('.'), at),
    }
}
