// Reads of read-only images, through the texture hardware.
#include "Image.h"

// The hardware gives floats or integers by the texture's format, so one instruction serves every type of
// result. With level 0 spelt out it takes the hardware's short path, which knows no mipmaps.
#define TEX(geometry, coordinateType, texture, x, y, z)                                                      \
  ({                                                                                                         \
    uint r, g, b, a;                                                                                         \
    __asm("tex" OPCODE_##coordinateType "." #geometry ".v4.u32." #coordinateType                             \
          " {%0, %1, %2, %3}, [%4, " COORDINATES_##geometry "]" LEVEL_##coordinateType ";"                   \
          : "=r"(r), "=r"(g), "=r"(b), "=r"(a)                                                               \
          : "l"(texture), "r"(x), "r"(y), "r"(z));                                                           \
    (uint4)(r, g, b, a);                                                                                     \
  })
#define OPCODE_f32 ".level"
#define OPCODE_s32 ""
#define LEVEL_f32 ", 0f00000000"
#define LEVEL_s32 ""

#define THIRD_COORDINATE_1d(image, z) 0
#define THIRD_COORDINATE_2d(image, z) 0
#define THIRD_COORDINATE_3d(image, z) as_uint(z)
#define THIRD_COORDINATE_a1d THIRD_COORDINATE_a2d
#define THIRD_COORDINATE_a2d(image, z)                                                                       \
  __builtin_elementwise_min(__nvvm_f2ui_rn(z), (uint)__clptx_image_array_size(image) - 1)

// Where the middle of a texel is. A layer's coordinate has none.
#define CENTRE_1d 0.5f
#define CENTRE_2d 0.5f
#define CENTRE_3d 0.5f
#define CENTRE_a1d (float2)(0.5f, 0)
#define CENTRE_a2d (float4)(0.5f, 0.5f, 0, 0)

#define PLAIN_SAMPLER (CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST)

// Integer coordinates are converted for a sampler, since the hardware applies its addressing only to floats.
#define FETCHES(Image, Int, Float, geometry, ...)                                                            \
  HELPER uint4 fetch(read_only Image image, sampler_t sampler, Float coordinates) {                          \
    const float3 at = SPREAD(float, geometry, coordinates);                                                  \
    return TEX(geometry, f32, __clptx_image_texture(image, sampler), as_uint(at.x), as_uint(at.y),           \
               THIRD_COORDINATE_##geometry(image, at.z));                                                    \
  }                                                                                                          \
  HELPER uint4 fetch(read_only Image image, sampler_t sampler, Int coordinates) {                            \
    return fetch(image, sampler, convert_##Float(coordinates) + CENTRE_##geometry);                          \
  }                                                                                                          \
  HELPER uint4 fetch(read_only Image image, Int coordinates) {                                               \
    const sampler_t plain = PLAIN_SAMPLER;                                                                   \
    /* With one integer coordinate, the instruction reads only buffers. */                                   \
    if (sizeof(Int) == sizeof(int))                                                                          \
      return fetch(image, plain, coordinates);                                                               \
    const int3 at = SPREAD(int, geometry, coordinates);                                                      \
    return TEX(geometry, s32, __clptx_image_texture(image, plain), at.x, at.y, at.z);                        \
  }
FOR_COLOR_IMAGES(FETCHES);
FOR_DEPTH_IMAGES(FETCHES);

HELPER uint4 fetch(read_only image1d_buffer_t image, int x) {
  const sampler_t plain = PLAIN_SAMPLER;
  return TEX(1d, s32, __clptx_image_texture(image, plain), x, 0, 0);
}

#define COLOR_READS(parameters, ...)                                                                         \
  BUILTIN uint4 read_imageui parameters {                                                                    \
    return toRgba(fetch(__VA_ARGS__), __clptx_image_channel_order(image), 1);                                \
  }                                                                                                          \
  BUILTIN int4 read_imagei parameters { return as_int4(read_imageui(__VA_ARGS__)); }                         \
  BUILTIN float4 read_imagef parameters {                                                                    \
    return as_float4(toRgba(fetch(__VA_ARGS__), __clptx_image_channel_order(image), as_uint(1.0f)));         \
  }                                                                                                          \
  BUILTIN half4 read_imageh parameters { return convert_half4(read_imagef(__VA_ARGS__)); }
#define DEPTH_READS(parameters, ...)                                                                         \
  BUILTIN float read_imagef parameters { return as_float(fetch(__VA_ARGS__).x); }

#define READS(Image, Int, Float, geometry, KIND)                                                             \
  KIND((read_only Image image, sampler_t sampler, Float at), image, sampler, at);                            \
  KIND((read_only Image image, sampler_t sampler, Int at), image, sampler, at);                              \
  KIND((read_only Image image, Int at), image, at)
FOR_COLOR_IMAGES(READS, COLOR_READS);
FOR_DEPTH_IMAGES(READS, DEPTH_READS);
COLOR_READS((read_only image1d_buffer_t image, int at), image, at);
