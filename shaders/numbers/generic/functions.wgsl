// Real functions that follow from exp, expm1, log, the sine and arctan2, in forms that neither
// cancel near zero nor overflow before the result does.

const PI = Float(3.141592653589793);
const LOG_OF_2 = Float(0.6931471805599453);
const LOG2_OF_E = Float(1.4426950408889634);

// Beside this, 1 is lost; and beside 1, the square of TINY.
const HUGE = Float(1e9);
const TINY = Float(1e-9);

fn cbrt(a: Float) -> Float {
  return copysign(real_to_float(real_exp2(real_multiply(real_log2(real_from_float(a)), THIRD))), a);
}

// By how many octaves to scale two numbers down, so that their squares stay in range. It is even.
fn excess_octaves(a: Float, b: Float) -> i32 {
  let octaves = frexp_exponent(select(a, b, smaller(a, b)));
  return select(0, octaves & ~1, abs(octaves) > 40);
}

// ldexp, for an `n` that is seldom anything but 0.
fn rescale(a: Float, n: i32) -> Float {
  if (n == 0) { return a; }
  return ldexp(a, n);
}

// ln(1 + excess), where `sum` is 1 + excess but for rounding. ln(x) / (x - 1) hardly feels that.
fn log_of_sum(sum: Float, excess: Float) -> Float {
  let rounded = subtract(sum, Float(1));
  let correction = select(Float(1), divide(excess, rounded), smaller(rounded, Float(0.75)));
  return select(multiply(log(sum), correction), excess, is_zero(rounded));
}

fn log1p(a: Float) -> Float { return log_of_sum(add(a, Float(1)), a); }

// Equal infinities have no difference.
fn distance(a: Float, b: Float) -> Float { return select(absolute(subtract(a, b)), Float(0), equal(a, b)); }

fn logaddexp(a: Float, b: Float) -> Float { return add(maximum(a, b), log1p(exp(negative(distance(a, b))))); }

fn logaddexp2(a: Float, b: Float) -> Float {
  return add(maximum(a, b), multiply(log1p(exp2(negative(distance(a, b)))), LOG2_OF_E));
}

fn deg2rad(a: Float) -> Float { return multiply(a, divide(PI, Float(180))); }
fn rad2deg(a: Float) -> Float { return multiply(a, divide(Float(180), PI)); }

fn sin(a: Float) -> Float { return select(sine(angle(a), 0u) ^ (a & SIGN), a, smaller(a, TINY)); }
fn cos(a: Float) -> Float { return sine(angle(a), 1u); }

// cos(a) + i sin(a)
fn cis(a: Float) -> Complex {
  let reduced = angle(a);
  return Complex(sine(reduced, 1u), select(sine(reduced, 0u) ^ (a & SIGN), a, smaller(a, TINY)));
}

fn tan(a: Float) -> Float {
  let turn = cis(a);
  return divide(turn.imag, turn.real);
}

// sqrt(1 - a^2)
fn other_leg(a: Float) -> Float { return sqrt(multiply(subtract(Float(1), a), add(Float(1), a))); }

fn arcsin(a: Float) -> Float { return arctan2(a, other_leg(a)); }
fn arccos(a: Float) -> Float { return arctan2(other_leg(a), a); }
fn arctan(a: Float) -> Float { return arctan2(a, Float(1)); }

// cosh is even * factor, and sinh is odd * factor. Far from zero, the factor holds half of the
// exponent, so that a product with it overflows only if it must.
struct Hyperbolic { even: Float, odd: Float, factor: Float }

fn hyperbolic(a: Float) -> Hyperbolic {
  let far = less(Float(40), absolute(a));
  let t = expm1(absolute(select(a, halve(a), far)));
  let grown = add(t, Float(1));
  let ratio = select(divide(t, grown), Float(1), far);
  let odd = select(copysign(halve(add(t, ratio)), a), a, smaller(a, TINY));
  let even = select(add(halve(multiply(t, ratio)), Float(1)), absolute(odd), far);
  return Hyperbolic(even, odd, select(Float(1), grown, far));
}

fn sinh(a: Float) -> Float {
  let h = hyperbolic(a);
  return select(multiply(h.odd, h.factor), a, smaller(a, TINY));
}

fn cosh(a: Float) -> Float {
  let h = hyperbolic(a);
  return multiply(h.even, h.factor);
}

// ln(1 + excess), which for a huge x is ln(2 x).
fn area(x: Float, excess: Float) -> Float {
  let huge = smaller(HUGE, x);
  let logarithm = log_of_sum(select(add(excess, Float(1)), x, huge), excess);
  return add(logarithm, select(Float(0), LOG_OF_2, huge));
}

fn arcsinh(a: Float) -> Float {
  let x = absolute(a);
  let excess = add(x, divide(square(x), add(sqrt(add(square(x), Float(1))), Float(1))));
  return select(copysign(area(x, excess), a), a, smaller(a, TINY));
}

fn arccosh(a: Float) -> Float {
  let t = subtract(a, Float(1));
  return select(area(a, add(t, sqrt(multiply(t, add(a, Float(1)))))), Float(nan), signbit(t));
}

fn arctanh(a: Float) -> Float {
  let x = absolute(a);
  return select(copysign(halve(log1p(divide(add(x, x), subtract(Float(1), x)))), a), a, smaller(a, TINY));
}
