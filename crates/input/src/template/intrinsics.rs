//! CloudFormation's functions. `!Ref B`, `{"Ref": "B"}` and `!Sub ${B}` all become one reference.

use crate::value::{Member, Node, Value, has_reference};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::fault::Parsed;
use crate::limits::Budget;
use crate::policy::{guard, is_guarded, is_statement};
use crate::tree::{
    as_opaque, as_piece, by_key, describe, items_of, list, member, members_of, object, text, text_at, unknown,
    unknown_list, whole_reference, with_member,
};

pub struct Intrinsics<'a> {
    list_parameters: FxHashSet<&'a str>,
    budget: Budget,
}

impl<'a> Intrinsics<'a> {
    pub fn new(template: &'a Node, budget: Budget) -> Self {
        let is_list = |parameter: &&Member| text_at(&parameter.node, "Type").is_some_and(|kind| kind.contains("List"));
        let list_parameters = members_of(template.get("Parameters")).iter().filter(is_list).map(|p| &*p.key).collect();
        Self { list_parameters, budget }
    }

    /// `None` is `AWS::NoValue`, which removes what holds it.
    pub fn resolve(&mut self, node: &Node) -> Parsed<Option<Node>> {
        Ok(Some(match &node.value {
            Value::Object(members) => match &members[..] {
                [call] if &*call.key == "Ref" && call.node.as_str() == Some("AWS::NoValue") => return Ok(None),
                [call] if &*call.key == "Fn::If" && call.node.items().len() == 3 => {
                    return self.choice(call.node.items());
                }
                [call] if &*call.key == "Ref" || call.key.starts_with("Fn::") => self.call(call, node.at)?,
                _ => {
                    let mut resolved = Vec::with_capacity(members.len());
                    for member in members {
                        let (key, key_at) = (member.key.clone(), member.key_at);
                        resolved.extend(self.resolve(&member.node)?.map(|node| Member { key, key_at, node }));
                    }
                    object(resolved, node.at)
                }
            },
            Value::List(items) => {
                let mut resolved = Vec::with_capacity(items.len());
                for item in items {
                    let is_choice = item.get("Fn::If").is_some();
                    let is_spliced = |value: &Node| {
                        whole_reference(value).is_some() || (is_choice && value.items().iter().all(is_guarded))
                    };
                    match self.resolve(item)? {
                        Some(value) if is_spliced(&value) => resolved.extend_from_slice(value.items()),
                        value => resolved.extend(value),
                    }
                }
                list(resolved, node.at)
            }
            Value::Text(content) if content.contains("{{resolve:") => text(with_dynamic_references(content), node.at),
            _ => node.clone(),
        }))
    }

    /// Either branch may be a list, or nothing, so the result may stand for any number of items.
    fn choice(&mut self, arguments: &[Node]) -> Parsed<Option<Node>> {
        let (yes, no) = (self.resolve(&arguments[1])?, self.resolve(&arguments[2])?);
        if yes == no {
            return Ok(yes);
        }
        if [&yes, &no].into_iter().flatten().flat_map(Node::items).all(can_be_guarded) {
            let (condition, at) = (as_piece(&arguments[0]), arguments[0].at);
            let mut statements = Vec::new();
            for (branch, word) in [(yes, "if"), (no, "unless")] {
                let test = guard(&format!("{word} {condition}"), at);
                for statement in items_of(branch.as_ref()) {
                    self.budget.pay_for(&test)?;
                    self.budget.pay_for(statement)?;
                    statements.push(with_test(statement.clone(), test.clone()));
                }
            }
            return Ok(Some(list(statements, at)));
        }
        let is_text = [&yes, &no].iter().all(|branch| branch.as_ref().is_some_and(|node| node.as_str().is_some()));
        let [yes, no] = [yes, no].map(|branch| branch.as_ref().map_or_else(|| "nothing".to_owned(), describe));
        let (name, at) = (format!("If({}, {yes}, {no})", as_piece(&arguments[0])), arguments[0].at);
        self.budget.spend_text(name.len(), at)?;
        Ok(Some(if is_text { unknown_text(&name, at) } else { unknown_list(&name, at) }))
    }

    fn call(&mut self, call: &Member, at: usize) -> Parsed<Node> {
        let argument = self.resolve(&call.node)?.unwrap_or(Node::new(Value::Null, at));
        let function = call.key.trim_start_matches("Fn::");
        let is_closed =
            |node: &Node| matches!(&node.value, Value::List(items) if items.iter().all(|i| as_opaque(i).is_none()));
        let plain = |node: &Node| node.as_str().filter(|text| !has_reference(text)).map(str::to_owned);
        let evaluated = match (function, argument.items()) {
            ("Ref", [name]) => plain(name).map(|name| self.named(&name, at)),
            ("GetAtt", steps) => {
                steps.iter().map(plain).collect::<Option<Vec<_>>>().map(|s| unknown_text(&s.join("."), at))
            }
            ("Sub", [pattern, values @ ..]) => match pattern.as_str() {
                Some(pattern) => {
                    Some(text(self.substitute(pattern, values.first().map(by_key).unwrap_or_default(), at)?, at))
                }
                None => None,
            },
            ("Join", [separator, items]) if is_closed(items) => {
                self.budget.spend_text(as_piece(separator).len().saturating_mul(items.items().len()), at)?;
                Some(text(items.items().iter().map(as_piece).collect::<Vec<_>>().join(&*as_piece(separator)), at))
            }
            ("Split", [separator, whole]) => plain(separator)
                .filter(|s| !s.is_empty())
                .zip(plain(whole))
                .map(|(s, whole)| list(whole.split(&s).map(|piece| text(piece, at)).collect(), at)),
            ("Select", [index, items]) if is_closed(items) => {
                as_piece(index).parse::<usize>().ok().and_then(|index| items.items().get(index).cloned())
            }
            ("ToJsonString", _) => Some(argument.clone()),
            _ => None,
        };
        let result = evaluated.unwrap_or_else(|| {
            let name = format!("{function}({})", argument.items().iter().map(describe).collect::<Vec<_>>().join(", "));
            let is_text = matches!(
                function,
                "Ref" | "GetAtt" | "Sub" | "Join" | "Select" | "ImportValue" | "Base64" | "FindInMap"
            );
            if is_text { unknown_text(&name, at) } else { unknown_list(&name, at) }
        });
        self.budget.pay_for(&result)?;
        Ok(result)
    }

    fn named(&self, name: &str, at: usize) -> Node {
        if self.list_parameters.contains(name) { unknown_list(name, at) } else { unknown_text(name, at) }
    }

    fn substitute(&mut self, pattern: &str, values: FxHashMap<&str, &Node>, at: usize) -> Parsed<String> {
        let (mut out, mut rest) = (String::new(), pattern);
        while let Some((before, (name, after))) = rest.split_once("${").and_then(|(a, b)| Some((a, b.split_once('}')?)))
        {
            let piece = match (name.strip_prefix('!'), values.get(name.trim())) {
                (Some(literal), _) => format!("${{{literal}}}").into(),
                (None, Some(value)) => as_piece(value),
                (None, None) => as_piece(&unknown(name.trim(), at)),
            };
            self.budget.spend_text(piece.len(), at)?;
            out.extend([before, &*piece]);
            rest = after;
        }
        Ok(out + rest)
    }
}

fn can_be_guarded(node: &Node) -> bool {
    is_statement(node) && node.get("Condition").is_none_or(|tests| matches!(tests.value, Value::Object(_)))
}

fn with_test(statement: Node, test: Node) -> Node {
    let at = test.at;
    let tests = [members_of(statement.get("Condition")), &[member("", test)]].concat();
    with_member(statement, "Condition", object(tests, at))
}

fn unknown_text(name: &str, at: usize) -> Node {
    text(as_piece(&unknown(name, at)), at)
}

/// `{{resolve:ssm:name}}` is filled in when the stack is deployed.
fn with_dynamic_references(content: &str) -> String {
    let (mut out, mut rest) = (String::new(), content);
    while let Some((before, (name, after))) =
        rest.split_once("{{resolve:").and_then(|(a, b)| Some((a, b.split_once("}}")?)))
    {
        if name.contains("${") {
            break;
        }
        out.extend([before, &*as_piece(&unknown(&format!("resolve:{name}"), 0))]);
        rest = after;
    }
    out + rest
}
