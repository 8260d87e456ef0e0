//! Formats counts and sizes.

/// "1 statement", "1,200 statements".
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

pub fn size(bytes: usize) -> String {
    match bytes / 100_000 {
        0..10 => format!("{} kB", bytes.div_ceil(1000)),
        tenths => format!("{}.{} MB", tenths / 10, tenths % 10),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_people_write_them() {
        assert_eq!(count(1, "line"), "1 line");
        assert_eq!(count(1_002_030, "line"), "1,002,030 lines");
        assert_eq!(size(1), "1 kB");
        assert_eq!(size(5_260_000), "5.2 MB");
    }
}
