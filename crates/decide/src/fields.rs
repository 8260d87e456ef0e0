//! The fields of a request, and the symbols that stand for them and for unknowns in patterns.

use policy_diff_core::unknown::has_symbol;
use policy_diff_source::Text;
use rustc_hash::FxHashMap;

use crate::pattern::{Pattern, Token};

pub type FieldId = usize;

pub const ACTION: FieldId = 0;
pub const RESOURCE: FieldId = 1;
pub const PRINCIPAL: FieldId = 2;
/// Every field from here on is a condition key.
pub const FIRST_KEY: FieldId = 3;

/// The resource of a call that names none. Only a bare `*` matches it.
pub const NO_RESOURCE: &str = "*";

/// A part of a request, and what the two policies say about its type.
#[derive(Debug, Default)]
pub struct RequestField {
    pub name: Text,
    /// Some test has a set prefix, so it may hold several values.
    pub is_multi: bool,
    pub scales: Vec<Scale>,
    pub as_arn: bool,
    pub as_bool: bool,
    pub as_text: bool,
    /// A policy variable reads it.
    pub as_variable: bool,
    /// A policy lists a value that is not of the field's shape, so requests need not be either.
    pub is_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scale {
    Number,
    Instant,
    Address,
}

#[derive(Debug)]
pub struct Variable {
    pub field: FieldId,
    pub fallback: Option<Text>,
}

/// Names the fields, and the symbols in patterns.
#[derive(Debug)]
pub struct Symbols {
    /// Whether an unknown may be anything. Otherwise its symbol is ordinary text.
    pub is_free: bool,
    pub fields: Vec<RequestField>,
    field_ids: FxHashMap<Text, FieldId>,
    /// `None` for an unknown.
    meanings: Vec<Option<Variable>>,
    symbol_ids: FxHashMap<String, u32>,
}

impl Symbols {
    pub fn new(is_free: bool) -> Self {
        let fields = (0..FIRST_KEY).map(|_| RequestField::default()).collect();
        Self {
            is_free,
            fields,
            field_ids: FxHashMap::default(),
            meanings: Vec::new(),
            symbol_ids: FxHashMap::default(),
        }
    }

    /// `key` is in lower case; `name` is how an example spells it.
    pub fn key(&mut self, key: &Text, name: &Text) -> FieldId {
        *self.field_ids.entry(key.clone()).or_insert_with(|| {
            self.fields.push(RequestField { name: name.clone(), ..RequestField::default() });
            self.fields.len() - 1
        })
    }

    fn symbol(&mut self, name: String, meaning: Option<Variable>) -> u32 {
        *self.symbol_ids.entry(name).or_insert_with(|| {
            self.meanings.push(meaning);
            self.meanings.len() as u32 - 1
        })
    }

    pub fn unknown(&mut self, name: &str) -> u32 {
        self.symbol(format!("?{name}"), None)
    }

    pub fn variable(&mut self, key: &str, fallback: Option<&str>) -> u32 {
        let name = format!("${key}}}{}", fallback.map(|text| format!("'{text}")).unwrap_or_default());
        if self.is_free && has_symbol(&name) {
            return self.symbol(name, None);
        }
        let key = key.into();
        let field = self.key(&key, &key);
        self.fields[field].as_text = true;
        self.fields[field].as_variable = true;
        self.symbol(name, Some(Variable { field, fallback: fallback.map(Text::from) }))
    }

    pub fn meaning(&self, token: Token) -> Option<&Variable> {
        let Token::Symbol { id, .. } = token else { return None };
        self.meanings.get(id as usize)?.as_ref()
    }

    pub fn variables_in<'a>(&'a self, pattern: &'a Pattern) -> impl Iterator<Item = FieldId> + 'a {
        pattern.0.iter().filter_map(|token| Some(self.meaning(*token)?.field))
    }
}
