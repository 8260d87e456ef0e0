//! Makes a remedy's edits, as an editor would.

use policy_diff::Edit;

pub fn applied(text: &str, edits: &[&Edit]) -> String {
    let offset = |line: usize, column: usize| {
        let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        start + text[start..].chars().take(column - 1).map(char::len_utf8).sum::<usize>()
    };
    let mut ranges: Vec<_> = edits
        .iter()
        .map(|Edit { location: at, replacement }| {
            (offset(at.line, at.column), offset(at.end_line, at.end_column), replacement)
        })
        .collect();
    ranges.sort();
    let (mut result, mut done) = (String::new(), 0);
    for (start, end, replacement) in ranges {
        assert!(done <= start, "the edits overlap");
        result.extend([&text[done..start], replacement]);
        done = end;
    }
    result + &text[done..]
}
