// float64 arithmetic in integer code, with NumPy's results. The low word comes first.

const INFINITY64 = vec2u(0u, 0x7ff00000u);
const NAN64 = vec2u(0u, 0x7ff80000u);
const ONE64 = vec2u(0u, 0x3ff00000u);
const HALF64 = vec2u(0u, 0x3fe00000u);

// Rounds a mantissa to its top 53 bits, ties to even, and adds them to the sign and exponent in
// `head`. So the hidden bit, and any carry out of rounding, land in the exponent field.
fn float64_round(head: u32, mantissa: vec2u) -> vec2u {
  let kept = right64(mantissa, 11u);
  return add64(kept, vec2u(u32(((mantissa.x << 21u) | (kept.x & 1u)) > SIGN32), head));
}

// As float64_round, for a `field` that may be out of range.
fn float64_pack(sign: u32, field: i32, mantissa: vec2u) -> vec2u {
  var head = sign | (u32(field) << 20u);
  var bits = mantissa;
  if (u32(field) >= 0x7feu) {
    head = sign | select(INFINITY64.y, 0u, field < 0);
    bits = select(vec2u(), sticky_right64(mantissa, u32(-field)), field < 0);
  }
  return float64_round(head, bits);
}

fn float64_field(a: vec2u) -> u32 { return (a.y >> 20u) & 0x7ffu; }

// The mantissa, with the hidden bit at bit 61. `field` is in its place, and counts a subnormal's as 1.
fn float64_addend(a: vec2u, field: u32) -> vec2u { return left64(vec2u(a.x, a.y - field + 0x100000u), 9u); }

// The smaller addend is shifted into line, and added or taken away.
fn float64_add(a: vec2u, b: vec2u) -> vec2u {
  let swap = float64_smaller(a, b);
  let large = select(a, b, swap);
  let small = select(b, a, swap);
  let fields = max(vec2u(large.y, small.y) & INFINITY64.yy, vec2u(0x100000u));
  let aligned = sticky_right64(float64_addend(small, fields[1]), (fields[0] - fields[1]) >> 20u);
  let opposite = sign_mask(a.y ^ b.y);
  let sum = add64(float64_addend(large, fields[0]) - vec2u(opposite, 0u), aligned ^ vec2u(opposite));
  // A guess at the leading zeros. It holds if it sets the top bit, and the exponent is not extreme.
  var gap = 158u - (bitcast<u32>(f32(i32(sum.y))) >> 23u);
  var mantissa = vec2u(sum.x << gap, (sum.y << gap) | (sum.x >> (32u - gap)));
  var head = (large.y & ~0xfffffu) + ((1u - gap) << 20u);
  if ((sum.y << gap) < SIGN32 || fields[0] - 0x2000000u >= 0x7de00000u) {
    // A subnormal sum moves up only as far as the exponent can come down.
    let room = (fields[0] >> 20u) + 1u;
    gap = min(leading_zeros64(sum), room);
    let huge = room - gap >= 0x7feu || room == 0x800u;
    mantissa = select(left64(sum, gap), vec2u(), huge);
    head = (large.y & SIGN32) | select((room - gap) << 20u, INFINITY64.y, huge);
    head = select(head, select(a.y & b.y & SIGN32, NAN64.y, huge), is_zero64(sum) || float64_isnan(large));
  }
  return float64_round(head, mantissa);
}

fn float64_subtract(a: vec2u, b: vec2u) -> vec2u { return float64_add(a, float64_negative(b)); }

// A normal number's mantissa as 14-bit digits, lowest first, whose products add up without overflow.
fn float64_digits(a: vec2u) -> vec4u {
  let words = vec4u(a.x, a.x >> 14u, (a.x >> 28u) | (a.y << 4u), (a.y >> 10u) | 0x400u);
  return words & vec4u(0x3fffu, 0x3fffu, 0x3fffu, 0x7ffu);
}

// Long multiplication, column by column. The top 64 of the 106 bits, as a Real's mantissa has them.
fn float64_mantissa_product(a: vec2u, b: vec2u) -> vec2u {
  let x = float64_digits(a);
  let y = float64_digits(b);
  let c0 = x[0] * y[0];
  let c1 = (c0 >> 14u) + x[0] * y[1] + x[1] * y[0];
  let c2 = (c1 >> 14u) + x[0] * y[2] + x[1] * y[1] + x[2] * y[0];
  let c3 = (c2 >> 14u) + x[0] * y[3] + x[1] * y[2] + x[2] * y[1] + x[3] * y[0];
  let c4 = x[1] * y[3] + x[2] * y[2] + x[3] * y[1];
  let c5 = x[2] * y[3] + x[3] * y[2];
  let low = (((c5 << 14u) + c4) << 14u) + c3;
  let high = ((x[3] * y[3]) << 10u) + ((c5 + ((c4 + (c3 >> 14u)) >> 14u)) >> 4u);
  return vec2u(low | min((c0 | c1 | c2) & 0x3fffu, 1u), high);
}

fn float64_multiply(a: vec2u, b: vec2u) -> vec2u {
  let sign = (a.y ^ b.y) & SIGN32;
  var x = a;
  var y = b;
  var field = i32(float64_field(a) + float64_field(b)) - 1023;
  if (max(float64_field(a) - 1u, float64_field(b) - 1u) >= 0x7feu) {
    // Only the smaller factor is made normal: two subnormals give zero anyway.
    let swap = float64_smaller(a, b);
    x = select(a, b, swap);
    let small = float64_absolute(select(b, a, swap));
    if (!float64_isfinite(x) || is_zero64(small)) {
      let unbounded = select(INFINITY64.y, NAN64.y, float64_isnan(x) || is_zero64(small));
      return vec2u(0u, sign | select(unbounded, 0u, float64_isfinite(x)));
    }
    let gap = leading_zeros64(small) - 11u;
    y = left64(small, gap);
    field += 1 - i32(gap);
  }
  let product = real_normalise(float64_mantissa_product(x, y), false, field, 0u);
  return float64_pack(sign, product.exponent, product.mantissa);
}

fn float64_divide(a: vec2u, b: vec2u) -> vec2u {
  return real_to_float64(real_divide(real_from_float64(a), real_from_float64(b)));
}

fn float64_sqrt(a: vec2u) -> vec2u {
  let root = real_sqrt(real_from_float64(a));
  let rounded = float64_round(u32(root.exponent + 1022) << 20u, root.mantissa);
  return select(select(a, NAN64, root.flags >= NAN), rounded, root.flags == 0u);
}

// The squares are added in fixed point, so they neither overflow nor round.
fn float64_hypot(a: vec2u, b: vec2u) -> vec2u {
  let swap = float64_smaller(a, b);
  let large = real_from_float64(float64_absolute(select(a, b, swap)));
  let small = real_from_float64(select(b, a, swap));
  let x = right64(large.mantissa, 1u);
  let y = right64(small.mantissa, min(u32(large.exponent - small.exponent), 62u) + 1u);
  let sum = add64(rough_product64(x, x), rough_product64(y, y));
  let root = real_sqrt(real_from(sum, 2 * large.exponent - 60, 0u));
  let flags = select(large.flags, INFINITE, (small.flags & NAN) == INFINITE);
  return real_to_float64(Real(root.mantissa, root.exponent, flags));
}

// A subnormal result drops its last bit.
fn float64_halve(a: vec2u) -> vec2u {
  let normal = a - vec2u(0u, select(0u, 0x100000u, float64_isfinite(a)));
  return select(normal, right64(float64_absolute(a), 1u) | (a & SIGN64), float64_field(a) <= 1u);
}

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
