//! Kubernetes manifests of Crossplane's AWS providers and of ACK, read as the Terraform resources that they mirror.

mod typed_policy;

use policy_diff_inventory::types::{FOREIGN_FILE, resource_type, section_listed_by};
use policy_diff_inventory::{
    Argument, Custody, Declaration, Inventory, Listing, Marked, Provenance, Resource, Section, Visibility,
    speaks_of_access,
};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::{Member, Node, Parsed, Shape, Unknown};

const FORM: &str = "Kubernetes manifest";
/// Crossplane writes what it finds in AWS into the fields that were left unset.
const STORED_FORM: &str = "Kubernetes manifest with its status";
const PIECE_FORM: &str = "piece of a Kubernetes manifest";

/// The fields that the table of types knows by another name.
const RENAMED: [(&str, &str); 10] = [
    ("document", "policy"),
    ("policyDocument", "policy"),
    ("rawPolicy", "policy"),
    ("policies", "managedPolicyArns"),
    ("policyArns", "policyArn"),
    ("roleName", "role"),
    ("userName", "user"),
    ("groupName", "group"),
    ("bucketName", "bucket"),
    ("publicAccessBlock", "publicAccessBlockConfiguration"),
];

/// Whether some of these documents are manifests that manage AWS.
pub fn is_among(documents: &[Node]) -> bool {
    documents.iter().any(|document| service_of(document).is_some())
}

fn is_manifest(inventory: &Inventory) -> bool {
    inventory.provenance == Provenance::Manifest
}

/// `None` unless it is a manifest, a list of them, or the `spec` of a role's.
pub fn read(root: &Node) -> Parsed<Option<Inventory>> {
    let documents = root.get("items").filter(|_| root.has("kind")).unwrap_or(root).items();
    let is_piece = !is_among(documents);
    if is_piece && (root.has("apiVersion") || fields_of_piece(root).is_none()) {
        return Ok(None);
    }
    let labels = documents.iter().filter_map(|own| own.get("metadata")).filter(|own| own.has("labels"));
    let labels = labels.map(|own| own.retaining(|member| matches!(member.name(), "name" | "labels")));
    let labels = Unknown::call("labels", labels, Shape::Any).at(root.span);
    let resources = documents.iter().map(|document| resource(document, is_piece, &labels)).collect::<Parsed<_>>()?;
    let is_stored =
        documents.iter().any(|document| document.at_path(&["status", "atProvider"]).is_some_and(|own| !own.is_unset()));
    let form = if is_piece {
        PIECE_FORM
    } else if is_stored {
        STORED_FORM
    } else {
        FORM
    };
    let mut inventory = Inventory::new(form, Provenance::Manifest, Listing::Whole, resources);
    let note = "A manifest is read for its spec, and not for the copy of what AWS has in its status.";
    inventory.notes.extend((is_stored && !is_piece).then(|| note.to_owned()));
    Ok(Some(inventory))
}

/// Against another form, what a manifest leaves out proves nothing. Neither does what a trimmed reply leaves out.
pub fn limit_to_what_is_shown(sides: &mut PerSide<Inventory>) {
    let forms = sides.as_ref().map(|side| side.form);
    if forms.before == forms.after || !sides.iter().any(is_manifest) {
        return;
    }
    let are_manifests = sides.iter().all(is_manifest);
    for side in Side::BOTH {
        let own = &mut sides[side];
        let (is_manifest, is_role) = (is_manifest(own), own.form == "AWS CLI output (role)");
        if own.form == STORED_FORM && are_manifests {
            continue;
        }
        if (is_manifest && !are_manifests) || own.form == PIECE_FORM {
            own.listing = Listing::Sample;
        }
        for resource in &mut own.resources {
            if is_manifest && resource.kind.is_identity() {
                resource.visibility = Visibility::Only(std::mem::take(&mut resource.managed_sections));
            } else if is_manifest || own.is_searched {
                resource.visibility = Visibility::Only(vec![Section::Policy]);
            } else if is_role && resource.aliases.is_empty() {
                resource.visibility = Visibility::Only(vec![Section::Trust]);
            }
            if is_manifest && !are_manifests {
                resource.settings.clear();
            }
        }
    }
}

/// `iam` in `iam.aws.upbound.io/v1beta1`, `iam.aws.crossplane.io/v1beta1` or `iam.services.k8s.aws/v1alpha1`.
fn service_of(document: &Node) -> Option<&str> {
    let (service, domain) = document.text_at("apiVersion")?.split_once('/')?.0.split_once('.')?;
    let is_provider =
        domain.starts_with("aws.") && (domain.ends_with(".upbound.io") || domain.ends_with(".crossplane.io"));
    let is_managed =
        if is_provider { document.at_path(&["spec", "forProvider"]).is_some() } else { domain == "services.k8s.aws" };
    is_managed.then_some(if service == "identity" { "iam" } else { service })
}

/// Without a `kind`, only a trust policy shows that the fields are a role's.
fn fields_of_piece(root: &Node) -> Option<&Node> {
    let spec = root.get("spec").or_else(|| root.get("status")).unwrap_or(root);
    let fields = spec.get("forProvider").or_else(|| spec.get("atProvider")).or_else(|| root.get("spec"))?;
    (fields.has("assumeRolePolicy") || fields.has("assumeRolePolicyDocument")).then_some(fields)
}

fn resource(document: &Node, is_piece: bool, labels: &Node) -> Parsed<Resource> {
    let (kind, name) = (document.text_at("kind").unwrap_or("Role"), document.at_path(&["metadata", "name"]));
    let address = name.map_or_else(|| kind.to_owned(), |name| format!("{kind}/{}", name.shown()));
    let declared = |type_name: &str, attributes: &Node| {
        Declaration { address: &address, type_name, attributes, sensitive: &Marked::default(), is_authored: true }
            .read()
    };
    let Some(service) = service_of(document).or(is_piece.then_some("iam")) else {
        return declared(FOREIGN_FILE, document);
    };
    let type_name = format!("aws_{service}_{}", kind.trim_start_matches("IAM").to_ascii_lowercase());
    let spec = document.get("spec").unwrap_or(document);
    let written = fields_of_piece(document).filter(|_| is_piece).or_else(|| spec.get("forProvider")).unwrap_or(spec);
    let initial = spec.members_at("initProvider").iter().filter(|member| !written.has(member.name()));
    let mut fields = Vec::new();
    for member in written.members().iter().chain(initial) {
        fields.extend(field(member, written, labels));
    }
    let annotation = |key| document.at_path(&["metadata", "annotations", key]);
    let name_in_aws = annotation("crossplane.io/external-name").or(name).filter(|_| !written.has("name"));
    let last_step = |name: &Node| Node::text(name.shown().rsplit([':', '/']).next().unwrap_or_default(), name.span);
    fields.extend(name_in_aws.map(|name| Member::new("name", last_step(name))));
    let fields = Node::object(fields, document.span);
    let mut resource = Resource { type_name: kind.into(), ..declared(&type_name, &fields)? };

    let arn = ["atProvider", "ackResourceMetadata"].iter().find_map(|key| document.at_path(&["status", key, "arn"]));
    resource.aliases.extend(name.into_iter().chain(arn).cloned());
    resource.managed_sections = fields.members().iter().filter_map(|own| section_listed_by(own.name())).collect();
    // Crossplane signs in by its provider's configuration, and ACK by the namespace.
    let default = spec.has("forProvider").then(|| Node::text("default", spec.span)).filter(|_| !is_piece);
    let account = spec.at_path(&["providerConfigRef", "name"]).cloned().or(default);
    let account = account.or_else(|| document.at_path(&["metadata", "namespace"]).cloned());
    resource.scope.provider = account.map(|name| Unknown::call("provider", [name], Shape::Scalar));
    let keeps = |policy: Option<&Node>| matches!(policy.and_then(Node::as_str), Some("Orphan" | "retain"));
    let modes = spec.get("managementPolicies");
    let does = |action| modes.is_none_or(|all| all.items().iter().any(|own| own.mentions("*") || own.mentions(action)));
    if keeps(spec.get("deletionPolicy")) || keeps(annotation("services.k8s.aws/deletion-policy")) || !does("Delete") {
        resource.custody = Custody::Retained;
    }
    let argument = |path: &str, value: &Node| Argument { path: path.into(), value: value.clone(), is_sensitive: false };
    if resource.is_about_access() && !does("Update") {
        resource.arguments.extend(modes.map(|modes| argument("managementPolicies", modes)));
    }
    // The table knows Terraform's names, so a field that only a controller has is judged by what it is called.
    let resource_type = resource_type(&type_name);
    for Member { key, node } in fields.members() {
        let name = &*key.shown();
        let is_read = resource_type.names(name)
            || (resource.kind.is_identity() && section_listed_by(name).is_some())
            || resource.attachments.iter().any(|attachment| *attachment.attribute == *name);
        if speaks_of_access(name) && !is_read && !node.is_unset() {
            resource.settings.push(argument(name, node));
        }
    }
    Ok(resource)
}

/// The field under Terraform's name. A reference gives the name of its manifest, unless its result is filled in.
fn field(member: &Member, all: &Node, labels: &Node) -> Option<Member> {
    let (key, node) = (member.name(), &member.node);
    let referred = |reference: &Node| {
        reference.get("from").unwrap_or(reference).get("name").cloned().unwrap_or_else(|| opaque(reference))
    };
    let (key, node) = match (key.strip_suffix("Ref"), key.strip_suffix("Refs"), key.strip_suffix("Selector")) {
        _ if key == "policyRefs" => ("managedPolicies", Node::list(node.set_items().iter().map(referred), node.span)),
        (Some(own), ..) | (_, Some(own), _) | (.., Some(own)) if all.has(own) || all.has(&format!("{own}s")) => {
            return None;
        }
        (Some(own), ..) => (own, referred(node)),
        (_, Some(own), _) => (own, Node::list(node.set_items().iter().map(referred), node.span)),
        (.., Some(own)) if all.has(&format!("{own}Ref")) => return None,
        (.., Some(own)) => {
            (own, Unknown::call_depending_on("selector", [node.clone()], [labels.clone()], Shape::Scalar).at(node.span))
        }
        _ if node.has("statements") => (key, typed_policy::as_iam(node)),
        _ => (key, node.clone()),
    };
    let renamed = RENAMED.iter().find(|(own, _)| *own == key).map_or(key, |(_, renamed)| renamed);
    Some(Member { key: Node::text(renamed, member.key.span), node })
}

fn opaque(value: &Node) -> Node {
    Unknown::call("reference", [value.clone()], Shape::Scalar).at(value.span)
}
