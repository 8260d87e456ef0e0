//! Compares a template's parameters and conditions with those of its other version.
//!
//! A parameter whose default changes is that default when it is not set, and any value when it is. Using only the
//! default would miss an edit that matters only for another value.

use policy_diff_inventory::template::is_function;
use policy_diff_source::{Guard, Node, Parsed, Property, Span, Unknown};
use rustc_hash::FxHashSet;

use super::intrinsics::{Definitions, Intrinsics, choice};
use super::nested::as_list;

#[derive(Default)]
pub struct Edits<'a> {
    other_parameters: Definitions<'a>,
    other_conditions: Definitions<'a>,
    /// The spans of the changed defaults and conditions met so far.
    places: Vec<Span>,
    /// Each parameter whose default changed, with the assumption to report for it.
    defaults: Vec<(Unknown, String)>,
    pub assumptions: Vec<String>,
}

impl<'a> Edits<'a> {
    pub fn against(other: Option<&'a Node>) -> Self {
        let section = |name| other.and_then(|other| other.get(name)).map(Node::by_key).unwrap_or_default();
        Self { other_parameters: section("Parameters"), other_conditions: section("Conditions"), ..Self::default() }
    }

    pub fn changed_default<'n>(&self, name: &str, parameter: &'n Node) -> Option<&'n Node> {
        let other = self.other_parameters.get(name)?;
        let (own, theirs) = (plain_default(parameter)?, plain_default(other)?);
        (own.as_scalar() != theirs.as_scalar() && parameter.get("Type") == other.get("Type")).then_some(own)
    }

    /// The span of the edit that a condition depends on, if there is one.
    pub fn place_of(&mut self, name: &str, definition: Option<&Node>, guard: &Guard) -> Option<Span> {
        match definition.zip(self.other_conditions.get(name)) {
            Some((own, &other)) if own != other => Some(self.met(own.span)),
            _ => self.place_among(guard),
        }
    }

    pub fn place_among(&self, guard: &Guard) -> Option<Span> {
        guard.facts().map(|fact| fact.span).find(|span| self.places.contains(span))
    }

    /// Adds an assumption for each changed default that these values depend on.
    pub fn note_defaults_in(&mut self, values: [&Node; 2]) {
        self.defaults.retain(|(parameter, sentence)| {
            let (mut entered, mut is_it) = (FxHashSet::default(), |node: &Node| node.as_unknown() == Some(parameter));
            let mut rests = |node: &Node| node.unknowns().any(|own| own.any_operand(&mut entered, &mut is_it));
            let is_used = values.iter().any(|value| value.any(&mut rests));
            if is_used && !self.assumptions.contains(sentence) {
                self.assumptions.push(sentence.clone());
            }
            !is_used
        });
    }

    fn met(&mut self, place: Span) -> Span {
        if !self.places.contains(&place) {
            self.places.push(place);
        }
        place
    }
}

impl Intrinsics<'_> {
    /// `given` is the value that the parameter is set to.
    pub(super) fn or_default(&mut self, given: Unknown, default: &Node, is_list: bool, span: Span) -> Parsed<Node> {
        if !self.edits.places.contains(&default.span) {
            let sentence =
                format!("The default value, which changed, is used for {} when it is not set.", given.label());
            self.edits.defaults.push((given.clone(), sentence));
        }
        let place = self.edits.met(default.span);
        let is_unset = Guard::that(given.at(place), Property::Is(Node::null(place)));
        let default = if is_list { as_list(default) } else { super::as_strings(default) };
        let default = self.resolve(&default)?.unwrap_or(Node::null(place));
        let chosen = choice(&is_unset, default, given.at(span), place);
        self.expansion.pay_for(&chosen)?;
        Ok(chosen.as_unknown().map_or(chosen.clone(), |own| own.labelled(given.label()).at(place)))
    }
}

/// The default, if it is a plain value: not an SSM name, and not a secret.
fn plain_default(parameter: &Node) -> Option<&Node> {
    let is_plain = !parameter.text_at("Type")?.starts_with("AWS::SSM::")
        && !parameter.is_true_at("NoEcho")
        && !parameter.members().iter().any(is_function);
    parameter.get("Default").filter(|default| is_plain && default.as_scalar().is_some())
}
