//! Turns an outline's item into a statement, with an unknown for each part that the hunk does not show.

use policy_diff_inventory::policy::{STATEMENT_KEYS, element_of_keys, is_action};
use policy_diff_source::{Concatenation, Member, Node, Origin, Shape, Span, Unknown};
use policy_diff_terraform::policy_document;

use super::outline::{DIRECTIVES, Item, Kind};

const ARGUMENTS: [&str; 9] = [
    "actions",
    "not_actions",
    "effect",
    "principals",
    "not_principals",
    "sid",
    "resources",
    "not_resources",
    "condition",
];

/// Makes the values of one hunk.
#[derive(Clone, Copy)]
pub struct Values {
    /// Tells this hunk's cuts from those of other hunks.
    pub place: Span,
    /// Inside `Fn::Sub`, where `${ }` means something else than in plain text.
    pub is_substituted: bool,
}

/// The element that a value must belong to, though its key is above the hunk.
pub fn guessed_element(item: &Item) -> Option<&'static str> {
    let shown: Vec<_> = item.shown().collect();
    let is_value =
        |own: &&Item| own.key.is_empty() && own.call.is_empty() && own.kind == Kind::Text && is_action(&own.text);
    match shown.iter().all(is_value) {
        _ if !item.is_headless || !item.call.is_empty() || shown.is_empty() => None,
        true => Some("Action"),
        false => {
            let keys: Vec<_> = shown.iter().filter(|own| !own.is_headless).map(|own| &*own.key).collect();
            element_of_keys(&keys).filter(|_| keys.len() == shown.len())
        }
    }
}

impl Item {
    pub fn shown(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.kind != Kind::Cut || !item.key.is_empty())
    }

    pub fn has_cut(&self) -> bool {
        self.kind == Kind::Cut || self.items.iter().any(Self::has_cut)
    }
}

impl Values {
    /// `None` if the item is not a statement. A headless member whose element cannot be guessed is left out.
    pub fn statement(self, item: &Item) -> Option<Node> {
        if let Some(element) = guessed_element(item) {
            let rest = Member::rest(&self.cut("statement"), item.span);
            return Some(Node::object([Member::new(element, self.node(item)), rest], item.span));
        }
        let keyed = || item.shown().filter(|member| !member.is_headless);
        let is_element = |member: &Item| {
            STATEMENT_KEYS.contains(&&*member.key) && (member.key != "Condition" || member.kind != Kind::Text)
        };
        let is_block = (item.is_headless || matches!(&*item.key, "statement" | "content"))
            && keyed().all(|member| ARGUMENTS.contains(&&*member.key) || member.key.starts_with("dynamic "))
            && (item.key == "statement" || keyed().any(|member| ARGUMENTS[..7].contains(&&*member.key)));
        if item.kind != Kind::Object || keyed().next().is_none() || !(is_block || keyed().all(is_element)) {
            return None;
        }
        let mut members: Vec<Member> = Vec::new();
        for member in &item.items {
            let key = match guessed_element(member) {
                Some("Action") if is_block => "actions",
                Some(element) => element,
                None if member.is_headless => continue,
                None => &member.key,
            };
            let node = self.node(member);
            let is_repeatable = is_block && member.kind == Kind::Object;
            match members.iter_mut().find(|earlier| is_repeatable && earlier.name() == key) {
                _ if key.is_empty() || key.starts_with("dynamic ") => members.push(rest_of(key, node)),
                Some(earlier) => earlier.node = Node::list([earlier.node.items(), &[node]].concat(), item.span),
                None => members.push(Member::new(key, node)),
            }
        }
        let statement = Node::object(members, item.span);
        if !is_block {
            return Some(statement);
        }
        let document = policy_document::build(&Node::object([Member::new("statement", statement)], item.span));
        document.items_at("Statement").first().cloned()
    }

    fn cut(self, name: &str) -> Unknown {
        Unknown::withheld(Origin::Cut, self.place, name, Shape::Items)
    }

    pub fn node(self, item: &Item) -> Node {
        let (span, mut shown) = (item.span, item.shown());
        if let (Some(only), None) = (shown.next(), shown.next())
            && item.call.is_empty()
            && (only.key == "Ref" || only.key.starts_with("Fn::"))
        {
            return self.called(only.key.trim_start_matches("Fn::"), only);
        }
        let is_generated =
            |own: &Item| own.kind == Kind::Expression && DIRECTIVES.iter().any(|start| own.text.starts_with(start));
        match item.call.strip_prefix('!') {
            Some(tag) => self.applied(tag, Self { is_substituted: tag == "Sub", ..self }.plain(item), span),
            None if item.call.is_empty() && !item.items.iter().any(is_generated) => self.plain(item),
            None => Unknown::call(item.call.trim_end_matches('('), [self.plain(item)], Shape::Any).at(span),
        }
    }

    fn called(self, function: &str, argument: &Item) -> Node {
        self.applied(function, Self { is_substituted: function == "Sub", ..self }.node(argument), argument.span)
    }

    /// One of CloudFormation's functions.
    fn applied(self, function: &str, argument: Node, span: Span) -> Node {
        let is_shown = argument.unknowns().all(|own| *own.origin() != Origin::Cut);
        match (function, argument.items()) {
            ("GetAtt", [resource, attribute])
                if let Some((resource, attribute)) = resource.as_str().zip(attribute.as_str()) =>
            {
                return reference(&format!("{resource}.{attribute}")).at(span);
            }
            ("Join", [separator, parts]) if is_shown && separator.as_str() == Some("") && parts.is_list() => {
                let mut pieces = Concatenation::default();
                parts.items().iter().for_each(|part| pieces.push(part));
                return pieces.finish(span);
            }
            _ => {}
        }
        match (function, argument.as_str()) {
            ("Ref" | "GetAtt", Some(name)) if name != "AWS::NoValue" => reference(name).at(span),
            ("Sub", _) if !argument.is_list() => argument,
            _ => Unknown::call(function, [argument], Shape::Any).at(span),
        }
    }

    /// The item's value, without the function that it is passed to.
    fn plain(self, item: &Item) -> Node {
        let (span, is_keyed) = (item.span, item.items.iter().any(|own| !own.key.is_empty()));
        let member = |own: &Item| match &*own.key {
            "" => rest_of("", self.node(own)),
            key => Member { key: with_references(key, span, &|name| self.named(name)), node: self.node(own) },
        };
        match item.kind {
            Kind::Text => with_references(&item.text, span, &|name| self.named(name)),
            Kind::Expression => Unknown::input(&item.text, [], Shape::Any).at(span),
            Kind::Cut => self.cut(&item.text).at(span),
            Kind::Object if is_keyed || !item.is_headless => Node::object(item.items.iter().map(member), span),
            Kind::List | Kind::Object => Node::list(item.items.iter().map(|own| self.node(own)), span),
        }
    }

    fn named(self, name: &str) -> Unknown {
        if self.is_substituted {
            reference(name)
        } else {
            Unknown::input(&format!("{name} "), [], Shape::Scalar).labelled(name)
        }
    }
}

/// An unknown for members that are outside the hunk, or that are computed.
fn rest_of(header: &str, node: Node) -> Member {
    let span = node.span;
    match node.as_unknown() {
        Some(unknown) if header.is_empty() => Member::rest(unknown, span),
        _ => Member::rest(&Unknown::call(header, [node], Shape::Items), span),
    }
}

/// A reference to a parameter or a resource of a template that is not in the input.
pub fn reference(name: &str) -> Unknown {
    match name.strip_suffix(".Arn") {
        Some(resource) => {
            let identity = ["AWS::", resource].map(|text| Node::text(text, Span::BUILT_IN));
            Unknown::attribute(resource, "Arn", identity, Shape::Scalar)
        }
        None => Unknown::input(name, [], Shape::Scalar),
    }
}

/// Text with an unknown for each `${ }` that is not one of IAM's own variables.
pub fn with_references(mut text: &str, span: Span, unknown: &dyn Fn(&str) -> Unknown) -> Node {
    let mut pieces = Concatenation::default();
    while let Some((start, length)) =
        text.find("${").and_then(|start| Some((start, braced_length(&text[start + 1..])?)))
    {
        let (name, end) = (&text[start + 2..start + length], start + length + 1);
        let is_prefix =
            |prefix: &str| prefix.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b".-".contains(&b));
        let is_variable = matches!(name, "*" | "?" | "$")
            || name.split_once(':').is_some_and(|(prefix, _)| {
                is_prefix(prefix) && !["self", "opt", "env", "param", "cf"].contains(&prefix)
            });
        if let Some(before) = text[..start].strip_suffix('$') {
            // Terraform's escape.
            pieces.push_str(before);
            pieces.push_str(&text[start..end]);
        } else if is_variable {
            pieces.push_str(&text[..end]);
        } else {
            pieces.push_str(&text[..start]);
            pieces.push_unknown(unknown(name));
        }
        text = &text[end..];
    }
    pieces.push_str(text);
    pieces.finish(span)
}

/// The length of the `{ }` that the text starts with.
pub fn braced_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += isize::from(byte == b'{') - isize::from(byte == b'}');
        depth == 0
    });
    Some(end? + 1)
}
