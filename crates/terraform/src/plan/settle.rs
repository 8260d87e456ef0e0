//! Fills in what a plan leaves unknown, from the source that it was made from.

use policy_diff_inventory::policy::is_policy;
use policy_diff_inventory::{Attached, Resource, Secrets};
use policy_diff_source::wording::some_of;
use policy_diff_source::{Concatenation, Member, Node, Origin, Parsed, Piece, Span, Text, Unknown, Value};

use super::change::{ChangeList, Configured, PlanAction, ResourceChange, VARIABLE, holds_late, is_late};
use super::expressions::Expressions;
use super::pending::whole_block;
use super::{identifiers, mismatch};
use crate::address::{plain, split_key, without_keys};
use crate::configuration::{Configuration, PlannedValues, Variables, WrittenBlock};
use crate::likeness::{is_within, may_be_same, relocated};
use crate::policy_document;

/// The limit for one attribute, since each block is compared with all of the source's.
const MOST_BLOCKS: usize = 200;

impl ChangeList {
    /// Unless exactly one of the root modules fits the plan, this only notes why none is used.
    pub(super) fn settle(&mut self, sources: &[Configuration]) -> Parsed<()> {
        if sources.is_empty() {
            return Ok(());
        }
        identifiers::fill_in(&mut self.changes, self.configuration.as_ref());
        let variables = Variables::Planned(self.values());
        let expressions = Expressions::of(self.configuration.as_ref(), None, &mut Secrets::default());
        let (mut fitting, mut mismatch) = (Vec::new(), String::new());
        for configuration in sources {
            let source = configuration.written(&variables)?;
            match mismatch::find(&self.changes, &expressions, &source) {
                Some(found) if sources.len() == 1 => {
                    mismatch = format!("it is not what the plan was made from, since {found}")
                }
                Some(_) => mismatch = "none of its root modules is the one that the plan was made from".to_owned(),
                None => fitting.push(source),
            }
        }
        let Some(source) = fitting.pop().filter(|_| fitting.is_empty()) else {
            let why = if fitting.is_empty() { &mismatch } else { "several of its root modules fit the plan" };
            self.notes.push(format!("The source is not used: {why}."));
            return Ok(());
        };
        for change in &mut self.changes {
            let is_planned = mismatch::is_configured(change) && change.action != PlanAction::Nothing;
            if let Some(written) = source.instance(&change.address).filter(|_| is_planned) {
                change.settle(written, [&self.secrets, &source.secrets]);
            }
        }
        if !source.shut.is_empty() {
            let names = some_of(&source.shut);
            self.notes.push(format!("The source does not hold the code of {names}, so it settles nothing there."));
        }
        self.secrets.absorb(source.secrets);
        Ok(())
    }

    fn values(&self) -> PlannedValues {
        let mut planned = PlannedValues::default();
        for variable in self.variables.iter().flat_map(Node::members) {
            let value = variable.node.get("value").map(|value| (format!("var.{}", variable.name()), value.clone()));
            planned.attributes.extend(value);
        }
        for change in self.changes.iter().filter(|change| !change.drift) {
            let (Some(after), address) = (&change.attributes.after, plain(&change.address)) else { continue };
            // Text may hide any part of a list or a block, and prints JSON as the value that it holds.
            let shown =
                if self.is_whole { after.clone() } else { after.retaining(|own| own.node.as_scalar().is_some()) };
            planned.sensitive.extend(change.sensitive.after.iter().map(|name| format!("{address}.{name}")));
            if let Some(block) = whole_block(change) {
                let is_masked = block.any(&mut |node| node.is_unknown_by(&Origin::Sensitive));
                planned.sensitive.extend((is_masked || !change.sensitive.after.is_empty()).then(|| address.clone()));
                planned.documents.insert(address.clone(), policy_document::build(block));
            }
            let (block, key) = split_key(&change.address);
            if self.is_whole && !key.is_empty() && (change.is_data || !change.is_stored) {
                planned.keys.push((plain(block), key.to_owned()));
            }
            planned.attributes.insert(address, shown);
        }
        planned
    }
}

impl ResourceChange {
    /// The feeds of each late attribute, as far as the block's own references show them.
    fn feeds_by(&self, written: &WrittenBlock) -> Vec<(Text, Vec<String>)> {
        let feed = |read: &String| match read.split('.').next() {
            Some("var") if self.module().is_empty() => VARIABLE.to_owned(),
            Some("var" | "local" | "module") => String::new(),
            _ => format!("{}{read}", self.module()),
        };
        let late = written.references.iter().filter(|(name, _)| self.after(name).is_some_and(holds_late));
        late.map(|(name, reads)| (name.clone(), reads.iter().map(feed).collect())).collect()
    }

    fn settle(&mut self, written: &WrittenBlock, secrets: [&Secrets; 2]) {
        let module = without_keys(self.module());
        let reads = written.references.iter().flat_map(|(_, reads)| reads).map(|read| format!("{module}{read}"));
        let shown = self.configured.take().map(|own| (own.feeds, own.made_from));
        let (feeds, made_from) = shown.unwrap_or_else(|| (self.feeds_by(written), Vec::new()));
        self.configured = Some(Configured {
            attributes: written.references.iter().map(|(name, _)| name.clone()).collect(),
            reads: reads.collect(),
            feeds,
            made_from,
            depends_on: written.depends_on.clone(),
        });
        self.written = Some(written.arguments.clone());
        let Some(after) = self.attributes.after.as_mut().filter(|_| !self.is_data) else { return };
        for Member { key, node } in written.arguments.members() {
            let name = key.shown();
            let Some(planned) = after.get(&name).filter(|planned| holds_late(planned)) else { continue };
            let value = filled(planned, node);
            if value != *planned {
                let is_secret = written.sensitive.contains(&name) || secrets.iter().any(|own| own.is_in_value(&value));
                self.sensitive.after.extend(is_secret.then(|| name.clone()));
                *after = after.with_member(&name, as_late(&value));
                self.settled.push(name);
            }
        }
    }
}

/// The plan's value, with the source's in place of what is late. Blocks keep what the provider adds to them.
fn filled(planned: &Node, written: &Node) -> Node {
    let block = |own: &Node| {
        let mut alike = written.items().iter().filter(|theirs| is_within(theirs, own));
        alike.next().filter(|_| alike.next().is_none()).map_or_else(|| own.clone(), |only| filled(own, only))
    };
    let member = |Member { key, node }: &Member| Member {
        key: key.clone(),
        node: written.get(&key.shown()).map_or_else(|| node.clone(), |theirs| filled(node, theirs)),
    };
    let is_plain = written.is_known() && !written.is_unset() && !written.any(&mut Node::is_object);
    match planned.items() {
        _ if !holds_late(planned) => planned.clone(),
        _ if planned.is_object() => Node::object(planned.members().iter().map(member), planned.span),
        items if items.iter().any(Node::is_object) && items.len() <= MOST_BLOCKS => {
            Node::list(items.iter().map(block), planned.span)
        }
        _ if is_plain || (is_late(planned) && written.any(&mut is_policy)) => written.clone(),
        _ => planned.clone(),
    }
}

/// Makes the source's unknowns late: each has one value in this plan, which no one chooses and which proves nothing.
fn as_late(node: &Node) -> Node {
    let late = |own: &Unknown| match own.is_expression() {
        true => Unknown::withheld(Origin::AfterApply, Span::BUILT_IN, &format!("{:x}", own.digest().0), own.shape())
            .labelled(&own.to_string()),
        false => own.clone(),
    };
    match &node.value {
        Value::Unknown(own) => late(own).at(node.span),
        Value::Interpolated(pieces) => {
            let mut text = Concatenation::default();
            pieces.iter().for_each(|piece| match piece {
                Piece::Text(known) => text.push_str(known),
                Piece::Unknown(own) => text.push_unknown(late(own)),
            });
            text.finish(node.span)
        }
        Value::Object(members) => Node::object(
            members.iter().map(|own| Member { key: as_late(&own.key), node: as_late(&own.node) }),
            node.span,
        ),
        _ => node.map_values(as_late),
    }
}

/// Notes which attributes were taken from the source, and gives the plan's policies their spans in the source.
pub fn relocate(change: &ResourceChange, resource: &mut Resource) {
    let Some(written) = &change.written else { return };
    resource.written_at = Some(written.span);
    let is_read = |name: &&_| resource.attachments.iter().any(|own| own.attribute == **name);
    let settled: Vec<_> = change.settled.iter().filter(is_read).collect();
    resource.assumptions.extend((!settled.is_empty()).then(|| {
        format!(
            "Its {} is worked out from the source, which is taken to be as it was when the plan was made.",
            some_of(&settled)
        )
    }));
    for attachment in &mut resource.attachments {
        let Attached::Inline(document) = &mut attachment.policy else { continue };
        let Some(argument) = written.get(&attachment.attribute).filter(|_| document.late.is_none()) else { continue };
        argument.any(&mut |own| {
            let is_model = is_policy(own) && is_policy(&document.root) && may_be_same(&document.root, own);
            if is_model {
                // The root keeps its span, which is how "whitespace changes" in plan text is looked up.
                document.root = Node { span: document.root.span, ..relocated(&document.root, own) };
            }
            is_model
        });
    }
}
