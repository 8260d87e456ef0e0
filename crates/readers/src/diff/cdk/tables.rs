//! CDK's tables of statements, managed policies and Identity Center's resources.

use policy_diff_inventory::types::FOREIGN_FILE;
use policy_diff_report::Side;
use policy_diff_source::{Member, Node, Span};

use super::super::Line;
use super::cells::{Cell, principal, value};
use super::{ASSIGNMENT, MAX_ENTRIES, ROLE, Stack};

const STATEMENT_COLUMNS: [&str; 6] = ["", "Resource", "Effect", "Action", "Principal", "Condition"];
const TRUST_POLICY: &str = "AssumeRolePolicyDocument";
const INLINE_POLICIES: &str = "Policies";
const RESOURCE_POLICY: &str = "Policy";
const BARS: [&str; 2] = ["│", "|"];

/// A cell's values.
type Written<'a> = [(&'a str, Span)];

pub struct Table {
    bar: &'static str,
    /// Each column's heading and width.
    columns: Vec<(String, usize)>,
}

/// The text between each two bars.
fn cells<'a>(line: &'a Line, bar: &str) -> Vec<&'a str> {
    let mut cells: Vec<_> = line.text.split(bar).skip(1).collect();
    cells.pop();
    cells
}

fn is_border(line: &Line) -> bool {
    line.body().len() > 8 && !line.text.contains(|c: char| c.is_ascii_alphanumeric()) && !line.is_ellipsis()
}

/// A row that no table has taken.
pub fn is_stray(line: &Line) -> bool {
    line.text.matches(BARS[0]).count() > 2
}

impl Table {
    /// The table that starts at this line: at its header, or at a statement if the paste starts below the header.
    pub fn starting_at(line: &Line) -> Option<Self> {
        let bar = BARS.into_iter().find(|bar| line.text.contains(bar))?;
        let cells = cells(line, bar);
        let names: Vec<_> = cells.iter().map(|cell| cell.trim()).collect();
        let is_start_of = |name: &str, whole: &str| !name.is_empty() && whole.starts_with(name);
        let names = match names[..] {
            ["+" | "-", _, "Allow" | "Deny", _, _, _] => &STATEMENT_COLUMNS[..],
            ["", first, second, ..] if is_start_of(first, "Resource") || is_start_of(first, "Group") => {
                let known = ["Effect", "Managed Policy ARN", "InstanceArn", "Dir"];
                known.iter().find(|whole| is_start_of(second, whole)).map(|_| &names[..])?
            }
            _ => return None,
        };
        let column = |(name, cell): (&&str, &&str)| (name.to_string(), cell.chars().count().saturating_sub(2));
        Some(Self { bar, columns: names.iter().zip(&cells).map(column).collect() })
    }

    /// The first letter of the heading that tells the tables apart: `E` for statements, `M` for managed policies.
    fn kind(&self) -> Option<u8> {
        self.columns[2].0.bytes().next()
    }

    /// Whether this table must belong to the next stack. A stack has each table once, above its resources.
    pub fn is_listed_in(&self, stack: &Stack) -> bool {
        match self.kind() {
            _ if stack.lists_resources => true,
            Some(b'E') => stack.lists_statements || stack.lists_policies,
            Some(b'M') => stack.lists_policies,
            _ => false,
        }
    }

    /// Reads the table, and returns the lines below it.
    pub fn read<'a>(mut self, lines: &'a [Line], stack: &mut Stack) -> &'a [Line] {
        let (mut row, mut sign, mut taken): (Vec<Cell>, _, _) = (Vec::new(), None, 0);
        let (mut is_closed, mut span) = (false, Span::BUILT_IN);
        for line in lines {
            let cells = cells(line, self.bar);
            let own = match cells.first().map(|cell| cell.trim()) {
                _ if stack.entries > MAX_ENTRIES => break,
                _ if line.text.is_empty() && !is_closed => None,
                Some(own @ ("" | "+" | "-")) if cells.len() == self.columns.len() && !(is_closed && own.is_empty()) => {
                    Some(own)
                }
                _ if is_border(line) && !line.text.contains('┌') && !(is_closed && line.text.contains("+-")) => None,
                _ if line.text.is_empty() => None,
                _ => break,
            };
            taken += 1;
            is_closed = own.is_none() && (is_closed || !line.text.is_empty());
            match own {
                None => continue,
                Some("") if sign.is_none() && taken > 1 => {
                    self.columns.iter_mut().zip(&cells).for_each(|((name, _), cell)| *name += cell.trim());
                }
                Some("") => span = span.to(line.span),
                Some(own) => {
                    stack.entries += 1;
                    sign.into_iter().for_each(|side| self.add_row(&row, side, span, stack));
                    (sign, span) = (Some(if own == "+" { Side::After } else { Side::Before }), line.span);
                    row = cells.iter().map(|_| Cell::default()).collect();
                }
            }
            row.iter_mut()
                .zip(&cells)
                .zip(&self.columns)
                .for_each(|((cell, text), (_, width))| cell.push(text, *width, line.span));
        }
        // A row that no border follows may have lost its last lines.
        if !is_closed {
            stack.unread_line.get_or_insert(lines[taken.max(1) - 1].number);
        }
        sign.into_iter().for_each(|side| self.add_row(&row, side, span, stack));
        &lines[taken.max(1)..]
    }

    fn add_row(&self, row: &[Cell], side: Side, span: Span, stack: &mut Stack) {
        let name = |cell: &Cell| cell.joined().trim_start_matches("${").trim_end_matches('}').to_owned();
        match (self.kind(), row) {
            (Some(b'E'), [_, resource, effect, action, principal, condition]) => {
                stack.lists_statements = true;
                add_statement([resource, effect, action, principal, condition], side, span, stack);
            }
            (Some(b'M'), [_, holder, policy]) => {
                stack.lists_policies = true;
                stack.changed(&name(holder), ROLE, span).add_item(
                    side,
                    "ManagedPolicyArns",
                    value(&policy.joined(), span),
                );
            }
            // Security groups are not IAM's.
            (Some(b'D'), _) => {}
            _ => {
                let is_assignment = self.columns.iter().any(|(column, _)| column == "PrincipalId");
                let changed =
                    stack.changed(&name(&row[1]), if is_assignment { ASSIGNMENT } else { FOREIGN_FILE }, span);
                for (cell, (column, _)) in row.iter().zip(&self.columns).skip(2) {
                    changed.properties[side].push(Member::new(&**column, value(&cell.joined(), span)));
                }
            }
        }
    }
}

/// CDK prints an identity's statement with the identity as its principal, and a trust policy's with the role as its resource.
fn add_statement(
    [resource, effect, action, principals, condition]: [&Cell; 5],
    side: Side,
    span: Span,
    stack: &mut Stack,
) {
    let (resources, actions, principals) = (resource.resources(), action.actions(), principals.principals());
    let first = resources.first().map_or("", |(first, _)| first);
    let identity = match &principals[..] {
        [(only, _)] => only.strip_prefix("AWS:").and_then(identity_named),
        _ => None,
    };
    let role = first.strip_prefix("${").and_then(|name| name.strip_suffix(".Arn}"));
    let role = role.filter(|_| resources.len() == 1 && actions.iter().all(|(action, _)| action.starts_with("sts:")));
    let (address, type_name, property) = match (identity, role) {
        (Some(identity), _) => (identity, ROLE, INLINE_POLICIES),
        (_, Some(role)) => (role, ROLE, TRUST_POLICY),
        _ if let Some(name) = first.strip_prefix("${") => {
            (name.split('}').next().unwrap_or_default().trim_end_matches(".Arn"), "", RESOURCE_POLICY)
        }
        _ => (first.split('/').next().unwrap_or_default(), "", RESOURCE_POLICY),
    };
    let mut members = vec![Member::new("Effect", Node::text(effect.joined(), span))];
    let mut add = |name: &str, written: &[(String, Span)], node: &dyn Fn(&Written) -> Node| {
        let is_negated = written.iter().all(|(text, _)| text.starts_with("NOT "));
        let plain: Vec<_> =
            written.iter().map(|(text, span)| (&text[if is_negated { 4 } else { 0 }..], *span)).collect();
        let key = if is_negated { format!("Not{name}") } else { name.into() };
        members.extend((!plain.is_empty()).then(|| Member::new(key, node(&plain))));
    };
    let list = |written: &[(&str, Span)]| Node::list(written.iter().map(|(text, span)| value(text, *span)), span);
    add("Principal", if identity.is_some() { &[] } else { &principals }, &|written| principal(written, span));
    add("Action", &actions, &list);
    add("Resource", if property == TRUST_POLICY { &[] } else { &resources }, &list);
    members.extend(condition.condition(span).map(|node| Member::new("Condition", node)));
    // A function that gives statements is printed in place of a resource.
    let statement =
        if effect.joined().is_empty() { value(&resource.joined(), span) } else { Node::object(members, span) };
    stack
        .changed(if address.is_empty() { "policy" } else { address }, type_name, span)
        .add_item(side, property, statement);
}

/// The name of a role, user or group, or a reference to one. `None` for an ARN or an account, as in a resource policy.
fn identity_named(name: &str) -> Option<&str> {
    match name.strip_prefix("${").and_then(|name| name.strip_suffix('}')) {
        Some(path) => (!path.starts_with("AWS::") && !path.rsplit('/').next()?.contains('.')).then_some(path),
        None => (name.contains(char::is_lowercase) && !name.contains([':', '{'])).then_some(name),
    }
}

/// Puts the statements that were gathered under a property into a document.
pub fn with_documents(properties: &Node) -> Node {
    let member = |Member { key, node }: &Member| {
        // The table gives no `Version`, and CDK writes this one.
        let version = Member::new("Version", Node::text("2012-10-17", Span::BUILT_IN));
        let document = Node::object([version, Member::new("Statement", node.clone())], properties.span);
        let node = match key.as_str() {
            _ if !node.is_list() || node.items().iter().any(|item| item.has("PolicyDocument")) => node.clone(),
            Some(TRUST_POLICY) => document,
            Some(INLINE_POLICIES) => {
                Node::list([Node::object([Member::new("PolicyDocument", document)], node.span)], node.span)
            }
            _ => node.clone(),
        };
        Member { key: key.clone(), node }
    };
    Node::object(properties.members().iter().map(member), properties.span)
}
