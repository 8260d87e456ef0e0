//! The text that `terraform plan` and `tofu plan` print, whole or in pieces.

mod entries;
mod fragment;
mod header;
pub(super) mod line;
mod sides;

use policy_diff_report::Side;

use super::log::Log;
use super::subjects::unread_lines_part;
use super::{Action, Change, Gap, Plan, type_in};
use crate::fault::{Parsed, fault};
use crate::pair::{Claims, make_unique};
use crate::snapshot::POLICY;
use crate::{Part, Subject};
use entries::{Cursor, Entry, Shape, cut};
use fragment::Level;
use line::{Bracket, Content, Line, Sign};
use sides::Rebuilder;

const PARTIAL: &str = "The paste is not a whole plan, so the verdict covers only the pasted lines.";

struct Reader<'a> {
    cursor: Cursor<'a>,
    plan: Plan,
    log: Log,
    /// Entries outside any resource, since the last bracket that closed something unseen.
    loose: Vec<Entry>,
    loose_parts: Vec<Part>,
    refreshed: Claims,
    in_outputs: bool,
    /// The sum of what the summary lines count.
    counted: Option<usize>,
    says_no_changes: bool,
    is_refresh_only: bool,
    failure: Option<usize>,
    /// Some line could only have come from a plan.
    is_plan: bool,
}

/// `None` if the text shows no sign of being a plan.
pub fn read(text: &str, side: Side) -> Parsed<Option<Plan>> {
    let lines = line::split(text);
    let mut reader = Reader {
        cursor: Cursor::new(&lines),
        plan: Plan::new(if text.contains("OpenTofu") { "OpenTofu plan text" } else { "Terraform plan text" }, side),
        log: Log::new(side),
        loose: Vec::new(),
        loose_parts: Vec::new(),
        refreshed: Claims::default(),
        in_outputs: false,
        counted: None,
        says_no_changes: false,
        is_refresh_only: false,
        failure: None,
        is_plan: false,
    };
    while let Some(line) = reader.cursor.peek() {
        match header::header(line).or_else(|| header::opening(line)) {
            Some(change) => reader.resource(change, line)?,
            None => reader.outside_resource(line)?,
        }
    }
    reader.finish()
}

impl Reader<'_> {
    fn resource(&mut self, mut change: Change, first_line: &Line) -> Parsed<()> {
        self.close_loose();
        self.in_outputs = false;
        self.is_plan |= first_line.sign != Sign::None || first_line.comment().is_some();
        self.cursor.next += 1;
        let mut opening = header::opening(first_line).map(|_| first_line);
        while let Some(line) = self.cursor.peek().filter(|line| opening.is_none() && header::header(line).is_none()) {
            match (header::opening(line), line.content()) {
                (Some(opened), _) if opened.resource_type == change.resource_type => {
                    // A header can be left over from another instance, whose lines were cut.
                    if opened.action != change.action && opened.action != Action::Nothing {
                        change.action = opened.action;
                    }
                    change.is_data = opened.is_data;
                    opening = Some(line);
                }
                (None, Content::Comment | Content::Blank) => {
                    header::add_remark(&mut change, line.comment().unwrap_or_default())
                }
                (None, Content::Other) if header::is_relay_seam(line) => {}
                _ => break,
            }
            self.cursor.next += 1;
        }
        let is_empty = opening.is_some_and(|line| line.body().ends_with("{}"));
        let entries = match if is_empty { None } else { Some(self.cursor.group(Bracket::Curly, 1)?) } {
            Some((Shape::Group(_, entries), None)) => entries,
            Some(_) => {
                self.cursor.mark_unread(first_line.number);
                Vec::new()
            }
            None => Vec::new(),
        };
        // A policy's own keys stand here only if the lines that opened the policy are missing.
        let is_stray = |entry: &&Entry| entry.key.as_ref().is_some_and(|key| key.starts_with(char::is_uppercase));
        entries.iter().filter(is_stray).for_each(|entry| self.cursor.mark_unread(entry.line));
        self.add_change(change, &entries, first_line.at);
        Ok(())
    }

    fn add_change(&mut self, mut change: Change, entries: &[Entry], at: usize) {
        let sign = match change.action {
            Action::Create => Sign::Add,
            Action::Destroy => Sign::Remove,
            _ => Sign::Change,
        };
        let mut rebuilder = Rebuilder::new(self.plan.side, self.cursor.unread_line.take());
        change.attributes = rebuilder.both(Bracket::Curly, entries, sign, at);
        change.unread_line = rebuilder.unread_line;
        change.is_cut |= std::mem::take(&mut self.cursor.is_cut);
        change.respaced = std::mem::take(&mut self.cursor.respaced);
        // What follows a damaged data block may belong to a resource.
        change.is_data &= change.unread_line.is_none();
        self.plan.changes.push(change);
    }

    fn outside_resource(&mut self, line: &Line) -> Parsed<()> {
        match line.content() {
            Content::Other => self.prose(line),
            Content::Close { second, .. } => {
                self.cursor.next += 1;
                // The lines above gave the old value, and the new one is on this line.
                if let Some(term) = second {
                    self.cursor.second_shape(term, line, 1)?;
                    self.cursor.mark_unread(line.number);
                    self.is_plan = true;
                }
                self.close_loose();
            }
            content => {
                self.is_plan |= matches!(content, Content::Hidden(_));
                let Some(entry) = self.cursor.entry(content, 1)? else { return Ok(()) };
                // YAML's list items look like removals, but have no comma.
                let is_yaml = entry.sign == Sign::Remove && entry.key.is_none() && !line.body().ends_with([',', '{']);
                self.is_plan |= entry.has_change() && !is_yaml;
                if !(self.in_outputs && fragment::level(std::slice::from_ref(&entry)) == Level::Resource) {
                    self.loose.push(entry);
                }
            }
        }
        Ok(())
    }

    fn prose(&mut self, line: &Line) {
        self.cursor.next += 1;
        let body = line.body();
        if let Some(count) = header::summary(line) {
            self.counted = Some(count.saturating_add(self.counted.unwrap_or(0)));
        } else if header::is_outputs_title(line) {
            self.close_loose();
            (self.in_outputs, self.is_plan) = (true, true);
        } else if let Some((address, id)) = body.split_once(": Refreshing state... [id=") {
            self.add_refreshed(address, id.trim_end_matches(']'));
        } else if !self.log.accept(line) && looks_like_a_change(line) {
            self.cursor.mark_unread(line.number);
        }
        self.says_no_changes |= header::is_no_changes(line);
        self.is_refresh_only |= header::is_refresh_only_ending(line);
        if body.contains("but then encountered a problem") || body.starts_with("Planning failed") {
            self.plan.gap = Some(Gap::Failed);
        }
        if body.starts_with("Error: ") || body.starts_with("Planning failed") {
            self.failure.get_or_insert(line.at);
        }
    }

    /// The id of an inline policy or an attachment says which role it is on.
    fn add_refreshed(&mut self, address: &str, id: &str) {
        let owner_and_item = match type_in(address).as_str() {
            "aws_iam_role_policy" => id.split_once(':'),
            "aws_iam_role_policy_attachment" => id.split_once('/'),
            _ => None,
        };
        owner_and_item.into_iter().for_each(|(role, item)| self.refreshed.add("role", role.into(), item.into()));
    }

    fn close_loose(&mut self) {
        let mut entries = std::mem::take(&mut self.loose);
        let first = entries.iter().find(|entry| entry.has_change()).map(|entry| (entry.at, entry.line));
        let side = self.plan.side;
        match (first, fragment::level(&entries)) {
            (Some((at, line)), Level::Resource) => {
                let resource_type = fragment::resource_type(&entries).to_owned();
                entries.push(cut(&format!("above line {line}"), at));
                return self.add_change(Change { resource_type, is_cut: true, ..Change::default() }, &entries, at);
            }
            (Some((_, line)), level) => {
                let mut rebuilder = Rebuilder::new(side, None);
                let part = fragment::part(&entries, level, &mut rebuilder, side);
                rebuilder
                    .unread_line
                    .or(part.is_none().then_some(line))
                    .into_iter()
                    .for_each(|l| self.cursor.mark_unread(l));
                self.loose_parts.extend(part);
            }
            (None, _) => {}
        }
        self.loose_parts.extend(self.cursor.unread_line.take().map(|line| unread_lines_part(line, side)));
        (self.cursor.is_cut, self.cursor.respaced) = (false, Vec::new());
    }

    fn finish(mut self) -> Parsed<Option<Plan>> {
        self.close_loose();
        let (mut plan, mut parts, mut logged) = (self.plan, self.loose_parts, self.log.finish());
        // Beside resources in today's layout, `- aws_iam_policy.x` is a bullet in a warning.
        logged.retain(|change| change.action != Action::Destroy || plan.changes.is_empty());
        if !self.is_plan && !self.says_no_changes && self.counted.is_none() {
            if logged.is_empty() {
                return Ok(None);
            }
            (plan.form, plan.changes) = ("Terraform log", Vec::new());
        } else if let Some(at) =
            self.failure.filter(|_| plan.changes.is_empty() && parts.is_empty() && logged.is_empty())
        {
            return Err(fault(at, "This plan ended in an error, and shows no changes."));
        }
        let weight = |change: &Change| match change.action {
            _ if change.drift || change.address.is_empty() => 0,
            Action::Replace => 2,
            Action::Create | Action::Update | Action::Destroy => 1,
            Action::Nothing | Action::Read | Action::Forget => 0,
        };
        let shown: usize = plan.changes.iter().chain(&logged).map(weight).sum();
        let has_ending = self.counted.is_some() || self.says_no_changes || self.is_refresh_only;
        let is_truncated = self.counted.is_some_and(|counted| counted > shown);
        plan.gap = plan.gap.or(is_truncated.then_some(Gap::Truncated));
        let is_partial =
            !has_ending || is_truncated || !parts.is_empty() || plan.changes.iter().any(|change| change.is_cut);
        let has_policy_lines =
            !parts.is_empty() || !logged.is_empty() || plan.changes.iter().any(|c| !c.address.is_empty());
        if is_partial && !has_policy_lines && plan.changes.is_empty() {
            return Err(fault(0, "This is a piece of a plan that shows no resource and no changed line.")
                .suggest("Paste the whole plan, or the lines of the resource that changes."));
        }
        if is_partial && (self.is_plan || self.counted.is_some()) {
            plan.assumptions.push(PARTIAL.to_owned());
        }
        if self.failure.is_some() && logged.is_empty() {
            plan.notes.push("The run ended in an error, so the plan may not list every change.".to_owned());
        }
        // Only a whole refresh-only plan is sure to show the drift of the resource that a role mirrors.
        if self.is_refresh_only && !is_partial {
            plan.claims = self.refreshed;
        }
        plan.changes.extend(logged);
        if !parts.is_empty() {
            make_unique(parts.iter_mut().map(|part| &mut part.name));
            let id = POLICY.to_owned();
            plan.fragments.push(Subject { id, event: None, drift: false, one_sided: false, account: None, parts });
        }
        Ok(Some(plan))
    }
}

/// A line that is not understood, but has a diff's sign or arrow beside something that could be a value.
fn looks_like_a_change(line: &Line) -> bool {
    let body = line.body();
    let is_quoted_source = body.split_once(':').is_some_and(|(number, _)| number.parse::<usize>().is_ok());
    let has_sign = line.sign != Sign::None || [" + ", " - ", " ~ ", " -> "].iter().any(|sign| body.contains(sign));
    let has_value =
        body.contains(" = ") || body.contains("resource \"") || body.starts_with('"') || body.ends_with(['{', '[']);
    !is_quoted_source && has_sign && (has_value || body.ends_with("\","))
}

/// Plan text without a sign in it can pass for source, whose comments its markers would then be.
pub fn hides_lines(text: &str) -> bool {
    let is_marker =
        |line: &str| line.trim().starts_with("# (") && line.contains(" unchanged ") && line.contains(" hidden)");
    let first = text.lines().find(|line| !line.trim().is_empty()).map(line::split).unwrap_or_default();
    text.lines().any(is_marker) || first.iter().any(|line| header::header(line).is_some())
}

/// The text has one of the sentences that Terraform prints around a plan.
pub fn is_announced(text: &str) -> bool {
    ["Refreshing state...", "will perform the following actions", "changed outside of", "but now cty."]
        .iter()
        .any(|sentence| text.contains(sentence))
}
