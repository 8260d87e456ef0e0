//! One line of plan text, freed of colours and log prefixes, and what it says.

use std::borrow::Cow;

use policy_diff_report::{PerSide, Side};
use policy_diff_source::decoration::{lines, log_prefix_length, without_colours};
use policy_diff_source::json::{literal, unquote};
use policy_diff_source::{File, Span, Text, Value};

use super::change::PlanAction;

pub struct PlanLine<'a> {
    /// From 1.
    pub number: usize,
    /// From the body to the end of the line. Colour codes before the body make it start a little early.
    pub span: Span,
    pub sign: Sign,
    /// Where the body starts, after the sign. Moving the sign to the first column does not change it.
    pub column: usize,
    text: Cow<'a, str>,
    /// Where a log's prefix ends.
    margin: usize,
    start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    None,
    Add,
    Remove,
    Change,
    Replace { destroys_last: bool },
    Read,
    Forget,
}

const SIGNS: [(&str, Sign); 11] = [
    ("-/+", Sign::Replace { destroys_last: false }),
    ("+/-", Sign::Replace { destroys_last: true }),
    ("./+", Sign::Add),
    ("+/.", Sign::Add),
    ("<=", Sign::Read),
    ("!~", Sign::Change),
    ("+", Sign::Add),
    ("-", Sign::Remove),
    ("~", Sign::Change),
    ("!", Sign::Change),
    (". ", Sign::Forget),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Curly,
    Square,
    Json,
}

/// A value, or the start of one.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Scalar(Value),
    AfterApply,
    Sensitive,
    Open(Bracket),
    Heredoc,
}

/// What follows the sign on a line inside a resource.
#[derive(Debug, PartialEq)]
pub enum LineContent {
    /// `key = first -> second`, where all but `first` may be missing.
    Entry {
        key: Option<Text>,
        is_block: bool,
        first: Term,
        second: Option<Term>,
    },
    /// `] -> second`.
    Close {
        bracket: Bracket,
        second: Option<Term>,
    },
    /// `# (2 unchanged elements hidden)`.
    Hidden,
    /// Dots that someone put in place of lines.
    Ellipsis,
    Comment,
    Blank,
    Other,
}

pub fn split(file: File<'_>) -> Vec<PlanLine<'_>> {
    let label = relay_label(file.text);
    lines(file.text).zip(1..).map(|((at, line), number)| PlanLine::new(line, file.id.at(at), number, &label)).collect()
}

/// The label that a tool such as Docker Compose puts before every line, taken from the plan's first sentence.
fn relay_label(text: &str) -> String {
    let Some(end) = text.find(" will perform the following actions") else { return String::new() };
    let start = text[..end].rfind(['\n', '\r']).map_or(0, |line_end| line_end + 1);
    let line = without_colours(&text[start..end], false);
    let label = ["Terraform", "OpenTofu"].iter().find_map(|tool| without_log_prefix(&line).strip_suffix(tool));
    label.filter(|label| !label.trim().is_empty()).unwrap_or_default().to_owned()
}

fn without_log_prefix(line: &str) -> &str {
    let unmarked = line.trim_start_matches('\u{FEFF}');
    &unmarked[log_prefix_length(unmarked)..]
}

impl<'a> PlanLine<'a> {
    fn new(raw: &'a str, at: Span, number: usize, label: &str) -> Self {
        let text = without_colours(raw, false);
        let labelled = without_log_prefix(&text);
        let logged = if labelled == label.trim_end() { "" } else { labelled.strip_prefix(label).unwrap_or(labelled) };
        // A Markdown quote, or the bar beside a diagnostic.
        let line = logged.trim_start_matches(['>', '│']);
        let signed = line.trim_start();
        let is_negative_number =
            signed.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let sign = SIGNS.iter().find(|(mark, _)| signed.starts_with(mark) && !is_negative_number);
        let (mark, sign) = sign.copied().unwrap_or(("", Sign::None));
        let start = text.len() - signed[mark.len()..].trim_start().len();
        let column = start - (text.len() - line.len());
        let span = at.file.span(at.start() + raw.floor_char_boundary(start)..at.start() + raw.len());
        Self { number, span, sign, column, margin: text.len() - logged.len(), text, start }
    }

    pub fn body(&self) -> &str {
        self.text[self.start..].trim_end()
    }

    /// With its indentation, its sign and any bar before it.
    pub fn whole(&self) -> &str {
        &self.text[self.margin..]
    }

    pub fn rewrite(&mut self, body: String) {
        (self.text, self.margin, self.start, self.sign) = (Cow::Owned(body), 0, 0, Sign::None);
    }

    /// The words of a comment line. Some relays double the `#`, or wrap the line in `Change`.
    pub fn comment(&self) -> Option<&str> {
        let body = self.body().trim_matches(['@', ' ']);
        body.starts_with('#').then(|| body.trim_start_matches(['#', ' ']))
    }

    pub fn content(&self) -> LineContent {
        let body = self.body();
        if let Some(comment) = self.comment() {
            let is_marker = comment.starts_with('(') && comment.ends_with(" hidden)");
            return if is_marker { LineContent::Hidden } else { LineContent::Comment };
        }
        if body.is_empty() && self.sign == Sign::None {
            return LineContent::Blank;
        }
        let dots = body.trim_matches(['[', ']', '(', ')', '<', '>', ',', ' ']);
        if matches!(dots, "..." | "…" | "...." | "snip" | "truncated") {
            return LineContent::Ellipsis;
        }
        closing(body).or_else(|| entry(body)).unwrap_or(LineContent::Other)
    }
}

impl Sign {
    /// Whether the entry with this sign exists on this side.
    pub fn is_on(self, side: Side) -> bool {
        self != PerSide::new(Self::Add, Self::Remove)[side]
    }

    pub fn action(self) -> Option<PlanAction> {
        Some(match self {
            Self::None => return None,
            Self::Add => PlanAction::Create,
            Self::Remove => PlanAction::Destroy,
            Self::Change => PlanAction::Update,
            Self::Replace { destroys_last } => PlanAction::Replace { destroys_last },
            Self::Read => PlanAction::Read,
            Self::Forget => PlanAction::Forget,
        })
    }
}

fn closing(body: &str) -> Option<LineContent> {
    let bracket = match body.bytes().next()? {
        b'}' => Bracket::Curly,
        b']' => Bracket::Square,
        b')' => Bracket::Json,
        _ => return None,
    };
    Some(LineContent::Close { bracket, second: ending(&body[1..])? })
}

fn entry(body: &str) -> Option<LineContent> {
    let (key, rest) = if body.starts_with('"') {
        let (key, length) = unquote(body)?;
        (key, &body[length..])
    } else {
        let word = body.find(|c: char| c.is_whitespace() || "=({[".contains(c)).unwrap_or(body.len());
        // Terraform 0.13 quotes no key, and the tag in `aws:ResourceTag/Cost Center` may hold spaces.
        let is_condition_key = body[..word].trim_end_matches(':').contains(':');
        let spaced = body.split_once(" = ").map(|(key, _)| key.trim_end()).filter(|key| !key.contains('"'));
        let length = spaced.filter(|_| is_condition_key).map_or(word, str::len);
        (Cow::Borrowed(&body[..length]), &body[length..])
    };
    let rest = rest.trim_start();
    let is_name = !key.is_empty() && key.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'_');
    let (key, is_block, rest) = match rest.strip_prefix('=') {
        Some(value) if !key.is_empty() => (Some(key.into()), false, value.trim_start()),
        _ if is_name && (rest.starts_with('{') || rest.starts_with("(known")) => (Some(key.into()), true, rest),
        _ => (None, false, body),
    };
    let (first, rest) = term(rest)?;
    let second = ending(rest)?;
    let is_open = matches!(first, Term::Open(_) | Term::Heredoc);
    (!is_open || second.is_none()).then_some(LineContent::Entry { key, is_block, first, second })
}

/// What may follow a value: an arrow and the new value, a comma, a comment. `None` for anything else.
pub fn ending(rest: &str) -> Option<Option<Term>> {
    let (second, rest) = match rest.trim_start().strip_prefix("->") {
        Some(rest) => term(rest.trim_start()).map(|(term, rest)| (Some(term), rest))?,
        None => (None, rest),
    };
    let rest = rest.trim_start_matches([' ', '\t', '\u{A0}', ',']);
    (rest.is_empty() || rest.starts_with('#')).then_some(second)
}

fn term(text: &str) -> Option<(Term, &str)> {
    if text.starts_with('"') {
        let (content, length) = unquote(text)?;
        return Some((Term::Scalar(Value::Text(content.into())), &text[length..]));
    }
    let fixed = [
        ("jsonencode({})", Term::Scalar(Value::Object([].into()))),
        ("jsonencode([])", Term::Scalar(Value::List([].into()))),
        ("jsonencode(", Term::Open(Bracket::Json)),
        ("{}", Term::Scalar(Value::Object([].into()))),
        ("[]", Term::Scalar(Value::List([].into()))),
        ("{", Term::Open(Bracket::Curly)),
        ("[", Term::Open(Bracket::Square)),
        ("<<-EOT", Term::Heredoc),
        ("<<~EOT", Term::Heredoc),
        ("<<EOT", Term::Heredoc),
    ];
    if let Some(found) = fixed.into_iter().find_map(|(start, term)| Some((term, text.strip_prefix(start)?))) {
        return Some(found);
    }
    if let Some((words, rest)) = text.strip_prefix('(').and_then(|text| text.split_once(')')) {
        let is_withheld = ["sensitive", "write-only", "ephemeral"].iter().any(|word| words.starts_with(word));
        let term =
            if words == "known after apply" { Term::AfterApply } else { is_withheld.then_some(Term::Sensitive)? };
        return Some((term, rest));
    }
    let length = text.find([' ', ',']).unwrap_or(text.len());
    Some((Term::Scalar(literal(&text[..length])?), &text[length..]))
}
