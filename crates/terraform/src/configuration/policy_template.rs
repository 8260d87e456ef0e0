//! A policy's template on its own, with each name in it an input.

use policy_diff_inventory::Document;
use policy_diff_source::{File, Parsed};

use super::evaluator::Evaluator;
use super::hcl::Element;
use super::source_map::SourceMap;
use super::templates::ParsedTemplate;
use super::{Configuration, Variables, reader};

/// `None` unless the text has a `${ }` or a `%{ }` that is Terraform's and not IAM's.
pub fn read_policy_template(file: File) -> Parsed<Option<Document>> {
    let is_marker = |element: &Element| !element.is_literal();
    // Parsing a template takes longer than comparing two policies, many of which have IAM's variables.
    let openings = |sign| file.text.match_indices(sign).filter_map(|(at, _)| file.text[at + 1..].strip_prefix('{'));
    let may_have_marker = openings('%').next().is_some() || !openings('$').all(is_iam_variable);
    let parsed = may_have_marker.then(|| with_iam_variables_escaped(file));
    let Some(parsed) = parsed.and_then(ParsedTemplate::parse).filter(|own| own.template.iter().any(is_marker)) else {
        return Ok(None);
    };
    let nothing = Configuration::parse(File { text: "", ..file }, false)?;
    let definitions = nothing.definitions()?;
    let mut evaluator = Evaluator::new(&nothing, &definitions, &Variables::Defaults);
    let policy = evaluator.render_alone(&parsed, file.whole())?;
    reader::document(evaluator, policy)
}

/// Terraform would reject IAM's variables, but other tools that fill in `${name}` pass them on.
fn with_iam_variables_escaped(file: File) -> SourceMap {
    let (mut source, mut done) = (SourceMap::default(), 0);
    for (at, _) in file.text.match_indices("${") {
        if is_iam_variable(&file.text[at + 2..]) && !file.text[..at].ends_with('$') {
            source.push(&file.text[done..=at], file.id.span(done..at + 1));
            done = at;
        }
    }
    source.push(&file.text[done..], file.id.span(done..file.text.len()));
    source
}

/// `rest` is the text that follows a `${`.
fn is_iam_variable(rest: &str) -> bool {
    let after_name = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_./".contains(c));
    after_name.starts_with(':') || ["*}", "?}", "$}"].iter().any(|sign| rest.starts_with(sign))
}
