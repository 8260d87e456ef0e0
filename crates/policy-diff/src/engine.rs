//! One call: walks the paired subjects and parts, and assembles the report.

use std::collections::BTreeSet;

use policy_diff_catalogue::Data;
use policy_diff_core::principal::{Identity, is_account_id};
use policy_diff_core::value::display;
use policy_diff_decide::decision;
use policy_diff_input::{self as input, Content, Document, Paired};
use policy_diff_report::{
    Cause, DataSet, Decisions, Error, Ignored, Input, Options, Part, PolicyKind, Proof, Report, Request, SCHEMA, Side,
    Subject,
};

use crate::judge::{Setting, blank_part};
use crate::load::{Fault, Loaded};
use crate::{doubt, summary};

/// The most steps that the verdict of one part may take.
pub const STEP_BUDGET: u64 = 150_000_000;
/// All parts share this many steps, so that a plan full of hard policies still ends soon.
const SHARED_STEPS: u64 = 2 * STEP_BUDGET;
/// What a part still gets once those are gone. Ordinary policies need less than a tenth of it.
const LEAST_STEPS: u64 = 2_000_000;

const MASK: &str = "(sensitive)";

pub struct Engine<'a> {
    pub options: &'a Options,
    pub data: &'a Data,
    pub wants: BTreeSet<DataSet>,
    texts: [&'a str; 2],
    shared_steps: u64,
}

impl<'a> Engine<'a> {
    pub fn new(
        before: Input<'a>,
        after: Option<Input<'a>>,
        options: &'a Options,
        data: &'a Data,
    ) -> Result<Self, Error> {
        check(options).map_err(|message| Error::at(Side::Before, "", 0, message))?;
        let text = |input| if let Some(Input::Text(text)) = input { text } else { "" };
        Ok(Self {
            options,
            data,
            wants: BTreeSet::new(),
            texts: [text(Some(before)), text(after)],
            shared_steps: SHARED_STEPS,
        })
    }

    /// The steps that the next part may take.
    pub fn allowance(&self) -> u64 {
        self.shared_steps.clamp(LEAST_STEPS, STEP_BUDGET)
    }

    pub fn charge(&mut self, steps: u64) {
        self.shared_steps = self.shared_steps.saturating_sub(steps.saturating_sub(LEAST_STEPS));
    }

    pub fn report(&mut self, paired: Paired) -> Result<Report, Error> {
        // Among many subjects, one invalid document should not cost the answer for the rest.
        let is_lenient = paired.sources.plan || paired.subjects.len() > 1;
        let mut subjects = Vec::with_capacity(paired.subjects.len());
        for subject in paired.subjects {
            let parts = subject.parts.iter().map(|part| self.part(&subject, part, is_lenient));
            let parts = parts.collect::<Result<Vec<_>, _>>()?;
            let (verdict, headline) = summary::of_parts(&parts);
            let id = display(&subject.id).into_owned();
            subjects.push(Subject { id, verdict, headline, event: subject.event, drift: subject.drift, parts });
        }
        subjects.sort_by_cached_key(summary::rank);
        let (verdict, headline) = summary::of_subjects(&subjects, paired.sources.plan);
        Ok(Report {
            schema: SCHEMA,
            verdict,
            headline,
            summary: summary::counts(&subjects),
            sources: paired.sources,
            subjects,
            skipped: paired.skipped,
            notes: paired.notes,
            wants: self.wants.iter().copied().collect(),
        })
    }

    fn account<'s>(&self, subject: &'s input::Subject) -> Option<&'s str>
    where
        'a: 's,
    {
        subject.account.as_deref().or(self.options.account.as_deref())
    }

    fn part(&mut self, subject: &input::Subject, source: &input::Part, is_lenient: bool) -> Result<Part, Error> {
        let mut part = blank_part(&source.name, source.sensitive);
        let account = self.account(subject);
        let judged = match &source.content {
            Content::Documents { kind, before, after } => self.load(*kind, [before, after]).map(|loaded| {
                self.judge(&loaded, Setting { kind: *kind, account, link: None }, &mut part);
            }),
            Content::Links { kind, before, after } => {
                self.judge_links(*kind, [before, after], subject.one_sided, &mut part)
            }
        };
        match judged {
            Err(fault) if is_lenient => unreadable(&source.content, &fault, &mut part),
            Err(fault) => return Err(self.error(fault, source.sensitive)),
            Ok(()) => {}
        }
        part.pending =
            source.pending.iter().filter_map(|document| self.pending_statements(document)).flatten().collect();
        part.assumptions.extend(source.assumptions.iter().map(|text| display(text).into_owned()));
        let noise = source.ignored.iter().map(|noise| Ignored {
            reason: noise.reason,
            detail: display(&noise.detail).into(),
            count: 1,
        });
        part.ignored.extend(noise);
        crate::explain::explain_content(&source.content, &mut part);
        summary::conclude(&mut part);
        if source.sensitive {
            mask(&mut part);
        }
        Ok(part)
    }

    fn pending_statements(&mut self, document: &Document) -> Option<Vec<policy_diff_report::StatementView>> {
        let loaded = self.load(PolicyKind::Unstated, [&[], std::slice::from_ref(document)]).ok()?;
        Some(loaded.statements[1].iter().map(|statement| crate::diff::lone_view(Side::After, statement)).collect())
    }

    fn error(&self, fault: Fault, is_sensitive: bool) -> Error {
        let error = |message| Error::at(fault.side, self.texts[fault.side as usize], fault.error.at, message);
        if is_sensitive {
            return error("This sensitive value is not a valid policy.");
        }
        Error { suggestion: fault.error.suggestion.clone(), ..error(&fault.error.message) }
    }

    pub fn decisions(
        &mut self,
        paired: &Paired,
        subject: &str,
        part: &str,
        request: &Request,
    ) -> Result<Decisions, Error> {
        let refusal = |message: String| Error::at(Side::Before, "", 0, message);
        let subjects = paired.subjects.iter().filter(|candidate| display(&candidate.id) == subject);
        let mut parts = subjects.flat_map(|subject| subject.parts.iter().map(move |part| (subject, part)));
        let (owner, source) = parts
            .find(|(_, candidate)| display(&candidate.name) == part)
            .ok_or_else(|| refusal(format!("\"{subject}\" has no part \"{part}\".")))?;
        if source.sensitive {
            return Err(refusal("Requests cannot be tried against a sensitive policy.".into()));
        }
        let loaded = match &source.content {
            Content::Documents { kind, before, after } => self.load(*kind, [before, after]),
            Content::Links { kind, before, after } => self.load_links(*kind, [before, after]),
        };
        let Loaded { statements, .. } = loaded.map_err(|fault| self.error(fault, false))?;
        let [before, after] = statements.map(|side| decision(&side, request, self.account(owner)));
        Ok(Decisions { before, after })
    }

    pub fn normal_form(&mut self, document: Document) -> Result<String, Error> {
        let at = document.root.at;
        let loaded = self.load(PolicyKind::Unstated, [&[document], &[]]).map_err(|fault| self.error(fault, false))?;
        let [statements, _] = &loaded.statements;
        let is_unseen = |statement: &policy_diff_core::Statement| {
            statement.has_unseen_members() || statement.doubts().any(|cause| cause != Cause::Unreadable)
        };
        if statements.iter().any(is_unseen)
            || matches!(loaded.policies[0][..], [ref policy] if matches!(policy.version, policy_diff_core::Version::Other(_)))
        {
            let error = Error::at(
                Side::Before,
                self.texts[0],
                at,
                "The policy holds unknown values, so it has no normal form.",
            );
            return Err(error.suggest("Resolve its references and check its Version."));
        }
        Ok(policy_diff_core::normal_text(statements))
    }
}

fn check(options: &Options) -> Result<(), String> {
    if let Some(account) = options.account.as_ref().filter(|account| !is_account_id(account)) {
        return Err(format!("The resource's own account must be 12 digits, not \"{account}\"."));
    }
    let is_principal = |arn: &str| is_account_id(arn) || Identity::parse(arn).is_some() || arn.starts_with("arn:");
    match options.principals.iter().find(|(_, arn)| !is_principal(arn)) {
        Some((id, arn)) => Err(format!("{id} must be mapped to an ARN, not \"{arn}\".")),
        None => Ok(()),
    }
}

/// A document outside the grammar has no meaning to compare, unless it is the very same on both sides.
fn unreadable(content: &Content, fault: &Fault, part: &mut Part) {
    if let Content::Documents { before, after, .. } = content
        && before.iter().map(|document| &document.root).eq(after.iter().map(|document| &document.root))
    {
        return;
    }
    (part.more_access, part.less_access) = (Proof::Possible, Proof::Possible);
    let mut doubt = doubt::explain(Cause::Unreadable, part, &[]);
    doubt.explanation = match &fault.error {
        _ if part.sensitive => "It is not a valid policy.".into(),
        error => {
            format!("It is not a valid policy. {} {}", error.message, error.suggestion.as_deref().unwrap_or_default())
                .trim_end()
                .into()
        }
    };
    part.doubt = Some(doubt);
}

/// Keeps the verdict and the counts, and nothing that was read from the policy.
fn mask(part: &mut Part) {
    for change in &mut part.changes {
        (change.value, change.place, change.qualifier) = (MASK.into(), MASK.into(), None);
    }
    part.ignored.iter_mut().for_each(|ignored| ignored.detail = MASK.into());
    part.warnings.iter_mut().for_each(|warning| warning.message = MASK.into());
    part.findings.iter_mut().for_each(|finding| finding.request = None);
    part.doubt.iter_mut().for_each(|doubt| doubt.unique_ids.clear());
    (part.examples, part.statements, part.pending, part.normalised) = Default::default();
    part.actions = None;
}
