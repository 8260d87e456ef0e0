//! The command line.

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use policy_diff::{FailOn, Options, Severity, Threshold};

const USAGE: &str = "policy-diff [OPTIONS] <BEFORE> [AFTER]
       policy-diff [OPTIONS] --git <REVISIONS> [PATH]...
       policy-diff [OPTIONS] --source <FOLDER> <PLAN>
       policy-diff <COMMAND>";

const EXIT_STATUS: &str = "Exit status: 0 for no real change, 1 for any other verdict (see --fail-on), 2 for an error.";

/// Shows what really changed in an AWS IAM policy, and proves whether access grew or shrank.
///
/// Reads policy JSON, Terraform plans (text or JSON), state and source, CloudFormation templates,
/// AWS CLI output, unified diffs and cdk diff, and recognises each by its content. In folders and revisions, it
/// finds the root modules, templates and policy files that a change bears on.
#[derive(Parser)]
#[command(name = "policy-diff", version, after_help = EXIT_STATUS)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
#[command(disable_help_subcommand = true, override_usage = USAGE)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub compare: Compare,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print a policy in its normal form
    Normalize {
        /// A policy; - is standard input
        file: PathBuf,
    },
    /// Print the dates, sources and licences of the built-in data
    Data,
    /// Print a script that completes this command in a shell
    Completions { shell: Shell },
}

#[derive(Args)]
pub struct Compare {
    /// The old side and the new, each a file or a folder, or one plan or diff; - is standard input and /dev/null is
    /// "no policy". With --git, the root modules and templates to compare
    #[arg(value_name = "PATH", required_unless_present = "git")]
    pub paths: Vec<PathBuf>,
    /// Compare revisions of this repository: main (against the working tree), A..B or A...B
    #[arg(long, value_name = "REVISIONS")]
    pub git: Option<String>,
    /// The Terraform configuration that the plan was made from, to settle what is "known after apply"
    #[arg(long, value_name = "FOLDER", conflicts_with = "git")]
    pub source: Option<PathBuf>,
    /// How to write the report; markdown is a pull-request comment, and sarif is for code scanning
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// In the JSON report, leave a repeated part's statements and actions to the first such part
    #[arg(long)]
    pub compact: bool,
    /// What makes the exit status 1; leaves drift out
    #[arg(long, value_enum, value_name = "WHAT")]
    pub fail_on: Option<Gate>,
    /// Let changes made outside Terraform count towards --fail-on
    #[arg(long, requires = "fail_on")]
    pub include_drift: bool,
    /// Do not fail on a change that could not be seen or settled
    #[arg(long, requires = "fail_on")]
    pub allow_unknown: bool,
    /// A policy: no one may newly gain a request that its statements match; may be repeated
    #[arg(long, value_name = "FILE")]
    pub forbid: Vec<PathBuf>,
    /// Reviewed changes that do not fail, as lines of "FINGERPRINT reason"
    #[arg(long, value_name = "FILE")]
    pub accept: Option<PathBuf>,
    /// The 12-digit account that owns the resource
    #[arg(long, value_name = "ID", value_parser = account)]
    pub account: Option<String>,
    /// The ARN that a unique id (AIDA…, AROA…) or canonical user id stands for; may be repeated
    #[arg(long = "principal", value_name = "ID=ARN", value_parser = principal)]
    pub principals: Vec<(String, String)>,
    /// Unfold long lists in the text report; add unchanged statements to the JSON report
    #[arg(long)]
    pub all: bool,
    /// When to colour the text report
    #[arg(long, value_name = "WHEN", alias = "colour", default_value_t = ColorChoice::Auto)]
    pub color: ColorChoice,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Markdown,
    Json,
    Sarif,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Gate {
    /// Anything but a proof of no change
    Change,
    /// Anything but a proof that nothing gains access
    MoreAccess,
    /// A Critical finding, or a change that could hide one
    Critical,
    /// The same, from High
    High,
    /// The same, from Medium
    Medium,
    /// Nothing; an error is still 2
    Never,
}

impl Compare {
    pub fn options(&self) -> Options {
        Options {
            account: self.account.clone(),
            principals: self.principals.iter().cloned().collect(),
            views: self.all && self.format == Format::Json,
        }
    }

    /// Whether the report should end with what the gate makes of it.
    pub fn asks_for_gate(&self) -> bool {
        self.accept.is_some() || self.fail_on.is_some() || !self.forbid.is_empty()
    }
}

impl From<Gate> for Threshold {
    fn from(gate: Gate) -> Self {
        match gate {
            Gate::Change => FailOn::Change.into(),
            Gate::MoreAccess => FailOn::MoreAccess.into(),
            Gate::Critical => Severity::Critical.into(),
            Gate::High => Severity::High.into(),
            Gate::Medium => Severity::Medium.into(),
            Gate::Never => FailOn::Never.into(),
        }
    }
}

fn account(text: &str) -> Result<String, &'static str> {
    policy_diff::account_id(text).ok_or("an account id is 12 digits")
}

fn principal(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((id, arn)) if !id.is_empty() && !id.starts_with("arn:") && arn.starts_with("arn:") => {
            Ok((id.into(), arn.into()))
        }
        _ => Err("write it as AROAEXAMPLE=arn:aws:iam::111122223333:role/name"),
    }
}
