//! Narrows references to what is known of them. Otherwise each could be anything, and would never be clear of a rule.

use policy_diff_core::principal::Identity;
use policy_diff_core::unknown::symbol;
use policy_diff_core::{Clause, Entry, Statement, Target, UnknownText};
use policy_diff_decide::{StepBudget, is_place};
use policy_diff_source::{Node, Origin, Shape, Unknown};

use crate::explain::Arns;

const BUCKET_TYPES: [&str; 2] = ["aws_s3_bucket", "AWS::S3::Bucket"];
const IDENTITY_TYPES: [&str; 4] = ["aws_iam_role", "aws_iam_user", "AWS::IAM::Role", "AWS::IAM::User"];

/// The attribute that `unknown` reads, if its resource has one of `types`. Its first dependency names the type.
fn attribute_of<'a>(unknown: &'a Unknown, types: &[&str]) -> Option<&'a str> {
    let Origin::Attribute { name, .. } = unknown.origin() else { return None };
    unknown.dependencies().first()?.as_str()?.split([' ', '.']).any(|word| types.contains(&word)).then_some(name)
}

/// Fills in known bucket names, and drops each reference that cannot be one of the rule's resources.
pub fn fit_resources(statement: &mut Statement, ruled: &Clause, partition: &str, budget: &StepBudget) {
    let ruled_arns = || ruled.set.iter().map(|pattern| Arns::of_resource(pattern, &[]));
    for clause in statement.clauses.iter_mut().filter(|own| own.target == Target::Resource) {
        clause.entries.retain_mut(|entry| {
            if entry.unknown.is_none() {
                return true;
            }
            let (text, unknowns) = with_bucket_names(entry, partition);
            if unknowns.is_empty() {
                (entry.normal, entry.unknown) = (text.into(), None);
                return true;
            }
            let own = Arns::of_resource(&text, &unknowns);
            ruled.negated || ruled_arns().any(|arns| arns.overlaps(&own, budget) || budget.is_spent())
        });
        clause.refresh_set();
    }
}

/// The entry's text with bucket names and the partition filled in, and the unknowns that remain.
fn with_bucket_names(entry: &Entry, partition: &str) -> (String, Vec<Unknown>) {
    let (mut text, mut left) = (entry.normal.to_string(), Vec::new());
    for unknown in entry.unknowns() {
        let start = match attribute_of(unknown, &BUCKET_TYPES) {
            Some("arn" | "Arn") => Some(format!("arn:{partition}:s3:::")),
            Some("" | "id" | "bucket") => Some(String::new()),
            _ => None,
        };
        let name = unknown.dependencies().iter().find_map(|own| own.get("bucket").or(own.get("BucketName")));
        let prefix = unknown.dependencies().iter().find_map(|own| own.text_at("bucket_prefix"));
        let value = match (start, name.map(|name| (name.as_str(), UnknownText::of(name)))) {
            (Some(start), None) if let Some(prefix) = prefix => {
                let rest = Unknown::call("the rest of", [unknown.at(entry.span)], Shape::Scalar);
                left.push(rest.clone());
                start + prefix + &symbol(&rest)
            }
            (Some(start), Some((Some(name), None))) => start + name,
            (Some(start), Some((_, Some(name)))) => {
                left.extend_from_slice(&name.unknowns);
                start + &name.symbolic
            }
            _ if is_partition(unknown) => partition.to_owned(),
            _ => {
                left.push(unknown.clone());
                continue;
            }
        };
        text = text.replace(&symbol(unknown), &value);
    }
    (text, left)
}

fn is_partition(unknown: &Unknown) -> bool {
    is_place(unknown) && unknown.label().to_ascii_lowercase().ends_with("partition")
}

/// Rewrites references to the configuration's own account, roles and users as ARNs in `account`. `may_make_up` invents
/// the names that are not written, which is sound only if the rule names no role or user.
pub fn place_principals(statement: &mut Statement, Identity { partition, account, .. }: Identity, may_make_up: bool) {
    for clause in statement.clauses.iter_mut().filter(|own| own.target == Target::Principal) {
        for entry in clause.entries.iter_mut().filter(|entry| entry.unknown.is_some()) {
            if let Some(arn) = in_account(entry, partition, account, may_make_up) {
                (entry.normal, entry.unknown) = (arn.into(), None);
            }
        }
        clause.refresh_set();
    }
}

fn in_account(entry: &Entry, partition: &str, account: &str, may_make_up: bool) -> Option<String> {
    let mut text = entry.normal.strip_prefix("AWS:")?.to_owned();
    let start = format!("arn:{partition}:iam::{account}:");
    for unknown in entry.unknowns() {
        let (own_symbol, made_up) = (symbol(unknown), may_make_up.then(|| format!("{:x}", unknown.digest().0)));
        let is_in_name = text.split(&own_symbol).next().is_some_and(|head| head.matches(':').count() >= 5);
        let value = match attribute_of(unknown, &IDENTITY_TYPES) {
            _ if !is_in_name && !is_partition(unknown) && has_other_provider(unknown) => return None,
            Some("arn" | "Arn") => {
                start.clone() + &written_role(unknown).or(made_up.map(|name| format!("role/{name}")))?
            }
            _ if is_partition(unknown) => partition.to_owned(),
            _ if is_place(unknown) && unknown.label().to_ascii_lowercase().contains("account") => account.to_owned(),
            _ => made_up.filter(|_| is_in_name)?,
        };
        text = text.replace(&own_symbol, &value);
    }
    Some(if text == account { format!("AWS:{start}root") } else { format!("AWS:{text}") })
}

/// A provider with an alias may sign in to any account.
fn has_other_provider(unknown: &Unknown) -> bool {
    let is_other = |own: &Unknown| matches!(own.origin(), Origin::Attribute { address, name } if &**name == "account" && !address.ends_with("provider.aws"));
    unknown.dependencies().iter().filter_map(Node::as_unknown).any(is_other)
}

/// A role's path and name, as in `role/ci`. `None` for a data source, which does not show the path.
fn written_role(unknown: &Unknown) -> Option<String> {
    let argument =
        |names: [&str; 2]| unknown.dependencies().iter().find_map(|own| own.get(names[0]).or(own.get(names[1])));
    matches!(unknown.dependencies().first()?.as_str()?.trim_start(), "aws_iam_role" | "AWS::IAM::Role").then_some(())?;
    let path = argument(["path", "Path"]).map_or(Some("/"), Node::as_str)?;
    Some(format!("role{path}{}", argument(["name", "RoleName"])?.as_str()?))
}
