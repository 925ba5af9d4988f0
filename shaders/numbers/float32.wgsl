// float32 arithmetic on bit patterns, with NumPy's results.

const INFINITY32 = 0x7f800000u;
const NAN32 = 0x7fc00000u;
const ONE32 = 0x3f800000u;
const HALF32 = 0x3f000000u;

// The bits of a result. No compiler knows that `p.zero` is 0, so none can fuse or reorder the
// operation that made it with the one that uses it.
fn float32_bits(x: f32) -> u32 { return bitcast<u32>(x) ^ p.zero; }

// These three are the hardware's, and may flush subnormals.
fn float32_add(a: u32, b: u32) -> u32 { return float32_bits(bitcast<f32>(a) + bitcast<f32>(b)); }
fn float32_multiply(a: u32, b: u32) -> u32 { return float32_bits(bitcast<f32>(a) * bitcast<f32>(b)); }

// Compilers fold x - x to 0, which is wrong for infinities and NaN.
fn float32_subtract(a: u32, b: u32) -> u32 { return float32_add(a, b ^ (SIGN32 ^ p.zero)); }

fn float32_halve(a: u32) -> u32 { return float32_multiply(a, HALF32); }
fn float32_negative(a: u32) -> u32 { return a ^ SIGN32; }
fn float32_absolute(a: u32) -> u32 { return a & ~SIGN32; }

fn float32_signbit(a: u32) -> bool { return a >= SIGN32; }
fn float32_is_zero(a: u32) -> bool { return float32_absolute(a) == 0u; }
fn float32_isnan(a: u32) -> bool { return float32_absolute(a) > INFINITY32; }
fn float32_isinf(a: u32) -> bool { return float32_absolute(a) == INFINITY32; }
fn float32_isfinite(a: u32) -> bool { return float32_absolute(a) < INFINITY32; }

// An unsigned integer that grows with the number, and is the same for both zeros.
fn float32_rank(a: u32) -> u32 { return select(a | SIGN32, 0u - a, a >= SIGN32); }
fn float32_sort_key(a: u32) -> u32 { return select(float32_rank(a), ~0u, float32_isnan(a)); }

// Whether |a| < |b|, where NaN is larger than infinity.
fn float32_smaller(a: u32, b: u32) -> bool { return float32_absolute(a) < float32_absolute(b); }

fn float32_neither_nan(a: u32, b: u32) -> bool {
  return max(float32_absolute(a), float32_absolute(b)) <= INFINITY32;
}

fn float32_equal(a: u32, b: u32) -> bool { return select(float32_is_zero(a | b), !float32_isnan(a), a == b); }

fn float32_less(a: u32, b: u32) -> bool {
  return select(false, float32_rank(a) < float32_rank(b), float32_neither_nan(a, b));
}

fn float32_less_equal(a: u32, b: u32) -> bool {
  return select(false, float32_rank(a) <= float32_rank(b), float32_neither_nan(a, b));
}

// Whether a comes before b, where -0 comes before +0. Two negative numbers' bits are in reverse order.
fn float32_before(a: u32, b: u32) -> bool { return (i32(a) < i32(b)) != ((a & b) >= SIGN32); }

// The next number away from zero, or towards it.
fn float32_step(a: u32, outwards: bool) -> u32 { return a + select(~0u, 1u, outwards); }

// The bits that lie below the point, in a number of at least 1.
fn float32_fraction_mask(a: u32) -> u32 { return 0x7fffffu >> min(((a >> 23u) & 0xffu) - 127u, 23u); }

fn float32_floor(a: u32) -> u32 {
  let mask = float32_fraction_mask(a);
  // Not a choice by `a > SIGN32`: llvmpipe gets that wrong where it knows that `a` is positive.
  let small = select(sign_mask(a) & (SIGN32 | ONE32), a, float32_is_zero(a));
  return select((a + (mask & sign_mask(a))) & ~mask, small, float32_absolute(a) < ONE32);
}

fn float32_rint(a: u32) -> u32 {
  let mask = float32_fraction_mask(a);
  let odd = min(a & (mask + 1u), 1u);
  let small = (a & SIGN32) | select(0u, ONE32, float32_absolute(a) > HALF32);
  return select((a + ((mask + odd) >> 1u)) & ~mask, small, float32_absolute(a) < ONE32);
}

// WGSL's own division may be 2.5 ulp off, so it only estimates the 24-bit quotient. The exact
// remainder corrects that, and then rounds it: a quotient is never halfway between two such numbers.
fn float32_divide(a: u32, b: u32) -> u32 {
  let x = real_from_float32(a);
  let y = real_from_float32(b);
  let doubled = u32(x.mantissa.y < y.mantissa.y);
  let dividend = x.mantissa.y >> (8u - doubled);
  let divisor = y.mantissa.y >> 8u;
  let inverse = 1.0 / f32(divisor);
  var quotient = u32(f32(dividend) * inverse * 0x1p23f);
  quotient += u32(i32(floor(f32(i32((dividend << 23u) - quotient * divisor)) * inverse)));
  quotient += u32(i32((dividend << 23u) - quotient * divisor) > i32(divisor >> 1u));
  let exponent = x.exponent - y.exponent - i32(doubled);
  if ((x.flags | y.flags) < ZERO && u32(exponent + 126) < 0xfeu) {
    return ((a ^ b) & SIGN32) | ((u32(exponent + 126) << 23u) + quotient);
  }
  // A subnormal rounds again, and must know on which side the true quotient lies.
  let mantissa = (quotient << 8u) + int32_sign((dividend << 23u) - quotient * divisor);
  return real_to_float32(Real(vec2u(0u, mantissa), exponent, quotient_flags(x.flags, y.flags)));
}

// Finds the whole root of square * 2^24, which has 25 bits, from two estimates: see UNDERESTIMATE.
fn float32_sqrt(a: u32) -> u32 {
  let x = real_from_float32(a);
  let square = x.mantissa.y >> (7u - u32(x.exponent & 1));
  let inverse = inverseSqrt(f32(square)) * UNDERESTIMATE;
  var root = u32(f32(square) * inverse * 0x1p12f);
  root += u32(f32((square << 24u) - root * root) * inverse * 0x1p-13f);
  root += u32((square << 24u) - root * root > 2u * root);
  let rest = (square << 24u) - root * root;
  return real_to_float32(Real(vec2u(rest, root << 7u), x.exponent >> 1u, root_flags(x.flags)));
}

fn float32_hypot(a: u32, b: u32) -> u32 {
  let octaves = float32_excess_octaves(a, b);
  let z = complex64_rescale(vec2u(a, b), -octaves);
  let root = float32_sqrt(float32_add(float32_square(z.x), float32_square(z.y)));
  return select(float32_rescale(root, octaves), INFINITY32, complex64_isinf(vec2u(a, b)));
}

// C's fmod: the exact remainder, with the sign of a.
fn float32_fmod(a: u32, b: u32) -> u32 {
  let invalid = !float32_isfinite(a) || float32_isnan(b) || float32_is_zero(b);
  if (invalid || float32_smaller(a, b)) { return select(a, NAN32, invalid); }
  let x = real_from_float32(a);
  let y = real_from_float32(b);
  var rest = x.mantissa.y >> 8u;
  for (var shift = x.exponent - y.exponent; shift >= 0; shift -= 8) {
    rest = (rest << u32(min(shift, 8))) % (y.mantissa.y >> 8u);
  }
  return real_to_float32(real_from(vec2u(0u, rest), y.exponent - 55, x.flags));
}
