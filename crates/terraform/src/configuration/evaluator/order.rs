//! When each block is evaluated: after those that it needs, or on demand if modules use each other in a cycle.

use std::rc::Rc;

use policy_diff_inventory::types::MODULE;
use policy_diff_source::{Parsed, Span};

use super::Evaluator;
use super::instances::is_aside;
use crate::configuration::definitions::{Defined, NamedDefinition};

impl<'a> Evaluator<'a> {
    /// Evaluates the blocks of this module instance, and of all below it.
    pub fn evaluate_blocks(&mut self) -> Parsed<()> {
        self.listed_scopes.push(self.scope);
        for definition in self.order()?.iter() {
            self.evaluate_block(&definition.address, definition.defined)?;
            for place in self.places_of(&definition.address) {
                if let Some(scope) = self.instances[place].opened.as_ref().map(|opened| opened.scope) {
                    self.in_scope(scope, Self::evaluate_blocks)?;
                }
            }
        }
        Ok(())
    }

    fn order(&mut self) -> Parsed<Rc<[&'a NamedDefinition<'a>]>> {
        let module = self.scopes[self.scope].module;
        if self.orders[module].is_none() {
            self.orders[module] = Some(self.definitions.in_dependency_order(&mut self.expansion)?.into());
        }
        Ok(self.orders[module].clone().unwrap_or_default())
    }

    fn evaluate_block(&mut self, address: &str, defined: Defined<'a>) -> Parsed<()> {
        match defined {
            Defined::Provider(block) if self.started.insert(self.key(address)) => {
                self.configure_provider(address, block)
            }
            Defined::Block(block) if self.started.insert(self.key(address)) => {
                let (value, count) =
                    self.in_new_frame(is_aside(block), |this| this.expand(&this.address(address), block))?;
                let end = self.instances.len();
                self.blocks.insert(self.key(address), (value, end - count..end));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Evaluates a block ahead of its turn. An unopened module call takes all its arguments at once, so it must wait.
    pub(super) fn demand(&mut self, address: &str, span: Span) -> Parsed<()> {
        let is_due = self.root.modules.len() > 1 && !self.started.contains(&self.key(address));
        let Some(defined) = self.definitions.get(address).filter(|_| is_due) else { return Ok(()) };
        if let Defined::Block(block) = defined {
            if block.ident.as_str() == MODULE && !matches!(self.callee(block), Some(Ok(_))) {
                return Ok(());
            }
            // A data source comes after the resources that it might find.
            let readable = self.definitions.readable_by(block);
            if !readable.is_empty() {
                self.expansion.spend(self.definitions.all.len(), span)?;
                for earlier in self.order()?.iter().take_while(|earlier| earlier.address != address) {
                    if readable.iter().any(|&place| self.definitions.all[place].address == earlier.address) {
                        self.demand(&earlier.address, span)?;
                    }
                }
            }
        }
        self.nested(span, |this| this.evaluate_block(address, defined))
    }
}
