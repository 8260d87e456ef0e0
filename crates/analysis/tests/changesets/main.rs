//! Reports on changesets that are built by hand, so that no reader stands between a test and the analysis.
#![cfg(test)]

mod content;
mod masking;
mod moves;
mod unknowns;

use policy_diff_analysis::changeset::{
    Changeset, Content, HeldBy, Link, LinkKind, PairedPart, PairedSubject, Relation,
};
use policy_diff_catalogue::Data;
use policy_diff_inventory::{Document, Role, Secrets};
use policy_diff_report::{Op, Options, Part, PerSide, PolicyKind, Report, Sources};
use policy_diff_source::files::FileSet;
use policy_diff_source::{Concatenation, File, FileId, Member, Node, Shape, Span, Unknown, Value, json};
use serde_json::{Value as Json, json};

const NOWHERE: Span = Span::BUILT_IN;

fn node(value: &Json) -> Node {
    json::parse(File { id: FileId(0), text: &value.to_string() }, 0).unwrap()
}

fn text(text: &str) -> Node {
    Node::text(text, NOWHERE)
}

fn variable(name: &str) -> Unknown {
    Unknown::input(name, [], Shape::Any)
}

/// The value with the unknown in place of each `@`. A member of that name alone stands for the rest.
fn filled(node: &Node, unknown: &Unknown) -> Node {
    let member = |member: &Member| match member.name() {
        "@" => Member::rest(unknown, NOWHERE),
        _ => Member { key: filled(&member.key, unknown), node: filled(&member.node, unknown) },
    };
    match &node.value {
        Value::Text(template) => {
            let mut text = Concatenation::default();
            for (index, piece) in template.split('@').enumerate() {
                (index > 0).then(|| text.push_unknown(unknown.clone()));
                text.push_str(piece);
            }
            text.finish(node.span)
        }
        Value::List(items) => Node::list(items.iter().map(|item| filled(item, unknown)), node.span),
        Value::Object(members) => Node::object(members.iter().map(member), node.span),
        _ => node.clone(),
    }
}

fn allow(actions: &[&str], resources: &[&str]) -> Json {
    json!({ "Effect": "Allow", "Action": actions, "Resource": resources })
}

fn deny(actions: &[&str], resources: &[&str]) -> Json {
    json!({ "Effect": "Deny", "Action": actions, "Resource": resources })
}

fn when(mut statement: Json, operator: &str, key: &str, value: &str) -> Json {
    statement["Condition"][operator][key] = value.into();
    statement
}

/// No statements are no document.
fn documents(statements: &[Json]) -> Vec<Document> {
    let policy = node(&json!({ "Version": "2012-10-17", "Statement": statements }));
    if statements.is_empty() { Vec::new() } else { vec![Document::new(policy)] }
}

fn paired(content: Content) -> PairedPart {
    PairedPart {
        bare_name: "bare".into(),
        role: Role::Identity,
        kind: PolicyKind::Managed,
        ..PairedPart::new("policy", content)
    }
}

fn inline(before: &[Json], after: &[Json]) -> PairedPart {
    paired(Content::Documents(PerSide::new(documents(before), documents(after))))
}

/// A link whose document the input does not hold.
fn named(name: Node) -> Link {
    Link::new(name.clone(), vec![Document::new(Unknown::missing(name).at(NOWHERE))], &Default::default())
}

fn attached(before: Vec<Link>, after: Vec<Link>) -> PairedPart {
    paired(Content::Links(LinkKind::Attachment, PerSide::new(before, after)))
}

/// Each part is a subject of its own, named `r.0`, `r.1` and so on.
fn changeset(parts: Vec<PairedPart>) -> Changeset {
    let subject = |(index, part)| PairedSubject {
        full_id: format!("subject {index}"),
        id: format!("r.{index}"),
        event: None,
        drift: false,
        account: None,
        parts: vec![part],
    };
    let subjects = parts.into_iter().enumerate().map(subject).collect();
    Changeset {
        relation: Relation::Edit,
        sources: Sources::default(),
        subjects,
        directories: Vec::new(),
        skipped: 0,
        notes: Vec::new(),
        secrets: Secrets::default(),
        is_of_trees: false,
    }
}

fn report(changeset: &Changeset) -> Report {
    report_with(changeset, &Data::default())
}

fn report_with(changeset: &Changeset, data: &Data) -> Report {
    let files = PerSide::new(FileId(0), FileId(1)).map(FileSet::empty);
    policy_diff_analysis::report(
        changeset,
        files.as_ref(),
        &Options { views: true, ..Options::default() },
        &Default::default(),
        data,
    )
    .unwrap()
    .into_whole()
}

/// In the order given.
fn judged<const COUNT: usize>(parts: [PairedPart; COUNT]) -> [Part; COUNT] {
    let report = report(&changeset(parts.into()));
    std::array::from_fn(|index| {
        report.subjects.iter().find(|subject| subject.id == format!("r.{index}")).unwrap().parts[0].clone()
    })
}

/// "+ Action s3:GetObject".
fn changes(part: &Part) -> Vec<String> {
    let sign = |op| if op == Op::Added { '+' } else { '-' };
    part.changes.iter().map(|change| format!("{} {} {}", sign(change.op), change.element, change.value)).collect()
}
