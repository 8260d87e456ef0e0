//! What a provider's configuration says of the account and region that it works in.

use policy_diff_source::{Member, Node, Parsed, Shape, Span, Unknown};

use super::{Evaluator, ProviderSettings};
use crate::configuration::definitions::{Defined, provider_named, type_of};
use crate::configuration::hcl::{Block, Expression, ObjectEntry, Structure};
use crate::configuration::syntax::argument;
use crate::configuration::term::{HclTerm, TermField};
use crate::configuration::types::TermType;

/// Arguments of the aws provider, and of its `assume_role`, that cannot decide the account.
const INCIDENTAL: &str = "allowed_account_ids custom_ca_bundle default_tags duration forbidden_account_ids http_proxy \
                          https_proxy ignore_tags insecure max_retries no_proxy region retry_mode \
                          s3_us_east_1_regional_endpoint s3_use_path_style session_name sts_region \
                          tag_policy_compliance token_bucket_rate_limiter_capacity use_dualstack_endpoint \
                          use_fips_endpoint user_agent";

impl ProviderSettings {
    fn new(address: &str, name: &str, arguments: &Node) -> Self {
        let (family, deciding) = match name {
            "aws" | "awscc" => ("aws", deciding(arguments)),
            other => (other, arguments.clone()),
        };
        let dependencies = [Node::text(family, arguments.span), deciding];
        Self {
            account: Unknown::attribute(address, "account", dependencies, Shape::Scalar),
            region: arguments.get("region").filter(|region| !region.is_unset()).cloned(),
            tagging: arguments.retaining(|member| matches!(member.name(), "default_tags" | "ignore_tags")),
        }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn configure_provider(&mut self, address: &str, block: &'a Block) -> Parsed<()> {
        let span = self.syntax.span(block);
        let arguments = self.aside(|this| this.body(&block.body.lines, span))?;
        let all = self.node(&arguments)?.retaining(|member| !matches!(member.name(), "alias" | "version"));
        self.providers.insert(self.key(address), ProviderSettings::new(&self.address(address), type_of(block), &all));
        Ok(())
    }

    /// `named` is the expression that names it, which in OpenTofu may pick one of several by a key.
    pub(super) fn provider(
        &mut self,
        address: &str,
        named: Option<&'a Expression>,
        span: Span,
    ) -> Parsed<ProviderSettings> {
        self.demand(address, span)?;
        let own = self.providers.get(&self.key(address)).cloned();
        let mut settings = self.inherited_provider(address, span)?.or(own).unwrap_or_else(|| {
            // A missing provider block counts as an empty one. An alias without one is configured elsewhere, so its
            // name counts.
            let name = match self.definitions.get(address) {
                Some(Defined::Provider(block)) => self.syntax.text_of(block),
                _ => address.trim_start_matches("provider."),
            };
            ProviderSettings::new(address, name, &Node::object([], span))
        });
        if let Some(key) = named.and_then(|own| own.root_and_steps().1.last()?.as_index()) {
            let key = self.evaluate(key)?;
            let dependencies = [settings.account.at(span), self.node(&key)?];
            settings.account = Unknown::attribute(address, "account", dependencies, Shape::Scalar);
        }
        Ok(settings)
    }

    /// The provider that the call passes under this name, or else the caller's own. `None` if the module configures it.
    fn inherited_provider(&mut self, address: &str, span: Span) -> Parsed<Option<ProviderSettings>> {
        let is_set =
            |line: &Structure| line.as_attribute().is_none_or(|own| !matches!(own.key.as_str(), "alias" | "version"));
        let is_own =
            matches!(self.definitions.get(address), Some(Defined::Provider(own)) if own.body.lines.iter().any(is_set));
        let Some(caller) = self.scopes[self.scope].caller.clone().filter(|_| !is_own) else { return Ok(None) };
        self.as_caller(&caller, |this| {
            let passed = argument(&caller.block.body, "providers").and_then(Expression::as_object).unwrap_or_default();
            let named = passed.iter().find(|entry| {
                Some(this.syntax.text_of(&entry.key).trim().trim_matches('"')) == address.strip_prefix("provider.")
            });
            let named = named.map(|entry| &entry.value);
            this.provider(&named.map_or_else(|| address.to_owned(), provider_named), named, span).map(Some)
        })
    }

    /// A module's `providers`, each as what it is configured to be.
    pub(super) fn passed_providers(&mut self, written: &'a Expression) -> Parsed<HclTerm> {
        let span = self.syntax.span(written);
        let Some(entries) = written.as_object() else { return self.evaluate(written) };
        let mut fields = Vec::new();
        for ObjectEntry { key, value: name } in entries {
            let (address, span) = (provider_named(name), self.syntax.span(name));
            let ProviderSettings { account, region, .. } = self.provider(&address, Some(name), span)?;
            let provider = Unknown::attribute(&address, "", [account.at(span)].into_iter().chain(region), Shape::Any);
            let provider = HclTerm::unknown(provider, TermType::Unknown, span);
            fields.push(TermField::at(self.syntax.text_of(key).trim(), self.syntax.span(key), provider));
        }
        Ok(HclTerm::object(fields, span))
    }
}

fn deciding(arguments: &Node) -> Node {
    let decides = |member: &&Member| {
        !member.node.is_null()
            && !member.name().starts_with("skip_")
            && !INCIDENTAL.split(' ').any(|name| name == member.name())
    };
    let member = |member: &Member| match member.name() {
        "assume_role" if member.node.items().iter().all(Node::is_object) => {
            Member::new("assume_role", Node::list(member.node.items().iter().map(deciding), member.node.span))
        }
        _ => member.clone(),
    };
    Node::object(arguments.members().iter().filter(decides).map(member), arguments.span)
}
