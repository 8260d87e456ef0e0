//! Two policies, and the search for a request that satisfies a formula over them.

use policy_diff_core::{Clause, Statement, Target};
use policy_diff_report::{Cause, Level, PerSide, Request, Side};
use rustc_hash::FxHashSet;

use crate::answer::Answer;
use crate::bounds::{Bound, Trust, bounded};
use crate::budget::StepBudget;
use crate::choosable::Choosable;
use crate::direction::{Direction, PerDirection};
use crate::distinct::distinct;
use crate::evaluate::{Asked, decide};
use crate::formula::{Counted, Formula, Ruling};
use crate::replay::{Extremes, Replay};
use crate::space::Space;

/// A request that satisfies a formula whatever the unknowns are, as the plain evaluator confirms.
#[derive(Clone, Debug, PartialEq)]
pub struct Witness {
    pub before: Level,
    pub after: Level,
    /// No unknown bears on the two levels. Otherwise they are those least favourable to the formula.
    pub is_exact: bool,
    /// Its texts may hold symbols, which a `Legend` spells for a person.
    pub request: Request,
}

/// The two sides with no unknown left but trusted ones, read so that a move in one direction is certain.
struct Bounded {
    least: PerSide<Vec<Statement>>,
    most: PerSide<Vec<Statement>>,
    /// The least of the high side, against the most of the low side.
    space: Space,
}

pub struct Comparison<'a> {
    pub(crate) sides: PerSide<&'a [Statement]>,
    account: Option<&'a str>,
    budget: StepBudget,
    /// Leaves every unknown free, so what is impossible here is impossible.
    pub(crate) space: Space,
    /// Of the unknowns on either side, each once.
    pub(crate) causes: Vec<Cause>,
    /// Made when first needed, and never where all is known.
    bounded: PerDirection<Option<Bounded>>,
    /// Set by the conclusion, before anything is proved.
    pub(crate) ruled_out: PerDirection<bool>,
    pub(crate) counted: Counted,
}

impl Witness {
    pub fn direction(&self) -> Direction {
        if self.after > self.before { Direction::More } else { Direction::Less }
    }
}

impl<'a> Comparison<'a> {
    /// `account` is the resource's own, if known. Principals must have been through `resolve_principals`.
    pub fn new(sides: PerSide<&'a [Statement]>, account: Option<&'a str>, budget: StepBudget) -> Self {
        let mut causes: Vec<Cause> = sides.into_iter().flatten().flat_map(Statement::unknown_causes).collect();
        causes.extend(sides.into_iter().flatten().find_map(Statement::guard).map(|_| Cause::Reference));
        tiny_sort::stable::sort(&mut causes);
        causes.dedup();
        let space = Space::new(sides, account, !causes.is_empty(), budget.clone());
        Self {
            sides,
            account,
            budget,
            space,
            causes,
            bounded: PerDirection::default(),
            ruled_out: PerDirection::default(),
            counted: Counted::EveryLevel,
        }
    }

    /// For all that decides an identity's requests, so that its verdict is on allowed against not allowed.
    pub fn of_access(sides: PerSide<&'a [Statement]>, budget: StepBudget) -> Self {
        Self { counted: Counted::Access, ..Self::new(sides, None, budget) }
    }

    pub fn budget(&self) -> &StepBudget {
        &self.budget
    }

    /// The distinct rulings that one statement can give.
    pub fn rulings(&self, side: Side, statement: usize) -> impl Iterator<Item = Ruling> + use<> {
        let Space { statements, has_strengths, .. } = &self.space;
        let can_give = |ruling| {
            (ruling != Ruling::AllowsDirectly || *has_strengths)
                && statements[side].get(statement).is_some_and(|rules| !rules.group(ruling).is_empty())
        };
        Ruling::PLAIN.map(|ruling| can_give(ruling).then_some(ruling)).into_iter().flatten()
    }

    /// A request that is found satisfies the formula whatever the unknowns are, and one that is impossible is so
    /// whatever they are. To prove a request, an expression that both sides hold is read as a value of its own.
    pub fn find(&mut self, formula: &Formula) -> Answer<Witness> {
        let candidate = self.candidate(formula);
        self.prove(formula, candidate)
    }

    /// Whether [`Comparison::find`] would answer "impossible". It saves the work of proving a request.
    pub fn rules_out(&mut self, formula: &Formula) -> bool {
        self.candidate(formula).is_impossible()
    }

    /// The request as a witness that it moves this way, if its levels are exact.
    pub fn replay(&mut self, direction: Direction, request: Request) -> Option<Witness> {
        self.confirmed(&self.counted.moves(direction), direction, request).filter(|witness| witness.is_exact)
    }

    /// Whether the after side allows the request directly, whatever the unknowns are.
    pub fn surely_allows_now(&mut self, request: &Request) -> bool {
        let (sides, account) =
            if self.causes.is_empty() { (self.sides, self.account) } else { self.certain(Direction::More) };
        decide(sides.after, request, account).0 == Level::Allow
    }

    /// A request that satisfies the formula under some values of the unknowns.
    pub(crate) fn candidate(&mut self, formula: &Formula) -> Answer<(Direction, Request)> {
        self.space.cases(formula).iter().fold(Answer::Impossible, |answer, case| {
            answer.or_else(|| self.space.solve(case).map(|request| (case.demands.direction(), request)))
        })
    }

    pub(crate) fn prove(&mut self, formula: &Formula, candidate: Answer<(Direction, Request)>) -> Answer<Witness> {
        let witness = match candidate {
            Answer::Impossible => return Answer::Impossible,
            _ if !self.causes.is_empty() => self.bounded_witness(formula),
            Answer::Found((direction, request)) => self.confirmed(formula, direction, request),
            Answer::Undecided => None,
        };
        witness.map_or(Answer::Undecided, Answer::Found)
    }

    fn bounded_witness(&mut self, formula: &Formula) -> Option<Witness> {
        let mut directions: Vec<_> = self.space.cases(formula).iter().map(|case| case.demands.direction()).collect();
        tiny_sort::stable::sort(&mut directions);
        directions.dedup();
        directions.into_iter().find_map(|direction| {
            let cases = self.bounded(direction).space.cases(formula);
            cases.iter().filter(|case| case.demands.direction() == direction).find_map(|case| {
                let request = self.bounded(direction).space.solve(case).found()?;
                self.confirmed(formula, direction, request)
            })
        })
    }

    fn confirmed(&mut self, formula: &Formula, direction: Direction, request: Request) -> Option<Witness> {
        // The evaluator counts no steps itself, and most actions cost it one glance.
        let weight = |clause: &Clause| if clause.target == Target::Action { 4 } else { 40 };
        let clauses = self.sides.into_iter().flatten().flat_map(|statement| &statement.clauses);
        self.budget.spend(clauses.map(|clause| weight(clause) * clause.set.len()).sum());
        let account = self.account;
        let sides = if self.causes.is_empty() {
            self.sides.map(|statements| Extremes { least: statements, most: statements })
        } else {
            let Bounded { least, most, .. } = &*self.bounded(direction);
            PerSide::from_fn(|side| Extremes { least: &least[side], most: &most[side] })
        };
        let replay = Replay::new(Asked::new(&request), account, sides);
        if !replay.is_sure(formula, true) {
            return None;
        }
        let PerSide { before, after } = PerSide::from_fn(|side| replay.level(side, least_favourable(direction, side)));
        let is_exact =
            Side::BOTH.into_iter().all(|side| replay.level(side, Bound::Least) == replay.level(side, Bound::Most));
        Some(Witness { before, after, is_exact, request })
    }

    /// The sides as they are least favourable to a move this way.
    pub(crate) fn certain(&mut self, direction: Direction) -> (PerSide<&[Statement]>, Option<&'a str>) {
        let account = self.account;
        let Bounded { least, most, .. } = &*self.bounded(direction);
        (certain(direction, least, most), account)
    }

    fn bounded(&mut self, direction: Direction) -> &mut Bounded {
        let Self { sides, account, budget, ruled_out, .. } = self;
        self.bounded[direction].get_or_insert_with(|| {
            // Where the change runs one way nothing was replaced, so nothing is another name for something else.
            let is_one_way = ruled_out[direction.opposite()];
            let distinct = if is_one_way { FxHashSet::default() } else { distinct(*sides) };
            let trust = Trust {
                values: &|unknown| is_one_way || distinct.contains(unknown),
                facts: &Choosable::of(*sides, is_one_way),
            };
            let [least, most] = [Bound::Least, Bound::Most].map(|bound| sides.map(|side| bounded(side, bound, trust)));
            Bounded {
                space: Space::new(certain(direction, &least, &most), *account, false, budget.clone()),
                least,
                most,
            }
        })
    }
}

fn certain<'s>(
    direction: Direction,
    least: &'s PerSide<Vec<Statement>>,
    most: &'s PerSide<Vec<Statement>>,
) -> PerSide<&'s [Statement]> {
    PerSide::from_fn(|side| &if least_favourable(direction, side) == Bound::Least { least } else { most }[side][..])
}

fn least_favourable(direction: Direction, side: Side) -> Bound {
    if side == direction.high() { Bound::Least } else { Bound::Most }
}
