//! Terraform's numbers. It holds them as wide binary floats, so a literal reads back exactly, and arithmetic is exact
//! only on fractions of a power of two. Any other operation gives `None`.

use std::cmp::Ordering;
use std::fmt;

const MOST_DECIMALS: u32 = 30;
/// Terraform gives some numbers no more precision than a double has.
const MOST_EXACT: u128 = 1 << 53;

/// `digits` over ten to the `scale`, in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExactNumber {
    digits: i128,
    scale: u32,
}

impl ExactNumber {
    pub fn whole(value: i64) -> Self {
        Self { digits: value.into(), scale: 0 }
    }

    fn new(mut digits: i128, mut scale: u32) -> Option<Self> {
        while scale > 0 && digits % 10 == 0 {
            (digits, scale) = (digits / 10, scale - 1);
        }
        (scale <= MOST_DECIMALS).then_some(Self { digits, scale })
    }

    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        if !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let scale = i32::try_from(fraction.len()).ok()?.checked_sub(exponent.parse::<i16>().ok()?.into())?;
        let number = match u32::try_from(scale) {
            Ok(scale) => Self::new(digits, scale)?,
            Err(_) => Self::new(digits.checked_mul(10_i128.checked_pow(scale.unsigned_abs())?)?, 0)?,
        };
        if text.starts_with('-') { number.negated() } else { Some(number) }
    }

    pub fn as_whole(self) -> Option<i64> {
        self.digits.try_into().ok().filter(|_| self.scale == 0)
    }

    /// Terraform has a negative zero, which this type lacks.
    pub fn negated(self) -> Option<Self> {
        (self.digits != 0).then_some(Self { digits: -self.digits, ..self })
    }

    pub fn is_negative(self) -> bool {
        self.digits < 0
    }

    pub fn floor(self) -> Self {
        Self { digits: self.digits.div_euclid(10_i128.pow(self.scale)), scale: 0 }
    }

    pub fn ceiling(self) -> Self {
        Self { digits: self.floor().digits + i128::from(self.scale > 0), scale: 0 }
    }

    fn aligned(self, other: Self) -> Option<(i128, i128, u32)> {
        let scale = self.scale.max(other.scale);
        let widen = |number: Self| number.digits.checked_mul(10_i128.pow(scale - number.scale));
        Some((widen(self)?, widen(other)?, scale))
    }

    pub fn compare(self, other: Self) -> Option<Ordering> {
        self.aligned(other).map(|(one, other, _)| one.cmp(&other))
    }

    fn in_binary(self) -> Option<Self> {
        (self.digits.unsigned_abs() < MOST_EXACT && self.digits % 5_i128.pow(self.scale) == 0).then_some(self)
    }

    /// `operator` is one of `+ - * / %`.
    pub fn apply(self, operator: &str, other: Self) -> Option<Self> {
        let (left, right, scale) = self.in_binary()?.aligned(other.in_binary()?)?;
        let result = match operator {
            "+" => Self::new(left.checked_add(right)?, scale),
            "-" => Self::new(left.checked_sub(right)?, scale),
            "*" | "/" if (left == 0 && right < 0) || (left < 0 && right == 0) => None,
            "*" => Self::new(left.checked_mul(right)?, scale * 2),
            "/" => (0..=MOST_DECIMALS / 2).find_map(|scale| {
                let widened = left.checked_mul(10_i128.pow(scale))?;
                Self::new(widened.checked_div(right)?, scale).filter(|_| widened % right == 0)
            }),
            "%" => Self::new(left.checked_rem(right)?, scale),
            _ => None,
        };
        result?.in_binary()
    }
}

impl fmt::Display for ExactNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (size, unit) = (self.digits.unsigned_abs(), 10_u128.pow(self.scale));
        write!(f, "{}{}", if self.is_negative() { "-" } else { "" }, size / unit)?;
        if self.scale > 0 { write!(f, ".{:01$}", size % unit, self.scale as usize) } else { Ok(()) }
    }
}
