// Long sums of float64s, which are rounded only at their end. That takes half the instructions.

// digits * 2^scale, in two's complement. The digits hold at least 56 bits of the largest term so
// far. Bit k of `seen` tells that a term had the flags k.
struct Sum { digits: vec2u, scale: i32, seen: u32 }

const EMPTY_SUM = Sum(vec2u(), -0x1000, 0u);

// The top bit of the term's mantissa may be one place too low.
fn sum_add(sum: Sum, term: Real) -> Sum {
  var next = Sum(sum.digits, sum.scale, sum.seen | (1u << term.flags));
  if (term.flags >= ZERO) { return next; }
  // A term takes at most 60 bits, and a sum of over 62 makes room.
  let least_scale = term.exponent - 59;
  if (least_scale > sum.scale || sum.digits.y + 0x40000000u >= SIGN32) {
    next.scale = max(least_scale, sum.scale) + 2;
    let magnitude = right64(int64_absolute(sum.digits), min(u32(next.scale - sum.scale), 63u));
    next.digits = negate64_if(magnitude, sum.digits.y >= SIGN32);
  }
  let aligned = right64(right64(term.mantissa, 4u), min(u32(next.scale - least_scale), 63u));
  let negative = vec2u(0u - term.flags);
  next.digits = add64(next.digits ^ negative, aligned) ^ negative;
  return next;
}

fn sum_add_float64(sum: Sum, a: vec2u) -> Sum { return sum_add(sum, real_from_float64(a)); }

fn sum_add_product(sum: Sum, a: vec2u, b: vec2u) -> Sum {
  let fields = vec2u(float64_field(a), float64_field(b));
  var product = Real(float64_mantissa_product(a, b), i32(fields.x + fields.y) - 2045, (a.y ^ b.y) >> 31u);
  if (max(fields.x - 1u, fields.y - 1u) >= 0x7feu) {
    product = real_times(real_from_float64(a), real_from_float64(b));
  }
  return sum_add(sum, product);
}

fn sum_to_float64(sum: Sum) -> vec2u {
  var total = real_from(int64_absolute(sum.digits), sum.scale, sum.digits.y >> 31u);
  let unbounded = sum.seen >> INFINITE;  // 1 for +inf alone, and 2 for -inf alone.
  if (unbounded != 0u) { total.flags = select(NAN, INFINITE + unbounded - 1u, unbounded <= 2u); }
  return real_to_float64(total);
}
