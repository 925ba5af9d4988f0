// Functions of complex numbers, with the branch cuts and special values of C's.

fn complex_sqrt(a: Complex) -> Complex {
  if (isinf(a.imag)) { return Complex(Float(inf), a.imag); }
  let octaves = excess_octaves(a.real, a.imag);
  let z = complex_rescale(a, -octaves);
  let large = rescale(sqrt(halve(add(absolute(z.real), hypot(z.real, z.imag)))), octaves / 2);
  let small = select(divide(absolute(a.imag), add(large, large)), Float(0), is_zero(large));
  let root = select(Complex(large, small), Complex(small, large), signbit(a.real));
  return Complex(root.real, copysign(root.imag, a.imag));
}

// A product in which zero outweighs an infinity or NaN.
fn damped(a: Float, b: Float) -> Float {
  return select(multiply(a, b), (a ^ b) & SIGN, is_zero(a) || is_zero(b));
}

// Each part of `sizes` times that of `turn`, and times `factor`. An infinite size needs no angle.
fn complex_stretch(sizes: Complex, turn: Complex, factor: Float, is_infinite: bool) -> Complex {
  let x = select(damped(damped(sizes.real, turn.real), factor), sizes.real, is_infinite && isnan(turn.real));
  return Complex(x, damped(damped(sizes.imag, turn.imag), factor));
}

// e^x * turn. As in `hyperbolic`, a large exponent comes in two halves.
fn complex_grow(x: Float, turn: Complex) -> Complex {
  if (isnan(turn.real) && isfinite(x)) { return COMPLEX_NAN; }
  let far = less(Float(40), x);
  let size = absolute(exp(select(x, halve(x), far)));
  let direction = select(turn, COMPLEX_NAN, isnan(turn.real));
  return complex_stretch(Complex(size, size), direction, select(Float(1), size, far), isinf(x));
}

fn complex_exp(a: Complex) -> Complex { return complex_grow(a.real, cis(a.imag)); }
fn complex_exp2(a: Complex) -> Complex { return complex_exp(complex_scale(a, LOG_OF_2)); }

// Near zero, e^x cos(y) - 1 is expm1(x) cos(y) - sin(y)^2 / (1 + cos(y)).
fn complex_expm1(a: Complex) -> Complex {
  let turn = cis(a.imag);
  let z = complex_grow(a.real, turn);
  var terms = Complex(z.real, Float(1));
  if (smaller(a.real, Float(1)) && less(Float(0), turn.real)) {
    terms = Complex(multiply(expm1(a.real), turn.real), divide(square(turn.imag), add(turn.real, Float(1))));
  }
  return Complex(subtract(terms.real, terms.imag), z.imag);
}

// ln|x + iy|, where `excess` is x - 1. Near the unit circle, it tells what the modulus has lost.
fn log_of_modulus(x: Float, y: Float, excess: Float) -> Float {
  let octaves = excess_octaves(x, y);
  let size = hypot(rescale(x, -octaves), rescale(y, -octaves));
  let beyond = divide(add(multiply(excess, add(x, Float(1))), square(y)), add(size, Float(1)));
  let scaled = log_of_sum(size, select(subtract(size, Float(1)), beyond, octaves == 0));
  return add(scaled, multiply(int32_to_float(u32(octaves)), LOG_OF_2));
}

fn complex_log(a: Complex) -> Complex {
  let z = select(a, complex_swap(a), smaller(a.real, a.imag));
  let x = absolute(z.real);
  return Complex(log_of_modulus(x, z.imag, subtract(x, Float(1))), arctan2(a.imag, a.real));
}

fn complex_log1p(a: Complex) -> Complex {
  let x = add(a.real, Float(1));
  return Complex(log_of_modulus(x, a.imag, a.real), arctan2(a.imag, x));
}

fn complex_log2(a: Complex) -> Complex { return complex_scale(complex_log(a), LOG2_OF_E); }
fn complex_log10(a: Complex) -> Complex { return complex_scale(complex_log(a), Float(0.4342944819032518)); }

fn complex_sinh(a: Complex) -> Complex {
  let h = hyperbolic(a.real);
  return complex_stretch(Complex(h.odd, h.even), cis(a.imag), h.factor, isinf(a.real));
}

fn complex_cosh(a: Complex) -> Complex {
  let h = hyperbolic(a.real);
  return complex_stretch(Complex(h.even, h.odd), cis(a.imag), h.factor, isinf(a.real));
}

// (sinh(x) cosh(x) + i sin(y) cos(y)) / (sinh(x)^2 + cos(y)^2)
fn complex_tanh(a: Complex) -> Complex {
  if (isinf(a.real) && !isfinite(a.imag)) { return Complex(sign(a.real), a.imag & SIGN); }
  let h = hyperbolic(a.real);
  let turn = cis(a.imag);
  let scale = reciprocal(add(square(h.odd), square(turn.real)));
  let is_flat = less(Float(20), absolute(a.real)) && isfinite(a.imag);
  let x = select(damped(multiply(h.odd, h.even), scale), copysign(Float(1), a.real), is_flat);
  let y = divide(multiply(multiply(turn.imag, turn.real), scale), square(h.factor));
  return Complex(x, select(y, a.imag, is_zero(a.imag)));
}

// Swapping the parts turns each odd hyperbolic function into its circular one, and back.
fn complex_sin(a: Complex) -> Complex { return complex_swap(complex_sinh(complex_swap(a))); }
fn complex_tan(a: Complex) -> Complex { return complex_swap(complex_tanh(complex_swap(a))); }
fn complex_cos(a: Complex) -> Complex { return complex_cosh(Complex(negative(a.imag), a.real)); }
fn complex_arcsinh(a: Complex) -> Complex { return complex_swap(complex_arcsin(complex_swap(a))); }
fn complex_arctan(a: Complex) -> Complex { return complex_swap(complex_arctanh(complex_swap(a))); }

// The real part of sqrt(1 - a^2), and the imaginary part of arcsin(a), by Kahan's formulas.
fn complex_arc(a: Complex) -> Complex {
  let huge = smaller(HUGE, a.real) || smaller(HUGE, a.imag);
  // Far out, the 1 is lost, and a quarter of `a` keeps the products in range.
  let z = complex_scale(Complex(absolute(a.real), absolute(a.imag)), select(Float(1), Float(0.25), huge));
  let one = select(Float(1), Float(0), huge);
  let u = complex_sqrt(Complex(subtract(one, z.real), z.imag));
  let v = complex_sqrt(Complex(add(one, z.real), z.imag));
  let leg = select(add(multiply(u.real, v.real), multiply(u.imag, v.imag)), absolute(a.imag), huge);
  let rise = add(multiply(u.real, v.imag), multiply(u.imag, v.real));
  let log_of_4 = select(Float(0), Float(1.3862943611198906), huge);
  let height = add(arcsinh(select(rise, Float(inf), complex_isinf(a))), log_of_4);
  return Complex(select(leg, Float(1), is_zero(a.real) && isnan(a.imag)), copysign(height, a.imag));
}

fn complex_arcsin(a: Complex) -> Complex {
  let arc = complex_arc(a);
  return Complex(arctan2(a.real, arc.real), arc.imag);
}

fn complex_arccos(a: Complex) -> Complex {
  let arc = complex_arc(a);
  return Complex(arctan2(arc.real, a.real), negative(arc.imag));
}

fn complex_arccosh(a: Complex) -> Complex {
  let z = complex_arccos(a);
  return Complex(absolute(z.imag), copysign(z.real, a.imag));
}

// The real part is half the logarithm of the ratio of the distances to -1 and to 1.
fn complex_arctanh(a: Complex) -> Complex {
  if (complex_isinf(a)) {
    return Complex(a.real & SIGN, select(copysign(Float(1.5707963267948966), a.imag), a.imag, isnan(a.imag)));
  }
  let x = absolute(a.real);
  let inner = subtract(Float(1), x);
  let outer = add(Float(1), x);
  let near = hypot(inner, a.imag);
  // Next to the pole, the ratio comes 10^18 times too small, or it would overflow.
  let at_pole = smaller(near, Float(1e-36));
  let pull = divide(select(x, Float(1e-18), at_pole), near);
  let excess = damped(pull, divide(Float(4), add(near, hypot(outer, a.imag))));
  let logarithm = add(log1p(excess), select(Float(0), Float(41.44653167389282), at_pole));
  let across = halve(subtract(multiply(inner, outer), square(a.imag)));
  let size = select(copysign(halve(logarithm), a.real), a.real, is_zero(x));
  return Complex(size, halve(arctan2(a.imag, across)));
}
