//! Finds the parts that are copies of one another, so that each distinct pair of documents is judged once.

use policy_diff_inventory::{Document, Role};
use policy_diff_report::{Location, PolicyKind, Side};
use policy_diff_source::{FileId, Guard, Node, Origin, Span};
use rustc_hash::FxHashMap;

use crate::changeset::{Changeset, Content, LinkKind, PairedPart, PairedSubject};
use crate::locate::Locator;

/// A part whose unknowns depend on more values than this is judged alone, which keeps each key small.
const MOST_BEHIND_UNKNOWNS: usize = 200;

/// Everything that a part's judgement is made from, apart from its remedies and from where its documents start.
#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    kinds: (Role, PolicyKind, Option<LinkKind>),
    values: Vec<&'a Node>,
    guards: Vec<&'a Guard>,
    texts: Vec<Option<&'a str>>,
    /// Flags, lengths, and the place of each value.
    numbers: Vec<usize>,
    behind_unknowns: usize,
}

/// For each part in the order of [`Changeset::parts`], a number that it shares with its copies, if it has any.
/// `by_holder` keeps apart the parts of different identities, which a forbid rule may tell apart.
pub fn copies(changeset: &Changeset, locator: &Locator, by_holder: bool) -> Vec<Option<usize>> {
    let (mut firsts, mut classes) = (FxHashMap::default(), Vec::new());
    let has_several = changeset.parts().nth(1).is_some();
    for (at, (_, subject, part)) in changeset.parts().enumerate() {
        let key = has_several.then(|| Key::of(subject, part, locator, by_holder)).flatten();
        let first = key.map(|key| *firsts.entry(key).or_insert(at)).filter(|first| *first != at);
        classes.push(first);
        first.into_iter().for_each(|first| classes[first] = Some(first));
    }
    classes
}

/// Where a part's names and documents are written. Those of its copies come in the same order.
pub fn places(part: &PairedPart, locator: &Locator) -> Vec<Location> {
    roots(part).into_iter().filter_map(|root| locator.location(root.span)).collect()
}

fn roots(part: &PairedPart) -> Vec<&Node> {
    let mut roots = Vec::new();
    for link in part.links() {
        roots.push(&link.name);
        roots.extend(link.documents.iter().map(|document| &document.root));
    }
    roots.extend(part.documents().map(|document| &document.root));
    roots
}

impl<'a> Key<'a> {
    /// `None` for a part that is quick to judge, or whose judgement quotes more than its own documents.
    fn of(subject: &'a PairedSubject, part: &'a PairedPart, locator: &Locator<'a>, by_holder: bool) -> Option<Self> {
        let (link_kind, on_before) = match &part.content {
            Content::Documents(sides) => (None, sides.before.len()),
            Content::Links(kind, sides) => (Some(*kind), sides.before.len()),
            Content::Arguments(..) | Content::Gap(..) => return None,
        };
        if !part.pending.is_empty() || !part.late().is_empty() {
            return None;
        }
        let flags = [part.may_allow_less, part.has_unknown_use, part.is_identical()];
        let mut key = Self {
            kinds: (part.role, part.kind, link_kind),
            values: roots(part),
            guards: Side::BOTH.map(|side| &part.lacks_target[side]).into(),
            texts: vec![subject.account.as_deref(), part.put_on.as_deref().filter(|_| by_holder)],
            numbers: flags.map(usize::from).into(),
            behind_unknowns: 0,
        };
        let roots: Vec<_> = key.values.iter().map(|root| root.span).collect();
        for root in key.values.clone() {
            // Locations are sought in the text, so copies must be spelt alike.
            key.texts.push(Some(locator.text_at(root.span)));
            key.numbers.push(usize::from(root.span.file == FileId::BUILT_IN));
            key.add_value(root, &roots)?;
        }
        key.numbers.push(on_before);
        for link in part.links() {
            key.guards.push(&link.guard);
            key.numbers.extend([usize::from(link.is_on_both_sides), link.documents.len()]);
            link.documents.iter().for_each(|document| key.add_document(document));
        }
        part.documents().for_each(|document| key.add_document(document));
        for fact in key.guards.clone().into_iter().flat_map(Guard::facts) {
            key.add_place(fact.span, &roots);
            fact.predicate.operands().try_for_each(|operand| key.add_value(operand, &roots))?;
        }
        Some(key)
    }

    /// Equal unknowns may differ in their labels, their addresses and where their dependencies are written, and a
    /// judgement uses all three. `None` past [`MOST_BEHIND_UNKNOWNS`].
    fn add_value(&mut self, value: &'a Node, roots: &[Span]) -> Option<()> {
        let mut waiting = vec![value];
        while let Some(next) = waiting.pop() {
            let is_behind = !std::ptr::eq(next, value);
            let is_too_much = next.any(&mut |node| {
                self.add_place(node.span, roots);
                for unknown in node.unknowns() {
                    let address =
                        if let Origin::Attribute { address, .. } = unknown.origin() { Some(&**address) } else { None };
                    self.texts.extend([Some(&**unknown.label()), address]);
                    waiting.extend(unknown.operands().iter().chain(unknown.dependencies()));
                }
                self.behind_unknowns += usize::from(is_behind);
                self.behind_unknowns > MOST_BEHIND_UNKNOWNS
            });
            if is_too_much {
                return None;
            }
        }
        Some(())
    }

    fn add_document(&mut self, Document { name, root: _, text, leniency, is_made, guard, late: _ }: &'a Document) {
        self.values.extend(name);
        self.guards.push(guard);
        self.texts.extend([text.as_deref(), *leniency]);
        self.numbers.extend([name.is_some(), *is_made].map(usize::from));
    }

    /// Counted from the first root that holds it, or else from the start of its file.
    fn add_place(&mut self, span: Span, roots: &[Span]) {
        let holds = |root: &Span| root.file == span.file && root.start() <= span.start() && root.to(span) == *root;
        self.numbers.extend(match roots.iter().position(holds) {
            Some(at) => [2 * at, span.start() - roots[at].start(), span.range().len()],
            None => [(span.file.0 as usize) << 1 | 1, span.start(), span.range().len()],
        });
    }
}
