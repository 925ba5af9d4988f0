// Taylor series in 60-bit fixed point. A number is a vec4i of 15-bit digits, the highest first, so
// that a column of products adds up in one word. Terms too small to need that are summed in float32.
//
// `Coefficient(1 / 6)` is written out by planner/library.py, as a vec2i of two 30-bit halves.

// The digits of fraction / 2^64. The lower three lie within 2^14 of zero, which halves their products.
fn digits_of(fraction: vec2u) -> vec4i {
  let v = add64(fraction, vec2u(0x40008u, 0x10002u));
  let digits = vec4u(v.y >> 17u, v.y >> 2u, (v.y << 13u) | (v.x >> 19u), v.x >> 4u) & vec4u(0x7fffu);
  return vec4i(digits) - vec4i(0, 0x4000, 0x4000, 0x4000);
}

// The digits of x^2, for |x| under 1.
fn digits_of_square(x: Real) -> vec4i {
  let fraction = right64(x.mantissa, min(u32(-1 - x.exponent), 63u));
  return digits_of(rough_product64(fraction, fraction));
}

fn digits_to_f32(z: vec4i) -> f32 { return f32(z[0] * 0x8000 + z[1]) * 0x1p-30f; }

// For a positive number under 1.
fn digits_from_f32(x: f32) -> vec4i {
  let high = i32(x * 0x1p30f);
  let low = i32(fract(x * 0x1p30f) * 0x1p30f);
  return vec4i(high >> 15u, high & 0x7fff, low >> 15u, low & 0x7fff);
}

// For a sum from 1/2 to 2.
fn real_from_digits(sum: vec4i) -> Real {
  let d = vec4u(sum);
  let mantissa = vec2u((d[2] << 18u) | (d[3] << 3u), (d[0] << 16u) | (d[1] << 1u) | (d[2] >> 14u));
  return real_normalise(mantissa, false, 0, 0u);
}

// sum * z + coefficient, to within 2^-58. No column overflows while |sum| / 2 + |z| < 1.
fn horner(sum: vec4i, z: vec4i, coefficient: vec2i) -> vec4i {
  let c3 = sum[0] * z[3] + sum[1] * z[2] + sum[2] * z[1] + sum[3] * z[0];
  let c2 = (c3 >> 15u) + sum[0] * z[2] + sum[1] * z[1] + sum[2] * z[0] + coefficient.x;
  let c1 = (c2 >> 15u) + sum[0] * z[1] + sum[1] * z[0];
  let c0 = (c1 >> 15u) + sum[0] * z[0] + coefficient.y;
  return vec4i(c0 >> 15u, c0 & 0x7fff, c1 & 0x7fff, c2 & 0x7fff);
}

// (e^r - 1) / r, for |r| up to ln(2) / 2.
fn exponential_series(r: vec4i) -> vec4i {
  let tail = polynomial(digits_to_f32(r), 1.0 / vec4f(1, 11, 132, 1716), 1.0 / 24024) * (1.0 / 3628800);
  var sum = horner(digits_from_f32(tail), r, Coefficient(1 / 362880));
  sum = horner(sum, r, Coefficient(1 / 40320));
  sum = horner(sum, r, Coefficient(1 / 5040));
  sum = horner(sum, r, Coefficient(1 / 720));
  sum = horner(sum, r, Coefficient(1 / 120));
  sum = horner(sum, r, Coefficient(1 / 24));
  sum = horner(sum, r, Coefficient(1 / 6));
  sum = horner(sum, r, Coefficient(1 / 2));
  return horner(sum, r, Coefficient(1 / 1));
}

// arctanh(s) / s for z = s^2, and arctan(s) / s for z = -s^2, with |s| up to 0.172.
fn arctangent_series(z: vec4i) -> Real {
  let tail = polynomial(digits_to_f32(z), 1.0 / vec4f(13, 15, 17, 19), 1.0 / 20.5);
  var sum = horner(digits_from_f32(tail), z, Coefficient(1 / 11));
  sum = horner(sum, z, Coefficient(1 / 9));
  sum = horner(sum, z, Coefficient(1 / 7));
  sum = horner(sum, z, Coefficient(1 / 5));
  sum = horner(sum, z, Coefficient(1 / 3));
  return real_from_digits(horner(sum, z, Coefficient(1 / 1)));
}

// cos(x) or sin(x) / x, for z = -x^2 with |x| up to pi / 4.
fn sine_series(z: vec4i, is_cosine: bool) -> Real {
  let rest = select(1.0 / vec4f(13, 2730, 742560, 253955520), 1.0 / vec4f(1, 182, 43680, 13366080), is_cosine);
  let tail = polynomial(digits_to_f32(z), rest, 0.0) * (1.0 / 479001600);
  var sum = digits_from_f32(tail);
  sum = horner(sum, z, select(Coefficient(1 / 39916800), Coefficient(1 / 3628800), is_cosine));
  sum = horner(sum, z, select(Coefficient(1 / 362880), Coefficient(1 / 40320), is_cosine));
  sum = horner(sum, z, select(Coefficient(1 / 5040), Coefficient(1 / 720), is_cosine));
  sum = horner(sum, z, select(Coefficient(1 / 120), Coefficient(1 / 24), is_cosine));
  sum = horner(sum, z, select(Coefficient(1 / 6), Coefficient(1 / 2), is_cosine));
  return real_from_digits(horner(sum, z, Coefficient(1 / 1)));
}
