//! The attributes of resources, data sources and modules, each with all that decides it.

use std::rc::Rc;

use policy_diff_inventory::PendingMoves;
use policy_diff_inventory::types::{self, MODULE, naming_argument};
use policy_diff_source::{Member, Node, Parsed, Shape, Span, Text, Unknown};

use super::{BlockInstance, Evaluator, Repetition};
use crate::configuration::hcl::Block;
use crate::configuration::syntax::ignored_changes;
use crate::configuration::term::{HclTerm, Referent, TermField, TextBuilder};
use crate::configuration::types::TermType;

/// Attributes that are text and never null, on whatever type of the aws provider has them.
const IDENTIFIERS: [&str; 9] =
    ["account_id", "arn", "dns_suffix", "id", "key_id", "name", "partition", "unique_id", "url"];

/// An attribute whose changes are ignored may have any value by now.
fn ignores(block: &Block, name: &str) -> bool {
    ignored_changes(block).iter().any(|(attribute, _)| [name, "all", "*"].contains(attribute))
}

impl BlockInstance<'_> {
    fn is_looked_up(&self) -> bool {
        self.block.is_some_and(|block| matches!(block.ident.as_str(), "data" | "ephemeral"))
    }

    /// The argument whose value an attribute has. Against a plan, a name under `ignore_changes` may be older than the
    /// source.
    fn argument_for(&self, name: &str, is_planned: bool) -> Option<&HclTerm> {
        let block = self.block?;
        let name = if (&*self.type_name, name) == ("terraform_data", "output") { "input" } else { name };
        let is_echoed = match &*self.type_name {
            MODULE => false,
            // The provider takes the scheme off.
            "aws_iam_openid_connect_provider" if name == "url" => false,
            "aws_iam_policy" if self.is_looked_up() => name == "arn",
            // A data source may look for its argument as a pattern, or in several spellings.
            own if self.is_looked_up() => naming_argument(own) == Some(name),
            _ => (naming_argument(&self.type_name) == Some(name) && !is_planned) || !ignores(block, name),
        };
        self.arguments.field(name).filter(|value| is_echoed && !value.is_null() && block.body.has_attribute(name))
    }

    /// A bucket's ARN is its name and its partition, which is known where the region is.
    fn bucket_arn(&self, is_planned: bool, span: Span) -> Option<HclTerm> {
        let is_named = &*self.type_name == "aws_s3_bucket" && self.arguments.field("bucket_prefix").is_none();
        let name = self.argument_for("bucket", is_planned).filter(|_| is_named)?;
        let region = self.provider.as_ref()?.region.as_ref()?.as_str()?;
        let mut arn = TextBuilder::default();
        arn.push_str(match region.split('-').collect::<Vec<_>>()[..] {
            ["us", "gov", _, _] => "arn:aws-us-gov:s3:::",
            ["cn", _, _] => "arn:aws-cn:s3:::",
            [area, _, _] if area.len() == 2 => "arn:aws:s3:::",
            _ => return None,
        });
        arn.push(name).ok()?;
        Some(arn.finish(span))
    }

    /// The arguments that decide an attribute. The empty name stands for the whole instance, which depends on them all.
    pub(super) fn deciding(&self, name: &str, span: Span) -> HclTerm {
        let is_whole = name.is_empty() || self.block.is_none() || self.is_looked_up() || &*self.type_name == MODULE;
        let rests_on_naming = !is_whole && types::rests_on_naming(&self.type_name, name);
        let decides = |field: &&TermField| match () {
            () if is_whole || field.name.as_ref() == name => true,
            () if rests_on_naming => self.naming.get_or_init(|| self.naming_arguments()).contains(&field.name),
            () => types::may_decide(&field.name, name),
        };
        let set = self.arguments.fields().unwrap_or_default().iter().filter(|field| !field.value.is_null());
        HclTerm::object(set.filter(decides).cloned().chain(self.found(name, span)), span)
    }

    fn naming_arguments(&self) -> Vec<Text> {
        let names = self.arguments.fields().unwrap_or_default().iter().map(|field| &field.name);
        names.filter(|name| types::is_naming(&self.type_name, name)).cloned().collect()
    }

    fn has_default_tags(&self, name: &str) -> bool {
        match &*self.type_name {
            "aws_default_tags" => true,
            MODULE => false,
            _ if self.is_looked_up() => matches!(name, "" | "tags" | "tags_all") && !self.reads.is_empty(),
            _ => matches!(name, "" | "tags_all"),
        }
    }

    fn dependencies(&self, name: &str, moves: &PendingMoves, span: Span) -> Vec<Node> {
        let deciding = self.deciding(name, span);
        let mode = if self.is_looked_up() { "data" } else { "" };
        let mut dependencies = vec![Node::text(format!("{mode} {}", self.type_name), span), deciding.node()];
        if !self.type_name.starts_with("aws_") {
            dependencies.push(deciding.signature());
        }
        if let Some(provider) = &self.provider {
            let is_global = self.type_name.starts_with("aws_iam_")
                || matches!(&*self.type_name, "aws_caller_identity" | "aws_s3_bucket");
            dependencies.push(provider.account.at(span));
            let region = provider.region.clone().filter(|_| !is_global).map(|region| Member::new("region", region));
            let tagging = provider.tagging.members().iter().filter(|_| self.has_default_tags(name)).cloned();
            dependencies.push(Node::object(region.into_iter().chain(tagging), span));
        }
        let is_named = naming_argument(&self.type_name)
            .and_then(|key| self.arguments.field(key))
            .is_some_and(|name| !name.is_null());
        if !is_named && !self.is_looked_up() {
            // Terraform moves a resource to its first instance by itself.
            let address = moves.follow(&self.address);
            dependencies.push(Node::text(address.strip_suffix("[0]").unwrap_or(&address), span));
            dependencies.extend(self.outer_keys.iter().cloned());
            dependencies.extend(self.repetition.as_ref().and_then(Repetition::hidden_key));
        }
        dependencies
    }
}

impl Evaluator<'_> {
    /// An instance as a value.
    pub(super) fn reference(&mut self, place: usize, span: Span) -> HclTerm {
        let instance = &self.instances[place];
        if let Some(opened) = &instance.opened {
            return opened.outputs.clone();
        }
        let whole = self.attributes.entry((place, "".into())).or_insert_with(|| {
            let referent =
                if instance.block.is_some() { Referent::Instance(place) } else { Referent::Undeclared(place) };
            let identity =
                Unknown::attribute(&instance.address, "", instance.dependencies("", &self.moves, span), Shape::Any);
            HclTerm::reference(identity, referent, span)
        });
        whole.clone().at(span)
    }

    /// A block that is known only by its address, and by its text if the input has that.
    pub(super) fn undeclared(&mut self, names: &[&str], written: &str, span: Span) -> HclTerm {
        let address = self.address(&names.join("."));
        let key = self.key(&format!("?{address}"));
        if let Some((known, _)) = self.blocks.get(&key) {
            return known.clone();
        }
        let type_name = names[usize::from(names.len() > 2)];
        let reference = self.add_undeclared(&address, type_name, HclTerm::text(written, span), span);
        self.blocks.insert(key, (reference.clone(), 0..0));
        reference
    }

    pub(super) fn undeclared_instance(&mut self, place: usize, key: &HclTerm, span: Span) -> Parsed<HclTerm> {
        self.pay_for(key)?;
        let (all, whole) = (self.instance(place), self.reference(place, span));
        let picked = self.derive("[]", &[whole, key.clone()], TermType::Unknown, span)?;
        self.risk(&picked)?;
        // Addresses are shown and are not searched for secrets, so only a plain key may go in one.
        if !key.is_known() || key.is_sensitive || all.address.ends_with(']') {
            return Ok(picked.labelled(&format!("{}[{}]", all.address, key.label())));
        }
        Ok(self.add_undeclared(&format!("{}[{}]", all.address, key.label()), &all.type_name, picked, span))
    }

    fn add_undeclared(&mut self, address: &str, type_name: &str, definition: HclTerm, span: Span) -> HclTerm {
        let arguments = HclTerm::object([TermField::new("definition", definition)], span);
        self.instances.push(Rc::new(self.bare_instance(address, type_name, arguments)));
        self.reference(self.instances.len() - 1, span)
    }

    pub fn attribute(&mut self, place: usize, name: &str, span: Span) -> Parsed<HclTerm> {
        let instance = self.instance(place);
        if let Some(planned) = self.planned_attribute(&instance, name, span) {
            return self.pay_for(&planned).map(|()| planned);
        }
        let is_aws = instance.type_name.starts_with("aws_");
        let name = match (&*instance.type_name, name) {
            ("aws_iam_role" | "aws_iam_user" | "aws_iam_group", "id") if !instance.is_looked_up() => "name",
            ("aws_iam_policy", "id") => "arn",
            ("aws_s3_bucket", "id") => "bucket",
            ("aws_sqs_queue", "id") => "url",
            (_, "") => "[\"\"]",
            _ => name,
        };
        self.expansion.spend_search(instance.block.map_or(0, |block| block.body.lines.len()), span)?;
        if instance.is_looked_up()
            && let Some(read) = self.read_attribute(&instance, name, span)?
        {
            return Ok(read);
        }
        let is_planned = self.planned().is_some();
        if let Some(arn) = (name == "arn" && self.is_whole()).then(|| instance.bucket_arn(is_planned, span)).flatten() {
            return self.pay_for(&arn).map(|()| arn);
        }
        let argument = instance.argument_for(name, is_planned);
        // The provider converts a collection or a number to a type that the source does not say.
        let keeps_type = |value: &&HclTerm| {
            &*instance.type_name == "terraform_data" || matches!(value.of_type(), TermType::String | TermType::Unknown)
        };
        if let Some(value) = argument.filter(keeps_type) {
            return Ok(value.clone());
        }
        let key = (place, name.into());
        let value = match self.attributes.get(&key) {
            Some(known) => known.clone().at(span),
            None => {
                self.pay_for(&instance.deciding(if instance.document.is_some() { "" } else { name }, span))?;
                let value = computed(&instance, name, argument, &self.moves, span);
                self.attributes.insert(key, value.clone());
                value
            }
        };
        // Without the provider's schema, the attribute may not exist.
        let says_place = matches!(
            (&*instance.type_name, name),
            ("aws_partition", "partition" | "dns_suffix")
                | ("aws_caller_identity", "account_id")
                | ("aws_region", "name")
        );
        if !(says_place || (is_aws && matches!(name, "arn" | "id" | "json"))) {
            self.risk(&value)?;
        }
        Ok(value)
    }
}

fn computed(
    instance: &BlockInstance,
    name: &str,
    argument: Option<&HclTerm>,
    moves: &PendingMoves,
    span: Span,
) -> HclTerm {
    if let Some(document) = instance.document.as_ref().filter(|_| matches!(name, "json" | "minified_json")) {
        // The provider lays the text out in its own way, so only what it says is known.
        let policy = Unknown::call(name, [document.clone()], Shape::Any);
        let policy = HclTerm::unknown(policy, TermType::Unknown, document.span).outlined(document.clone());
        return policy.sensitive_if(instance.arguments.is_sensitive).encoded(span);
    }
    let is_text = instance.type_name.starts_with("aws_") && (IDENTIFIERS.contains(&name) || name == "bucket");
    let (shape, of_type) = match name {
        _ if is_text => (Shape::Scalar, TermType::String),
        _ if instance.type_name.starts_with("aws_") && name.ends_with("_arn") => (Shape::Any, TermType::String),
        _ => (Shape::Any, TermType::Unknown),
    };
    let dependencies = instance.dependencies(name, moves, span);
    let value = HclTerm::unknown(Unknown::attribute(&instance.address, name, dependencies, shape), of_type, span);
    match argument {
        Some(argument) => value.outlined(argument.node()).sensitive_if(argument.is_sensitive),
        None => value,
    }
}
