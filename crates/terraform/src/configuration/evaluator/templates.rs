//! Strings, heredocs and template files with `${ }` and `%{ }`.

use std::cell::RefCell;
use std::mem::{replace, take};

use policy_diff_source::embedded::decode;
use policy_diff_source::limits::Expansion;
use policy_diff_source::{Guard, Node, Parsed, Shape, Span, Unknown};
use rustc_hash::FxHashMap;

use super::Evaluator;
use super::layout::Layout;
use super::literals::literals;
use super::loops::bindings;
use crate::configuration::hcl::{Directive, Element, ElementKind, Expression, LoopHead, Quoting};
use crate::configuration::templates::ParsedTemplate;
use crate::configuration::term::{HclTerm, TextBuilder};
use crate::configuration::types::TermType;

/// How often one text is rendered both ways. Past that it is an unknown value.
const MOST_SPLITS: usize = 63;

struct TemplateText {
    literals: FxHashMap<usize, String>,
    span: Span,
    /// `None` for a quoted template, which is all on one line.
    layout: Option<RefCell<Layout>>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn quoted_template(&mut self, template: &'a [Element], span: Span) -> Parsed<HclTerm> {
        if let Some(only) = lone_expression(template) {
            return self.evaluate(only);
        }
        self.expansion.spend_text(span.range().len(), span)?;
        let text = TemplateText { literals: literals(self.syntax, template, Quoting::Quoted), span, layout: None };
        self.elements(template, &text)
    }

    pub(super) fn lines(&mut self, template: &'a [Element], quoting: Quoting, span: Span) -> Parsed<HclTerm> {
        let mut splits = MOST_SPLITS;
        self.each_rendering(template, quoting, span, &mut splits)
    }

    /// If a choice decides a policy's shape, the text is not JSON until it is made. So it is rendered both ways.
    fn each_rendering(
        &mut self,
        template: &'a [Element],
        quoting: Quoting,
        span: Span,
        splits: &mut usize,
    ) -> Parsed<HclTerm> {
        let literals = literals(self.syntax, template, quoting);
        let text = TemplateText { literals, span, layout: Some(RefCell::default()) };
        let result = self.elements(template, &text)?;
        let guard = shaping_choice(&result.text_node()).filter(|guard| self.frame.assumed.settles(guard).is_none());
        let Some(guard) = guard.filter(|_| *splits > 0) else {
            self.note_layout(&result, &text.layout.unwrap_or_default().take());
            return Ok(result);
        };
        *splits -= 1;
        let (yes, _) = self.assuming(&guard, |this| this.each_rendering(template, quoting, span, splits))?;
        let (no, _) = self.assuming(&guard.not(), |this| this.each_rendering(template, quoting, span, splits))?;
        let written = Unknown::choice(&guard, self.as_written(&yes), self.as_written(&no), Shape::Scalar);
        let either = self.either(&guard, yes, no, span)?;
        Ok(if either.branches().is_some() { either.outlined(written.at(span)) } else { either })
    }

    /// Renders a known text as a template.
    pub(super) fn render(&mut self, text: &HclTerm, variables: &HclTerm, span: Span) -> Parsed<HclTerm> {
        let result = self.render_text(text.as_str().unwrap_or_default(), text.span, variables, span)?;
        Ok(result.sensitive_if(text.is_sensitive))
    }

    /// `place` is the span of the text, and `span` that of the call.
    pub(super) fn render_text(&mut self, text: &str, place: Span, variables: &HclTerm, span: Span) -> Parsed<HclTerm> {
        self.expansion.spend_text(text.len(), span)?;
        let Some(parsed) = self.root.templates.parsed(text, place).filter(|_| !variables.is_null()) else {
            let (operands, text) = (std::slice::from_ref(variables), vec![Node::text(text, place)]);
            self.pay_for(variables)?;
            return Ok(HclTerm::derived_with(
                "a template that cannot be read",
                operands,
                text,
                TermType::String,
                place,
            ));
        };
        self.rendered(parsed, variables.clone(), place)
    }

    /// Renders a template with each of its names as an input.
    pub fn render_alone(&mut self, parsed: &'a ParsedTemplate, place: Span) -> Parsed<HclTerm> {
        self.expansion = Expansion::for_input(parsed.syntax.bytes());
        self.rendered(parsed, HclTerm::null(place), place)
    }

    fn rendered(&mut self, parsed: &'a ParsedTemplate, variables: HclTerm, place: Span) -> Parsed<HclTerm> {
        let (syntax, bindings) = (replace(&mut self.syntax, &parsed.syntax), take(&mut self.frame.bindings));
        let outer = self.frame.template_variables.replace(variables);
        let result = self.nested(place, |this| match lone_expression(&parsed.template) {
            Some(only) => this.evaluate(only),
            None => this.lines(&parsed.template, Quoting::Heredoc, place),
        });
        (self.syntax, self.frame.bindings, self.frame.template_variables) = (syntax, bindings, outer);
        result
    }

    fn elements(&mut self, elements: &'a [Element], text: &TemplateText) -> Parsed<HclTerm> {
        let mut out = TextBuilder::default();
        for element in elements {
            let (start, place) =
                (text.layout.as_ref().map_or(0, |own| own.borrow().length()), self.syntax.span(&element.range));
            let piece = match &element.kind {
                ElementKind::Literal => {
                    let literal = text.literals.get(&element.range.start).map_or("", String::as_str);
                    self.expansion.spend_text(literal.len(), text.span)?;
                    out.push_str(literal);
                    if let Some(layout) = &text.layout {
                        layout.borrow_mut().push_literal(literal, self.syntax.text_of(&element.range), place);
                    }
                    continue;
                }
                ElementKind::Interpolation(inner, _) => self.evaluate(inner)?,
                ElementKind::If(condition, directive) => {
                    self.nested(text.span, |this| this.if_directive(condition, directive, text))?
                }
                ElementKind::For(head, directive) => {
                    self.nested(text.span, |this| this.for_directive(head, directive, text))?
                }
            };
            self.append(&mut out, piece.clone())?;
            if let Some(layout) = &text.layout {
                layout.borrow_mut().push_piece(start, &piece, self.as_written(&piece), place);
            }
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

    fn if_directive(&mut self, written: &'a Expression, choice: &'a Directive, text: &TemplateText) -> Parsed<HclTerm> {
        let (yes, no) = (choice.branch(0), choice.branch(1));
        let condition = self.evaluate(written)?;
        let guard = self.guard_of(&condition, self.syntax.span(written))?;
        if let Some(holds) = Guard::always().settles(&guard) {
            return self.elements(if holds { yes } else { no }, text);
        }
        let (yes, _) = self.assuming(&guard, |this| this.elements(yes, text))?;
        let (no, _) = self.assuming(&guard.not(), |this| this.elements(no, text))?;
        Ok(self.either(&guard, yes, no, text.span)?.sensitive_if(condition.is_sensitive))
    }

    fn for_directive(&mut self, head: &'a LoopHead, each: &'a Directive, text: &TemplateText) -> Parsed<HclTerm> {
        let collection = self.evaluate(&head.collection)?;
        let (key_name, value_name) = (head.key.as_deref(), head.value.as_str());
        let mut turns = self.turns(&collection, [key_name.unwrap_or("key"), value_name])?;
        if turns.is_unordered {
            turns = self.unknown_turns(&collection, [value_name; 2])?;
        }
        let layout = text.layout.as_ref().filter(|_| turns.over.is_some());
        layout.iter().try_for_each(|own| self.expansion.spend_text(own.borrow().length(), text.span))?;
        let gives_items = layout.is_some_and(|own| own.borrow().is_between_values());
        let mut out = TextBuilder::default();
        for pair in &turns.pairs {
            let body = |this: &mut Self| this.elements(each.branch(0), text);
            let mut piece = self.turn(turns.over.is_some(), bindings(key_name, value_name, pair), body)?;
            // The comma of an unknown number of items stays outside them, so that the JSON around them can be read.
            let known: String = piece.text_node().known_pieces().filter(|_| gives_items).collect();
            if turns.over.is_some() {
                piece =
                    self.for_each_of("for, as text", &piece, turns.over.as_ref(), self.syntax.span(&head.collection))?;
            }
            out.push_str(if known.trim_start().starts_with(',') { "," } else { "" });
            self.append(&mut out, piece)?;
            out.push_str(if known.trim_end().ends_with(',') { "," } else { "" });
        }
        Ok(out.finish(text.span))
    }
}

/// A template that is one `${ }` and no more gives that value, and not its text.
fn lone_expression(template: &[Element]) -> Option<&Expression> {
    match template {
        [Element { kind: ElementKind::Interpolation(only, _), .. }] => Some(only),
        _ => None,
    }
}

/// The guard of a choice in a policy's text that does more than fill in a value.
fn shaping_choice(text: &Node) -> Option<Guard> {
    let has_quotes = |choice: &Unknown| {
        choice.any_operand(&mut Default::default(), &mut |node| node.mentions("\"") || node.is_object())
    };
    let guard =
        text.first_choice(&|_| true).filter(|_| text.mentions("\"Statement\"") || text.mentions("\"Effect\""))?;
    text.first_choice(&has_quotes).or_else(|| matches!(decode(text), Some(Err(_))).then_some(guard)).cloned()
}
