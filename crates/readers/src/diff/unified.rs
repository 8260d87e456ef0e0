//! Splits a unified diff into files and hunks.

use policy_diff_report::{PerSide, Side};
use policy_diff_source::decoration::is_fence;
use policy_diff_terraform::plan;

use super::whole::is_whole_file;
use super::{Hunk, Line, Patch};
use crate::tree::kinds::kind_of;

/// These say that a file has changed, and show no line of it.
const UNSHOWN: [&str; 3] = ["rename from ", "copy from ", "GIT binary patch"];

/// `None` unless the lines have a diff's header. One inside a plan does not count: a plan may print a diff of its own.
pub fn patches(lines: &[Line]) -> Option<Vec<Patch>> {
    let first =
        lines.iter().position(|line| line.body().starts_with("diff --git ") || header(line.body()).is_some())?;
    let (margin, is_of_plan) =
        (lines[first].indent(), |line: &Line| plan::text::is_announced(&line.text) || line.text.contains("<<-EOT"));
    let is_of_cdk =
        lines.get(first + 1).is_some_and(|next| ["[ ]", "[+]", "[-]"].iter().any(|mark| next.body().starts_with(mark)));
    if is_of_cdk || (margin > 0 && lines[..first].iter().any(is_of_plan)) {
        return None;
    }
    let lines: Vec<_> = lines.iter().map(|line| line.after(margin.min(line.indent()))).collect();
    let (mut patches, mut patch, mut rest) = (Vec::new(), Patch::default(), &lines[..]);
    // The line that names a file, until a hunk of it is seen.
    let (mut heading, mut is_command, mut stray) = (None, false, None);
    while let [line, below @ ..] = rest {
        let (text, path) = (&*line.text, path_at(rest));
        rest = below;
        if let Some((counts, hunk)) = header(text) {
            rest = &rest[take_hunk(line, rest, counts, hunk, &mut patch)..];
            heading = None;
        } else if let Some(path) = path.or_else(|| path_in(text)) {
            // Git names a file twice, and a prompt's command names it too.
            let is_again = patch.hunks.is_empty() && (patch.path == path || (is_command && text.starts_with('-')));
            if !is_again {
                patch.unread_line = patch.unread_line.or(heading);
                patches.push(std::mem::take(&mut patch));
            }
            (patch.path, heading, is_command) = (path, Some(line.number), text.starts_with("diff "));
            rest = &rest[usize::from(text.starts_with('-'))..];
        } else if text.starts_with("new mode ") || (text.starts_with("index ") && text.contains("e69de29")) {
            // The file is empty, or only its mode changes. Any edited lines follow under a second heading.
            heading = None;
        } else if let Some(old) = text.strip_prefix(UNSHOWN[0]).filter(|old| kind_of(old) != kind_of(&patch.path)) {
            patches.push(Patch { path: old.into(), unread_line: Some(line.number), ..Patch::default() });
            patch.unread_line.get_or_insert(line.number);
        } else if UNSHOWN.iter().any(|start| text.starts_with(start))
            || (text.starts_with(['+', '-']) && !patch.hunks.is_empty() && text.contains(['"', ':', '=', '{', '[']))
        {
            patch.unread_line.get_or_insert(line.number);
        } else if is_edit(line) || plan::text::is_announced(text) || super::cdk::is_evidence(line) {
            stray.get_or_insert(line.number);
        }
    }
    patch.unread_line = patch.unread_line.or(heading);
    patches.extend([patch, Patch { unread_line: stray, ..Patch::default() }]);
    patches.retain(|patch| !patch.hunks.is_empty() || patch.unread_line.is_some());
    Some(patches)
}

/// Whether the line's sign and indentation are a diff's, and not those of a bullet in a commit message.
pub fn is_edit(line: &Line) -> bool {
    line.text.strip_prefix(['+', '-']).is_some_and(|rest| rest.starts_with("  ") || rest.starts_with(['\t', '"', '{']))
}

/// The file that one line says has changed.
fn path_in(text: &str) -> Option<String> {
    let names_file = text.starts_with("diff -")
        || text.starts_with("Only in ")
        || (text.contains("iles ") && text.ends_with(" differ"));
    let names_file = names_file && !text.starts_with([' ', '+', '-']);
    text.trim_end_matches(" differ")
        .trim_end_matches(" and /dev/null")
        .rsplit(' ')
        .next()
        .filter(|_| names_file)
        .map(plain_path)
}

/// `@@ -1,5 +1,6 @@ heading`: how many lines each side has, and a hunk without them.
pub fn header(text: &str) -> Option<(PerSide<usize>, Hunk)> {
    let (ranges, _) = text.strip_prefix("@@ -")?.split_once(" @@")?;
    let (before, after) = ranges.split_once(" +")?;
    let range = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        start.parse::<usize>().ok().zip(count.parse::<usize>().ok())
    };
    let (before, after) = (range(before)?, range(after)?);
    // An empty range is named by the line above it.
    let is_first = [before, after].iter().all(|&(start, count)| start == count.min(1));
    Some((PerSide::new(before.1, after.1), Hunk { is_first, ..Hunk::default() }))
}

/// The file that a `---` line and a `+++` line name.
fn path_at(lines: &[Line]) -> Option<String> {
    let [old, new, ..] = lines else { return None };
    let (old, new) = (old.text.strip_prefix("--- ")?, new.text.strip_prefix("+++ ")?);
    Some(plain_path(if new.starts_with("/dev/null") { old } else { new }))
}

/// The path without a date, git's `b/` or Ansible's `after:`.
fn plain_path(written: &str) -> String {
    let path = written.split('\t').next().unwrap_or_default().split("  ").next().unwrap_or_default().trim_matches('"');
    let starts = ["a/", "b/", "after: ", "before: "];
    starts.iter().find_map(|start| path.strip_prefix(start)).unwrap_or(path).into()
}

/// Returns how many lines it took. People edit hunks without fixing the counts, so signed lines past them count too.
fn take_hunk(header: &Line, lines: &[Line], counts: PerSide<usize>, mut hunk: Hunk, patch: &mut Patch) -> usize {
    let (mut seen, mut taken) = (PerSide::new(0, 0), 0);
    for (index, line) in lines.iter().enumerate() {
        let (text, is_due) = (&*line.text, seen.before < counts.before || seen.after < counts.after);
        let names_file = path_at(&lines[index..]).is_some()
            && (!is_due || lines.get(index + 2).is_some_and(|next| next.text.starts_with("@@")));
        let is_of_hunk = text.starts_with(['+', '\\'])
            || (text.starts_with('-') && (is_due || text != "--"))
            || (text.starts_with([' ', '\t']) && (is_due || seen != counts))
            || (is_due && !text.starts_with("@@") && !text.starts_with("diff ") && !is_fence(text));
        if names_file || !is_of_hunk {
            break;
        }
        taken += 1;
        let line = line.signed_at(0);
        if line.is_ellipsis() && line.only.is_none() {
            patch.hunks.push(std::mem::take(&mut hunk));
        } else if !text.starts_with('\\') {
            Side::BOTH.into_iter().for_each(|side| seen[side] += usize::from(line.is_on(side)));
            hunk.lines.push(line);
        }
    }
    hunk.is_intact = seen == counts;
    if hunk.lacks_edits(counts) && !(is_whole_file(&hunk) && hunk.first_edit().is_some()) {
        patch.unread_line.get_or_insert(header.number);
    }
    patch.hunks.push(hunk);
    taken
}
