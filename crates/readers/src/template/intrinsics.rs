//! CloudFormation's functions. `!Ref B`, `{"Ref": "B"}` and `!Sub ${B}` all become one unknown, which depends on what
//! the template says of `B`.

use policy_diff_inventory::policy::is_statement;
use policy_diff_inventory::types::{decides, naming_argument};
use policy_diff_source::limits::{Expansion, MAX_NESTING, too_deep};
use policy_diff_source::{Concatenation, Member, Node, Origin, Parsed, Shape, Span, Unknown, Value};
use rustc_hash::FxHashMap;

type Definitions<'a> = FxHashMap<&'a str, &'a Node>;

pub struct Intrinsics<'a> {
    parameters: Definitions<'a>,
    conditions: Definitions<'a>,
    resources: Definitions<'a>,
    mappings: Option<&'a Node>,
    /// By name and attribute, or by a condition's name alone. `None` while it is being worked out.
    known: FxHashMap<(String, Option<String>), Option<Unknown>>,
    expansion: Expansion,
    depth: usize,
}

impl<'a> Intrinsics<'a> {
    pub fn new(template: &'a Node, resources: &'a [Member], bytes: usize) -> Self {
        let section = |name| template.get(name).map(Node::by_key).unwrap_or_default();
        Self {
            parameters: section("Parameters"),
            conditions: section("Conditions"),
            resources: resources.iter().map(|entry| (entry.name(), &entry.node)).collect(),
            mappings: template.get("Mappings"),
            known: FxHashMap::default(),
            expansion: Expansion::for_input(bytes),
            depth: 0,
        }
    }

    /// `None` is `AWS::NoValue`, which removes what holds it.
    pub fn resolve(&mut self, node: &Node) -> Parsed<Option<Node>> {
        // A reference is followed from inside the value that makes it, so the depths of several add up.
        if self.depth > 2 * MAX_NESTING {
            return Err(too_deep(node.span));
        }
        self.depth += 1;
        let resolved = match (&node.value, node.members()) {
            (_, [call]) if call.name() == "Ref" && call.node.as_str() == Some("AWS::NoValue") => Ok(None),
            (_, [call]) if let ("Fn::If", [condition, yes, no]) = (call.name(), call.node.items()) => {
                self.choice(condition, [yes, no], node.span)
            }
            (_, [call]) if call.name() == "Ref" || call.name().starts_with("Fn::") => {
                self.call(call, node.span).map(Some)
            }
            (Value::Object(members), _) => self.members(members, node.span).map(Some),
            (Value::List(items), _) => self.items(items, node.span).map(Some),
            _ => Ok(Some(with_dynamic_references(node))),
        };
        self.depth -= 1;
        resolved
    }

    fn members(&mut self, members: &[Member], span: Span) -> Parsed<Node> {
        let mut resolved = Vec::with_capacity(members.len());
        for member in members {
            resolved.extend(self.resolve(&member.node)?.map(|node| Member { key: member.key.clone(), node }));
        }
        Ok(Node::object(resolved, span))
    }

    fn items(&mut self, items: &[Node], span: Span) -> Parsed<Node> {
        let mut resolved = Vec::with_capacity(items.len());
        for item in items {
            match self.resolve(item)? {
                Some(value) if item.has("Fn::If") && value.items().iter().all(is_guarded) => {
                    resolved.extend_from_slice(value.items())
                }
                value => resolved.extend(value),
            }
        }
        Ok(Node::list(resolved, span))
    }

    fn choice(&mut self, name: &Node, branches: [&Node; 2], span: Span) -> Parsed<Option<Node>> {
        let (yes, no) = (self.resolve(branches[0])?, self.resolve(branches[1])?);
        if yes == no {
            return Ok(yes);
        }
        let condition = self.condition(name)?.at(name.span);
        if [&yes, &no].into_iter().flatten().flat_map(Node::items).all(can_be_guarded) {
            let mut statements = Vec::new();
            for (branch, how) in [(yes, "if"), (no, "unless")] {
                let guard = Member::rest(&Unknown::guard(how, condition.clone()), name.span);
                for statement in branch.iter().flat_map(Node::items) {
                    self.expansion.pay_for(statement)?;
                    let tests = statement.members_at("Condition").iter().cloned().chain([guard.clone()]);
                    statements.push(statement.with_member("Condition", Node::object(tests, statement.span)));
                }
            }
            return Ok(Some(Node::list(statements, span)));
        }
        // Either branch may be a list, or nothing, and then the result stands for any number of items.
        let is_scalar = |branch: &Option<Node>| branch.as_ref().is_some_and(is_scalar);
        let shape = if is_scalar(&yes) && is_scalar(&no) { Shape::Scalar } else { Shape::Items };
        let [yes, no] = [yes, no].map(|branch| branch.unwrap_or(Node::null(span)));
        let choice = Unknown::choice(condition, yes, no, shape).at(span);
        self.expansion.pay_for(&choice)?;
        Ok(Some(choice))
    }

    fn call(&mut self, call: &Member, span: Span) -> Parsed<Node> {
        let function = call.name().trim_start_matches("Fn::");
        // A dynamic reference is looked for only once the pattern is filled in.
        let argument = match (function, call.node.items()) {
            ("Sub", [pattern, values @ ..]) if let Some(pattern) = pattern.as_str() => {
                let values = values.first().map_or(Ok(None), |values| self.resolve(values))?;
                return self.substitute(pattern, &values.as_ref().map(Node::by_key).unwrap_or_default(), span);
            }
            _ => self.resolve(&call.node)?.unwrap_or(Node::null(span)),
        };
        let result = match self.evaluate(function, &argument, span)? {
            Some(result) => result,
            None => {
                let is_scalar =
                    matches!(function, "Ref" | "GetAtt" | "Sub" | "Join" | "Select" | "ImportValue" | "Base64");
                let tables = if function == "FindInMap" { self.mappings_within(argument.items())? } else { None };
                let shape = if is_scalar { Shape::Scalar } else { Shape::Items };
                Unknown::call_depending_on(function, argument.items().iter().cloned(), tables, shape).at(span)
            }
        };
        self.expansion.pay_for(&result)?;
        Ok(result)
    }

    /// `None` when the argument is not known well enough.
    fn evaluate(&mut self, function: &str, argument: &Node, span: Span) -> Parsed<Option<Node>> {
        let is_closed = |list: &Node| {
            list.is_list()
                && list
                    .items()
                    .iter()
                    .all(|item| item.as_unknown().is_none_or(|unknown| unknown.shape() == Shape::Scalar))
        };
        Ok(match (function, argument.items()) {
            ("Ref" | "GetAtt", steps)
                if let Some(steps) = steps.iter().map(Node::as_str).collect::<Option<Vec<_>>>() =>
            {
                Some(self.named(&steps.join("."), span)?)
            }
            ("Join", [separator, items]) if is_closed(items) => {
                self.expansion.spend_text(separator.shown().len().saturating_mul(items.items().len()), span)?;
                let mut text = Concatenation::default();
                for (index, item) in items.items().iter().enumerate() {
                    (index > 0).then_some(separator).into_iter().chain([item]).for_each(|piece| text.push(piece));
                }
                Some(with_dynamic_references(&text.finish(span)))
            }
            ("Split", [separator, whole]) => {
                separator.as_str().filter(|s| !s.is_empty()).zip(whole.as_str()).map(|(separator, whole)| {
                    Node::list(whole.split(separator).map(|piece| Node::text(piece, span)), span)
                })
            }
            ("Select", [index, items]) if is_closed(items) => {
                index.as_scalar().and_then(|index| items.items().get(index.parse::<usize>().ok()?)).cloned()
            }
            ("FindInMap", [map, outer, inner, ..])
                if let [Some(map), Some(outer), Some(inner)] = [map, outer, inner].map(Node::as_scalar) =>
            {
                self.mappings
                    .and_then(|mappings| mappings.at_path(&[map, outer, inner]))
                    .filter(|value| value.is_known() && !value.is_object())
                    .cloned()
            }
            ("ToJsonString", _) => Some(argument.clone()),
            _ => None,
        })
    }

    /// All that a look-up with these keys could find.
    fn mappings_within(&mut self, keys: &[Node]) -> Parsed<Option<Node>> {
        fn within(table: &Node, keys: &[Node]) -> Node {
            let (Some((key, rest)), true) = (keys.split_first(), table.is_object()) else { return table.clone() };
            let may_be_found = |entry: &&Member| {
                key.as_scalar().is_none_or(|key| key == entry.name()) || entry.name().starts_with("Fn::")
            };
            let rest_for = |entry: &Member| if entry.name().starts_with("Fn::") { &[] } else { rest };
            let entries = table.members().iter().filter(may_be_found);
            Node::object(
                entries.map(|entry| Member { key: entry.key.clone(), node: within(&entry.node, rest_for(entry)) }),
                table.span,
            )
        }
        let found = self.mappings.map(|mappings| within(mappings, &keys[..keys.len().min(3)]));
        found.iter().try_for_each(|tables| self.expansion.pay_for(tables))?;
        Ok(found)
    }

    fn substitute(&mut self, pattern: &str, values: &FxHashMap<&str, &Node>, span: Span) -> Parsed<Node> {
        let (mut text, mut rest) = (Concatenation::default(), pattern);
        while let Some((before, (name, after))) = rest.split_once("${").and_then(|(a, b)| Some((a, b.split_once('}')?)))
        {
            let piece = match (name.strip_prefix('!'), values.get(name.trim())) {
                (Some(literal), _) => Node::text(format!("${{{literal}}}"), span),
                (None, Some(&value)) => value.clone(),
                (None, None) => self.named(name.trim(), span)?,
            };
            self.expansion.pay_for(&piece)?;
            text.push_str(before);
            text.push(&piece);
            rest = after;
        }
        text.push_str(rest);
        Ok(with_dynamic_references(&text.finish(span)))
    }

    /// A parameter, a resource, or `Resource.Attribute`.
    fn named(&mut self, path: &str, span: Span) -> Parsed<Node> {
        let (name, attribute) = path.split_once('.').unwrap_or((path, ""));
        if let Some(parameter) = self.parameters.get(path) {
            let is_list = parameter.text_at("Type").is_some_and(|type_name| type_name.contains("List"));
            let definition = parameter.retaining(|member| matches!(member.name(), "Type" | "Default"));
            return Ok(Unknown::input(path, [definition], if is_list { Shape::Items } else { Shape::Scalar }).at(span));
        }
        let Some(&resource) = self.resources.get(name) else {
            return Ok(Unknown::input(path, [], Shape::Scalar).at(span));
        };
        let type_name = resource.text_at("Type").unwrap_or_default();
        let properties = resource.get("Properties").cloned().unwrap_or(Node::null(span));
        let is_deciding =
            |property: &Member| property.name().starts_with("Fn::") || decides(type_name, property.name(), attribute);
        let deciding = properties.retaining(is_deciding);
        // CloudFormation makes a name up from the logical id, as it does when a choice gives none.
        let given = naming_argument(type_name).and_then(|key| properties.get(key));
        let is_named = given.is_some_and(|given| !given.any(&mut |node| node.as_str() == Some("AWS::NoValue")));
        let identity = Node::text(if is_named { "" } else { name }, span);
        let unknown =
            self.once((name.to_owned(), Some(attribute.to_owned())), &deciding, Self::resolve, |deciding| {
                Unknown::attribute(name, attribute, [Node::text(type_name, span), identity, deciding], Shape::Scalar)
            })?;
        Ok(unknown.at(span))
    }

    pub fn condition(&mut self, name: &Node) -> Parsed<Unknown> {
        let label = name.shown();
        let Some(&definition) = self.conditions.get(&*label) else {
            return Ok(Unknown::call("Condition", [name.clone()], Shape::Scalar).labelled(&label));
        };
        self.once((label.to_string(), None), definition, Self::resolve_test, |test| {
            Unknown::call_depending_on("Condition", [], [test], Shape::Scalar).labelled(&label)
        })
    }

    /// Only among tests does `Condition` name another.
    fn resolve_test(&mut self, test: &Node) -> Parsed<Option<Node>> {
        match test.members() {
            _ if self.depth > 2 * MAX_NESTING => Err(too_deep(test.span)),
            [only] if matches!(only.name(), "Condition" | "Fn::And" | "Fn::Or" | "Fn::Not") => {
                self.depth += 1;
                let operands = match only.name() {
                    "Condition" => self.condition(&only.node).map(|other| vec![other.at(test.span)]),
                    _ => {
                        only.node.items().iter().filter_map(|operand| self.resolve_test(operand).transpose()).collect()
                    }
                };
                self.depth -= 1;
                Ok(Some(Unknown::call(only.name(), operands?, Shape::Scalar).at(test.span)))
            }
            _ => self.resolve(test),
        }
    }

    /// A definition that leads back to itself counts as it is written.
    fn once(
        &mut self,
        key: (String, Option<String>),
        definition: &Node,
        resolve: fn(&mut Self, &Node) -> Parsed<Option<Node>>,
        make: impl FnOnce(Node) -> Unknown,
    ) -> Parsed<Unknown> {
        match self.known.get(&key) {
            Some(Some(known)) => return Ok(known.clone()),
            Some(None) => return self.expansion.pay_for(definition).map(|()| make(definition.clone())),
            None => self.known.insert(key.clone(), None),
        };
        let resolved = resolve(self, definition)?.unwrap_or(Node::null(definition.span));
        self.expansion.pay_for(&resolved)?;
        let unknown = make(resolved);
        self.known.insert(key, Some(unknown.clone()));
        Ok(unknown)
    }
}

fn is_scalar(node: &Node) -> bool {
    node.as_unknown()
        .map_or(!node.is_list() && !node.is_object() && !node.is_unset(), |unknown| unknown.shape() == Shape::Scalar)
}

fn can_be_guarded(node: &Node) -> bool {
    is_statement(node) && node.get("Condition").is_none_or(Node::is_object)
}

fn is_guarded(statement: &Node) -> bool {
    statement.members_at("Condition").iter().any(|test| test.node.is_unknown_by(&Origin::Guard))
}

/// `{{resolve:ssm:name}}` is filled in when the stack is deployed.
fn with_dynamic_references(text: &Node) -> Node {
    const OPENING: &str = "{{resolve:";
    let resolved = |name: Node| Unknown::call("resolve", [name], Shape::Scalar);
    let Some(mut rest) = text.as_str().filter(|known| known.contains(OPENING)) else {
        return if text.mentions(OPENING) { resolved(text.clone()).at(text.span) } else { text.clone() };
    };
    let mut out = Concatenation::default();
    while let Some((before, (name, after))) = rest.split_once(OPENING).and_then(|(a, b)| Some((a, b.split_once("}}")?)))
    {
        out.push_str(before);
        out.push_unknown(resolved(Node::text(name, text.span)));
        rest = after;
    }
    out.push_str(rest);
    out.finish(text.span)
}
