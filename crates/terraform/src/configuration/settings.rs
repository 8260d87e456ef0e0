//! Files that set a root's variables: `.tfvars`, its JSON form, and the `inputs` of Terragrunt.

use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::visit::{Visit, visit_expr};
use policy_diff_source::{Diagnostic, File, Node, Parsed, Span};

use super::source_map::SourceMap;
use super::syntax::{SourceFile, SourceKind, SyntaxTree, argument};

/// Among the settings of a Terragrunt file, it stands for all that is no input.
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

/// An input that Terragrunt works out is an unknown, which rests on its own text and on the rest of the file.
fn inputs_of(tree: &SyntaxTree, file: File) -> Parsed<SyntaxTree> {
    let inputs = argument(&tree.body, "inputs").and_then(|inputs| match inputs.as_func_call() {
        Some(call) if call.name.name.as_str() == "merge" => call.args.iter().last()?.as_object(),
        _ => inputs.as_object(),
    });
    let mut entries = Vec::new();
    for (key, value) in inputs.iter().flat_map(|inputs| inputs.iter()) {
        let name = match key {
            ObjectKey::Ident(name) => Some(name.as_str()),
            ObjectKey::Expression(name) => name.as_str().filter(|name| hcl_edit::Ident::try_new(*name).is_ok()),
        };
        entries.extend(name.map(|name| (name, value.expr())));
    }
    let whole = inputs.filter(|inputs| inputs.len() == entries.len()).map(|inputs| tree.span(inputs).range());
    let (start, end) = whole.map_or((0, 0), |range| (range.start, range.end));
    let rest = digest(&[file.text.get(..start).unwrap_or_default(), file.text.get(end..).unwrap_or_default()]);
    let mut source = SourceMap::default();
    source.push(&format!("{BESIDE_INPUTS} = \"{rest}\""), file.id.at(0));
    for (name, value) in entries {
        let (text, mut is_worked_out) = (tree.text_of(value), IsWorkedOut(false));
        is_worked_out.visit_expr(value);
        source.push(&format!("\n{name} = "), tree.span(value));
        let unknown = is_worked_out.0.then(|| format!("terragrunt(\"{}\")", digest(&[text, &rest])));
        source.push(unknown.as_deref().unwrap_or(text), tree.span(value));
    }
    source.text.push('\n');
    SyntaxTree::of_text(source).ok_or_else(|| Diagnostic::at(file.id.at(0), "Its inputs cannot be read as variables."))
}

fn digest(texts: &[&str]) -> String {
    format!("{:x}", Node::text(texts.concat(), Span::BUILT_IN).digest().0)
}

struct IsWorkedOut(bool);

impl Visit for IsWorkedOut {
    fn visit_expr(&mut self, expression: &Expression) {
        self.0 |= matches!(expression, Expression::Variable(_) | Expression::FuncCall(_));
        visit_expr(self, expression);
    }
}
