// The sine, cosine and arctangent of float64, through Reals.

// quadrant * pi / 2 + rest, where |rest| is at most about pi / 4.
struct Angle { quadrant: u32, rest: Real }

// A signed 128-bit number, times 2^(scale - 64). Its high half must hold a significant bit.
fn real_from_int128(a: vec4u, scale: i32) -> Real {
  let magnitude = a ^ vec4u(sign_mask(a.w));
  var x = real_from(magnitude.zw, scale, a.w >> 31u);
  x.mantissa |= right64(magnitude.xy, u32(x.exponent - scale + 1));
  return x;
}

fn turn_bits(first: u32) -> u32 {
  let words = vec2u(TURNS_PER_RADIAN[first / 32u + 1u], TURNS_PER_RADIAN[first / 32u]);
  return left64(words, first % 32u).y;
}

// |x| as an Angle, from 1/2 up. The bits of 1 / (2 pi) that would only add whole turns are skipped,
// so any size is exact. `p.zero` keeps compilers from unrolling this rare path.
fn angle_of_any(x: Real) -> Angle {
  var turns = vec4u();
  var carry = vec2u();
  for (var word = 5 + i32(p.zero); word >= 0; word--) {
    let bits = turn_bits(u32(x.exponent + 1 + 32 * word));
    let low = add64(full_product(x.mantissa.x, bits), vec2u(carry.x, 0u));
    carry = add64(add64(full_product(x.mantissa.y, bits), vec2u(carry.y, 0u)), vec2u(low.y, 0u));
    turns = vec4u(turns.yzw, low.x);
  }
  let rest = real_from_int128(vec4u(turns.xyz, sign_extend(turns.w, 30u)), -62);
  return Angle((turns.w + (1u << 29u)) >> 30u, real_times(rest, HALF_PI));
}

// |a| as an Angle. 96 bits of pi / 2 will do, unless `a` is huge or next to a multiple of it.
fn float64_angle(a: vec2u) -> Angle {
  let x = real_from_float64(float64_absolute(a));
  if (x.exponent < -1 || x.flags != 0u) {
    return Angle(0u, Real(x.mantissa, x.exponent, select(x.flags, NAN, x.flags >= INFINITE)));
  }
  let quadrant = ((rough_product(x.mantissa.y, 0xa2f9836eu) >> u32(30 - x.exponent)) + 1u) >> 1u;
  // HALF_PI is too large by this many 2^-95.
  let excess = short_product(quadrant, vec2u(0x3b399d74u, 0u));
  let scaled = left64(right64(x.mantissa, 1u), u32(x.exponent + 1) & 31u);
  let difference = subtract64(scaled, short_product(quadrant, HALF_PI.mantissa));
  let fixed = add64(difference, vec2u(excess.y, 0u));
  let rest = real_from_int128(vec4u(0u, excess.x, fixed), -63);
  if (x.exponent >= 20 || rest.exponent < -18) { return angle_of_any(x); }
  return Angle(quadrant, rest);
}

// sin(angle + quarters * pi / 2)
fn float64_sine(angle: Angle, quarters: u32) -> vec2u {
  let quadrant = angle.quadrant + quarters;
  let is_cosine = (quadrant & 1u) == 1u;
  var result = sine_series(-digits_of_square(angle.rest), is_cosine);
  if (!is_cosine || angle.rest.flags >= NAN) { result = real_times(result, angle.rest); }
  result.flags ^= (quadrant >> 1u) & NEGATIVE;
  return real_to_float64(result);
}

// The angle of (x, y), for 0 <= y <= x, as 2^62 times the angle of (4, k) for a whole k, and a rest.
struct Direction { nearest: vec2u, rest: Real }

fn direction_of(x: Real, y: Real) -> Direction {
  let across = right64(x.mantissa, 4u);
  let up = right64(y.mantissa, min(u32(x.exponent - y.exponent), 59u) + 4u);
  let k = u32(4.0 * f32(up.y) / f32(across.y) + 0.5);
  // Turns (x, y) back by that angle.
  var above = real_from_int64(subtract64(left64(up, 2u), short_product(k, across)));
  if (k == 0u) { above = Real(y.mantissa, y.exponent - x.exponent + 61, y.flags); }
  let slope = real_divide(above, real_from_uint64(add64(left64(across, 2u), short_product(k, up))));
  let low = select(select(vec2u(), ARCTANGENTS[0], k == 1u), ARCTANGENTS[1], k == 2u);
  let nearest = select(low, select(ARCTANGENTS[2], ARCTANGENTS[3], k == 4u), k > 2u);
  return Direction(nearest, real_times(slope, arctangent_series(-digits_of_square(slope))));
}

fn float64_arctan2(a: vec2u, b: vec2u) -> vec2u {
  let steep = float64_smaller(b, a);
  var large = float64_absolute(select(b, a, steep));
  var small = float64_absolute(select(a, b, steep));
  if (!float64_isfinite(large) || is_zero64(large)) {
    small = select(vec2u(), ONE64, !float64_isfinite(small));
    large = ONE64;
  }
  var angle = direction_of(real_from_float64(large), real_from_float64(small));
  angle.nearest = select(angle.nearest, subtract64(right64(HALF_PI.mantissa, 1u), angle.nearest), steep);
  angle.nearest = select(angle.nearest, subtract64(HALF_PI.mantissa, angle.nearest), b.y >= SIGN32);
  angle.rest.flags ^= u32(steep) ^ (b.y >> 31u);
  let result = real_to_float64(real_add(real_from(angle.nearest, -62, 0u), angle.rest));
  return select(NAN64, float64_copysign(result, a), float64_neither_nan(a, b));
}
