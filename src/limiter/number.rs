//! Reading and writing numbers exactly, with no floating point.

use super::Invalid;

/// The most that `burst`, `limit` and `cost` may be.
pub const MAX_COUNT: u64 = 1_000_000_000;

/// Digits and exponents past this are refused, so that products of two numbers fit 128 bits.
const MAX_DIGITS: u32 = 24;

/// A decimal number as an exact fraction.
#[derive(Clone, Copy)]
pub(super) struct Decimal {
    pub negative: bool,
    pub top: u128,
    pub bottom: u128,
}

impl Decimal {
    pub const ONE: Self = Self { negative: false, top: 1, bottom: 1 };

    /// Takes a number such as `5`, `-0.25`, `100,000` or `1e6` off the front of `text`.
    pub fn take(text: &mut &[u8]) -> Option<Self> {
        let mut rest = *text;
        let negative = take_sign(&mut rest);
        let mut top = 0;
        let mut digits = take_digits(&mut rest, &mut top)?;
        // "1,000" groups thousands; "0,500" and "1,5" would be decimal commas, which are refused.
        while let [b',' | b'_', after @ ..] = rest {
            rest = after;
            if top == 0 || take_digits(&mut rest, &mut top)? != 3 {
                return None;
            }
        }
        let mut exponent = 0;
        if let [b'.', after @ ..] = rest {
            rest = after;
            let places = take_digits(&mut rest, &mut top)?;
            digits += places;
            exponent -= i64::from(places);
        }
        // The e of "5 every minute" starts no exponent.
        if let [b'e', b'0'..=b'9' | b'-' | b'+', ..] = rest {
            rest = &rest[1..];
            let sign = if take_sign(&mut rest) { -1 } else { 1 };
            let mut power = 0;
            if take_digits(&mut rest, &mut power)? == 0 {
                return None;
            }
            exponent += sign * power.min(1000) as i64;
        }
        if digits == 0 {
            return None;
        }
        *text = rest;
        let scale = 10u128.pow(exponent.unsigned_abs().min(38) as u32);
        let (top, bottom) =
            if exponent < 0 { (top, scale) } else { (top.saturating_mul(scale), 1) };
        Some(Self { negative, top, bottom })
    }
}

fn take_sign(text: &mut &[u8]) -> bool {
    let [sign @ (b'-' | b'+'), rest @ ..] = *text else { return false };
    *text = rest;
    *sign == b'-'
}

/// Appends the leading digits to `value`, and returns how many there were.
fn take_digits(text: &mut &[u8], value: &mut u128) -> Option<u32> {
    let mut count = 0;
    while let [digit @ b'0'..=b'9', rest @ ..] = *text {
        if *value >= 10u128.pow(MAX_DIGITS) {
            return None;
        }
        *value = *value * 10 + u128::from(digit - b'0');
        *text = rest;
        count += 1;
    }
    Some(count)
}

/// `text` in lower case without its spaces, which is the form that the parsers read.
pub(super) fn squeeze(text: &str) -> Vec<u8> {
    let mut squeezed = String::new();
    let mut previous = ' ';
    let mut letters = text.trim().chars().peekable();
    while let Some(letter) = letters.next() {
        if !letter.is_whitespace() {
            previous = letter;
            squeezed.push(letter.to_ascii_lowercase());
        } else if previous.is_ascii_digit() && letters.peek().is_some_and(char::is_ascii_digit) {
            // A space between digits groups thousands: "5 10" must not become 510.
            squeezed.push('_');
        }
    }
    squeezed.into_bytes()
}

/// Reads a whole number from `least` to `most`.
pub(crate) fn parse_whole(text: &str, least: u64, most: u64) -> Result<u64, Invalid> {
    parse_scaled(text, 1, least, most, "is not a whole number")
}

/// Reads a number such as `0.25` as thousandths, from `least` to `most` of them.
pub(crate) fn parse_thousandths(text: &str, least: u64, most: u64) -> Result<u64, Invalid> {
    parse_scaled(text, 1000, least, most, "is not a number with at most three decimals")
}

/// Reads `true` or `false`, or another of YAML's words for them.
pub(crate) fn parse_flag(text: &str) -> Result<bool, Invalid> {
    let words = ["true", "yes", "on", "false", "no", "off"];
    let index = words.iter().position(|word| word.eq_ignore_ascii_case(text));
    index.map(|index| index < 3).ok_or_else(|| Invalid::value(text, "is not true or false"))
}

fn parse_scaled(
    text: &str,
    scale: u128,
    least: u64,
    most: u64,
    hint: &str,
) -> Result<u64, Invalid> {
    let squeezed = squeeze(text);
    let mut rest = squeezed.as_slice();
    let number =
        Decimal::take(&mut rest).map(|n| Decimal { top: n.top.saturating_mul(scale), ..n });
    let number = number.filter(|n| rest.is_empty() && n.top % n.bottom == 0);
    let number = number.ok_or_else(|| Invalid::value(text, hint))?;
    let value = number.top / number.bottom;
    let (problem, bound) = if (number.negative && value > 0) || value < u128::from(least) {
        ("must be at least", least)
    } else if value > u128::from(most) {
        ("is above the limit of", most)
    } else {
        return Ok(value as u64);
    };
    Err(Invalid::value(text, &format!("{problem} {}", decimal(bound.into(), scale, 3))))
}

/// `1234567` as "1,234,567".
pub fn grouped(value: u64) -> String {
    decimal(value.into(), 1, 0)
}

/// `top / bottom` with grouped thousands, rounded down to at most `places` decimals.
pub(crate) fn decimal(top: u128, bottom: u128, places: u32) -> String {
    let mut reversed = Vec::new();
    let mut whole = top / bottom;
    loop {
        reversed.push(char::from(b'0' + (whole % 10) as u8));
        whole /= 10;
        if whole == 0 {
            break;
        }
        if reversed.len() % 4 == 3 {
            reversed.push(',');
        }
    }
    let mut text: String = reversed.into_iter().rev().collect();
    let mut shown = text.len();
    let mut rest = top % bottom;
    text.push('.');
    for _ in 0..places {
        let digit = (rest * 10 / bottom) as u8;
        rest = rest * 10 % bottom;
        text.push(char::from(b'0' + digit));
        if digit != 0 {
            shown = text.len();
        }
    }
    text.truncate(shown);
    text
}

/// `part` of `whole` as a rounded percentage with up to `places` decimals. Near 0% and 100% it takes
/// more, so that some never reads as none, nor most as all.
pub fn percent(part: u64, whole: u64, places: u32) -> String {
    let (part, whole) = (u128::from(part), u128::from(whole.max(1)));
    let edge = part.min(whole.saturating_sub(part));
    let enough = |more: &u32| edge == 0 || edge * 10u128.pow(more + 2) >= whole;
    let places = places + (0..12).find(enough).unwrap_or(12);
    let scale = 10u128.pow(places);
    decimal((part * 200 * scale + whole) / (2 * whole), scale, places) + "%"
}

/// "1 request" or "1,200 requests".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `a × b` in full. WebAssembly has no wide multiplication, so there it is avoided where it can be.
#[inline(always)]
pub(crate) fn product(a: u64, b: u128) -> i128 {
    // Inlined, the wide product would be worked out every time, to save a branch.
    #[cfg_attr(target_arch = "wasm32", cold, inline(never))]
    #[cfg_attr(not(target_arch = "wasm32"), inline(always))]
    fn wide(a: u64, b: u128) -> i128 {
        (u128::from(a) * b) as i128
    }
    if cfg!(target_arch = "wasm32") && a.leading_zeros() + b.leading_zeros() >= 128 {
        (a * b as u64).into()
    } else {
        wide(a, b)
    }
}

pub(crate) const fn greatest_common_divisor(mut a: u128, mut b: u128) -> u128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
