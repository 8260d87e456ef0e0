//! Numbers, instants, addresses and bytes, as condition operators read them.

use std::net::IpAddr;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
pub use ipnet::IpNet;
pub use rust_decimal::Decimal;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

/// Within these, the midpoint of any two values is still exact.
const MOST_WHOLE_DIGITS: u32 = 18;
const MOST_DECIMALS: u32 = 9;

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_numeral(text: &str) -> bool {
    let unsigned = |text| str::strip_prefix(text, ['+', '-']).unwrap_or(text);
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, decimals) = unsigned(mantissa).split_once('.').unwrap_or((unsigned(mantissa), "0"));
    is_digits(whole) && is_digits(decimals) && is_digits(unsigned(exponent))
}

pub fn number(text: &str) -> Option<Decimal> {
    if !is_numeral(text) {
        return None;
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (mut value, exponent) = (Decimal::from_str_exact(mantissa).ok()?.normalize(), exponent.parse::<i8>().ok()?);
    if exponent < 0 {
        value.set_scale(value.scale() + u32::from(exponent.unsigned_abs())).ok()?;
    }
    (0..exponent).try_fold(value, |value, _| value.checked_mul(Decimal::TEN)).map(|value| value.normalize())
}

/// A valid number or date with more digits than we compare exactly.
pub(crate) fn is_too_precise(text: &str) -> bool {
    let fits = |n: Decimal| n.scale() <= MOST_DECIMALS && n.abs() < Decimal::from(10u64.pow(MOST_WHOLE_DIGITS));
    if is_numeral(text) {
        return !number(text).is_some_and(fits);
    }
    let decimals = text.split_once('.').map_or(0, |(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count());
    decimals > MOST_DECIMALS as usize && instant(text).is_some()
}

/// Seconds since the epoch, from epoch seconds or W3C ISO 8601. A missing time or zone is the start of the period in UTC.
pub fn instant(text: &str) -> Option<Decimal> {
    if is_numeral(text) {
        return number(text);
    }
    let (date, rest) = text.split_once(['T', 't', ' ']).unwrap_or((text, "00:00"));
    let (clock, zone) = rest.split_at(rest.find(['Z', 'z', '+', '-']).unwrap_or(rest.len()));
    let day = if date.len() == "2020-01".len() { "-01" } else { "" };
    let seconds = ":00".repeat(2usize.saturating_sub(clock.matches(':').count()));
    let zone = match (zone.len(), zone.split_at_checked(3)) {
        (0, _) => "Z".to_string(),
        (3, _) => format!("{zone}:00"),
        (5, Some((hours, minutes))) => format!("{hours}:{minutes}"),
        _ => zone.to_string(),
    };
    let moment = OffsetDateTime::parse(&format!("{date}{day}T{clock}{seconds}{zone}"), &Rfc3339).ok()?;
    Decimal::try_from_i128_with_scale(moment.unix_timestamp_nanos(), 9).ok().map(|seconds| seconds.normalize())
}

/// ISO 8601 in UTC for a whole second in the years 1 to 9999, else epoch seconds.
pub fn instant_text(seconds: Decimal) -> String {
    let whole = seconds.is_integer().then(|| i64::try_from(seconds).ok()).flatten();
    match whole.and_then(|whole| OffsetDateTime::from_unix_timestamp(whole).ok()).filter(|moment| moment.year() > 0) {
        Some(moment) => {
            let ((year, month, day), (hour, minute, second)) = (moment.to_calendar_date(), moment.to_hms());
            format!("{year:04}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z", u8::from(month))
        }
        None => seconds.normalize().to_string(),
    }
}

/// A block with its host bits dropped. A bare address is a block of one.
pub fn network(text: &str) -> Option<IpNet> {
    let (host, prefix) = text.split_once('/').map_or((text, None), |(host, prefix)| (host, Some(prefix)));
    let host = address(host)?;
    match prefix {
        None => Some(host.into()),
        Some(prefix) if is_digits(prefix) => IpNet::new(host, prefix.parse().ok()?).ok().map(|block| block.trunc()),
        Some(_) => None,
    }
}

/// Leading zeros in IPv4 are decimal.
pub fn address(text: &str) -> Option<IpAddr> {
    text.parse().ok().or_else(|| {
        let octets: Option<Vec<u8>> =
            text.split('.').map(|octet| octet.parse().ok().filter(|_| is_digits(octet))).collect();
        <[u8; 4]>::try_from(octets?).ok().map(IpAddr::from)
    })
}

pub fn canonical_base64(text: &str) -> Option<String> {
    let config = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(base64::engine::DecodePaddingMode::Indifferent);
    let engine = GeneralPurpose::new(&base64::alphabet::STANDARD, config);
    engine.decode(text).ok().map(|bytes| engine.encode(bytes))
}
