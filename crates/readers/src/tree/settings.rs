//! Values for code that is not in the tree. Only their names say whether an edit bears on access.

use policy_diff_report::PerSide;

use super::kinds::{Kind, extension_of, kind_of};
use super::signs::{code_in, has_word_of_access, holds_policy, may_be_template};

/// Terraform's variables, Terragrunt's inputs or CloudFormation's parameters.
pub fn is_of_settings(path: &str, texts: PerSide<&str>) -> bool {
    let gives_parameters = |text: &&str| {
        (text.contains("ParameterKey") && text.contains("ParameterValue"))
            || text.trim_start_matches(['\u{FEFF}', '{', '"', ' ', '\t', '\r', '\n']).starts_with("Parameters")
            || text.contains("parameter_overrides")
    };
    let is_of_other_tool = [".pkr", ".tflint", ".nomad", "docker-bake"].iter().any(|name| path.contains(name));
    kind_of(path) == Kind::Variables
        || (extension_of(path) == "hcl" && !is_of_other_tool)
        || (texts.iter().any(gives_parameters) && !texts.iter().any(|text| holds_policy(text) || may_be_template(text)))
}

pub fn differ_about_access(path: &str, texts: PerSide<&str>) -> bool {
    let parts = texts.map(|text| {
        let entries = match extension_of(path) {
            "hcl" => entries(text, 1),
            "tfvars" => entries(text, 0),
            _ => None,
        };
        let mut entries = entries.unwrap_or_else(|| vec![code_in(text).collect()]);
        entries.retain(|lines| lines.iter().any(|line| has_word_of_access(line)));
        // All lines count if the module's source is named for access, or if such an input uses a local.
        let takes_all = |line: &&str| line.contains("local.") || line.trim_start().starts_with("source");
        let lines = entries.concat();
        if lines.iter().any(takes_all) { code_in(text).collect() } else { lines }
    });
    parts.before != parts.after
}

/// The lines of each setting that is `level` brackets deep, each after its block's line. `None` if there is a heredoc.
fn entries(text: &str, level: usize) -> Option<Vec<Vec<&str>>> {
    let (mut entries, mut block, mut depth) = (Vec::<Vec<_>>::new(), "", 0_usize);
    for line in code_in(text) {
        if depth < level {
            block = line;
        }
        match entries.last_mut() {
            Some(entry) if depth > level => entry.push(line),
            _ => entries.push(vec![block, line]),
        }
        for bracket in line.split('"').step_by(2).flat_map(str::bytes) {
            depth = (depth + usize::from(b"([{".contains(&bracket))).saturating_sub(b")]}".contains(&bracket).into());
        }
    }
    (depth == 0 && !text.contains("<<")).then_some(entries)
}
