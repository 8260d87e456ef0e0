//! The output of `cdk diff` and `cdk deploy`. Its tables give each changed statement whole, and its list of resources
//! gives what they leave out.

mod cells;
mod resources;
mod tables;

use policy_diff_inventory::{
    Declaration, Diff, Document, Inventory, Listing, Marked, Provenance, Resource, Survey, Unit, Unread,
};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::{Diagnostic, Member, Node, Parsed, Span};
use policy_diff_terraform::plan::text::is_announced;

use super::Line;
use super::edits::{add_patches, unread_sentence};
use super::unified::is_edit;

const ROLE: &str = "AWS::IAM::Role";
const ASSIGNMENT: &str = "AWS::SSO::Assignment";
const CHANGED_ONLY: &str =
    "CDK lists only the statements that change. One that stays could already allow or deny the same.";
const TABLES_ONLY: &str = "The verdict covers only CDK's tables, which leave out such changes as a permissions boundary or a policy that nothing in the stack holds. cdk diff lists those under Resources.";
/// Each is sought among the earlier ones. CloudFormation takes 500 resources in a stack.
const MAX_ENTRIES: usize = 10_000;

/// What is printed of one stack.
#[derive(Default)]
struct Stack {
    name: String,
    /// Which lists the output has for this stack.
    lists_statements: bool,
    lists_policies: bool,
    lists_resources: bool,
    /// How many rows of tables and headings of resources were read.
    entries: usize,
    changed: Vec<Changed>,
    /// Resources that are created or destroyed.
    come_or_go: Vec<String>,
    /// Resources whose changes are not printed.
    unshown: Vec<String>,
    unread_line: Option<usize>,
    /// The line of the stack's name, until some output about the stack follows.
    bare_line: Option<usize>,
}

/// The properties of one resource that differ.
struct Changed {
    address: String,
    /// Empty for a resource policy, which a table does not put on any resource.
    type_name: String,
    span: Span,
    properties: PerSide<Vec<Member>>,
}

pub fn is_evidence(line: &Line) -> bool {
    tables::Table::starting_at(line).is_some() || resources::heading(line).is_some()
}

pub fn is_output(lines: &[Line]) -> bool {
    has_headings(lines) || lines.iter().any(resources::is_piece)
}

fn has_headings(lines: &[Line]) -> bool {
    let has = |start: &str| lines.iter().any(|line| line.body().starts_with(start));
    lines.iter().any(is_evidence)
        || has("IAM Statement Changes")
        || (has("Stack ") && (has("There were no differences") || has("[~] ") || has("[+] ") || has("[-] ")))
}

pub fn read(lines: &[Line]) -> Parsed<Diff> {
    let (mut survey, mut stack, mut rest, mut has_content) = (Survey::default(), Stack::default(), lines, false);
    let (form, next_step) = ("cdk diff output", "Compare the templates before and after, as cdk synth prints them.");
    if !has_headings(lines) {
        add_patches(vec![resources::patch(lines)], &mut survey);
        return Ok(Diff { form, next_step, survey });
    }
    let mut title = None;
    while let [line, below @ ..] = rest {
        let body = line.body();
        if stack.entries > MAX_ENTRIES {
            let message = format!("A stack is over the limit of {MAX_ENTRIES} rows and resources.");
            return Err(Diagnostic::at(line.span, message).suggest(next_step));
        }
        if is_evidence(line) || body.starts_with("There were no differences") || body.contains("] ") {
            stack.bare_line = None;
        }
        if let Some(table) = tables::Table::starting_at(line) {
            // `cdk deploy` heads its stacks in several ways, and a paste may leave the names out.
            if table.is_listed_in(&stack) {
                let next = Stack { name: format!("stack at line {}", line.number), ..Stack::default() };
                std::mem::replace(&mut stack, next).add_to(&mut survey)?;
            }
            (rest, title, has_content) = (table.read(rest, &mut stack), None, true);
            continue;
        } else if let Some(heading) = resources::heading(line) {
            stack.entries += 1;
            (rest, has_content) = (resources::read(heading, below, &mut stack, &mut survey)?, true);
            continue;
        } else if let Some(name) = body.strip_prefix("Stack ").filter(|name| !name.contains(':')) {
            let (name, rest) = name.split_once(' ').unwrap_or((name, "("));
            let bare_line = rest.starts_with('(').then_some(line.number);
            std::mem::replace(&mut stack, Stack { name: name.into(), bare_line, ..Stack::default() })
                .add_to(&mut survey)?;
        } else if body.starts_with("IAM ") && body.ends_with(" Changes") {
            stack.unread_line = stack.unread_line.or(title.replace(line.number));
        } else if resources::is_stray(line)
            || tables::is_stray(line)
            || body.starts_with("Error: ")
            || is_edit(line)
            || is_announced(body)
        {
            stack.unread_line.get_or_insert(line.number);
        }
        has_content |= body.starts_with("There were no differences") || body.starts_with('[');
        rest = below;
    }
    if !has_content {
        let start = lines.first().map_or(Span::BUILT_IN, |line| line.span);
        return Err(Diagnostic::at(start, "This is the output of `cdk diff`, but its table cannot be read.")
            .suggest("Paste the table with its header and its borders, as CDK prints it."));
    }
    stack.unread_line = stack.unread_line.or(title);
    let has_only_tables = !stack.lists_resources && lines.iter().any(tables::is_stray);
    stack.add_to(&mut survey)?;
    if survey.units.iter().all(|unit| unit.inventories.after.resources.is_empty()) && has_only_tables {
        survey.notes.push(TABLES_ONLY.into());
    }
    Ok(Diff { form, next_step, survey })
}

impl Stack {
    /// A table does not say whether an identity is a role, a user or a group.
    fn changed(&mut self, address: &str, type_name: &str, span: Span) -> &mut Changed {
        let is_identity = |name: &str| matches!(name, ROLE | "AWS::IAM::User" | "AWS::IAM::Group");
        let is_same = |own: &Changed| {
            own.address == address
                && (own.type_name == type_name || (is_identity(&own.type_name) && is_identity(type_name)))
        };
        let index = self.changed.iter().rposition(is_same).unwrap_or_else(|| {
            self.changed.push(Changed {
                address: address.into(),
                type_name: type_name.into(),
                span,
                properties: PerSide::default(),
            });
            self.changed.len() - 1
        });
        &mut self.changed[index]
    }

    fn named(&self, what: &str) -> String {
        if self.name.is_empty() { what.into() } else { format!("{}: {what}", self.name) }
    }

    fn add_to(self, survey: &mut Survey) -> Parsed<()> {
        let unshown = (!self.unshown.is_empty()).then(|| {
            format!("CDK does not print all that changes in {}.", policy_diff_source::wording::some_of(&self.unshown))
        });
        for (what, refusal) in
            [("other changes", unshown), ("other lines", self.unread_line.or(self.bare_line).map(unread_sentence))]
        {
            survey.unread.extend(refusal.is_some().then(|| Unread {
                path: self.named(what),
                refusal,
                fault: None,
                lines: PerSide::default(),
                texts: Vec::new(),
            }));
        }
        let mut inventories =
            PerSide::from_fn(|_| Inventory::new("cdk diff", Provenance::Template, Listing::Whole, Vec::new()));
        for side in Side::BOTH {
            for changed in &self.changed {
                if changed.type_name != ASSIGNMENT || !changed.properties[side].is_empty() {
                    inventories[side]
                        .resources
                        .push(changed.resource(side, self.come_or_go.contains(&changed.address))?);
                }
            }
        }
        inventories.after.assumptions.extend(self.lists_statements.then(|| CHANGED_ONLY.into()));
        if !self.lists_resources && !self.changed.is_empty() {
            inventories.after.assumptions.push(TABLES_ONLY.into());
        }
        let name = if self.name.is_empty() { "stack".into() } else { self.name };
        survey.units.push(Unit { name, inventories });
        Ok(())
    }
}

impl Changed {
    /// Adds an item to the list under a property.
    fn add_item(&mut self, side: Side, property: &str, item: Node) {
        match self.properties[side].iter_mut().find(|member| member.name() == property) {
            Some(member) => member.node = Node::list([member.node.items(), &[item]].concat(), self.span),
            None => self.properties[side].push(Member::new(property, Node::list([item], self.span))),
        }
    }

    fn resource(&self, side: Side, comes_or_goes: bool) -> Parsed<Resource> {
        let attributes = &tables::with_documents(&Node::object(self.properties[side].iter().cloned(), self.span));
        if self.type_name.is_empty() {
            let mut statements = self.properties[side].first().map_or(Vec::new(), |own| own.node.items().to_vec());
            // A Deny on a resource that the other side lacks takes nothing from anyone, unless it limits a public
            // Allow.
            let is_deny = |own: &Node| own.text_at("Effect") == Some("Deny");
            let is_public =
                |own: &Node| own.get("Principal").is_none_or(|own| own.any(&mut |name| name.as_str() == Some("*")));
            if comes_or_goes && !statements.iter().any(|own| !is_deny(own) && is_public(own)) {
                statements.retain(|own| !is_deny(own));
            }
            let document = (!statements.is_empty()).then(|| Document::new(Node::list(statements, self.span)));
            return Ok(Resource::of_documents(&self.address, document, self.span));
        }
        let (address, type_name, sensitive) = (&*self.address, &*self.type_name, &Marked::default());
        Declaration { address, type_name, attributes, sensitive, is_authored: false }.read()
    }
}
