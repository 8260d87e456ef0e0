//! Under which settings of the user's inputs a request, or any request, moves.

use policy_diff_core::{Clause, Statement};
use policy_diff_report::{Level, Request};
use policy_diff_source::Guard;

use crate::comparison::Comparison;
use crate::direction::Direction;
use crate::evaluate::{Asked, count_caps};
use crate::formula::Formula;

/// How many requests are sought to widen the settings that the first one needs.
const MOST_REQUESTS: usize = 6;

impl Comparison<'_> {
    /// The settings under which a request that was found moves this way.
    pub fn when_it_moves(&mut self, direction: Direction, request: &Request) -> Guard {
        if self.sides.into_iter().flatten().all(|statement| statement.guard().is_none()) {
            return Guard::always();
        }
        let levels = self.counted.levels();
        let (asked, (sides, account)) = (Asked::new(request), self.certain(direction));
        let matched = sides.map(|statements| {
            let level = |statement: &Statement| asked.level_if_it_exists(statement, account);
            let guard = |statement: &Statement| statement.guard().cloned().unwrap_or_default();
            statements.iter().map(|own| (level(own), own.cap, guard(own))).collect::<Vec<_>>()
        });
        let reaches = |side, level: Level| {
            let any = |test: &dyn Fn(Level, Option<u8>) -> bool| {
                Guard::any(matched[side].iter().filter(|(own, cap, _)| test(*own, *cap)).map(|(.., guard)| guard))
            };
            let capped = |granted: Guard, cap| granted.and(&any(&|own, its| own > Level::None && its == Some(cap)));
            let allowed = match level {
                Level::Deny | Level::None => Guard::always(),
                _ => (0..count_caps(sides[side])).fold(any(&|own, cap| own >= level && cap.is_none()), capped),
            };
            allowed.and_not(&any(&|own, _| own == Level::Deny))
        };
        let crosses = |level| reaches(direction.high(), level).and_not(&reaches(direction.high().other(), level));
        let moves = levels.iter().fold(Guard::never(), |any, level| any.or(&crosses(*level)));
        // A request that was found for another question need not move.
        if moves.is_never() { Guard::always() } else { moves }
    }

    /// Settings under which some request moves this way: all of them, unless they are many.
    pub fn when_any_moves(&mut self, direction: Direction) -> Guard {
        if self.sides.into_iter().flatten().all(|statement| statement.guard().is_none()) {
            return Guard::always();
        }
        let mut so_far = Guard::never();
        for _ in 0..MOST_REQUESTS {
            let otherwise = [Clause::when(so_far.clone())];
            let Some(found) = self.find(&self.counted.moves(direction).and(!Formula::Passes(&otherwise))).found()
            else {
                break;
            };
            so_far = so_far.or(&self.when_it_moves(direction, &found.request));
        }
        if so_far.is_never() { Guard::always() } else { so_far }
    }
}
