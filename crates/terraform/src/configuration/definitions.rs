//! The names that a file defines, and the order to evaluate its blocks in.

use hcl_edit::expr::Expression;
use hcl_edit::structure::{Block, Body};
use hcl_edit::visit::{Visit, visit_expr};
use policy_diff_inventory::types::MODULE;
use policy_diff_source::{Diagnostic, Parsed, Span};
use rustc_hash::FxHashMap;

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
    places: FxHashMap<String, usize>,
}

impl<'a> DefinitionTable<'a> {
    pub fn of(syntax: &'a SyntaxTree) -> Parsed<Self> {
        let mut definitions = Self::default();
        for block in syntax.body.blocks() {
            let labels: Vec<_> = block.labels.iter().map(|label| label.as_str()).collect();
            let (address, defined) = match (block.ident.as_str(), &labels[..]) {
                ("locals", []) => {
                    for local in block.body.attributes() {
                        let address = format!("local.{}", local.key.as_str());
                        definitions.add(address, Defined::Local(&local.value), syntax.span(local))?;
                    }
                    continue;
                }
                ("variable", [name]) => (format!("var.{name}"), Defined::Variable(&block.body)),
                ("provider", [name]) => match argument(&block.body, "alias").and_then(Expression::as_str) {
                    Some(alias) => (format!("provider.{name}.{alias}"), Defined::Provider(block)),
                    None => (format!("provider.{name}"), Defined::Provider(block)),
                },
                ("resource", [_, _]) => (labels.join("."), Defined::Block(block)),
                (mode @ ("data" | "ephemeral"), [_, _]) | (mode @ "module", [_]) => {
                    (format!("{mode}.{}", labels.join(".")), Defined::Block(block))
                }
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

    /// Each after those that it refers to, so that a long chain of resources needs no deep stack.
    pub fn in_dependency_order(&self) -> Vec<&NamedDefinition<'a>> {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.all.len()]);
        let mut waiting: Vec<_> = (0..self.all.len()).rev().map(|place| (place, false)).collect();
        while let Some((place, is_ready)) = waiting.pop() {
            if is_ready {
                order.push(&self.all[place]);
            } else if !std::mem::replace(&mut is_seen[place], true) {
                waiting.push((place, true));
                let needed = References::in_definition(self.all[place].defined);
                waiting.extend(needed.iter().filter_map(|address| Some((*self.places.get(address)?, false))));
            }
        }
        order
    }
}

/// How many of a reference's names make its address.
pub fn address_length(names: &[&str]) -> usize {
    names.len().min(if matches!(names.first(), Some(&("data" | "ephemeral"))) { 3 } else { 2 })
}

pub fn type_of(block: &Block) -> &str {
    if block.ident.as_str() == MODULE { MODULE } else { block.labels.first().map_or("", |label| label.as_str()) }
}

/// The address of the provider that an expression names.
pub fn provider_named(name: &Expression) -> String {
    format!("provider.{}", name.as_str().map_or_else(|| leading_names(name).join("."), str::to_owned))
}

/// The provider that a block names, or inherits. For a module, the one that it gets as `aws`.
pub fn provider_of(block: &Block) -> (String, Option<&Expression>) {
    let passed = argument(&block.body, "providers").and_then(Expression::as_object).and_then(|providers| {
        providers.iter().find(|(key, _)| key.as_ident().is_some_and(|key| key.as_str() == "aws"))
    });
    let family = match type_of(block) {
        MODULE => "aws",
        other => other.split('_').next().unwrap_or(other),
    };
    let named =
        if type_of(block) == MODULE { passed.map(|entry| entry.1.expr()) } else { argument(&block.body, "provider") };
    (named.map_or_else(|| format!("provider.{family}"), provider_named), named)
}

#[derive(Default)]
struct References(Vec<String>);

impl References {
    fn in_definition(defined: Defined) -> Vec<String> {
        let mut references = Self::default();
        match defined {
            Defined::Local(expression) => references.visit_expr(expression),
            Defined::Variable(_) => {}
            Defined::Provider(block) => references.visit_body(&block.body),
            Defined::Block(block) => {
                references.visit_body(&block.body);
                references.0.push(provider_of(block).0);
                let passed = argument(&block.body, "providers").and_then(Expression::as_object).into_iter().flatten();
                references.0.extend(passed.map(|(_, name)| provider_named(name.expr())));
            }
        }
        references.0
    }
}

impl Visit for References {
    fn visit_expr(&mut self, expression: &Expression) {
        let names = leading_names(expression);
        if names.len() > 1 {
            self.0.push(names[..address_length(&names)].join("."));
        }
        visit_expr(self, expression);
    }
}
