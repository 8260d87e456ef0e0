//! What the AWS CLI and the APIs return, from JSON or YAML.

mod foreign;

use policy_diff_inventory::types::{FOREIGN_FILE, POLICY_ATTRIBUTES, section_listed_by};
use policy_diff_inventory::{
    AttachedTo, Custody, Declaration, Gap, Inventory, Listing, Marked, Provenance, Resource, Section, Visibility,
};
use policy_diff_source::names::is_named;
use policy_diff_source::{Diagnostic, Member, Node, Parsed};
use policy_diff_terraform::state::add_secret_outputs;
use rustc_hash::FxHashMap;

use self::foreign::is_foreign;

/// Each kind of identity: its word in the API, and its type.
const ENTITIES: [(&str, &str); 3] =
    [("Role", "AWS::IAM::Role"), ("User", "AWS::IAM::User"), ("Group", "AWS::IAM::Group")];

const ACCOUNT_KEYS: [&str; 4] = ["RoleDetailList", "UserDetailList", "GroupDetailList", "Policies"];

/// The inventory of a recognised reply, and the keys that were read.
type Reply = (Inventory, Vec<String>);

/// `None` if the value holds no policy.
pub fn read(root: &Node) -> Parsed<Option<Inventory>> {
    let root = only_page(root)?;
    refuse_descriptions(root)?;
    if says_no_policy(root) {
        return Ok(Some(Inventory { form: "AWS CLI output (no policy)", ..Inventory::no_policy() }));
    }
    let mut readers = [account, inline_policy, policy_version, identities, organization_policy, capped].into_iter();
    let mut inventory = match readers.find_map(|reader| reader(root).transpose()).transpose()? {
        // Someone may have put several replies together.
        Some((mut inventory, keys)) => {
            let others = root.retaining(|member| !keys.iter().any(|key| key == member.name()));
            inventory.resources.extend(any_reply(&others)?);
            inventory
        }
        None => match any_reply(root)? {
            Some(resource) => {
                let form = if is_foreign(root) { "file that holds a policy" } else { "AWS CLI output" };
                Inventory { is_searched: true, ..sample(form, resource) }
            }
            None => return Ok(None),
        },
    };
    inventory.secrets.add_no_echo(root);
    add_secret_outputs(Some(root), &mut inventory.secrets);
    let goes_on = root.find(&["nexttoken", "nextmarker"]).is_some() || root.is_true_at("IsTruncated");
    inventory.gaps.extend(goes_on.then_some(Gap::Paged));
    Ok(Some(inventory))
}

/// Where there is no policy, some services answer with an empty one, and some with the resource's names alone.
fn says_no_policy(root: &Node) -> bool {
    const NAMES: &[&str] = &["arn", "name", "resourcearn", "revisionid", "responsemetadata"];
    const OF_EVENT_BUS: &[&str] = &["description", "creationtime", "lastmodifiedtime"];
    let is_empty_policy =
        |member: &Member| is_named(member.name(), POLICY_ATTRIBUTES) && matches!(member.node.as_str(), Some("" | "{}"));
    let is_arn_of = |key, words| root.get(key).is_some_and(|arn| arn.mentions(words));
    let is_beside = |member: &Member| is_named(member.name(), NAMES) || is_named(member.name(), OF_EVENT_BUS);
    root.members().iter().all(|member| is_empty_policy(member) || is_beside(member))
        && (root.members().iter().any(is_empty_policy)
            || (is_arn_of("ARN", ":secretsmanager:") && root.has("Name"))
            || is_arn_of("Arn", ":event-bus/")
            || is_arn_of("ResourceArn", ":cloudtrail:"))
}

/// `--output yaml-stream` prints a list of pages.
fn only_page(root: &Node) -> Parsed<&Node> {
    match root.items() {
        [_, second, ..] if is_account(second) => {
            Err(Diagnostic::at(second.span, "A second page of the account's details starts here.")
                .suggest("Run the command again with `--output json`, which joins the pages."))
        }
        [page] if page.is_object() && !page.has("Arn") && !page.has("PolicyArn") => Ok(page),
        _ => Ok(root),
    }
}

fn refuse_descriptions(root: &Node) -> Parsed<()> {
    if let Some(policy) =
        root.get("Policy").filter(|policy| policy.has("DefaultVersionId") && !root.has("PolicyVersion"))
    {
        return Err(Diagnostic::at(
            policy.span,
            "This is the output of get-policy, which describes a policy but does not hold it.",
        )
        .suggest("Run `aws iam get-policy-version` with its DefaultVersionId."));
    }
    match root.get("PolicyNames") {
        Some(names) => {
            Err(Diagnostic::at(names.span, "This lists the names of inline policies, but does not hold them.")
                .suggest("Run `aws iam get-role-policy` for one, or `aws iam get-account-authorization-details`."))
        }
        None => Ok(()),
    }
}

fn sample(form: &'static str, resource: Resource) -> Inventory {
    Inventory::new(form, Provenance::Aws, Listing::Sample, vec![resource])
}

fn resource(address: &str, type_name: &str, attributes: &Node) -> Parsed<Resource> {
    Declaration { address, type_name, attributes, sensitive: &Marked::default(), is_authored: true }.read()
}

/// An object of the values that are present.
fn attributes<const N: usize>(whole: &Node, values: [(&str, Option<&Node>); N]) -> Node {
    Node::object(values.into_iter().filter_map(|(key, value)| Some(Member::new(key, value?.clone()))), whole.span)
}

fn all_keys(root: &Node) -> Vec<String> {
    root.members().iter().map(|member| member.name().to_owned()).collect()
}

fn is_account(node: &Node) -> bool {
    ENTITIES.iter().any(|(entity, _)| node.has(&format!("{entity}DetailList")))
}

/// get-account-authorization-details
fn account(root: &Node) -> Parsed<Option<Reply>> {
    if !is_account(root) {
        return Ok(None);
    }
    let mut resources = Vec::new();
    for (entity, type_name) in ENTITIES {
        for details in root.items_at(&format!("{entity}DetailList")) {
            resources.push(resource(details.text_at(&format!("{entity}Name")).unwrap_or(entity), type_name, details)?);
        }
    }
    for policy in root.items_at("Policies") {
        let arn = policy.text_at("Arn").unwrap_or_default();
        let is_default = |version: &&Node| match policy.text_at("DefaultVersionId") {
            Some(default) => version.text_at("VersionId") == Some(default),
            None => version.is_true_at("IsDefaultVersion"),
        };
        let document =
            policy.items_at("PolicyVersionList").iter().find(is_default).and_then(|version| version.get("Document"));
        let document = document
            .ok_or_else(|| Diagnostic::at(policy.span, "This policy's default version is not in the input."))?;
        let is_borrowed = arn.contains(":aws:policy/");
        let name = policy.text_at("PolicyName").or(arn.rsplit('/').next()).filter(|_| !is_borrowed).unwrap_or(arn);
        let written = policy.get("PolicyName").filter(|_| !is_borrowed).or(policy.get("Arn")).unwrap_or(policy);
        let named = Node::text(name, written.span);
        let values =
            attributes(policy, [("name", Some(&named)), ("arn", policy.get("Arn")), ("policy", Some(document))]);
        let custody = if is_borrowed { Custody::Borrowed } else { Custody::Managed };
        resources.push(Resource { custody, ..resource(name, "aws_iam_policy", &values)? });
    }
    let inventory = Inventory::new("AWS account authorization details", Provenance::Aws, Listing::Whole, resources);
    Ok(Some((inventory, ACCOUNT_KEYS.map(str::to_owned).into())))
}

/// get-role-policy, get-user-policy and get-group-policy, or a list of their replies
fn inline_policy(root: &Node) -> Parsed<Option<Reply>> {
    let (mut owners, mut policies) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
    for reply in root.items() {
        let owner =
            ENTITIES.iter().find_map(|(entity, type_name)| Some((reply.get(&format!("{entity}Name"))?, *type_name)));
        // A row with more members is not such a reply, and they would go unread.
        let is_reply = reply.has("PolicyDocument") && (!root.is_list() || reply.members().len() <= 3);
        let Some(owner) = owner.filter(|_| is_reply) else { return Ok(None) };
        let own = policies.entry(owner).or_default();
        owners.extend(own.is_empty().then_some(owner));
        own.push(attributes(reply, ["PolicyName", "PolicyDocument"].map(|key| (key, reply.get(key)))));
    }
    let mut resources = Vec::new();
    for owner @ (name, type_name) in owners {
        let own = Node::list(policies.remove(&owner).unwrap_or_default(), root.span);
        let values = attributes(root, [("name", Some(name)), ("Policies", Some(&own))]);
        resources.push(Resource {
            visibility: Visibility::Only(Vec::new()),
            ..resource(&name.shown(), type_name, &values)?
        });
    }
    let inventory = Inventory::new("AWS CLI output (inline policy)", Provenance::Aws, Listing::Sample, resources);
    Ok((!inventory.resources.is_empty()).then(|| (inventory, vec!["PolicyDocument".to_owned()])))
}

/// get-policy-version
fn policy_version(root: &Node) -> Parsed<Option<Reply>> {
    let version = root.get("PolicyVersion").unwrap_or(root);
    let Some(document) = version.get("Document").filter(|_| version.has("VersionId")) else { return Ok(None) };
    let policy = resource(Section::Policy.name(), "aws_iam_policy", &attributes(root, [("policy", Some(document))]))?;
    Ok(Some((
        sample("AWS CLI output (policy version)", policy),
        ["PolicyVersion", "Document", "Policy"].map(str::to_owned).into(),
    )))
}

/// get-role, get-user, list-roles, and what `--query` leaves of them or of an account's details
fn identities(root: &Node) -> Parsed<Option<Reply>> {
    for (entity, type_name) in ENTITIES {
        let (name_key, plural) = (format!("{entity}Name"), format!("{entity}s"));
        let key = [&plural, entity].into_iter().find(|key| root.has(key) && !root.has("Group"));
        let found = key.and_then(|key| root.get(key)).unwrap_or(root);
        let is_detailed = |node: &Node| node.has("AttachedManagedPolicies") && node.has(&name_key);
        let is_entity = |node: &Node| match entity {
            // Other services have users too.
            _ if node.text_at("Arn").and_then(|arn| arn.split(':').nth(2)).is_some_and(|service| service != "iam") => {
                false
            }
            "Group" => is_detailed(node),
            "Role" if node.has("AssumeRolePolicyDocument") => true,
            _ => is_detailed(node) || (node.has(&name_key) && (node.has("Arn") || node.has(&format!("{entity}Id")))),
        };
        if found.is_unset() || !found.items().iter().all(is_entity) {
            continue;
        }
        // Sections beside a single identity belong to it: someone has put several replies together.
        let beside = root.members().iter().filter(|member| {
            key.is_some()
                && found.is_object()
                && section_listed_by(member.name()).is_some()
                && !found.has(member.name())
        });
        let mut resources = Vec::new();
        for details in found.items() {
            let details = &Node::object(details.members().iter().chain(beside.clone()).cloned(), details.span);
            let mut identity = resource(details.text_at(&name_key).unwrap_or("role"), type_name, details)?;
            // Properties pasted from a template have no id, and leave nothing out.
            let is_reply =
                key.is_some() || found.is_list() || details.has("Arn") || details.has(&format!("{entity}Id"));
            if is_reply && !is_detailed(details) {
                // A listing leaves the boundary out, and other replies leave it out only if there is none.
                let always = [Section::Trust].into_iter().chain((!found.is_list()).then_some(Section::Boundary));
                let listed = details.members().iter().filter_map(|member| section_listed_by(member.name()));
                identity.visibility = Visibility::Only(always.chain(listed).collect());
            }
            resources.push(identity);
        }
        let taken = key.into_iter().map(str::to_owned).chain(beside.map(|member| member.name().to_owned()));
        let form = match entity {
            "Role" => "AWS CLI output (role)",
            "User" => "AWS CLI output (user)",
            _ => "AWS CLI output (group)",
        };
        let mut inventory = Inventory::new(
            form,
            Provenance::Aws,
            if found.is_list() { Listing::Whole } else { Listing::Sample },
            resources,
        );
        if found.is_list() && !found.items().iter().all(|item| is_detailed(item) || item.has("PermissionsBoundary")) {
            inventory
                .assumptions
                .push("A listing does not show permissions boundaries, so they are left out.".to_owned());
        }
        return Ok(Some((inventory, if key.is_some() { taken.collect() } else { all_keys(root) })));
    }
    Ok(None)
}

/// describe-policy
fn organization_policy(root: &Node) -> Parsed<Option<Reply>> {
    let Some(policy) = root.get("Policy").filter(|policy| policy.has("PolicySummary")) else { return Ok(None) };
    let kind = policy.at_path(&["PolicySummary", "Type"]);
    if let Some(other) = kind.and_then(Node::as_str).filter(|kind| !kind.ends_with("_CONTROL_POLICY")) {
        let name = other.to_ascii_lowercase().replace('_', " ");
        return Err(
            Diagnostic::at(policy.span, format!("This is an Organizations {name}, not an IAM policy.")).certain()
        );
    }
    let values = attributes(policy, [("type", kind), ("content", policy.get("Content"))]);
    let mut policy = resource(Section::Policy.name(), "aws_organizations_policy", &values)?;
    policy.attachments.iter_mut().for_each(|attachment| attachment.section = Section::Policy);
    Ok(Some((sample("AWS CLI output (Organizations)", policy), vec!["Policy".to_owned()])))
}

/// describe-vpc-endpoints, and Transfer's describe-user and describe-access, whose policies are caps
fn capped(root: &Node) -> Parsed<Option<Reply>> {
    const REPLIES: [(&str, &str, &str); 3] = [
        ("VpcEndpoints", "VpcEndpointId", "AWS::EC2::VPCEndpoint"),
        ("User", "UserName", "AWS::Transfer::User"),
        ("Access", "ExternalId", "aws_transfer_access"),
    ];
    let is_it = |(key, ..): &(&str, _, _)| root.has(key) && (root.has("ServerId") || *key == "VpcEndpoints");
    let Some((key, id, type_name)) = REPLIES.into_iter().find(is_it) else { return Ok(None) };
    let read = |details: &Node| resource(details.text_at(id).unwrap_or(key), type_name, details);
    let resources = root.items_at(key).iter().map(read).collect::<Parsed<_>>()?;
    let listing = if root.has("ServerId") { Listing::Sample } else { Listing::Whole };
    Ok(Some((Inventory::new("AWS CLI output (cap)", Provenance::Aws, listing, resources), vec![key.to_owned()])))
}

/// Searches an unrecognised reply for policies.
fn any_reply(root: &Node) -> Parsed<Option<Resource>> {
    let lists_attachments = root.has("AttachedPolicies")
        || (root.is_list() && root.items().iter().all(|item| item.has("PolicyArn") && item.members().len() <= 2));
    let listed = attributes(root, [(if lists_attachments { "AttachedPolicies" } else { "list" }, Some(root))]);
    let values = root.get("Attributes").filter(|_| root.members().len() == 1).unwrap_or(if root.is_object() {
        root
    } else {
        &listed
    });
    // This is how `terraform output -json` marks sensitive values.
    let marked = values.members().iter().filter(|output| output.node.is_true_at("sensitive"));
    let sensitive = &marked.map(|output| output.key.shown()).collect();
    let own_arn = values.find(&["queuearn", "topicarn"]);
    let type_name = match own_arn.map(Member::name) {
        Some("QueueArn") => "aws_sqs_queue",
        Some(_) => "aws_sns_topic",
        None if values.has("policyText") => "aws_ecr_repository_policy",
        None if is_foreign(root) => FOREIGN_FILE,
        None => "",
    };
    let attributes = &own_arn.map_or_else(|| values.clone(), |arn| values.with_member("arn", arn.node.clone()));
    let mut resource =
        Declaration { address: Section::Policy.name(), type_name, attributes, sensitive, is_authored: true }.read()?;
    resource
        .attachments
        .iter_mut()
        .filter(|_| type_name.starts_with("aws_"))
        .for_each(|attachment| attachment.to = AttachedTo::Itself);
    if let [only] = &mut resource.attachments[..]
        && is_named(only.section.name(), POLICY_ATTRIBUTES)
    {
        only.section = Section::Policy;
    }
    // A queue's attributes leave the policy out when it has none.
    let shows_no_policy = values.has("QueueArn") && values.has("VisibilityTimeout");

    if resource.documents().next().is_none() && !shows_no_policy {
        resource.visibility = Visibility::Only(lists_attachments.then_some(Section::Attached).into_iter().collect());
    }
    resource.managed_sections.clear();
    Ok((!resource.attachments.is_empty()
        || (resource.bears_on_access() && type_name != FOREIGN_FILE)
        || shows_no_policy
        || lists_attachments)
        .then_some(resource))
}
