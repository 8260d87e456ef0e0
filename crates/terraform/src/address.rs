//! The addresses of resources.

/// The steps of an address, without their keys: `module.a["x.y"].t.n[0]` is `module`, `a`, `t`, `n`.
pub fn steps(address: &str) -> Vec<String> {
    let (mut steps, mut step) = (Vec::new(), String::new());
    let (mut in_key, mut in_quotes, mut escaped) = (false, false, false);
    for character in address.chars() {
        match character {
            _ if escaped => escaped = false,
            '\\' if in_quotes => escaped = true,
            '"' => in_quotes = !in_quotes,
            _ if in_quotes => {}
            '[' | ']' => in_key = character == '[',
            _ if in_key => {}
            '.' => steps.push(std::mem::take(&mut step)),
            _ => step.push(character),
        }
    }
    steps.push(step);
    steps
}

pub fn type_in(address: &str) -> String {
    steps(address).into_iter().nth_back(1).unwrap_or_default()
}
