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
    let gap = countLeadingZeros(fraction);
    let kind = select(0u, INFINITE, field != 0u) | select(0u, ZERO, (fraction == 0u) == (field == 0u));
    x = Real(vec2u(0u, fraction << gap), -126 - i32(gap), x.flags | kind);
  }
  return x;
}

fn real_from_float64(a: vec2u) -> Real {
  let field = (a.y >> 20u) & 0x7ffu;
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
  let gap = 1u - (mantissa.y >> 31u);
  return Real(left64(mantissa, gap) | vec2u(u32(inexact), 0u), exponent - i32(gap), flags);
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

// For a `small` that is finite, and no larger than `large` unless that is zero. It does not round.
fn real_add(large: Real, small: Real) -> Real {
  let aligned = right64(small.mantissa, min(u32(large.exponent - small.exponent), 62u) + 1u);
  let opposite = ((large.flags ^ small.flags) & NEGATIVE) != 0u;
  let sum = add64(right64(large.mantissa, 1u), negate64_if(aligned, opposite));
  if ((large.flags & NAN) == ZERO) { return small; }
  let result = real_from(sum, large.exponent - 62, large.flags);
  return Real(result.mantissa, result.exponent, select(result.flags, large.flags, large.flags >= INFINITE));
}

// The quotient to `bits` bits, from 54 to 62. The mantissas' lowest bits are ignored.
fn real_divide(a: Real, b: Real, bits: u32) -> Real {
  let divisor = right64(b.mantissa, 1u);
  var division = Division(vec2u(), right64(a.mantissa, 1u));
  division = divide_further(division, divisor, 18u);
  division = divide_further(division, divisor, 18u);
  division = divide_further(division, divisor, 18u);
  if (bits > 54u) { division = divide_further(division, divisor, bits - 54u); }
  division = settle(division, divisor);
  return real_normalise(
    left64(division.quotient, 63u - bits),
    !is_zero64(division.rest),
    a.exponent - b.exponent,
    quotient_flags(a.flags, b.flags),
  );
}

// The root of a zero or of +infinity is itself, and that of any other negative number is NaN.
fn root_flags(flags: u32) -> u32 { return flags | select(0u, NAN, (flags & (NEGATIVE | ZERO)) == NEGATIVE); }

// A square root is a long division by twice the root so far. This finds `bits` more bits of it,
// the last of which is bit `place`. `inverse` is just under 1 / (2 root), in the high word's units.
fn root_further(so_far: Division, inverse: f32, bits: u32, place: u32) -> Division {
  let digit = u32(f32(so_far.rest.y) * (inverse * f32(1u << bits)));
  let root = add64(so_far.quotient, left64(vec2u(digit, 0u), place));
  return Division(root, subtract64(left64(so_far.rest, bits), short_product(digit, add64(so_far.quotient, root))));
}

// To 54 bits. The square, from 1 to 4, and its root have 60 bits after the point.
fn real_sqrt(x: Real) -> Real {
  let square = select(right64(x.mantissa, 3u), right64(x.mantissa, 2u), (x.exponent & 1) == 1);
  let inverse = inverseSqrt(f32(square.y)) * (UNDERESTIMATE * 0x1p-15f);
  var root = root_further(Division(vec2u(), square), 2.0 * inverse, 18u, 42u);
  root = root_further(root, inverse, 17u, 25u);
  root = root_further(root, inverse, 18u, 7u);
  let next = left64(root.quotient, 1u) | vec2u(1u << 7u, 0u);
  let is_short = !less64(root.rest, next);
  let exact = equal64(root.rest, select(vec2u(), next, is_short));
  let mantissa = left64(add64(root.quotient, vec2u(select(0u, 1u << 7u, is_short), 0u)), 3u);
  return Real(mantissa | vec2u(u32(!exact), 0u), x.exponent >> 1u, root_flags(x.flags));
}
