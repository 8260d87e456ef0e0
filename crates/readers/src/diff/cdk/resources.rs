//! CDK's list of changed resources. Changes that a table already shows are skipped, and the rest are read as
//! properties.

use policy_diff_inventory::Survey;
use policy_diff_inventory::types::{Model, resource_type};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::{Member, Node, Origin, Parsed, Shape, Span, Unknown, json};

use super::super::edits::Edits;
use super::super::unified::header;
use super::super::{Hunk, Line, Patch};
use super::{ASSIGNMENT, Stack};
use crate::template::resolve_alone;

/// The types whose statements CDK's table shows, each with the properties that it reads.
const IN_TABLE: [(&str, &str); 16] = [
    ("IAM::Role", "AssumeRolePolicyDocument Policies"),
    ("IAM::User", "Policies"),
    ("IAM::Group", "Policies"),
    ("IAM::Policy", "PolicyDocument PolicyName Roles Users Groups"),
    ("Lambda::Permission", "Action FunctionName Principal SourceArn SourceAccount"),
    ("S3::BucketPolicy", "PolicyDocument"),
    ("SQS::QueuePolicy", "PolicyDocument"),
    ("SNS::TopicPolicy", "PolicyDocument"),
    ("SecretsManager::ResourcePolicy", "ResourcePolicy"),
    ("KMS::Key", "KeyPolicy"),
    ("ECR::Repository", "RepositoryPolicyText"),
    ("ApiGateway::RestApi", "Policy"),
    ("SQS::Queue", ""),
    ("SNS::Topic", ""),
    ("SecretsManager::Secret", ""),
    ("Logs::LogGroup", ""),
];
const OF_DEPLOYMENT: [&str; 6] =
    ["Metadata", "DependsOn", "DeletionPolicy", "UpdateReplacePolicy", "CreationPolicy", "UpdatePolicy"];
/// A change to one of these may change a policy whose own text stays.
const FEED_POLICIES: [&str; 4] = ["Parameter ", "Condition ", "Mapping ", "Unknown "];
const MOST_LEVELS: usize = 64;

/// A line that has `[+]`, `[-]`, `[~]` or `[ ]` after nothing but the branches of a tree.
pub struct Marked<'a> {
    line: &'a Line,
    /// In characters.
    column: usize,
    sign: char,
    text: &'a str,
}

fn marked(line: &Line) -> Option<Marked<'_>> {
    let (branches, rest) = line
        .text
        .split_once('[')
        .filter(|(branches, _)| !branches.contains(|c: char| c.is_ascii_alphanumeric() || c == '"' || c == '{'))?;
    let sign = rest.chars().next().filter(|sign| "+-~ ←".contains(*sign))?;
    let text = rest[sign.len_utf8()..].strip_prefix(']')?;
    Some(Marked { line, column: branches.chars().count(), sign, text: text.strip_prefix(' ').unwrap_or(text) })
}

/// `[~] AWS::IAM::Role Path LogicalId replace`
pub fn heading(line: &Line) -> Option<Marked<'_>> {
    let is_type =
        |word: &str| word.contains("::") && word.bytes().all(|b| b.is_ascii_alphanumeric() || b":-_@".contains(&b));
    marked(line).filter(|own| {
        own.sign != ' ' && !line.text.contains('─') && own.text.split_once(' ').is_some_and(|(word, _)| is_type(word))
    })
}

/// Whether the line marks a change but is under no resource.
pub fn is_stray(line: &Line) -> bool {
    marked(line).is_some_and(|own| {
        let is_harmless = ["Output ", "Description ", "Metadata ", "AWSTemplateFormatVersion "]
            .iter()
            .any(|start| own.text.starts_with(start));
        !is_harmless && (own.sign == '~' || !FEED_POLICIES.iter().any(|start| own.text.starts_with(start)))
    })
}

/// Reads a resource's lines, and returns those below them.
pub fn read<'a>(heading: Marked, lines: &'a [Line], stack: &mut Stack, survey: &mut Survey) -> Parsed<&'a [Line]> {
    let mut words = heading.text.split(' ');
    let (type_name, address) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let (impact, own_type) = (words.next_back().unwrap_or_default(), resource_type(type_name));
    let in_table = IN_TABLE.iter().find(|(name, _)| type_name.strip_prefix("AWS::") == Some(name)).map(|(_, own)| *own);
    let is_below = |line: &&Line| {
        line.text.contains('─')
            || line.body().trim_start_matches(['│', ' ']).starts_with("@@")
            || marked(line).is_some_and(|own| own.column > heading.column + 1)
    };
    let (own, below) = lines.split_at(lines.iter().take_while(is_below).count());
    stack.lists_resources = true;
    let has_statements = in_table.is_some_and(|properties| !properties.is_empty()) && own_type.model != Model::Harmless;
    let is_shown = match heading.sign {
        // Once it is replaced, its policies are on a different role or bucket.
        '~' if impact.starts_with("replace") && (own_type.kind.is_identity() || own_type.has_noun()) => false,
        '~' => !own.is_empty() || !own_type.is_about_access(),
        '-' if impact == "orphan" => !has_statements,
        '-' if own_type.model == Model::Harmless && !own_type.role.is_cap() => true,
        _ if type_name == ASSIGNMENT => stack.changed.iter().any(|own| own.address == address),
        _ if in_table.is_some() => stack.lists_statements || !has_statements,
        _ => !own_type.is_about_access(),
    };
    stack.come_or_go.extend((heading.sign == '+' || impact == "destroy").then(|| address.into()));
    stack.unshown.extend((!is_shown).then(|| address.into()));
    for (property, lines) in branches(own) {
        let Some(property) = property else {
            stack.unread_line.get_or_insert(lines[0].number);
            continue;
        };
        let name = property.text.split(' ').next().unwrap_or_default();
        let is_listed = stack.lists_statements && in_table.is_some_and(|own| own.split(' ').any(|own| own == name));
        // A `Version` decides what the variables mean in statements that are not printed.
        let is_hidden = lines.iter().any(|line| line.text.contains(" .Version")) && name.contains("Policy");
        if (is_hidden || (is_listed && escapes_table(lines))) && !stack.unshown.iter().any(|own| own == address) {
            stack.unshown.push(address.into());
        }
        if OF_DEPLOYMENT.contains(&name)
            || is_listed
            || (stack.lists_policies && name == "ManagedPolicyArns" && own_type.kind.is_identity())
        {
            continue;
        }
        if matches!(name, "Condition" | "Type") {
            stack.unshown.extend((own_type.is_about_access() || name == "Type").then(|| address.into()));
            continue;
        }
        let mut edits = Vec::new();
        let values = values(&property, lines, &mut edits, 0);
        edits.into_iter().for_each(|own| own.add_to(&stack.named(address), survey));
        if values.before == values.after {
            continue;
        }
        let changed = stack.changed(address, type_name, heading.line.span);
        changed.type_name = type_name.into();
        for side in Side::BOTH {
            let value =
                values[side].as_ref().map_or(Ok(Node::null(property.line.span)), |value| resolve_alone(value, 0))?;
            changed.properties[side].push(Member::new(name, value));
            // An identity gets no unknown for its other properties, since that would hide what its table shows.
            if !own_type.kind.is_identity() && !changed.properties[side].iter().any(|own| own.as_rest().is_some()) {
                changed.properties[side].push(unchanged(heading.line.span));
            }
        }
    }
    Ok(below)
}

/// Whether the change has no row in the table: a policy that is a string or a choice, or a changed `Version`.
fn escapes_table(lines: &[Line]) -> bool {
    let count =
        |sign, key| lines.iter().filter_map(marked).filter(|own| own.sign == sign && own.text.contains(key)).count();
    let is_opaque =
        |own: Marked| own.line.text.contains('─') && (own.text.starts_with('{') || own.text.contains(".Fn::If"));
    lines.iter().filter_map(marked).any(is_opaque)
        || ['+', '-'].into_iter().any(|sign| count(sign, "\"Version\"") > count(sign, "\"Statement\""))
}

fn unchanged(span: Span) -> Member {
    Member::rest(&Unknown::withheld(Origin::Cut, span, "", Shape::Items), span)
}

/// Each line at the first line's level, with the lines below it. An unmarked line is returned as the first of those.
fn branches(mut lines: &[Line]) -> Vec<(Option<Marked<'_>>, &[Line])> {
    let mut found = Vec::new();
    while let [first, rest @ ..] = lines {
        let own = marked(first);
        let is_below =
            |line: &&Line| marked(line).zip(own.as_ref()).is_none_or(|(line, own)| line.column > own.column + 1);
        let count = rest.iter().take_while(is_below).count();
        let below = if own.is_some() { &rest[..count] } else { &lines[..=count] };
        found.push((own, below));
        lines = &rest[count..];
    }
    found
}

/// What a property or a key holds on each side. A hunk's statements go to `edits`.
fn values(key: &Marked, lines: &[Line], edits: &mut Vec<Edits>, depth: usize) -> PerSide<Option<Node>> {
    let span = key.line.span;
    let on_its_side =
        |node: Node| PerSide::new((key.sign != '+').then(|| node.clone()), (key.sign != '-').then_some(node));
    let printed = |text: &str, span| {
        json::parse_embedded(text, span)
            .ok()
            .filter(|_| text.starts_with(['{', '[', 't', 'f']))
            .unwrap_or_else(|| Node::text(text, span))
    };
    let unshown = |side: Side| {
        Unknown::withheld(Origin::Cut, span, if side == Side::Before { "old" } else { "new" }, Shape::Any).at(span)
    };
    let branches = branches(lines);
    match &branches[..] {
        [(None, [first, ..])] if first.text.contains("@@ -") => hunk_values(key, lines, edits),
        [(None, [only])] if let Some((_, text)) = only.text.split_once("─ ").filter(|_| key.sign != '~') => {
            on_its_side(printed(text, only.span))
        }
        [(Some(old), []), (Some(new), [])]
            if (old.sign, new.sign) == ('-', '+') && !old.text.starts_with("Removed: .") =>
        {
            PerSide::new(old, new).map(|own| Some(printed(own.text, own.line.span)))
        }
        [(Some(_), _), ..] if depth < MOST_LEVELS => {
            let mut members = PerSide::<Vec<Member>>::default();
            for (inner, lines) in branches.iter().filter_map(|(inner, lines)| Some((inner.as_ref()?, lines))) {
                let name = inner.text.split_once('.').map_or(inner.text, |(_, name)| name.trim_end_matches(':'));
                let own = values(inner, lines, edits, depth + 1);
                Side::BOTH
                    .into_iter()
                    .for_each(|side| members[side].extend(own[side].clone().map(|node| Member::new(name, node))));
            }
            members.map(|mut members| {
                let is_call = members.iter().any(|member| member.name() == "Ref" || member.name().starts_with("Fn::"));
                members.extend((!is_call).then(|| unchanged(span)));
                Some(Node::object(members, span))
            })
        }
        _ => PerSide::from_fn(|side| on_its_side(unshown(side))[side].take()),
    }
}

/// Whether the line is a branch of CDK's tree, or an added or removed line of JSON.
pub fn is_piece(line: &Line) -> bool {
    marked(line).is_some_and(|own| {
        line.text.contains("─ [~] ") || ("+-".contains(own.sign) && own.text.trim_start().starts_with('"'))
    })
}

/// The hunks among these lines. Any other line that marks an addition or a removal counts as unread.
pub fn patch(mut lines: &[Line]) -> Patch {
    let (mut patch, mut counts) = (Patch::default(), None);
    while let [first, rest @ ..] = lines {
        let mut hunk = Hunk::default();
        for own in lines.iter().map_while(marked).take_while(|own| own.sign != '~' && !own.line.text.contains("─ ["))
        {
            let only = [('-', Side::Before), ('+', Side::After)].into_iter().find(|(sign, _)| *sign == own.sign);
            let line = own.line.after(own.line.text.len() - own.text.len());
            hunk.lines.push(Line { only: only.map(|(_, side)| side), ..line });
        }
        let is_cut = counts.take().is_some_and(|(counts, Hunk { is_first, .. })| {
            hunk.is_first = is_first;
            hunk.lacks_edits(counts)
        });
        let is_other = hunk.lines.is_empty() && (first.text.contains("─ [+]") || first.text.contains("─ [-]"));
        if hunk.lines.is_empty() {
            (lines, counts) = (rest, first.text.find("@@ -").and_then(|at| header(&first.text[at..])));
        } else {
            lines = &lines[hunk.lines.len()..];
            patch.hunks.push(hunk);
        }
        if is_cut || is_other || (lines.is_empty() && (counts.is_some() || patch.hunks.is_empty())) {
            patch.unread_line.get_or_insert(first.number);
        }
    }
    patch
}

/// Reads the value if the hunks show it whole. Otherwise only its statements are read.
fn hunk_values(key: &Marked, lines: &[Line], edits: &mut Vec<Edits>) -> PerSide<Option<Node>> {
    let (Patch { hunks, unread_line, .. }, span) = (patch(lines), key.line.span);
    let texts = PerSide::from_fn(|side| {
        let own = hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.is_on(side));
        own.map(Line::body).collect::<String>()
    });
    let whole = texts
        .as_ref()
        .map(|text| json::parse_embedded(text, span).ok().filter(|_| hunks.len() == 1 && hunks[0].is_first));
    if whole.iter().all(Option::is_some) {
        return whole;
    }
    let mut own = Edits::default();
    own.unread_line = unread_line;
    own.add_hunks(&hunks, key.text == ".Statement:");
    if own.has_policies() || unread_line.is_some() {
        edits.push(own);
        return PerSide::default();
    }
    PerSide::from_fn(|side| {
        let place = if side == Side::Before { "the old value" } else { "the new value" };
        Some(Unknown::call("hunk", [Node::text(&*texts[side], span)], Shape::Any).labelled(place).at(span))
    })
}
