//! Says what a change means: real actions, findings and warnings. Nothing here affects a verdict.
//!
//! Findings ask the decision engine which requests are newly allowed, so what was already true, or
//! what a Deny cancels, is no finding.

mod actions;
mod arns;
mod escalation;
mod examples;
mod exposure;
mod findings;
mod fit;
mod identity;
mod region;
mod rules;
mod subjects;
mod touched;
pub mod unchecked;
mod warnings;
mod wording;
mod written;

use policy_diff_catalogue::Data;
use policy_diff_core::{Clause, Legend, Statement};
use policy_diff_decide::{Answer, Comparison, Conclusion, Direction, Formula, Witness};
use policy_diff_inventory::Role;
use policy_diff_report::{ActionDelta, Cause, Location, PerSide, PolicyKind, Proof, Request, Side, Unchecked, Warning};

pub use self::arns::Arns;
pub use self::escalation::UNNAMED;
pub use self::exposure::is_provider_host;
pub use self::findings::{FiredRule, boundary_removed, forbidden, reaches_administrator};
pub use self::fit::any_format;
pub use self::identity::{call_as_granted, holder_findings, telling_examples};
pub use self::region::{partition, tests};
pub use self::rules::LAUNCHERS;
use self::touched::{Patterns, Touch};
pub use self::touched::{governs, matches as action_matches, may_overlap};
pub use self::warnings::{invalid_json, over_quota};
use crate::diff::{Diff, Pairing};
use crate::spelling::spelt;

/// What the surroundings say about a part.
#[derive(Clone, Copy)]
pub struct Circumstances<'a> {
    pub role: Role,
    pub kind: PolicyKind,
    /// The resource's own account.
    pub account: Option<&'a str>,
    /// The same, also where the documents are linked and so have no resource.
    pub own_account: Option<&'a str>,
    /// The role or user that it is put on: `role/ci`.
    pub put_on: Option<&'a str>,
    /// The documents are those behind a boundary, attachments, groups or roles.
    pub is_linked: bool,
    /// The documents say what some attributes grant, perhaps in actions that IAM does not have.
    pub is_made: bool,
    pub is_sensitive: bool,
}

#[derive(Default)]
pub struct Explanation {
    /// Worst first.
    pub findings: Vec<FiredRule>,
    pub unchecked: Option<Unchecked>,
    pub warnings: Vec<Warning>,
    pub actions: Option<ActionDelta>,
    /// The verdict's examples, each with the most telling real action.
    pub examples: Vec<Witness>,
    /// The list of AWS's actions was not loaded, and would add to this.
    pub wants_catalogue: bool,
}

/// Why a rule fires.
struct Evidence {
    /// What is now possible, in the policy's own words.
    detail: String,
    request: Option<Request>,
    /// The grant is narrower than the rule's worst case.
    is_limited: bool,
}

impl Evidence {
    fn new(detail: String, request: Request) -> Self {
        Self { detail, request: Some(request), is_limited: false }
    }
}

/// One part, and the engine that answers questions about it.
struct Inquiry<'a, 'p> {
    before: &'p [Statement],
    after: &'p [Statement],
    comparison: &'a mut Comparison<'p>,
    kind: PolicyKind,
    account: Option<&'p str>,
    /// An Allow here gives access. In a cap it only lets through what other policies give.
    grants: bool,
    partition: &'p str,
    touches: Vec<Touch<'p>>,
    /// Patterns for the actions that may have gained.
    gains: Patterns<'p>,
    /// A question for the rule in hand got no answer.
    met_undecided: bool,
    /// The search for some rule reached its limit.
    ran_out: bool,
    unchecked: Option<Unchecked>,
}

pub fn explain<'p>(
    sides: PerSide<&'p [Statement]>,
    pairing: &Pairing,
    diff: &Diff,
    comparison: &mut Comparison<'p>,
    conclusion: &Conclusion,
    circumstances: Circumstances<'p>,
    data: &Data,
) -> Explanation {
    let mut inquiry = Inquiry::new(sides, pairing, comparison, circumstances);
    // What is only possible here may yet be settled as a gain, as when a whole grant is new.
    let findings = match (conclusion.proofs.more, conclusion.cause) {
        (Proof::RuledOut, _) => Vec::new(),
        (Proof::Possible, Some(Cause::StepBudget)) => {
            inquiry.unchecked = Some(unchecked::anything(unchecked::OUT_OF_STEPS));
            Vec::new()
        }
        _ => {
            inquiry.unchecked = inquiry.open_grant();
            let findings = inquiry.findings(|_| true);
            let hidden = inquiry.behind_variables(circumstances, &findings);
            unchecked::keep_worst(&mut inquiry.unchecked, hidden);
            findings
        }
    };
    let findings = inquiry.for_a_person(findings, &|request| diff.cause_of(request)?.location.clone());
    Explanation {
        findings,
        unchecked: inquiry.unchecked.take(),
        ..inquiry.by_catalogue(conclusion, circumstances, data)
    }
}

impl<'a, 'p> Inquiry<'a, 'p> {
    fn new(
        sides: PerSide<&'p [Statement]>,
        pairing: &Pairing,
        comparison: &'a mut Comparison<'p>,
        Circumstances { role, kind, account, .. }: Circumstances<'p>,
    ) -> Self {
        let (touches, PerSide { before, after }) = (touched::touches(sides, pairing), sides);
        let gains =
            Patterns::new(touches.iter().filter(|touch| touch.direction() == Direction::More).map(Touch::pattern));
        let partition = region::partition(after);
        let (grants, met_undecided, ran_out, unchecked) = (!role.is_cap(), false, false, None);
        Self {
            before,
            after,
            comparison,
            kind,
            account,
            grants,
            partition,
            touches,
            gains,
            met_undecided,
            ran_out,
            unchecked,
        }
    }

    /// With unknowns by their labels, the setting that each needs, and the location of what causes it.
    fn for_a_person(
        &mut self,
        findings: Vec<FiredRule>,
        locate: &dyn Fn(&Request) -> Option<Location>,
    ) -> Vec<FiredRule> {
        let sides = PerSide::new(self.before, self.after);
        let legend = Legend::of(sides.into_iter().flatten().take_while(|_| !findings.is_empty()));
        let mut when = |request: &Request| {
            let guard = self.comparison.when_it_moves(Direction::More, request);
            if guard.is_always() { String::new() } else { format!(", when {}", guard.words()) }
        };
        let spell = |fired: FiredRule| FiredRule {
            detail: legend.spell(&fired.detail).into_owned()
                + &fired.request.as_ref().map(&mut when).unwrap_or_default(),
            location: fired.request.as_ref().and_then(locate),
            request: fired.request.map(|request| spelt(&request, sides, &legend)),
            ..fired
        };
        findings.into_iter().map(spell).collect()
    }

    /// A request in the region that is allowed now, and was not.
    fn gained(&mut self, region: &[Clause]) -> Answer<Witness> {
        self.find(&Formula::access_moves(Direction::More).within(region))
    }

    fn find(&mut self, formula: &Formula) -> Answer<Witness> {
        let answer = self.comparison.find(formula);
        self.met_undecided |= matches!(answer, Answer::Undecided);
        answer
    }

    fn allowed(&mut self, side: Side, region: &[Clause]) -> Answer<Request> {
        self.find(&Formula::allowed(side).within(region)).map(|witness| witness.request)
    }

    /// All that needs AWS's list of actions.
    fn by_catalogue(&mut self, conclusion: &Conclusion, circumstances: Circumstances, data: &Data) -> Explanation {
        if circumstances.is_made {
            return Explanation { examples: conclusion.examples.clone(), ..Explanation::default() };
        }
        // The text of an attached policy is not part of this change.
        let introduced = if circumstances.is_linked { Vec::new() } else { self.introduced_actions() };
        let is_proved = conclusion.proofs.contains(&Proof::Proven) && !circumstances.is_sensitive;
        let spells_out = is_proved && self.has_changed_wildcard();
        let needs_classes =
            spells_out || (is_proved && conclusion.examples.iter().any(|found| self.is_made_up(&found.request)));
        let wants_catalogue = needs_classes || !introduced.is_empty();
        let Some(catalogue) = wants_catalogue.then(|| data.actions()).flatten() else {
            return Explanation { examples: conclusion.examples.clone(), wants_catalogue, ..Explanation::default() };
        };
        let warnings = self.unknown_actions(&introduced, catalogue);
        let named = self.touches.iter().filter_map(|touch| catalogue.get(touch.pattern()));
        let classes = if needs_classes { self.classes(catalogue) } else { named.map(|action| vec![action]).collect() };
        let examples = conclusion
            .examples
            .iter()
            .map(|found| self.most_telling(found, &classes).unwrap_or_else(|| found.clone()))
            .collect();
        let actions = spells_out.then(|| self.action_delta(catalogue, &classes)).flatten();
        Explanation { warnings, actions, examples, ..Explanation::default() }
    }
}
