//! Finds one value that lies inside some sets and outside others.

use super::filler::Filler;
use super::word::{Union, find_word};
use super::{FieldProblem, caller};
use crate::answer::Answer;
use crate::atoms::Bindings;
use crate::fields::{ACTION, NO_RESOURCE, PRINCIPAL, RESOURCE, Scale};
use crate::pattern::{ANY, Pattern, Token};
use crate::sets::{FieldValue, Known, ValueSet, Words};
use policy_diff_source::Text;

#[derive(Clone, Copy)]
pub struct Constraint<'a> {
    pub set: &'a ValueSet,
    pub inside: bool,
}

#[derive(Clone, Copy)]
pub enum Wish<'a> {
    Anything,
    Exactly(&'a str),
    Unlike(&'a str),
}

/// A constraint with its templates filled in as far as the bindings go.
struct FilledSet<'a> {
    set: &'a ValueSet,
    /// Templates that are now plain patterns.
    plain: Vec<Pattern>,
    /// Templates that still hold a symbol. Any word of their widened form may turn out to match them.
    marks: Vec<Pattern>,
}

/// The constraints of one search, split by sign.
struct FilledSets<'a> {
    problem: &'a FieldProblem<'a>,
    inside: Vec<FilledSet<'a>>,
    outside: Vec<FilledSet<'a>>,
}

impl FieldProblem<'_> {
    pub(super) fn member(&self, constraints: &[Constraint], bindings: Bindings, wish: Wish) -> Answer<FieldValue> {
        if let (Some(word), Wish::Anything) = (self.only_word(constraints), wish) {
            return self.checked(FieldValue::new(word.clone()), constraints, bindings);
        }
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        for Constraint { set, inside: is_inside } in constraints {
            let (marks, plain) = self.atoms.templates(set, bindings).partition(Pattern::has_symbol);
            if *is_inside { &mut inside } else { &mut outside }.push(FilledSet { set, plain, marks });
        }
        let budget = &self.atoms.budget;
        budget.spend(40 + 8 * constraints.len());
        let is_excluded = |mark: &Pattern| {
            outside.iter().any(|filled: &FilledSet| {
                filled.set.covers(mark, budget)
                    || filled.plain.iter().chain(&filled.marks).any(|other| other.covers(mark, budget))
            })
        };
        inside.iter_mut().for_each(|filled| filled.marks.retain(|mark| !is_excluded(mark)));
        let sets = FilledSets { problem: self, inside, outside };
        let text = match wish {
            Wish::Exactly(text) => Some(text.into()).filter(|text: &Text| sets.accepts(text)).into(),
            _ if self.field == PRINCIPAL => sets.caller().into(),
            _ if self.atoms.symbols.fields[self.field].scales.is_empty() => sets.word(wish).into(),
            _ => sets.point(wish),
        };
        text.map(|text| sets.marked(text))
    }

    /// Most questions name one action, which leaves nothing to search for.
    fn only_word<'c>(&self, constraints: &[Constraint<'c>]) -> Option<&'c Text> {
        let is_plain = |own: &Constraint| own.set.templates.is_empty();
        if self.field != ACTION || !constraints.iter().all(is_plain) {
            return None;
        }
        constraints.iter().find_map(|own| match &own.set.known {
            Known::Words(Words { literals, globs }) if own.inside && globs.is_empty() && literals.len() == 1 => {
                literals.first()
            }
            _ => None,
        })
    }

    fn checked(&self, value: FieldValue, constraints: &[Constraint], bindings: Bindings) -> Answer<FieldValue> {
        let is_met = |own: &Constraint| self.atoms.contains(self.field, own.set, &value, bindings) == own.inside;
        let has_shape = DOMAINS.with(|domains| {
            let (shape, is_strict) = domains.of(self);
            !is_strict || shape.contains(&value.text, &self.atoms.budget)
        });
        (has_shape && constraints.iter().all(is_met)).then_some(value).into()
    }
}

impl FilledSets<'_> {
    fn holds_plainly(&self, filled: &FilledSet, text: &str) -> bool {
        let budget = &self.problem.atoms.budget;
        match &filled.set.known {
            Known::Words(words) if self.problem.field == RESOURCE && text == NO_RESOURCE => words.has_bare_star(),
            _ => filled.set.knows(text, budget) || filled.plain.iter().any(|pattern| pattern.matches(text, budget)),
        }
    }

    fn mark_for<'s>(&self, filled: &'s FilledSet, text: &str) -> Option<&'s Pattern> {
        filled.marks.iter().find(|mark| match mark.widened() {
            widened if self.problem.field == RESOURCE && text == NO_RESOURCE => {
                widened.0 == [ANY] && self.problem.atoms.symbols.variables_in(mark).next().is_none()
            }
            widened => widened.matches(text, &self.problem.atoms.budget),
        })
    }

    fn accepts_among(&self, text: &str, chosen: impl Fn(&ValueSet) -> bool) -> bool {
        let holds = |filled: &FilledSet| self.holds_plainly(filled, text) || self.mark_for(filled, text).is_some();
        self.inside.iter().all(|filled| !chosen(filled.set) || holds(filled))
            && !self.outside.iter().any(|filled| chosen(filled.set) && self.holds_plainly(filled, text))
    }

    fn accepts(&self, text: &str) -> bool {
        self.accepts_among(text, |_| true)
    }

    fn marked(&self, text: Text) -> FieldValue {
        let needy = self.inside.iter().filter(|filled| !filled.marks.is_empty() && !self.holds_plainly(filled, &text));
        let marks = needy.filter_map(|filled| self.mark_for(filled, &text)).cloned().collect();
        FieldValue { marks, ..FieldValue::new(text) }
    }

    fn caller(&self) -> Option<Text> {
        fn callers<'a>(filled: &FilledSet<'a>) -> Option<&'a crate::sets::Callers> {
            if let Known::Callers(callers) = &filled.set.known { Some(callers) } else { None }
        }
        let inside: Vec<_> = self.inside.iter().filter(|filled| filled.marks.is_empty()).filter_map(callers).collect();
        let outside: Vec<_> = self.outside.iter().filter_map(callers).collect();
        caller::find(inside, &outside, &self.problem.atoms.budget)
    }

    /// Looks only at the sets of words.
    fn word(&self, wish: Wish) -> Option<Text> {
        let FieldProblem { atoms, field, service, .. } = *self.problem;
        if field == RESOURCE && self.accepts(NO_RESOURCE) {
            return Some(NO_RESOURCE.into());
        }
        fn union<'a>(filled: &FilledSet<'a>, widen: bool) -> Option<Union<'a>> {
            let Known::Words(words) = &filled.set.known else { return None };
            let widened = filled.marks.iter().filter(|_| widen).map(Pattern::widened);
            Some(Union { words, extra: filled.plain.iter().cloned().chain(widened).collect() })
        }
        let taken = match wish {
            Wish::Unlike(text) => Some(text),
            _ => (field == RESOURCE).then_some(NO_RESOURCE),
        };
        let taken = Words::of(taken.map(Text::from).into_iter().collect(), Vec::new());
        let inside = self.inside.iter().filter_map(|filled| union(filled, true)).collect();
        let mut outside: Vec<_> = self.outside.iter().filter_map(|filled| union(filled, false)).collect();
        outside.push(Union { words: &taken, extra: Vec::new() });
        let filler = Filler::new(&atoms.symbols.fields[field].name, service);
        DOMAINS.with(|domains| find_word(inside, domains.of(self.problem), &outside, &filler, &atoms.budget))
    }

    /// For a key with a numeric, date or address test. Tests of different types on one key share only
    /// its presence, so a conflict between two of them proves nothing.
    fn point(&self, wish: Wish) -> Answer<Text> {
        let FieldProblem { atoms, field, .. } = *self.problem;
        let is_on = |set: &ValueSet, scale: Scale| matches!(&set.known, Known::Ranges(ranges) if ranges.scale == scale);
        for &scale in &atoms.symbols.fields[field].scales {
            let all = self.inside.iter().chain(&self.outside);
            let sets: Vec<_> = all
                .filter_map(|filled| if let Known::Ranges(ranges) = &filled.set.known { Some(ranges) } else { None })
                .filter(|ranges| ranges.scale == scale)
                .collect();
            atoms.budget.spend(sets.iter().map(|set| 4 * set.len()).sum());
            let points = scale.points(&sets).take_while(|_| atoms.budget.spend(40));
            let mut fitting = points.filter(|point| self.accepts_among(point, |set| is_on(set, scale))).peekable();
            if fitting.peek().is_none() {
                return Answer::Impossible;
            }
            if let Some(point) =
                fitting.find(|point| !matches!(wish, Wish::Unlike(taken) if taken == point) && self.accepts(point))
            {
                return Answer::Found(point.into());
            }
        }
        let literals = self
            .inside
            .iter()
            .filter_map(|filled| if let Known::Words(words) = &filled.set.known { Some(words) } else { None });
        let Some(word) = self.word(wish) else { return Answer::Impossible };
        let mut guesses = [word].into_iter().chain(literals.flat_map(|words| words.literals.iter().cloned()));
        guesses.find(|guess| self.accepts(guess)).map_or(Answer::Undecided, Answer::Found)
    }
}

/// The values that a request can hold in each kind of field.
struct Domains {
    action: Words,
    arn: Words,
    truth: Words,
    text: Words,
}

thread_local! {
    static DOMAINS: Domains = {
        let (one, run, colon) = (Token::One { colon: false }, Token::Star { colon: false }, Token::Char(':'));
        let arn = [Pattern::word("arn:").0, [run, colon].repeat(4), vec![ANY]].concat();
        let only = |tokens| Words::of(Vec::new(), vec![Pattern(tokens)]);
        Domains {
            action: only(vec![one, run, colon, one, run]),
            arn: only(arn),
            truth: Words::of(vec!["false".into(), "true".into()], Vec::new()),
            text: only(vec![ANY]),
        }
    };
}

impl Domains {
    /// The field's usual shape, and whether a value must have it.
    fn of(&self, problem: &FieldProblem) -> (&Words, bool) {
        let field = &problem.atoms.symbols.fields[problem.field];
        match problem.field {
            ACTION => (&self.action, !field.is_open),
            RESOURCE => (&self.arn, !field.is_open),
            _ if field.as_arn => (&self.arn, !field.is_open && !field.as_bool),
            _ if field.as_bool => (&self.truth, !field.as_text),
            _ => (&self.text, false),
        }
    }
}
