// exp, log, power, sin, cos and tanh of Reals, by power series in 64-bit fixed point.
// A series takes a fraction times 2^64, and gives a sum under 2, times 2^63.

const FIXED_ONE = SIGN64;

fn real_from_fixed(a: vec2u) -> Real { return real_from(a, -63, 0u); }
fn real_square_as_fraction(x: Real) -> vec2u { return real_to_fixed(real_multiply(x, x), 64); }

// 1/k! + z/(k + step)! + z^2/(k + 2 step)! ..., with k = last % step and -z for z if `alternating`.
// Here and below, `p.zero` keeps compilers from unrolling the loop, which takes them long.
fn factorial_series(z: vec2u, last: u32, step: u32, alternating: bool) -> vec2u {
  var sum = vec2u();
  for (var k = i32(last + p.zero); k >= 0; k -= i32(step)) {
    sum = add64(INVERSE_FACTORIALS[k], negate64_if(full_product64(sum, z).zw, alternating));
  }
  return sum;
}

// 2^x, to about `bits` bits: 32 or 64.
fn real_exp2(x: Real, bits: u32) -> Real {
  let negative = (x.flags & NEGATIVE) != 0u;
  let fraction = negate64_if(real_to_fixed(x, 64), negative);
  let huge = select(x.exponent >= 12, x.flags >= INFINITE, x.flags >= ZERO);
  let whole = select(i32(real_to_fixed(x, 0).x), 1 << 12u, huge);
  return Real(
    factorial_series(full_product64(fraction, LN_2.mantissa).zw, bits / 4u + 2u, 1u, false),
    select(whole, -whole - i32(!is_zero64(fraction)), negative),
    select(0u, NAN, x.flags >= NAN),
  );
}

// The logarithm of the magnitude, to about `bits` bits. With m between sqrt(1/2) and sqrt(2),
// and s = (m - 1) / (m + 1), ln(m) is 2s (1 + s^2/3 + s^4/5 ...).
fn real_log2(x: Real, bits: u32) -> Real {
  if (x.flags >= ZERO) {
    return Real(SIGN64, 0, select(INFINITE | NEGATIVE, x.flags & NAN, x.flags >= INFINITE));
  }
  let halved = u32(x.mantissa.y > 0xb504f333u);
  let m = right64(x.mantissa, 2u + halved);
  let one = right64(FIXED_ONE, 2u);
  let s = real_divide(real_from_int64(subtract64(m, one)), real_from_uint64(add64(m, one)), min(bits + 4u, 62u));
  let z = real_square_as_fraction(s);
  var sum = vec2u();
  for (var k = i32(bits / 6u + 1u + p.zero); k >= 0; k--) {
    sum = add64(INVERSE_ODDS[k], full_product64(sum, z).zw);
  }
  let part = real_multiply(s, real_from(full_product64(sum, LOG2_E.mantissa).zw, -61, 0u));
  let whole = x.exponent + i32(halved);
  if (whole == 0) { return part; }
  let point = 32u + countLeadingZeros(u32(abs(whole)));
  let fraction = negate64_if(real_to_fixed(part, i32(point)), (part.flags & NEGATIVE) != u32(whole < 0));
  return real_from(add64(left64(vec2u(u32(abs(whole)), 0u), point), fraction), -i32(point), u32(whole < 0));
}

// With the special cases of C's pow.
fn real_power(x: Real, y: Real, bits: u32) -> Real {
  let logarithm = real_log2(x, bits);
  let x_is_unit = (logarithm.flags & NAN) == ZERO;
  if ((y.flags & NAN) == ZERO || (x_is_unit && (x.flags == 0u || (y.flags & NAN) == INFINITE))) {
    return Real(SIGN64, 0, 0u);
  }
  var result = real_exp2(real_multiply(y, logarithm), bits);
  if ((x.flags & NEGATIVE) != 0u && y.flags < ZERO) {
    let is_whole = y.exponent >= 0 && is_zero64(real_to_fixed(y, 64));
    result.flags |= select(select(0u, NAN, x.flags < ZERO), real_to_fixed(y, 0).x & NEGATIVE, is_whole);
  }
  return result;
}

fn turn_bits(first: u32) -> u32 {
  let words = vec2u(TURNS_PER_RADIAN[first / 32u + 1u], TURNS_PER_RADIAN[first / 32u]);
  return left64(words, first % 32u).y;
}

// What is left of an angle's magnitude after whole turns, in 2^-64 turns. It must be at least 1/2.
// The bits of 1 / (2 pi) that would only add whole turns are skipped, so any size is exact.
fn real_turns(angle: Real) -> vec2u {
  let first = u32(angle.exponent + 1);
  let high = vec2u(turn_bits(first + 32u), turn_bits(first));
  let low = vec2u(turn_bits(first + 96u), turn_bits(first + 64u));
  return add64(multiply64(angle.mantissa, high), full_product64(angle.mantissa, low).zw);
}

// sin(|x| + quarters * pi / 2)
fn real_sine(x: Real, quarters: u32) -> Real {
  if (x.flags >= INFINITE) { return Real(SIGN64, 0, NAN); }
  var angle = Real(x.mantissa, x.exponent, x.flags & ZERO);
  var quadrant = quarters;
  if (x.exponent >= -1) {
    let turns = real_turns(x);
    quadrant += (turns.y + (1u << 29u)) >> 30u;
    angle = real_multiply(real_from_int64(left64(turns, 2u)), HALF_PI);
    angle.exponent -= 64;
  }
  let is_cosine = quadrant & 1u;
  var result = real_from_fixed(factorial_series(real_square_as_fraction(angle), 17u + is_cosine, 2u, true));
  if (is_cosine == 0u) { result = real_multiply(result, angle); }
  result.flags ^= (quadrant >> 1u) & NEGATIVE;
  return result;
}

fn float64_exp(a: vec2u) -> vec2u {
  return real_to_float64(real_exp2(real_multiply(real_from_float64(a), LOG2_E), 64u));
}

fn float64_log(a: vec2u) -> vec2u {
  let logarithm = real_multiply(real_log2(real_from_float64(a), 64u), LN_2);
  return select(real_to_float64(logarithm), NAN64, less64(SIGN64, a));
}

fn float64_power(a: vec2u, b: vec2u) -> vec2u {
  return real_to_float64(real_power(real_from_float64(a), real_from_float64(b), 64u));
}

// In float32 itself, the exponent would magnify the logarithm's error, and 3^2 might not be 9.
fn float32_power(a: u32, b: u32) -> u32 {
  return real_to_float32(real_power(real_from_float32(a), real_from_float32(b), 32u));
}

fn float64_sin(a: vec2u) -> vec2u { return real_to_float64(real_sine(real_from_float64(a), 0u)) ^ (a & SIGN64); }
fn float64_cos(a: vec2u) -> vec2u { return real_to_float64(real_sine(real_from_float64(a), 1u)); }

// sinh / cosh under 1/2. Above, (1 - q) / (1 + q) with q = exp(-2|a|).
fn float64_tanh(a: vec2u) -> vec2u {
  let x = real_from_float64(float64_absolute(a));
  var above: Real;
  var below: vec2u;
  if (x.exponent < -1 && x.flags < INFINITE) {
    let z = real_square_as_fraction(x);
    above = real_multiply(x, real_from_fixed(factorial_series(z, 15u, 2u, false)));
    below = factorial_series(z, 16u, 2u, false);
  } else {
    let q = real_to_fixed(real_exp2(real_multiply(x, Real(LOG2_E.mantissa, 1, NEGATIVE)), 64u), 63);
    above = real_from_fixed(subtract64(FIXED_ONE, q));
    below = add64(FIXED_ONE, q);
  }
  let magnitude = real_to_float64(real_divide(above, real_from_fixed(below), 54u));
  return select(magnitude | (a & SIGN64), a, float64_isnan(a));
}
