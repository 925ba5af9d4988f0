// Floats of any format, unpacked for integer code, so that every adapter gives the same bits.

const NEGATIVE = 1u;
const ZERO = 2u;
const INFINITE = 4u;
const NAN = ZERO | INFINITE;  // As zero times infinity is.

// mantissa * 2^(exponent - 63). The top bit is set; the lowest is set if any below it was lost.
// With the flag ZERO or INFINITE, only the flags count.
struct Real { mantissa: vec2u, exponent: i32, flags: u32 }

// magnitude * 2^scale
fn real_from(magnitude: vec2u, scale: i32, sign: u32) -> Real {
  let gap = leading_zeros64(magnitude);
  return Real(left64(magnitude, gap), scale + 63 - i32(gap), sign | select(0u, ZERO, gap == 64u));
}

fn real_from_int64(a: vec2u) -> Real { return real_from(int64_absolute(a), 0, a.y >> 31u); }
fn real_from_int32(a: i32) -> Real { return real_from(vec2u(0u, u32(abs(a))), -32, u32(a < 0)); }
fn real_from_uint64(a: vec2u) -> Real { return real_from(a, 0, 0u); }

fn real_from_float32(a: u32) -> Real {
  let field = (a >> 23u) & 0xffu;
  let fraction = (a << 8u) & ~SIGN32;
  var x = Real(vec2u(0u, fraction | SIGN32), i32(field) - 127, a >> 31u);
  if (field - 1u >= 0xfeu) {
    let gap = leading_zeros32(fraction);
    let kind = select(0u, INFINITE, field != 0u) | select(0u, ZERO, (fraction == 0u) == (field == 0u));
    x = Real(vec2u(0u, fraction << gap), -126 - i32(gap), x.flags | kind);
  }
  return x;
}

fn real_from_float64(a: vec2u) -> Real {
  let field = float64_field(a);
  let fraction = left64(a, 11u) & ~SIGN64;
  var x = Real(fraction | SIGN64, i32(field) - 1023, a.y >> 31u);
  if (field - 1u >= 0x7feu) {
    x = real_from(fraction, -1022 - 63, x.flags);
    x.flags ^= select(0u, NAN, field != 0u);
  }
  return x;
}

// Rounds to a float with fields of these widths, which fits one word: to nearest, ties to even.
fn real_to_word(x: Real, exponent_bits: u32, fraction_bits: u32) -> u32 {
  let top = (1u << exponent_bits) - 1u;
  let infinity = top << fraction_bits;
  let field = x.exponent + i32(top / 2u);
  var mantissa = (x.mantissa.y >> 1u) | min(x.mantissa.x | (x.mantissa.y & 1u), 1u);
  if (field < 1) { mantissa = sticky_right64(vec2u(mantissa, 0u), u32(1 - field)).x; }
  let dropped = 30u - fraction_bits;
  let rounded = (mantissa + (1u << (dropped - 1u)) - 1u + ((mantissa >> dropped) & 1u)) >> dropped;
  // The hidden bit, and any carry out of rounding, land in the exponent field.
  let finite = min((u32(clamp(field, 1, i32(top)) - 1) << fraction_bits) + rounded, infinity);
  let magnitude = select(finite, select(0u, infinity, x.flags >= INFINITE), x.flags >= ZERO);
  let sign = (x.flags & NEGATIVE) << (exponent_bits + fraction_bits);
  return select(sign | magnitude, infinity | (1u << (fraction_bits - 1u)), x.flags >= NAN);
}

fn real_to_float16(x: Real) -> u32 { return real_to_word(x, 5u, 10u); }
fn real_to_float32(x: Real) -> u32 { return real_to_word(x, 8u, 23u); }

fn real_to_float64(x: Real) -> vec2u {
  var head = (x.flags << 31u) | (u32(x.exponent + 1022) << 20u);
  var mantissa = x.mantissa;
  if (x.flags >= ZERO || u32(x.exponent + 1022) >= 0x7feu) {
    let huge = select(x.exponent > 0, x.flags >= INFINITE, x.flags >= ZERO);
    head = select((x.flags << 31u) | select(0u, INFINITY64.y, huge), NAN64.y, x.flags >= NAN);
    let subnormal = sticky_right64(mantissa, u32(-1022 - x.exponent));
    mantissa = select(subnormal, vec2u(), huge || x.flags >= ZERO);
  }
  return float64_round(head, mantissa);
}

// The magnitude times 2^bits, without its fraction, and wrapped to 64 bits.
fn real_to_fixed(x: Real, bits: i32) -> vec2u {
  let shift = x.exponent - 63 + bits;
  let moved = select(left64(x.mantissa, u32(shift)), right64(x.mantissa, u32(-shift)), shift < 0);
  return select(vec2u(), moved, abs(shift) < 64);
}

// For a mantissa whose leading bit may be one place too low.
fn real_normalise(mantissa: vec2u, inexact: bool, exponent: i32, flags: u32) -> Real {
  let is_low = mantissa.y < SIGN32;
  let moved = select(mantissa, left64(mantissa, 1u), is_low);
  return Real(moved | vec2u(u32(inexact), 0u), exponent - i32(is_low), flags);
}

fn product_flags(a: u32, b: u32) -> u32 { return ((a ^ b) & NEGATIVE) | ((a | b) & NAN); }

fn quotient_flags(a: u32, b: u32) -> u32 {
  return product_flags(a, (b & NEGATIVE) | ((b & ZERO) << 1u) | ((b & INFINITE) >> 1u));
}

// The exponent stops far outside every format, so that a product of many factors cannot wrap it.
fn real_multiply(a: Real, b: Real) -> Real {
  let product = full_product64(a.mantissa, b.mantissa);
  let exponent = clamp(a.exponent + b.exponent + 1, -0x20000000, 0x20000000);
  return real_normalise(product.zw, !is_zero64(product.xy), exponent, product_flags(a.flags, b.flags));
}

// As real_multiply, but only to 59 bits.
fn real_times(a: Real, b: Real) -> Real {
  let product = rough_product64(a.mantissa, b.mantissa);
  return real_normalise(product, false, a.exponent + b.exponent + 1, product_flags(a.flags, b.flags));
}

// For a `small` that is finite, and no larger than `large` unless that is zero. It does not round.
fn real_add(large: Real, small: Real) -> Real {
  let aligned = right64(small.mantissa, min(u32(large.exponent - small.exponent), 62u) + 1u);
  let opposite = ((large.flags ^ small.flags) & NEGATIVE) != 0u;
  let sum = add64(right64(large.mantissa, 1u), negate64_if(aligned, opposite));
  if ((large.flags & NAN) == ZERO) { return small; }
  let result = real_from(sum, large.exponent - 62, large.flags);
  return Real(result.mantissa, result.exponent, select(result.flags, large.flags, large.flags >= INFINITE));
}

// A mantissa's top 56 bits, as 28, 14 and 14.
fn limbs_of(m: vec2u) -> vec3i {
  return vec3i(vec3u(m.y >> 4u, ((m.y << 10u) | (m.x >> 22u)) & 0x3fffu, (m.x >> 8u) & 0x3fffu));
}

// The digits that a long division has found lately, and what remains. Both may be negative.
struct LongDivision { digits: i32, rest: vec3i }

// Finds 14 more bits from a float32 estimate. The rest stays exact, and needs no carries: its top
// limb may wrap on the way, but ends up small.
fn next_digit(so_far: LongDivision, divisor: vec3i, inverse: f32) -> LongDivision {
  let rest = so_far.rest;
  let digit = nearest_product(f32(rest[0] + (rest[1] >> 14u)), inverse);
  let moved = vec3i((rest[0] << 14u) + rest[1], rest[2], 0);
  return LongDivision((so_far.digits << 14u) + digit, moved - digit * divisor);
}

// The quotient of the top 56 bits. Its own last 7 are an estimate, which lies on the right side of
// the others, so that it rounds correctly.
fn real_divide(a: Real, b: Real) -> Real {
  let divisor = limbs_of(b.mantissa);
  let inverse = 0x1p14f / f32(divisor[0]);
  let start = LongDivision(0, limbs_of(a.mantissa));
  let upper = next_digit(next_digit(start, divisor, inverse), divisor, inverse);
  let lower = next_digit(next_digit(LongDivision(0, upper.rest), divisor, inverse), divisor, inverse);
  let middle = lower.rest[1] + (lower.rest[2] >> 14u);
  let rest = (lower.rest[0] + (middle >> 14u)) | min((middle | lower.rest[2]) & 0x3fff, 1);
  let tail = clamp(rest, -1, 1) + nearest_product(f32(rest), inverse * 0x1p-7f);
  let high = (upper.digits << 3u) + ((lower.digits + (tail >> 7u)) >> 25u);
  let mantissa = vec2u(vec2i((lower.digits << 7u) + tail, high));
  return real_normalise(mantissa, false, a.exponent - b.exponent, quotient_flags(a.flags, b.flags));
}

// The root of a zero or of +infinity is itself, and that of any other negative number is NaN.
fn root_flags(flags: u32) -> u32 { return flags | select(0u, NAN, (flags & (NEGATIVE | ZERO)) == NEGATIVE); }

// The root of the top 56 bits, to 54, which is never halfway between two float64s. It is a long
// division by twice the first 28 bits, whose rests are small, and so exact in one wrapping word.
fn real_sqrt(x: Real) -> Real {
  let square = select(right64(x.mantissa, 1u), x.mantissa, (x.exponent & 1) == 1);
  let top = f32(square.y);
  let inverse = inverseSqrt(top);
  let rough = i32(top * inverse * 0x1p8f);
  var rest = i32(right64(square, 16u).x) - rough * rough;
  let root = (rough << 4u) + nearest_product(f32(rest), inverse * 0x1p-5f);
  rest = i32(right64(square, 8u).x) - root * root;
  let first = nearest_product(f32(rest), inverse);
  rest = (rest << 13u) - 2 * root * first;
  let second = nearest_product(f32(rest), inverse);
  rest = (rest << 13u) - 2 * root * second;
  rest += ((((-second * second) >> 13u) - 2 * first * second) >> 13u) - first * first;
  let low = (first << 13u) + second + (rest >> 31u);
  let mantissa = vec2u(vec2i((low << 10u) | 1, (root << 4u) + (low >> 22u)));
  return Real(mantissa, x.exponent >> 1u, root_flags(x.flags));
}
