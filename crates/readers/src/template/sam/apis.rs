//! APIs: the routes that events add, the API that SAM makes for them, and a REST API's resource policy.

use policy_diff_inventory::template::as_call;
use policy_diff_source::{Member, Node, Parsed};

use super::{Expander, PREFIX, is_opaque, kind_of, reference, single};
use crate::template::resources;

pub struct Route {
    /// The API's logical id.
    api: String,
    /// In capitals, or `*`.
    method: String,
    path: String,
    statements: Vec<Node>,
}

fn implicit_id(kind: &str) -> &'static str {
    if kind == "Api" { "ServerlessRestApi" } else { "ServerlessHttpApi" }
}

fn is_any_method(method: &str) -> bool {
    method.eq_ignore_ascii_case("any") || method.eq_ignore_ascii_case("x-amazon-apigateway-any-method")
}

impl Expander<'_> {
    /// Binds `api` and `route`. Returns the event's properties, less the statements that go to the API.
    pub(super) fn route(&mut self, kind: &str, event: &Node) -> Node {
        let is_rest = kind == "Api";
        let api = event.get(if is_rest { "RestApiId" } else { "ApiId" }).cloned();
        let api = api.unwrap_or_else(|| reference(implicit_id(kind), self.span));
        let id = api.get("Ref").unwrap_or(&api).as_str().unwrap_or_default().to_owned();
        self.owed += resources(self.root).len() / 64;
        let declared = resources(self.root).iter().find(|entry| entry.name() == id).map(|entry| &entry.node);
        let body = declared.and_then(|api| api.at_path(&["Properties", "DefinitionBody"]));
        // SAM gives no permission if the function is behind the definition's own default route.
        self.is_unsure |= body.is_some_and(|body| body.at_path(&["paths", "$default"]).is_some());
        self.is_unsure |= is_opaque(event);

        let (method, path) = match (event.get("Method"), event.get("Path")) {
            (None, None) if !is_rest => ("any", "$default"),
            (method, path) => method.and_then(Node::as_str).zip(path.and_then(Node::as_str)).unwrap_or_default(),
        };
        self.is_unsure |= method.is_empty();
        let method = if is_any_method(method) { "*".to_owned() } else { method.to_ascii_uppercase() };
        let path = with_wildcards(path, is_rest);
        let route = match path.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(&path) {
            "$default" if !is_rest => method.clone(),
            "/$default" if !is_rest && method == "*" => "$default".to_owned(),
            path => format!("{method}{path}"),
        };
        self.bind("route", Node::text(route, event.get("Path").unwrap_or(event).span));
        self.bind("api", api);

        let is_sams = body.is_none() && declared.map_or(id == implicit_id(kind), |api| kind_of(api) == Some("Api"));
        let (rest, statements) =
            if is_rest && is_sams && !self.is_unsure { without_statements(event) } else { (event.clone(), Vec::new()) };
        self.routes.push(Route { api: id, method, path, statements });
        rest
    }

    /// SAM gives no permission for a route of a function that the API's default route calls too.
    pub(super) fn is_covered_by_default_route(&mut self, event: &Node) -> bool {
        let is_default = |event: &Node| {
            event.get("Path").is_none_or(|path| path.as_str() == Some("$default"))
                && event.get("Method").is_none_or(|method| method.as_str().is_some_and(is_any_method))
        };
        let events = self.look_up("R.Events").unwrap_or(Node::null(self.span));
        self.owed += events.members().len() / 16;
        let covers = |other: &Member| {
            let properties = other.node.get("Properties").cloned().unwrap_or(Node::null(event.span));
            other.node.text_at("Type") == Some("HttpApi")
                && is_default(&properties)
                && !is_opaque(&properties)
                && properties.get("ApiId") == event.get("ApiId")
        };
        !is_default(event) && self.look_up("alias").is_none() && events.members().iter().any(covers)
    }

    pub(super) fn implicit_apis(&mut self) -> Parsed<()> {
        for kind in ["Api", "HttpApi"] {
            let (id, declared) = (implicit_id(kind), resources(self.root));
            // If no API takes the globals, the events that do may be in a part of the template that is not shown.
            let is_used = self.routes.iter().any(|route| route.api == id)
                || (!declared.iter().any(|entry| kind_of(&entry.node) == Some(kind))
                    && (kind == "Api" || self.root.at_path(&["Globals", kind]).is_some()));
            if is_used && !declared.iter().any(|entry| entry.name() == id) {
                let span = self.root.at_path(&["Globals", kind]).unwrap_or(self.root).span;
                self.resource(&Member::new(id, single("Type", Node::text(format!("{PREFIX}{kind}"), span))))?;
                self.show_last_as(format!("Globals.{kind}").into());
            }
        }
        Ok(())
    }

    pub(super) fn api(&mut self, kind: &str, id: &str, written: &Node) -> Parsed<()> {
        let takes_policy = kind == "Api" && !written.has("Policy");
        let (mut rest, mut statements) =
            if takes_policy { without_statements(written) } else { (written.clone(), Vec::new()) };
        if let Some(domain) = written.get("Domain").filter(|domain| domain.has("Policy")) {
            self.bind("Domain", domain.clone());
            self.attempt("Domain", domain, &mut |this| this.run_rule("private domain"))?;
            rest = rest.with_member("Domain", domain.retaining(|member| member.name() != "Policy"));
        }
        self.properties = rest.retaining(|member| member.name() != "Auth").members().to_vec();
        self.expansion.spend_search(self.routes.len(), self.span)?;
        for route in self.routes.iter().filter(|route| route.api == id) {
            statements.extend_from_slice(&route.statements);
        }
        match rest.get("Auth") {
            Some(auth) if auth.is_object() && !is_opaque(auth) => {
                for setting in auth.members() {
                    let path = format!("Auth.{}", setting.name());
                    let value = setting.node.retaining(|member| !matches!(member.name(), "Throttle" | "Quota"));
                    let value =
                        if setting.name() == "UsagePlan" && setting.node.is_object() { &value } else { &setting.node };
                    self.attempt(&path, value, &mut |this| match setting.name() {
                        "ResourcePolicy" if takes_policy => this.caller_lists(id, written, &setting.node),
                        _ => this.is_unsure = true,
                    })?;
                }
            }
            auth => auth.into_iter().for_each(|auth| self.keep("Auth", auth)),
        }
        statements.append(&mut self.policies);
        if let Some(span) = statements.first().map(|first| first.span) {
            let policy = single("Version", Node::text("2012-10-17", span));
            let policy = policy.with_member("Statement", Node::list(statements, span));
            self.properties.push(Member::new(if takes_policy { "Policy" } else { "ResourcePolicy" }, policy));
        }
        Ok(())
    }

    /// SAM writes the statements of allow and deny lists once for each route, so all the routes must be known.
    fn caller_lists(&mut self, id: &str, api: &Node, lists: &Node) {
        let mut routes = Vec::new();
        for route in self.routes.iter().filter(|route| route.api == id) {
            routes.push(format!("{}{}", route.method, route.path));
            routes.extend(api.has("Cors").then(|| format!("OPTIONS{}", route.path)));
        }
        self.is_unsure = routes.is_empty() || api.has("DefinitionBody") || api.has("DefinitionUri") || is_opaque(api);
        self.bind("stage", api.get("StageName").cloned().unwrap_or(Node::text("Prod", self.span)));
        let mut arns = Vec::new();
        for route in routes {
            self.bind("route", Node::text(route, self.span));
            arns.extend(self.fill(&Node::text("execute-api:/%{stage}/%{route}", self.span)));
            self.scope.pop();
        }
        self.bind("routes", Node::list(arns, self.span));
        self.bind("P", lists.clone());
        for list in ["Whitelist", "Blacklist"] {
            let named = lists.items_at(&format!("SourceVpc{list}"));
            self.is_unsure |= named.iter().any(|name| name.as_str().is_none());
            let mut keys = Vec::new();
            for (kind, prefix) in [("Vpc", "vpc-"), ("Vpce", "vpce-")] {
                let mut ids = lists.items_at(&format!("Intrinsic{kind}{list}")).to_vec();
                ids.extend(named.iter().filter(|name| name.as_str().is_some_and(|id| id.starts_with(prefix))).cloned());
                if !ids.is_empty() {
                    keys.push(Member::new(format!("aws:Source{kind}"), Node::list(ids, self.span)));
                }
            }
            self.bind(list, Node::object(keys, self.span));
        }
        self.run_rule("caller lists");
        self.keep_unknown("ResourcePolicy", "Auth.ResourcePolicy.", lists);
    }
}

/// Takes out `Auth.ResourcePolicy.CustomStatements`, and any parent that this leaves empty.
fn without_statements(properties: &Node) -> (Node, Vec<Node>) {
    fn without(node: &Node, path: &[&str]) -> Option<Node> {
        let (key, below) = path.split_first()?;
        let rest = match node.get(key).and_then(|inner| without(inner, below)) {
            Some(inner) => node.with_member(key, inner),
            None => node.retaining(|member| member.name() != *key),
        };
        (!rest.is_unset()).then_some(rest)
    }
    let path = ["Auth", "ResourcePolicy", "CustomStatements"];
    match properties.at_path(&path).filter(|_| as_call(properties).is_none()) {
        Some(statements) => {
            (without(properties, &path).unwrap_or(Node::null(properties.span)), statements.set_items().to_vec())
        }
        None => (properties.clone(), Vec::new()),
    }
}

/// Each `{parameter}` becomes `*`. Of an HTTP API's greedy ones, SAM knows only `{proxy+}`.
fn with_wildcards(path: &str, is_rest: bool) -> String {
    let (mut out, mut rest) = (String::new(), path);
    while let Some((before, (name, after))) = rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?))) {
        let stem = name.strip_suffix('+').filter(|stem| is_rest || *stem == "proxy").unwrap_or(name);
        let is_name =
            !stem.is_empty() && stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        out.extend(if is_name { [before, "*", "", ""] } else { [before, "{", name, "}"] });
        rest = after;
    }
    out + rest
}
