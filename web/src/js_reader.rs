//! Reads what the browser's `JSON.parse` made into Rust values. It takes only the shapes that a report has: whole
//! numbers, and enums that are one word. Its errors never print a value, since printing a float is 7 kB of the page.

use std::fmt::{self, Display};

use js_sys::{Array, Object};
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Expected, MapAccess, SeqAccess, Unexpected, Visitor};
use wasm_bindgen::{JsCast, JsValue};

pub struct Reader(pub JsValue);

#[derive(Debug)]
pub struct Unreadable(pub Box<str>);

type Read<T> = Result<T, Unreadable>;

/// The items of an array, or the keys and values of an object by turns.
struct Items(std::vec::IntoIter<JsValue>);

impl Reader {
    fn text(self, expected: &dyn Expected) -> Read<String> {
        self.0.as_string().ok_or_else(|| mismatch(expected))
    }

    fn whole(self, expected: &dyn Expected) -> Read<u64> {
        let whole = self.0.as_f64().filter(|number| (*number as u64) as f64 == *number);
        whole.map(|number| number as u64).ok_or_else(|| mismatch(expected))
    }

    fn items(self, expected: &dyn Expected) -> Read<Items> {
        let array = self.0.dyn_ref::<Array>().ok_or_else(|| mismatch(expected))?;
        Ok(Items(array.to_vec().into_iter()))
    }

    fn entries(self, expected: &dyn Expected) -> Read<Items> {
        if !self.0.is_object() || self.0.is_array() {
            return Err(mismatch(expected));
        }
        Ok(Items(Object::entries(self.0.unchecked_ref::<Object>()).flat(1).to_vec().into_iter()))
    }
}

fn mismatch(expected: &dyn Expected) -> Unreadable {
    de::Error::custom(format_args!("expected {expected}"))
}

/// Each of these methods reads the value with one of [`Reader`]'s, and hands the result to one of the visitor's.
macro_rules! deserialize {
    ($($($method:ident)* => $read:ident, $visit:ident;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            let value = self.$read(&visitor)?;
            visitor.$visit(value)
        }
    )*)*};
}

impl<'de> de::Deserializer<'de> for Reader {
    type Error = Unreadable;

    deserialize! {
        deserialize_str deserialize_string deserialize_identifier => text, visit_string;
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 => whole, visit_u64;
        deserialize_seq => items, visit_seq;
        deserialize_map => entries, visit_map;
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.0.is_string() {
            self.deserialize_string(visitor)
        } else if self.0.is_array() {
            self.deserialize_seq(visitor)
        } else {
            self.deserialize_map(visitor)
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let truth = self.0.as_bool().ok_or_else(|| mismatch(&visitor))?;
        visitor.visit_bool(truth)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Read<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, name: &str, _: &[&str], visitor: V) -> Read<V::Value> {
        visitor.visit_enum(StrDeserializer::new(&self.text(&name)?))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_unit()
    }
}

impl<'de> SeqAccess<'de> for Items {
    type Error = Unreadable;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        self.0.next().map(|item| seed.deserialize(Reader(item))).transpose()
    }
}

impl<'de> MapAccess<'de> for Items {
    type Error = Unreadable;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<S::Value> {
        seed.deserialize(Reader(self.0.next().unwrap_or_default()))
    }
}

impl de::Error for Unreadable {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string().into())
    }

    fn invalid_type(_: Unexpected, expected: &dyn Expected) -> Self {
        mismatch(expected)
    }

    fn invalid_value(_: Unexpected, expected: &dyn Expected) -> Self {
        mismatch(expected)
    }
}

impl Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unreadable {}
