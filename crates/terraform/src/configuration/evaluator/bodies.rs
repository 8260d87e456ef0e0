//! A block's arguments as one object, with the blocks inside it as lists.

use policy_diff_source::{Diagnostic, Node, Parsed, Shape, Span, Unknown};
use rustc_hash::FxHashMap;

use super::Evaluator;
use super::loops::{Turn, iterator};
use crate::configuration::hcl::{Block, Expression, Structure};
use crate::configuration::syntax::argument;
use crate::configuration::term::{HclTerm, TermField};
use crate::configuration::types::TermType;

impl<'a> Evaluator<'a> {
    pub fn body(&mut self, lines: impl IntoIterator<Item = &'a Structure>, span: Span) -> Parsed<HclTerm> {
        let (mut fields, mut nested) = (Vec::new(), FxHashMap::<_, (Span, Vec<HclTerm>)>::default());
        for line in lines {
            let (name, blocks) = match line {
                Structure::Attribute(attribute) => {
                    let key_span = self.syntax.span(&attribute.key_range);
                    fields.push(TermField::at(attribute.key.as_str(), key_span, self.evaluate(&attribute.value)?));
                    continue;
                }
                Structure::Block(block) => self.nested(span, |this| this.nested_block(block))?,
            };
            nested.entry(name).or_insert((self.syntax.span(line), Vec::new())).1.extend(blocks);
        }
        for (name, (first, blocks)) in nested {
            let span = blocks.last().map_or(first, |last| first.to(last.span));
            fields.push(TermField::at(&name, first, HclTerm::tuple(blocks, span)));
        }
        Ok(HclTerm::object(fields, span))
    }

    fn nested_block(&mut self, block: &'a Block) -> Parsed<(String, Vec<HclTerm>)> {
        if let ("dynamic", [name]) = (block.ident.as_str(), &block.labels[..]) {
            return Ok((name.as_str().to_owned(), self.dynamic(name.as_str(), block)?));
        }
        let names = [block.ident.as_str()].into_iter().chain(block.labels.iter().map(String::as_str));
        Ok((names.collect::<Vec<_>>().join("."), vec![self.body(&block.body.lines, self.syntax.span(block))?]))
    }

    fn dynamic(&mut self, name: &'a str, block: &'a Block) -> Parsed<Vec<HclTerm>> {
        let span = self.syntax.span(block);
        let (Some(each), Some(content)) = (argument(&block.body, "for_each"), block.body.get_blocks("content").next())
        else {
            let refusal = Diagnostic::at(span, "This dynamic block lacks its for_each or its content.");
            return Ok(vec![self.broken(refusal)?.shaped(Shape::Items)]);
        };
        let variable = argument(&block.body, "iterator").and_then(Expression::as_variable).unwrap_or(name);
        let collection = self.evaluate(each)?;
        let turns = self.possible_turns(&collection, [&format!("{variable}.key"), &format!("{variable}.value")])?;
        let mut blocks = Vec::new();
        for Turn { pair, guard, over } in &turns {
            let body = |this: &mut Self| {
                this.only_where(guard, |this| this.body(&content.body.lines, this.syntax.span(content)))
            };
            let mut made = self.turn(over.is_some(), vec![(variable, iterator(pair))], body)?;
            // Statements are alternatives, so one can stand for all its repetitions. Other blocks, such as conditions,
            // cannot.
            if over.is_some() && name != "statement" {
                made = self.for_each_of("dynamic", &made, over.as_ref(), span)?.shaped(Shape::Items);
            }
            if !self.frame.assumed.implies(guard) {
                self.pay_for(&made)?;
                let guard = guard.used_at(self.syntax.span(each));
                let optional = Unknown::choice(&guard, made.node(), Node::null(span), Shape::Items);
                let test = HclTerm::boolean(&guard, span);
                made = self
                    .derive("if", &[made, test], TermType::Unknown, span)?
                    .shaped(Shape::Items)
                    .outlined(optional.at(span));
            }
            blocks.push(made);
        }
        Ok(blocks)
    }
}
