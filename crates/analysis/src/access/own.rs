//! How an identity's own access changes, under all of its policies and caps.

use policy_diff_catalogue::Data;
use policy_diff_core::{Effect, Legend, Statement};
use policy_diff_decide::evaluate::decide;
use policy_diff_decide::{Comparison, Direction, Formula, PerDirection, Ruling, StepBudget, Witness, decision};
use policy_diff_inventory::Role;
use policy_diff_report::{Cause, Example, HeldBack, Layer, Level, Proof, Request, Side};
use policy_diff_source::wording::some_of;

use super::holder::Holder;
use super::layers::{Layers, pooled};
use crate::diff::Pairing;
use crate::directory::Held;
use crate::explain::{FiredRule, call_as_granted, holder_findings, telling_examples};
use crate::judge::{Unsettled, describe_examples};
use crate::spelling::spelt;

/// Any text in here may be a secret.
pub struct OwnAccess {
    pub proofs: PerDirection<Proof>,
    pub unsettled: Option<Unsettled>,
    pub examples: Vec<Example>,
    pub held_back: Vec<HeldBack>,
    pub findings: Vec<FiredRule>,
    /// The search for findings reached its limit.
    pub lacks_findings: bool,
    pub managed_date: Option<String>,
    pub wants_catalogue: bool,
}

impl OwnAccess {
    pub fn no_change() -> Self {
        Self {
            proofs: PerDirection::from_fn(|_| Proof::RuledOut),
            unsettled: None,
            examples: Vec::new(),
            held_back: Vec::new(),
            findings: Vec::new(),
            lacks_findings: false,
            managed_date: None,
            wants_catalogue: false,
        }
    }

    pub fn is_changed(&self) -> bool {
        self.proofs.more.max(self.proofs.less) > Proof::RuledOut
    }

    /// Without `data`, an example may have a made-up action.
    pub fn of(holder @ Holder { shelf, identity, .. }: &Holder, budget: &StepBudget, data: Option<&Data>) -> Self {
        let layers = pooled(holder, false);
        let (sides, pairing) = (layers.loaded.sides(), Pairing::new(&layers.loaded));
        if pairing.is_exact() {
            return Self::no_change();
        }
        let mut comparison = Comparison::of_access(sides, budget.clone());
        let conclusion = budget.capped(budget.left() / 2, || comparison.conclusion());
        let (witnesses, wants_catalogue) = match data {
            Some(data) => budget
                .capped(budget.left() / 3, || telling_examples(sides, &pairing, &mut comparison, &conclusion, data)),
            None => (conclusion.examples.clone(), false),
        };
        let setting = |found: &Witness| {
            Some(comparison.when_it_moves(found.direction(), &found.request)).filter(|own| !own.is_always())
        };
        let examples: Vec<_> = witnesses.iter().zip(witnesses.iter().map(setting)).collect();
        let mut own = Self {
            proofs: conclusion.proofs,
            unsettled: conclusion.cause.map(|cause| unsettled(cause, &layers.unseen)),
            examples: describe_examples(&examples, sides, &[], Role::Identity),
            managed_date: layers.loaded.managed_date.clone(),
            wants_catalogue,
            ..Self::no_change()
        };
        // Findings use only the policies that are shown, so that an unseen one cannot suppress them.
        if layers.unseen.is_empty() && !sides.into_iter().flatten().any(Statement::is_unknown) {
            own.explain(&layers, &pairing, &mut comparison);
        } else {
            let shown = pooled(holder, true);
            let mut comparison = Comparison::of_access(shown.loaded.sides(), budget.clone());
            own.explain(&shown, &Pairing::new(&shown.loaded), &mut comparison);
        }
        let is_foreseen = |held: &Held| shelf.directory.documents[held.document].is_foreseen();
        if identity.policies().after.iter().any(is_foreseen) && own.proofs.less != Proof::Possible {
            own.proofs.less = Proof::Possible;
            own.examples.retain(Example::is_gain);
            own.unsettled = Some(Unsettled::By(Cause::AfterApply, Vec::new()));
        }
        own
    }

    fn explain<'p>(&mut self, layers: &'p Layers, pairing: &Pairing, comparison: &mut Comparison<'p>) {
        if self.proofs.more != Proof::RuledOut {
            (self.findings, self.lacks_findings) = holder_findings(layers.loaded.sides(), pairing, comparison);
        }
        let caps = layers.caps.iter().zip(0..).map(|(layer, cap)| (*layer, Some(cap)));
        let held = [(Layer::Deny, None)].into_iter().chain(caps);
        self.held_back = held.filter_map(|(layer, cap)| held_back(layers, pairing, layer, cap, comparison)).collect();
    }
}

fn unsettled(cause: Cause, unseen: &[String]) -> Unsettled {
    match cause {
        Cause::MissingDocument if !unseen.is_empty() => {
            Unsettled::Explained(cause, format!("The input does not show {}.", some_of(unseen)))
        }
        _ => Unsettled::By(cause, Vec::new()),
    }
}

/// A newly granted request that `cap` stops. For `None`, one that a Deny in another of the identity's policies stops.
fn held_back(
    layers: &Layers,
    pairing: &Pairing,
    layer: Layer,
    cap: Option<u8>,
    comparison: &mut Comparison,
) -> Option<HeldBack> {
    let sides = layers.loaded.sides();
    let is_grant = |own: &&Statement| own.cap.is_none() && own.effect == Effect::Allow;
    let granting: Vec<_> =
        pairing.differing(Side::After, sides.after).filter(is_grant).map(|own| &own.document).collect();
    let stops = |own: &Statement| {
        own.effect == Effect::Deny && own.cap == cap && (cap.is_some() || !granting.contains(&&own.document))
    };
    let denies = (0..sides.after.len()).filter(|at| stops(&sides.after[*at]));
    let denies = denies.map(|at| Formula::Statement(Side::After, at, Ruling::Denies));
    let ways: Vec<_> =
        cap.map(|cap| !Formula::Policy(Side::After, Ruling::LetsThrough(cap))).into_iter().chain(denies).collect();
    if granting.is_empty() || ways.is_empty() {
        return None;
    }
    let is_new = Formula::Policy(Side::After, Ruling::Allows).and(!Formula::Policy(Side::Before, Ruling::Allows));
    let found = comparison.find(&is_new.and(Formula::Any(ways))).found()?;
    let grants: Vec<_> = sides.after.iter().filter(is_grant).cloned().collect();
    let legend = Legend::of(sides.into_iter().flatten());
    let (call, actions) = call_as_granted(&grants, &found.request);
    let share =
        if comparison.rules_out(&Formula::access_moves(Direction::More).within(&[actions])) { "" } else { "part of " };
    let stopper = stopper(layers, layer, cap, &found.request);
    let sentence = format!("{stopper} holds back {share}a new grant of {}", legend.spell(&call));
    Some(HeldBack { layer, sentence, request: Some(spelt(&found.request, sides, &legend)) })
}

/// "Its permissions boundary app-cap".
fn stopper(layers: &Layers, layer: Layer, cap: Option<u8>, request: &Request) -> String {
    let own = layers.alone(cap);
    let deny = Some(decide(&own, request, None)).filter(|(level, _)| *level == Level::Deny).and_then(|(_, deny)| deny);
    let name =
        deny.or(own.first()).and_then(|own| own.document.as_ref()).map(|name| format!(" {name}")).unwrap_or_default();
    match layer {
        Layer::Deny => format!("Its {}", deny.map_or_else(|| "Deny".into(), Statement::place)),
        Layer::Boundary => format!("Its permissions boundary{name}"),
        Layer::ServiceControl => format!("The service control policy{name}"),
    }
}

/// The cap that surely stops a concrete request after the change.
pub fn cap_that_stops(holder: &Holder, request: &Request) -> Option<Layer> {
    let layers = pooled(holder, false);
    let stops = |(_, cap): &(&Layer, u8)| {
        decision(&layers.alone(Some(*cap)), request, None).level.is_some_and(|level| level <= Level::None)
    };
    layers.caps.iter().zip(0..).find(stops).map(|(layer, _)| *layer)
}
