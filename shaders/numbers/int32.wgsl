// Integers of up to 32 bits, each in a u32: sign-extended if signed, otherwise zero-extended.

const SIGN32 = 0x80000000u;

// All ones for a negative number, otherwise 0.
fn sign_mask(a: u32) -> u32 { return u32(i32(a) >> 31u); }

// What is left of `a` in a signed type of `bits` bits.
fn sign_extend(a: u32, bits: u32) -> u32 { return u32(i32(a << (32u - bits)) >> (32u - bits)); }

// Chromium spells countLeadingZeros out in twenty instructions, and a float's exponent tells as much.
// With the second bit clear, the conversion cannot round up to a power of two.
fn leading_zeros32(a: u32) -> u32 { return min(158u - (bitcast<u32>(f32(a & ~(a >> 1u))) >> 23u), 32u); }

// The integer nearest to x * y, for a product under 2^22. The sum has no bits for a fraction.
fn nearest_product(x: f32, y: f32) -> i32 { return bitcast<i32>(fma(x, y, 0x1.8p23f)) - 0x4b400000; }

fn int32_less(a: u32, b: u32) -> bool { return i32(a) < i32(b); }
fn uint32_less(a: u32, b: u32) -> bool { return a < b; }

fn int32_absolute(a: u32) -> u32 { return select(a, 0u - a, a >= SIGN32); }
fn uint32_absolute(a: u32) -> u32 { return a; }

fn int32_sign(a: u32) -> u32 { return sign_mask(a) | min(a, 1u); }
fn uint32_sign(a: u32) -> u32 { return min(a, 1u); }

// Drivers disagree on `/` and `%` of negative numbers, so only magnitudes are divided.
// Like NumPy, these give 0 for a divisor of 0.
fn int32_floor_divide(a: u32, b: u32) -> u32 {
  let negative = select(sign_mask(a ^ b), 0u, a == 0u);
  return select(((int32_absolute(a) + negative) / int32_absolute(b)) ^ negative, 0u, b == 0u);
}

fn int32_remainder(a: u32, b: u32) -> u32 {
  return select(a - int32_floor_divide(a, b) * b, 0u, b == 0u);
}

fn uint32_floor_divide(a: u32, b: u32) -> u32 { return select(a / b, 0u, b == 0u); }
fn uint32_remainder(a: u32, b: u32) -> u32 { return select(a % b, 0u, b == 0u); }

fn uint32_fmod(a: u32, b: u32) -> u32 { return uint32_remainder(a, b); }

fn int32_fmod(a: u32, b: u32) -> u32 {
  return uint32_remainder(int32_absolute(a), int32_absolute(b)) * int32_sign(a);
}

fn uint32_gcd(a: u32, b: u32) -> u32 {
  var pair = vec2u(a, b);
  while (pair.y != 0u) { pair = vec2u(pair.y, pair.x % pair.y); }
  return pair.x;
}

fn uint32_lcm(a: u32, b: u32) -> u32 { return uint32_floor_divide(a, uint32_gcd(a, b)) * b; }

// NumPy divides 1.0 by the integer and casts the result, which for 0 is an infinity.
fn int32_reciprocal(a: u32) -> u32 { return select(select(0u, a, a + 1u <= 2u), ~SIGN32, a == 0u); }
fn uint32_reciprocal(a: u32) -> u32 { return select(u32(a == 1u), ~0u, a == 0u); }

fn power32(a: u32, b: u32) -> u32 {
  var result = 1u;
  var square = a;
  for (var bits = b; bits != 0u; bits >>= 1u) {
    result *= select(1u, square, (bits & 1u) == 1u);
    square *= square;
  }
  return result;
}

// A count that is negative or too large shifts every bit out.
fn left_shift32(a: u32, b: u32) -> u32 { return select(0u, a << b, b < 32u); }
fn int32_right_shift(a: u32, b: u32) -> u32 { return u32(i32(a) >> min(b, 31u)); }
fn uint32_right_shift(a: u32, b: u32) -> u32 { return select(0u, a >> b, b < 32u); }
