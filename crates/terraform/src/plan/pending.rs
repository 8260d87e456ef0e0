//! The data blocks that will be read during apply, and the policies that they feed.

use std::rc::Rc;

use policy_diff_inventory::policy::{names_principals, statements};
use policy_diff_inventory::types::resource_type;
use policy_diff_inventory::{
    Attached, Attachment, Document, Gap, Late, MAX_ATTACHED_VALUES, Resource, Role, Section, SettledBy,
};
use policy_diff_report::PolicyKind;
use policy_diff_source::Node;
use policy_diff_source::limits::Size;
use rustc_hash::FxHashMap;

use super::change::{PlanAction, ResourceChange, holds_late, is_late};
use super::waits::LateSources;
use crate::address::{split_key, steps, without_keys};
use crate::policy_document;

/// Where the text does not say which data block feeds a policy, up to this many are all shown.
const MOST_GUESSED_SOURCES: usize = 3;

/// How many blocks may take in each other's documents in a chain.
const MOST_MERGES: usize = 6;

/// How many actions of an old policy are looked for in a block.
const MOST_COMPARED_ACTIONS: usize = 200;

pub struct Pending<'a> {
    sources: LateSources<'a>,
    /// The indexes of the policy documents among `sources`.
    blocks: Vec<usize>,
    /// The same indexes, by address without keys and by [`module_and_name`].
    by_name: FxHashMap<String, usize>,
    /// How many of the blocks, and of the late policies, name no principal and how many do.
    counts: [[usize; 2]; 2],
    is_json: bool,
    is_partial: bool,
    values_left: usize,
}

impl<'a> Pending<'a> {
    pub fn of(changes: &'a [ResourceChange], is_json: bool, is_partial: bool) -> Self {
        let sources = LateSources::of(changes);
        let (mut blocks, mut by_name, mut counts) = (Vec::new(), FxHashMap::default(), [[0; 2]; 2]);
        for (place, block) in sources.all.iter().enumerate() {
            let Some(arguments) = document_block(block) else { continue };
            blocks.push(place);
            by_name.insert(without_keys(&block.address), place);
            by_name.insert(module_and_name(block), place);
            counts[0][usize::from(names_principals(&policy_document::build(arguments)))] += 1;
        }
        for change in changes.iter().filter(|change| !blocks.is_empty() && !change.is_data && !change.drift) {
            let resource_type = resource_type(&change.type_name);
            for own in change.attributes.after.iter().flat_map(Node::members).filter(|own| holds_late(&own.node)) {
                match own.name() {
                    "assume_role_policy" => counts[1][1] += 1,
                    "inline_policy" => counts[1][0] += usize::from(own.node.is_list()),
                    name if resource_type.holds_document(name) => {
                        counts[1][usize::from(resource_type.role.names_principals())] += 1
                    }
                    _ => {}
                }
            }
        }
        Self { sources, blocks, by_name, counts, is_json, is_partial, values_left: MAX_ATTACHED_VALUES }
    }

    pub fn gap(&self) -> Option<Gap> {
        (self.is_partial && !self.blocks.is_empty() && self.counts[1] == [0, 0]).then_some(Gap::Untaken)
    }

    /// Records what is known of each late document, and fills in the statements of the block that it is seen to read.
    pub fn add_to(&mut self, change: &ResourceChange, before: Option<&Resource>, resource: &mut Resource) {
        let late = resource.attachments.iter().filter(|own| own.document().is_some_and(|own| is_late(&own.root)));
        let late: Vec<_> = late.map(|own| own.attribute.clone()).collect();
        let mut shown = Vec::new();
        for attachment in &mut resource.attachments {
            let (attribute, role) = (&attachment.attribute, attachment.role);
            let Attached::Inline(document) = &mut attachment.policy else { continue };
            if document.is_made || !(is_late(&document.root) || change.settled.contains(attribute)) {
                continue;
            }
            let is_open = is_late(&document.root) && late.iter().filter(|own| *own == attribute).count() == 1;
            let mut old =
                before.iter().flat_map(|before| &before.attachments).filter(|old| old.attribute == *attribute);
            let old = old.find_map(Attachment::document);
            let block = is_open.then(|| self.block_of(change, attribute, role, old)).flatten();
            let waits = self.sources.waits(change, attribute, block);
            // If the source was given and did not settle the document, it does not pass the block on unchanged.
            let foreseen = block
                .filter(|_| change.written.is_none())
                .and_then(|block| Some((block, self.document(block, MOST_MERGES)?)));
            let is_set = change.configured.as_ref().is_none_or(|own| own.attributes.contains(attribute));
            let settled_by = match change.written {
                None if is_set => SettledBy::Source,
                Some(_) if is_set && !self.is_json => SettledBy::PlanJson,
                _ => SettledBy::Apply,
            };
            let shown_of = change.configured.iter().flat_map(|own| &own.made_from).find(|(name, _)| name == attribute);
            let made_from = shown_of.map(|(_, values)| values.clone()).unwrap_or_default();
            document.late = Some(Rc::new(Late { is_foreseen: foreseen.is_some(), settled_by, waits, made_from }));
            if let Some((block, (root, is_sensitive))) = foreseen {
                let address = &self.sources.all[block].address;
                resource.assumptions.push(format!("Its {attribute} is taken to be what {address} gives."));
                (document.root, attachment.is_sensitive) = (root, attachment.is_sensitive || is_sensitive);
                shown.push(block);
            }
        }
        if shown.len() < late.len() {
            shown = self.candidates(change);
        }
        for block in shown {
            let Some((root, is_sensitive)) = self.document(block, MOST_MERGES) else { continue };
            let name = Some(Node::text(self.sources.all[block].address.as_str(), root.span));
            let document = Attached::Inline(Document { name, ..Document::new(root) });
            let attachment = Attachment::new(Role::Unstated, PolicyKind::Unstated, Section::Policy, document);
            resource.pending.push(Attachment { is_sensitive, ..attachment });
        }
    }

    /// The one block that makes an attribute late, if the plan shows that and shows all of the block.
    fn block_of(&self, change: &ResourceChange, attribute: &str, role: Role, old: Option<&Document>) -> Option<usize> {
        let block = match (self.sources.feeding(change, attribute), &change.configured) {
            (Some(feeding), _) => (feeding.len() == 1).then(|| feeding[0])?,
            (None, Some(configured)) if !configured.attributes.iter().any(|own| **own == *attribute) => return None,
            _ => self.inferred(change, role, old)?,
        };
        whole_block(self.sources.all[block]).map(|_| block)
    }

    /// Without references, the block is found by ruling the others out, or by both its name and its content.
    fn inferred(&self, change: &ResourceChange, role: Role, old: Option<&Document>) -> Option<usize> {
        let root = |block: usize| document_block(self.sources.all[block]).map(policy_document::build);
        let has_principals = old.map_or(role.names_principals(), |old| names_principals(&old.root));
        let fits = |block: &usize| root(*block).is_some_and(|root| names_principals(&root) == has_principals);
        let is_alone = self.sources.all.len() == 1 && change.action == PlanAction::Update;
        let is_only_pair = self.counts.iter().all(|counts| counts[usize::from(has_principals)] == 1);
        if !self.is_partial && (is_alone || (is_only_pair && !self.is_json)) {
            // Another data source may be what makes the policy late, while the block feeds something else.
            let has_rival = self.sources.all.iter().filter(|own| own.is_data).count() > self.blocks.len();
            let is_akin = |block: &usize| {
                let is_namesake = self.by_name.get(&module_and_name(change)) == Some(block);
                is_namesake
                    || old.zip(root(*block)).is_none_or(|(old, new)| kept_actions(&old.root, &new).contains(&true))
            };
            return self.blocks.iter().copied().find(fits).filter(|block| !has_rival || is_akin(block));
        }
        let namesake = self.by_name.get(&module_and_name(change)).copied().filter(fits)?;
        let kept = kept_actions(&old?.root, &root(namesake)?);
        (!kept.is_empty() && !kept.contains(&false)).then_some(namesake)
    }

    /// The blocks that may feed the change's policies.
    fn candidates(&self, change: &ResourceChange) -> Vec<usize> {
        match (&change.configured, self.by_name.get(&module_and_name(change))) {
            (Some(configured), _) => {
                configured.reads.iter().filter_map(|read| self.by_name.get(read)).copied().collect()
            }
            (None, Some(&place)) => vec![place],
            (None, None) if self.blocks.len() <= MOST_GUESSED_SOURCES => self.blocks.clone(),
            (None, None) => Vec::new(),
        }
    }

    /// A block's policy, with those of the late blocks that it merges, and whether any is marked as sensitive.
    fn document(&mut self, place: usize, merges_left: usize) -> Option<(Node, bool)> {
        let block = self.sources.all[place];
        let (mut arguments, mut is_sensitive) = (document_block(block)?.clone(), !block.sensitive.after.is_empty());
        self.values_left = self.values_left.checked_sub(Size::of(&arguments).values)?;
        for key in policy_document::MERGED.as_flattened() {
            let Some(merged) = block.after(key).filter(|own| own.is_list() || key.ends_with("json")) else { continue };
            let late = merged.items().iter().filter(|own| is_late(own)).count();
            let feeding = self.sources.feeding(block, key).filter(|own| own.len() == late && merges_left > 0);
            // Only JSON lists references in their order, which decides between overrides.
            let feeding = feeding.filter(|_| self.is_json || late == 1);
            let (mut feeding, mut items) = (feeding.unwrap_or_default().into_iter(), Vec::new());
            for item in merged.items() {
                let inner = is_late(item).then(|| feeding.next()).flatten();
                let inner = inner.and_then(|inner| self.document(inner, merges_left - 1));
                is_sensitive |= inner.as_ref().is_some_and(|inner| inner.1);
                items.push(inner.map_or_else(|| item.clone(), |inner| inner.0));
            }
            if late > 0 {
                arguments = arguments.with_member(key, Node::list(items, merged.span));
            }
        }
        Some((policy_document::build(&arguments), is_sensitive))
    }
}

/// For each action of the old policy, whether the new one has it.
fn kept_actions(old: &Node, new: &Node) -> Vec<bool> {
    let [old, new] = [old, new].map(|root| statements(root).iter().flat_map(|own| own.items_at("Action")));
    old.take(MOST_COMPARED_ACTIONS).map(|action| new.clone().any(|own| own == action)).collect()
}

fn document_block(change: &ResourceChange) -> Option<&Node> {
    change
        .attributes
        .after
        .as_ref()
        .filter(|_| change.action == PlanAction::Read && change.type_name == policy_document::TYPE)
}

/// The arguments of a policy document that will be read during apply, unless some are hidden or cut.
pub fn whole_block(change: &ResourceChange) -> Option<&Node> {
    document_block(change).filter(|own| own.rest().is_none() && !change.is_cut && change.unread_line.is_none())
}

/// An address without the steps that give its type.
fn module_and_name(change: &ResourceChange) -> String {
    format!("{} {}{}", change.module(), steps(&change.address).pop().unwrap_or_default(), split_key(&change.address).1)
}
