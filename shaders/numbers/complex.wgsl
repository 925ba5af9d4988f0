// Complex numbers: the real part, then the imaginary part.

fn complex64_add(a: vec2u, b: vec2u) -> vec2u { return vec2u(float32_add(a.x, b.x), float32_add(a.y, b.y)); }
fn complex64_negative(a: vec2u) -> vec2u { return a ^ vec2u(SIGN32); }
fn complex64_is_zero(a: vec2u) -> bool { return float32_is_zero(a.x | a.y); }

fn complex64_subtract(a: vec2u, b: vec2u) -> vec2u {
  return vec2u(float32_subtract(a.x, b.x), float32_subtract(a.y, b.y));
}

fn complex128_add(a: vec4u, b: vec4u) -> vec4u { return vec4u(float64_add(a.xy, b.xy), float64_add(a.zw, b.zw)); }
fn complex128_negative(a: vec4u) -> vec4u { return a ^ vec4u(SIGN64, SIGN64); }
fn complex128_is_zero(a: vec4u) -> bool { return float64_is_zero(a.xy | a.zw); }
fn complex128_subtract(a: vec4u, b: vec4u) -> vec4u { return complex128_add(a, complex128_negative(b)); }
