//! Rewrites a SAM template as the plain CloudFormation that bears on access, before any function is worked out.
//!
//! What cannot be rewritten is kept beside its resource's `Properties`, where it is read as an argument.

mod apis;
mod connectors;
mod globals;
mod placeholders;
mod policies;
mod steps;
mod workloads;

use policy_diff_inventory::template::{as_call, is_function};
use policy_diff_source::limits::Expansion;
use policy_diff_source::{File, FileId, Member, Node, Parsed, Span, Text, json, yaml};
use rustc_hash::FxHashMap;

use super::resources;

const PREFIX: &str = "AWS::Serverless::";

/// The main resource that each type becomes.
const PLAIN_TYPES: [(&str, &str); 6] = [
    ("Function", "AWS::Lambda::Function"),
    ("StateMachine", "AWS::StepFunctions::StateMachine"),
    ("SimpleTable", "AWS::DynamoDB::Table"),
    ("Api", "AWS::ApiGateway::RestApi"),
    ("HttpApi", "AWS::ApiGatewayV2::Api"),
    ("GraphQLApi", "AWS::AppSync::GraphQLApi"),
];

pub struct Expanded {
    pub template: Node,
    /// For each of its resources, what the report calls it if not by its logical id.
    pub shown_as: Vec<Option<Text>>,
}

struct Expander<'a> {
    root: &'a Node,
    /// `rules.yaml`.
    rules: &'a Node,
    /// SAM's policy templates and connector profiles.
    published: &'a Node,
    expansion: Expansion,
    /// How many values were copied and not yet charged to `expansion`.
    owed: usize,

    made: Vec<Made>,
    conditions: Vec<Member>,
    routes: Vec<apis::Route>,

    /// This field and those below are about the current resource. The resources made for it inherit these members.
    inherited: Vec<Member>,
    properties: Vec<Member>,
    kept: Vec<Member>,
    /// Policies as a function's `Policies` would list them. For an API, statements.
    policies: Vec<Node>,
    /// The values that placeholders name. The last binding of a name wins.
    scope: Vec<Member>,
    /// The span for values that SAM adds: that of the property that asked for them.
    span: Span,
    /// The current attempt has met something that it cannot expand.
    is_unsure: bool,
}

struct Made {
    entry: Member,
    /// Its logical id is not in the template.
    is_generated: bool,
    shown_as: Option<Text>,
}

pub fn is_serverless(resource: &Node) -> bool {
    kind_of(resource).is_some() || resource.has("Connectors")
}

pub fn plain_type(type_name: &str) -> &str {
    let kind = type_name.strip_prefix(PREFIX);
    PLAIN_TYPES.iter().find(|(own, _)| Some(*own) == kind).map_or(type_name, |(_, plain)| plain)
}

/// The logical id of what `Resource.Alias` refers to.
pub fn alias_of(id: &str, properties: &Node) -> Option<String> {
    let name = properties.get("AutoPublishAlias")?.as_str().unwrap_or_default();
    Some(format!("{id}Alias{}", name.replace('-', "D").replace('_', "U")))
}

pub fn expand(root: &Node, bytes: usize) -> Parsed<Expanded> {
    let built_in = |text| File { id: FileId::BUILT_IN, text };
    let mut expander = Expander {
        root,
        rules: &yaml::parse(built_in(include_str!("rules.yaml")))?,
        published: &json::parse(built_in(include_str!("../../../data/sam.json")), 0)?,
        expansion: Expansion::for_input(bytes),
        owed: 0,
        made: Vec::new(),
        conditions: Vec::new(),
        routes: Vec::new(),
        inherited: Vec::new(),
        properties: Vec::new(),
        kept: Vec::new(),
        policies: Vec::new(),
        scope: Vec::new(),
        span: root.span,
        is_unsure: false,
    };
    // An API's policy covers the routes of events, and a connector looks at what its ends have become.
    let is_api = |entry: &Member| matches!(kind_of(&entry.node), Some("Api" | "HttpApi"));
    for apis in [false, true] {
        for entry in resources(root).iter().filter(|entry| is_api(entry) == apis) {
            expander.resource(entry)?;
        }
    }
    expander.implicit_apis()?;
    expander.unseen_users_of_globals();
    for entry in resources(root) {
        expander.connectors(entry)?;
    }
    Ok(expander.finish())
}

fn kind_of(resource: &Node) -> Option<&str> {
    resource.text_at("Type")?.strip_prefix(PREFIX)
}

/// Whether a function stands for the value, or for some of its members.
fn is_opaque(node: &Node) -> bool {
    as_call(node).is_some() || node.members().iter().any(is_function)
}

fn single(key: &str, value: Node) -> Node {
    let span = value.span;
    Node::object([Member::new(key, value)], span)
}

fn reference(id: &str, span: Span) -> Node {
    single("Ref", Node::text(id, span))
}

impl Expander<'_> {
    fn resource(&mut self, entry: &Member) -> Parsed<()> {
        let Some(kind) = kind_of(&entry.node) else {
            let has_connectors = entry.node.has("Connectors");
            let node =
                if has_connectors { entry.node.retaining(|m| m.name() != "Connectors") } else { entry.node.clone() };
            self.add(Member { key: entry.key.clone(), node }, false);
            return Ok(());
        };
        if kind == "Connector" {
            return Ok(());
        }
        self.begin(entry);
        let properties = self.with_globals(kind, &entry.node)?;
        let mut type_name = entry.node.text_at("Type").unwrap_or_default();
        match kind {
            "Function" | "StateMachine" | "SimpleTable" => {
                type_name = plain_type(type_name);
                self.workload(kind, entry, &properties)?;
            }
            "Api" | "HttpApi" => self.api(kind, entry.name(), &properties)?,
            "Application" | "LayerVersion" => self.properties = properties.members().to_vec(),
            // Any other type may make roles, whatever its properties.
            _ => {
                self.properties = properties.members().to_vec();
                self.keep("Kind", &Node::text(type_name, self.span));
                self.keep_unknown("other", "", &properties);
            }
        }
        self.end(entry, type_name);
        if matches!(kind, "Function" | "StateMachine") {
            self.show_last_as(entry.key.shown());
        }
        Ok(())
    }

    fn begin(&mut self, entry: &Member) {
        let is_inherited = |member: &Member| matches!(member.name(), "Condition" | "DeletionPolicy");
        self.inherited = entry.node.retaining(is_inherited).members().to_vec();
        self.span = entry.key.span;
        self.scope.clear();
        self.policies.clear();
        self.bind("id", entry.key.clone());
    }

    /// Adds the current resource, with the properties that were set and the values that were kept.
    fn end(&mut self, entry: &Member, type_name: &str) {
        let is_other =
            |member: &Member| !matches!(member.name(), "Type" | "Properties" | "Connectors" | "IgnoreGlobals");
        let mut members = entry.node.retaining(is_other).members().to_vec();
        members.push(Member::new("Type", Node::text(type_name, self.span)));
        members.push(Member::new("Properties", Node::object(std::mem::take(&mut self.properties), entry.node.span)));
        members.append(&mut self.kept);
        self.add(Member { key: entry.key.clone(), node: Node::object(members, entry.node.span) }, false);
    }

    fn add(&mut self, entry: Member, is_generated: bool) {
        self.made.push(Made { entry, is_generated, shown_as: None });
    }

    /// Resources that are shown under one id are one subject.
    fn show_last_as(&mut self, id: Text) {
        if let Some(last) = self.made.last_mut() {
            last.shown_as = Some(id);
        }
    }

    /// Expands one value, wholly or not at all: if the work is unsure, it is undone and the value is kept.
    fn attempt(&mut self, path: &str, written: &Node, work: &mut dyn FnMut(&mut Self)) -> Parsed<()> {
        let lengths = (self.made.len(), self.policies.len(), self.kept.len(), self.scope.len());
        (self.span, self.is_unsure) = (written.span, false);
        work(self);
        if self.is_unsure {
            self.made.truncate(lengths.0);
            self.policies.truncate(lengths.1);
            self.kept.truncate(lengths.2);
            self.scope.truncate(lengths.3);
            self.keep(path, written);
        }
        self.expansion.spend(std::mem::take(&mut self.owed), written.span)
    }

    fn keep(&mut self, path: &str, value: &Node) {
        self.kept.push(Member::new(path, value.clone()));
    }

    /// Keeps the members that are neither on the list of known ones nor have a rule.
    fn keep_unknown(&mut self, list: &str, prefix: &str, object: &Node) {
        if as_call(object).is_some() || !(object.is_object() || object.is_null()) {
            return self.keep(&format!("{prefix}(whole)"), object);
        }
        for member in object.members() {
            if !self.is_listed(list, member.name()) && self.rules.at_path(&[list, member.name()]).is_none() {
                // Without a prefix, the name might pass for one of the resource's own keys.
                let path = format!("{}{}", if prefix.is_empty() { "Properties." } else { prefix }, member.name());
                self.keep(&path, &whole(member));
            }
        }
    }

    fn is_listed(&self, list: &str, name: &str) -> bool {
        let names = self.rules.at_path(&["known", list]).and_then(Node::as_str);
        names.is_some_and(|names| names.split(' ').any(|known| known == name))
    }

    fn finish(self) -> Expanded {
        let (root, span) = (self.root, self.root.span);
        let mut taken: FxHashMap<&str, &Node> = resources(root).iter().map(|own| (own.name(), &own.node)).collect();
        let (mut entries, mut shown_as) = (Vec::new(), Vec::new());
        for made in &self.made {
            let Member { key, node } = &made.entry;
            let earlier = if made.is_generated { taken.insert(made.entry.name(), node) } else { None };
            // Identical resources merge, as for two triggers of one user pool. Different ones must both be kept.
            if earlier == Some(node) {
                continue;
            }
            let is_taken = earlier.is_some();
            let key =
                if is_taken { Node::text(format!("{} {}", key.shown(), entries.len()), key.span) } else { key.clone() };
            entries.push(Member { key, node: node.clone() });
            shown_as.push(made.shown_as.clone());
        }
        let conditions = [&self.conditions, root.members_at("Conditions")].concat();
        let sections = if root.has("Resources") { root.clone() } else { Node::null(span) };
        let template = sections
            .with_member("Conditions", Node::object(conditions, span))
            .with_member("Resources", Node::object(entries, span));
        Expanded { template, shown_as }
    }
}

/// A member's value. A function means nothing without its name.
fn whole(member: &Member) -> Node {
    if is_function(member) { single(member.name(), member.node.clone()) } else { member.node.clone() }
}
