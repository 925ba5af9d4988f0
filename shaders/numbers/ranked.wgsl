// A ranked value is a position followed by a sort key. The least key wins, and then the first.

fn least_ranked64(a: vec2u, b: vec2u) -> vec2u {
  return select(b, a, a.y < b.y || (a.y == b.y && a.x < b.x));
}

fn least_ranked128(a: vec4u, b: vec4u) -> vec4u {
  return select(b, a, a.z < b.z || (a.z == b.z && (a.y < b.y || (a.y == b.y && a.x < b.x))));
}
