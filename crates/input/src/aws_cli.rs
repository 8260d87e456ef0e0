//! What the AWS CLI and the APIs return, from JSON or YAML.

use crate::value::{Node, Value};
use policy_diff_report::{PolicyKind, Side};

use crate::LinkKind;
use crate::fault::{Parsed, fault};
use crate::policy::other_kind_of_policy;
use crate::resource::{POLICY_ATTRIBUTES, Resource, account_of};
use crate::secrets::{Marked, Secrets};
use crate::snapshot::{ATTACHED, BOUNDARY, Family, Holder, POLICY, Slot, SlotKind, Snapshot, TRUST};
use crate::state::add_secret_outputs;
use crate::tree::{at_path, find, into_items, is_named, is_true, is_unset, items_of, member, object, take, text_at};

const ENTITIES: [(&str, &str, &str); 3] = [
    ("Role", "RoleName", "AWS::IAM::Role"),
    ("User", "UserName", "AWS::IAM::User"),
    ("Group", "GroupName", "AWS::IAM::Group"),
];

pub struct Reader {
    pub side: Side,
}

impl Reader {
    /// `None` when it holds no policy.
    pub fn read(&self, mut root: Node) -> Parsed<Option<Snapshot>> {
        let form = |form, holders| Some(Snapshot::new(form, Family::Aws, holders));
        // `--output yaml-stream` prints a list of pages.
        if let Value::List(pages) = &mut root.value {
            if let Some(second) = pages.get(1).filter(|page| is_account(page)) {
                return Err(fault(second.at, "A second page of the account's details starts here.")
                    .suggest("Run the command again with `--output json`, which joins the pages."));
            }
            if pages.len() == 1 && !pages[0].members().is_empty() {
                root = pages.remove(0);
            }
        }
        if is_account(&root) {
            return self.account(&mut root).map(Some);
        }
        if let Some(holder) = self.inline_policy(&root)? {
            return Ok(form("AWS CLI output (inline policy)", vec![holder]));
        }
        if let Some(version) = root.get("PolicyVersion").or(Some(&root)).filter(|v| v.get("VersionId").is_some())
            && let Some(document) = version.get("Document")
        {
            return Ok(form("AWS CLI output (policy version)", vec![self.managed_policy(POLICY, document)?]));
        }
        if let Some(snapshot) = self.identities(&root)? {
            return Ok(Some(snapshot));
        }
        if let Some(policy) = root.get("Policy").filter(|policy| policy.get("PolicySummary").is_some()) {
            return Ok(form("AWS CLI output (Organizations)", vec![self.organization_policy(policy)?]));
        }
        if let Some(policy) = root.get("Policy").filter(|policy| policy.get("DefaultVersionId").is_some()) {
            return Err(fault(
                policy.at,
                "This is the output of get-policy, which describes a policy but does not hold it.",
            )
            .suggest("Run `aws iam get-policy-version` with its DefaultVersionId."));
        }
        if let Some(names) = root.get("PolicyNames") {
            return Err(fault(names.at, "This lists the names of inline policies, but does not hold them.")
                .suggest("Run `aws iam get-role-policy` for one, or `aws iam get-account-authorization-details`."));
        }
        if root.get("AttachedPolicies").is_some_and(is_unset) {
            let slots = vec![Slot::new(ATTACHED, SlotKind::Links(LinkKind::Attachment))];
            return Ok(form(
                "AWS CLI output",
                vec![Holder { id: POLICY.to_owned(), slots, partial: true, ..Holder::default() }],
            ));
        }
        let mut secrets = Secrets::default();
        add_secret_outputs(Some(&root), &mut secrets);
        let snapshot = self.wrapper(&root)?.and_then(|holder| form("AWS CLI output", vec![holder]));
        Ok(snapshot.map(|snapshot| Snapshot { secrets, ..snapshot }))
    }

    fn resource(&self, id: &str, resource_type: &str, attributes: &Node) -> Parsed<Holder> {
        Resource { id, resource_type, attributes, sensitive: &Marked::default(), side: self.side, authored: true }
            .read()
    }

    fn managed_policy(&self, id: &str, document: &Node) -> Parsed<Holder> {
        self.resource(id, "aws_iam_policy", &object(vec![member(POLICY, document.clone())], document.at))
    }

    /// get-account-authorization-details
    fn account(&self, root: &mut Node) -> Parsed<Snapshot> {
        let mut holders = Vec::new();
        for (entity, name, resource_type) in ENTITIES {
            for details in into_items(take(root, &format!("{entity}DetailList"))) {
                holders.push(self.resource(text_at(&details, name).unwrap_or(entity), resource_type, &details)?);
            }
        }
        for policy in into_items(take(root, "Policies")) {
            let arn = text_at(&policy, "Arn").unwrap_or_default();
            let name = text_at(&policy, "PolicyName").or(arn.rsplit('/').next()).unwrap_or_default();
            let is_default = |version: &&Node| match text_at(&policy, "DefaultVersionId") {
                Some(default) => text_at(version, "VersionId") == Some(default),
                None => version.get("IsDefaultVersion").is_some_and(is_true),
            };
            let version = items_of(policy.get("PolicyVersionList")).iter().find(is_default);
            let document = version.and_then(|version| version.get("Document"));
            let document =
                document.ok_or_else(|| fault(policy.at, "This policy's default version is not in the input."))?;
            let is_borrowed = arn.contains(":aws:policy/");
            let holder = self.managed_policy(if is_borrowed { arn } else { name }, document)?;
            let name = Some(holder.id.as_str().into());
            holders.push(Holder { name, aliases: vec![arn.into()], is_borrowed, ..holder });
        }
        let is_truncated = root.get("NextToken").is_some() || root.get("IsTruncated").is_some_and(is_true);
        let truncated =
            "The account's details are cut short, so the verdict covers only the entities that both sides list.";
        Ok(Snapshot {
            lists_everything: !is_truncated,
            assumptions: Vec::from_iter(is_truncated.then(|| truncated.to_owned())),
            ..Snapshot::new("AWS account authorization details", Family::Aws, holders)
        })
    }

    /// get-role-policy, get-user-policy and get-group-policy
    fn inline_policy(&self, root: &Node) -> Parsed<Option<Holder>> {
        let owner = ENTITIES.iter().find_map(|(entity, name, _)| Some((entity, text_at(root, name)?)));
        let Some((entity, owner)) = owner.filter(|_| root.get("PolicyDocument").is_some()) else { return Ok(None) };
        let mut holder = self.resource(owner, &format!("AWS::IAM::{entity}Policy"), root)?;
        holder.slots.iter_mut().for_each(|slot| slot.owners = None);
        Ok(Some(Holder { partial: true, ..holder }))
    }

    /// get-role, get-user, list-roles, and what `--query` leaves of them
    fn identities(&self, root: &Node) -> Parsed<Option<Snapshot>> {
        for (entity, name, resource_type) in &ENTITIES[..2] {
            let listed = root.get(&format!("{entity}s")).filter(|_| root.get("Group").is_none());
            let found = items_of(listed.or(root.get(entity)).or(Some(root)));
            let is_entity = |node: &Node| {
                let is_whole = node.get("Arn").is_some() || node.get(&format!("{entity}Id")).is_some();
                (is_whole && node.get(name).is_some())
                    || (*entity == "Role" && node.get("AssumeRolePolicyDocument").is_some())
            };
            if found.is_empty() || !found.iter().all(is_entity) {
                continue;
            }
            let mut holders = Vec::new();
            for details in found {
                let mut holder = self.resource(text_at(details, name).unwrap_or("role"), resource_type, details)?;
                // A listing leaves the boundary out, and neither says anything of the other policies.
                let shows_all = details.get("AttachedManagedPolicies").is_some();
                holder.partial = !shows_all;
                let is_shown = |name: &str| name == TRUST || (name == BOUNDARY && listed.is_none());
                holder.slots.retain(|slot| shows_all || !slot.is_empty() || is_shown(&slot.name));
                holders.push(holder);
            }
            let form = if *entity == "Role" { "AWS CLI output (role)" } else { "AWS CLI output (user)" };
            let boundaries =
                listed.map(|_| "A listing does not show permissions boundaries, so they are left out.".to_owned());
            return Ok(Some(Snapshot {
                lists_everything: listed.is_some() || found.len() > 1,
                assumptions: Vec::from_iter(boundaries),
                ..Snapshot::new(form, Family::Aws, holders)
            }));
        }
        Ok(None)
    }

    fn organization_policy(&self, policy: &Node) -> Parsed<Holder> {
        let kind = at_path(policy, &["PolicySummary", "Type"]);
        if let Some(other) = kind.and_then(Node::as_str).filter(|kind| !kind.ends_with("_CONTROL_POLICY")) {
            let name = other.to_ascii_lowercase().replace('_', " ");
            return Err(fault(policy.at, format!("This is an Organizations {name}, not an IAM policy.")).certain());
        }
        let members = [("type", kind), ("content", policy.get("Content"))];
        let members = members.into_iter().filter_map(|(key, node)| Some(member(key, node?.clone()))).collect();
        let mut holder = self.resource(POLICY, "aws_organizations_policy", &object(members, policy.at))?;
        holder.slots.iter_mut().for_each(|slot| slot.name = POLICY.to_owned());
        Ok(holder)
    }

    /// Any other reply: the policies are wherever they are found.
    fn wrapper(&self, root: &Node) -> Parsed<Option<Holder>> {
        let attributes = match root.get("Attributes") {
            Some(attributes) => attributes,
            None if root.members().is_empty() => &object(vec![member("list", root.clone())], root.at),
            None => root,
        };
        // `terraform output -json` marks its values so.
        let marked = attributes.members().iter().filter(|output| output.node.get("sensitive").is_some_and(is_true));
        let sensitive: &Marked = &marked.map(|output| output.key.clone()).collect();
        let resource_type = match ["QueueArn", "TopicArn", "policyText"].map(|key| attributes.get(key).is_some()) {
            [true, ..] => "aws_sqs_queue",
            [_, true, ..] => "aws_sns_topic",
            [.., true] => "aws_ecr_repository_policy",
            _ => "",
        };
        let mut holder =
            Resource { id: POLICY, resource_type, attributes, sensitive, side: self.side, authored: true }.read()?;
        holder.account = find(attributes, &["queuearn", "topicarn"]).and_then(|arn| account_of(arn.node.as_str()?));
        holder.slots.iter_mut().filter(|_| !resource_type.is_empty()).for_each(|slot| slot.owners = None);
        if let [slot] = &mut holder.slots[..]
            && is_named(&slot.name, POLICY_ATTRIBUTES)
        {
            slot.name = POLICY.to_owned();
        }
        // A queue's attributes leave the policy out when it has none.
        if holder.slots.is_empty()
            && attributes.get("QueueArn").is_some()
            && attributes.get("VisibilityTimeout").is_some()
        {
            return Ok(Some(Holder::of_documents(POLICY, PolicyKind::Queue, Vec::new())));
        }
        holder.partial = holder.slots.iter().all(|slot| matches!(slot.kind, SlotKind::Links(_)));
        Ok((!holder.slots.is_empty()).then_some(holder))
    }
}

fn is_account(node: &Node) -> bool {
    ["RoleDetailList", "UserDetailList", "GroupDetailList"].iter().any(|key| node.get(key).is_some())
}

/// Refuses by name the JSON that is called a policy and is not IAM's, bare or in a reply.
pub fn refuse_other_policy(root: &Node) -> Parsed<()> {
    match other_kind_of_policy(root) {
        Some(kind) => Err(fault(root.at, format!("This is {kind}, not an IAM policy.")).certain()),
        None => Ok(()),
    }
}
