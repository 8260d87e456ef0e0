//! docs/report.md names every field and code that a report can hold.

const DOCS: &str = include_str!("../../../docs/report.md");
const SOURCES: [&str; 11] = [
    include_str!("../src/access.rs"),
    include_str!("../src/explanation.rs"),
    include_str!("../src/gate/accept.rs"),
    include_str!("../src/gate/mod.rs"),
    include_str!("../src/location.rs"),
    include_str!("../src/reason.rs"),
    include_str!("../src/repeats.rs"),
    include_str!("../src/report.rs"),
    include_str!("../src/request.rs"),
    include_str!("../src/rows.rs"),
    include_str!("../src/verdict.rs"),
];
/// Types that no report holds, or that have no name in JSON.
const ELSEWHERE: [&str; 5] = ["PolicyKind", "Decisions", "Decision", "ContextValue", "Row"];

/// Each type in a `data!` or `codes!` block, with the JSON names of its fields or variants.
fn types() -> Vec<(&'static str, Vec<String>)> {
    let mut types = Vec::new();
    for source in SOURCES {
        let mut lines = source.lines();
        while let Some(line) = lines.next() {
            if let Some(name) = line.strip_prefix("    pub struct ").or(line.strip_prefix("    pub enum ")) {
                let body: Vec<_> = lines.by_ref().take_while(|line| *line != "    }").map(str::trim).collect();
                let renamed = |index: usize| body[index.checked_sub(1)?].strip_prefix("#[serde(rename = \"");
                let members = body.iter().enumerate().filter(|(_, line)| !line.starts_with(['/', '#']));
                let names = members.map(|(index, line)| match renamed(index) {
                    Some(name) => name.trim_end_matches("\")]").into(),
                    None => json_name(line),
                });
                types.push((name.trim_end_matches(" {"), names.collect()));
            }
        }
    }
    types
}

/// Fields are in camel case, and codes in kebab case.
fn json_name(line: &str) -> String {
    match line.strip_prefix("pub ").and_then(|field| field.split_once(':')) {
        Some((field, _)) => {
            let mut words = field.split('_');
            let first = words.next().unwrap_or_default().to_owned();
            words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
        }
        None => {
            let letters = line.trim_end_matches(',').chars();
            let dashed = letters.flat_map(|letter| letter.is_uppercase().then_some('-').into_iter().chain([letter]));
            dashed.skip(1).collect::<String>().to_lowercase()
        }
    }
}

#[test]
fn every_field_and_code_is_documented() {
    let types = types();
    assert!(types.iter().any(|(name, members)| *name == "Part" && members.contains(&"moreAccess".into())));
    assert!(types.iter().any(|(name, members)| *name == "Reason" && members.contains(&"list-order".into())));
    for (name, members) in types.iter().filter(|(name, _)| !ELSEWHERE.contains(name)) {
        // A type with a section of its own is documented there.
        let own = DOCS.split("\n### ").find(|section| section.starts_with(&format!("{name}\n")));
        for member in members {
            assert!(own.unwrap_or(DOCS).contains(&format!("`{member}`")), "docs/report.md lacks `{member}` of {name}");
        }
    }
}
