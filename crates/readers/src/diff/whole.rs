//! The files that a diff holds whole, and its whole Terraform blocks. Their two sides are read as any two inputs are.

use policy_diff_inventory::{Survey, Unit};
use policy_diff_report::{PerSide, Side};
use policy_diff_source::File;
use policy_diff_source::files::folder_of;

use super::{Hunk, Line, Patch};
use crate::tree::kinds::{Kind, kind_of};
use crate::tree::signs::is_remark;

/// A rebuilt side is padded to the diff's length up to its last line, so the total needs a limit.
const MOST_BYTES_REBUILT: usize = 1 << 28;
const OF_A_MODULE: &str =
    "The diff shows only part of a Terraform module. What refers to these blocks from elsewhere is not seen.";
/// The usual numbers of context lines, above eight.
const CONTEXTS: [usize; 10] = [10, 15, 20, 25, 30, 40, 50, 100, 200, 500];

/// Returns the patches that are left to read.
pub fn add_units(file: File, mut patches: Vec<Patch>, survey: &mut Survey) -> Vec<Patch> {
    let (mut budget, is_alone) = (MOST_BYTES_REBUILT / file.text.len().max(1), patches.len() == 1);
    let is_source = |patch: &Patch| patch.path.ends_with(".tf") || patch.path.ends_with(".tofu");
    // A module's files refer to each other, and a diff lists them side by side.
    for group in patches.chunk_by_mut(|a, b| is_source(a) && is_source(b) && folder_of(&a.path) == folder_of(&b.path)) {
        let (mut lines, mut taken, mut names) = (Vec::new(), Vec::new(), Vec::new());
        for patch in group.iter().filter(|patch| is_alone || !matches!(kind_of(&patch.path), Kind::Inert | Kind::Code))
        {
            for hunk in &patch.hunks {
                let own = if patch.hunks.len() == 1 && is_whole_file(hunk) { &hunk.lines } else { whole_blocks(hunk) };
                lines.extend(own);
                taken.extend(hunk.first_edit().filter(|_| !own.is_empty()).map(|line| line.number));
                names.extend((!own.is_empty() && names.last() != Some(&&*patch.path)).then_some(&*patch.path));
            }
        }
        if lines.is_empty() || budget == 0 {
            continue;
        }
        budget -= 1;
        let texts = PerSide::from_fn(|side| rebuilt(&lines, side));
        let files = texts.as_ref().map(|text| (!text.trim().is_empty()).then_some(File { text, ..file }));
        let Ok(inventories) = crate::read_sides(files) else { continue };
        let name = if let [only] = names[..] { only } else { folder_of(names[0]) };
        survey.units.push(Unit { name: name.into(), inventories });
        if is_source(&group[0]) && survey.notes.is_empty() {
            survey.notes.push(OF_A_MODULE.into());
        }
        for patch in group {
            let unused = || patch.hunks.iter().find_map(|hunk| edit_of_unused_value(hunk, &texts.after));
            patch.unread_line = patch.unread_line.or_else(unused);
            patch.hunks.retain(|hunk| hunk.first_edit().is_some_and(|line| !taken.contains(&line.number)));
        }
    }
    patches
}

fn code(hunk: &Hunk) -> impl DoubleEndedIterator<Item = &str> {
    hunk.lines.iter().map(Line::body).filter(|body| !body.is_empty())
}

/// JSON shows its own end. YAML does not, so there the hunk must have less trailing context than the diff would give.
pub fn is_whole_file(hunk: &Hunk) -> bool {
    let (above, below) = hunk.context();
    let is_one_sided = Side::BOTH.iter().any(|side| !hunk.lines.iter().any(|line| line.is_on(*side)));
    let stops_short = is_one_sided || below < above || (below > above.max(8) && !CONTEXTS.contains(&below));
    let is_json = code(hunk).next() == Some("{") && code(hunk).next_back() == Some("}");
    let is_document = || hunk.lines.iter().any(|line| line.body().starts_with("\"Statement\""));
    (is_json && (hunk.is_first || is_document())) || (hunk.is_first && hunk.is_intact && stops_short)
}

/// The resources around a hunk's edits, or no lines if an edit lies in anything else or in a block that is cut.
fn whole_blocks(hunk: &Hunk) -> &[Line] {
    let (lines, is_edit) = (&hunk.lines[..], |line: &Line| line.only.is_some() && !is_remark(line.body()));
    let margin = lines.iter().filter(|line| !line.body().is_empty()).map(Line::indent).min();
    // A brace alone opens a heredoc's JSON.
    let is_outer = |line: &&Line| Some(line.indent()) == margin && line.body().ends_with('{') && line.body() != "{";
    let opens = |line: &Line| ["resource \"", "data \"", "module \""].iter().any(|kind| line.body().starts_with(kind));
    let closes = |line: &Line| Some(line.indent()) == margin && line.body() == "}";
    let found = || {
        let (first, last) = (lines.iter().position(is_edit)?, lines.iter().rposition(is_edit)?);
        let start = match lines[..first].iter().rposition(|line| opens(line) || closes(line)) {
            Some(above) => above + usize::from(closes(&lines[above])),
            None => first,
        };
        let own = &lines[start..=last + lines[last..].iter().position(closes)?];
        let first_code = own.iter().find(|line| !is_remark(line.body()))?;
        (opens(first_code) && own.iter().filter(is_outer).all(opens)).then_some(own)
    };
    found().unwrap_or_default()
}

/// The line of an edit to a local or a variable that this source does not use, and that must therefore feed another
/// file.
fn edit_of_unused_value(hunk: &Hunk, source: &str) -> Option<usize> {
    let (mut in_locals, mut reference) = (false, None);
    for line in hunk.lines.iter().filter(|line| !is_remark(line.body())) {
        let (body, is_new) = (line.body(), line.only == Some(Side::After));
        if line.indent() <= 1 {
            in_locals = body.starts_with("locals");
            let name = body.strip_prefix("variable \"").and_then(|rest| rest.split('"').next());
            reference = name.filter(|_| !is_new).map(|name| format!("var.{name}"));
        } else if let Some((name, _)) = body.split_once('=').filter(|_| in_locals && line.indent() <= 3) {
            reference = (!is_new).then(|| format!("local.{}", name.trim()));
        }
        if line.only.is_some()
            && !body.starts_with("description")
            && reference.as_ref().is_some_and(|own| !source.contains(own))
        {
            return Some(line.number);
        }
    }
    None
}

/// One side's text, padded so that each line keeps its offset. The padding goes at line ends, so it indents nothing.
fn rebuilt(lines: &[&Line], side: Side) -> String {
    let own = || lines.iter().filter(|line| line.is_on(side) && !line.body().is_empty());
    let (margin, mut text) = (own().map(|line| line.indent()).min().unwrap_or(0), String::new());
    for line in own() {
        let line = line.after(margin);
        let padding = " ".repeat(line.span.start().saturating_sub(text.len() + 1));
        // In YAML, a backslash escapes what follows it.
        text.extend(if text.ends_with('\\') { ["\n", &padding, &line.text] } else { [&padding, "\n", &line.text] });
    }
    text
}
