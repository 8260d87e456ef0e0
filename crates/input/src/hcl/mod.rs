//! Terraform source: whole files, single blocks, or the expression of one policy.

mod eval;
mod functions;
mod module;

use crate::value::{Node, Text, Value};
use hcl_edit::structure::{Attribute, Block, Body};
use hcl_edit::{Ident, parser};
use policy_diff_report::{PolicyKind, Side};
use rustc_hash::FxHashSet;

use crate::fault::{Parsed, fault};
use crate::limits::{Budget, MAX_SOURCE_KEYS};
use crate::policy::{STATEMENT_KEYS, is_meant_as_policy, is_policy, is_statement, settle_references};
use crate::policy_document;
use crate::resource::{MODULE, Resource, note_on_grants};
use crate::secrets::{Marked, Secrets};
use crate::snapshot::{Family, Holder, POLICY, Snapshot, unnamed};
use crate::tree::{as_opaque, as_piece, describe, is_named, list, member, object, unknown};
use crate::wording::some_of;
use module::{Definition, Evaluator, Module, argument, is_sensitive, key_in_address, start, turn};

/// The arguments that a resource's ARN and id are made from.
const NAMING_ARGUMENTS: [&str; 9] =
    ["name", "nameprefix", "path", "bucket", "bucketprefix", "functionname", "url", "identifier", "domainname"];

pub struct Source {
    body: Body,
    bytes: usize,
}

/// Whether the first line of code starts a block, an argument or a policy's expression.
pub fn starts_like_source(line: &str) -> bool {
    let name = line.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"_-".contains(b)).count();
    let rest = line[name..].trim_start();
    let opens_block = rest.starts_with('{')
        || (rest.starts_with(|c: char| c == '"' || c.is_alphabetic()) && rest.contains('{') && !rest.contains(':'));
    line.starts_with("<<")
        || line.starts_with("jsonencode(")
        || (line.starts_with(char::is_alphabetic) && (rest.starts_with("= ") || rest.starts_with("=\"") || opens_block))
        || ["resource \"", "data \"", "variable \"", "locals", "policy="].iter().any(|start| line.starts_with(start))
}

pub fn parse(text: &str, is_expression: bool) -> Parsed<Source> {
    refuse_wide_objects(text)?;
    let text = &*with_trimmed_heredoc_openers(text);
    let body = if is_expression {
        // The parser takes no space around an expression, and brackets in its place keep every offset.
        let (first, last) = (text.len() - text.trim_start().len(), text.trim_end());
        let wrapped =
            if first == 0 { last.to_owned() } else { format!("({}{}\n)", " ".repeat(first - 1), &last[first..]) };
        parser::parse_expr(&wrapped)
            .map(|value| Body::builder().attribute(Attribute::new(Ident::new(POLICY), value)).build())
    } else {
        parser::parse_body(&format!("{text}\n"))
    };
    let body = body.map_err(|error| {
        let (at, cause) = (error.location().offset().min(text.len()), error.message().replace('\n', "; "));
        if cause.contains("depth") || cause.contains("chained") {
            return fault(at, format!("The Terraform source is over its nesting limit: {cause}.")).certain();
        }
        let refusal = fault(at, format!("This is not valid Terraform source: {cause}."));
        let line = text[..text.floor_char_boundary(at)].rsplit('\n').next().unwrap_or_default();
        if text[text.floor_char_boundary(at)..].starts_with(':') && line.contains("${") {
            refusal.suggest("In Terraform source, IAM's own variables are written $${aws:username}.")
        } else {
            refusal
        }
    })?;
    Ok(Source { body, bytes: text.len() })
}

/// Counts the signs that follow a key, outside strings, between each pair of braces.
fn refuse_wide_objects(text: &str) -> Parsed<()> {
    let (mut counts, mut in_string, mut escaped) = (Vec::<usize>::new(), false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' => in_string = false,
            b'"' if !escaped => in_string = !in_string,
            _ if in_string => {}
            b'{' => counts.push(0),
            b'}' => drop(counts.pop()),
            b'=' | b':' => counts.last_mut().into_iter().for_each(|count| *count += 1),
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
        if counts.last().is_some_and(|count| *count > MAX_SOURCE_KEYS) {
            return Err(fault(
                at,
                format!("The Terraform source is over the limit of {MAX_SOURCE_KEYS} keys in one object."),
            )
            .suggest("Compare a plan of it instead."));
        }
    }
    Ok(())
}

/// A paste can leave spaces after `<<EOT`, where the grammar takes none. They move before it, which keeps offsets.
fn with_trimmed_heredoc_openers(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.trim_end_matches(['\r', '\n']);
        let code = content.trim_end_matches([' ', '\t']);
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b));
        match code.rfind("<<").filter(|&at| is_name(&code[at + 2..])) {
            Some(at) => out.extend([&code[..at], &content[code.len()..], &code[at..], &line[content.len()..]]),
            None => out.push_str(line),
        }
    }
    out
}

struct Reader<'a> {
    evaluator: Evaluator<'a>,
    side: Side,
    holders: Vec<Holder>,
}

impl Source {
    pub fn read(&self, other: Option<&Source>, side: Side) -> Parsed<Snapshot> {
        let module = Module::of(&self.body)?;
        let other = other.and_then(|other| Module::of(&other.body).ok());
        let evaluator = Evaluator::new(&module, other.as_ref(), Budget::for_input(self.bytes));
        let mut reader = Reader { evaluator, side, holders: Vec::new() };
        let definitions = || module.addresses.iter().map(|address| (address.as_str(), module.definitions[address].0));
        let blocks = || {
            definitions().filter_map(|(address, definition)| match definition {
                Definition::Block(block) => Some((address, block)),
                _ => None,
            })
        };
        reader.loose_lines(&self.body)?;
        for (address, block) in blocks().filter(|(_, block)| block.ident.as_str() != "data") {
            reader.instances(address, block)?;
        }
        // What only feeds another document is no subject, and that is known once all have been read.
        let fed_from = reader.holders.len();
        let mut sources = Vec::new();
        for (address, definition) in definitions() {
            match definition {
                _ if reader.evaluator.is_used(address) => {}
                Definition::Block(block) if type_of(block) == policy_document::TYPE => {
                    reader.instances(address, block)?
                }
                Definition::Local(expression) => {
                    let mut value = reader.evaluator.evaluate(expression)?;
                    let is_taken = |key: &str| reader.evaluator.uses_local(address, Some(key));
                    // A document gives up none of its keys: what is left would pass for the whole.
                    if is_policy(&value) && value.members().iter().any(|member| is_taken(&member.key)) {
                        continue;
                    } else if let (false, Value::Object(members)) = (is_statement(&value), &mut value.value) {
                        members.retain(|member| !is_taken(&member.key));
                    }
                    let attributes = object(vec![member("value", reader.evaluator.decoded(value)?)], start(expression));
                    reader.holders.push(reader.resource(address, "", &attributes)?);
                }
                _ => {}
            }
            sources.resize(reader.holders.len() - fed_from, address);
        }
        let documents = reader.holders.split_off(fed_from).into_iter().zip(sources);
        let is_subject =
            |(holder, address): &(Holder, &str)| !holder.slots.is_empty() && !reader.evaluator.is_used(address);
        let documents: Vec<_> = documents.filter(is_subject).map(|(holder, _)| holder).collect();
        reader.holders.extend(documents);
        let assumptions = assumptions(&reader.evaluator);
        reader.outputs_and_defaults(&self.body)?;

        let mut snapshot = Snapshot::of_resources("Terraform source", Family::Source, reader.holders);
        let mut evaluator = reader.evaluator;
        snapshot.assumptions = assumptions;
        snapshot.notes.extend(note_on_grants(blocks().map(|(address, block)| (address, type_of(block)))));
        for (address, definition) in definitions() {
            let meaning = meaning(definition, &mut evaluator, &mut snapshot.secrets)?;
            snapshot.definitions.extend(meaning.map(|meaning| (address.to_owned(), meaning)));
        }
        snapshot.secrets.absorb(evaluator.secrets);
        Ok(snapshot)
    }
}

fn type_of(block: &Block) -> &str {
    if block.ident.as_str() == "module" { MODULE } else { block.labels.first().map_or("", |label| label.as_str()) }
}

fn assumptions(evaluator: &Evaluator) -> Vec<String> {
    let defaults = (!evaluator.defaults_used.is_empty())
        .then(|| format!("The default value is used for {}.", some_of(&evaluator.defaults_used)));
    let files = evaluator.reads_files.then(|| "The files that the source reads are taken to be unchanged.".to_owned());
    defaults.into_iter().chain(files).collect()
}

/// What a reference to it rests on, where that is not already written into the reference's name.
fn meaning(definition: Definition, evaluator: &mut Evaluator, secrets: &mut Secrets) -> Parsed<Option<String>> {
    Ok(match definition {
        Definition::Local(_) => None,
        Definition::Variable(body) => {
            let default = argument(body, "default").map(|default| evaluator.evaluate(default)).transpose()?;
            default.iter().filter(|_| is_sensitive(body)).for_each(|default| secrets.add(default));
            Some(default.as_ref().map(describe).unwrap_or_default())
        }
        Definition::Block(block) => {
            let is_resource = block.ident.as_str() == "resource";
            let mut meaning =
                if is_resource { String::new() } else { describe(&evaluator.attributes(&block.body, 0)?) };
            let counts = |key: &str| {
                is_named(key, &["count", "foreach", "provider"]) || (is_resource && is_named(key, &NAMING_ARGUMENTS))
            };
            let mut arguments: Vec<_> =
                block.body.attributes().filter(|argument| counts(argument.key.as_str())).collect();
            arguments.sort_unstable_by_key(|argument| argument.key.as_str());
            for argument in arguments {
                meaning += &format!(" {}={}", argument.key.as_str(), describe(&evaluator.evaluate(&argument.value)?));
            }
            Some(meaning)
        }
    })
}

impl Reader<'_> {
    /// Arguments and blocks that were pasted without the block around them.
    fn loose_lines(&mut self, body: &Body) -> Parsed<()> {
        let is_nested_block = |block: &Block| match block.ident.as_str() {
            "locals" | "terraform" | "moved" | "import" | "removed" => false,
            name => name == "dynamic" || block.labels.is_empty(),
        };
        let loose: Body = body.iter().filter(|line| line.as_block().is_none_or(is_nested_block)).cloned().collect();
        let mut attributes = self.evaluator.attributes(&loose, 0)?;
        let has = |key: &str| attributes.get(key).is_some();
        let holder = if has("statement") {
            self.document(POLICY, policy_document::build(&attributes))
        } else if has("actions") || has("not_actions") {
            self.document(
                POLICY,
                policy_document::build(&object(vec![member("statement", list(vec![attributes], 0))], 0)),
            )
        } else if has("Statement") || STATEMENT_KEYS.into_iter().any(has) {
            settle_references(&mut attributes);
            self.document(POLICY, attributes)
        } else if let [only] = attributes.members()
            && matches!(only.node.value, Value::List(_))
            && &*only.key == POLICY
            && is_meant_as_policy(&only.node)
        {
            self.resource(POLICY, "aws_iam_policy", &attributes)?
        } else {
            self.resource(POLICY, if has("policy_arn") { "aws_iam_policy_attachment" } else { "" }, &attributes)?
        };
        self.holders.extend((!holder.slots.is_empty()).then_some(holder));
        Ok(())
    }

    /// A policy that is written in an output or a default, and used by nothing here, is used elsewhere.
    fn outputs_and_defaults(&mut self, body: &Body) -> Parsed<()> {
        let mut found = Vec::new();
        for block in body.blocks() {
            let (id, key) = match (block.ident.as_str(), block.labels.first()) {
                ("output", Some(name)) => (format!("output.{}", name.as_str()), "value"),
                ("variable", Some(name)) => (format!("var.{}", name.as_str()), "default"),
                _ => continue,
            };
            let Some(expression) = argument(&block.body, key).filter(|_| !self.evaluator.is_used(&id)) else {
                continue;
            };
            let value = self.evaluator.evaluate(expression)?;
            let attributes = object(vec![member(key, self.evaluator.decoded(value)?)], 0);
            let mut holder = self.resource(&id, "", &attributes)?;
            holder.slots.iter_mut().for_each(|slot| slot.sensitive = is_sensitive(&block.body));
            found.extend((!holder.slots.is_empty()).then_some(holder));
        }
        if !found.is_empty() {
            let known: FxHashSet<_> =
                self.holders.iter().flat_map(Holder::documents).map(|d| describe(&d.root)).collect();
            let is_new = |root: &Node| as_opaque(root).is_none() && !known.contains(&describe(root));
            found.retain(|holder| holder.documents().any(|document| is_new(&document.root)));
        }
        self.holders.extend(found);
        Ok(())
    }

    fn document(&self, id: &str, root: Node) -> Holder {
        Holder::of_documents(id, PolicyKind::Unstated, vec![unnamed(root, self.side)])
    }

    fn resource(&self, id: &str, resource_type: &str, attributes: &Node) -> Parsed<Holder> {
        Resource { id, resource_type, attributes, sensitive: &Marked::default(), side: self.side, authored: true }
            .read()
    }

    /// One holder for each instance that `count` or `for_each` makes, or one that exists on a condition.
    fn instances(&mut self, address: &str, block: &Block) -> Parsed<()> {
        let (at, first) = (start(block), self.holders.len());
        let number = |index: i64| Node::new(Value::Number(index.to_string().into()), at);
        if let Some(each) = argument(&block.body, "for_each") {
            let collection = self.evaluator.evaluate(each)?;
            let (turns, over) = self.evaluator.turns(&collection);
            for (key, value) in turns {
                let id = if over.is_some() { address.to_owned() } else { format!("{address}{}", key_in_address(&key)) };
                self.instance(
                    &id,
                    block,
                    vec![("each", turn(key, value))],
                    over.as_ref().map(|over| format!("for each of {over}")),
                )?;
            }
        } else if let Some(count) = argument(&block.body, "count") {
            let count = self.evaluator.evaluate(count)?;
            let names = |index: Node| vec![("count", object(vec![member("index", index)], at))];
            match eval::integer(&count) {
                Some(count) => (0..count).try_for_each(|index| {
                    self.instance(&format!("{address}[{index}]"), block, names(number(index)), None)
                })?,
                None => self.instance(
                    address,
                    block,
                    names(unknown("count.index", at)),
                    Some(format!("{} times", describe(&count))),
                )?,
            }
        } else {
            self.instance(address, block, Vec::new(), None)?;
        }
        if let Some(provider) = self.evaluator.changed_provider(address, block) {
            let condition = unnamed(unknown(&format!("{address}, with {provider} as its provider"), at), self.side);
            self.holders[first..].iter_mut().for_each(|holder| holder.conditions.push(condition.clone()));
        }
        Ok(())
    }

    fn instance(&mut self, id: &str, block: &Block, names: Vec<(&str, Node)>, condition: Option<String>) -> Parsed<()> {
        /// A holder takes about as much memory as this many values.
        const HOLDER_COST: usize = 32;
        let at = start(block);
        let attributes = self.evaluator.with(names, |evaluator| evaluator.attributes(&block.body, at))?;
        self.evaluator.budget.spend(HOLDER_COST, at)?;
        let mut holder = match type_of(block) {
            policy_document::TYPE => self.document(id, policy_document::build(&attributes)),
            resource_type => self.resource(id, resource_type, &attributes)?,
        };
        if !holder.noun.is_empty() {
            let instances = [id.to_owned(), format!("{id}[0]")];
            let alias = |instance: &String, attribute: &str| -> Text {
                as_piece(&unknown(&format!("{instance}.{attribute}"), at))
            };
            holder
                .aliases
                .extend(instances.iter().flat_map(|instance| ["name", "id", "arn"].map(|a| alias(instance, a))));
        }
        holder
            .conditions
            .extend(condition.map(|condition| unnamed(unknown(&format!("{id}, {condition}"), at), self.side)));
        self.holders.push(holder);
        Ok(())
    }
}
