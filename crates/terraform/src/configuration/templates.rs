//! Templates that are parsed during evaluation, and kept for as long as the configuration.

use std::cell::{OnceCell, RefCell};

use policy_diff_source::Span;
use rustc_hash::FxHashMap;

use super::hcl::{Element, parse_template};
use super::source_map::SourceMap;
use super::syntax::{SyntaxTree, unplaced};

/// How many different templates one root may render.
pub const MAX_TEMPLATES: usize = 4_096;

pub struct ParsedTemplate {
    pub syntax: SyntaxTree,
    pub template: Vec<Element>,
}

impl ParsedTemplate {
    pub fn parse(source: SourceMap) -> Option<Self> {
        let template = parse_template(unplaced(&source.text)).ok()?;
        Some(Self { syntax: SyntaxTree::without_body(source), template })
    }
}

/// Only grows, so the references that it hands out stay valid.
#[derive(Default)]
pub struct TemplateStore {
    slots: OnceCell<Vec<OnceCell<Option<Box<ParsedTemplate>>>>>,
    places: RefCell<FxHashMap<String, usize>>,
}

impl TemplateStore {
    /// `None` if the template is not valid, or is over the limit.
    pub fn parsed(&self, text: &str, span: Span) -> Option<&ParsedTemplate> {
        let mut places = self.places.borrow_mut();
        let next = places.len();
        let place = *places.entry(format!("{} {} {text}", span.file.0, span.start())).or_insert(next);
        let slots = self.slots.get_or_init(|| (0..MAX_TEMPLATES).map(|_| OnceCell::new()).collect());
        slots.get(place)?.get_or_init(|| ParsedTemplate::parse(SourceMap::of(text, span)).map(Box::new)).as_deref()
    }
}
