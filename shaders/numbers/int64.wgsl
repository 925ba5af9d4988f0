// 64-bit integers as vec2u, low word first.

const SIGN64 = vec2u(0u, 0x80000000u);
const UNIT64 = vec2u(1u, 0u);

fn is_zero64(a: vec2u) -> bool { return (a.x | a.y) == 0u; }
fn equal64(a: vec2u, b: vec2u) -> bool { return all(a == b); }
fn less64(a: vec2u, b: vec2u) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }
fn int64_less(a: vec2u, b: vec2u) -> bool { return less64(a ^ SIGN64, b ^ SIGN64); }
fn uint64_less(a: vec2u, b: vec2u) -> bool { return less64(a, b); }

fn add64(a: vec2u, b: vec2u) -> vec2u {
  let low = a.x + b.x;
  return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn subtract64(a: vec2u, b: vec2u) -> vec2u { return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }
fn negate64(a: vec2u) -> vec2u { return subtract64(vec2u(), a); }
fn negate64_if(a: vec2u, condition: bool) -> vec2u { return select(a, negate64(a), condition); }

fn int64_absolute(a: vec2u) -> vec2u { return negate64_if(a, a.y >= SIGN32); }
fn uint64_absolute(a: vec2u) -> vec2u { return a; }

fn int64_sign(a: vec2u) -> vec2u { return vec2u(sign_mask(a.y)) | uint64_sign(a); }
fn uint64_sign(a: vec2u) -> vec2u { return vec2u(u32(!is_zero64(a)), 0u); }

// Shifts by 0 to 63 bits. WGSL takes a shift count modulo 32, hence the two steps.
fn left64(a: vec2u, n: u32) -> vec2u {
  let k = n & 31u;
  let low = a.x << k;
  return select(vec2u(low, (a.y << k) | ((a.x >> 1u) >> (31u - k))), vec2u(0u, low), n >= 32u);
}

fn right64(a: vec2u, n: u32) -> vec2u {
  let k = n & 31u;
  let high = a.y >> k;
  return select(vec2u((a.x >> k) | ((a.y << 1u) << (31u - k)), high), vec2u(high, 0u), n >= 32u);
}

// Shifts right by any count, and sets the lowest bit if a bit is lost, so that rounding sees it.
fn sticky_right64(a: vec2u, n: u32) -> vec2u {
  let words = select(a, vec2u(a.y | min(a.x, 1u), 0u), n >= 32u);
  let k = min(n, 63u) & 31u;
  let spilled = (words << vec2u(1u)) << vec2u(31u - k);
  return (words >> vec2u(k)) | vec2u(spilled.y | min(spilled.x, 1u), 0u);
}

// NumPy's shifts. Under Pyodide it looks only at the low word of the count.
fn left_shift64(a: vec2u, b: vec2u) -> vec2u { return select(vec2u(), left64(a, b.x), b.x < 64u); }

fn uint64_right_shift(a: vec2u, b: vec2u) -> vec2u {
  return select(vec2u(), right64(a, b.x), b.x < 64u);
}

fn int64_right_shift(a: vec2u, b: vec2u) -> vec2u {
  let negative = vec2u(sign_mask(a.y));
  return uint64_right_shift(a ^ negative, b) ^ negative;
}

fn leading_zeros64(a: vec2u) -> u32 {
  return leading_zeros32(select(a.y, a.x, a.y == 0u)) + select(0u, 32u, a.y == 0u);
}

fn full_product(a: u32, b: u32) -> vec2u {
  let x = vec2u(a & 0xffffu, a >> 16u);
  let y = vec2u(b & 0xffffu, b >> 16u);
  let first = x.y * y.x + ((x.x * y.x) >> 16u);
  let second = x.x * y.y + (first & 0xffffu);
  return vec2u(a * b, x.y * y.y + (first >> 16u) + (second >> 16u));
}

fn multiply64(a: vec2u, b: vec2u) -> vec2u {
  return full_product(a.x, b.x) + vec2u(0u, a.x * b.y + a.y * b.x);
}

// As multiply64, for a factor under 2^21.
fn short_product(a: u32, b: vec2u) -> vec2u {
  let middle = a * ((b.x >> 11u) & 0x7ffu) + ((a * (b.x & 0x7ffu)) >> 11u);
  return vec2u(a * b.x, a * b.y + ((a * (b.x >> 22u) + (middle >> 11u)) >> 10u));
}

// All four words of the product, low word first.
fn full_product64(a: vec2u, b: vec2u) -> vec4u {
  let bottom = full_product(a.x, b.x);
  let first = add64(full_product(a.y, b.x), vec2u(bottom.y, 0u));
  let second = add64(full_product(a.x, b.y), vec2u(first.x, 0u));
  let carried = add64(vec2u(first.y, 0u), vec2u(second.y, 0u));
  return vec4u(bottom.x, second.x, add64(full_product(a.y, b.y), carried));
}

// The high word of a product, or up to 2 less.
fn rough_product(a: u32, b: u32) -> u32 {
  let high = vec2u(a, b) >> vec2u(16u);
  return high.x * high.y + ((high.x * (b & 0xffffu)) >> 16u) + ((high.y * (a & 0xffffu)) >> 16u);
}

// The high half of a product, or up to 6 less.
fn rough_product64(a: vec2u, b: vec2u) -> vec2u {
  let middle = add64(vec2u(rough_product(a.x, b.y), 0u), vec2u(rough_product(a.y, b.x), 0u));
  return add64(full_product(a.y, b.y), middle);
}

fn power64(a: vec2u, b: vec2u) -> vec2u {
  var result = UNIT64;
  var square = a;
  for (var bits = b; !is_zero64(bits); bits = right64(bits, 1u)) {
    result = multiply64(result, select(UNIT64, square, (bits.x & 1u) == 1u));
    square = multiply64(square, square);
  }
  return result;
}

// Division takes its digits from float32 estimates, and keeps the remainder exact. This factor
// outweighs every error that WGSL allows in an estimate, so a digit is never too large. It is too
// small by less than 2^-19 of itself.
const UNDERESTIMATE = 0x0.fffffp0f;

struct Division { quotient: vec2u, rest: vec2u }

fn estimate64(a: vec2u) -> f32 { return f32(a.y) * 0x1p32f + f32(a.x); }

// One step of long division, which brings down at most 18 zero bits. The divisor has 63 bits,
// and the rest stays under twice the divisor.
fn divide_further(so_far: Division, divisor: vec2u, bits: u32) -> Division {
  let digit = u32(f32(so_far.rest.y) * (UNDERESTIMATE / f32(divisor.y) * f32(1u << bits)));
  return Division(
    add64(left64(so_far.quotient, bits), vec2u(digit, 0u)),
    subtract64(left64(so_far.rest, bits), short_product(digit, divisor)),
  );
}

// The last step, which brings the rest under the divisor.
fn settle(so_far: Division, divisor: vec2u) -> Division {
  let done = less64(so_far.rest, divisor);
  let rest = select(subtract64(so_far.rest, divisor), so_far.rest, done);
  return Division(add64(so_far.quotient, vec2u(u32(!done), 0u)), rest);
}

// Like NumPy, gives zeros for a divisor of 0.
fn divide64(a: vec2u, b: vec2u) -> Division {
  if (is_zero64(b)) { return Division(); }
  let inverse = UNDERESTIMATE / estimate64(b);
  var quotient = vec2u();
  var rest = a;
  // Each round settles 19 bits, and the last may add only 1.
  for (var rounds = p.zero; rounds < 6u && !less64(rest, b); rounds++) {
    let estimate = max(estimate64(rest) * inverse, 1.0);
    let high = floor(estimate * 0x1p-32f);
    let digit = vec2u(u32(estimate - high * 0x1p32f), u32(high));
    quotient = add64(quotient, digit);
    rest = subtract64(rest, multiply64(digit, b));
  }
  return Division(quotient, rest);
}

fn uint64_floor_divide(a: vec2u, b: vec2u) -> vec2u { return divide64(a, b).quotient; }
fn uint64_remainder(a: vec2u, b: vec2u) -> vec2u { return divide64(a, b).rest; }

fn int64_floor_divide(a: vec2u, b: vec2u) -> vec2u {
  let negative = vec2u(select(sign_mask(a.y ^ b.y), 0u, is_zero64(a) || is_zero64(b)));
  return divide64(add64(int64_absolute(a), negative), int64_absolute(b)).quotient ^ negative;
}

fn int64_remainder(a: vec2u, b: vec2u) -> vec2u {
  return select(subtract64(a, multiply64(int64_floor_divide(a, b), b)), vec2u(), is_zero64(b));
}

// NumPy divides 1.0 by the integer and casts the result, which for 0 is an infinity.
fn int64_reciprocal(a: vec2u) -> vec2u {
  return select(select(vec2u(), a, equal64(int64_absolute(a), UNIT64)), ~SIGN64, is_zero64(a));
}

fn uint64_reciprocal(a: vec2u) -> vec2u {
  return select(select(vec2u(), a, equal64(a, UNIT64)), ~vec2u(), is_zero64(a));
}

fn uint64_fmod(a: vec2u, b: vec2u) -> vec2u { return uint64_remainder(a, b); }

fn int64_fmod(a: vec2u, b: vec2u) -> vec2u {
  return negate64_if(uint64_remainder(int64_absolute(a), int64_absolute(b)), a.y >= SIGN32);
}

fn uint64_gcd(a: vec2u, b: vec2u) -> vec2u {
  var pair = vec4u(a, b);
  while (!is_zero64(pair.zw)) { pair = vec4u(pair.zw, uint64_remainder(pair.xy, pair.zw)); }
  return pair.xy;
}

fn uint64_lcm(a: vec2u, b: vec2u) -> vec2u { return multiply64(uint64_floor_divide(a, uint64_gcd(a, b)), b); }
fn count_ones64(a: vec2u) -> u32 { return countOneBits(a.x) + countOneBits(a.y); }

// The nearest int32.
fn int64_saturate(a: vec2u) -> u32 { return select(~SIGN32 ^ sign_mask(a.y), a.x, a.y == sign_mask(a.x)); }
