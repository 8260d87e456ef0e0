//! The addresses of resources.

use policy_diff_source::{Node, Value};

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

pub fn without_keys(address: &str) -> String {
    steps(address).join(".")
}

/// How an address ends for an instance with this index in a plan or a state.
pub fn key_in_brackets(index: Option<&Node>) -> String {
    match index.map(|index| &index.value) {
        Some(Value::Number(index)) => format!("[{index}]"),
        Some(Value::Text(key)) => format!("[\"{}\"]", key.replace('\\', "\\\\").replace('"', "\\\"")),
        _ => String::new(),
    }
}

/// An instance's block, and its key in brackets, which may be empty.
pub fn split_key(address: &str) -> (&str, &str) {
    let start = match address {
        _ if address.ends_with("\"]") => address.rfind("[\""),
        _ if address.ends_with(']') => address.rfind('['),
        _ => None,
    };
    address.split_at(start.unwrap_or(address.len()))
}

/// The address without its last `count` steps and their keys. It ends in a dot, unless it is empty.
pub fn without_last(mut address: &str, count: usize) -> &str {
    for _ in 0..count {
        let (block, _) = split_key(address.trim_end_matches('.'));
        address = &block[..block.rfind('.').map_or(0, |dot| dot + 1)];
    }
    address
}

/// An address that is the same in a plan and in source, where a `count` that only switches a block on adds no key.
pub fn plain(address: &str) -> String {
    address.strip_suffix("[0]").unwrap_or(address).replace("[0].", ".")
}
