//! Requests, and what each side decides for them.

use std::collections::BTreeMap;

codes! {
    /// In rising order of access.
    pub enum Level {
        Deny,
        None,
        /// Allowed only through the caller's account, whose own policies must allow it too.
        Delegated,
        Allow,
    }
}

data! {
    #[derive(Default)]
    pub struct Request {
        pub action: String,
        /// `*` is a call that names no resource.
        pub resource: String,
        /// `null` for an identity policy, whose holder is the caller.
        pub principal: Option<Caller>,
        pub context: BTreeMap<String, ContextValue>,
    }

    pub struct Caller {
        #[serde(rename = "type")]
        pub kind: CallerKind,
        pub id: String,
    }

    #[derive(Copy, Eq, Hash, PartialOrd, Ord)]
    pub enum CallerKind {
        #[serde(rename = "AWS")]
        Aws,
        #[serde(rename = "Service")]
        Service,
        #[serde(rename = "Federated")]
        Federated,
        #[serde(rename = "CanonicalUser")]
        CanonicalUser,
        #[serde(rename = "Anonymous")]
        Anonymous,
    }

    #[serde(untagged, from = "crate::text_or::TextOr<Vec<String>>")]
    pub enum ContextValue {
        One(String),
        Many(Vec<String>),
    }

    /// A request that the two sides decide differently.
    pub struct Example {
        pub before: Level,
        pub after: Level,
        pub request: Request,
        /// "role/ci can now call s3:DeleteObject on arn:aws:s3:::data/example".
        pub sentence: String,
    }

    /// Both sides' answers to one request.
    pub struct Decisions {
        pub before: Decision,
        pub after: Decision,
    }

    pub struct Decision {
        /// `null` when it rests on something that the input does not show.
        pub level: Option<Level>,
        /// The statement that decided: `Deny statement "TLSOnly"`. `null` when none matches.
        pub statement: Option<String>,
    }
}

impl Example {
    /// The request moves up.
    pub fn is_gain(&self) -> bool {
        self.after > self.before
    }
}

impl Request {
    /// Every value in it.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let context = self.context.values_mut().flat_map(|value| match value {
            ContextValue::One(text) => std::slice::from_mut(text),
            ContextValue::Many(texts) => texts,
        });
        let caller = self.principal.as_mut().map(|caller| &mut caller.id);
        [&mut self.action, &mut self.resource].into_iter().chain(caller).chain(context)
    }
}
