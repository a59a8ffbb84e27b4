// What the image functions share. An image's channels lie in memory order, so the order is applied here.
#pragma once

#include "Approximate.h"

// F gets an image type, the type of its integer coordinates and of its float ones, and its PTX geometry.
#define FOR_COLOR_IMAGES(F, ...)                                                                             \
  F(image1d_t, int, float, 1d, __VA_ARGS__);                                                                 \
  F(image1d_array_t, int2, float2, a1d, __VA_ARGS__);                                                        \
  F(image2d_t, int2, float2, 2d, __VA_ARGS__);                                                               \
  F(image2d_array_t, int4, float4, a2d, __VA_ARGS__);                                                        \
  F(image3d_t, int4, float4, 3d, __VA_ARGS__)
#define FOR_DEPTH_IMAGES(F, ...)                                                                             \
  F(image2d_depth_t, int2, float2, 2d, __VA_ARGS__);                                                         \
  F(image2d_array_depth_t, int4, float4, a2d, __VA_ARGS__)
#define FOR_ALL_IMAGES(F, ...)                                                                               \
  FOR_COLOR_IMAGES(F, __VA_ARGS__);                                                                          \
  FOR_DEPTH_IMAGES(F, __VA_ARGS__);                                                                          \
  F(image1d_buffer_t, int, float, buffer, __VA_ARGS__)

#define DECLARE_HOOKS(Image, Int, Float, geometry, access)                                                   \
  BUILTIN ulong __clptx_image_texture(access Image, sampler_t);                                              \
  BUILTIN ulong __clptx_image_surface(access Image);                                                         \
  BUILTIN int __clptx_image_width(access Image);                                                             \
  BUILTIN int __clptx_image_height(access Image);                                                            \
  BUILTIN int __clptx_image_depth(access Image);                                                             \
  BUILTIN int __clptx_image_array_size(access Image);                                                        \
  BUILTIN int __clptx_image_channel_order(access Image);                                                     \
  BUILTIN int __clptx_image_channel_type(access Image)
FOR_ALL_IMAGES(DECLARE_HOOKS, read_only);
FOR_ALL_IMAGES(DECLARE_HOOKS, write_only);
FOR_ALL_IMAGES(DECLARE_HOOKS, read_write);

// An instruction's coordinates, from the asm operands 5, 6 and 7. Those are x, y and z, or the layer comes
// last.
#define COORDINATES_1d "{%5}"
#define COORDINATES_a1d "{%7, %5}"
#define COORDINATES_2d "{%5, %6}"
#define COORDINATES_a2d "{%7, %5, %6, %6}"
#define COORDINATES_3d "{%5, %6, %7, %7}"

// Brings any geometry's coordinates into that form.
#define SPREAD(T, geometry, at) SPREAD_##geometry(T, at)
#define SPREAD_1d(T, at) (T##3)(at, 0, 0)
#define SPREAD_buffer SPREAD_1d
#define SPREAD_a1d(T, at) (T##3)(at.x, 0, at.y)
#define SPREAD_2d(T, at) (T##3)(at, 0)
#define SPREAD_a2d(T, at) at.xyz
#define SPREAD_3d(T, at) at.xyz

#define ORDER_BIT(name) (1u << (CLK_##name - CLK_R))
HELPER bool isAmong(int order, uint orders) { return orders >> (order - CLK_R) & 1; }

// The orders whose blue comes before their red, and those whose alpha comes first of four.
#define BLUE_FIRST (ORDER_BIT(BGRA) | ORDER_BIT(sBGRA) | ORDER_BIT(ABGR))
#define ALPHA_FIRST (ORDER_BIT(ARGB) | ORDER_BIT(ABGR))
#define ONE_CHANNEL                                                                                          \
  (ORDER_BIT(R) | ORDER_BIT(A) | ORDER_BIT(INTENSITY) | ORDER_BIT(LUMINANCE) | ORDER_BIT(DEPTH))
#define TWO_CHANNELS (ORDER_BIT(RG) | ORDER_BIT(RA))

HELPER uint pick(uint usual, uint other, int order, uint orders) {
  return isAmong(order, orders) ? other : usual;
}

// The channels that the image lacks must be zero. `one` has the bits of 1 in the result's type. A branch here
// would have each read wait for the one before it.
HELPER uint4 toRgba(uint4 c, int order, uint one) {
  const uint bgra = ORDER_BIT(BGRA) | ORDER_BIT(sBGRA), grey = ORDER_BIT(INTENSITY) | ORDER_BIT(LUMINANCE);
  const uint opaque = ORDER_BIT(R) | ORDER_BIT(RG) | ORDER_BIT(DEPTH) | ORDER_BIT(LUMINANCE);
  uint r = c.x, g = c.y, b = c.z, a = c.w;
  r = pick(r, c.y, order, ORDER_BIT(ARGB));
  r = pick(r, c.z, order, bgra | ORDER_BIT(A));
  r = pick(r, c.w, order, ORDER_BIT(ABGR));
  g = pick(g, c.x, order, grey);
  g = pick(g, c.z, order, ALPHA_FIRST | ORDER_BIT(RA));
  b = pick(b, c.x, order, bgra | grey);
  b = pick(b, c.y, order, ORDER_BIT(ABGR));
  b = pick(b, c.w, order, ORDER_BIT(ARGB));
  a = pick(a, c.x, order, ALPHA_FIRST | ORDER_BIT(A) | ORDER_BIT(INTENSITY));
  a = pick(a, c.y, order, ORDER_BIT(RA));
  a = pick(a, one, order, opaque);
  return (uint4)(r, g, b, a);
}

HELPER uint4 toMemoryOrder(uint4 c, int order) {
  c = isAmong(order, BLUE_FIRST) ? c.zyxw : c;
  c.y = order == CLK_RA ? c.w : c.y;
  return isAmong(order, ALPHA_FIRST | ORDER_BIT(A)) ? c.wxyz : c;
}
