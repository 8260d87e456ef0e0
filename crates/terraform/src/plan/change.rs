//! What every form of a plan is read into.

use policy_diff_inventory::{DependsOn, Event, Gap, Marked, Resource, Secrets};
use policy_diff_report::PerSide;
use policy_diff_source::{Node, Origin, Text, Unknown};

use crate::address::{type_in, without_last};

pub struct ChangeList {
    pub form: &'static str,
    pub changes: Vec<ResourceChange>,
    /// Pieces of policies that were pasted without their resource.
    pub fragments: Option<PerSide<Resource>>,
    /// The plan lists unchanged resources too, and hides nothing.
    pub is_whole: bool,
    /// The input is only a piece of the plan's text.
    pub is_partial: bool,
    /// The after side is what was found in AWS, and not what is planned.
    pub is_found: bool,
    pub secrets: Secrets,
    pub notes: Vec<String>,
    /// These hold for every resource.
    pub assumptions: Vec<String>,
    pub gap: Option<Gap>,
    /// As a plan's JSON has them.
    pub configuration: Option<Node>,
    pub variables: Option<Node>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlanAction {
    Nothing,
    Create,
    #[default]
    Update,
    Replace {
        destroys_last: bool,
    },
    Destroy,
    Read,
    Forget,
}

#[derive(Default)]
pub struct ResourceChange {
    /// Empty for lines that were pasted without their header.
    pub address: String,
    pub type_name: String,
    pub action: PlanAction,
    pub is_data: bool,
    pub drift: bool,
    pub imported: bool,
    pub moved_from: Option<String>,
    /// `None` on a side where the resource does not exist.
    pub attributes: PerSide<Option<Node>>,
    pub sensitive: PerSide<Marked>,
    /// Stands for the resource's account.
    pub provider: Option<Unknown>,
    pub provider_key: Option<String>,
    /// Only the plan's prior state has the resource.
    pub is_stored: bool,
    /// The resource's arguments as the source gives them, if the source was given.
    pub written: Option<Node>,
    /// The late attributes that `written` has filled in.
    pub settled: Vec<Text>,
    /// What the plan's configuration says of the resource, if the plan has one.
    pub configured: Option<Configured>,
    /// The start offsets of documents that the text prints once, as differing only in whitespace.
    pub respaced: Vec<usize>,
    /// A data source whose arguments are all known, and that is read late only because something else changes.
    pub only_waits: bool,
    /// The paste starts or ends inside the resource.
    pub is_cut: bool,
    /// The input names the resource, but does not give its values.
    pub is_unshown: bool,
    /// The first of its lines that could not be understood.
    pub unread_line: Option<usize>,
}

pub struct Configured {
    /// The attributes that the configuration sets. A plan leaves `dynamic` blocks out.
    pub attributes: Vec<Text>,
    /// The resources and data sources that it reads, by their addresses without keys.
    pub reads: Vec<String>,
    /// For each late attribute, the instances that it reads, also through variables and outputs. A reference that
    /// cannot be followed, such as a local, adds an empty string, and a variable adds [`VARIABLE`].
    pub feeds: Vec<(Text, Vec<String>)>,
    /// For each late attribute, the expressions and variable values met while following its references.
    pub made_from: Vec<(Text, Vec<Node>)>,
    pub depends_on: Option<DependsOn>,
}

pub const VARIABLE: &str = "var";

pub fn is_late(node: &Node) -> bool {
    node.is_unknown_by(&Origin::AfterApply)
}

pub fn holds_late(node: &Node) -> bool {
    node.any(&mut is_late)
}

impl ChangeList {
    pub fn new(form: &'static str) -> Self {
        Self {
            form,
            changes: Vec::new(),
            fragments: None,
            is_whole: false,
            is_partial: false,
            is_found: false,
            secrets: Secrets::default(),
            notes: Vec::new(),
            assumptions: Vec::new(),
            gap: None,
            configuration: None,
            variables: None,
        }
    }
}

impl ResourceChange {
    pub fn of(address: &str) -> Self {
        Self { address: address.to_owned(), type_name: type_in(address), ..Self::default() }
    }

    /// A resource that the plan leaves as it is.
    pub fn resting(address: &str, attributes: Node) -> Self {
        Self {
            action: PlanAction::Nothing,
            attributes: PerSide::from_fn(|_| Some(attributes.clone())),
            ..Self::of(address)
        }
    }

    /// Whether something in it is not known until apply.
    pub fn has_late_value(&self) -> bool {
        matches!(self.action, PlanAction::Create | PlanAction::Replace { .. } | PlanAction::Read)
            || self.attributes.after.iter().any(holds_late)
    }

    /// The address of the module instance that it is in, with a dot, or nothing.
    pub fn module(&self) -> &str {
        without_last(&self.address, if self.is_data { 3 } else { 2 })
    }

    pub fn after(&self, attribute: &str) -> Option<&Node> {
        self.attributes.after.as_ref()?.get(attribute)
    }

    pub fn feeds(&self, attribute: &str) -> Option<&[String]> {
        self.configured.as_ref()?.feeds.iter().find(|(own, _)| **own == *attribute).map(|(_, feeds)| &feeds[..])
    }

    /// `None` if nothing happens to the resource.
    pub fn event(&self) -> Option<Event> {
        let action = match (self.action, self.drift) {
            (PlanAction::Destroy, true) => Some("deleted"),
            (PlanAction::Create, _) => Some("created"),
            (PlanAction::Replace { .. }, _) => Some("replaced"),
            (PlanAction::Destroy, _) => Some("destroyed"),
            (PlanAction::Forget, _) => Some("forgotten"),
            (PlanAction::Nothing | PlanAction::Update | PlanAction::Read, _) => None,
        };
        let moved = self.moved_from.as_ref().map(|address| format!("moved from {address}"));
        let words: Vec<_> =
            [self.imported.then_some("imported"), moved.as_deref(), action].into_iter().flatten().collect();
        let stays = !matches!(self.action, PlanAction::Create | PlanAction::Destroy);
        let is_marked_anew =
            self.action == PlanAction::Update && !self.drift && self.sensitive.before != self.sensitive.after;
        (!self.is_data && (self.action != PlanAction::Nothing || !words.is_empty())).then(|| Event {
            is_notable: (stays && !words.is_empty()) || is_marked_anew,
            words: (!words.is_empty()).then(|| words.join(", ")),
            destroys_last: self.action == PlanAction::Replace { destroys_last: true },
            respaced: self.respaced.clone(),
        })
    }
}
