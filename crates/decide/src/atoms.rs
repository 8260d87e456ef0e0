//! The fields of a request, and the interned tests on them.

use std::ops::Not;

use policy_diff_core::unknown::{SYMBOL_END, has_symbol};
use policy_diff_core::{Clause, OperatorFamily, Target, Test, TextSet};
use policy_diff_source::Text;
use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::pattern::{Pattern, Token};
use crate::sets::{Kind, Member, Scale, Syntax, ValueSet};

pub type FieldId = usize;
pub type SetId = usize;

pub const ACTION: FieldId = 0;
pub const RESOURCE: FieldId = 1;
pub const PRINCIPAL: FieldId = 2;
/// Every field from here on is a condition key.
pub const FIRST_KEY: FieldId = 3;

/// The resource of a call that names none. Only a bare `*` matches it.
pub const NO_RESOURCE: &str = "*";

/// A part of a request, and what the two policies say about its type.
#[derive(Debug, Default)]
pub struct Field {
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
pub enum Count {
    /// Some value passes.
    Some,
    /// There is exactly one value, and it passes.
    Only,
    NoneOrOnly,
}

/// A test on one field. A value passes when it is in the set or, with `outside`, when it is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atom {
    pub field: FieldId,
    pub count: Count,
    pub set: SetId,
    pub outside: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal {
    pub atom: usize,
    pub holds: bool,
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { holds: !self.holds, ..self }
    }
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
    pub fields: Vec<Field>,
    field_ids: FxHashMap<Text, FieldId>,
    /// `None` for an unknown.
    meanings: Vec<Option<Variable>>,
    symbol_ids: FxHashMap<String, u32>,
}

impl Symbols {
    /// `key` is in lower case; `name` is how an example spells it.
    pub fn key(&mut self, key: &Text, name: &Text) -> FieldId {
        *self.field_ids.entry(key.clone()).or_insert_with(|| {
            self.fields.push(Field { name: name.clone(), ..Field::default() });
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

/// What a policy variable's key holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Binding {
    Absent,
    /// A list of values, so patterns with the variable match nothing.
    Several,
    /// One value: these characters, with symbols for the parts left open.
    Shape(Pattern),
}

/// The bindings in force. A key without one may hold anything, or nothing.
pub type Bindings<'a> = &'a dyn Fn(FieldId) -> Option<Binding>;

#[derive(Debug)]
pub struct Atoms {
    pub symbols: Symbols,
    pub sets: Vec<ValueSet>,
    pub atoms: Vec<Atom>,
    pub budget: Budget,
    set_ids: FxHashMap<(Kind, TextSet), SetId>,
    atom_ids: FxHashMap<Atom, usize>,
}

impl Atoms {
    pub fn new(is_free: bool, budget: Budget) -> Self {
        let fields = (0..FIRST_KEY).map(|_| Field::default()).collect();
        let symbols = Symbols {
            is_free,
            fields,
            field_ids: FxHashMap::default(),
            meanings: Vec::new(),
            symbol_ids: FxHashMap::default(),
        };
        Self {
            symbols,
            sets: Vec::new(),
            atoms: Vec::new(),
            budget,
            set_ids: FxHashMap::default(),
            atom_ids: FxHashMap::default(),
        }
    }

    /// Learns what a clause says about its field. Every clause is surveyed before any is compiled.
    pub fn survey(&mut self, clause: &Clause) {
        let is_free = self.symbols.is_free;
        let mut values = clause.set.iter().filter(|text| !(is_free && has_symbol(text)));
        let is_not_arn = |text: &Text| {
            !text.starts_with("arn:") && !text.starts_with('*') || text.starts_with("arn:") && has_symbol(text)
        };
        match &clause.target {
            Target::Action => self.symbols.fields[ACTION].is_open |= values.any(|text| is_malformed_action(text)),
            Target::Resource => self.symbols.fields[RESOURCE].is_open |= values.any(is_not_arn),
            Target::Condition(test) if clause.unknown_cause().is_none() => {
                let id = self.symbols.key(&test.key, &test.written_key);
                let field = &mut self.symbols.fields[id];
                field.is_multi |= test.operator.quantifier.is_some();
                match (&test.operator.family, kind_of(test, &[])) {
                    (OperatorFamily::Null, _) => {}
                    (OperatorFamily::Bool, _) => field.as_bool = true,
                    (_, Kind::Ranges(scale, _)) if field.scales.contains(&scale) => {}
                    (_, Kind::Ranges(scale, _)) => field.scales.push(scale),
                    (family, _) => {
                        field.as_text = true;
                        field.as_arn |= *family == OperatorFamily::Arn;
                        field.is_open |= values.any(is_not_arn);
                    }
                }
            }
            _ => {}
        }
    }

    pub fn set(&mut self, kind: Kind, values: TextSet) -> SetId {
        self.budget.spend(20 + 10 * values.len());
        *self.set_ids.entry((kind, values)).or_insert_with_key(|(_, values)| {
            self.sets.push(ValueSet::new(kind, values.clone(), &mut self.symbols));
            self.sets.len() - 1
        })
    }

    pub fn literal(&mut self, atom: Atom) -> Literal {
        let atom = *self.atom_ids.entry(atom).or_insert_with(|| {
            self.atoms.push(atom);
            self.atoms.len() - 1
        });
        Literal { atom, holds: true }
    }

    /// Some value of the field is among these.
    pub fn any_of(&mut self, field: FieldId, kind: Kind, values: TextSet) -> Literal {
        let set = self.set(kind, values);
        self.literal(Atom { field, count: Count::Some, set, outside: false })
    }

    pub fn present(&mut self, field: FieldId) -> Literal {
        let set = self.set(Kind::Words(Syntax::Glob), TextSet::from_iter([]));
        self.literal(Atom { field, count: Count::Some, set, outside: true })
    }

    /// A test that may go either way for any request, whatever the others do.
    pub fn free(&mut self, name: &str) -> Literal {
        // No condition key that reaches the search starts with the end of a symbol.
        let key: Text = format!("{SYMBOL_END}{name}").into();
        let field = self.symbols.key(&key, &key);
        self.present(field)
    }

    pub fn set_of(&self, literal: Literal) -> &ValueSet {
        &self.sets[self.atoms[literal.atom].set]
    }

    pub fn field_of(&self, literal: Literal) -> FieldId {
        self.atoms[literal.atom].field
    }

    /// The set's templates with their variables replaced, less those that then match nothing.
    pub fn templates<'a>(&'a self, set: &'a ValueSet, bindings: Bindings<'a>) -> impl Iterator<Item = Pattern> + 'a {
        set.templates.iter().filter_map(move |template| Some(set.syntax().finish(self.substitute(template, bindings)?)))
    }

    fn substitute(&self, template: &Pattern, bindings: Bindings) -> Option<Pattern> {
        let mut tokens = Vec::with_capacity(template.0.len());
        for token in &template.0 {
            let bound = self.symbols.meaning(*token).and_then(|variable| Some((variable, bindings(variable.field)?)));
            let shape = match bound {
                None => {
                    tokens.push(*token);
                    continue;
                }
                Some((_, Binding::Several)) => return None,
                Some((variable, Binding::Absent)) => Pattern::word(variable.fallback.as_ref()?),
                Some((_, Binding::Shape(shape))) => shape,
            };
            let fold = matches!(token, Token::Symbol { fold: true, .. });
            self.budget.spend(size_of_val(&shape.0[..])).then_some(())?;
            tokens.extend(shape.0.into_iter().map(|part| match part {
                Token::Char(c) => Token::literal(c, fold),
                Token::Symbol { id, .. } => Token::Symbol { id, fold },
                other => other,
            }));
        }
        self.budget.spend(20 + template.0.len());
        Some(Pattern(tokens))
    }

    pub fn contains(&self, field: FieldId, set: &ValueSet, member: &Member, bindings: Bindings) -> bool {
        let budget = &self.budget;
        let is_listed = match &set.known {
            crate::sets::Known::Words(words) if field == RESOURCE && &*member.text == NO_RESOURCE => {
                budget.spend(2);
                words.has_bare_star()
            }
            _ => set.knows(&member.text, budget),
        };
        is_listed
            || member.marks.iter().any(|mark| set.covers(mark, budget))
            || self.templates(set, bindings).any(|pattern| {
                let names_a_resource = field != RESOURCE || &*member.text != NO_RESOURCE;
                (names_a_resource && pattern.matches(&member.text, budget))
                    || member.marks.iter().any(|mark| pattern.covers(mark, budget))
            })
    }
}

/// No request for a well-formed `prefix:name` matches it.
fn is_malformed_action(action: &str) -> bool {
    match action.bytes().filter(|byte| *byte == b':').count() {
        0 => !action.contains(['*', '?']),
        1 => action.starts_with(':') || action.ends_with(':'),
        _ => true,
    }
}

/// How a condition's values are read.
pub fn kind_of(test: &Test, values: &[Text]) -> Kind {
    use policy_diff_core::Order::Equal;
    match test.operator.family {
        // Without wildcards `StringEquals` and `StringLike` are one test, which lets it cancel.
        OperatorFamily::StringEquals if values.iter().any(|text| text.contains(['*', '?'])) => {
            Kind::Words(Syntax::Exact)
        }
        OperatorFamily::StringIgnoreCase | OperatorFamily::Bool => Kind::Words(Syntax::Folded),
        OperatorFamily::Arn => Kind::Words(Syntax::Arn),
        OperatorFamily::Numeric(order) => Kind::Ranges(Scale::Number, order),
        OperatorFamily::Date(order) => Kind::Ranges(Scale::Instant, order),
        OperatorFamily::Address => Kind::Ranges(Scale::Address, Equal),
        _ => Kind::Words(Syntax::Glob),
    }
}
