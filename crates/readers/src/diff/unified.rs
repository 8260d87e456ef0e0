//! Splits a unified diff into files and hunks.

use policy_diff_report::{PerSide, Side};
use policy_diff_source::decoration::is_fence;
use policy_diff_terraform::plan;

use super::{Hunk, Line, Patch};

/// These say that a file has changed, and show no line of it.
const UNSHOWN: [&str; 5] = ["rename from ", "copy from ", "Binary files ", "GIT binary patch", "Only in "];

/// `None` unless a hunk's header stands in it, and not inside a plan, which may print a diff of its own.
pub fn patches(lines: &[Line]) -> Option<Vec<Patch>> {
    let first =
        lines.iter().position(|line| line.body().starts_with("diff --git ") || header(line.body()).is_some())?;
    let (margin, is_of_plan) =
        (lines[first].indent(), |line: &Line| plan::text::is_announced(&line.text) || line.text.contains("<<-EOT"));
    if margin > 0 && lines[..first].iter().any(|line| is_of_plan(line) || super::cdk::is_evidence(line)) {
        return None;
    }
    let lines: Vec<_> = lines.iter().map(|line| line.after(margin.min(line.indent()))).collect();
    let (mut patches, mut patch, mut rest) = (Vec::new(), Patch::default(), &lines[..]);
    while let [line, below @ ..] = rest {
        let (text, path) = (&*line.text, path_at(rest));
        rest = below;
        if let Some((counts, hunk)) = header(text) {
            rest = &rest[take_hunk(rest, counts, hunk, &mut patch)..];
        } else if text.starts_with("diff ") || text.starts_with("Only in ") {
            let path = text.rsplit(' ').next().unwrap_or_default();
            patches.push(std::mem::replace(&mut patch, Patch { path: plain_path(path), ..Patch::default() }));
        } else if let Some(path) = path {
            if !patch.hunks.is_empty() || (patch.unread_line.is_some() && patch.path != path) {
                patches.push(std::mem::take(&mut patch));
            }
            (patch.path, rest) = (path, &rest[1..]);
        } else if text.starts_with(['+', '-']) && !patch.hunks.is_empty() && text.contains(['"', ':', '=', '{', '[']) {
            patch.unread_line.get_or_insert(line.number);
        }
        if UNSHOWN.iter().any(|start| text.starts_with(start)) {
            patch.unread_line.get_or_insert(line.number);
        }
    }
    patches.push(patch);
    patches.retain(|patch| !patch.hunks.is_empty() || patch.unread_line.is_some());
    Some(patches)
}

/// `@@ -1,5 +1,6 @@ heading`: how many lines each side has, and a hunk without them.
fn header(text: &str) -> Option<(PerSide<usize>, Hunk)> {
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

/// Without a date, git's `b/` or Ansible's `after:`.
fn plain_path(written: &str) -> String {
    let path = written.split('\t').next().unwrap_or_default().split("  ").next().unwrap_or_default().trim_matches('"');
    let starts = ["a/", "b/", "after: ", "before: "];
    starts.iter().find_map(|start| path.strip_prefix(start)).unwrap_or(path).into()
}

/// Returns how many lines it took. People edit hunks and leave their counts, so signed lines past them count too.
fn take_hunk(lines: &[Line], counts: PerSide<usize>, mut hunk: Hunk, patch: &mut Patch) -> usize {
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
    patch.hunks.push(Hunk { is_intact: seen == counts, ..hunk });
    taken
}
