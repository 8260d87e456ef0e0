//! The text that `terraform plan` and `tofu plan` print, whole or in pieces.

mod entries;
pub mod fragment;
mod header;
mod ids;
mod sides;
mod wrapped;

use policy_diff_inventory::{Attached, Attachment, Gap, Resource, Role, Section};
use policy_diff_report::{PerSide, PolicyKind, Side};
use policy_diff_source::tally::count_lines;
use policy_diff_source::{Diagnostic, File, FileId, Origin, Parsed, Shape, Span, Unknown};

use super::change::{ChangeList, PlanAction, ResourceChange};
use super::line::{self, Bracket, LineContent, PlanLine, Sign};
use super::log::{Log, starts_error};
use entries::{Cursor, DiffEntry, Printed, cut};
use fragment::Depth;
use sides::Rebuilder;

const PARTIAL: &str = "The paste is not a whole plan, so the verdict covers only the pasted lines.";
const MASKED: &str = "The log masks accounts as ***. Two values that look alike under that are taken to be the same.";

struct TextReader<'a> {
    cursor: Cursor<'a>,
    plan: ChangeList,
    log: Log,
    /// Entries outside any resource, since the last bracket that closed something unseen.
    loose: Vec<DiffEntry>,
    fragment_count: usize,
    refreshed: Vec<ResourceChange>,
    in_outputs: bool,
    /// The sum of what the summary lines count.
    counted: Option<usize>,
    /// The latest summary. What follows it is another plan, perhaps of another account. The first plan has no place,
    /// so that two texts given as two sides are of one account, as two plans in JSON are.
    summary: Span,
    says_no_changes: bool,
    is_refresh_only: bool,
    failure: Option<Span>,
    /// Some line could only have come from a plan.
    is_plan: bool,
    /// Some line is neither a plan's nor a log's.
    has_prose: bool,
}

/// `None` if the text shows no sign of being a plan.
pub fn read(file: File) -> Parsed<Option<ChangeList>> {
    count_lines(file)?;
    let lines = wrapped::joined(line::split(file));
    let mut reader = TextReader {
        cursor: Cursor::new(&lines),
        plan: ChangeList::new(if file.text.contains("OpenTofu") {
            "OpenTofu plan text"
        } else {
            "Terraform plan text"
        }),
        log: Log::default(),
        loose: Vec::new(),
        fragment_count: 0,
        refreshed: Vec::new(),
        in_outputs: false,
        counted: None,
        summary: Span::BUILT_IN,
        says_no_changes: false,
        is_refresh_only: false,
        failure: None,
        is_plan: false,
        has_prose: false,
    };
    while let Some(line) = reader.cursor.peek() {
        match header::header(line).or_else(|| header::opening(line)) {
            Some(change) => reader.resource(change, line)?,
            None => reader.outside_resource(line)?,
        }
    }
    reader.finish(file)
}

impl TextReader<'_> {
    fn resource(&mut self, mut change: ResourceChange, first_line: &PlanLine) -> Parsed<()> {
        self.close_loose();
        self.in_outputs = false;
        self.is_plan |= first_line.sign != Sign::None || first_line.comment().is_some();
        self.cursor.next += 1;
        let mut opening = header::opening(first_line).map(|_| first_line);
        while let Some(line) = self.cursor.peek().filter(|line| opening.is_none() && header::header(line).is_none()) {
            match (header::opening(line), line.content()) {
                (Some(opened), _) if opened.type_name == change.type_name => {
                    // A header can be left over from another instance, whose lines were cut.
                    if opened.action != change.action && opened.action != PlanAction::Nothing {
                        change.action = opened.action;
                    }
                    change.is_data = opened.is_data;
                    opening = Some(line);
                }
                (None, LineContent::Comment | LineContent::Blank) => {
                    header::add_remark(&mut change, line.comment().unwrap_or_default())
                }
                (None, LineContent::Other) if header::is_relay_seam(line) => {}
                _ => break,
            }
            self.cursor.next += 1;
        }
        let is_empty = opening.is_some_and(|line| line.body().ends_with("{}"));
        let entries = match if is_empty { None } else { Some(self.cursor.group(Bracket::Curly, 1)?) } {
            Some((Printed::Group(_, entries), None)) => entries,
            Some(_) => {
                self.cursor.mark_unread(first_line.number);
                Vec::new()
            }
            None => Vec::new(),
        };
        // A policy's own keys stand here only if the lines that opened the policy are missing.
        let is_stray = |entry: &&DiffEntry| entry.key.as_ref().is_some_and(|key| key.starts_with(char::is_uppercase));
        entries.iter().filter(is_stray).for_each(|entry| self.cursor.mark_unread(entry.line));
        self.add_change(change, &entries, first_line.span);
        Ok(())
    }

    fn add_change(&mut self, mut change: ResourceChange, entries: &[DiffEntry], first: Span) {
        let sign = match change.action {
            PlanAction::Create => Sign::Add,
            PlanAction::Destroy => Sign::Remove,
            _ => Sign::Change,
        };
        let mut rebuilder = Rebuilder::new(self.cursor.unread_line.take());
        change.attributes = rebuilder.both(Bracket::Curly, entries, sign, first.to(self.cursor.last_span()));
        // Lines that were cut can put another resource's edits under this header.
        if change.action == PlanAction::Forget && change.attributes.before == change.attributes.after {
            change.attributes.after = None;
        }
        change.unread_line = rebuilder.unread_line;
        change.is_cut |= std::mem::take(&mut self.cursor.is_cut);
        change.respaced = std::mem::take(&mut self.cursor.respaced);
        change.provider = Some(Unknown::withheld(Origin::Elided, self.summary, "provider", Shape::Scalar));
        // What follows a damaged data block may belong to a resource.
        change.is_data &= change.unread_line.is_none();
        ids::add_hidden_attributes(&mut change);
        self.plan.changes.push(change);
    }

    fn outside_resource(&mut self, line: &PlanLine) -> Parsed<()> {
        match line.content() {
            LineContent::Other => self.prose(line),
            LineContent::Close { second, .. } => {
                self.cursor.next += 1;
                // The lines above gave the old value, and the new one is on this line.
                if let Some(term) = second {
                    self.cursor.second_value(term, line, 1)?;
                    self.cursor.mark_unread(line.number);
                    self.is_plan = true;
                }
                self.close_loose();
            }
            content => {
                self.is_plan |= content == LineContent::Hidden;
                let Some(entry) = self.cursor.entry(content, 1)? else { return Ok(()) };
                self.has_prose = true;
                // YAML's list items look like removals, but have no comma.
                let is_yaml = entry.sign == Sign::Remove && entry.key.is_none() && !line.body().ends_with([',', '{']);
                self.is_plan |= entry.has_change() && !is_yaml;
                if !(self.in_outputs && fragment::depth(std::slice::from_ref(&entry)) == Depth::Resource) {
                    self.loose.push(entry);
                }
            }
        }
        Ok(())
    }

    fn prose(&mut self, line: &PlanLine) {
        self.cursor.next += 1;
        let body = line.body();
        if let Some(count) = header::summary(line) {
            self.close_loose();
            (self.counted, self.summary) = (Some(count.saturating_add(self.counted.unwrap_or(0))), line.span);
        } else if header::is_outputs_title(line) {
            self.close_loose();
            (self.in_outputs, self.is_plan) = (true, true);
        } else if let Some(change) = ids::refreshed(body, line.span) {
            self.refreshed.push(change);
        } else if !self.log.accept(line) && !header::is_relay_seam(line) {
            self.has_prose = true;
            if looks_like_a_change(line) {
                self.cursor.mark_unread(line.number);
            }
        }
        self.says_no_changes |= header::is_no_changes(line);
        self.is_refresh_only |= header::is_refresh_only_ending(line);
        if body.contains("but then encountered a problem") || body.starts_with("Planning failed") {
            self.plan.gap = Some(Gap::Failed);
        }
        if body.starts_with("Error: ") || body.starts_with("Planning failed") {
            self.failure.get_or_insert(line.span);
        }
    }

    fn close_loose(&mut self) {
        let mut entries = std::mem::take(&mut self.loose);
        let first = entries.iter().find(|entry| entry.has_change()).map(|entry| (entry.span, entry.line));
        match (first, fragment::depth(&entries)) {
            (Some((span, _)), Depth::Resource) => {
                let type_name = fragment::type_name(&entries).to_owned();
                entries.push(cut("above", span));
                return self.add_change(
                    ResourceChange { type_name, is_cut: true, ..ResourceChange::default() },
                    &entries,
                    span,
                );
            }
            (Some((span, line)), depth) => self.add_fragment(&entries, depth, span, line),
            (None, _) => {}
        }
        if let Some(line) = self.cursor.unread_line.take() {
            self.fragments(self.cursor.last_span()).after.gaps.push(Gap::UnreadLine(line));
        }
        (self.cursor.is_cut, self.cursor.respaced) = (false, Vec::new());
    }

    fn add_fragment(&mut self, entries: &[DiffEntry], depth: Depth, span: Span, line: usize) {
        let mut rebuilder = Rebuilder::new(None);
        let documents = fragment::documents(entries, depth, &mut rebuilder);
        rebuilder
            .unread_line
            .or(documents.is_none().then_some(line))
            .into_iter()
            .for_each(|line| self.cursor.mark_unread(line));
        let Some(documents) = documents else { return };
        self.fragment_count += 1;
        let section = match self.fragment_count {
            1 => Section::Policy,
            count => Section::at(&format!("policy ({count})")),
        };
        let fragments = self.fragments(span);
        for (side, document) in Side::BOTH.into_iter().zip(documents) {
            let attach = |document| {
                Attachment::new(Role::Unstated, PolicyKind::Unstated, section.clone(), Attached::Inline(document))
            };
            fragments[side].attachments.extend(document.map(attach));
        }
        if let Depth::Element(key @ ("Action" | "Principal"), _) = depth {
            fragments
                .after
                .assumptions
                .push(format!("The line above line {line} is missing, so what follows is read as part of {key}."));
        }
    }

    fn fragments(&mut self, span: Span) -> &mut PerSide<Resource> {
        self.plan
            .fragments
            .get_or_insert_with(|| PerSide::from_fn(|_| Resource::of_documents(Section::Policy.name(), [], span)))
    }

    fn finish(mut self, file: File) -> Parsed<Option<ChangeList>> {
        self.close_loose();
        let is_log = self.log.is_terraforms || !self.has_prose;
        let (mut plan, mut logged) = (self.plan, self.log.finish());
        // Beside resources in today's layout, `- aws_iam_policy.x` is a bullet in a warning.
        logged.retain(|change| change.action != PlanAction::Destroy || plan.changes.is_empty());
        if !self.is_plan && !self.says_no_changes && self.counted.is_none() {
            if logged.is_empty() || !is_log {
                return Ok(None);
            }
            (plan.form, plan.changes) = ("Terraform log", Vec::new());
            plan.is_found = file.text.contains("When applying changes");
        }
        let has_lines = !plan.changes.is_empty() || plan.fragments.is_some() || !logged.is_empty();
        if let Some(span) = self.failure.filter(|_| !has_lines) {
            return Err(Diagnostic::at(span, "This plan ended in an error, and shows no changes."));
        }
        let weight = |change: &ResourceChange| match change.action {
            _ if change.drift || change.address.is_empty() => 0,
            PlanAction::Replace { .. } => 2,
            PlanAction::Create | PlanAction::Update | PlanAction::Destroy => 1,
            PlanAction::Nothing | PlanAction::Read | PlanAction::Forget => 0,
        };
        let shown: usize = plan.changes.iter().chain(&logged).map(weight).sum();
        let has_ending = self.counted.is_some() || self.says_no_changes || self.is_refresh_only;
        let is_truncated = self.counted.is_some_and(|counted| counted > shown);
        plan.gap = plan.gap.or(is_truncated.then_some(Gap::Truncated));
        let is_partial =
            !has_ending || is_truncated || plan.fragments.is_some() || plan.changes.iter().any(|change| change.is_cut);
        if is_partial && !has_lines {
            return Err(Diagnostic::at(
                file.id.at(0),
                "This is a piece of a plan that shows no resource and no changed line.",
            )
            .suggest("Paste the whole plan, or the lines of the resource that changes."));
        }
        plan.is_partial = is_partial;
        if is_partial && (self.is_plan || self.counted.is_some()) {
            plan.assumptions.push(PARTIAL.to_owned());
        }
        plan.assumptions.extend(file.text.contains(":***:").then(|| MASKED.to_owned()));
        if self.failure.is_some() && logged.is_empty() {
            plan.notes.push("The run ended in an error, so the plan may not list every change.".to_owned());
        }
        // Only a whole refresh-only plan is sure to show the drift of the resource that a role mirrors.
        if self.is_refresh_only && !is_partial {
            plan.changes.append(&mut self.refreshed);
        }
        plan.changes.extend(logged);
        Ok(Some(plan))
    }
}

/// A line that is not understood, but has a diff's sign or arrow beside something that could be a value.
fn looks_like_a_change(line: &PlanLine) -> bool {
    let body = line.body();
    let is_quoted_source = body.split_once(':').is_some_and(|(number, _)| number.parse::<usize>().is_ok());
    let has_sign = line.sign != Sign::None || [" + ", " - ", " ~ ", " -> "].iter().any(|sign| body.contains(sign));
    let has_value =
        body.contains(" = ") || body.contains("resource \"") || body.starts_with('"') || body.ends_with(['{', '[']);
    // Another tool's diff, or a line of the log that names no old and new value.
    let first_word = body.split(' ').next().unwrap_or_default();
    let is_foreign = (matches!(line.sign, Sign::Add | Sign::Change | Sign::Replace { .. }) && first_word.contains(':'))
        || body.contains("\"=>")
        || body.contains("\" => ")
        || body.contains("\"resource_changes\"")
        || (body.contains("cty.") && (body.contains("olic") || body.contains("Statement")));
    !is_quoted_source && (is_foreign || (has_sign && (has_value || body.ends_with("\","))))
}

/// Plan text without a sign in it can pass for source, whose comments its markers would then be.
pub fn hides_lines(text: &str) -> bool {
    let is_marker =
        |line: &str| line.trim().starts_with("# (") && line.contains(" unchanged ") && line.contains(" hidden)");
    let first = text.lines().find(|line| !line.trim().is_empty());
    let first = first.map(|text| line::split(File { id: FileId::BUILT_IN, text })).unwrap_or_default();
    text.lines().any(is_marker) || first.iter().any(|line| header::header(line).is_some())
}

/// The text has one of the sentences that Terraform prints around a plan.
pub fn is_announced(text: &str) -> bool {
    ["Refreshing state...", "will perform the following actions", "changed outside of", "but now cty."]
        .iter()
        .any(|sentence| text.contains(sentence))
}

/// The text has a provider's complaint about a value, which can pass for YAML.
pub fn has_complaint(text: &str) -> bool {
    text.contains(": was cty.") || text.contains(", but now cty.") || starts_error(text)
}
