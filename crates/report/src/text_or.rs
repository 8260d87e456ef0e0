//! Reads a value that is either text or something else. Serde's `untagged` does so by copying the value and trying each
//! variant on the copy, which is slower and makes the page larger.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::{ContextValue, Row, RowPair};

pub enum TextOr<T> {
    Text(String),
    Other(T),
}

struct TextOrVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrVisitor(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for TextOrVisitor<T> {
    type Value = TextOr<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string, a list or an object")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(TextOr::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        T::deserialize(SeqAccessDeserializer::new(items)).map(TextOr::Other)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(entries)).map(TextOr::Other)
    }
}

impl From<TextOr<Box<RowPair>>> for Row {
    fn from(read: TextOr<Box<RowPair>>) -> Self {
        match read {
            TextOr::Text(text) => Self::Same(text),
            TextOr::Other(pair) => Self::Differs(pair),
        }
    }
}

impl From<TextOr<Vec<String>>> for ContextValue {
    fn from(read: TextOr<Vec<String>>) -> Self {
        match read {
            TextOr::Text(text) => Self::One(text),
            TextOr::Other(texts) => Self::Many(texts),
        }
    }
}
