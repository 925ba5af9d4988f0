// The basic functions of float32, by Taylor polynomials. WGSL's own functions promise too little:
// sin may be off by 2^-11, and none is defined for infinities or NaN.

// c[0] + c[1] x + c[2] x^2 + c[3] x^3 + rest x^4
fn polynomial(x: f32, c: vec4f, rest: f32) -> f32 {
  return fma(fma(fma(fma(rest, x, c[3]), x, c[2]), x, c[1]), x, c[0]);
}

// x, which compilers must compute as it is written.
fn settled(x: f32) -> f32 { return bitcast<f32>(float32_bits(x)); }

// x - count * part, for a part of a constant that has so few bits that this is exact.
fn take_away(x: f32, count: f32, part: f32) -> f32 { return settled(fma(-count, part, x)); }

fn float32_two_to_the(n: i32) -> u32 { return u32(n + 127) << 23u; }

// `a` as a number, but no further from zero than 2^n.
fn float32_within(a: u32, n: i32) -> f32 {
  return bitcast<f32>((a & SIGN32) | min(float32_absolute(a), float32_two_to_the(n)));
}

// 2^octaves (1 + excess)
struct Exponential32 { octaves: i32, excess: f32 }

fn exponential32(octaves: f32, r: f32) -> Exponential32 {
  let tail = polynomial(r, 1.0 / vec4f(6, 24, 120, 720), 1.0 / 5040);
  return Exponential32(i32(octaves), fma(fma(tail, r, 0.5), r * r, r));
}

fn natural_exponential32(x: f32) -> Exponential32 {
  let n = round(x * 1.44269504);
  return exponential32(n, fma(-n, 1.42860682e-6, take_away(x, n, 0.693145751953125)));
}

// 2^octaves itself may not be a float32, so it comes in two factors.
fn float32_from_exponential(e: Exponential32) -> u32 {
  let half = e.octaves >> 1u;
  let scaled = float32_bits(1.0 + e.excess) + (u32(half) << 23u);
  return float32_multiply(scaled, float32_two_to_the(e.octaves - half));
}

// Past 128, every result is 0 or infinite.
fn float32_exp(a: u32) -> u32 {
  return select(float32_from_exponential(natural_exponential32(float32_within(a, 7))), a, float32_isnan(a));
}

fn float32_exp2(a: u32) -> u32 {
  let x = clamp(float32_within(a, 8), -200.0, 200.0);
  let e = exponential32(round(x), take_away(x, round(x), 1.0) * 0.693147181);
  return select(float32_from_exponential(e), a, float32_isnan(a));
}

fn float32_expm1(a: u32) -> u32 {
  let e = natural_exponential32(float32_within(a, 7));
  let far = float32_subtract(float32_from_exponential(e), ONE32);
  let result = select(far, float32_bits(e.excess), e.octaves == 0);
  return select(result, a, float32_isnan(a) || float32_absolute(a) < float32_two_to_the(-30));
}

// With t = e^2|a| - 1, this is t / (t + 2). Near 1, the second form is the one that rounds well.
fn float32_tanh(a: u32) -> u32 {
  let e = natural_exponential32(2.0 * abs(float32_within(a, 4)));
  let scale = bitcast<f32>(float32_two_to_the(e.octaves));
  let t = fma(e.excess, scale, settled(scale - 1.0));
  let inverse = 1.0 / (t + 2.0);
  let magnitude = float32_bits(select(fma(-2.0, inverse, 1.0), t * inverse, t < 2.0));
  return select(magnitude | (a & SIGN32), a, float32_isnan(a) || float32_absolute(a) < float32_two_to_the(-12));
}

// |x| as 2^octaves (1 + excess), where 1 + excess lies between sqrt(1/2) and sqrt(2).
fn octaves_of(x: Real) -> Exponential32 {
  let halved = u32(x.mantissa.y > 0xb504f333u);
  let factor = bitcast<f32>((x.mantissa.y >> 8u) + ((126u - halved) << 23u));
  return Exponential32(x.exponent + i32(halved), settled(factor - 1.0));
}

// As `logarithm` does it. `of_two` is the base's logarithm of 2: a part with few bits, and the rest.
fn float32_logarithm(a: u32, of_two: vec2f, of_e: f32) -> u32 {
  let x = real_from_float32(a);
  let f = octaves_of(x).excess;
  let s = f / (f + 2.0);
  let rest = fma(s, fma(s * s, polynomial(s * s, 2.0 / vec4f(3, 5, 7, 9), 0.0), -f), f);
  let octaves = f32(octaves_of(x).octaves);
  let finite = float32_bits(fma(octaves, of_two.x, settled(fma(octaves, of_two.y, rest * of_e))));
  let special = select(select(NAN32, a, a == INFINITY32), SIGN32 | INFINITY32, float32_is_zero(a));
  return select(special, finite, x.flags == 0u);
}

fn float32_log(a: u32) -> u32 { return float32_logarithm(a, vec2f(0.693145751953125, 1.42860682e-6), 1.0); }
fn float32_log2(a: u32) -> u32 { return float32_logarithm(a, vec2f(1.0, 0.0), 1.44269504); }

fn float32_log10(a: u32) -> u32 {
  return float32_logarithm(a, vec2f(0.301025390625, 4.60503898e-6), 0.434294482);
}

// quadrant * pi / 2 + rest
struct Angle32 { quadrant: u32, rest: f32, is_finite: bool }

// As float64_angle does it.
fn float32_angle(a: u32) -> Angle32 {
  let x = abs(float32_within(a, 13));
  let n = round(x * 0.636619772);
  let rest = fma(-n, 7.54978995e-8, take_away(take_away(x, n, 0x1.92p0f), n, 0x1.fb4p-12f));
  if (x < 0x1p13f && abs(rest) >= n * 0x1p-26f) { return Angle32(u32(n), rest, true); }
  let angle = angle_of_any(Real(vec2u(0u, (a << 8u) | SIGN32), i32((a >> 23u) & 0xffu) - 127, 0u));
  let magnitude = ldexp(f32(angle.rest.mantissa.y), angle.rest.exponent - 31);
  return Angle32(angle.quadrant, select(magnitude, -magnitude, angle.rest.flags == NEGATIVE), float32_isfinite(a));
}

// sin(angle + quarters * pi / 2)
fn float32_sine(angle: Angle32, quarters: u32) -> u32 {
  let quadrant = angle.quadrant + quarters;
  let z = angle.rest * angle.rest;
  let sine = angle.rest * polynomial(z, 1.0 / vec4f(1, -6, 120, -5040), 1.0 / 362880);
  let cosine = polynomial(z, 1.0 / vec4f(1, -2, 24, -720), 1.0 / 40320);
  let result = float32_bits(select(sine, cosine, (quadrant & 1u) == 1u)) ^ ((quadrant & 2u) << 30u);
  return select(NAN32, result, angle.is_finite);
}

// A slope above tan(pi / 8) is measured from the diagonal.
fn float32_arctan2(a: u32, b: u32) -> u32 {
  let steep = float32_smaller(b, a);
  let large = max(float32_absolute(a), float32_absolute(b));
  let small = min(float32_absolute(a), float32_absolute(b));
  let ratio = select(float32_divide(small, large), select(ONE32, 0u, large == 0u), small == large);
  let slope = bitcast<f32>(ratio);
  let is_high = slope > 0.41421356;
  let t = select(slope, (slope - 1.0) / (slope + 1.0), is_high);
  let tail = polynomial(t * t, 1.0 / vec4f(9, -11, 13, -15), 1.0 / 19.5);
  var angle = fma(t, polynomial(t * t, 1.0 / vec4f(1, -3, 5, -7), tail), select(0.0, 0.785398163, is_high));
  angle = select(angle, 1.570796327 - angle, steep);
  angle = select(angle, 3.141592654 - angle, b >= SIGN32);
  let magnitude = select(float32_bits(angle), ratio, angle < 0x1p-20f);
  return select(NAN32, magnitude | (a & SIGN32), float32_neither_nan(a, b));
}
