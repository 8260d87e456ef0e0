//! One name in the spellings of several formats: `policy_document`, `PolicyDocument` and `policyDocument`.

use rustc_hash::FxHashMap;

use crate::value::{Member, Node};

/// In lower case, without separators.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | ':')).map(|c| c.to_ascii_lowercase()).collect()
}

pub fn is_named(key: &str, folded_names: &[&str]) -> bool {
    let letters = || key.bytes().filter(|&b| b != b'_').map(|b| b.to_ascii_lowercase());
    folded_names.iter().any(|name| letters().eq(name.bytes()))
}

impl Node {
    /// The first member that is set and has one of these [`folded`] names, taken in their order.
    pub fn find(&self, folded_names: &[&str]) -> Option<&Member> {
        let named = |name| self.members().iter().find(|m| is_named(m.name(), &[name]) && !m.node.is_unset());
        folded_names.iter().copied().find_map(named)
    }

    /// For many look-ups in an object of any size.
    pub fn by_key(&self) -> FxHashMap<&str, &Node> {
        self.members().iter().filter_map(|member| Some((member.key.as_str()?, &member.node))).collect()
    }
}
