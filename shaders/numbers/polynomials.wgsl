// exp, log, sin, cos and tanh of float32, by Taylor polynomials. WGSL's own functions promise too
// little: sin may be off by 2^-11, and none is defined for infinities or NaN.

// c[0] + c[1] x + c[2] x^2 + c[3] x^3 + rest x^4
fn polynomial(x: f32, c: vec4f, rest: f32) -> f32 {
  return fma(fma(fma(fma(rest, x, c[3]), x, c[2]), x, c[1]), x, c[0]);
}

// x - count * part, for a part of a constant that has so few bits that this is exact.
fn take_away(x: f32, count: f32, part: f32) -> f32 { return bitcast<f32>(float32_bits(fma(-count, part, x))); }

fn float32_two_to_the(n: i32) -> u32 { return u32(n + 127) << 23u; }

// e^x = 2^n e^r. Past 128, every result is 0 or infinite.
fn float32_exp(a: u32) -> u32 {
  let x = bitcast<f32>((a & SIGN32) | min(float32_absolute(a), float32_two_to_the(7)));
  let n = round(x * 1.44269504);
  let r = fma(-n, 1.42860682e-6, take_away(x, n, 0.693145751953125));
  let tail = polynomial(r, 1.0 / vec4f(24, 120, 720, 5040), 1.0 / 40320);
  let near_one = float32_bits(polynomial(r, 1.0 / vec4f(1, 1, 2, 6), tail));
  // 2^n itself may not be a float32, so it comes in two factors.
  let half = i32(n) >> 1u;
  let result = float32_multiply(near_one + (u32(half) << 23u), float32_two_to_the(i32(n) - half));
  return select(result, a, float32_isnan(a));
}

// As real_log2 does it.
fn float32_log(a: u32) -> u32 {
  let x = real_from_float32(a);
  let halved = u32(x.mantissa.y > 0xb504f333u);
  let m = bitcast<f32>((x.mantissa.y >> 8u) + ((126u - halved) << 23u));
  let s = (m - 1.0) / (m + 1.0);
  let part = s * polynomial(s * s, 2.0 / vec4f(1, 3, 5, 7), 2.0 / 9);
  let finite = float32_bits(fma(f32(x.exponent + i32(halved)), 0.693147181, part));
  let special = select(select(NAN32, a, a == INFINITY32), SIGN32 | INFINITY32, float32_is_zero(a));
  return select(special, finite, x.flags == 0u);
}

// sin(|a| + quarters * pi / 2)
fn float32_sine(a: u32, quarters: u32) -> u32 {
  let magnitude = float32_absolute(a);
  var quadrant = quarters;
  var angle: f32;
  if (magnitude < float32_two_to_the(13)) {
    let x = bitcast<f32>(magnitude);
    let n = round(x * 0.636619772);
    quadrant += u32(n);
    angle = fma(-n, 7.54978995e-8, take_away(take_away(x, n, 0x1.92p0f), n, 0x1.fb4p-12f));
  } else {
    if (magnitude >= INFINITY32) { return NAN32; }
    let turns = real_turns(real_from_float32(a)).y;
    quadrant += (turns + (1u << 29u)) >> 30u;
    angle = f32(i32(turns << 2u)) * (1.570796327 * 0x1p-32);
  }
  let z = angle * angle;
  let sine = angle * polynomial(z, 1.0 / vec4f(1, -6, 120, -5040), 1.0 / 362880);
  let cosine = polynomial(z, 1.0 / vec4f(1, -2, 24, -720), 1.0 / 40320);
  return float32_bits(select(sine, cosine, (quadrant & 1u) == 1u)) ^ ((quadrant & 2u) << 30u);
}

fn float32_sin(a: u32) -> u32 { return float32_sine(a, 0u) ^ (a & SIGN32); }
fn float32_cos(a: u32) -> u32 { return float32_sine(a, 1u); }

// A polynomial under 1/4. Above, 1 - 2q / (1 + q) with q = exp(-2|a|).
fn float32_tanh(a: u32) -> u32 {
  let x = bitcast<f32>(min(float32_absolute(a), float32_two_to_the(4)));
  let q = bitcast<f32>(float32_exp(float32_bits(-2.0 * x)));
  let small = x * polynomial(x * x, vec4f(1, -1.0 / 3, 2.0 / 15, -17.0 / 315), 62.0 / 2835);
  let magnitude = float32_bits(select(1.0 - 2.0 * q / (1.0 + q), small, x < 0.25));
  return select(magnitude | (a & SIGN32), a, float32_isnan(a));
}
