//! Digests of values. Places, and the order of an object's members, do not count.

use sha2::{Digest as _, Sha256};

use super::{Digest, Node, Piece, Shape, Unknown, Value};

/// Each field has a tag and a length, so two different sequences never give the same bytes.
#[derive(Default)]
pub(super) struct Digester {
    hash: Sha256,
    /// It takes each unknown by its [`Unknown::lasting_digest`].
    is_lasting: bool,
    /// It met an unknown whose two digests differ.
    pub met_a_place: bool,
}

impl Digester {
    pub fn lasting() -> Self {
        Self { is_lasting: true, ..Self::default() }
    }

    pub fn field(&mut self, tag: u8, bytes: &[u8]) {
        self.hash.update([tag]);
        self.hash.update((bytes.len() as u64).to_le_bytes());
        self.hash.update(bytes);
    }

    fn unknown(&mut self, tag: u8, unknown: &Unknown) {
        self.met_a_place |= unknown.lasting_digest() != unknown.digest();
        self.field(tag, &if self.is_lasting { unknown.lasting_digest() } else { unknown.digest() }.0.to_le_bytes());
    }

    pub fn nodes(&mut self, nodes: &[Node]) {
        self.field(b'[', &[]);
        nodes.iter().for_each(|node| self.node(node));
        self.field(b']', &[]);
    }

    fn node(&mut self, node: &Node) {
        match &node.value {
            Value::Null => self.field(b'0', &[]),
            Value::Bool(truth) => self.field(b'b', &[u8::from(*truth)]),
            Value::Number(digits) => self.field(b'n', digits.as_bytes()),
            Value::Text(text) => self.field(b't', text.as_bytes()),
            Value::Interpolated(pieces) => {
                self.field(b'<', &[]);
                pieces.iter().for_each(|piece| match piece {
                    Piece::Text(text) => self.field(b't', text.as_bytes()),
                    Piece::Unknown(unknown) => self.unknown(b'u', unknown),
                });
                self.field(b'>', &[]);
            }
            Value::List(items) => self.nodes(items),
            Value::Object(members) => {
                let mut sorted: Vec<_> = members.iter().collect();
                // Unknown keys may collide, and then their order decides which value counts.
                if members.iter().all(|member| member.key.as_str().is_some()) {
                    tiny_sort::stable::sort_by_key(&mut sorted, |member| member.name());
                }
                self.field(b'{', &[]);
                sorted.into_iter().flat_map(|member| [&member.key, &member.node]).for_each(|node| self.node(node));
                self.field(b'}', &[]);
            }
            Value::Unknown(unknown) => self.unknown(if unknown.shape() == Shape::Items { b'i' } else { b'u' }, unknown),
        }
    }

    pub fn finish(self) -> Digest {
        Digest(self.hash.finalize().iter().take(16).fold(0, |high, byte| high << 8 | u128::from(*byte)))
    }
}

impl Node {
    pub fn digest(&self) -> Digest {
        let mut digester = Digester::default();
        digester.node(self);
        digester.finish()
    }

    /// The same after the input is reformatted. See [`Unknown::lasting_digest`].
    pub fn lasting_digest(&self) -> Digest {
        let mut digester = Digester::lasting();
        digester.node(self);
        digester.finish()
    }
}
