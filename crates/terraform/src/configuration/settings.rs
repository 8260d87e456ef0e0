//! Files that set a root's variables: `.tfvars`, its JSON form, and the `inputs` of Terragrunt.

use policy_diff_source::{Diagnostic, File, Node, Parsed, Span};

use super::hcl::{Expression, ObjectEntry, Syntax, is_name};
use super::source_map::SourceMap;
use super::syntax::{SourceFile, SourceKind, SyntaxTree, argument};

/// A made-up setting that stands for everything in a Terragrunt file other than its inputs.
pub const BESIDE_INPUTS: &str = "terragrunt-beside-inputs";

/// The name of each variable that a file sets, and a text that changes with its value.
pub fn settings_in(file: File, path: &str) -> Parsed<Vec<(String, String)>> {
    Ok(written(&parse(file, path)?).into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
}

pub fn written(settings: &SyntaxTree) -> Vec<(&str, &str)> {
    settings.body.attributes().map(|own| (own.key.as_str(), settings.text_of(&own.value))).collect()
}

pub fn parse(file: File, path: &str) -> Parsed<SyntaxTree> {
    let tree =
        SyntaxTree::of_files(&[SourceFile { file, kind: SourceKind::Variables, is_json: path.ends_with(".json") }])?;
    if path.ends_with(".hcl") {
        return inputs_of(&tree, file);
    }
    if let Some(block) = tree.body.blocks().next() {
        return Err(Diagnostic::at(tree.span(block), "A file of variables may hold no block."));
    }
    Ok(tree)
}

/// An input that Terragrunt computes is an unknown, which depends on its own text and on the rest of the file.
fn inputs_of(tree: &SyntaxTree, file: File) -> Parsed<SyntaxTree> {
    let inputs = argument(&tree.body, "inputs").and_then(|own| own.as_call_of("merge").map_or(Some(own), <[_]>::last));
    let (all, mut entries) = (inputs.and_then(Expression::as_object), Vec::new());
    for ObjectEntry { key, value } in all.unwrap_or_default() {
        entries.extend(key.as_str().filter(|name| is_name(name)).map(|name| (name, value)));
    }
    let whole = inputs.filter(|_| all.is_some_and(|all| all.len() == entries.len())).map(|own| tree.span(own).range());
    let (start, end) = whole.map_or((0, 0), |range| (range.start, range.end));
    let rest = digest(&[file.text.get(..start).unwrap_or_default(), file.text.get(end..).unwrap_or_default()]);
    let mut source = SourceMap::default();
    source.push(&format!("{BESIDE_INPUTS} = \"{rest}\""), file.id.at(0));
    for (name, value) in entries {
        let (text, mut is_worked_out) = (tree.text_of(value), false);
        value.walk(&mut |own| is_worked_out |= matches!(own.syntax, Syntax::Variable(_) | Syntax::Call(_)));
        source.push(&format!("\n{name} = "), tree.span(value));
        let unknown = is_worked_out.then(|| format!("terragrunt(\"{}\")", digest(&[text, &rest])));
        source.push(unknown.as_deref().unwrap_or(text), tree.span(value));
    }
    source.text.push('\n');
    SyntaxTree::of_text(source).ok_or_else(|| Diagnostic::at(file.id.at(0), "Its inputs cannot be read as variables."))
}

fn digest(texts: &[&str]) -> String {
    format!("{:x}", Node::text(texts.concat(), Span::BUILT_IN).digest().0)
}
