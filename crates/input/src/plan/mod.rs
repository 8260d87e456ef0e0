//! A plan holds both sides. Its text, its JSON and the provider's log all become a list of changes.

pub mod json;
pub mod log;
mod subjects;
pub mod text;

use crate::value::{Node, Text, reference};
use policy_diff_report::Side;

use crate::Subject;
use crate::fault::Parsed;
use crate::pair::Claims;
use crate::resource::Resource;
use crate::secrets::{Marked, Secrets};
use crate::snapshot::{Family, Holder, Snapshot};

pub struct Plan {
    pub form: &'static str,
    pub side: Side,
    pub changes: Vec<Change>,
    /// Pieces of policies that were pasted without their resource.
    pub fragments: Vec<Subject>,
    /// It lists unchanged resources too, and hides nothing.
    pub is_whole: bool,
    /// What separate resources put on roles and the like, which then shows as their drift.
    pub claims: Claims,
    pub secrets: Secrets,
    pub notes: Vec<String>,
    /// Holds for every subject.
    pub assumptions: Vec<String>,
    pub gap: Option<Gap>,
}

/// The text itself says that there is more to the plan than it shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Gap {
    /// Planning stopped at an error.
    Failed,
    /// The summary counts more resources than are shown.
    Truncated,
    /// Some changes are left to a later run.
    Deferred,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    Nothing,
    Create,
    #[default]
    Update,
    Replace,
    Destroy,
    Read,
    Forget,
}

#[derive(Default)]
pub struct Change {
    pub address: String,
    pub resource_type: String,
    pub action: Action,
    pub is_data: bool,
    pub drift: bool,
    pub imported: bool,
    pub moved_from: Option<String>,
    /// Before and after. A resource that does not exist has none.
    pub attributes: [Option<Node>; 2],
    pub sensitive: [Marked; 2],
    /// The attributes that the configuration sets, where the plan says.
    pub configured: Option<Vec<Text>>,
    /// The data blocks that the configuration reads.
    pub sources: Vec<String>,
    /// Where documents start that the text prints once, as differing in whitespace only.
    pub respaced: Vec<usize>,
    /// The paste ends or starts inside it.
    pub is_cut: bool,
    /// The first of its lines that could not be understood.
    pub unread_line: Option<usize>,
    pub assumptions: Vec<String>,
}

pub const BEFORE: usize = 0;
pub const AFTER: usize = 1;

impl Plan {
    pub fn new(form: &'static str, side: Side) -> Self {
        Self {
            form,
            side,
            changes: Vec::new(),
            fragments: Vec::new(),
            is_whole: false,
            claims: Claims::default(),
            secrets: Secrets::default(),
            notes: Vec::new(),
            assumptions: Vec::new(),
            gap: None,
        }
    }

    /// Against another input, a plan stands for its result.
    pub fn into_result(self) -> Parsed<Snapshot> {
        let mut snapshot = self.snapshot(AFTER, |change| !change.is_data)?;
        if !self.is_whole {
            snapshot.holders.iter_mut().for_each(|holder| {
                holder.slots.retain(|slot| !slot.is_empty());
                holder.partial = true;
            });
        }
        snapshot.notes.push(
            "A plan is compared as it will be once applied. To see what the plan itself changes, give it alone."
                .to_owned(),
        );
        Ok(Snapshot { lists_everything: self.is_whole, secrets: self.secrets, ..snapshot })
    }

    fn snapshot(&self, moment: usize, is_wanted: fn(&Change) -> bool) -> Parsed<Snapshot> {
        let changes = self.changes.iter().filter(|change| !change.drift && is_wanted(change));
        let existing = changes.filter(|change| change.attributes[moment].is_some());
        let holders = existing.map(|change| change.holder(moment, self.side)).collect::<Parsed<_>>()?;
        Ok(Snapshot::of_resources(self.form, Family::State, holders))
    }
}

impl Change {
    fn holder(&self, moment: usize, side: Side) -> Parsed<Holder> {
        let Some(attributes) = &self.attributes[moment] else { return Ok(Holder::default()) };
        let (id, resource_type, sensitive) = (&self.address, &self.resource_type, &self.sensitive[moment]);
        let mut holder = Resource { id, resource_type, attributes, sensitive, side, authored: false }.read()?;
        holder.aliases.push(reference(&format!("{id}.arn")).into());
        Ok(holder)
    }

    fn event(&self) -> Option<String> {
        let action = match (self.action, self.drift) {
            (Action::Destroy, true) => Some("deleted"),
            (Action::Create, _) => Some("created"),
            (Action::Replace, _) => Some("replaced"),
            (Action::Destroy, _) => Some("destroyed"),
            (Action::Forget, _) => Some("forgotten"),
            (Action::Nothing | Action::Update | Action::Read, _) => None,
        };
        let moved = self.moved_from.as_ref().map(|address| format!("moved from {address}"));
        let events: Vec<_> =
            [self.imported.then_some("imported"), moved.as_deref(), action].into_iter().flatten().collect();
        (!events.is_empty()).then(|| events.join(", "))
    }
}

/// Keeps what two different plans hide from passing for one thing.
fn hidden_name(what: &str, side: Side) -> String {
    match side {
        Side::Before => what.to_owned(),
        Side::After => format!("{what}, in the second input"),
    }
}

/// The steps of an address, without their keys: `module.a["x.y"].t.n[0]` is `module`, `a`, `t`, `n`.
fn steps(address: &str) -> Vec<String> {
    let (mut steps, mut step) = (Vec::new(), String::new());
    let (mut in_key, mut in_quotes, mut escaped) = (false, false, false);
    for character in address.chars() {
        match character {
            _ if escaped => escaped = false,
            '\\' if in_quotes => escaped = true,
            '"' => in_quotes = !in_quotes,
            _ if in_quotes => {}
            '[' | ']' => in_key = character == '[',
            _ if in_key => {}
            '.' => steps.push(std::mem::take(&mut step)),
            _ => step.push(character),
        }
    }
    steps.push(step);
    steps
}

fn type_in(address: &str) -> String {
    steps(address).into_iter().nth_back(1).unwrap_or_default()
}
