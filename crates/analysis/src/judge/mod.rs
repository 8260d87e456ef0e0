//! Judges one part into a value. Nothing here masks: that is the projection's job.

mod arguments;
mod assumptions;
mod coverings;
mod examples;
mod late;
mod links;
mod outlook;
mod places;
mod policies;
mod when;

use std::mem::take;

pub use assumptions::Assumption;
pub use examples::describe as describe_examples;
pub use outlook::Outlook;
use policy_diff_catalogue::Data;
use policy_diff_core::Effect;
use policy_diff_decide::{Direction, PerDirection};
use policy_diff_inventory::{Document, Role};
use policy_diff_report::{
    ActionDelta, Cause, Change, DataSet, Example, Ignored, Options, PerSide, Proof, Remedy, Shift, Side, StatementView,
    TextRow, Unchecked, Verdict, Warning,
};
use policy_diff_source::{Diagnostic, Guard, Parsed};

use crate::changeset::{Content, PairedPart, PairedSubject, Relation};
use crate::diff::lone_view;
use crate::explain::unchecked::{UNSEEN_POLICY, anything, keep_worst};
use crate::explain::{self, Circumstances, FiredRule};
use crate::forbid::ForbidRule;
use crate::load::{Borrowed, Loaded, Loader};
use crate::locate::Locator;
use crate::remedies::{self, Scene};
use crate::steps::SharedSteps;

/// All that is known of one part. Any text in it may be a secret.
#[derive(Clone)]
pub struct Judgement {
    pub proofs: PerDirection<Proof>,
    /// The setting of the user's inputs that shows the direction.
    pub when: Option<String>,
    /// Why a direction is only possible.
    pub unsettled: Option<Unsettled>,
    /// The answer as far as it goes, for a verdict that is `unknown`.
    pub outlook: Option<Outlook>,
    /// The edits may well cancel out, so none can be said to give or take.
    pub edits_may_cancel: bool,
    pub changes: Vec<Change>,
    pub ignored: Vec<Ignored>,
    pub examples: Vec<Example>,
    pub assumptions: Vec<Assumption>,
    pub warnings: Vec<Warning>,
    pub findings: Vec<FiredRule>,
    /// Set only where more access is proved.
    pub unchecked: Option<Unchecked>,
    pub remedies: Vec<Remedy>,
    pub actions: Option<ActionDelta>,
    pub statements: Vec<StatementView>,
    pub unchanged_statements: usize,
    pub pending: Vec<StatementView>,
    pub normalised: Vec<TextRow>,
    pub wants: Vec<DataSet>,
}

#[derive(Clone)]
pub enum Unsettled {
    /// The cause says it all. The ids are those that may stand for a principal of the other side.
    By(Cause, Vec<String>),
    /// The changeset says why.
    Explained(Cause, String),
    /// Values changed whose effect no input would settle.
    Unmodelled(Cause),
    Invalid(Box<Diagnostic>),
    /// Code that is not in the input takes the policy in.
    UnknownUse,
}

pub struct Judge<'a> {
    options: &'a Options,
    data: &'a Data,
    locator: &'a Locator<'a>,
    relation: Relation,
    rules: &'a [ForbidRule],
    steps: SharedSteps,
}

impl<'a> Judge<'a> {
    pub fn new(
        Loader { options, data }: Loader<'a>,
        locator: &'a Locator<'a>,
        relation: Relation,
        rules: &'a [ForbidRule],
    ) -> Self {
        Self { options, data, locator, relation, rules, steps: SharedSteps::default() }
    }

    /// `is_sensitive` only saves the work on what will not be shown.
    pub fn part(
        &mut self,
        subject: &PairedSubject,
        part: &PairedPart,
        mut loaded: Parsed<Loaded>,
        is_sensitive: bool,
    ) -> Judgement {
        loaded.iter_mut().filter(|_| !part.is_identical()).for_each(|loaded| self.sharpen(loaded));
        let is_linked = matches!(part.content, Content::Links(..));
        let own_account = subject.account.as_deref().or(self.options.account.as_deref());
        let circumstances = Circumstances {
            role: part.role,
            kind: part.kind,
            account: own_account.filter(|_| !is_linked),
            own_account,
            put_on: part.put_on.as_deref(),
            is_linked,
            is_made: part.is_made(),
            is_sensitive,
        };
        let wants_managed = loaded.as_ref().is_ok_and(|loaded| loaded.wants_managed_policies);
        let mut documents = None;
        let mut judgement = match (&part.content, loaded) {
            (content, Err(diagnostic)) => invalid(content, diagnostic, self.locator),
            (Content::Documents(_), Ok(loaded)) => {
                let mut judgement = self.policies(&loaded, circumstances);
                if let Some(direction) = whole_grant(part, &loaded) {
                    let guards = loaded.statements.iter().flatten().map(|own| own.guard().cloned().unwrap_or_default());
                    judgement.settle(direction, &guards.fold(Guard::never(), |any, guard| any.or(&guard)));
                }
                documents = Some(loaded);
                judgement
            }
            (Content::Links(kind, links), Ok(loaded)) => {
                self.links(*kind, links, &part.lacks_target, loaded, circumstances)
            }
            (Content::Arguments(arguments, why), _) => arguments::judge(arguments, *why, self.locator),
            (Content::Gap(cause, why), _) => Judgement::either_way(Unsettled::Explained(*cause, why.clone())),
        };
        if let Content::Documents(sides) = &part.content {
            judgement.warnings.extend(explain::over_quota(part.kind, &sides.before, &sides.after));
            judgement.warnings.extend(explain::invalid_json(&sides.after));
        }
        if part.may_allow_less && judgement.proofs.less == Proof::RuledOut {
            let why =
                "What is allowed without the policy may be less than AWS's default: that rests on other settings.";
            judgement.proofs.less = Proof::Possible;
            judgement.unsettled.get_or_insert(Unsettled::Explained(Cause::MissingDocument, why.to_owned()));
        }
        if part.is_foreseen() {
            judgement.keep_only_gain();
        }
        if part.has_unknown_use && !judgement.is_equivalent() {
            judgement.leave_open(Unsettled::UnknownUse);
        }
        if part.is_foreseen() || part.has_unknown_use {
            keep_worst(&mut judgement.unchecked, Some(anything(UNSEEN_POLICY)));
        }
        judgement.unchecked.take_if(|_| judgement.proofs.more != Proof::Proven);
        judgement.when.take_if(|_| Verdict::of(judgement.proofs.more, judgement.proofs.less) == Verdict::Unknown);
        places::complete(&mut judgement, part, self.locator);
        let scene = Scene { relation: self.relation, subject, part, judgement: &judgement, locator: self.locator };
        judgement.remedies = remedies::of(scene, documents.as_ref());
        judgement.outlook = documents.and_then(|loaded| self.outlook(&judgement, loaded, circumstances));
        judgement.wants.extend(wants_managed.then_some(DataSet::ManagedPolicies));
        Judgement { pending: part.pending.iter().flat_map(|document| self.pending(document)).collect(), ..judgement }
    }

    /// For a copy of a judged part. Advice quotes the part's own resource and edits its own text.
    pub fn with_own_remedies(&self, subject: &PairedSubject, part: &PairedPart, judgement: Judgement) -> Judgement {
        let is_edited = matches!(part.content, Content::Documents(_)) && !part.is_identical();
        let loader = Loader { options: self.options, data: self.data };
        let mut loaded = is_edited.then(|| loader.part(part, Borrowed::default()).ok()).flatten();
        loaded.iter_mut().for_each(|loaded| self.sharpen(loaded));
        let scene = Scene { relation: self.relation, subject, part, judgement: &judgement, locator: self.locator };
        Judgement { remedies: remedies::of(scene, loaded.as_ref()), ..judgement }
    }

    fn sharpen(&self, loaded: &mut Loaded) {
        Side::BOTH.into_iter().for_each(|side| self.locator.sharpen(&mut loaded.statements[side]));
    }

    fn pending(&self, document: &Document) -> Vec<StatementView> {
        let loaded = Loader { options: self.options, data: self.data }.document(document).unwrap_or_default();
        loaded.statements.after.iter().map(|statement| lone_view(Side::After, statement, self.locator)).collect()
    }
}

/// A grant without a document that comes or goes whole gives or takes something, whatever its unknown values are.
fn whole_grant(part: &PairedPart, loaded: &Loaded) -> Option<Direction> {
    let only_allows = loaded.statements.iter().flatten().all(|statement| statement.effect == Effect::Allow);
    let is_grant = part.role == Role::Resource && only_allows && part.is_made();
    match loaded.statements.as_ref().map(Vec::is_empty) {
        PerSide { before: true, after: false } if is_grant => Some(Direction::More),
        PerSide { before: false, after: true } if is_grant => Some(Direction::Less),
        _ => None,
    }
}

/// A document outside the grammar has no meaning to compare, unless it is the very same on both sides.
fn invalid(content: &Content, diagnostic: Box<Diagnostic>, locator: &Locator) -> Judgement {
    let judgement = Judgement::either_way(Unsettled::Invalid(diagnostic));
    let Content::Documents(sides) = content else { return judgement };
    if sides.before.iter().map(|document| &document.root).eq(sides.after.iter().map(|document| &document.root)) {
        return Judgement::no_change();
    }
    Judgement { changes: arguments::edits(sides, locator), ..judgement }
}

impl Judgement {
    fn no_change() -> Self {
        Self {
            proofs: PerDirection::from_fn(|_| Proof::RuledOut),
            when: None,
            unsettled: None,
            outlook: None,
            edits_may_cancel: false,
            changes: Vec::new(),
            ignored: Vec::new(),
            examples: Vec::new(),
            assumptions: Vec::new(),
            warnings: Vec::new(),
            findings: Vec::new(),
            unchecked: None,
            remedies: Vec::new(),
            actions: None,
            statements: Vec::new(),
            unchanged_statements: 0,
            pending: Vec::new(),
            normalised: Vec::new(),
            wants: Vec::new(),
        }
    }

    fn either_way(why: Unsettled) -> Self {
        Self { proofs: PerDirection::from_fn(|_| Proof::Possible), unsettled: Some(why), ..Self::no_change() }
    }

    /// The same without its long lists, which the copies of a part share.
    pub fn outline(&mut self) -> Self {
        let lists = (take(&mut self.statements), take(&mut self.normalised), self.actions.take());
        let outline = self.clone();
        (self.statements, self.normalised, self.actions) = lists;
        outline
    }

    /// An outline, with its locations moved to a copy's documents.
    pub fn shifted(mut self, shifts: &[Shift]) -> Self {
        self.changes.iter_mut().for_each(|change| Shift::apply(shifts, &mut change.location));
        self.findings.iter_mut().for_each(|fired| Shift::apply(shifts, &mut fired.location));
        self
    }

    /// Takes the word of a judgement that knows more, unless that could not be finished.
    pub fn corrected_by(self, exact: Self) -> Self {
        match exact.unsettled {
            Some(Unsettled::Invalid(_) | Unsettled::By(Cause::StepBudget, _)) => self,
            _ if exact.proofs == self.proofs && exact.findings.len() == self.findings.len() => {
                Self { when: exact.when, unchecked: exact.unchecked, ..self }
            }
            _ => exact,
        }
    }

    /// Some edit is more than a likely reorder.
    pub fn is_edited(&self) -> bool {
        !self.is_equivalent() && !matches!(self.unsettled, Some(Unsettled::By(Cause::LooksLikeReorder, _)))
    }

    pub fn is_equivalent(&self) -> bool {
        self.proofs == PerDirection::from_fn(|_| Proof::RuledOut)
    }

    /// The change is known to run this way where the guard holds, and never the other.
    fn settle(&mut self, direction: Direction, guard: &Guard) {
        self.when = (!guard.is_always()).then(|| guard.words().to_string());
        self.proofs = PerDirection::from_fn(|own| if own == direction { Proof::Proven } else { Proof::RuledOut });
        self.unsettled = None;
    }

    /// Neither direction is ruled out any longer. What is proved stays so.
    fn leave_open(&mut self, why: Unsettled) {
        self.proofs = PerDirection::from_fn(|direction| self.proofs[direction].max(Proof::Possible));
        if self.proofs.contains(&Proof::Possible) {
            self.unsettled = Some(why);
        }
    }
}
