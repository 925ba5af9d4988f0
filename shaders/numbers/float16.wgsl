// float16 is computed as float32, but for what depends on its own bits.

// The built-in conversions of float16 may flush subnormals, round either way, and are undefined
// on overflow.
fn float16_to_float32(a: u32) -> u32 {
  let magnitude = a & 0x7fffu;
  let normal = (magnitude << 13u) + select(0x38000000u, 0x70000000u, magnitude >= 0x7c00u);
  let subnormal = bitcast<u32>(f32(magnitude) * 0x1p-24f);
  return ((a & 0x8000u) << 16u) | select(normal, subnormal, magnitude < 0x400u);
}

fn float32_to_float16(a: u32) -> u32 {
  let magnitude = float32_absolute(a);
  let tiny = magnitude < 0x38800000u;
  let exact = select(magnitude - 0x38000000u, (magnitude & 0x7fffffu) | 0x800000u, tiny);
  let dropped = select(13u, min(126u - (magnitude >> 23u), 25u), tiny);
  let rounded = (exact + (1u << (dropped - 1u)) - 1u + ((exact >> dropped) & 1u)) >> dropped;
  return ((a >> 16u) & 0x8000u) | select(min(rounded, 0x7c00u), 0x7e00u, magnitude > INFINITY32);
}

fn float16_sort_key(a: u32) -> u32 {
  return select(select(a | 0x8000u, 0x10000u - a, a >= 0x8000u), 0xffffu, (a & 0x7fffu) > 0x7c00u);
}

fn float16_nextafter(a: u32, b: u32) -> u32 {
  let x = float16_to_float32(a);
  let y = float16_to_float32(b);
  let step = select(~0u, 1u, float32_less(x, y) != float32_signbit(x));
  let next = select(a + step, (b & 0x8000u) | 1u, float32_is_zero(x));
  return select(0x7e00u, select(next, b, float32_equal(x, y)), float32_neither_nan(x, y));
}

// In this dtype alone, NumPy measures upwards, and not away from zero.
fn float16_spacing(a: u32) -> u32 {
  let x = float16_to_float32(a);
  let gap = float32_subtract(float16_to_float32(float16_nextafter(a, 0x7c00u)), x);
  return select(0x7e00u, float32_to_float16(gap), float32_isfinite(x));
}
