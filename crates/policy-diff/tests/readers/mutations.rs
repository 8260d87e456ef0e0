//! Nothing passes unread: change any one value, and the report changes, unless that value is listed here.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use policy_diff::{Error, Options, Report};

use crate::samples::{self, Sample};
use crate::values::{Written, values};
use crate::{Inputs, scaled};

/// Paths of values that do not bear on access, in lower case. `*` is any text, and starts each pattern.
/// `^` is the start of the path.
#[rustfmt::skip]
const NO_BEARING: &[&str] = &[
    // Labels and dates.
    "/tags*", "/description", "/sid", "date", "timestamp",
    // Ids that AWS or the provider makes up. Things pair by name, and by the account in an ARN.
    "/id", "/userid", "/roleid", "/groupid", "/unique_id", "/policy_id", "/arn", "/queuearn", "/path", "/name_prefix",
    // A policy's own name grants nothing.
    "(aws_iam_policy)*/name", "/managedpolicyname", "/policyname", "/policy_name", "/inline_policy/name",
    "_policy)*/name", "/policysummary/name",
    // The report calls what comes or goes by its address.
    "/(created)/after/name", "/(destroyed)/before/name",
    // The name of something whose one policy is all that is compared.
    "/resource_drift/(aws_sqs_queue)/*/name", "^/name",
    // In a plan, a user's policies are resources of their own, and each names the user again.
    "(aws_iam_user)/change/before/name",
    // Settings and counts that no policy reads.
    "session*duration", "/force_detach_policies", "attachment*count", "/isattachable", "/awsmanaged",
    "/permissionsboundarytype", "/attributes/*message*", "/attributes/*seconds", "/attributes/visibilitytimeout",
    "/attributes/sqsmanagedsseenabled", "/redrivepolicy/*", "(aws_sns_topic)/*after*",
    // Only the default version is in force, and `DefaultVersionId` says which that is.
    "/(superseded)/*", "/isdefaultversion", "/policyversion/versionid",
    // A parameter may take any value.
    "/allowedvalues",
    // A statement may be under the condition of its policy, and then its other branch is never taken.
    "/policies/fn::if/policydocument/statement/fn::if/ref",
    // The tool's own bookkeeping.
    "format*version", "/terraform_version", "/applyable", "/complete", ")/address", ")/mode", ")/type", "/provider_name",
    "/resources/(*)/name", "/resource_*/(*)/name", "/actions", "/action_reason", "/replace_paths", "_sensitive*",
    "/apiversion", "/stackid", "/physicalresourceid",
    // A drift report's properties hold all that its summary says, and their names tell the kind of policy.
    "/propertydifferences/*", "/stackresourcedriftstatus", "/stackresourcedrifts/resourcetype",
    // What a plan says twice, or that no resource holds.
    "/planned_values/*", "/prior_state/*", "/configuration/*", "/relevant_attributes/*", "/variables/*", "/output_changes/*",
    "/after_unknown/*json", "(terraform_data)/before/*", "/resource_drift/*/before/inline_policy/*",
    // On both sides, or on neither.
    "/(unchanged)/*", "/(forgotten)/*", "/(never made)/*",
    // It says only how variables are read, in a document that is gone.
    "/before*/version",
];

/// One of its statements is overridden, so that statement's values count for nothing. No path says which it is.
const WITH_DEAD_CODE: &str = "hcl/policy-document-source-override/before.tf";

fn matches(pattern: &str, path: &str) -> bool {
    match pattern.split_once('*') {
        Some((first, rest)) => path.split_once(first).is_some_and(|(_, tail)| matches(rest, tail)),
        None => path.ends_with(pattern),
    }
}

/// Another value of the same kind, so that the input is seldom just refused.
fn mutated(value: &str) -> String {
    let opposites = [("true", "false"), ("Allow", "Deny")];
    if let Some((_, other)) = opposites.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|it| it.0 == value) {
        return other.to_owned();
    }
    let Some(at) = value.rfind(|c: char| c.is_ascii_alphanumeric()) else { return format!("other{value}") };
    let other = match value.as_bytes()[at] {
        b'7' => '8',
        b'0'..=b'9' => '7',
        b'x' => 'y',
        _ => 'x',
    };
    format!("{}{other}{}", &value[..at], &value[at + 1..])
}

/// A side is compared with itself as it was. A plan has its own changes, which may dwarf a small one, so there it is
/// enough that the views show it.
fn report(sample: &Sample, text: String) -> Result<Report, Error> {
    let inputs = if sample.is_plan { Inputs::plan(text) } else { Inputs::pair(sample.text.clone(), text) };
    inputs.compare_with(&Options { views: sample.is_plan, ..Options::default() })
}

#[test]
fn a_changed_value_changes_the_report_or_is_known_not_to_bear_on_access() {
    let samples: Vec<_> = samples::on_disk().into_iter().chain(samples::generated(6)).collect();
    let (mut by_path, mut used) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::<&str>::new());
    for (index, sample) in samples.iter().enumerate().filter(|(_, sample)| sample.name != WITH_DEAD_CODE) {
        for Written { path, range } in values(&sample.text).into_iter().flatten() {
            let path = path.to_lowercase();
            match NO_BEARING.iter().find(|pattern| matches(pattern, &format!("^{path}"))) {
                Some(pattern) => used.extend([pattern]),
                None => by_path.entry(path).or_default().push((index, range)),
            }
        }
    }
    let unused: Vec<_> = NO_BEARING.iter().filter(|pattern| !used.contains(*pattern)).collect();
    assert!(unused.is_empty(), "nothing needs these on the list: {unused:?}");

    let (mut rng, mut baselines, mut unread) = (Rng::with_seed(0), BTreeMap::new(), Vec::new());
    let (mut answered, mut refused) = (0, 0);
    for (path, places) in &by_path {
        for (index, range) in rng.choose_multiple(places, scaled(1) as usize) {
            let sample = &samples[*index];
            let baseline = baselines.entry(index).or_insert_with(|| report(sample, sample.text.clone()));
            // A sensitive value is read, and then kept out of the report.
            let Some(baseline) = baseline.as_ref().ok().filter(|report| !report.sources.sensitive) else { continue };
            let (mut text, value) = (sample.text.clone(), &sample.text[range.clone()]);
            text.replace_range(range.clone(), &mutated(value));
            match report(sample, text) {
                Ok(report) if report == *baseline => unread.push(format!("{path} = {value}, in {}", sample.name)),
                Ok(_) => answered += 1,
                Err(_) => refused += 1,
            }
        }
    }
    println!("{} paths: {answered} mutations changed the report, {refused} were refused", by_path.len());
    assert!(unread.is_empty(), "these passed unread:\n{}", unread.join("\n"));
    assert!(answered > 200 && refused * 4 < answered);
}
