//! Opens the nested stacks whose templates are in the tree, by inlining each child into its parent.
//!
//! Every name in the child `Net` gets the prefix `Net/`. Its parameters and outputs go into the section [`BOUND`],
//! where a reference finds the expression that it stands for.

use policy_diff_inventory::Secrets;
use policy_diff_inventory::template::{as_call, is_function};
use policy_diff_source::files::{FileSet, folder_of, resolved};
use policy_diff_source::{Diagnostic, Member, Node, Parsed, Text, Value};

use super::names::is_loop;
use super::sam::Expanded;
use super::{macros, resources};

pub const STACK_TYPES: [&str; 2] = ["AWS::CloudFormation::Stack", "AWS::Serverless::Application"];

pub const INCLUDE: &str = "AWS::Include";

/// An internal section. It cannot clash, since CloudFormation refuses sections that it does not define.
pub const BOUND: &str = "\0bound";

const MAX_STACK_DEPTH: usize = 8;
const MAX_NESTED_STACKS: usize = 500;

const SECTIONS: [&str; 5] = ["Resources", "Parameters", "Conditions", "Mappings", BOUND];
const STACK_PROPERTIES: [&str; 6] =
    ["TemplateURL", "Location", "Parameters", "Tags", "TimeoutInMinutes", "NotificationARNs"];

/// The names of the parameters that a file sets on either side, and the values that it gives on this side.
pub type Given<'a> = (&'a [&'a str], &'a [Member]);

/// Where a template lies.
pub struct Nesting<'a> {
    pub files: &'a FileSet<'a>,
    pub path: &'a str,
    pub given: Given<'a>,
    /// Collects the path of each template that is opened.
    pub opened: &'a mut Vec<String>,
}

pub struct Opener<'a> {
    files: &'a FileSet<'a>,
    opened: &'a mut Vec<String>,
    count: usize,
    /// The size of the templates that were opened.
    pub bytes: usize,
    pub secrets: Secrets,
}

/// The local templates that a template at `path` names, whether they exist or not.
pub fn nested_paths(root: &Node, path: &str) -> Vec<String> {
    resources(root).iter().filter_map(|entry| path_of(&entry.node, path)).collect()
}

/// Like [`nested_paths`], for the files that the template takes in with `AWS::Include`.
pub fn included_paths(root: &Node, path: &str) -> Vec<String> {
    let mut paths = Vec::new();
    root.for_each(&mut |node| {
        let location = node.at_path(&["Parameters", "Location"]).filter(|_| node.text_at("Name") == Some(INCLUDE));
        paths.extend(location.and_then(|location| local_path(location, path)));
    });
    paths
}

/// The stacks whose template is found through their metadata, but whose URL has changed to another place.
pub fn redirected_stacks<'n>(old: &Node, new: &'n Node) -> Vec<&'n str> {
    let is_redirected = |entry: &&Member| {
        let places = [old.at_path(&["Resources", entry.name()]), Some(&entry.node)].map(|stack| asset_place(stack?));
        matches!(places, [Some(old), Some(new)] if old != new)
    };
    resources(new).iter().filter(is_redirected).map(Member::name).collect()
}

fn path_of(stack: &Node, parent: &str) -> Option<String> {
    let staged = || asset_place(stack).and(stack.at_path(&["Metadata", "aws:asset:path"]));
    local_path(url_of(stack)?, parent).or_else(|| local_path(staged()?, parent))
}

fn url_of(stack: &Node) -> Option<&Node> {
    stack.text_at("Type").filter(|name| STACK_TYPES.contains(name))?;
    stack.at_path(&["Properties", "TemplateURL"]).or(stack.at_path(&["Properties", "Location"]))
}

fn local_path(written: &Node, parent: &str) -> Option<String> {
    resolved(folder_of(parent), written.as_str().filter(|text| !text.contains("://"))?)
}

/// Where CDK uploads a stack's template, without the hash of its content. `None` if the URL is not an asset's, since
/// the metadata then says nothing of what is deployed.
fn asset_place(stack: &Node) -> Option<String> {
    let (mut place, mut is_asset) = (String::new(), false);
    stack.at_path(&["Metadata", "aws:asset:path"])?;
    url_of(stack)?.for_each(&mut |node| {
        let text = node.as_scalar().unwrap_or_default();
        let start = text.strip_suffix(".json").map(|own| own.trim_end_matches(|c: char| c.is_ascii_hexdigit()));
        // CDK 1 passes the bucket and the key as parameters, with the hash in their names.
        let unhashed = start.filter(|own| own.ends_with('/')).or(text.starts_with("AssetParameters").then_some(""));
        is_asset |= unhashed.is_some();
        place += unhashed.unwrap_or(text);
    });
    is_asset.then_some(place)
}

impl<'a> Opener<'a> {
    pub fn new(nesting: Nesting<'a>) -> Self {
        Self { files: nesting.files, opened: nesting.opened, count: 0, bytes: 0, secrets: Secrets::default() }
    }

    /// A parameter that only the other side's file sets takes its default.
    pub fn bound(&mut self, template: &Node, (names, values): Given) -> Node {
        let mut bound = Vec::new();
        for parameter in template.members_at("Parameters").iter().filter(|own| names.contains(&own.name())) {
            let given = values.iter().find(|value| value.name() == parameter.name()).map(|value| &value.node);
            let value = value_of(&parameter.node, given, &mut self.secrets);
            bound.extend(value.map(|node| Member { key: parameter.key.clone(), node }));
        }
        template.with_member(BOUND, Node::object(bound, template.span))
    }

    /// `written` is the template as it was before SAM's expansion.
    pub fn flattened(&mut self, plain: Expanded, written: &Node, path: &str, depth: usize) -> Parsed<Expanded> {
        let Expanded { template, shown_as } = plain;
        let mut sections = SECTIONS.map(|name| template.members_at(name).to_vec());
        let (mut names, mut is_flat) = (Vec::new(), true);
        for (at, entry) in std::mem::take(&mut sections[0]).into_iter().enumerate() {
            let own = written.at_path(&["Resources", entry.name()]).and_then(|stack| path_of(stack, path));
            match own.map(|own| self.child(&entry, &own, depth)).transpose()?.flatten() {
                Some(child) => {
                    let prefix = Prefix(format!("{}/", entry.name()));
                    let shown = |at: usize| Some(Text::from(prefix.name(child.shown_as.get(at)?.as_ref()?)));
                    names.extend((0..resources(&child.template).len()).map(shown));
                    prefix.add_child(&entry, &child.template, &mut sections, &mut self.secrets);
                    is_flat = false;
                }
                None => {
                    names.push(shown_as.get(at).cloned().flatten());
                    sections[0].push(entry);
                }
            }
        }
        if is_flat {
            return Ok(Expanded { template, shown_as });
        }
        let with = |whole: Node, (name, members)| whole.with_member(name, Node::object(members, whole.span));
        Ok(Expanded { template: SECTIONS.into_iter().zip(sections).fold(template, with), shown_as: names })
    }

    /// The child's template. `None` if it is not in the tree, or if its names or parameters are made at deployment.
    fn child(&mut self, stack: &Member, path: &str, depth: usize) -> Parsed<Option<Expanded>> {
        let Some(file) = self.files.file(path).transpose()? else { return Ok(None) };
        self.count += 1;
        if depth >= MAX_STACK_DEPTH || self.count > MAX_NESTED_STACKS {
            let message =
                format!("Its stacks nest more than {MAX_STACK_DEPTH} deep, or number more than {MAX_NESTED_STACKS}.");
            return Err(Diagnostic::at(stack.key.span, message));
        }
        let root = super::parse(file)?;
        let is_made = |node: &Node| {
            node.members().iter().any(|member| is_loop(member) || member.name() == "Fn::Transform")
                || node.get("Ref").is_some_and(|name| name.is_object() && as_call(node).is_some())
        };
        let given = stack.node.at_path(&["Properties", "Parameters"]).map_or(&[][..], Node::members);
        if macros::of_template(&root).is_some()
            || macros::in_globals(&root).next().is_some()
            || root.any(&mut |node| is_made(node))
            || given.iter().any(|member| is_function(member) || member.name() == "Ref")
            || !stack.node.members_at("Properties").iter().all(|member| STACK_PROPERTIES.contains(&member.name()))
            || !stack.node.members().iter().all(|member| super::RESOURCE_KEYS.contains(&member.name()))
        {
            return Ok(None);
        }
        self.opened.push(path.to_owned());
        self.bytes += file.text.len();
        self.secrets.add_no_echo(&root);
        let plain = super::expanded(&root, file.text.len())?;
        self.flattened(plain, &root, path, depth + 1).map(Some)
    }
}

/// A stack's logical id and a slash.
struct Prefix(String);

impl Prefix {
    fn add_child(&self, stack: &Member, child: &Node, sections: &mut [Vec<Member>; 5], secrets: &mut Secrets) {
        let [resources, parameters, conditions, mappings, bound] = sections;
        let entry = |member: &Member, node| Member { key: self.key(&member.key), node };
        for resource in child.members_at("Resources") {
            let mut node = self.renamed(&resource.node, false);
            let own = resource.node.get("Condition").map(|name| self.key(name));
            let condition = match (stack.node.get("Condition"), own) {
                (Some(outer), Some(own)) => {
                    let name = format!("{} and {}", outer.shown(), own.shown());
                    let both = [outer, &own].map(|each| call("Condition", each.clone()));
                    conditions.push(Member::new(name.as_str(), call("Fn::And", Node::list(both, own.span))));
                    Some(Node::text(name, own.span))
                }
                (outer, own) => own.or(outer.cloned()),
            };
            let kept = stack.node.get("DeletionPolicy").filter(|policy| policy.mentions("Retain")).cloned();
            for (key, value) in [("Condition", condition), ("DeletionPolicy", kept)] {
                node = value.map_or_else(|| node.clone(), |value| node.with_member(key, value));
            }
            resources.push(entry(resource, node));
        }
        for parameter in child.members_at("Parameters") {
            let given = stack.node.at_path(&["Properties", "Parameters", parameter.name()]);
            // A parameter of a stack that the child nests was left unset there, and stays so.
            match value_of(&parameter.node, given, secrets).filter(|_| !parameter.name().contains('/')) {
                Some(value) => bound.push(entry(parameter, value)),
                None => parameters.push(entry(parameter, parameter.node.clone())),
            }
        }
        conditions.extend(child.members_at("Conditions").iter().map(|own| entry(own, self.renamed(&own.node, true))));
        mappings.extend(child.members_at("Mappings").iter().map(|own| entry(own, own.node.clone())));
        bound.extend(child.members_at(BOUND).iter().map(|own| entry(own, self.renamed(&own.node, false))));
        for output in child.members_at("Outputs") {
            let name = format!("{}.Outputs.{}", stack.name(), output.name());
            bound.extend(output.node.get("Value").map(|value| Member::new(name, self.renamed(value, false))));
        }
    }

    /// Pseudo parameters such as the account and the region are shared with the parent, and get no prefix.
    fn name(&self, name: &str) -> String {
        let is_shared = name.starts_with("AWS::") && !name.starts_with("AWS::Stack");
        if is_shared { name.to_owned() } else { format!("{}{name}", self.0) }
    }

    fn key(&self, name: &Node) -> Node {
        let Some(text) = name.as_scalar() else {
            let pieces = Node::list([Node::text(self.0.as_str(), name.span), self.renamed(name, false)], name.span);
            return call("Fn::Join", Node::list([Node::text("", name.span), pieces], name.span));
        };
        Node::text(self.name(text), name.span)
    }

    /// Only inside a test does the key `Condition` name another condition.
    fn renamed(&self, node: &Node, is_test: bool) -> Node {
        let inner = |node: &Node| self.renamed(node, is_test);
        let member = |member: &Member| {
            let (argument, is_call) = (&member.node, node.members().len() == 1);
            let with_first = |first, rest: &[Node]| {
                let items = [first].into_iter().chain(rest.iter().map(inner));
                if argument.is_list() {
                    Node::list(items, argument.span)
                } else {
                    items.last().unwrap_or(argument.clone())
                }
            };
            let node = match (member.name(), argument.items()) {
                ("Ref" | "Fn::GetAtt" | "Fn::If" | "Fn::FindInMap", [first, rest @ ..]) if is_call => {
                    with_first(self.key(first), rest)
                }
                ("Condition", _) if is_call && is_test => self.key(argument),
                ("Fn::Sub", [first, rest @ ..]) if is_call => with_first(self.pattern(first, rest.first()), rest),
                _ => inner(argument),
            };
            Member { key: member.key.clone(), node }
        };
        match &node.value {
            Value::List(items) => Node::list(items.iter().map(inner), node.span),
            Value::Object(members) => Node::object(members.iter().map(member), node.span),
            _ => node.clone(),
        }
    }

    fn pattern(&self, pattern: &Node, values: Option<&Node>) -> Node {
        let Some(mut rest) = pattern.as_str() else { return self.renamed(pattern, false) };
        let mut text = String::new();
        while let Some((before, (name, after))) = rest.split_once("${").and_then(|(a, b)| Some((a, b.split_once('}')?)))
        {
            let is_own = name.starts_with('!') || values.is_some_and(|values| values.has(name.trim()));
            text.extend([before, "${", &if is_own { name.to_owned() } else { self.name(name.trim()) }, "}"]);
            rest = after;
        }
        Node::text(text + rest, pattern.span)
    }
}

/// What a reference to a parameter gives. `None` if nothing sets it.
fn value_of(parameter: &Node, given: Option<&Node>, secrets: &mut Secrets) -> Option<Node> {
    if let Some(secret) = given.filter(|given| parameter.is_true_at("NoEcho") && !given.is_object()) {
        secrets.add(secret);
    }
    let mut value = or_default(given.or(parameter.get("Default"))?, parameter.get("Default"));
    let (type_name, span) = (parameter.text_at("Type").unwrap_or_default(), value.span);
    let text = |text| Node::text(text, span);
    if type_name.starts_with("AWS::SSM::Parameter::Value") {
        let pieces = Node::list([text("{{resolve:ssm:"), value, text("}}")], span);
        value = call("Fn::Join", Node::list([text(""), pieces], span));
    }
    Some(if type_name.contains("List") { as_list(&value) } else { value })
}

/// `AWS::NoValue` leaves a parameter unset.
fn or_default(given: &Node, default: Option<&Node>) -> Node {
    match default {
        Some(default) if given.text_at("Ref") == Some("AWS::NoValue") => default.clone(),
        _ => in_branches(given, &|branch| or_default(branch, default)).unwrap_or_else(|| given.clone()),
    }
}

/// A list is passed as text, with commas.
pub fn as_list(value: &Node) -> Node {
    match (value.as_scalar(), value.items_at("Fn::Join")) {
        (Some(text), _) => Node::list(text.split(',').map(|item| Node::text(item.trim(), value.span)), value.span),
        (_, [comma, items]) if comma.as_str() == Some(",") && !items.any(&mut |item| item.mentions(",")) => {
            items.clone()
        }
        _ => in_branches(value, &as_list)
            .unwrap_or_else(|| call("Fn::Split", Node::list([Node::text(",", value.span), value.clone()], value.span))),
    }
}

/// Rewrites both branches of an `Fn::If`. `None` for any other value.
fn in_branches(value: &Node, rewrite: &dyn Fn(&Node) -> Node) -> Option<Node> {
    let [condition, yes, no] = value.items_at("Fn::If") else { return None };
    Some(call("Fn::If", Node::list([condition.clone(), rewrite(yes), rewrite(no)], value.span)))
}

fn call(function: &str, argument: Node) -> Node {
    let span = argument.span;
    Node::object([Member::new(function, argument)], span)
}
