//! The report's `access`. Of an identity with a sensitive policy it lets through the verdict, the paths and the names
//! of the rules that fire.

use policy_diff_decide::{Direction, PerDirection};
use policy_diff_inventory::Secrets;
use policy_diff_report::{Access, Cause, Doubt, HeldBack, IdentityKind, Op, Proof, Reach, Step, Subject, Verdict, Way};
use policy_diff_source::sorting::sort_by_cached_key;
use policy_diff_source::wording::some_of;

use super::gate::{self, MASK};
use super::{doubt, masked, shown, unexplained};
use crate::Team;
use crate::access::{Actor, Hop, JudgedDirectory, Route};
use crate::judge::Unsettled;

const UNFINISHED: &str = "The search for paths reached its limit, so it may gain or lose roles that are not listed.";
const UNKNOWN_TRUST: &str = "Its trust policy changes, and the input does not show all who can become it now.";
pub const UNSURE_PATH: &str = "A path rests on a name, an account, a tag or a policy that the input does not show.";

/// Worst first. Also the subject for what they gain or lose and no part shows.
pub fn all(directories: &[JudgedDirectory], secrets: &Secrets, team: &Team) -> (Vec<Access>, Option<Subject>) {
    let mut all = Vec::new();
    for JudgedDirectory { actors, unit, .. } in directories {
        let projector = Projector { actors, secrets, unit: unit.as_ref().map(|unit| gate::text(unit, secrets)) };
        let listed = actors.iter().filter(|actor| actor.is_listed());
        all.extend(listed.map(|actor| (projector.access(actor), actor.unexplained())));
    }
    sort_by_cached_key(&mut all, |(own, _)| {
        let order = [Verdict::Widened, Verdict::Mixed, Verdict::Unknown, Verdict::Narrowed];
        let lead = order.iter().position(|verdict| *verdict == own.lead()).unwrap_or(order.len());
        let quiet = [own.verdict == Verdict::Equivalent, own.held_back.is_empty(), !own.has_news()];
        (own.severity().is_none(), own.severity(), lead, quiet)
    });
    let subject = unexplained::subject(&all, secrets, team);
    (all.into_iter().map(|(own, _)| own).collect(), subject)
}

struct Projector<'a> {
    actors: &'a [Actor],
    secrets: &'a Secrets,
    unit: Option<String>,
}

/// An outsider has no policies in the input, so its routes are all that it gains and loses.
fn proofs(actor: &Actor) -> PerDirection<Proof> {
    PerDirection::from_fn(|direction| {
        let routes =
            actor.routes.iter().filter(|own| own.direction == direction && actor.kind == IdentityKind::Outsider);
        let is_open = actor.doubt.is_some() || actor.unfinished.contains(&direction);
        routes
            .map(|route| route.proof)
            .chain(is_open.then_some(Proof::Possible))
            .fold(actor.own.proofs[direction], Proof::max)
    })
}

impl Projector<'_> {
    fn access(&self, actor: &Actor) -> Access {
        let (proofs, may_quote) = (proofs(actor), !actor.is_sensitive);
        let verdict = Verdict::of(proofs.more, proofs.less);
        let mut reaches: Vec<_> = actor.routes.iter().map(|route| self.reach(route)).collect();
        sort_by_cached_key(&mut reaches, |own| {
            (own.op, !own.administrator, own.proof != Proof::Proven, own.steps.len())
        });
        let held_back = |held: &HeldBack| match may_quote {
            true => HeldBack { sentence: gate::sentence(&held.sentence, self.secrets), ..held.clone() },
            false => {
                HeldBack { layer: held.layer, sentence: "A cap or a Deny holds back a new grant".into(), request: None }
            }
        };
        let finding =
            |fired| if may_quote { shown::finding(fired, self.secrets) } else { masked::finding(&fired, self.secrets) };
        Access {
            identity: self.identity(actor),
            name: self.name(actor),
            kind: actor.kind,
            unit: self.unit.clone(),
            event: actor.event.map(str::to_owned),
            verdict,
            headline: headline(verdict, &reaches, actor).into(),
            more_access: proofs.more,
            less_access: proofs.less,
            doubt: self.doubt(actor, proofs),
            sensitive: actor.is_sensitive,
            examples: if may_quote { actor.own.examples.clone() } else { Vec::new() },
            held_back: actor.own.held_back.iter().map(held_back).collect(),
            findings: actor.findings.iter().cloned().map(finding).collect(),
            reaches,
            inherits: actor.inherits.iter().map(|role| self.name(&self.actors[*role])).collect(),
            assumptions: self.assumptions(actor),
        }
    }

    fn identity(&self, actor: &Actor) -> String {
        if actor.has_secret_name { MASK.into() } else { gate::id(&actor.identity, false, self.secrets) }
    }

    fn name(&self, actor: &Actor) -> String {
        if actor.has_secret_name || self.secrets.is_in_text(&actor.name) {
            self.identity(actor)
        } else {
            actor.name.clone()
        }
    }

    /// Also where only its paths are not settled.
    fn doubt(&self, actor: &Actor, proofs: PerDirection<Proof>) -> Option<Doubt> {
        let (cause, why) = match (&actor.doubt, &actor.own.unsettled) {
            _ if !actor.unfinished.is_empty() => (Cause::StepBudget, Some(UNFINISHED)),
            (Some((cause, why)), _) => (*cause, Some(&**why)),
            (_, Some(Unsettled::Explained(cause, why))) => (*cause, Some(&**why).filter(|_| !actor.is_sensitive)),
            (_, Some(unsettled)) => (doubt::cause(unsettled), None),
            _ if actor.beyond.has_unknown_trust_edit => (Cause::Reference, Some(UNKNOWN_TRUST)),
            _ if proofs.contains(&Proof::Possible) => (Cause::Reference, Some(UNSURE_PATH)),
            _ => return None,
        };
        let (general, next_step) = doubt::wording(&Unsettled::By(cause, Vec::new()));
        let is_about_own = actor.own.unsettled.is_some() && actor.event.is_none() && actor.unfinished.is_empty();
        let known = if is_about_own { doubt::what_is_known(proofs) } else { "" };
        let explanation = gate::sentence(why.unwrap_or(general), self.secrets) + known;
        let next_step =
            if actor.unfinished.is_empty() { next_step } else { "Compare a smaller change, or fewer roles at a time." };
        Some(Doubt { cause, explanation, next_step: next_step.into(), unique_ids: Vec::new(), location: None })
    }

    fn assumptions(&self, actor: &Actor) -> Vec<String> {
        let roles = Some(&actor.beyond.roles).filter(|roles| !roles.is_empty() && !actor.is_sensitive);
        let roles = roles.map(|roles| {
            format!("It may now assume {}, which the input does not show to be one of its roles.", some_of(roles))
        });
        let trust = actor.beyond.hides_trust.then_some("The input does not show all who can become it.");
        let general = trust.into_iter().chain(actor.assumptions.iter().copied()).map(str::to_owned);
        let dated = actor.own.managed_date.as_ref().map(|date| format!("AWS-managed policies are read as of {date}."));
        roles.map(|own| gate::sentence(&own, self.secrets)).into_iter().chain(general).chain(dated).collect()
    }

    fn reach(&self, route: &Route) -> Reach {
        let on_path = || route.hops.iter().map(|hop| &self.actors[hop.to]);
        let may_quote = !self.actors[route.from].is_sensitive && on_path().all(|actor| !actor.is_sensitive);
        let step = |hop: &Hop| {
            let conditions = hop.conditions.as_ref().filter(|_| may_quote);
            let conditions = conditions.map(|keys| format!(", with a condition on {}", gate::text(keys, self.secrets)));
            let location = hop.culprit.as_ref().and_then(|culprit| culprit.location.as_ref());
            Step {
                to: self.name(&self.actors[hop.to]),
                how: hop.how.clone() + &conditions.unwrap_or_default(),
                changed: hop.is_changed,
                location: location.map(|own| if may_quote { own.clone() } else { masked::start_of(own) }),
            }
        };
        let mut through: Vec<_> = on_path().map(|actor| self.identity(actor)).collect();
        let when = (!route.when.is_always())
            .then(|| if may_quote { gate::text(&route.when.words(), self.secrets) } else { MASK.into() });
        Reach {
            op: if route.direction == Direction::More { Op::Added } else { Op::Removed },
            role: through.pop().unwrap_or_default(),
            by: route.way,
            through,
            proof: route.proof,
            administrator: route.leads_to_top,
            when,
            steps: route.hops.iter().map(step).collect(),
        }
    }
}

fn headline(verdict: Verdict, reaches: &[Reach], actor: &Actor) -> &'static str {
    let moves = |op| reaches.iter().any(|own| own.op == op && own.by != Way::Promotion);
    match (verdict, moves(Op::Added), moves(Op::Removed)) {
        (Verdict::Equivalent, true, true) => "Can become other roles",
        (Verdict::Equivalent, true, _) => "Can become more roles",
        (Verdict::Equivalent, _, true) => "Can become fewer roles",
        (Verdict::Equivalent, ..) if !actor.own.held_back.is_empty() => "Held back",
        (Verdict::Equivalent, ..) if !(actor.inherits.is_empty() && reaches.is_empty()) => "Changed through a role",
        (Verdict::Unknown, ..) => "Not settled",
        (Verdict::Equivalent, ..) if actor.beyond.has_unknown_trust_edit => "Not settled",
        _ => verdict.label(),
    }
}
