// Conversions between dtypes. Those not here go through a Real.

fn float32_to_float64(a: u32) -> vec2u {
  let magnitude = float32_absolute(a);
  let gap = max(leading_zeros32(magnitude), 8u) - 8u;  // Only subnormals have one.
  let bits = magnitude << gap;
  let rebias = select(1023u - 127u - gap, 0x7ffu - 0xffu, magnitude >= INFINITY32);
  return vec2u(bits << 29u, (a & SIGN32) | select((bits >> 3u) + (rebias << 20u), 0u, magnitude == 0u));
}

// WGSL may round a large integer either way. Each half converts exactly, and their sum rounds once.
fn int32_to_float32(a: u32) -> u32 { return float32_bits(f32(i32(a) >> 16u) * 0x1p16f + f32(a & 0xffffu)); }
fn uint32_to_float32(a: u32) -> u32 { return float32_bits(f32(a >> 16u) * 0x1p16f + f32(a & 0xffffu)); }

fn uint32_to_float64(a: u32) -> vec2u {
  let gap = leading_zeros32(a);
  let mantissa = a << gap;
  return vec2u(mantissa << 21u, select((mantissa >> 11u) + ((1022u + 31u - gap) << 20u), 0u, a == 0u));
}

fn int32_to_float64(a: u32) -> vec2u { return uint32_to_float64(int32_absolute(a)) | vec2u(0u, a & SIGN32); }

// As in WebAssembly, a float outside an integer type becomes its nearest end, and NaN becomes 0.
fn float32_to_int32(a: u32) -> u32 {
  let end = select(~SIGN32 ^ sign_mask(a), 0u, float32_isnan(a));
  return select(end, u32(i32(bitcast<f32>(a))), float32_absolute(a) < 0x4f000000u);
}

fn float32_to_uint32(a: u32) -> u32 {
  return select(select(0u, ~0u, a <= INFINITY32), u32(bitcast<f32>(a)), a < 0x4f800000u);
}

fn float64_to_int32(a: vec2u) -> u32 {
  let field = float64_field(a);
  let whole = select((left64(a, 11u).y | SIGN32) >> (1054u - field), 0u, field < 1023u);
  let end = select(~SIGN32 ^ sign_mask(a.y), 0u, float64_isnan(a));
  return select(end, select(whole, 0u - whole, a.y >= SIGN32), field < 1054u);
}

// A float64's subnormals are too small to need a shift, and a NaN is as large as an infinity.
fn float64_to_float32(a: vec2u) -> u32 {
  let flags = (a.y >> 31u) | select(0u, NAN, float64_isnan(a));
  return real_to_float32(Real(left64(a, 11u) | SIGN64, i32(float64_field(a)) - 1023, flags));
}

// Drops the fraction, and stops at -lowest and at highest.
fn real_to_integer(x: Real, lowest: vec2u, highest: vec2u) -> vec2u {
  let negative = (x.flags & NEGATIVE) != 0u;
  let end = select(highest, lowest, negative);
  let whole = select(right64(x.mantissa, u32(63 - x.exponent)), vec2u(), x.exponent < 0);
  let outside = x.flags >= INFINITE || x.exponent > 63 || less64(end, whole);
  return select(negate64_if(select(whole, end, outside), negative), vec2u(), (x.flags & ZERO) != 0u);
}

fn real_to_int32(x: Real) -> u32 { return real_to_integer(x, vec2u(SIGN32, 0u), vec2u(~SIGN32, 0u)).x; }
fn real_to_uint32(x: Real) -> u32 { return real_to_integer(x, vec2u(), vec2u(~0u, 0u)).x; }
fn real_to_int64(x: Real) -> vec2u { return real_to_integer(x, SIGN64, ~SIGN64); }
fn real_to_uint64(x: Real) -> vec2u { return real_to_integer(x, vec2u(), ~vec2u()); }
