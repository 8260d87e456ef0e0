//! The `policy-diff` command.

mod arguments;
mod failure;
mod folder;
mod git;
mod job;
mod links;
mod output;
mod progress;
mod rules;
mod source;
mod tree;

use std::fs;
use std::io::{self, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use clap::{CommandFactory, Parser};
use policy_diff::{Report, TerminalOptions, printable};

use crate::arguments::{Arguments, Command, Compare, Format};
use crate::failure::Failure;
use crate::job::Job;
use crate::output::{print, print_json, print_json_text};
use crate::progress::{ProgressLine, Stage};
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
    match arguments.command {
        None => return compare(&arguments.compare),
        Some(Command::Data) => print(&policy_diff::NOTICES.join(&format!("\n{}\n\n", "-".repeat(80))))?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "policy-diff", &mut script);
            print(&String::from_utf8_lossy(&script))?;
        }
        Some(Command::Normalize { file }) => {
            let source = Source::read(&file)?;
            print_json_text(&policy_diff::normalize(source.text()?).map_err(|error| source.failure(error))?)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn compare(arguments: &Compare) -> Result<ExitCode, Failure> {
    let rules = Rules::read(arguments)?;
    let job = Job { arguments, rules: &rules, progress: ProgressLine::on_terminal() };
    let report = job.report()?;
    let report = if arguments.asks_for_gate() { rules.gate.apply(report) } else { report };
    for line in report.gate.iter().flat_map(|gate| &gate.unmatched) {
        // A log that cannot be written changes no result.
        let _ = writeln!(io::stderr(), "warning: {}", line.warning());
    }
    write(&report, arguments)?;
    let passed = report.gate.as_ref().map_or_else(|| rules.gate.check(&report).passed, |gate| gate.passed);
    Ok(ExitCode::from(u8::from(!passed)))
}

fn write(report: &Report, arguments: &Compare) -> Result<(), Failure> {
    let progress = ProgressLine::on_terminal();
    // A terminal shows the report itself, and a pipe may lead to a pager that the line would overwrite.
    if fs::metadata("/dev/stdout").is_ok_and(|output| output.is_file()) {
        progress.show(Stage::Writing);
    }
    match arguments.format {
        Format::Text => {
            let options = TerminalOptions { colour: use_colour(arguments.color), unfold: arguments.all };
            print(&policy_diff::terminal(report, options))
        }
        Format::Markdown => print(&policy_diff::markdown(report)),
        Format::Json if arguments.compact => print_json(report),
        Format::Json => print_json(&report.as_whole()),
        Format::Sarif => print_json(&policy_diff::sarif(report)),
    }
}

fn use_colour(choice: clap::ColorChoice) -> bool {
    match choice {
        clap::ColorChoice::Auto => AutoStream::choice(&io::stdout()) != ColorChoice::Never,
        choice => choice == clap::ColorChoice::Always,
    }
}
