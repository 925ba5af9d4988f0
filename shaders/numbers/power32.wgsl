// Powers of float32. The exponent magnifies the logarithm's error, and 3^2 must be 9. So numbers come
// in two parts: a head of 12 bits, whose products are exact, and a small tail.

fn head_of(x: f32) -> f32 { return bitcast<f32>(float32_bits(x) & 0xfffff000u); }
fn tail_of(x: f32) -> f32 { return settled(x - head_of(x)); }

// log2|x| as a head and a tail, to 29 bits. ln(1 + f) is 2 arctanh(s), for s = f / (2 + f).
fn split_log2(x: Real) -> vec2f {
  let f = octaves_of(x).excess;
  let inverse = 1.0 / (f + 2.0);
  let head = head_of(f * inverse);
  let tail = take_away(take_away(take_away(f, head, 2.0), head, head_of(f)), head, tail_of(f)) * inverse;
  let s = settled(head + tail);
  let rest = fma(s * s * s, polynomial(s * s, 1.0 / vec4f(3, 5, 7, 9), 1.0 / 11), tail);
  // 2 / ln(2) is in two parts too.
  let large = settled(head * 2.884765625);
  let small = settled(fma(rest, 2.88539008, head * 6.24456778e-4));
  let octaves = f32(octaves_of(x).octaves);
  let sum = head_of(octaves + large + small);
  return vec2f(sum, settled(settled(settled(octaves - sum) + large) + small));
}

// 2^(head + tail). The exponent's first ten bits after the point are kept apart from the others.
fn split_exp2(head: f32, tail: f32) -> u32 {
  let steps = round(clamp(head + tail, -200.0, 200.0) * 0x1p10f);
  let octaves = round(steps * 0x1p-10f);
  let fraction = settled(fma(steps, 0x1p-10f, -octaves));
  let rest = clamp(take_away(head, steps, 0x1p-10f) + tail, -0.01, 0.01);
  let large = settled(fraction * 0.693115234375);
  let small = settled(fma(rest, 0.693147181, fraction * 3.19461849e-5));
  let r = large + small;
  let series = polynomial(r, 1.0 / vec4f(2, 6, 24, 120), fma(fma(r, 1.0 / 40320, 1.0 / 5040), r, 1.0 / 720));
  return float32_ldexp(float32_bits(settled(1.0 + large) + settled(fma(r * r, series, small))), i32(octaves));
}

// With the special cases of C's pow.
fn float32_power(a: u32, b: u32) -> u32 {
  let x = real_from_float32(a);
  let y = float32_within(b, 40);
  let octaves = split_log2(x);
  let finite = split_exp2(settled(head_of(y) * octaves.x), settled(fma(tail_of(y), octaves.x, y * octaves.y)));
  let extreme = select(0u, INFINITY32, float32_is_zero(a) == float32_signbit(b));
  let is_whole = float32_floor(b) == b;
  let is_odd = is_whole && floor(y * 0.5) != y * 0.5;
  let result = select(finite, extreme, x.flags >= ZERO) | select(0u, a & SIGN32, is_odd);
  let invalid = !float32_neither_nan(a, b) || (x.flags == NEGATIVE && !is_whole);
  return select(select(result, NAN32, invalid), ONE32, float32_is_zero(b) || a == ONE32);
}
