//! Pieces of sentences.

const MOST_NAMED: usize = 5;

/// "a, b and c", or the first few and how many more.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    let mut named: Vec<_> = names.iter().take(MOST_NAMED).map(|name| name.as_ref().to_owned()).collect();
    if names.len() > MOST_NAMED {
        named.push(format!("{} more", names.len() - MOST_NAMED));
    }
    match named.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => named.concat(),
    }
}
