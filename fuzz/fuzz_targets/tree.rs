//! Two folders. A line `=== PATH` starts a file, and `«old|new»` is what differs between the sides.
#![no_main]

use std::collections::BTreeMap;

use policy_diff::{Contents, Data, Review, Side, Verdict};

fn folder(text: &str, side: Side) -> BTreeMap<String, String> {
    let mut own = String::from("\n");
    for piece in text.split('«') {
        match piece.split_once('»').and_then(|(edit, rest)| Some((edit.split_once('|')?, rest))) {
            Some(((old, new), rest)) => own.extend([if side == Side::Before { old } else { new }, rest]),
            None => own.push_str(piece),
        }
    }
    let files = own.split("\n=== ").skip(1).filter_map(|file| file.split_once('\n'));
    files.map(|(path, text)| (path.to_owned(), format!("{text}\n"))).collect()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let [before, after] = Side::BOTH.map(|side| folder(text, side));
    let review = Review::of(Contents::Folder(&before)).against(Contents::Folder(&after));
    if let Ok(report) = review.report(&Data::default()) {
        assert!(before != after || report.verdict == Verdict::Equivalent, "a folder differs from itself");
        policy_diff_fuzz::render(&report);
    }
});
