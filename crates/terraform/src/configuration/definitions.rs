//! The names that a module defines, and the order to evaluate its blocks in.

use policy_diff_inventory::types::MODULE;
use policy_diff_source::limits::Expansion;
use policy_diff_source::{Diagnostic, Parsed, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::hcl::{Block, Body, Expression};
use super::syntax::{SyntaxTree, argument, leading_names};

#[derive(Clone, Copy)]
pub enum Defined<'a> {
    Local(&'a Expression),
    Variable(&'a Body),
    Provider(&'a Block),
    /// A resource, a data source or a module call.
    Block(&'a Block),
}

pub struct NamedDefinition<'a> {
    pub address: String,
    pub defined: Defined<'a>,
    span: Span,
}

#[derive(Default)]
pub struct DefinitionTable<'a> {
    /// In the order written.
    pub all: Vec<NamedDefinition<'a>>,
    pub outputs: Vec<(&'a str, &'a Block)>,
    places: FxHashMap<String, usize>,
    /// The indexes in `all` of the resources of each type.
    managed: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> DefinitionTable<'a> {
    pub fn of(syntax: &'a SyntaxTree) -> Parsed<Self> {
        let mut definitions = Self::default();
        for block in syntax.body.blocks() {
            let labels: Vec<_> = block.labels.iter().map(String::as_str).collect();
            let (address, defined) = match (block.ident.as_str(), &labels[..]) {
                ("locals", []) => {
                    for local in block.body.attributes() {
                        let address = format!("local.{}", local.key.as_str());
                        definitions.add(address, Defined::Local(&local.value), syntax.span(local))?;
                    }
                    continue;
                }
                ("output", [name]) => {
                    definitions.outputs.push((name, block));
                    continue;
                }
                ("variable", [name]) => (format!("var.{name}"), Defined::Variable(&block.body)),
                ("provider", [name]) => match argument(&block.body, "alias").and_then(Expression::as_str) {
                    Some(alias) => (format!("provider.{name}.{alias}"), Defined::Provider(block)),
                    None => (format!("provider.{name}"), Defined::Provider(block)),
                },
                ("resource", [type_name, _]) => {
                    definitions.managed.entry(type_name).or_default().push(definitions.all.len());
                    (address_of(block), Defined::Block(block))
                }
                ("data" | "ephemeral", [_, _]) | ("module", [_]) => (address_of(block), Defined::Block(block)),
                _ => continue,
            };
            definitions.add(address, defined, syntax.span(block))?;
        }
        Ok(definitions)
    }

    fn add(&mut self, address: String, defined: Defined<'a>, span: Span) -> Parsed<()> {
        if let Some(first) = self.places.insert(address.clone(), self.all.len()) {
            return Err(Diagnostic::repeated("address", &address, self.all[first].span, span));
        }
        self.all.push(NamedDefinition { address, defined, span });
        Ok(())
    }

    pub fn get(&self, address: &str) -> Option<Defined<'a>> {
        self.places.get(address).map(|&place| self.all[place].defined)
    }

    /// The indexes of the resources that a data source might find.
    pub fn readable_by(&self, block: &Block) -> &[usize] {
        let is_lookup = matches!(block.ident.as_str(), "data" | "ephemeral");
        self.managed.get(type_of(block)).filter(|_| is_lookup).map_or(&[], Vec::as_slice)
    }

    /// For each definition, the indexes of those that it refers to or might read.
    fn needs(&self, expansion: &mut Expansion) -> Parsed<Vec<Vec<usize>>> {
        let referred = |definition: &NamedDefinition| -> Vec<usize> {
            let addresses = references_in(definition.defined);
            addresses.iter().filter_map(|address| self.places.get(address).copied()).collect()
        };
        let mut needs: Vec<_> = self.all.iter().map(referred).collect();
        let mut users = vec![Vec::new(); needs.len()];
        for (user, needed) in needs.iter().enumerate() {
            needed.iter().for_each(|&place| users[place].push(user));
        }
        for (place, definition) in self.all.iter().enumerate() {
            let Defined::Block(block) = definition.defined else { continue };
            let readable = self.readable_by(block);
            if readable.is_empty() {
                continue;
            }
            // A resource that is made from what the data source finds comes after it.
            let (mut later, mut waiting) = (FxHashSet::default(), vec![place]);
            while let Some(next) = waiting.pop() {
                waiting.extend(users[next].iter().filter(|&&user| later.insert(user)));
            }
            expansion.spend(readable.len() + later.len(), definition.span)?;
            for &managed in readable.iter().filter(|managed| !later.contains(managed)) {
                needs[place].push(managed);
                users[managed].push(place);
            }
        }
        Ok(needs)
    }

    /// Each definition comes after those that it needs, so that a long chain of resources needs no deep stack.
    pub fn in_dependency_order(&self, expansion: &mut Expansion) -> Parsed<Vec<&NamedDefinition<'a>>> {
        let needs = self.needs(expansion)?;
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.all.len()]);
        let mut waiting: Vec<_> = (0..self.all.len()).rev().map(|place| (place, false)).collect();
        while let Some((place, is_ready)) = waiting.pop() {
            if is_ready {
                order.push(&self.all[place]);
            } else if !std::mem::replace(&mut is_seen[place], true) {
                waiting.push((place, true));
                waiting.extend(needs[place].iter().map(|&needed| (needed, false)));
            }
        }
        Ok(order)
    }
}

/// How many of a reference's names make its address.
pub fn address_length(names: &[&str]) -> usize {
    names.len().min(if matches!(names.first(), Some(&("data" | "ephemeral"))) { 3 } else { 2 })
}

pub fn address_of(block: &Block) -> String {
    let mode = Some(block.ident.as_str()).filter(|mode| *mode != "resource");
    mode.into_iter().chain(block.labels.iter().map(String::as_str)).collect::<Vec<_>>().join(".")
}

pub fn type_of(block: &Block) -> &str {
    if block.ident == MODULE { MODULE } else { block.labels.first().map_or("", String::as_str) }
}

/// The address of the provider that an expression names.
pub fn provider_named(name: &Expression) -> String {
    format!("provider.{}", name.as_str().map_or_else(|| leading_names(name).join("."), str::to_owned))
}

/// The provider that a block names, or inherits. For a module, the one that it gets as `aws`.
pub fn provider_of(block: &Block) -> (String, Option<&Expression>) {
    let passed = argument(&block.body, "providers")
        .and_then(Expression::as_object)
        .and_then(|providers| providers.iter().find(|entry| entry.key.as_str() == Some("aws")));
    let family = match type_of(block) {
        MODULE => "aws",
        other => other.split('_').next().unwrap_or(other),
    };
    let named =
        if type_of(block) == MODULE { passed.map(|entry| &entry.value) } else { argument(&block.body, "provider") };
    (named.map_or_else(|| format!("provider.{family}"), provider_named), named)
}

/// The address that an expression starts with, if it is a reference.
pub fn referred_by(expression: &Expression) -> Option<String> {
    let names = leading_names(expression);
    (names.len() > 1).then(|| names[..address_length(&names)].join("."))
}

/// The addresses that a definition names, its providers included.
fn references_in(defined: Defined) -> Vec<String> {
    let mut references = Vec::new();
    let mut note = |expression: &Expression| references.extend(referred_by(expression));
    match defined {
        Defined::Local(expression) => expression.walk(&mut note),
        Defined::Variable(_) => {}
        Defined::Provider(block) => block.body.walk(&mut note),
        Defined::Block(block) => {
            block.body.walk(&mut note);
            references.push(provider_of(block).0);
            for passed in argument(&block.body, "providers").and_then(Expression::as_object).unwrap_or_default() {
                references.push(provider_named(&passed.value));
            }
        }
    }
    references
}
