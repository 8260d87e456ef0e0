//! CloudFormation's functions. `!Ref B`, `{"Ref": "B"}` and `!Sub ${B}` all become one unknown, which depends on what
//! the template says of `B`.

use policy_diff_inventory::policy::is_statement;
use policy_diff_inventory::template::as_call;
use policy_diff_source::limits::{Expansion, MAX_NESTING, too_deep};
use policy_diff_source::{Concatenation, Guard, Member, Node, Origin, Parsed, Shape, Span, Unknown, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::edits::Edits;
use super::names::{is_loop, resource_in};

pub type Definitions<'a> = FxHashMap<&'a str, &'a Node>;

pub struct Intrinsics<'a> {
    pub(super) template: &'a Node,
    pub(super) resource_entries: &'a [Member],
    pub(super) parameters: Definitions<'a>,
    pub(super) conditions: Definitions<'a>,
    pub(super) resources: Definitions<'a>,
    pub(super) loop_variables: FxHashSet<&'a str>,
    /// An entry is `None` while it is being worked out.
    pub(super) known: FxHashMap<Memo, Option<Unknown>>,
    pub(super) edits: Edits<'a>,
    pub(super) expansion: Expansion,
    pub(super) depth: usize,
}

/// The key of a cached value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Memo {
    /// A resource's logical id, and the attribute's name.
    Attribute(String, String),
    Condition(String),
    /// A loop or an included file, by its section and its key.
    Generator(&'static str, String),
    Template,
}

impl<'a> Intrinsics<'a> {
    pub fn new(template: &'a Node, resources: &'a [Member], bytes: usize) -> Self {
        let section = |name| template.get(name).map(Node::by_key).unwrap_or_default();
        let mut loop_variables = FxHashSet::default();
        template.for_each(&mut |node| {
            let loops = node.members().iter().filter(|member| is_loop(member));
            loop_variables.extend(loops.filter_map(|each| each.node.items().first()?.as_str()));
        });
        Self {
            template,
            resource_entries: resources,
            parameters: section("Parameters"),
            conditions: section("Conditions"),
            resources: resources.iter().map(|entry| (entry.name(), &entry.node)).collect(),
            loop_variables,
            known: FxHashMap::default(),
            edits: Edits::default(),
            expansion: Expansion::for_input(bytes),
            depth: 0,
        }
    }

    /// `None` is `AWS::NoValue`, which removes the member or item that holds it.
    pub fn resolve(&mut self, node: &Node) -> Parsed<Option<Node>> {
        // References are resolved recursively, so the depths of several values add up.
        if self.depth > 2 * MAX_NESTING {
            return Err(too_deep(node.span));
        }
        self.depth += 1;
        let resolved = match (&node.value, node.members()) {
            (_, [call]) if call.name() == "Ref" && call.node.as_str() == Some("AWS::NoValue") => Ok(None),
            (_, [call]) if let ("Fn::If", [condition, yes, no]) = (call.name(), call.node.items()) => {
                self.choice(condition, [yes, no], node.span)
            }
            _ if let Some(call) = as_call(node) => self.call(call, node.span).map(Some),
            (Value::Object(members), _) => self.members(members, node.span).map(Some),
            (Value::List(items), _) => self.items(items, node.span).map(Some),
            _ => self.with_dynamic_references(node).map(Some),
        };
        self.depth -= 1;
        resolved
    }

    /// The value of a member, which may be a loop or an included file that stands among others.
    pub fn resolve_member(&mut self, member: &Member) -> Parsed<Option<Node>> {
        match member.name() {
            "Fn::Transform" => self.call(member, member.node.span).map(Some),
            _ if is_loop(member) => self.resolve_loop(&member.node).map(Some),
            _ => self.resolve(&member.node),
        }
    }

    /// The loop's own items, and then the conditions that it names.
    fn resolve_loop(&mut self, written: &Node) -> Parsed<Node> {
        let mut names = Vec::new();
        written.for_each(&mut |node| names.extend(node.get("Condition").filter(|_| !is_statement(node))));
        let mut items = self.resolve(written)?.map(|resolved| resolved.items().to_vec()).unwrap_or_default();
        for name in names {
            items.push(self.condition(name)?.at(name.span));
        }
        Ok(Node::list(items, written.span))
    }

    fn members(&mut self, members: &[Member], span: Span) -> Parsed<Node> {
        let mut resolved = Vec::with_capacity(members.len());
        for member in members {
            resolved.extend(self.resolve_member(member)?.map(|node| Member { key: member.key.clone(), node }));
        }
        Ok(Node::object(resolved, span))
    }

    fn items(&mut self, items: &[Node], span: Span) -> Parsed<Node> {
        let mut resolved = Vec::with_capacity(items.len());
        for item in items {
            resolved.extend(self.resolve(item)?);
        }
        Ok(Node::list(resolved, span))
    }

    fn choice(&mut self, name: &Node, branches: [&Node; 2], span: Span) -> Parsed<Option<Node>> {
        let (yes, no) = (self.resolve(branches[0])?, self.resolve(branches[1])?);
        if yes == no {
            return Ok(yes);
        }
        let guard = self.condition(name)?;
        let [yes, no] = [yes, no].map(|branch| branch.unwrap_or(Node::null(span)));
        let chosen = choice(&guard, yes, no, span);
        self.expansion.pay_for(&chosen)?;
        Ok(Some(chosen).filter(|chosen| !chosen.is_null()))
    }

    fn call(&mut self, call: &Member, span: Span) -> Parsed<Node> {
        let function = call.name().trim_start_matches("Fn::");
        // A dynamic reference is looked for only once the pattern is filled in.
        let argument = match (function, call.node.items()) {
            ("Sub", [pattern, values @ ..]) if let Some(pattern) = pattern.as_str() => {
                let values = values.first().map_or(Ok(None), |values| self.resolve(values))?;
                return self.substitute(pattern, &values.as_ref().map(Node::by_key).unwrap_or_default(), span);
            }
            _ if is_loop(call) => self.resolve_loop(&call.node)?,
            _ => self.resolve(&call.node)?.unwrap_or(Node::null(span)),
        };
        self.applied(function, &argument, span)
    }

    fn applied(&mut self, function: &str, argument: &Node, span: Span) -> Parsed<Node> {
        let result = match self.evaluate(function, argument, span)? {
            Some(result) => result,
            None => {
                let is_scalar =
                    matches!(function, "Ref" | "GetAtt" | "Sub" | "Join" | "Select" | "ImportValue" | "Base64");
                let dependencies = match (function, argument.items()) {
                    ("FindInMap", keys) => self.mappings_within(keys, span)?,
                    ("Ref", [name]) | ("GetAtt", [name, _]) => self.values_named(name)?,
                    ("GetAtt", [path]) => self.values_named(&resource_in(path))?,
                    // An include or a pattern that arrives at deployment may refer to anything.
                    ("Transform" | "Sub", _) => vec![self.whole_template(span)?],
                    _ => Vec::new(),
                };
                let shape = if is_scalar { Shape::Scalar } else { Shape::Items };
                Unknown::call_depending_on(function, argument.items().iter().cloned(), dependencies, shape).at(span)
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
                Some(self.with_dynamic_references(&text.finish(span))?)
            }
            ("Split", [separator, whole]) if let Some(list) = joined_by(separator, whole) => {
                let parts: Vec<_> = list.items().iter().map(|item| split(separator, item)).collect();
                Some(Node::list(
                    parts
                        .iter()
                        .flat_map(|part| if part.is_list() { part.items() } else { std::slice::from_ref(part) })
                        .cloned(),
                    span,
                ))
            }
            // Apply the function to each branch, so that a known branch stays known.
            ("Split" | "Join" | "Select", [first, last])
                if let Some((guard, yes, no)) = last.as_choice()
                    && (yes.is_known() || no.is_known())
                    && [yes, no].iter().all(|branch| !branch.is_null() && branch.as_choice().is_none()) =>
            {
                let mut of =
                    |branch: &Node| self.applied(function, &Node::list([first.clone(), branch.clone()], span), span);
                Some(choice(guard, of(yes)?, of(no)?, span))
            }
            ("Split", [separator, whole]) => {
                separator.as_str().filter(|s| !s.is_empty()).zip(whole.as_str()).map(|(separator, text)| {
                    Node::list(text.split(separator).map(|piece| Node::text(piece, whole.span)), span)
                })
            }
            ("Select", [index, items]) if is_closed(items) => {
                index.as_scalar().and_then(|index| items.items().get(index.parse::<usize>().ok()?)).cloned()
            }
            ("FindInMap", arguments) => self.find_in_map(arguments, span)?,
            ("ToJsonString", _) => Some(argument.clone()),
            _ => None,
        })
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
        self.with_dynamic_references(&text.finish(span))
    }

    /// `{{resolve:ssm:name}}` is filled in when the stack is deployed.
    fn with_dynamic_references(&mut self, text: &Node) -> Parsed<Node> {
        const OPENING: &str = "{{resolve:";
        let Some(mut rest) = text.as_str().filter(|known| known.contains(OPENING)) else {
            return Ok(if text.mentions(OPENING) { self.stored(text.clone())?.at(text.span) } else { text.clone() });
        };
        let mut out = Concatenation::default();
        while let Some((before, (name, after))) =
            rest.split_once(OPENING).and_then(|(a, b)| Some((a, b.split_once("}}")?)))
        {
            out.push_str(before);
            out.push_unknown(self.stored(Node::text(name, text.span))?);
            rest = after;
        }
        out.push_str(rest);
        Ok(out.finish(text.span))
    }
}

pub(super) fn choice(guard: &Guard, yes: Node, no: Node, span: Span) -> Node {
    // Either branch may be a list, or nothing, and then the result stands for any number of items.
    let shape = if is_scalar(&yes) && is_scalar(&no) { Shape::Scalar } else { Shape::Items };
    match Guard::always().settles(guard) {
        Some(holds) => {
            if holds {
                yes
            } else {
                no
            }
        }
        None => Unknown::choice(guard, yes, no, shape).at(span),
    }
}

/// The list that was joined with this separator to make the text.
fn joined_by<'n>(separator: &Node, text: &'n Node) -> Option<&'n Node> {
    let call = text.as_unknown()?;
    match (call.origin(), call.operands()) {
        (Origin::Call(function), [own, list])
            if &**function == "Join" && own == separator && separator.as_str() == Some(",") =>
        {
            Some(list)
        }
        _ => None,
    }
}

/// The result of one item when its list is joined and split again, as templates do to concatenate two lists.
fn split(separator: &Node, item: &Node) -> Node {
    match (item.as_choice(), joined_by(separator, item)) {
        (Some((guard, yes, no)), _) => {
            Unknown::choice(guard, split(separator, yes), split(separator, no), Shape::Items).at(item.span)
        }
        (_, Some(list)) if !list.is_list() => list.clone(),
        _ if let Some(text) = item.as_str().filter(|text| text.contains(',')) => {
            Node::list(text.split(',').map(|piece| Node::text(piece, item.span)), item.span)
        }
        _ if item.is_null()
            || item.is_unknown_by(&Origin::Failure)
            || (item.is_known() && !item.mentions(",") && !item.is_list()) =>
        {
            item.clone()
        }
        _ => Unknown::call("Split", [separator.clone(), item.clone()], Shape::Items).at(item.span),
    }
}

fn is_scalar(node: &Node) -> bool {
    node.as_unknown()
        .map_or(!node.is_list() && !node.is_object() && !node.is_unset(), |unknown| unknown.shape() == Shape::Scalar)
}
