//! The values that a plan shows, which count in place of the source's unknowns.

use policy_diff_source::json::unquote;
use policy_diff_source::{Node, Parsed, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::variables::is_sensitive;
use super::{BlockInstance, Evaluator};
use crate::address::plain;
use crate::configuration::Variables;
use crate::configuration::hcl::{Body, Expression};
use crate::configuration::syntax::flag;
use crate::configuration::term::{HclTerm, SequenceKind, TermField, from_node};
use crate::configuration::types::TermType;
use crate::likeness::{may_be_same, relocated};
use crate::strict_json::decode;

/// Every address is [`plain`].
#[derive(Default)]
pub struct PlannedValues {
    /// The attributes of each instance. Under `var.NAME`, the value of a root variable.
    pub(crate) attributes: FxHashMap<String, Node>,
    /// What each policy document that is read during apply shows.
    pub(crate) documents: FxHashMap<String, Node>,
    /// The addresses of the sensitive documents and attributes.
    pub(crate) sensitive: FxHashSet<String>,
    /// The block of each instance that has a key, and that key in brackets.
    pub(crate) keys: Vec<(String, String)>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn planned(&self) -> Option<&'a PlannedValues> {
        if let Variables::Planned(planned) = self.variables { Some(planned) } else { None }
    }

    /// The plan's values, and the instance's address there. An instance that stands for several is not in the plan.
    fn planned_for(&self, instance: &BlockInstance) -> Option<(&'a PlannedValues, String)> {
        Some((self.planned().filter(|_| instance.existence.repeated_over.is_empty())?, plain(&instance.address)))
    }

    /// The plan's value for a variable. If it equals `default`, that is returned instead, for its span in the source.
    pub(super) fn planned_variable(
        &mut self,
        address: &str,
        body: &'a Body,
        default: Option<&HclTerm>,
        span: Span,
    ) -> Parsed<Option<HclTerm>> {
        let Some(value) = self.planned().and_then(|planned| planned.attributes.get(address)) else { return Ok(None) };
        let Ok(value) = from_node(&value.placed_at(span)) else { return Ok(None) };
        let value = self.as_declared(value, body)?;
        let is_default = |own: &&HclTerm| value.is_null() || own.equals(&value).is_ok_and(|is_same| is_same);
        let value = match default.filter(is_default) {
            Some(own) if !value.is_null() || flag(body, "nullable") == Some(false) => own.clone(),
            _ => value,
        };
        Ok(Some(if is_sensitive(body) { value.wholly_sensitive() } else { value }))
    }

    pub(super) fn planned_attribute(&self, instance: &BlockInstance, name: &str, span: Span) -> Option<HclTerm> {
        let (planned, address) = self.planned_for(instance)?;
        let attributes = planned.attributes.get(&address)?;
        let asks_own_region = &*instance.type_name == "aws_region" && instance.arguments.node().is_unset();
        let region = || {
            instance
                .provider
                .as_ref()?
                .region
                .as_ref()
                .filter(|_| asks_own_region && matches!(name, "id" | "name" | "region"))
        };
        let value = attributes.get(name).filter(|own| own.is_known()).or_else(region)?;
        let mut term = untyped(from_node(&value.placed_at(span)).ok()?);
        // A document keeps the places of its statements.
        if let Some((own, read)) = instance.document.as_ref().zip(decode(value)) {
            term.encodes = from_node(&relocated(&read, own)).ok().map(Into::into);
        }
        let is_sensitive = planned.sensitive.contains(&format!("{address}.{name}"))
            || (instance.document.is_some() && instance.arguments.is_sensitive);
        Some(if is_sensitive { term.wholly_sensitive() } else { term })
    }

    /// A plan may show more of a document than the source can. If the two conflict, the source's is kept, so that the
    /// mismatch is found.
    pub(super) fn use_planned_document(&self, instance: &mut BlockInstance) {
        let Some((planned, address)) = self.planned_for(instance) else { return };
        let Some((own, shown)) = instance.document.as_mut().zip(planned.documents.get(&address)) else { return };
        if told_by(shown) >= told_by(own) && may_be_same(shown, own) {
            *own = relocated(shown, own);
        }
        instance.arguments.is_sensitive |= planned.sensitive.contains(&address);
    }

    /// The `count` or `for_each` of a block. Where that is unknown, a plan's JSON still lists the keys.
    pub(super) fn repeated_by(&mut self, address: &str, written: &'a Expression) -> Parsed<HclTerm> {
        let own = self.evaluate(written)?;
        let is_open = own.as_unknown().is_some() && self.module_existence().repeated_over.is_empty();
        let Some(planned) = self.planned().filter(|_| is_open) else { return Ok(own) };
        self.expansion.spend_search(planned.keys.len(), own.span)?;
        let (address, mut fields, mut count) = (plain(address), Vec::new(), 0);
        for (_, key) in planned.keys.iter().filter(|(block, _)| *block == address) {
            count += 1;
            // A key with a brace is skipped, since an address escapes `${` and `%{`.
            let Some((name, _)) = unquote(&key[1..]).filter(|_| !key.contains('{')) else { continue };
            let key = HclTerm::text(&name, own.span).sensitive_if(own.is_sensitive);
            let value =
                if matches!(own.of_type(), TermType::Set(_)) { key } else { self.step(&own, &key, false, own.span)? };
            fields.push(TermField::new(&name, value));
        }
        Ok(match fields.len() {
            0 if count > 0 && !own.of_type().is_sequence() => HclTerm::count(count, own.span),
            named if named == count && count > 0 => HclTerm::object(fields, own.span),
            _ => own,
        })
    }

    /// Whether a list from a plan may really be a set, whose keys are its members.
    pub(super) fn may_be_set(&self, list: &HclTerm) -> bool {
        self.planned().is_some() && list.of_type() == TermType::list(TermType::Unknown)
    }
}

/// A plan's JSON does not tell a list from a set, or a map from an object.
fn untyped(value: HclTerm) -> HclTerm {
    match (value.items(), value.fields()) {
        (Ok(items), _) => {
            HclTerm::sequence(SequenceKind::List(TermType::Unknown), items.iter().cloned().map(untyped), value.span)
        }
        (_, Ok(fields)) => {
            let fields = fields.iter().map(|field| field.with(untyped(field.value.clone())));
            HclTerm::mapping(Some(TermType::Unknown), fields, value.span)
        }
        _ => value,
    }
}

/// Ranks how much a document says: whether it is wholly known, whether it has no choices, then its count of known
/// texts.
fn told_by(document: &Node) -> (bool, bool, usize) {
    let mut texts = 0;
    document.for_each(&mut |node| texts += node.known_pieces().count());
    (document.is_known(), !document.any(&mut |node| node.as_guard().is_some() || node.as_choice().is_some()), texts)
}
