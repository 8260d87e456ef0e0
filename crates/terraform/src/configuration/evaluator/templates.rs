//! Strings and heredocs with `${ }` and `%{ }`.

use hcl_edit::template::{Directive, Element, ForDirective, HeredocTemplate, IfDirective, StringTemplate, Template};
use policy_diff_source::{Parsed, Span};
use rustc_hash::FxHashMap;

use super::Evaluator;
use super::literals::{Quoting, literals};
use super::loops::bindings;
use crate::configuration::term::{HclTerm, TextBuilder};
use crate::configuration::types::TermType;

struct TemplateText {
    literals: FxHashMap<usize, String>,
    span: Span,
}

impl<'a> Evaluator<'a> {
    pub(super) fn quoted_template(&mut self, template: &'a StringTemplate, span: Span) -> Parsed<HclTerm> {
        if let (1, Some(Element::Interpolation(only))) = (template.len(), template.get(0)) {
            return self.evaluate(&only.expr);
        }
        self.expansion.spend_text(span.range().len(), span)?;
        let text = TemplateText { literals: literals(self.syntax, template.iter(), Quoting::Quoted), span };
        self.elements(template.iter(), &text)
    }

    pub(super) fn heredoc(&mut self, heredoc: &'a HeredocTemplate, written: &str, span: Span) -> Parsed<HclTerm> {
        self.expansion.spend_text(written.len(), span)?;
        let quoting = if written.starts_with("<<-") { Quoting::Indented } else { Quoting::Heredoc };
        let text = TemplateText { literals: literals(self.syntax, heredoc.template.iter(), quoting), span };
        self.elements(heredoc.template.iter(), &text)
    }

    fn elements(&mut self, elements: impl Iterator<Item = &'a Element>, text: &TemplateText) -> Parsed<HclTerm> {
        let mut out = TextBuilder::default();
        for element in elements {
            let piece = match element {
                Element::Literal(literal) => {
                    let literal = text.literals.get(&self.syntax.span(literal).start()).map_or("", String::as_str);
                    self.expansion.spend_text(literal.len(), text.span)?;
                    out.push_str(literal);
                    continue;
                }
                Element::Interpolation(inner) => self.evaluate(&inner.expr)?,
                Element::Directive(directive) => self.nested(text.span, |this| match &**directive {
                    Directive::If(choice) => this.if_directive(choice, text),
                    Directive::For(each) => this.for_directive(each, text),
                })?,
            };
            self.append(&mut out, piece)?;
        }
        Ok(out.finish(text.span))
    }

    fn append(&mut self, out: &mut TextBuilder, piece: HclTerm) -> Parsed<()> {
        self.pay_for(&piece)?;
        if self.observed(out.push(&piece)).is_none() {
            let span = piece.span;
            let unknown = self.derive("tostring", &[piece], TermType::String, span)?;
            self.observed(out.push(&unknown));
        }
        Ok(())
    }

    fn branch(&mut self, template: Option<&'a Template>, text: &TemplateText) -> Parsed<HclTerm> {
        self.elements(template.into_iter().flat_map(Template::iter), text)
    }

    fn if_directive(&mut self, choice: &'a IfDirective, text: &TemplateText) -> Parsed<HclTerm> {
        let (yes, no) = (Some(&choice.if_expr.template), choice.else_expr.as_ref().map(|other| &other.template));
        let condition = self.evaluate(&choice.if_expr.cond_expr)?;
        if let Some(holds) = self.observed(condition.to_bool()) {
            return self.branch(if holds { yes } else { no }, text);
        }
        let ((yes, no), _) = self.tentatively(|this| Ok((this.branch(yes, text)?, this.branch(no, text)?)))?;
        self.either(condition, yes, no, text.span)
    }

    fn for_directive(&mut self, each: &'a ForDirective, text: &TemplateText) -> Parsed<HclTerm> {
        let head = &each.for_expr;
        let collection = self.evaluate(&head.collection_expr)?;
        let (key_name, value_name) = (head.key_var.as_ref().map(|name| name.as_str()), head.value_var.as_str());
        let mut turns = self.turns(&collection, [key_name.unwrap_or("key"), value_name])?;
        if turns.is_unordered {
            turns = self.unknown_turns(&collection, [value_name; 2])?;
        }
        let mut out = TextBuilder::default();
        for pair in &turns.pairs {
            let body = |this: &mut Self| this.branch(Some(&head.template), text);
            let mut piece = self.turn(&turns, bindings(key_name, value_name, pair), body)?;
            if turns.over.is_some() {
                piece = self.for_each_of("for, as text", &piece, turns.over.as_ref(), text.span)?;
            }
            self.append(&mut out, piece)?;
        }
        Ok(out.finish(text.span))
    }
}
