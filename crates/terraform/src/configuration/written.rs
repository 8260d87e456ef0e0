//! What the source gives each block, once it is evaluated against a plan.

use policy_diff_inventory::policy::is_policy;
use policy_diff_inventory::types::MODULE;
use policy_diff_inventory::{DependsOn, Marked, Secrets};
use policy_diff_source::sorting::distinct;
use policy_diff_source::{Member, Node, Parsed, Shape, Text, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::{Defined, referred_by};
use super::evaluator::{BlockInstance, Evaluator};
use super::hcl::{Block, Expression, Structure};
use super::syntax::ignored_changes;
use crate::address::{plain, without_keys};
use crate::strict_json::decode;

#[derive(Default)]
pub struct WrittenSource {
    pub blocks: Vec<WrittenBlock>,
    /// Indexes into `blocks`, by plain address.
    places: FxHashMap<String, usize>,
    /// The address of each block, and of each module with an instance followed by a dot. All without keys.
    pub declared: FxHashSet<String>,
    /// The addresses of the blocks whose instances are not all known.
    unlisted: FxHashSet<String>,
    /// The calls that cannot be opened.
    pub shut: Vec<String>,
    pub secrets: Secrets,
}

/// One instance of a resource, a data source or a module call.
pub struct WrittenBlock {
    pub address: Text,
    /// JSON text in the arguments is decoded. For an opened module call, these are its variables.
    pub arguments: Node,
    pub sensitive: Marked,
    /// The policy of an `aws_iam_policy_document`.
    pub document: Option<Node>,
    /// For each argument and kind of nested block, the sorted addresses in its module that it refers to.
    pub references: Vec<(Text, Vec<String>)>,
    /// The block's own, or that of an enclosing module call.
    pub depends_on: Option<DependsOn>,
    pub is_shut: bool,
}

impl WrittenSource {
    pub fn instance(&self, address: &str) -> Option<&WrittenBlock> {
        self.places.get(&plain(address)).map(|&place| &self.blocks[place])
    }

    /// Whether this address may be among the instances that the source cannot list.
    pub fn may_hide(&self, address: &str) -> bool {
        let address = without_keys(address) + ".";
        address.match_indices('.').any(|(end, _)| self.unlisted.contains(&address[..end]))
    }
}

pub fn read(mut evaluator: Evaluator) -> Parsed<WrittenSource> {
    evaluator.evaluate_blocks()?;
    let mut source = WrittenSource::default();
    for scope in evaluator.listed_scopes.clone() {
        evaluator.enter(scope);
        let module = evaluator.address("");
        let above = source.instance(module.trim_end_matches('.')).and_then(|call| match &call.depends_on {
            Some(DependsOn::Own(_)) => Some(DependsOn::Module(without_keys(&call.address))),
            other => other.clone(),
        });
        source.declared.insert(without_keys(&module));
        for definition in &evaluator.definitions.all {
            let Defined::Block(block) = definition.defined else { continue };
            let address = without_keys(&evaluator.address(&definition.address));
            source.declared.insert(address.clone());
            for place in evaluator.places_of(&definition.address) {
                let instance = evaluator.instance(place);
                let mut written = written(&mut evaluator, &instance, block)?;
                written.depends_on = written.depends_on.or(above.clone());
                if written.is_shut && source.shut.last() != Some(&address) {
                    source.shut.push(address.clone());
                }
                if written.is_shut || instance.has_hidden_key() {
                    source.unlisted.insert(address.clone());
                }
                if instance.existence.repeated_over.is_empty() {
                    source.places.insert(plain(&instance.address), source.blocks.len());
                }
                source.blocks.push(written);
            }
        }
    }
    Ok(WrittenSource { secrets: evaluator.secrets, ..source })
}

fn written(evaluator: &mut Evaluator, instance: &BlockInstance, block: &Block) -> Parsed<WrittenBlock> {
    let (span, ignored) = (evaluator.syntax.span(block), ignored_changes(block));
    let values = evaluator.variables_of(instance, span)?.unwrap_or_else(|| instance.arguments.clone());
    let (mut members, mut sensitive) = (Vec::new(), Marked::default());
    for field in values.fields().unwrap_or_default() {
        let value = evaluator.node(&field.value)?;
        let value = with_json_read(evaluator, &value);
        // For an ignored attribute, the plan's value may be older than the source.
        let is_ignored = ignored.iter().any(|(name, _)| [&*field.name, "all", "*"].contains(name));
        let value = if is_ignored { Unknown::call("ignored", [], Shape::Any).at(span) } else { value };
        members.push(Member::new(field.name.clone(), value));
        sensitive.extend(field.value.is_sensitive.then(|| field.name.clone()));
    }
    let (mut references, mut depends_on) = (Vec::<(Text, Vec<String>)>::new(), None);
    for line in &block.body.lines {
        let mut found = Vec::new();
        let mut note = |own: &Expression| {
            found.extend(referred_by(own).filter(|address| evaluator.definitions.get(address).is_some()));
        };
        let name = match line {
            Structure::Attribute(own) if own.key == "depends_on" => {
                depends_on = Some(DependsOn::Own(Some(evaluator.syntax.span(own))));
                continue;
            }
            Structure::Attribute(own) => {
                own.value.walk(&mut note);
                &own.key
            }
            Structure::Block(own) => {
                own.body.walk(&mut note);
                own.labels.first().unwrap_or(&own.ident)
            }
        };
        found.extend(references.extract_if(.., |own| *own.0 == **name).flat_map(|own| own.1));
        references.push((name.as_str().into(), distinct(found.into_iter())));
    }
    Ok(WrittenBlock {
        address: instance.address.clone(),
        arguments: Node::object(members, span),
        sensitive,
        document: instance.document.clone(),
        references,
        depends_on,
        is_shut: block.ident == MODULE && !instance.is_opened(),
    })
}

fn with_json_read(evaluator: &Evaluator, value: &Node) -> Node {
    let value = decode(value).filter(Node::is_object).unwrap_or_else(|| value.clone());
    let member = |own: &Member| Member { key: own.key.clone(), node: with_json_read(evaluator, &own.node) };
    match () {
        // A text inside a policy stays text.
        () if is_policy(&value) => evaluator.placed(&value),
        () if value.is_list() => Node::list(value.items().iter().map(|own| with_json_read(evaluator, own)), value.span),
        () if value.is_object() => Node::object(value.members().iter().map(member), value.span),
        () => value,
    }
}
