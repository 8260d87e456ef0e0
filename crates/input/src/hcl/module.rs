//! The names that Terraform source defines, and the values of its blocks.

use std::rc::Rc;

use crate::value::{Member, Node, Text, Value, has_reference};
use hcl_edit::Span;
use hcl_edit::expr::Expression;
use hcl_edit::structure::{Block, Body, Structure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::eval::select;
use super::functions;
use crate::fault::{Parsed, fault, repeated};
use crate::limits::Budget;
use crate::policy::guard;
use crate::policy_document;
use crate::secrets::Secrets;
use crate::tree::{
    as_piece, describe, items_of, list, member, object, text, to_json, unknown, unknown_list, whole_reference,
    with_member,
};

/// Terraform's own arguments, which say nothing about the resource's attributes.
const META_ARGUMENTS: [&str; 7] =
    ["count", "for_each", "depends_on", "provider", "providers", "lifecycle", "provisioner"];

#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Local(&'a Expression),
    Variable(&'a Body),
    /// A resource, a data source or a module call.
    Block(&'a Block),
}

/// Everything that has an address, in the order written.
#[derive(Default)]
pub struct Module<'a> {
    pub addresses: Vec<String>,
    pub definitions: FxHashMap<String, (Definition<'a>, usize)>,
}

impl<'a> Module<'a> {
    pub fn of(body: &'a Body) -> Parsed<Self> {
        let mut module = Self::default();
        for block in body.blocks() {
            let labels: Vec<_> = block.labels.iter().map(|label| label.as_str()).collect();
            match (block.ident.as_str(), &labels[..]) {
                ("locals", _) => {
                    for local in block.body.attributes() {
                        module.define(
                            format!("local.{}", local.key.as_str()),
                            Definition::Local(&local.value),
                            start(local),
                        )?;
                    }
                }
                ("variable", [name]) => {
                    module.define(format!("var.{name}"), Definition::Variable(&block.body), start(block))?
                }
                ("resource", [_, _]) => module.define(labels.join("."), Definition::Block(block), start(block))?,
                (mode @ "data", [_, _]) | (mode @ "module", [_]) => {
                    module.define(format!("{mode}.{}", labels.join(".")), Definition::Block(block), start(block))?;
                }
                _ => {}
            }
        }
        Ok(module)
    }

    fn define(&mut self, address: String, definition: Definition<'a>, at: usize) -> Parsed<()> {
        if let Some((_, first)) = self.definitions.insert(address.clone(), (definition, at)) {
            return Err(repeated("address", &address, first, at));
        }
        self.addresses.push(address);
        Ok(())
    }

    fn default_of(&self, variable: &str) -> Option<Option<&'a Expression>> {
        let (Definition::Variable(body), _) = self.definitions.get(variable)? else { return None };
        Some(argument(body, "default"))
    }
}

pub fn start(node: &impl Span) -> usize {
    node.span().map_or(0, |span| span.start)
}

pub fn argument<'a>(body: &'a Body, key: &str) -> Option<&'a Expression> {
    body.get_attribute(key).map(|attribute| &attribute.value)
}

pub struct Evaluator<'a> {
    module: &'a Module<'a>,
    /// The other side, when it is source too.
    other: Option<&'a Module<'a>>,
    pub budget: Budget,
    pub depth: usize,
    pub scope: Vec<(String, Node)>,
    /// Each value that has been worked out, by name. `None` while it is being worked out.
    known: FxHashMap<String, Option<Rc<Node>>>,
    /// What `jsonencode` was given, so that its parts keep their places.
    encoded: FxHashMap<Text, Node>,
    /// Where the lists stand that are sets.
    pub sets: FxHashSet<usize>,
    pub defaults_used: Vec<String>,
    pub reads_files: bool,
    pub secrets: Secrets,
    /// Each local that is used, with the key that is taken from it, or none where all of it is.
    local_uses: FxHashSet<(String, Option<String>)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(module: &'a Module<'a>, other: Option<&'a Module<'a>>, budget: Budget) -> Self {
        Self {
            module,
            other,
            budget,
            depth: 0,
            scope: Vec::new(),
            known: FxHashMap::default(),
            encoded: FxHashMap::default(),
            sets: FxHashSet::default(),
            defaults_used: Vec::new(),
            reads_files: false,
            secrets: Secrets::default(),
            local_uses: FxHashSet::default(),
        }
    }

    pub fn is_used(&self, address: &str) -> bool {
        if address.starts_with("local.") { self.uses_local(address, None) } else { self.known.contains_key(address) }
    }

    pub fn uses_local(&self, address: &str, key: Option<&str>) -> bool {
        self.local_uses.contains(&(address.to_owned(), key.map(str::to_owned)))
    }

    /// The provider's configuration decides which account a resource is in.
    pub fn changed_provider(&self, address: &str, block: &Block) -> Option<String> {
        let (Definition::Block(twin), _) = self.other?.definitions.get(address)? else { return None };
        let [own, theirs] = [block, twin].map(|block| {
            let named = ["provider", "providers"].into_iter().find_map(|key| argument(&block.body, key));
            named.map_or("the default".to_owned(), |name| name.to_string().split_whitespace().collect())
        });
        (own != theirs).then_some(own)
    }

    pub fn encode(&mut self, value: Node, at: usize) -> Node {
        let json: Text = to_json(&value).into();
        if matches!(value.value, Value::Object(_)) {
            self.encoded.insert(json.clone(), value);
        }
        text(json, at)
    }

    /// The value of a dotted name, and how many of its steps that took.
    pub fn named(&mut self, steps: &[&str], at: usize) -> Parsed<(Rc<Node>, usize)> {
        if let Some((_, value)) = self.scope.iter().rfind(|(name, _)| name == steps[0]) {
            self.budget.pay_for(value)?;
            return Ok((Rc::new(value.clone()), 1));
        }
        let used = steps.len().min(if steps[0] == "data" { 3 } else { 2 });
        let address = steps[..used].join(".");
        let value = match self.module.definitions.get(&address).map(|found| found.0) {
            Some(Definition::Local(expression)) => {
                let key = steps.get(used).filter(|_| matches!(expression, Expression::Object(_)));
                self.local_uses.insert((address.clone(), key.map(|key| (*key).to_owned())));
                self.once(&address, at, |this| this.evaluate(expression))?
            }
            Some(Definition::Variable(body)) => self.once(&address, at, |this| this.variable(&address, body, at))?,
            _ => Rc::new(unknown(&address, at)),
        };
        Ok((value, used))
    }

    fn once(&mut self, name: &str, at: usize, work: impl FnOnce(&mut Self) -> Parsed<Node>) -> Parsed<Rc<Node>> {
        match self.known.get(name) {
            Some(Some(value)) => return Ok(value.clone()),
            Some(None) => return Err(fault(at, format!("{name} is defined in terms of itself."))),
            None => self.known.insert(name.to_owned(), None),
        };
        let scope = std::mem::take(&mut self.scope);
        let value = Rc::new(self.nested(at, work)?);
        self.scope = scope;
        self.budget.pay_for(&value)?;
        self.known.insert(name.to_owned(), Some(value.clone()));
        Ok(value)
    }

    /// Between two sources, a default that stays the same is not used: the verdict then holds for any value.
    fn variable(&mut self, address: &str, body: &Body, at: usize) -> Parsed<Node> {
        let kind = match argument(body, "type") {
            Some(Expression::FuncCall(call)) => call.name.name.as_str(),
            _ => "",
        };
        let default = argument(body, "default");
        let is_list = matches!(kind, "list" | "set") || matches!(default, Some(Expression::Array(_)));
        let stand_in = if is_list { unknown_list(address, at) } else { unknown(address, at) };
        let Some(default) = default.filter(|_| !is_sensitive(body)) else { return Ok(stand_in) };
        let mut value = self.evaluate(default)?;
        match self.other.map(|other| other.default_of(address)) {
            Some(Some(Some(theirs))) if self.evaluate(theirs).is_ok_and(|theirs| theirs != value) => {}
            Some(_) => return Ok(stand_in),
            None => {}
        }
        if kind == "set" {
            value =
                functions::call("toset", std::slice::from_ref(&value), value.at, &mut self.budget)?.unwrap_or(value);
            self.sets.insert(value.at);
        }
        self.defaults_used.push(address.to_owned());
        Ok(value)
    }

    /// One attribute or item of a value.
    pub fn step(&mut self, value: &Node, key: &Node) -> Parsed<Node> {
        if let Some(selected) = select(value, key) {
            return Ok(selected.clone());
        }
        let (base, at) = (describe(value), key.at);
        let is_name =
            |name: &&str| !has_reference(name) && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        let Some(name) = key.as_str().filter(is_name) else {
            return Ok(unknown(&format!("{base}[{}]", describe(key)), at));
        };
        let address = whole_reference(value).map(|name| name.strip_suffix("[0]").unwrap_or(name)).unwrap_or_default();
        let Some(&(Definition::Block(block), _)) = self.module.definitions.get(address) else {
            return Ok(unknown(&format!("{base}.{name}"), at));
        };
        self.budget.spend_search(block.body.len(), at)?;
        let resource_type = block.labels.first().map_or("", |label| label.as_str());
        let name = match (resource_type, name) {
            ("aws_iam_role" | "aws_iam_user" | "aws_iam_group", "id") => "name",
            ("aws_s3_bucket", "id") => "bucket",
            _ => name,
        };
        let has_many = block.body.has_attribute("for_each") || (block.body.has_attribute("count") && base == address);
        let first = || vec![("count", object(vec![member("index", Node::new(Value::Number("0".into()), at))], at))];
        if resource_type == policy_document::TYPE && name.ends_with("json") && !has_many {
            let document = self.once(address, at, |this| this.with(first(), |this| this.policy_document(block)))?;
            return Ok(self.encode(Rc::unwrap_or_clone(document), at));
        }
        match argument(&block.body, name).filter(|_| !has_many && block.ident.as_str() == "resource") {
            Some(set) => self
                .once(&format!("{address}.{name}"), at, |this| this.with(first(), |this| this.evaluate(set)))
                .map(Rc::unwrap_or_clone),
            None => Ok(unknown(&format!("{base}.{name}"), at)),
        }
    }

    fn policy_document(&mut self, block: &Block) -> Parsed<Node> {
        Ok(policy_document::build(&self.attributes(&block.body, start(block))?))
    }

    /// A block's arguments, with the blocks inside it as lists.
    pub fn attributes(&mut self, body: &Body, at: usize) -> Parsed<Node> {
        let mut members: Vec<Member> = Vec::new();
        let mut places = FxHashMap::default();
        for structure in body.iter() {
            let (key, blocks) = match structure {
                Structure::Attribute(attribute) if !META_ARGUMENTS.contains(&attribute.key.as_str()) => {
                    let value = self.evaluate(&attribute.value)?;
                    let node = self.decoded(value)?;
                    members.push(Member { key: attribute.key.as_str().into(), key_at: start(attribute), node });
                    continue;
                }
                Structure::Block(block) => match (block.ident.as_str(), block.labels.first()) {
                    ("dynamic", Some(name)) => {
                        (name.as_str(), self.nested(at, |this| this.dynamic(name.as_str(), block))?)
                    }
                    (name, None) if !META_ARGUMENTS.contains(&name) => {
                        (name, vec![self.nested(at, |this| this.attributes(&block.body, start(block)))?])
                    }
                    _ => continue,
                },
                Structure::Attribute(_) => continue,
            };
            let place = *places.entry(key).or_insert(members.len());
            match members.get_mut(place).map(|member| &mut member.node.value) {
                Some(Value::List(earlier)) => earlier.extend(blocks),
                _ => members.push(member(key, list(blocks, start(structure)))),
            }
        }
        Ok(object(members, at))
    }

    /// Gives back the object that a string was encoded from.
    pub fn decoded(&mut self, value: Node) -> Parsed<Node> {
        match value.as_str().and_then(|json| self.encoded.get(json)) {
            Some(source) => self.budget.pay_for(source).map(|()| source.clone()),
            None => Ok(value),
        }
    }

    fn dynamic(&mut self, name: &str, block: &Block) -> Parsed<Vec<Node>> {
        let at = start(block);
        let (Some(each), Some(content)) = (argument(&block.body, "for_each"), block.body.get_blocks("content").next())
        else {
            return Err(fault(at, "This dynamic block lacks its for_each or its content."));
        };
        let iterator = match argument(&block.body, "iterator") {
            Some(Expression::Variable(iterator)) => iterator.as_str(),
            _ => name,
        };
        let collection = self.evaluate(each)?;
        let (turns, over) = self.turns(&collection);
        let mut blocks = Vec::new();
        for (key, value) in turns {
            let made =
                self.with(vec![(iterator, turn(key, value))], |this| this.attributes(&content.body, start(content)))?;
            self.budget.pay_for(&made)?;
            blocks.push(match &over {
                Some(over) if name == "statement" => with_guard(made, guard(&format!("for each of {over}"), at)),
                Some(over) => unknown(&format!("{name} {} for each of {over}", describe(&made)), at),
                None => made,
            });
        }
        Ok(blocks)
    }
}

fn with_guard(statement: Node, guard: Node) -> Node {
    let at = guard.at;
    let tests = [items_of(statement.get("condition")), &[guard]].concat();
    with_member(statement, "condition", list(tests, at))
}

/// The value of `each`, or of a dynamic block's iterator.
pub fn turn(key: Node, value: Node) -> Node {
    let at = value.at;
    object(vec![member("key", key), member("value", value)], at)
}

pub fn is_sensitive(variable: &Body) -> bool {
    matches!(argument(variable, "sensitive"), Some(Expression::Bool(value)) if *value.value())
}

/// How an instance's key is written in its address.
pub fn key_in_address(key: &Node) -> String {
    format!("[{}]", if has_reference(&as_piece(key)) { describe(key) } else { to_json(key) })
}
