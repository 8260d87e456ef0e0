//! The signs by which a text that no reader has parsed is known to speak of access.

use policy_diff_inventory::Argument;
use policy_diff_report::PerSide;
use policy_diff_source::{File, Node, decoration};
use rustc_hash::FxHashMap;

const MOST_LINES_SHOWN: usize = 20;
const LONGEST_LINE_SHOWN: usize = 200;

/// Services whose `name:*` is an action. That of most words is a script or a tag.
const SERVICES: &str = "s3 iam sts ec2 kms sqs sns ssm ecr ecs eks rds logs lambda dynamodb secretsmanager";

/// Parts of a name that says who may do what.
const WORDS: &str = "iam role polic principal permission boundary trust assume grant admin action access account arn \
                     allow deny public acl user group oidc member";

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

/// It names a managed policy or an action.
pub fn names_grant(text: &str) -> bool {
    let is_action = |word: &str| {
        word.split_once(':').is_some_and(|(service, name)| {
            let is_service = service.len() > 1 && service.starts_with(|c: char| c.is_ascii_lowercase());
            let is_verb = name.starts_with(|c: char| c.is_ascii_uppercase())
                && name.contains(|c: char| c.is_ascii_lowercase())
                && name[1..].contains(|c: char| c.is_ascii_uppercase() || c == '*')
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '*');
            let is_known = SERVICES.split(' ').any(|known| known == service);
            let starts_well = name.starts_with(|c: char| c.is_ascii_uppercase() || c == '*');
            (is_service && is_verb) || (is_known && starts_well)
        })
    };
    has_all(text, &[":iam::", ":policy/"])
        || text.split(|c: char| c.is_whitespace() || "\"',=[]".contains(c)).any(is_action)
}

/// For a file of settings, whose names are all that says what its values do.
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

/// The lines of each side that the other lacks, trimmed, with their offsets. Comments are left out.
pub fn edited_lines(texts: PerSide<&str>) -> PerSide<Vec<(usize, &str)>> {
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

/// Only what is plainly IAM is quoted, since nothing says which of the other values are secret.
pub fn edited_lines_about_access(files: PerSide<Option<File>>) -> PerSide<Vec<Argument>> {
    let is_plain = |line: &str| {
        line.len() <= LONGEST_LINE_SHOWN
            && (names_grant(line)
                || ["arn:aws", "Effect", "Action", "Principal"].iter().any(|word| line.contains(word)))
    };
    edited_lines(files.map(|file| file.map_or("", |file| file.text))).zip(files).map(|(lines, file)| {
        let argument = |(at, line): (usize, &str)| {
            let value = Node::text(line, file?.id.span(at..at + line.len()));
            Some(Argument { path: "line".into(), value, is_sensitive: false })
        };
        lines.into_iter().filter(|(_, line)| is_plain(line)).take(MOST_LINES_SHOWN).filter_map(argument).collect()
    })
}
