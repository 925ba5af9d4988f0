// Mathematical constants, to the precision that the functions of Reals need.

const THIRD = Real(vec2u(0xaaaaaaabu, 0xaaaaaaaau), -2, 0u);
const LN_2 = Real(vec2u(0xd1cf79acu, 0xb17217f7u), -1, 0u);
const LOG2_E = Real(vec2u(0x5c17f0bcu, 0xb8aa3b29u), 0, 0u);
const LOG10_E = Real(vec2u(0x37287195u, 0xde5bd8a9u), -2, 0u);
const HALF_PI = Real(vec2u(0x2168c235u, 0xc90fdaa2u), 0, 0u);

// 2^62 arctan(k / 4), for k from 1 to 4.
const ARCTANGENTS = array(
  vec2u(0x96406eb1u, 0x0fadbafcu), vec2u(0x61bb4f69u, 0x1dac6705u),
  vec2u(0x4d3dc249u, 0x292f1f46u), vec2u(0x885a308du, 0x3243f6a8u),
);

// The bits of 1 / (2 pi), high word first. Two words lie before the point.
const TURNS_PER_RADIAN = array(
  0x00000000u, 0x00000000u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u,
  0x4f10e410u, 0x7f9458eau, 0xf7aef158u, 0x6dc91b8eu, 0x909374b8u, 0x01924bbau, 0x82746487u,
  0x3f877ac7u, 0x2c4a69cfu, 0xba208d7du, 0x4baed121u, 0x3a671c09u, 0xad17df90u, 0x4e64758eu,
  0x60d4ce7du, 0x272117e2u, 0xef7e4a0eu, 0xc7fe25ffu, 0xf7816603u, 0xfbcbc462u, 0xd6829b47u,
  0xdb4d9fb3u, 0xc9f2c26du, 0xd3d18fd9u, 0xa797fa8bu, 0x5d49eeb1u, 0xfaf97c5eu, 0xcf41ce7du,
  0xe294a4bau, 0x9afed7ecu, 0x47e35742u, 0x1580cc11u,
);
