//! The `policy-diff` command.

mod arguments;
mod failure;
mod folder;
mod git;
mod links;
mod rules;
mod source;
mod tree;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use clap::{CommandFactory, Parser};
use policy_diff::{Contents, Data, Folder, Report, Review, Side, TerminalOptions, is_printable, printable};

use crate::arguments::{Arguments, Command, Compare, Format};
use crate::failure::Failure;
use crate::git::Repository;
use crate::rules::Rules;
use crate::source::Source;

fn main() -> ExitCode {
    run(Arguments::parse()).unwrap_or_else(|failure| {
        let help = failure.suggestion.map(|help| format!("help: {}\n", printable(&help))).unwrap_or_default();
        // There is nowhere left to report a failure to write this.
        let _ = write!(io::stderr(), "error: {}\n{help}", printable(&failure.message));
        ExitCode::from(2)
    })
}

fn run(arguments: Arguments) -> Result<ExitCode, Failure> {
    let text = match arguments.command {
        None => return compare(&arguments.compare),
        Some(Command::Data) => policy_diff::NOTICES.join(&format!("\n{}\n\n", "-".repeat(80))),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "policy-diff", &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
        Some(Command::Normalize { file }) => {
            let source = Source::read(&file)?;
            inert_json(&policy_diff::normalize(source.text()?).map_err(|error| source.failure(error))?)
        }
    };
    print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn compare(arguments: &Compare) -> Result<ExitCode, Failure> {
    let rules = Rules::read(arguments)?;
    let report = match &arguments.git {
        Some(revisions) => of_revisions(revisions, arguments, &rules)?,
        None => of_sides(arguments, &rules)?,
    };
    let report = if arguments.asks_for_gate() { rules.gate.apply(report) } else { report };
    for line in report.gate.iter().flat_map(|gate| &gate.unmatched) {
        // A log that cannot be written changes no result.
        let _ = writeln!(io::stderr(), "warning: {}", line.warning());
    }
    let json = |text: serde_json::Result<String>| {
        text.map(|text| inert_json(&text)).map_err(|error| Failure::new(error.to_string()))
    };
    print(&match arguments.format {
        Format::Text => policy_diff::terminal(
            &report,
            TerminalOptions { colour: use_colour(arguments.color), unfold: arguments.all },
        ),
        Format::Markdown => policy_diff::markdown(&report),
        Format::Json => json(serde_json::to_string_pretty(&report))?,
        Format::Sarif => json(serde_json::to_string_pretty(&policy_diff::sarif(&report)))?,
    })?;
    let passed = report.gate.as_ref().map_or_else(|| rules.gate.check(&report).passed, |gate| gate.passed);
    Ok(ExitCode::from(u8::from(!passed)))
}

fn of_sides(arguments: &Compare, rules: &Rules) -> Result<Report, Failure> {
    let (before, after) = match &arguments.paths[..] {
        [_, _] if arguments.source.is_some() => return Err(Failure::new("With --source, give one plan.")),
        [before, after] => (Source::read(before)?, Some(Source::read(after)?)),
        [plan] => (Source::read(plan)?, None),
        _ => return Err(Failure::new("Give two sides to compare, or one plan or diff.")),
    };
    let source = arguments.source.as_deref().map(Source::read_folder).transpose()?;
    let review = Review::of(before.contents()).against(after.as_ref().map(Source::contents));
    let review = rules.add_to(review.source(source.as_ref().map(|tree| tree as &dyn Folder)));
    review.options(&arguments.options()).report(&Data::built_in()).map_err(|error| match (&after, error.side) {
        (None, Side::After) if source.is_some() => error.into(),
        (Some(after), Side::After) => after.failure(error),
        _ => before.failure(error),
    })
}

fn of_revisions(revisions: &str, arguments: &Compare, rules: &Rules) -> Result<Report, Failure> {
    let repository = Repository::find()?;
    let picks = arguments.paths.iter().map(|path| repository.pick(path)).collect::<Result<Vec<_>, _>>()?;
    let trees = repository.sides(revisions)?;
    let review = Review::of(Contents::Folder(&trees.before)).against(Contents::Folder(&trees.after));
    Ok(rules.add_to(review).only(&picks).options(&arguments.options()).report(&Data::built_in())?)
}

fn use_colour(choice: clap::ColorChoice) -> bool {
    match choice {
        clap::ColorChoice::Auto => AutoStream::choice(&io::stdout()) != ColorChoice::Never,
        choice => choice == clap::ColorChoice::Always,
    }
}

/// The same JSON, ending in a new line, without the controls that JSON allows in a string and a terminal obeys.
fn inert_json(json: &str) -> String {
    let mut inert = String::with_capacity(json.len() + 1);
    for character in json.trim_end().chars() {
        if character == '\n' || is_printable(character) {
            inert.push(character);
        } else {
            inert.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    inert + "\n"
}

/// A reader that stops early, as `head` does, leaves the exit status to the verdict.
fn print(text: &str) -> Result<(), Failure> {
    let mut output = AutoStream::always(io::stdout().lock());
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::new(format!("standard output: {error}"))),
        _ => Ok(()),
    }
}
