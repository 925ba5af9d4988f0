// What float32 and float64 share above their arithmetic. planner/library.py says how a file in this
// folder becomes one function for each width.

const SIGN = Float(-0.0);

fn square(a: Float) -> Float { return multiply(a, a); }
fn reciprocal(a: Float) -> Float { return divide(Float(1), a); }
fn copysign(a: Float, b: Float) -> Float { return absolute(a) | (b & SIGN); }

fn sign(a: Float) -> Float {
  return select(select(copysign(Float(1), a), Float(0), is_zero(a)), a, isnan(a));
}

fn heaviside(a: Float, b: Float) -> Float {
  return select(select(select(Float(1), Float(0), signbit(a)), b, is_zero(a)), a, isnan(a));
}

fn minimum(a: Float, b: Float) -> Float {
  return select(Float(nan), select(b, a, before(a, b)), neither_nan(a, b));
}

fn maximum(a: Float, b: Float) -> Float {
  return select(Float(nan), select(a, b, before(a, b)), neither_nan(a, b));
}

fn fmin(a: Float, b: Float) -> Float {
  return select(select(select(b, a, before(a, b)), b, isnan(a)), a, isnan(b));
}

fn fmax(a: Float, b: Float) -> Float {
  return select(select(select(a, b, before(a, b)), b, isnan(a)), a, isnan(b));
}

fn ceil(a: Float) -> Float { return negative(floor(negative(a))); }
fn trunc(a: Float) -> Float { return floor(absolute(a)) | (a & SIGN); }

fn modf_fraction(a: Float) -> Float {
  return select(copysign(select(subtract(a, trunc(a)), Float(0), isinf(a)), a), a, smaller(a, Float(1)));
}

fn remainder(a: Float, b: Float) -> Float {
  let rest = fmod(a, b);
  if (is_zero(rest)) { return b & SIGN; }
  if (signbit(rest ^ b)) { return add(rest, b); }
  return rest;
}

// NumPy's steps, so that each rounds as it does there.
fn floor_divide(a: Float, b: Float) -> Float {
  let rest = select(fmod(a, b), Float(0), is_zero(b));
  var quotient = divide(select(subtract(a, rest), a, is_zero(rest)), b);
  if (!is_zero(rest) && signbit(rest ^ b)) { quotient = subtract(quotient, Float(1)); }
  var whole = floor(quotient);
  if (less(Float(0.5), subtract(quotient, whole))) { whole = add(whole, Float(1)); }
  return select(whole, (a ^ b) & SIGN, is_zero(quotient));
}

fn ldexp(a: Float, n: i32) -> Float {
  let x = real_from_float(a);
  return real_to_float(Real(x.mantissa, x.exponent + clamp(n, -4096, 4096), x.flags));
}

fn frexp_exponent(a: Float) -> i32 {
  let x = real_from_float(a);
  return select(x.exponent + 1, 0, x.flags >= ZERO);
}

fn frexp_mantissa(a: Float) -> Float {
  let x = real_from_float(a);
  return real_to_float(Real(x.mantissa, -1, x.flags));
}

fn nextafter(a: Float, b: Float) -> Float {
  let next = select(step(a, less(a, b) != signbit(a)), step(b & SIGN, true), is_zero(a));
  return select(Float(nan), select(next, b, equal(a, b)), neither_nan(a, b));
}

// The gap is found next to 1, where no subtraction flushes it.
fn spacing(a: Float) -> Float {
  let epsilon = subtract(step(Float(1), true), Float(1));
  let gap = maximum(ldexp(epsilon, frexp_exponent(a) - 1), step(Float(0), true));
  let result = copysign(select(gap, Float(inf), isinf(step(a, true))), a);
  return select(Float(nan), select(result, step(Float(0), true), is_zero(a)), isfinite(a));
}
