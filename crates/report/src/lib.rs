//! The report of a comparison. Front ends draw it and hold no policy logic.

/// Gives each boundary type the same JSON spelling and TypeScript twin.
macro_rules! data {
    ($($item:item)*) => {
        deserialized_data! { $(#[derive(serde::Serialize)] $item)* }
    };
}

/// The same for a type that is serialised by hand.
macro_rules! deserialized_data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

/// The same for enums that are one word in JSON.
macro_rules! codes {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        #[serde(rename_all = "kebab-case")]
        $item
    )*};
}

mod access;
mod call;
mod explanation;
mod gate;
mod json;
mod location;
mod per_side;
mod reason;
mod remedy;
mod render;
mod repeats;
mod report;
mod request;
mod rows;
mod text_or;
mod verdict;

pub use access::*;
pub use call::*;
pub use explanation::*;
pub use gate::*;
pub use location::*;
pub use per_side::*;
pub use reason::*;
pub use remedy::*;
pub use render::*;
pub use repeats::*;
pub use report::*;
pub use request::*;
pub use rows::*;
pub use verdict::*;
