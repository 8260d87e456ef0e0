//! Signs that an unparsed text is about access.

use policy_diff_report::PerSide;
use policy_diff_source::decoration;
use rustc_hash::FxHashMap;

/// The services whose `name:*` is an action. After most other words, that is a script or a tag.
pub const SERVICES: &str = "s3 iam sts ec2 kms sqs sns ssm ecr ecs eks rds logs lambda dynamodb secretsmanager";

/// The verbs that start the actions of any service. They rule out the likes of `gpu:NoSchedule`.
const VERBS: &str = "Accept Access Add Admin Apply Assign Associate Assume Attach Authorize Batch Cancel Change Check \
                     Client Complete Connect Copy Create Decrypt Delete Deregister Describe Detach Detect Disable \
                     Disassociate Download Enable Encrypt Execute Export Filter Generate Get Grant Import Invoke Issue \
                     List Lookup Manage Modify Open Pass Post Publish Put Query Read Receive Register Remove Request \
                     Reset Restore Retrieve Revoke Run Scan Search Select Send Set Sign Start Stop Submit Subscribe Tag \
                     Terminate Untag Update Upload Use Validate Verify View Write";

/// Parts of a name that says who may do what.
const WORDS: &str = "iam role polic principal permission boundary trust assume grant admin action access account arn \
                     allow deny public acl user group oidc member";

/// A longer file is not compared line by line, since each line takes many times its length in memory.
pub const MOST_BYTES_COMPARED: usize = 16 << 20;

pub fn are_too_long(texts: PerSide<&str>) -> bool {
    texts.iter().any(|text| text.len() > MOST_BYTES_COMPARED)
}

fn has_all(text: &str, words: &[&str]) -> bool {
    words.iter().all(|word| text.contains(word))
}

pub fn holds_policy(text: &str) -> bool {
    text.contains("2012-10-17")
        || text.contains("AWS::IAM::")
        || has_all(text, &["Statement", "Effect"])
        || has_all(text, &["\"Statement\"", "Action"])
        || (has_all(text, &["Effect", "Action"]) && (text.contains("Allow") || text.contains("Deny")))
}

pub fn may_be_template(text: &str) -> bool {
    text.contains("AWSTemplateFormatVersion")
        || (text.contains("Resources")
            && text.contains("Type")
            && (text.contains("AWS::") || text.contains("Custom::")))
}

/// Whether the text names a managed policy or an action.
pub fn names_grant(text: &str) -> bool {
    let is_action = |word: &str| {
        word.split_once(':').is_some_and(|(service, name)| {
            let is_service = service.len() > 1 && service.starts_with(|c: char| c.is_ascii_lowercase());
            let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_ascii_uppercase() || c == '*');
            let is_verb = is_service
                && goes_on(name)
                && VERBS.split(' ').any(|verb| name.strip_prefix(verb).is_some_and(goes_on))
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '*');
            let is_known = SERVICES.split(' ').any(|known| known == service);
            is_verb || (is_known && goes_on(name))
        })
    };
    has_all(text, &[":iam::", ":policy/"]) || text.split(ends_word).any(is_action)
}

pub fn ends_word(character: char) -> bool {
    character.is_whitespace() || "\"',=[]".contains(character)
}

/// A looser test for a file of settings, where only the names say what the values do.
pub fn has_word_of_access(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let starts_word = |at: usize| {
        let bytes = text.as_bytes();
        at == 0 || !bytes[at - 1].is_ascii_alphabetic() || bytes[at].is_ascii_uppercase()
    };
    names_grant(text) || WORDS.split(' ').any(|word| lower.match_indices(word).any(|(at, _)| starts_word(at)))
}

/// CDK's and Pulumi's names for IAM, and policies written out.
pub fn defines_access(code: &str) -> bool {
    let names =
        ["PolicyStatement", "PolicyDocument", "ManagedPolicy", "iam.Role", "iam.NewRole", "Principal(", ".grant"];
    holds_policy(code) || names.iter().any(|name| code.contains(name))
}

/// The lines of each side that the other lacks, trimmed, with their offsets. Comments are left out. Of texts that
/// are too long, all counts as one edited line.
pub fn edited_lines(texts: PerSide<&str>) -> PerSide<Vec<(usize, &str)>> {
    if are_too_long(texts) {
        return texts.map(|text| vec![(0, text)]);
    }
    PerSide::from_fn(|side| {
        let mut others: FxHashMap<&str, usize> = FxHashMap::default();
        texts[side.other()].lines().for_each(|line| *others.entry(line.trim()).or_default() += 1);
        let mut edited = Vec::new();
        for (at, whole) in decoration::lines(texts[side]) {
            let line = whole.trim();
            match others.get_mut(line) {
                Some(count @ 1..) => *count -= 1,
                _ if is_remark(line) => {}
                _ => edited.push((at + whole.len() - whole.trim_start().len(), line)),
            }
        }
        edited
    })
}

pub fn is_remark(line: &str) -> bool {
    line.is_empty() || line.starts_with('#') || line.starts_with("//")
}

/// The lines that are neither blank nor comments.
pub fn code_in(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_end).filter(|line| !is_remark(line.trim_start()))
}
