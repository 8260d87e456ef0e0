//! Turns what `policy-diff-input` pairs into a changeset. It goes when that crate does.

use policy_diff_analysis::changeset::{Changeset, Content, HeldBy, Link, LinkKind, PairedPart, PairedSubject};
use policy_diff_input as input;
use policy_diff_input::value::{self as old, OpaqueKind, REFERENCE_END, REFERENCE_START, display, has_reference};
use policy_diff_inventory::{Document, Role, Secrets};
use policy_diff_report::{Ignored, PerSide, PolicyKind, Reason, Side};
use policy_diff_source::{Concatenation, FileId, Member, Node, Origin, Shape, Span, Unknown, Value};

pub fn changeset(paired: input::Paired) -> Changeset {
    let subject = |subject: input::Subject| PairedSubject {
        id: display(&subject.id).into(),
        parts: subject.parts.iter().map(|old| part(old, subject.one_sided)).collect(),
        event: subject.event,
        drift: subject.drift,
        account: subject.account.map(Into::into),
    };
    let subjects = paired.subjects.into_iter().map(subject).collect();
    Changeset {
        sources: paired.sources,
        subjects,
        skipped: paired.skipped,
        notes: paired.notes,
        secrets: Secrets::default(),
    }
}

fn part(part: &input::Part, is_one_sided: bool) -> PairedPart {
    let mut ignored = Vec::new();
    let (role, kind, content) = match &part.content {
        input::Content::Documents { kind, before, after } => {
            (Role::of(*kind), *kind, Content::Documents(PerSide::new(before, after).map(|side| documents(side))))
        }
        input::Content::Links { kind, before, after } => {
            let role = if *kind == input::LinkKind::Boundary { Role::Boundary } else { Role::Identity };
            (role, PolicyKind::Managed, links(*kind, PerSide::new(before, after), is_one_sided, &mut ignored))
        }
    };
    ignored.extend(part.ignored.iter().map(|noise| Ignored {
        reason: noise.reason,
        detail: display(&noise.detail).into(),
        count: 1,
    }));
    PairedPart {
        name: display(&part.name).into(),
        bare_name: display(&part.name).into(),
        role,
        kind,
        content,
        is_marked: part.sensitive,
        has_unknown_use: false,
        held_by: HeldBy::Nobody,
        assumptions: part.assumptions.iter().map(|text| display(text).into()).collect(),
        ignored,
        warnings: Vec::new(),
        pending: documents(&part.pending),
    }
}

fn links(
    kind: input::LinkKind,
    sides: PerSide<&Vec<input::Link>>,
    is_one_sided: bool,
    ignored: &mut Vec<Ignored>,
) -> Content {
    let (kind, noun) = match kind {
        input::LinkKind::Boundary => (LinkKind::Boundary, "permissions boundary"),
        input::LinkKind::Attachment => (LinkKind::Attachment, "attached policies"),
        input::LinkKind::Group => (LinkKind::Group, "groups"),
    };
    let targets = sides.map(|links| links.iter().map(|link| &link.target).collect::<Vec<_>>());
    let mut own: PerSide<Vec<Link>> = PerSide::from_fn(|side| {
        let mut seen: std::collections::HashSet<_> = targets[side.other()].iter().copied().collect();
        let own = sides[side].iter().filter(|link| seen.insert(&link.target));
        own.map(|link| Link { name: link_name(&link.target), documents: documents(&link.documents) }).collect()
    });
    if own.iter().all(Vec::is_empty) {
        let detail = format!("The {noun} are in another order");
        ignored.extend((targets.before != targets.after).then_some(Ignored {
            reason: Reason::ListOrder,
            detail,
            count: 1,
        }));
    } else if kind == LinkKind::Boundary && is_one_sided {
        let names: Vec<_> = std::mem::take(&mut own).into_iter().flatten().map(|link| link.name.shown()).collect();
        let detail = format!("The boundary {} comes and goes with the identity that it caps", names.join(", "));
        ignored.push(Ignored { reason: Reason::NoEffect, detail, count: 1 });
    }
    Content::Links(kind, own)
}

fn link_name(target: &str) -> Node {
    let name = text(target, Span::BUILT_IN);
    match name.as_unknown().filter(|_| target.contains("null") || target.contains("NoValue")) {
        Some(unknown) => Unknown::call("one", [name.clone()], Shape::Any).labelled(unknown.label()).at(name.span),
        None => name,
    }
}

fn documents(documents: &[input::Document]) -> Vec<Document> {
    documents.iter().map(document).collect()
}

pub fn document(document: &input::Document) -> Document {
    let root = node(&document.root, FileId(u32::from(document.side == Side::After)));
    Document { name: document.name.as_ref().map(|name| text(name, root.span)), root, text: document.text.clone() }
}

fn node(old: &old::Node, file: FileId) -> Node {
    let span = file.at(old.at);
    let member = |member: &old::Member| {
        let value = node(&member.node, file);
        match value.as_unknown().filter(|_| member.key.is_empty()) {
            Some(rest) => Member::rest(rest, value.span),
            None => Member { key: text(&member.key, file.at(member.key_at)), node: value },
        }
    };
    match &old.value {
        old::Value::Null => Node::null(span),
        old::Value::Bool(truth) => Node::new(Value::Bool(*truth), span),
        old::Value::Number(digits) => Node::new(Value::Number(digits.clone()), span),
        old::Value::Text(plain) if !has_reference(plain) => Node::text(plain.clone(), span),
        old::Value::Text(stored) => text(stored, span),
        old::Value::List(items) => Node::list(items.iter().map(|item| node(item, file)), span),
        old::Value::Object(members) => Node::object(members.iter().map(member), span),
        old::Value::Opaque(opaque) => {
            let origin = match opaque.kind {
                OpaqueKind::Reference if has_reference(&opaque.name) => return text(&opaque.name, span),
                OpaqueKind::Reference => return Unknown::input(&opaque.name, [], Shape::Any).at(span),
                OpaqueKind::ManagedPolicy => return Unknown::missing(text(&opaque.name, span)).at(span),
                OpaqueKind::Elided => Origin::Elided,
                OpaqueKind::Cut => Origin::Cut,
                OpaqueKind::AfterApply => Origin::AfterApply,
                OpaqueKind::Sensitive => Origin::Sensitive,
            };
            Unknown::withheld(origin, Span::BUILT_IN, &opaque.name, Shape::Any).at(span)
        }
    }
}

fn text(stored: &str, span: Span) -> Node {
    let mut text = Concatenation::default();
    for piece in stored.split_inclusive(REFERENCE_END) {
        let start = piece.find(REFERENCE_START).filter(|_| piece.ends_with(REFERENCE_END));
        let (plain, reference) = piece.split_at(start.unwrap_or(piece.len()));
        text.push_str(plain);
        if let Some(name) = display(reference).strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) {
            text.push_unknown(Unknown::input(name, [], Shape::Any));
        }
    }
    text.finish(span)
}
