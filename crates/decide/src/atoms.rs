//! The interned tests on the fields of a request.

use std::ops::Not;

use policy_diff_core::unknown::{SYMBOL_END, SYMBOL_START, has_symbol};
use policy_diff_core::{Clause, OperatorFamily, Target, Test, TextSet};
use policy_diff_source::Text;
use policy_diff_source::scan::count_of;
use rustc_hash::FxHashMap;

use crate::budget::StepBudget;
use crate::fields::{ACTION, FieldId, NO_RESOURCE, RESOURCE, Scale, Symbols};
use crate::pattern::{Pattern, Token};
use crate::sets::{FieldValue, SetKind, ValueSet, WordSyntax};

pub type SetId = usize;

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
    pub budget: StepBudget,
    set_ids: FxHashMap<(SetKind, TextSet), SetId>,
    atom_ids: FxHashMap<Atom, usize>,
}

impl Atoms {
    pub fn new(is_free: bool, budget: StepBudget) -> Self {
        Self {
            symbols: Symbols::new(is_free),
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
        // Whatever its unknowns are, `index/${name}` is no ARN, and must still match some request.
        let never_arn = |text: &Text| {
            let head = text.split([SYMBOL_START, '*', '?', '$']).next().unwrap_or_default();
            !head.starts_with("arn:") && !"arn:".starts_with(head)
        };
        let has_other_name = || clause.set.iter().any(never_arn);
        let is_not_arn = |text: &Text| {
            !text.starts_with("arn:") && !text.starts_with('*') || text.starts_with("arn:") && has_symbol(text)
        };
        match &clause.target {
            Target::Action => self.symbols.fields[ACTION].is_open |= values.any(|text| is_malformed_action(text)),
            Target::Resource => self.symbols.fields[RESOURCE].is_open |= values.any(is_not_arn) || has_other_name(),
            Target::Condition(test) if !clause.is_opaque() => {
                let symbolic = clause.symbolic_key().map(|key| &key.symbolic);
                let id = self.symbols.key(&test.key, symbolic.unwrap_or(&test.written_key));
                let field = &mut self.symbols.fields[id];
                // It may be any other key, so it may hold whatever that one does.
                if is_free && symbolic.is_some() {
                    (field.is_multi, field.as_text, field.is_open) = (true, true, true);
                }
                field.is_multi |= test.operator.quantifier.is_some();
                match (&test.operator.family, kind_of(test, &[])) {
                    (OperatorFamily::Null, _) => {}
                    (OperatorFamily::Bool, _) => field.as_bool = true,
                    (_, SetKind::Ranges(scale, _)) if field.scales.contains(&scale) => {}
                    (_, SetKind::Ranges(scale, _)) => field.scales.push(scale),
                    (family, _) => {
                        field.as_text = true;
                        field.as_arn |= *family == OperatorFamily::Arn;
                        field.is_open |= values.any(is_not_arn) || has_other_name();
                    }
                }
            }
            _ => {}
        }
    }

    pub fn set(&mut self, kind: SetKind, values: TextSet) -> SetId {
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
    pub fn any_of(&mut self, field: FieldId, kind: SetKind, values: TextSet) -> Literal {
        let set = self.set(kind, values);
        self.literal(Atom { field, count: Count::Some, set, outside: false })
    }

    pub fn present(&mut self, field: FieldId) -> Literal {
        let set = self.set(SetKind::Words(WordSyntax::Glob), TextSet::from_iter([]));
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
                Token::Symbol { id, wild, .. } => Token::Symbol { id, fold, wild },
                other => other,
            }));
        }
        self.budget.spend(20 + template.0.len());
        Some(Pattern(tokens))
    }

    pub fn contains(&self, field: FieldId, set: &ValueSet, member: &FieldValue, bindings: Bindings) -> bool {
        let budget = &self.budget;
        let is_listed = match &set.known {
            crate::sets::Known::Words(words) if field == RESOURCE && &*member.text == NO_RESOURCE => {
                budget.spend(2);
                words.has_bare_star()
            }
            _ => set.knows(&member.text, budget),
        };
        if is_listed || (member.marks.is_empty() && set.templates.is_empty()) {
            return is_listed;
        }
        member.marks.iter().any(|mark| set.covers(mark, budget))
            || self.templates(set, bindings).any(|pattern| {
                let names_a_resource = field != RESOURCE || &*member.text != NO_RESOURCE;
                (names_a_resource && pattern.matches(&member.text, budget))
                    || member.marks.iter().any(|mark| pattern.covers(mark, budget))
            })
    }
}

/// No request for a well-formed `prefix:name` matches it.
fn is_malformed_action(action: &str) -> bool {
    match count_of(b':', action.as_bytes()) {
        0 => !action.contains(['*', '?']),
        1 => matches!(action.as_bytes(), [b':', ..] | [.., b':']),
        _ => true,
    }
}

/// How a condition's values are read.
pub fn kind_of(test: &Test, values: &[Text]) -> SetKind {
    use policy_diff_core::Order::Equal;
    match test.operator.family {
        // Without wildcards `StringEquals` and `StringLike` are one test, which lets it cancel. An unknown may hold some.
        OperatorFamily::StringEquals if values.iter().any(|text| text.contains(['*', '?']) || has_symbol(text)) => {
            SetKind::Words(WordSyntax::Exact)
        }
        OperatorFamily::StringIgnoreCase | OperatorFamily::Bool => SetKind::Words(WordSyntax::Folded),
        OperatorFamily::Arn => SetKind::Words(WordSyntax::Arn),
        OperatorFamily::Numeric(order) => SetKind::Ranges(Scale::Number, order),
        OperatorFamily::Date(order) => SetKind::Ranges(Scale::Instant, order),
        OperatorFamily::Address => SetKind::Ranges(Scale::Address, Equal),
        _ => SetKind::Words(WordSyntax::Glob),
    }
}
