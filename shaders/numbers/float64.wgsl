// float64 arithmetic in integer code, with NumPy's results. The low word comes first.

const INFINITY64 = vec2u(0u, 0x7ff00000u);
const NAN64 = vec2u(0u, 0x7ff80000u);
const ONE64 = vec2u(0u, 0x3ff00000u);
const HALF64 = vec2u(0u, 0x3fe00000u);

// Rounds a mantissa to its top 53 bits, ties to even, and adds them to the sign and exponent in
// `head`. So the hidden bit, and any carry out of rounding, land in the exponent field.
fn float64_round(head: u32, mantissa: vec2u) -> vec2u {
  let kept = right64(mantissa, 11u);
  return add64(kept, vec2u(u32((mantissa.x & 0x7ffu) + (kept.x & 1u) > 0x400u), head));
}

// The mantissa of a magnitude, with the hidden bit at bit 62. Subnormals pass a field of 1.
fn float64_addend(magnitude: vec2u, field: u32) -> vec2u {
  return left64(vec2u(magnitude.x, magnitude.y - ((field - 1u) << 20u)), 10u);
}

// It has no branch, since it is also the step of every sum.
fn float64_add(a: vec2u, b: vec2u) -> vec2u {
  let swap = less64(float64_absolute(a), float64_absolute(b));
  let sign = select(a.y, b.y, swap) & SIGN32;
  let opposite = (a.y ^ b.y) >= SIGN32;
  let large = float64_absolute(select(a, b, swap));
  let small = float64_absolute(select(b, a, swap));
  let field = max(large.y >> 20u, 1u);
  let small_field = max(small.y >> 20u, 1u);
  let aligned = sticky_right64(float64_addend(small, small_field), field - small_field);
  let sum = add64(float64_addend(large, field), negate64_if(aligned, opposite));
  // A subnormal sum moves up only as far as the exponent can come down.
  let gap = min(leading_zeros64(sum), field);
  let rounded = float64_round((field - gap) << 20u, left64(sum, gap));
  let finite = select(rounded, INFINITY64, rounded.y >= INFINITY64.y);
  let result = select(finite, large, field == 0x7ffu) | vec2u(0u, sign);
  let cancelled = select(vec2u(0u, a.y & b.y & SIGN32), NAN64, field == 0x7ffu);
  return select(result, cancelled, is_zero64(sum));
}

fn float64_subtract(a: vec2u, b: vec2u) -> vec2u { return float64_add(a, float64_negative(b)); }

// The top 56 bits of a mantissa as four 14-bit digits, whose products add up without overflow.
fn float64_digits(m: vec2u) -> vec4u {
  return vec4u(m.x >> 8u, (m.x >> 22u) | (m.y << 10u), m.y >> 4u, m.y >> 18u) & vec4u(0x3fffu);
}

// Long multiplication, column by column.
fn float64_multiply(a: vec2u, b: vec2u) -> vec2u {
  let left = real_from_float64(a);
  let right = real_from_float64(b);
  let x = float64_digits(left.mantissa);
  let y = float64_digits(right.mantissa);
  let c0 = x[0] * y[0];
  let c1 = (c0 >> 14u) + x[0] * y[1] + x[1] * y[0];
  let c2 = (c1 >> 14u) + x[0] * y[2] + x[1] * y[1] + x[2] * y[0];
  let c3 = (c2 >> 14u) + x[0] * y[3] + x[1] * y[2] + x[2] * y[1] + x[3] * y[0];
  let c4 = (c3 >> 14u) + x[1] * y[3] + x[2] * y[2] + x[3] * y[1];
  let c5 = (c4 >> 14u) + x[2] * y[3] + x[3] * y[2];
  let c6 = (c5 >> 14u) + x[3] * y[3];
  return real_to_float64(real_normalise(
    vec2u((c5 << 22u) | ((c4 & 0x3fffu) << 8u), (c6 << 4u) | ((c5 >> 10u) & 0xfu)),
    ((c0 | c1 | c2 | c3) & 0x3fffu) != 0u,
    left.exponent + right.exponent + 1,
    product_flags(left.flags, right.flags),
  ));
}

fn float64_divide(a: vec2u, b: vec2u) -> vec2u {
  return real_to_float64(real_divide(real_from_float64(a), real_from_float64(b), 54u));
}

fn float64_sqrt(a: vec2u) -> vec2u { return real_to_float64(real_sqrt(real_from_float64(a))); }

fn float64_negative(a: vec2u) -> vec2u { return a ^ SIGN64; }
fn float64_absolute(a: vec2u) -> vec2u { return a & ~SIGN64; }

fn float64_signbit(a: vec2u) -> bool { return a.y >= SIGN32; }
fn float64_is_zero(a: vec2u) -> bool { return is_zero64(float64_absolute(a)); }
fn float64_isnan(a: vec2u) -> bool { return ((a.y & ~SIGN32) | min(a.x, 1u)) > INFINITY64.y; }
fn float64_isinf(a: vec2u) -> bool { return equal64(float64_absolute(a), INFINITY64); }
fn float64_isfinite(a: vec2u) -> bool { return (a.y & ~SIGN32) < INFINITY64.y; }

// An unsigned integer that grows with the number, and is the same for both zeros.
fn float64_rank(a: vec2u) -> vec2u { return select(a | SIGN64, negate64(a), a.y >= SIGN32); }
fn float64_sort_key(a: vec2u) -> vec2u { return select(float64_rank(a), ~vec2u(), float64_isnan(a)); }

// Whether |a| < |b|, where NaN is larger than infinity.
fn float64_smaller(a: vec2u, b: vec2u) -> bool { return less64(float64_absolute(a), float64_absolute(b)); }

fn float64_neither_nan(a: vec2u, b: vec2u) -> bool { return !any(vec2(float64_isnan(a), float64_isnan(b))); }

fn float64_equal(a: vec2u, b: vec2u) -> bool {
  return select(float64_is_zero(a | b), !float64_isnan(a), equal64(a, b));
}

fn float64_less(a: vec2u, b: vec2u) -> bool {
  return select(false, less64(float64_rank(a), float64_rank(b)), float64_neither_nan(a, b));
}

fn float64_less_equal(a: vec2u, b: vec2u) -> bool {
  return select(false, !less64(float64_rank(b), float64_rank(a)), float64_neither_nan(a, b));
}

// Whether a comes before b, where -0 comes before +0. Two negative numbers' bits are in reverse order.
fn float64_before(a: vec2u, b: vec2u) -> bool { return int64_less(a, b) != ((a.y & b.y) >= SIGN32); }

// The next number away from zero, or towards it.
fn float64_step(a: vec2u, outwards: bool) -> vec2u { return add64(a, select(~vec2u(), UNIT64, outwards)); }

// The bits that lie below the point, in a number of at least 1.
fn float64_fraction_mask(a: vec2u) -> vec2u {
  return right64(vec2u(~0u, 0xfffffu), min(((a.y >> 20u) & 0x7ffu) - 1023u, 52u));
}

fn float64_floor(a: vec2u) -> vec2u {
  let mask = float64_fraction_mask(a);
  let small = select(a & SIGN64, SIGN64 | ONE64, less64(SIGN64, a));
  return select(add64(a, mask & vec2u(sign_mask(a.y))) & ~mask, small, (a.y & ~SIGN32) < ONE64.y);
}

fn float64_rint(a: vec2u) -> vec2u {
  let mask = float64_fraction_mask(a);
  let odd = vec2u(u32(!is_zero64(a & add64(mask, UNIT64))), 0u);
  let small = (a & SIGN64) | select(vec2u(), ONE64, less64(HALF64, float64_absolute(a)));
  return select(add64(a, right64(add64(mask, odd), 1u)) & ~mask, small, (a.y & ~SIGN32) < ONE64.y);
}

// C's fmod: the exact remainder, with the sign of a.
fn float64_fmod(a: vec2u, b: vec2u) -> vec2u {
  let invalid = !float64_isfinite(a) || float64_isnan(b) || float64_is_zero(b);
  if (invalid || float64_smaller(a, b)) { return select(a, NAN64, invalid); }
  let x = real_from_float64(a);
  let y = real_from_float64(b);
  let divisor = right64(y.mantissa, 1u);
  var division = Division(vec2u(), right64(x.mantissa, 1u));
  for (var shift = x.exponent - y.exponent; shift > 0; shift -= 18) {
    division = divide_further(division, divisor, u32(min(shift, 18)));
  }
  return real_to_float64(real_from(settle(division, divisor).rest, y.exponent - 62, x.flags));
}
