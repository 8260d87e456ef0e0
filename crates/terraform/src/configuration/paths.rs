//! Paths and the patterns of `fileset`, as text.

/// The relative path from one folder to another, as `path.module` gives it.
pub fn relative(from: &str, to: &str) -> String {
    let [from, to] = [from, to].map(|path| path.split('/').filter(|step| !step.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
    let steps: Vec<_> = from[shared..].iter().map(|_| "..").chain(to[shared..].iter().copied()).collect();
    if steps.is_empty() { ".".to_owned() } else { steps.join("/") }
}

/// The rest of a path that lies below a folder.
pub fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// Expands a pattern's one `{a,b}`, if it has one. `None` if it uses any syntax beyond that and wildcards.
pub fn alternatives(pattern: &str) -> Option<Vec<String>> {
    let pattern = pattern.trim_start_matches("./");
    let group = pattern.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let (start, (choices, end)) = group.unwrap_or((pattern, ("", "")));
    let patterns: Vec<_> = choices.split(',').map(|choice| format!("{start}{choice}{end}")).collect();
    let is_plain =
        |own: &String| !own.contains(['{', '[', '\\']) && own.split('/').all(|step| !matches!(step, "" | "." | ".."));
    patterns.iter().all(is_plain).then_some(patterns)
}

pub fn matches(pattern: &str, path: &str) -> bool {
    let steps: Vec<_> = path.split('/').collect();
    let names = pattern.split('/').map(|name| (name != "**").then_some(name));
    // A last `**` stands for at least the file itself.
    let last = (pattern.rsplit('/').next() == Some("**")).then_some(Some("*"));
    fits(steps.len(), &mut names.chain(last), &|name, place| {
        let letters: Vec<_> = steps[place].chars().collect();
        let mut signs = name.split_inclusive(|_| true).map(|sign| (sign != "*").then_some(sign));
        fits(letters.len(), &mut signs, &|sign, place| sign == "?" || sign.starts_with(letters[place]))
    })
}

/// Whether the parts match a sequence of this length. `None` matches any number of items, and any other part one.
fn fits(length: usize, parts: &mut dyn Iterator<Item = Option<&str>>, takes: &dyn Fn(&str, usize) -> bool) -> bool {
    let mut is_reached: Vec<_> = (0..=length).map(|place| place == 0).collect();
    for part in parts {
        let first = is_reached.iter().position(|reached| *reached).unwrap_or(usize::MAX);
        let reaches = |place: usize| {
            part.map_or(place >= first, |part| place > 0 && is_reached[place - 1] && takes(part, place - 1))
        };
        is_reached = (0..=length).map(reaches).collect();
    }
    is_reached[length]
}
