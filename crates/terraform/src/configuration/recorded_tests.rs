//! Each expression gives what `terraform console` gave, value and type, or else is unknown.

use policy_diff_source::{File, FileId, Span, json};

use super::evaluator::Evaluator;
use super::term::HclTerm;
use super::types::TermType;
use super::{Configuration, Variables};

const RECORDED: &str = include_str!("../../tests/recorded/expressions.jsonl");

/// The fewest expressions that must be decided, of those that Terraform accepts.
const FEWEST_DECIDED: usize = 389;

/// As the console's `type` function prints it, without spaces.
fn printed(of: &TermType) -> String {
    match of {
        TermType::Any => "dynamic".to_owned(),
        TermType::List(item) => format!("list({})", printed(item)),
        TermType::Set(item) => format!("set({})", printed(item)),
        TermType::Map(item) => format!("map({})", printed(item)),
        TermType::Tuple(items) => format!("tuple([{}])", items.iter().map(|of| printed(of) + ",").collect::<String>()),
        TermType::Object(fields) => {
            let fields = fields.iter().map(|(name, of)| format!("{name}:{},", printed(of)));
            format!("object({{{}}})", fields.collect::<String>())
        }
        other => other.to_string(),
    }
}

/// `None` if it is unknown, or refused.
fn value_of(source: &str) -> Option<HclTerm> {
    let configuration = Configuration::parse(File { id: FileId(0), text: source }, false).ok()?;
    let definitions = configuration.definitions().ok()?;
    Evaluator::new(&configuration, &definitions, &Variables::Defaults)
        .value_of("local.x", Span::BUILT_IN)
        .ok()
        .filter(HclTerm::is_known)
}

#[test]
fn an_expression_is_what_terraform_says_or_unknown() {
    let (mut decided, mut undecided, mut wrong) = (0, Vec::new(), Vec::new());
    for line in RECORDED.lines() {
        let case = json::parse_embedded(line, Span::BUILT_IN).unwrap();
        let (source, expected) = (case.text_at("source").unwrap(), case.text_at("json").zip(case.text_at("type")));
        let Some(value) = value_of(source) else {
            undecided.extend(expected.map(|_| source.to_owned()));
            continue;
        };
        let (text, of_type) = (value.encoded(value.span).to_text().unwrap(), value.of_type());
        let fits = |(json, of): (&str, &str)| {
            json == &*text && (of.replace(",)", ")") == printed(&of_type) || of_type.holds(&TermType::Unknown))
        };
        if expected.is_some_and(fits) {
            decided += 1;
        } else {
            wrong.push(format!("{source}gives {text} {}, not {expected:?}", printed(&of_type)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    println!("{decided} decided, and these not:\n{}", undecided.concat());
    assert!(decided >= FEWEST_DECIDED, "only {decided} are decided");
}
