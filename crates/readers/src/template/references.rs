//! Resolves a name to a parameter or a resource, with all that the template says of it. A name that cannot be looked up
//! depends on everything that it could name.

use policy_diff_inventory::template::is_function;
use policy_diff_inventory::types::{decides, naming_argument};
use policy_diff_source::{Member, Node, Parsed, Shape, Span, Unknown};

use super::intrinsics::{Intrinsics, Memo};
use super::names::may_define;
use super::nested::BOUND;
use super::sam::{alias_of, plain_type};

/// Stands for an attribute that is not known, and so may rest on any property.
const ANY_ATTRIBUTE: &str = "*";

impl Intrinsics<'_> {
    /// A parameter, a resource, or `Resource.Attribute`.
    pub(super) fn named(&mut self, path: &str, span: Span) -> Parsed<Node> {
        let (name, attribute) = path.split_once('.').unwrap_or((path, ""));
        if let Some(bound) = self.template.at_path(&[BOUND, path]) {
            let value = self.resolve(bound)?.unwrap_or(Node::null(span));
            return self.expansion.pay_for(&value).map(|()| value);
        }
        if let Some(&parameter) = self.parameters.get(path) {
            let is_list = parameter.text_at("Type").is_some_and(|type_name| type_name.contains("List"));
            let shape = if is_list { Shape::Items } else { Shape::Scalar };
            let Some(default) = self.edits.changed_default(path, parameter) else {
                return Ok(Unknown::input(path, [declaration(parameter)], shape).at(span));
            };
            let declared = declaration(&parameter.retaining(|member| member.name() != "Default"));
            return self.or_default(Unknown::input(path, [declared], shape), default, is_list, span);
        }
        let Some(&resource) = self.resources.get(name) else {
            let is_given = name.starts_with("AWS::") || self.loop_variables.contains(name);
            let candidates = if is_given { Vec::new() } else { self.values_named(&Node::text(name, span))? };
            return Ok(Unknown::input(path, candidates, Shape::Scalar).at(span));
        };
        let type_name = plain_type(resource.text_at("Type").unwrap_or_default());
        let properties = resource.get("Properties").cloned().unwrap_or(Node::null(span));
        if attribute == "Alias"
            && let Some(alias) = alias_of(name, &properties).filter(|alias| self.resources.contains_key(&**alias))
        {
            return self.named(&alias, span);
        }
        let deciding = deciding(resource, attribute);
        // CloudFormation generates a name from the logical id if none is given, or if a choice gives none.
        let given = naming_argument(type_name).and_then(|key| properties.get(key));
        let is_named = given.is_some_and(|given| !given.any(&mut |node| node.as_str() == Some("AWS::NoValue")));
        let identity = Node::text(if is_named { "" } else { name }, span);
        let key = Memo::Attribute(name.to_owned(), attribute.to_owned());
        let unknown = self.once(key, &deciding, Self::resolve, |deciding| {
            Unknown::attribute(name, attribute, [Node::text(type_name, span), identity, deciding], Shape::Scalar)
        })?;
        Ok(unknown.at(span))
    }

    /// Each parameter and resource that a name could turn out to be.
    pub(super) fn values_named(&mut self, name: &Node) -> Parsed<Vec<Node>> {
        let mut found = self.candidates("Parameters", name, Self::named)?;
        found.extend(self.candidates("Resources", name, |this, resource, span| {
            this.named(&format!("{resource}.{ANY_ATTRIBUTE}"), span)
        })?);
        Ok(found)
    }

    /// The value of a dynamic reference such as `ssm:/name`, which the template itself may store.
    pub(super) fn stored(&mut self, reference: Node) -> Parsed<Unknown> {
        let may_be_meant =
            |name: &Node| !reference.is_known() || name.as_str().is_none_or(|name| reference.mentions(name));
        let count = |word| reference.known_pieces().map(|piece| piece.matches(word).count()).sum::<usize>();
        let is_of_secrets = match reference.as_str() {
            Some(name) => name.starts_with("secretsmanager:"),
            None => count("{{resolve:") == count("{{resolve:secretsmanager:"),
        };
        let mut stores = Vec::new();
        self.expansion.spend_search(self.resource_entries.len(), reference.span)?;
        for entry in self.resource_entries {
            // Parameter Store can pass a secret on, but Secrets Manager cannot pass on a parameter.
            let is_store = match entry.node.text_at("Type") {
                Some("AWS::SSM::Parameter") => !is_of_secrets,
                other => other == Some("AWS::SecretsManager::Secret"),
            };
            if is_store && entry.node.at_path(&["Properties", "Name"]).is_some_and(may_be_meant) {
                stores.push(self.named(&format!("{}.{ANY_ATTRIBUTE}", entry.name()), reference.span)?);
            }
        }
        Ok(Unknown::call_depending_on("resolve", [reference], stores, Shape::Scalar))
    }

    /// The entries of a section that may define a name.
    pub(super) fn candidates(
        &mut self,
        section: &'static str,
        name: &Node,
        look_up: fn(&mut Self, &str, Span) -> Parsed<Node>,
    ) -> Parsed<Vec<Node>> {
        let entries = if section == "Resources" { self.resource_entries } else { self.template.members_at(section) };
        self.expansion.spend_search(entries.len(), name.span)?;
        let mut found = Vec::new();
        for entry in entries.iter().filter(|entry| may_define(entry, name)) {
            self.expansion.spend(1, name.span)?;
            let value = if is_function(entry) {
                self.generator(section, entry)?
            } else {
                look_up(self, entry.name(), name.span)?
            };
            found.push(Member { key: entry.key.clone(), node: value });
        }
        Ok(if found.is_empty() { Vec::new() } else { vec![Node::object(found, name.span)] })
    }

    fn generator(&mut self, section: &'static str, entry: &Member) -> Parsed<Node> {
        let (key, span) = (Memo::Generator(section, entry.name().to_owned()), entry.node.span);
        let made = self.once(key, &Node::object([entry.clone()], span), Self::resolve, |made| {
            Unknown::attribute(entry.name(), "", [made], Shape::Scalar)
        })?;
        Ok(made.at(span))
    }

    /// All that an included file or a macro could refer to.
    pub(super) fn whole_template(&mut self, span: Span) -> Parsed<Node> {
        if let Some(Some(known)) = self.known.get(&Memo::Template) {
            return Ok(known.at(span));
        }
        let section = |entries: &[Member], part: fn(&Node) -> Node| {
            let entry = |entry: &Member| Member {
                key: entry.key.clone(),
                node: if is_function(entry) { entry.node.clone() } else { part(&entry.node) },
            };
            Node::object(entries.iter().map(entry).filter(|entry| !entry.node.is_unset()), span)
        };
        let sections = [
            Member::new("Parameters", section(self.template.members_at("Parameters"), declaration)),
            Member::new("Conditions", section(self.template.members_at("Conditions"), Node::clone)),
            Member::new("Mappings", section(self.template.members_at("Mappings"), Node::clone)),
            Member::new("Resources", section(self.resource_entries, |resource| deciding(resource, ""))),
        ];
        let whole = Unknown::attribute("the template", "", [Node::object(sections, span)], Shape::Scalar);
        self.known.insert(Memo::Template, Some(whole.clone()));
        Ok(whole.at(span))
    }

    /// Resolves a definition and caches it. One that refers back to itself is taken as written.
    pub(super) fn once(
        &mut self,
        key: Memo,
        definition: &Node,
        resolve: fn(&mut Self, &Node) -> Parsed<Option<Node>>,
        make: impl FnOnce(Node) -> Unknown,
    ) -> Parsed<Unknown> {
        match self.known.get(&key) {
            Some(Some(known)) => return Ok(known.clone()),
            Some(None) => return self.expansion.pay_for(definition).map(|()| make(definition.clone())),
            None => self.known.insert(key.clone(), None),
        };
        let resolved = resolve(self, definition)?.unwrap_or(Node::null(definition.span));
        self.expansion.pay_for(&resolved)?;
        let unknown = make(resolved);
        self.known.insert(key, Some(unknown.clone()));
        Ok(unknown)
    }
}

fn declaration(parameter: &Node) -> Node {
    as_strings(&parameter.retaining(|member| matches!(member.name(), "Type" | "Default") || is_function(member)))
}

/// CloudFormation makes a string of each number and boolean.
pub fn as_strings(node: &Node) -> Node {
    node.as_scalar().map_or_else(|| node.map_values(as_strings), |text| Node::text(text, node.span))
}

/// The properties of a resource that can decide an attribute, as they are written.
fn deciding(resource: &Node, attribute: &str) -> Node {
    let type_name = plain_type(resource.text_at("Type").unwrap_or_default());
    let properties = resource.members_at("Properties").iter();
    let deciding =
        properties.filter(|property| is_function(property) || decides(type_name, property.name(), attribute));
    let included = resource.members().iter().filter(|member| is_function(member));
    Node::object(deciding.chain(included).cloned(), resource.span)
}
