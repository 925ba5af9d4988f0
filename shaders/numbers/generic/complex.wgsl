// Complex arithmetic, in NumPy's steps, so that each rounds as it does there.

const COMPLEX_ONE = Complex(Float(1), Float(0));
const COMPLEX_NAN = Complex(Float(nan), Float(nan));

fn complex_add(a: Complex, b: Complex) -> Complex {
  return Complex(add(a.real, b.real), add(a.imag, b.imag));
}

fn complex_negative(a: Complex) -> Complex { return a ^ Complex(SIGN, SIGN); }
fn complex_conjugate(a: Complex) -> Complex { return Complex(a.real, negative(a.imag)); }
fn complex_rint(a: Complex) -> Complex { return Complex(rint(a.real), rint(a.imag)); }
fn complex_absolute(a: Complex) -> Float { return hypot(a.real, a.imag); }

fn complex_scale(a: Complex, b: Float) -> Complex {
  return Complex(multiply(a.real, b), multiply(a.imag, b));
}

fn complex_rescale(a: Complex, n: i32) -> Complex { return Complex(rescale(a.real, n), rescale(a.imag, n)); }
fn complex_swap(a: Complex) -> Complex { return Complex(a.imag, a.real); }

fn complex_subtract(a: Complex, b: Complex) -> Complex {
  return Complex(subtract(a.real, b.real), subtract(a.imag, b.imag));
}

fn complex_multiply(a: Complex, b: Complex) -> Complex {
  return Complex(
    subtract(multiply(a.real, b.real), multiply(a.imag, b.imag)),
    add(multiply(a.real, b.imag), multiply(a.imag, b.real)),
  );
}

fn complex_square(a: Complex) -> Complex {
  let product = multiply(a.real, a.imag);
  return Complex(subtract(square(a.real), square(a.imag)), add(product, product));
}

// Smith's method: both sides are first divided by the divisor's larger part.
fn complex_divide(a: Complex, b: Complex) -> Complex {
  let steep = smaller(b.real, b.imag);
  let x = select(a, complex_swap(a), steep);
  let y = select(b, complex_swap(b), steep);
  let slope = divide(y.imag, y.real);
  let turned = complex_scale(x, slope);
  let terms = select(Complex(x.imag, turned.real), Complex(turned.real, x.imag), steep);
  let above = Complex(add(x.real, turned.imag), subtract(terms.real, terms.imag));
  let scale = reciprocal(add(y.real, multiply(y.imag, slope)));
  return complex_scale(select(above, a, complex_is_zero(b)), select(scale, Float(inf), complex_is_zero(b)));
}

fn complex_reciprocal(a: Complex) -> Complex {
  let steep = smaller(a.real, a.imag);
  let y = select(a, complex_swap(a), steep);
  let slope = divide(y.imag, y.real);
  let below = add(y.real, multiply(y.imag, slope));
  let parts = Complex(reciprocal(below), divide(slope, below));
  let result = complex_conjugate(select(parts, complex_swap(parts), steep));
  return select(result, Complex(Float(inf), Float(nan)), complex_is_zero(a));
}

fn complex_sign(a: Complex) -> Complex {
  if (isinf(a.real) && isinf(a.imag)) { return COMPLEX_NAN; }
  if (isinf(a.real)) { return Complex(sign(a.real), Float(0)); }
  if (isinf(a.imag)) { return Complex(Float(0), sign(a.imag)); }
  let size = complex_absolute(a);
  return select(Complex(divide(a.real, size), divide(a.imag, size)), Complex(), is_zero(size));
}

fn complex_is_zero(a: Complex) -> bool { return is_zero(a.real | a.imag); }
fn complex_isnan(a: Complex) -> bool { return !neither_nan(a.real, a.imag); }
fn complex_isinf(a: Complex) -> bool { return isinf(a.real) || isinf(a.imag); }
fn complex_isfinite(a: Complex) -> bool { return isfinite(a.real) && isfinite(a.imag); }
fn complex_equal(a: Complex, b: Complex) -> bool { return equal(a.real, b.real) && equal(a.imag, b.imag); }

// The real parts decide, and between equal ones the imaginary parts.
fn complex_less(a: Complex, b: Complex) -> bool {
  return select(less(a.real, b.real) && neither_nan(a.imag, b.imag), less(a.imag, b.imag), equal(a.real, b.real));
}

fn complex_less_equal(a: Complex, b: Complex) -> bool { return complex_less(a, b) || complex_equal(a, b); }

fn complex_minimum(a: Complex, b: Complex) -> Complex {
  return select(b, a, complex_isnan(a) || complex_less_equal(a, b));
}

fn complex_maximum(a: Complex, b: Complex) -> Complex {
  return select(b, a, complex_isnan(a) || complex_less_equal(b, a));
}

fn complex_fmin(a: Complex, b: Complex) -> Complex {
  return select(b, a, complex_isnan(b) || complex_less_equal(a, b));
}

fn complex_fmax(a: Complex, b: Complex) -> Complex {
  return select(b, a, complex_isnan(b) || complex_less_equal(b, a));
}

// By repeated squaring. Up to the cube, NumPy does not start from 1, which would spoil an infinity.
fn complex_whole_power(a: Complex, n: i32) -> Complex {
  var result = COMPLEX_ONE;
  var factor = a;
  var is_first = n > 0 && n <= 3;
  for (var bits = abs(n); bits != 0; bits >>= 1u) {
    if ((bits & 1) == 1) {
      result = select(complex_multiply(result, factor), factor, is_first);
      is_first = false;
    }
    if (bits > 1) { factor = complex_square(factor); }
  }
  if (n < 0) { return complex_divide(COMPLEX_ONE, result); }
  return result;
}

fn complex_power(a: Complex, b: Complex) -> Complex {
  if (complex_is_zero(a) && !complex_is_zero(b)) { return select(COMPLEX_NAN, Complex(), less(Float(0), b.real)); }
  if (is_zero(b.imag) && smaller(b.real, Float(100)) && equal(b.real, floor(b.real))) {
    return complex_whole_power(a, i32(real_to_int32(real_from_float(b.real))));
  }
  return complex_exp(complex_multiply(b, complex_log(a)));
}
