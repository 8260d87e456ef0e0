//! Translates grants that have no document into statements.

mod clusters;
mod permissions;
mod s3;
mod shares;

use std::cell::RefCell;

use policy_diff_report::PolicyKind;
use policy_diff_source::names::is_named;
use policy_diff_source::{Guard, Member, Node, Origin, Shape, Span, Text, Unknown};

pub use self::s3::public_access_block;
use super::Reading;
use crate::attachment::{Attached, Document, Role, Section};
use crate::made::{self, MadeStatement};
use crate::types::Model;

type Translation = fn(&Given) -> Vec<Node>;

/// The statements, and the attributes that they were made from.
type Translated = (Vec<Node>, Vec<Text>);

/// Attributes with more forms than this keep their choices, as unknown values.
const MOST_FORMS: usize = 16;

const FUNCTION_URL: &str = "function url";
const PUBLIC_ACCESS_BLOCK: &str = "block public access";

/// Each translation, by its name in the table of resource types.
const GRANTS: [(&str, Translation); 16] = [
    ("lambda permission", permissions::lambda),
    ("layer permission", permissions::layer),
    (FUNCTION_URL, permissions::function_url),
    ("event permission", permissions::event_bus),
    ("key grant", permissions::key),
    ("bucket acl", s3::bucket_acl),
    ("object acl", s3::object_acl),
    (PUBLIC_ACCESS_BLOCK, s3::block),
    ("image share", shares::image),
    ("snapshot share", shares::snapshot),
    ("database snapshot share", shares::database_snapshot),
    ("resource share", shares::resources),
    ("group membership", shares::group_membership),
    ("cluster access entry", clusters::access_entry),
    ("cluster access policy", clusters::access_policy),
    ("data access policy", clusters::data_access),
];

#[cfg(test)]
pub fn is_grant(name: &str) -> bool {
    GRANTS.iter().any(|(known, _)| *known == name)
}

/// The attributes of a resource or of a block in it.
struct Given<'a> {
    attributes: &'a Node,
    is_authored: bool,
    /// The resource exists for this grant, so its hidden attributes are the grant's too.
    holds_only_this: bool,
    /// The attributes that were asked for and are set.
    used: RefCell<Vec<Text>>,
}

impl Reading<'_> {
    pub(super) fn read_grants(&mut self) {
        for name in self.resource_type.attributes("grant") {
            let Some((_, translate)) = GRANTS.iter().find(|(known, _)| *known == name) else { continue };
            let holds_only_this = self.resource_type.model == Model::Grant;
            let read = |attributes: &Node| {
                let given = Given { holds_only_this, ..Given::new(attributes, self.declaration.is_authored) };
                (translate(&given), given.used.into_inner())
            };
            let (Some(document), used) = document_of(self.attributes(), &read, self.resource.span) else { continue };
            let (role, section) = match name {
                PUBLIC_ACCESS_BLOCK => (Role::PublicAccessBlock, Section::at("Block Public Access")),
                // A section of its own, since a URL reads like a permission but is not one.
                FUNCTION_URL => (Role::Resource, Section::at("function URL")),
                _ => (Role::Resource, Section::Grants),
            };
            // One sensitive attribute makes the whole document sensitive.
            let attribute = used.iter().find(|name| self.declaration.sensitive.contains(*name)).or(used.first());
            let document = Attached::Inline(document);
            self.attach(role, PolicyKind::Resource, section, attribute.map_or("", |name| name), document);
        }
    }
}

/// The document that the attributes grant, and the attributes that it uses. A choice among them gives a choice of
/// documents.
fn document_of(attributes: &Node, read: &dyn Fn(&Node) -> Translated, span: Span) -> (Option<Document>, Vec<Text>) {
    let choice_among = |form: &Node, used: &[Text]| {
        let mut found = None;
        used.iter().filter_map(|name| form.get(name)).any(|value| {
            value.any(&mut |node| {
                found = node.as_choice().map(|(guard, ..)| guard.clone());
                found.is_some()
            })
        });
        found
    };
    let (statements, mut used) = read(attributes);
    let forms = choice_among(attributes, &used)
        .and_then(|_| attributes.variants(&Guard::always(), MOST_FORMS, &|form| choice_among(form, &read(form).1)));
    let Some(forms) = forms.filter(|forms| !forms.is_empty()) else {
        return ((!statements.is_empty()).then(|| made::document(statements, span)), used);
    };
    let mut whole: Option<Document> = None;
    for (guard, form) in forms {
        let (statements, own) = read(&form);
        used.extend(own);
        if !statements.is_empty() {
            let (document, others) = (made::document(statements, span), whole.map_or(Node::null(span), |own| own.root));
            let root = Unknown::choice(&guard, document.root.clone(), others, Shape::Any).at(span);
            whole = Some(Document { root, ..document });
        }
    }
    (whole, used)
}

impl<'a> Given<'a> {
    fn new(attributes: &'a Node, is_authored: bool) -> Self {
        Self { attributes, is_authored, holds_only_this: true, used: RefCell::default() }
    }

    fn span(&self) -> Span {
        self.attributes.span
    }

    fn allow(&self) -> MadeStatement {
        MadeStatement::allow(self.span())
    }

    /// The first attribute that is set, of several spellings.
    fn shown(&self, names: &[&str]) -> Option<Node> {
        let member = self.attributes.find(names)?;
        self.used.borrow_mut().push(member.name().into());
        Some(member.node.clone())
    }

    /// Like [`Self::shown`], but gives an unknown if the attribute may be among the hidden ones.
    fn get(&self, names: &[&str]) -> Option<Node> {
        self.shown(names).or_else(|| self.hidden(names))
    }

    fn hidden(&self, names: &[&str]) -> Option<Node> {
        let is_written = self.attributes.members().iter().any(|member| is_named(member.name(), names));
        let hidden = self.attributes.rest().filter(|_| self.holds_only_this && !is_written)?;
        let rest = hidden.as_unknown()?;
        let own = match rest.is_expression() {
            true => Unknown::call(names[0], [hidden.clone()], Shape::Any),
            false => Unknown::withheld(rest.origin().clone(), hidden.span, names[0], Shape::Any),
        };
        Some(own.at(hidden.span))
    }

    /// An attribute that the grant must have. If it is missing, it is unknown.
    fn required(&self, names: &[&str]) -> Node {
        self.get(names)
            .unwrap_or_else(|| Unknown::withheld(Origin::Cut, Span::BUILT_IN, names[0], Shape::Any).at(self.span()))
    }

    /// The statements of each block under these names.
    fn each(&self, names: &[&str], mut translate: impl FnMut(&Given) -> Vec<Node>) -> Vec<Node> {
        let blocks = self.get(names);
        // An unknown block becomes a block of unknown attributes, so that the values beside it are still read.
        let of_block = |block: &Node| {
            let unknown = || Node::object([Member::rest(&unknown_grant(block), block.span)], block.span);
            translate(&Given::new(&if block.is_object() { block.clone() } else { unknown() }, self.is_authored))
        };
        blocks.iter().flat_map(Node::items).flat_map(of_block).collect()
    }

    /// Adds a test of the key if the attribute is set.
    fn test(&self, statement: MadeStatement, operator: &str, key: &str, names: &[&str]) -> MadeStatement {
        match self.get(names) {
            Some(value) => statement.when(operator, key, value),
            None => statement,
        }
    }

    /// An unknown for a block that cannot be worked out. It equals only a block with exactly the same attributes.
    fn unreadable(&self) -> Vec<Node> {
        vec![granted_by(self.attributes)]
    }
}

/// An unknown that stands for whatever an unknown or unrecognised value grants.
fn granted_by(value: &Node) -> Node {
    unknown_grant(value).at(value.span)
}

fn unknown_grant(value: &Node) -> Unknown {
    // A choice is wrapped, or its branches would be taken for statements.
    let plain = value.as_unknown().filter(|own| own.as_choice().is_none());
    plain.cloned().unwrap_or_else(|| Unknown::call("what is granted by", [value.clone()], Shape::Any))
}

/// A principal that is given as one text: everyone, a service, an account or an ARN.
fn for_principal(statement: MadeStatement, principal: Node) -> MadeStatement {
    let start = principal.known_pieces().next().unwrap_or_default();
    match principal.as_str() {
        Some("*") => statement.for_anyone(),
        _ if principal.as_unknown().is_some() => statement.with("Principal", principal),
        _ if !principal.mentions(":") && start.contains('.') => statement.for_callers("Service", principal),
        _ => statement.for_callers("AWS", principal),
    }
}
