//! Sets of numbers, instants and addresses, and the few points that stand for all others.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use policy_diff_core::Order;
use policy_diff_core::scalar::{self, Decimal};
use policy_diff_core::unknown::has_symbol;
use policy_diff_source::Text;

use crate::budget::StepBudget;
use crate::fields::Scale;

#[derive(Debug)]
pub struct Ranges {
    pub scale: Scale,
    order: Order,
    /// Sorted.
    bounds: Vec<Decimal>,
    /// First and last address of each block: sorted, and none inside another.
    blocks: Vec<(IpAddr, IpAddr)>,
    /// Unknowns read as values of their own.
    names: Vec<Text>,
}

impl Scale {
    fn read(self, text: &str) -> Option<Decimal> {
        if self == Self::Instant { scalar::instant(text) } else { scalar::number(text) }
    }

    /// A value from each region that these sets cut the scale into, the plainest first.
    pub fn points<'a>(self, sets: &[&'a Ranges]) -> Box<dyn Iterator<Item = String> + 'a> {
        let names: Vec<String> = sets.iter().flat_map(|set| &set.names).map(Text::to_string).collect();
        if self == Self::Address {
            let blocks: Vec<_> = sets.iter().flat_map(|set| &set.blocks).collect();
            let starts: Vec<_> = blocks.iter().map(|block| block.0).collect();
            let outsiders =
                [Ipv4Addr::new(203, 0, 113, 1).into(), Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1).into()];
            let origins = [Ipv4Addr::UNSPECIFIED.into(), Ipv6Addr::UNSPECIFIED.into()];
            let past_ends = blocks.into_iter().filter_map(|block| next_address(block.1));
            let points = outsiders.into_iter().chain(starts).chain(past_ends).chain(origins);
            return Box::new(points.map(|address: IpAddr| address.to_string()).chain(names));
        }
        let mut bounds: Vec<Decimal> = sets.iter().flat_map(|set| &set.bounds).copied().collect();
        tiny_sort::stable::sort(&mut bounds);
        let neighbours = bounds.iter().flat_map(|bound| [*bound, bound + Decimal::ONE, bound - Decimal::ONE]);
        let midpoints = bounds.windows(2).map(|pair| (pair[0] + pair[1]) / Decimal::TWO);
        let points: Vec<Decimal> = neighbours.chain(midpoints).chain([Decimal::ONE]).collect();
        let spell = move |point: Decimal| match self {
            Self::Instant => scalar::instant_text(point),
            _ => point.normalize().to_string(),
        };
        Box::new(points.into_iter().map(spell).chain(names))
    }
}

fn next_address(address: IpAddr) -> Option<IpAddr> {
    match address {
        IpAddr::V4(v4) => v4.to_bits().checked_add(1).map(|bits| Ipv4Addr::from_bits(bits).into()),
        IpAddr::V6(v6) => v6.to_bits().checked_add(1).map(|bits| Ipv6Addr::from_bits(bits).into()),
    }
}

impl Ranges {
    pub fn new(scale: Scale, order: Order, values: &[Text]) -> Self {
        let names = values.iter().filter(|text| has_symbol(text)).cloned().collect();
        let (mut bounds, mut blocks) = (Vec::new(), Vec::new());
        if scale == Scale::Address {
            blocks.extend(
                values.iter().filter_map(|text| scalar::network(text)).map(|net| (net.network(), net.broadcast())),
            );
            tiny_sort::stable::sort_by_key(&mut blocks, |(first, last)| (*first, std::cmp::Reverse(*last)));
            blocks.dedup_by(|inner, outer| inner.1 <= outer.1);
        } else {
            bounds.extend(values.iter().filter_map(|text| scale.read(text)));
            tiny_sort::stable::sort(&mut bounds);
        }
        Self { scale, order, bounds, blocks, names }
    }

    pub fn len(&self) -> usize {
        self.bounds.len() + self.blocks.len() + self.names.len()
    }

    pub fn contains(&self, text: &str, budget: &StepBudget) -> bool {
        budget.spend(if self.scale == Scale::Instant { 120 } else { 30 } + self.names.len());
        if self.names.iter().any(|name| **name == *text) {
            return true;
        }
        if self.scale == Scale::Address {
            return scalar::address(text).is_some_and(|address| {
                self.blocks
                    .get(self.blocks.partition_point(|block| block.1 < address))
                    .is_some_and(|block| block.0 <= address)
            });
        }
        let Some(value) = self.scale.read(text) else { return false };
        let loosest = match self.order {
            Order::Equal => return self.bounds.binary_search(&value).is_ok(),
            Order::Less | Order::LessOrEqual => self.bounds.last(),
            Order::Greater | Order::GreaterOrEqual => self.bounds.first(),
        };
        loosest.is_some_and(|bound| self.order.holds(value.cmp(bound)))
    }
}
