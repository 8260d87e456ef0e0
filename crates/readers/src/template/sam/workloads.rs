//! Functions and state machines: their properties, their events, and the role that SAM makes for them.

use policy_diff_inventory::template::{as_call, is_function};
use policy_diff_source::{Member, Node, Parsed, Value};
use rustc_hash::FxHashSet;

use super::steps::is_set;
use super::{Expander, alias_of, whole};

impl Expander<'_> {
    pub(super) fn workload(&mut self, kind: &str, entry: &Member, written: &Node) -> Parsed<()> {
        // A loop or an included file among the properties may add to the role too.
        let unseen = written.retaining(is_function);
        self.properties = unseen.members().to_vec();
        if as_call(written).is_some() {
            return Ok(());
        }
        let properties = written.retaining(|member| !is_function(member));
        let transforms = self.root.items_at("Transform");
        let is_extended = transforms.iter().any(|name| name.as_str() == Some("AWS::LanguageExtensions"));
        self.bind("extended", Node::new(Value::Bool(is_extended), self.span));
        self.bind("R", properties.clone());
        if let Some(alias) = alias_of(entry.name(), &properties) {
            self.bind("alias", Node::text(alias, self.span));
        }
        for rule in self.rules.members_at(kind) {
            let value = if rule.name() == "always" { Some(&entry.key) } else { properties.get(rule.name()) };
            if let Some(value) = value.filter(|value| is_set(value)) {
                self.attempt(rule.name(), value, &mut |this| this.run(&rule.node))?;
            }
        }
        if kind == "SimpleTable" {
            return Ok(());
        }
        self.keep_unknown(kind, "", &properties);
        match properties.get("Events") {
            Some(events) if events.is_object() && as_call(events).is_none() => {
                events.members().iter().try_for_each(|event| self.event(kind, entry.name(), event))?;
            }
            Some(events) if is_set(events) => self.keep("Events", events),
            _ => {}
        }
        if self.look_up("made").is_some() {
            self.role(entry, &properties, &unseen)?;
        }
        Ok(())
    }

    fn event(&mut self, kind: &str, owner: &str, event: &Member) -> Parsed<()> {
        let (path, depth) = (format!("Events.{}", event.name()), self.scope.len());
        let type_name = event.node.text_at("Type").unwrap_or_default();
        let written = event.node.get("Properties").cloned().unwrap_or(Node::null(event.node.span));
        self.attempt(&path, &whole(event), &mut |this| {
            this.is_unsure = event.node.members().iter().any(is_function);
            this.bind("event", Node::text(format!("{owner}{}", event.name()), event.key.span));
            this.bind("path", Node::text(&*path, event.key.span));
            this.bind("E", written.clone());
            let is_route = matches!(type_name, "Api" | "HttpApi");
            let rest = if is_route { this.route(type_name, &written) } else { written.clone() };
            if type_name != "HttpApi" || !this.is_covered_by_default_route(&written) {
                this.run_rule(&format!("{kind} {type_name}"));
            }
            this.keep_unknown("event", &format!("{path}."), &rest);
        })?;
        self.scope.truncate(depth);
        Ok(())
    }

    fn role(&mut self, entry: &Member, properties: &Node, unseen: &Node) -> Parsed<()> {
        let mut items = [properties.items_at("Policies"), &self.policies].concat();
        // A name alone and a path with that name are one policy, and SAM attaches it once.
        let paths = self.policies.iter().chain(properties.items_at("Policies")).filter_map(Node::as_str);
        let paths = paths.filter(|path| !path.contains(':') || path.contains(":aws:policy/"));
        let names: FxHashSet<&str> = paths.filter_map(|path| Some(path.rsplit_once('/')?.1)).collect();
        items.retain(|item| item.as_str().is_none_or(|name| !names.contains(name)));
        let (mut managed, mut inline) = (Vec::new(), Vec::new());
        self.is_unsure = false;
        for item in &items {
            let sorted = self.sorted(item);
            managed.extend(sorted.managed);
            inline.extend(sorted.inline);
            self.expansion.spend(std::mem::take(&mut self.owed), item.span)?;
        }
        self.bind("managed", Node::list(managed, self.span));
        self.bind("inline", Node::list(inline, self.span));
        self.attempt("Role", &Node::new(properties.value.clone(), entry.key.span), &mut |this| {
            this.run_rule("own role");
            let Some(role) = this.made.last_mut().filter(|_| !this.is_unsure) else { return };
            let all = [role.entry.node.members_at("Properties"), unseen.members()].concat();
            role.entry.node = role.entry.node.with_member("Properties", Node::object(all, entry.node.span));
            role.entry.node.span = entry.node.span;
            this.show_last_as(entry.key.shown());
        })
    }
}
