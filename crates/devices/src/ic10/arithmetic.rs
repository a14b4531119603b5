//! What the instructions that only calculate do with their numbers.
//!
//! Every function gives the same bits on any machine, except for the sign and payload of a NaN,
//! which no program can see.

use super::{Comparison, Function};

/// Bits are worked on as whole numbers of this width, and a sign.
const BITS: u32 = 53;
/// Two numbers that are this near always count as approximately equal.
const NEAREST: f64 = 8.0 * f32::from_bits(1) as f64;

fn signed(number: f64) -> i64 {
    libm::fmod(number, (1u64 << BITS) as f64) as i64
}

fn unsigned(number: f64) -> i64 {
    signed(number) & ((2 << BITS) - 1)
}

/// Keeps the low bits, and takes the next one for the sign.
fn number(bits: i64) -> f64 {
    let spare = i64::BITS - BITS - 1;
    (bits << spare >> spare) as f64
}

fn shift_left(a: f64, by: f64) -> f64 {
    number(signed(a).wrapping_shl(signed(by) as u32))
}

fn field_mask(start: f64, length: f64) -> Result<i64, String> {
    if start >= 0.0 && length >= 1.0 && start + length <= f64::from(BITS) {
        Ok(((1 << length as u32) - 1) << start as u32)
    } else {
        Err(format!("{length} bits from bit {start} do not lie within the {BITS} of a number"))
    }
}

pub(crate) fn extract_bits(source: f64, start: f64, length: f64) -> Result<f64, String> {
    Ok(number((unsigned(source) & field_mask(start, length)?) >> start as u32))
}

pub(crate) fn insert_bits(target: f64, field: f64, start: f64, length: f64) -> Result<f64, String> {
    let mask = field_mask(start, length)?;
    Ok(number((unsigned(target) & !mask) | ((unsigned(field) << start as u32) & mask)))
}

fn modulo(a: f64, b: f64) -> f64 {
    let remainder = libm::fmod(a, b);
    if remainder < 0.0 { remainder + b } else { remainder }
}

pub(super) fn function(mnemonic: &str) -> Option<Function> {
    use Function::{Binary, Ternary, Unary};

    Some(match mnemonic {
        "move" => Unary(|a| a),
        "abs" => Unary(f64::abs),
        "ceil" => Unary(libm::ceil),
        "floor" => Unary(libm::floor),
        "round" => Unary(f64::round_ties_even),
        "trunc" => Unary(libm::trunc),
        "sqrt" => Unary(libm::sqrt),
        "exp" => Unary(libm::exp),
        "log" => Unary(libm::log),
        "sin" => Unary(libm::sin),
        "cos" => Unary(libm::cos),
        "tan" => Unary(libm::tan),
        "asin" => Unary(libm::asin),
        "acos" => Unary(libm::acos),
        "atan" => Unary(libm::atan),
        "not" => Unary(|a| number(!signed(a))),
        "add" => Binary(|a, b| a + b),
        "sub" => Binary(|a, b| a - b),
        "mul" => Binary(|a, b| a * b),
        "div" => Binary(|a, b| a / b),
        "mod" => Binary(modulo),
        "pow" => Binary(libm::pow),
        "atan2" => Binary(libm::atan2),
        // Unlike `f64::max`, these pass a NaN on, and choose between 0 and -0 alike everywhere.
        "max" => Binary(|a, b| if a > b || a.is_nan() { a } else { b }),
        "min" => Binary(|a, b| if a < b || a.is_nan() { a } else { b }),
        "and" => Binary(|a, b| number(signed(a) & signed(b))),
        "or" => Binary(|a, b| number(signed(a) | signed(b))),
        "xor" => Binary(|a, b| number(signed(a) ^ signed(b))),
        "nor" => Binary(|a, b| number(!(signed(a) | signed(b)))),
        "sla" | "sll" => Binary(shift_left),
        "sra" => Binary(|a, by| number(signed(a).wrapping_shr(signed(by) as u32))),
        "srl" => Binary(|a, by| number(unsigned(a).wrapping_shr(signed(by) as u32))),
        "select" => Ternary(|a, b, c| if a != 0.0 { b } else { c }),
        "lerp" => Ternary(|a, b, share| a + (b - a) * share.clamp(0.0, 1.0)),
        _ => return None,
    })
}

fn tolerance(a: f64, b: f64, share: f64) -> f64 {
    (share * a.abs().max(b.abs())).max(NEAREST)
}

/// Finds a comparison such as `lt`, and says how many numbers it takes.
pub(super) fn comparison(name: &str) -> Option<(Comparison, usize)> {
    Some(match name {
        "eq" => (|a, b, _| a == b, 2),
        "ne" => (|a, b, _| a != b, 2),
        "lt" => (|a, b, _| a < b, 2),
        "le" => (|a, b, _| a <= b, 2),
        "gt" => (|a, b, _| a > b, 2),
        "ge" => (|a, b, _| a >= b, 2),
        "ap" => (|a, b, share| (a - b).abs() <= tolerance(a, b, share), 3),
        "na" => (|a, b, share| (a - b).abs() > tolerance(a, b, share), 3),
        "nan" => (|a, _, _| a.is_nan(), 1),
        "nanz" => (|a, _, _| !a.is_nan(), 1),
        _ => return None,
    })
}
