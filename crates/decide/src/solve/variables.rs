//! Solves the fields that policy variables tie together.
//!
//! Each variable's key is split into cases. Concrete cases can give a request; cases that leave the
//! value open can only rule one out. Between the two a gap remains, and there the answer is unknown.

use super::FieldProblem;
use super::member::{Constraint, Wish};
use crate::answer::Answer;
use crate::atoms::Binding;
use crate::fields::FieldId;
use crate::pattern::{Pattern, Token};
use crate::sets::{FieldValue, Known, ValueSet, Words};
use policy_diff_source::Text;

/// Bounds the recursion, which takes one level for each variable.
const MOST_VARIABLES: usize = 24;
/// Symbols for the open parts of a value are numbered from here, by variable.
const OPEN_SYMBOLS: u32 = 1 << 31;
const SYMBOLS_PER_VARIABLE: u32 = 1 << 24;

type Solution = Vec<Vec<FieldValue>>;

struct Cases<'a> {
    problems: &'a [FieldProblem<'a>],
    variables: &'a [FieldId],
    /// For the first so many variables.
    bound: Vec<Binding>,
}

/// Values for each of the problems, which include one for each variable's key.
pub fn solve_together(problems: &[FieldProblem], variables: &[FieldId]) -> Answer<Solution> {
    Cases { problems, variables, bound: Vec::new() }.solve()
}

impl Cases<'_> {
    fn binding(&self, field: FieldId) -> Option<Binding> {
        self.variables
            .iter()
            .zip(&self.bound)
            .find(|(variable, _)| **variable == field)
            .map(|(_, binding)| binding.clone())
    }

    fn is_concrete(&self) -> bool {
        !self.bound.iter().any(|binding| matches!(binding, Binding::Shape(shape) if shape.has_symbol()))
    }

    fn solve(&mut self) -> Answer<Solution> {
        let mut solution = Some(Vec::new());
        for problem in self.problems {
            match problem.solve(&|field| self.binding(field)) {
                Answer::Found(members) => solution.iter_mut().for_each(|solution| solution.push(members.clone())),
                Answer::Impossible => return Answer::Impossible,
                Answer::Undecided => solution = None,
            }
        }
        let next = self.variables.get(self.bound.len());
        let Some(&own) = next.and_then(|variable| self.problems.iter().find(|problem| problem.field == *variable))
        else {
            return solution.filter(|_| self.is_concrete()).map_or(Answer::Undecided, Answer::Found);
        };
        if self.bound.len() == MOST_VARIABLES || own.atoms.budget.is_spent() {
            return Answer::Undecided;
        }
        let is_wanted = self.wanted_sets().any(|(_, set)| set.variables.contains(&own.field));
        if is_wanted {
            self.present(own, solution).or_else(|| self.given(Binding::Absent))
        } else {
            self.given(Binding::Absent).or_else(|| self.present(own, solution))
        }
    }

    fn given(&mut self, binding: Binding) -> Answer<Solution> {
        self.bound.push(binding);
        let answer = self.solve();
        self.bound.pop();
        answer
    }

    fn given_any(&mut self, shapes: impl IntoIterator<Item = Pattern>) -> Answer<Solution> {
        shapes
            .into_iter()
            .fold(Answer::Impossible, |answer, shape| answer.or_else(|| self.given(Binding::Shape(shape))))
    }

    /// `sketch` solves the problems with this variable still open.
    fn present(&mut self, own: FieldProblem, sketch: Option<Solution>) -> Answer<Solution> {
        // A set prefix is often put on a key that holds one value, such as a tag.
        let as_one_value = self.one_value(own, sketch);
        if !own.atoms.symbols.fields[own.field].is_multi {
            return as_one_value;
        }
        as_one_value.or_else(|| self.given(Binding::Several))
    }

    fn one_value(&mut self, own: FieldProblem, sketch: Option<Solution>) -> Answer<Solution> {
        if let Some(values) = self.every_value(own) {
            return self.given_any(values);
        }
        let mut guesses = if self.is_concrete() { self.plain_values(own) } else { Vec::new() };
        let first = guesses.drain(..guesses.len().min(1)).collect::<Vec<_>>();
        if let Answer::Found(solution) = self.given_any(first) {
            return Answer::Found(solution);
        }
        match self.given_any(self.shapes(own)) {
            Answer::Undecided if self.is_concrete() => {
                guesses.extend(self.values_from_context(own, sketch));
                Answer::Undecided.or_else(|| self.given_any(guesses))
            }
            settled => settled,
        }
    }

    /// Sets that a value must be in.
    fn wanted_sets(&self) -> impl Iterator<Item = (&FieldProblem<'_>, &ValueSet)> {
        self.problems.iter().flat_map(|problem| wanted(problem).into_iter().map(move |set| (problem, set)))
    }

    /// All that the key can hold, where a list of literals pins it, directly or through a template.
    fn every_value(&self, own: FieldProblem) -> Option<Vec<Pattern>> {
        if let Some(words) = wanted(&own).into_iter().find_map(only_literals) {
            return Some(words.literals.iter().map(|word| Pattern::word(word)).collect());
        }
        let is_single =
            |problem: &FieldProblem| !own.atoms.symbols.fields[problem.field].is_multi && !problem.allows_absence();
        self.wanted_sets().filter(|(problem, _)| is_single(problem)).find_map(|(problem, set)| {
            let Known::Words(words) = &set.known else { return None };
            let always_reads_it = words.literals.is_empty()
                && words.globs.is_empty()
                && set.syntax() != crate::sets::WordSyntax::Folded
                && set
                    .templates
                    .iter()
                    .all(|template| own.atoms.symbols.variables_in(template).any(|key| key == own.field));
            let pinned = wanted(problem).into_iter().find_map(only_literals).filter(|_| always_reads_it)?;
            Some(pinned.literals.iter().flat_map(|word| captures(own, set, word)).collect())
        })
    }

    /// Open values that between them stand for all that the key can hold.
    fn shapes(&self, own: FieldProblem) -> Vec<Pattern> {
        let first = OPEN_SYMBOLS + SYMBOLS_PER_VARIABLE * self.bound.len() as u32;
        let open =
            |index: usize| Token::Symbol { id: first + index as u32 % SYMBOLS_PER_VARIABLE, fold: false, wild: false };
        let described = wanted(&own).into_iter().find_map(|set| match &set.known {
            Known::Words(words) if set.templates.is_empty() && set.syntax() != crate::sets::WordSyntax::Arn => {
                Some(words)
            }
            _ => None,
        });
        let Some(words) = described else { return vec![Pattern(vec![open(0)])] };
        let shape = |pattern: &Pattern| {
            let keep =
                |(index, token): (usize, &Token)| if matches!(token, Token::Char(_)) { *token } else { open(index) };
            Pattern(pattern.0.iter().enumerate().map(keep).collect())
        };
        words
            .literals
            .iter()
            .map(|word| Pattern::word(word))
            .chain(words.globs.iter().map(|glob| shape(&glob.pattern)))
            .collect()
    }

    /// Two values that suit the key's own tests.
    fn plain_values(&self, own: FieldProblem) -> Vec<Pattern> {
        let (constraints, bindings) = (own.constraints(|_, _| true), |field| self.binding(field));
        let first = own.member(&constraints, &bindings, Wish::Anything).found();
        let second =
            first.as_ref().and_then(|first| own.member(&constraints, &bindings, Wish::Unlike(&first.text)).found());
        first.into_iter().chain(second).map(|member| Pattern::word(&member.text)).collect()
    }

    /// Values that make a template match a word found elsewhere, and a few that occur nowhere.
    fn values_from_context(&self, own: FieldProblem, sketch: Option<Solution>) -> Vec<Pattern> {
        let mut values = Vec::new();
        for (problem, members) in self.problems.iter().zip(sketch.unwrap_or_default()) {
            let sets = wanted(problem);
            let literals = sets
                .iter()
                .filter_map(|set| if let Known::Words(words) = &set.known { Some(&words.literals) } else { None });
            let words: Vec<&Text> =
                members.iter().map(|member| &member.text).chain(literals.flatten()).take(8).collect();
            for set in sets.iter().filter(|set| set.variables.contains(&own.field)) {
                values.extend(words.iter().flat_map(|word| captures(own, set, word)).take(16));
            }
        }
        values.extend(
            self.bound
                .iter()
                .filter_map(|binding| if let Binding::Shape(shape) = binding { Some(shape.clone()) } else { None }),
        );
        values.extend([&format!("value{}", self.bound.len()), "", "x", "x/x", "x:x"].map(Pattern::word));
        let mut distinct = Vec::new();
        for value in values {
            if !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        distinct
    }
}

/// The sets that the field's value must be in, if it has just one.
fn wanted<'a>(problem: &'a FieldProblem) -> Vec<&'a ValueSet> {
    let inside = |constraint: Constraint<'a>| constraint.inside.then_some(constraint.set);
    problem.constraints(|_, _| true).into_iter().filter_map(inside).collect()
}

fn only_literals(set: &ValueSet) -> Option<&Words> {
    match &set.known {
        Known::Words(words) if words.globs.is_empty() && set.templates.is_empty() => Some(words),
        _ => None,
    }
}

/// Every piece of `word` that the variable could stand for when one of the set's templates matches it.
fn captures(own: FieldProblem, set: &ValueSet, word: &str) -> Vec<Pattern> {
    let (atoms, mut found) = (own.atoms, Vec::new());
    let edges: Vec<usize> = word.char_indices().map(|(index, _)| index).chain([word.len()]).collect();
    for template in &set.templates {
        let is_own = |token: &Token| atoms.symbols.meaning(*token).is_some_and(|variable| variable.field == own.field);
        let Some(at) = template.0.iter().position(is_own) else { continue };
        let (head, tail) =
            (Pattern(template.0[..at].to_vec()).widened(), Pattern(template.0[at + 1..].to_vec()).widened());
        for (index, &start) in
            edges.iter().enumerate().filter(|(_, start)| head.matches(&word[..**start], &atoms.budget))
        {
            let ends = edges[index..].iter().take_while(|_| !atoms.budget.is_spent());
            for &end in ends.filter(|end| tail.matches(&word[**end..], &atoms.budget)) {
                atoms.budget.spend(8 * (end - start));
                found.push(Pattern::word(&word[start..end]));
            }
        }
    }
    found
}
