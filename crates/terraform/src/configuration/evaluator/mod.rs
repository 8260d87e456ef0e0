//! Evaluates Terraform's expressions and blocks as far as the input allows. The rest is unknown.

mod arguments;
mod attributes;
mod bodies;
mod calls;
mod choices;
mod comprehensions;
mod file_functions;
mod instances;
mod layout;
mod literals;
mod lookups;
mod loops;
mod names;
mod operators;
mod order;
mod planned;
mod providers;
mod repetition;
mod scopes;
mod templates;
mod traversals;
mod unnamed_files;
mod variables;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use policy_diff_inventory::{PendingMoves, Resource, Secrets};
use policy_diff_source::json::refuse_repeated_keys;
use policy_diff_source::limits::{Expansion, MAX_DEPENDENCY_DEPTH, MAX_NESTING, too_deep};
use policy_diff_source::{Diagnostic, Digest, Guard, Member, Node, Parsed, Shape, Span, Text, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::{DefinitionTable, NamedDefinition};
use super::number::ExactNumber;
use super::syntax::SyntaxTree;
use super::term::{HclTerm, TermField};
use super::types::{Computed, NoValue, TermType};
use super::{Configuration, Variables, moves};
use crate::configuration::hcl::{Block, Expression, ObjectEntry, Quoting, Syntax};
pub use planned::PlannedValues;
use scopes::{ModuleScope, Opened};

pub struct Evaluator<'a> {
    root: &'a Configuration<'a>,
    /// One table for each of `root`'s modules.
    tables: &'a [DefinitionTable<'a>],
    /// The evaluation order of each table, computed when first needed.
    orders: Vec<Option<Rc<[&'a NamedDefinition<'a>]>>>,
    variables: &'a Variables,
    scopes: Vec<ModuleScope<'a>>,
    scopes_by_key: FxHashMap<String, usize>,
    /// The module instances that the inventory lists. The others were only picked by a key.
    pub listed_scopes: Vec<usize>,
    /// The current module instance, whose source and definitions are the next two fields.
    scope: usize,
    pub syntax: &'a SyntaxTree,
    pub definitions: &'a DefinitionTable<'a>,
    moves: PendingMoves,
    expansion: Expansion,
    depth: usize,
    frame: EvaluationFrame<'a>,
    /// Each local, variable and output that has been evaluated, or `None` while it is being evaluated. This and the
    /// next three are keyed by [`Evaluator::key`].
    values: FxHashMap<String, Option<HclTerm>>,
    /// What a reference to each block gives, and its indexes in `instances`.
    blocks: FxHashMap<String, (HclTerm, Range<usize>)>,
    providers: FxHashMap<String, ProviderSettings>,
    /// The blocks and providers that are evaluated, or being evaluated.
    started: FxHashSet<String>,
    instances: Vec<Rc<BlockInstance<'a>>>,
    /// Instances that were picked by a key from a block whose keys are unknown.
    picked: FxHashMap<(usize, Digest), HclTerm>,
    attributes: FxHashMap<(usize, Text), HclTerm>,
    /// The JSON in texts, with each value at its own span, by the text's position and the JSON's digest.
    placed: FxHashMap<String, Node>,
    /// The unknowns that are known to be text.
    texts: FxHashSet<Digest>,
    /// Each address that is used, with the key that is taken from it, or `None` if all of it is.
    uses: FxHashSet<(String, Option<String>)>,
    pub defaults_used: Vec<String>,
    pub settings_used: Vec<String>,
    /// The source is a single text, and it reads files that are not in the input.
    pub reads_unseen_files: bool,
    pub secrets: Secrets,
}

/// The state that starts afresh for each local and block.
#[derive(Default)]
struct EvaluationFrame<'a> {
    bindings: Vec<(&'a str, HclTerm)>,
    /// Inside a template file: the variables that its names come from. Null makes each name an input.
    template_variables: Option<HclTerm>,
    /// How many loops over unknown collections are open, which tells their variables apart.
    unknown_loops: usize,
    /// How many operations Terraform would surely reject.
    errors: usize,
    /// Inside `try` or `can`: the values that decide whether Terraform rejects any other operation.
    risks: Option<Vec<Node>>,
    /// Inside `try` or `can`: the guards under which Terraform rejects an operation that it otherwise accepts.
    failures: Vec<Guard>,
    /// The condition under which the value being evaluated is used.
    assumed: Guard,
    /// The value being evaluated is not judged here, so a document in it must be judged where it is written.
    is_aside: bool,
}

/// One instance of a resource, a data source or a module call.
#[derive(Clone)]
pub struct BlockInstance<'a> {
    pub address: Text,
    pub type_name: Text,
    /// `None` if the block is not in the input, or is referred to before it can be evaluated.
    pub block: Option<&'a Block>,
    pub arguments: HclTerm,
    pub provider: Option<ProviderSettings>,
    /// The instance's provisioners, each with its path.
    pub provisioners: Vec<(String, HclTerm)>,
    /// The policy of an `aws_iam_policy_document`.
    pub document: Option<Node>,
    pub existence: Existence,
    repetition: Option<Repetition>,
    /// For a data source: the resources of the input that it finds.
    reads: Vec<Rc<BlockInstance<'a>>>,
    /// The enclosing module instance. `outer_keys` are its keys.
    scope: usize,
    outer_keys: Vec<Node>,
    opened: Option<Opened>,
    /// A cache of the arguments that name the instance, which each of its identifiers needs.
    naming: OnceCell<Vec<Text>>,
}

#[derive(Clone)]
struct Repetition {
    key: HclTerm,
    guard: Guard,
    /// The unknown collection, if this instance stands for one instance per item.
    over: Option<HclTerm>,
}

/// The condition under which an instance exists, and the unknown collections that it or its modules are repeated over.
#[derive(Clone, Default)]
pub struct Existence {
    pub guard: Guard,
    pub repeated_over: Vec<Node>,
}

#[derive(Clone)]
pub struct ProviderSettings {
    pub account: Unknown,
    pub region: Option<Node>,
    /// Its `default_tags` and `ignore_tags`.
    tagging: Node,
}

impl Existence {
    pub fn apply_to(&self, resource: &mut Resource) {
        (resource.guard, resource.repeated_over) = (self.guard.clone(), self.repeated_over.clone());
    }
}

impl Repetition {
    /// The instance's key, unless its address shows it.
    fn hidden_key(&self) -> Option<Node> {
        (self.over.is_some() || !self.key.is_known()).then(|| self.key.node())
    }
}

impl BlockInstance<'_> {
    pub fn is_opened(&self) -> bool {
        self.opened.is_some()
    }

    pub fn has_hidden_key(&self) -> bool {
        self.repetition.as_ref().and_then(Repetition::hidden_key).is_some()
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(root: &'a Configuration<'a>, tables: &'a [DefinitionTable<'a>], variables: &'a Variables) -> Self {
        let sources = root.modules.iter().map(|module| &*module.syntax).chain(&root.settings);
        Self {
            root,
            tables,
            orders: vec![None; tables.len()],
            variables,
            scopes: vec![ModuleScope::default()],
            scopes_by_key: FxHashMap::default(),
            listed_scopes: Vec::new(),
            scope: 0,
            syntax: &root.modules[0].syntax,
            definitions: &tables[0],
            moves: moves::pending(&root.modules, tables, 0, ""),
            expansion: Expansion::for_input(sources.map(SyntaxTree::bytes).sum()),
            depth: 0,
            frame: EvaluationFrame::default(),
            values: FxHashMap::default(),
            blocks: FxHashMap::default(),
            providers: FxHashMap::default(),
            started: FxHashSet::default(),
            instances: Vec::new(),
            picked: FxHashMap::default(),
            attributes: FxHashMap::default(),
            placed: FxHashMap::default(),
            texts: FxHashSet::default(),
            uses: FxHashSet::default(),
            defaults_used: Vec::new(),
            settings_used: Vec::new(),
            reads_unseen_files: false,
            secrets: Secrets::default(),
        }
    }

    pub fn evaluate(&mut self, expression: &'a Expression) -> Parsed<HclTerm> {
        let (span, errors) = (self.syntax.span(expression), self.frame.errors);
        let term = self.nested(span, |this| this.expression(expression, span))?;
        self.checked(term.under(&self.frame.assumed), expression, errors)
    }

    fn checked(&mut self, mut term: HclTerm, expression: &Expression, errors: usize) -> Parsed<HclTerm> {
        let span = self.syntax.span(expression);
        self.expansion.spend_search(term.size(), span)?;
        if self.frame.errors > errors && term.as_unknown().is_none_or(|unknown| unknown.outline.is_some()) {
            term = self.derive("invalid", &[term], TermType::Unknown, span)?;
        }
        self.check_depth(&term)?;
        if let Some(unknown) = term.as_unknown().filter(|unknown| unknown.of_type == TermType::String) {
            self.texts.insert(unknown.identity.digest());
        }
        let only_passes_on = match expression.syntax {
            Syntax::Variable(_) | Syntax::Traversal(..) | Syntax::Parenthesis(_) | Syntax::Array(_) => true,
            Syntax::Object(_) => term.as_unknown().is_none(),
            _ => false,
        };
        if !only_passes_on && !term.is_known() {
            self.risk(&term)?;
        }
        Ok(term)
    }

    /// Walking or dropping a deeper value would overflow the stack.
    fn check_depth(&self, term: &HclTerm) -> Parsed<()> {
        let chain = term.as_unknown().map_or(0, |unknown| unknown.identity.depth());
        if term.depth() > MAX_NESTING || chain > MAX_DEPENDENCY_DEPTH { Err(too_deep(term.span)) } else { Ok(()) }
    }

    fn expression(&mut self, expression: &'a Expression, span: Span) -> Parsed<HclTerm> {
        match &expression.syntax {
            Syntax::Null => Ok(HclTerm::null(span)),
            Syntax::Bool(truth) => Ok(HclTerm::bool(*truth, span)),
            Syntax::Number(digits) => Ok(literal_number(digits, span)),
            Syntax::String(text) => self.expansion.spend_text(text.len(), span).map(|()| HclTerm::text(text, span)),
            Syntax::Array(items) => Ok(HclTerm::tuple(self.evaluate_all(items)?, span)),
            Syntax::Object(entries) => self.object(entries, span),
            Syntax::Template(template, Quoting::Quoted) => self.quoted_template(template, span),
            Syntax::Template(template, quoting) => {
                self.expansion.spend_text(expression.range.len(), span)?;
                self.lines(template, *quoting, span)
            }
            Syntax::Parenthesis(inner) => self.evaluate(inner),
            Syntax::Variable(_) | Syntax::Traversal(..) => self.traversal(expression, span),
            Syntax::Conditional(choice) => self.conditional(choice, span),
            Syntax::Call(call) => self.call(call, span),
            Syntax::Unary(operator, operand) => self.unary(operator, operand, span),
            Syntax::Binary(operator, operands) => self.binary(operator, operands, span),
            Syntax::For(each) => self.for_expression(each, span),
        }
    }

    fn evaluate_all(&mut self, expressions: &'a [Expression]) -> Parsed<Vec<HclTerm>> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    fn object(&mut self, entries: &'a [ObjectEntry], span: Span) -> Parsed<HclTerm> {
        let (mut pairs, mut written) = (Vec::new(), Vec::new());
        for ObjectEntry { key, value } in entries {
            let name = match key.as_str() {
                Some(name) => {
                    let name = HclTerm::text(name, self.syntax.span(key));
                    written.push(Member { key: name.node(), node: Node::null(span) });
                    name
                }
                None => self.evaluate(key)?,
            };
            pairs.push((name, self.evaluate(value)?));
        }
        // Terraform takes the last of a repeated key. In a paste it is more likely a mistake.
        if !self.is_whole() {
            refuse_repeated_keys(&written)?;
        }
        self.object_of(pairs, span)
    }

    fn object_of(&mut self, pairs: Vec<(HclTerm, HclTerm)>, span: Span) -> Parsed<HclTerm> {
        let fields =
            pairs.iter().map(|(key, value)| TermField::keyed(key, value.clone())).collect::<Computed<Vec<_>>>();
        if let Some(fields) = self.observed(fields) {
            return Ok(HclTerm::object(fields, span));
        }
        let operands: Vec<_> = pairs.iter().flat_map(|(key, value)| [key.clone(), value.clone()]).collect();
        let object = self.derive("object", &operands, TermType::Unknown, span)?;
        let member = |(key, value): &(HclTerm, HclTerm)| Member {
            key: key.to_text().map_or_else(|_| key.node(), |name| Node::text(name, key.span)),
            node: value.node(),
        };
        let outline = Node::object(pairs.iter().map(member), span);
        let is_sound = refuse_repeated_keys(outline.members()).is_ok();
        Ok(if is_sound { object.labelled(&outline.label()).outlined(outline) } else { object })
    }

    fn nested<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(too_deep(span));
        }
        self.expansion.spend(1, span)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn in_new_frame<T>(&mut self, is_aside: bool, work: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let ModuleScope { unknown_loops, existence, .. } = &self.scopes[self.scope];
        let (unknown_loops, assumed) = (*unknown_loops, existence.guard.clone());
        let frame = EvaluationFrame { is_aside, unknown_loops, assumed, ..Default::default() };
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = work(self);
        self.frame = outer;
        result
    }

    /// Evaluates something whose documents are not judged there, such as an output.
    pub fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.in_new_frame(true, work)
    }

    /// Evaluates what Terraform may never evaluate. Also returns whether it would surely be rejected.
    fn tentatively<T>(&mut self, work: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<(T, bool)> {
        let (errors, failures) = (self.frame.errors, self.frame.failures.len());
        let result = work(self)?;
        let unsure = self.frame.failures.drain(failures..).map(|guard| guard.at(guard.span()));
        if let Some(risks) = &mut self.frame.risks {
            risks.extend(unsure);
        }
        Ok((result, std::mem::replace(&mut self.frame.errors, errors) > errors))
    }

    /// Counts an error, so that `try` and `can` learn of it.
    fn observed<T>(&mut self, result: Computed<T>) -> Option<T> {
        self.frame.errors += usize::from(matches!(result, Err(NoValue::Invalid)));
        result.ok()
    }

    fn risk(&mut self, term: &HclTerm) -> Parsed<()> {
        if let Some(risks) = &mut self.frame.risks {
            self.expansion.spend(term.size(), term.span)?;
            risks.extend([term.node(), term.signature()]);
        }
        Ok(())
    }

    /// Copies share their parts, so a value is charged to the budget only when something walks over it.
    fn pay_for(&mut self, term: &HclTerm) -> Parsed<()> {
        self.expansion.spend(term.size(), term.span)
    }

    pub fn node(&mut self, term: &HclTerm) -> Parsed<Node> {
        self.pay_for(term).map(|()| term.node())
    }

    fn derive(&mut self, function: &str, operands: &[HclTerm], of_type: TermType, span: Span) -> Parsed<HclTerm> {
        operands.iter().try_for_each(|operand| self.expansion.spend(operand.size(), span))?;
        Ok(HclTerm::derived(function, operands, of_type, span))
    }

    pub fn is_used(&self, address: &str, key: Option<&str>) -> bool {
        self.uses.contains(&(self.address(address), key.map(str::to_owned)))
    }

    /// Whether the source is a whole configuration, and not one text.
    pub fn is_whole(&self) -> bool {
        self.root.files.is_some()
    }

    /// A fault refuses a single text. In a whole configuration, it only makes the values that depend on it unknown.
    fn broken(&self, refusal: Box<Diagnostic>) -> Parsed<HclTerm> {
        if self.is_whole() { Ok(self.unlike_any(&refusal.message, refusal.span)) } else { Err(refusal) }
    }

    /// A value whose dependencies cannot be listed. It holds its file's id, so nothing on the other side equals it.
    fn unlike_any(&self, why: &str, span: Span) -> HclTerm {
        let place = Node::text(self.key(&format!("{} {}", span.file.0, span.start())), span);
        let identity = Unknown::call_depending_on("not evaluated", [Node::text(why, span)], [place], Shape::Any);
        HclTerm::unknown(identity, TermType::Unknown, span)
    }
}

fn literal_number(digits: &str, span: Span) -> HclTerm {
    match ExactNumber::parse(digits) {
        Some(number) => HclTerm::number(number, span),
        None => HclTerm::derived("tonumber", &[HclTerm::text(digits, span)], TermType::Number, span).never_null(),
    }
}
