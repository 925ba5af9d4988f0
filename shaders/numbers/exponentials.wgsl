// Exponentials, logarithms and powers of float64, through Reals. They are good to about 57 bits
// before they round, so a result that float64 can hold, such as 3^2 or log10(1000), is exact.

// 2^octaves e^r, where `ratio` is (e^r - 1) / r.
struct Exponential { octaves: i32, r: vec4i, ratio: vec4i }

fn exponential(octaves: u32, r: vec4i, inverted: bool) -> Exponential {
  let direction = select(1, -1, inverted);
  return Exponential(i32(octaves) * direction, r * direction, exponential_series(r * direction));
}

fn real_from_exponential(e: Exponential) -> Real {
  var result = real_from_digits(horner(e.ratio, e.r, Coefficient(1 / 1)));
  result.exponent += e.octaves;
  return result;
}

// e^a. Past 1024 every result is 0 or infinite, and a subnormal is as good as any tiny number.
fn float64_exponential(a: vec2u) -> Exponential {
  let high = min(a.y & ~SIGN32, 0x408fffffu);
  let x = Real(left64(vec2u(a.x, high), 11u) | SIGN64, i32(high >> 20u) - 1023, 0u);
  let estimate = bitcast<f32>((max(high, 0x3f000000u) - 0x38000000u) << 3u);
  let octaves = u32(nearest_product(estimate, 1.44269504));
  let r = subtract64(real_to_fixed(x, 64), short_product(octaves, LN_2.mantissa));
  return exponential(octaves, digits_of(r ^ SIGN64) - vec4i(0x4000, 0, 0, 0), a.y >= SIGN32);
}

fn float64_exp(a: vec2u) -> vec2u {
  return select(real_to_float64(real_from_exponential(float64_exponential(a))), a, float64_isnan(a));
}

fn float64_expm1(a: vec2u) -> vec2u {
  let e = float64_exponential(a);
  var large = real_from_exponential(e);
  var small = Real(SIGN64, 0, NEGATIVE);
  if (e.octaves < 0) {
    small = large;
    large = Real(SIGN64, 0, NEGATIVE);
  }
  var result = real_add(large, small);
  if (e.octaves == 0) { result = real_times(real_from_float64(a), real_from_digits(e.ratio)); }
  return select(real_to_float64(result), a, float64_isnan(a));
}

fn float64_tanh(a: vec2u) -> vec2u {
  let x = float64_minimum(float64_absolute(a), vec2u(0u, 0x40400000u));
  let t = float64_expm1(x + vec2u(0u, 1u << 20u));
  let magnitude = float64_divide(t, float64_add(t, vec2u(0u, 0x40000000u)));
  return select(magnitude | (a & SIGN64), a, float64_isnan(a) || x.y < 0x3e000000u);
}

fn real_exp2(x: Real) -> Real {
  let huge = select(x.exponent >= 12, x.flags >= INFINITE, x.flags >= ZERO);
  let octaves = select((real_to_fixed(x, 1).x + 1u) >> 1u, 1u << 12u, huge);
  let fraction = real_to_fixed(x, 64);
  let r = digits_of(rough_product64(int64_absolute(fraction), LN_2.mantissa));
  let e = exponential(octaves, select(r, -r, fraction.y >= SIGN32), (x.flags & NEGATIVE) != 0u);
  var result = real_from_exponential(e);
  result.flags = select(0u, NAN, x.flags >= NAN);
  return result;
}

fn float64_exp2(a: vec2u) -> vec2u { return real_to_float64(real_exp2(real_from_float64(a))); }

// ln|x| = octaves ln(2) + rest
struct Logarithm { octaves: Real, rest: Real }

// With m between sqrt(1/2) and sqrt(2), ln(m) is 2 arctanh((m - 1) / (m + 1)).
fn logarithm(x: Real) -> Logarithm {
  let halved = x.mantissa.y > 0xb504f333u;
  let m = select(right64(x.mantissa, 1u), right64(x.mantissa, 2u), halved);
  let one = right64(SIGN64, 1u);
  let sum = real_normalise(add64(m, one), false, 63, 0u);
  let s = real_divide(real_from_int64(subtract64(m, one)), sum);
  var rest = real_times(s, arctangent_series(digits_of_square(s)));
  rest.exponent += 1;
  var octaves = real_from_int32(x.exponent + i32(halved));
  let special = select(INFINITE | NEGATIVE, x.flags & NAN, x.flags >= INFINITE);
  octaves.flags = select(octaves.flags, special, x.flags >= ZERO);
  return Logarithm(octaves, rest);
}

fn real_log(x: Real) -> Real {
  let parts = logarithm(x);
  return real_add(real_times(parts.octaves, LN_2), parts.rest);
}

fn real_log2(x: Real) -> Real {
  let parts = logarithm(x);
  return real_add(parts.octaves, real_times(parts.rest, LOG2_E));
}

fn float64_unless_negative(a: vec2u, result: Real) -> vec2u {
  return select(real_to_float64(result), NAN64, less64(SIGN64, a));
}

fn float64_log(a: vec2u) -> vec2u { return float64_unless_negative(a, real_log(real_from_float64(a))); }
fn float64_log2(a: vec2u) -> vec2u { return float64_unless_negative(a, real_log2(real_from_float64(a))); }

fn float64_log10(a: vec2u) -> vec2u {
  return float64_unless_negative(a, real_times(real_log(real_from_float64(a)), LOG10_E));
}

// With the special cases of C's pow.
fn float64_power(a: vec2u, b: vec2u) -> vec2u {
  let x = real_from_float64(a);
  let y = real_from_float64(b);
  var result = real_exp2(real_multiply(y, real_log2(x)));
  if ((x.flags & NEGATIVE) != 0u && y.flags < ZERO) {
    let is_whole = y.exponent >= 0 && is_zero64(real_to_fixed(y, 64));
    result.flags |= select(select(0u, NAN, x.flags < ZERO), real_to_fixed(y, 0).x & NEGATIVE, is_whole);
  }
  let base = select(a, float64_absolute(a), float64_isinf(b));
  return select(real_to_float64(result), ONE64, float64_is_zero(b) || equal64(base, ONE64));
}
