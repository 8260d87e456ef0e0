//! Connectors, alone or embedded in their source. SAM's profile for the two ends' types says what each grants.

use policy_diff_inventory::template::as_call;
use policy_diff_source::limits::MAX_EXPRESSION_EXPANSION;
use policy_diff_source::{Member, Node, Parsed};

use super::{Expander, is_opaque, kind_of, plain_type, reference, whole};

const KEYS: [&str; 4] = ["Source", "SourceReference", "Destination", "Permissions"];

impl Expander<'_> {
    pub(super) fn connectors(&mut self, entry: &Member) -> Parsed<()> {
        if kind_of(&entry.node) == Some("Connector") {
            self.connector(entry, entry.node.at_path(&["Properties", "Source"]).cloned())?;
        }
        let Some(embedded) = entry.node.get("Connectors").filter(|embedded| !embedded.is_unset()) else {
            return Ok(());
        };
        let unlisted = [Member::new("Connectors", embedded.clone())];
        for connector in
            if embedded.is_object() && as_call(embedded).is_none() { embedded.members() } else { &unlisted }
        {
            let given = connector.node.at_path(&["Properties", "SourceReference"]);
            let source = given.unwrap_or(&Node::null(entry.key.span)).with_member("Id", entry.key.clone());
            let key = Node::text(format!("{}{}", entry.name(), connector.name()), connector.key.span);
            self.connector(&Member { key, node: whole(connector) }, Some(source))?;
        }
        Ok(())
    }

    fn connector(&mut self, entry: &Member, source: Option<Node>) -> Parsed<()> {
        self.begin(entry);
        let nothing = Node::null(entry.node.span);
        let properties = entry.node.get("Properties").unwrap_or(&nothing);
        let destinations = properties.items_at("Destination");
        let source = source.as_ref().unwrap_or(&nothing);
        self.attempt("Connector", &entry.node, &mut |this| {
            this.span = properties.get("Permissions").unwrap_or(&entry.key).span;
            this.is_unsure = destinations.is_empty()
                || is_opaque(&entry.node)
                || properties.members().iter().any(|member| !KEYS.contains(&member.name()));
            for (index, destination) in destinations.iter().enumerate() {
                // SAM numbers destinations, which would make a reordering look like a change.
                let name = destination.text_at("Id").map_or_else(|| format!("Destination{index}"), str::to_owned);
                let depth = this.scope.len();
                this.bind("to", Node::text(if destinations.len() > 1 { &name } else { "" }, this.span));
                this.is_unsure |= this.connect(source, destination, properties.items_at("Permissions")).is_none();
                this.scope.truncate(depth);
                // The attempt will be undone, so there is no need to finish it.
                if this.is_unsure || this.owed > MAX_EXPRESSION_EXPANSION {
                    this.is_unsure = true;
                    break;
                }
            }
        })?;
        if !self.kept.is_empty() {
            let node = Node::object(self.inherited.clone(), entry.node.span);
            self.end(&Member { key: entry.key.clone(), node }, "AWS::Serverless::Connector");
            let is_embedded = kind_of(&entry.node).is_none();
            self.made.last_mut().into_iter().for_each(|kept| kept.is_generated = is_embedded);
        }
        Ok(())
    }

    fn connect(&mut self, source: &Node, destination: &Node, permissions: &[Node]) -> Option<()> {
        let (from, to) = (self.described(source, destination)?, self.described(destination, source)?);
        let types = format!("{} {}", plain_type(from.text_at("Type")?), plain_type(to.text_at("Type")?));
        let profile = self.published.at_path(&["profiles", &types])?;
        self.bind("holder", if profile.text_at("holder") == Some("Source") { from.clone() } else { to.clone() });
        self.bind("Source", from);
        self.bind("Destination", to);
        self.owed += permissions.len();
        let offered = profile.get("grants")?;
        if permissions.is_empty() || !permissions.iter().all(|name| name.as_str().is_some_and(|name| offered.has(name)))
        {
            return None;
        }
        let mut grants = Vec::new();
        for grant in offered.members().iter().filter(|grant| permissions.contains(&grant.key)) {
            grants.extend_from_slice(self.fill(&grant.node)?.items());
        }
        self.bind("grants", Node::list(grants, self.span));
        self.run_rule(profile.text_at("rule")?);
        Some(())
    }

    /// Describes an end that is given by its `Id` as if it were given by its `Type`, `Arn`, `RoleName` and so on.
    fn described(&mut self, end: &Node, other: &Node) -> Option<Node> {
        let Some(id) = end.get("Id") else { return Some(end.clone()) };
        self.owed += self.made.len() / 64;
        let resource = self.made.iter().find(|made| made.entry.key == *id)?.entry.node.clone();
        let type_name = resource.get("Type")?;
        let template = self.published.at_path(&["ends", plain_type(type_name.as_str()?)])?;
        self.bind("logicalId", id.clone());
        let mut described = self.fill(template)?.with_member("Type", type_name.clone());
        if let Some(qualifier) = end.get("Qualifier") {
            described = described.with_member("Qualifier", qualifier.clone());
        }
        let is_other = |target: &&Node| {
            target.get("Arn").is_some_and(|arn| {
                Some(arn) == other.get("Arn") || referred_to(arn).is_some_and(|id| Some(id) == other.text_at("Id"))
            })
        };
        // A rule has a role for each target.
        let properties = resource.get("Properties");
        let targets = properties.map_or(&[][..], |properties| properties.items_at("Targets"));
        self.owed += targets.len();
        let holder = targets.iter().find(is_other).or(properties);
        let role = holder.zip(template.text_at("RoleProperty")).and_then(|(holder, key)| referred_to(holder.get(key)?));
        if let Some(role) = role {
            described = described.with_member("RoleName", reference(role, id.span));
        }
        let is_plain = end.members().iter().all(|member| matches!(member.name(), "Id" | "Qualifier"));
        is_plain.then_some(described)
    }
}

/// The logical id in a `Ref` or a `Fn::GetAtt`.
fn referred_to(value: &Node) -> Option<&str> {
    let target = value.get("Ref").or(value.get("Fn::GetAtt"))?;
    target.items().first()?.as_str()?.split('.').next()
}
