#include "support/TestSupport.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clptx::test {
namespace {

const Program &program() {
  static const Program compiled = compile(R"(
    kernel void sample(read_only image2d_t picture, sampler_t how, float x, global float *out) {
      *out = read_imagef(picture, how, (float2)(x, 0.5f)).x;
    }
    #define SHIFT(type, coordinate) \
      kernel void shift_##type(read_only type in, write_only type out) { \
        int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2); \
        write_imagei(out, coordinate, read_imagei(in, coordinate) + 100 * get_image_width(in)); \
      }
    SHIFT(image1d_t, x) SHIFT(image1d_buffer_t, x) SHIFT(image1d_array_t, (int2)(x, z)) SHIFT(image2d_t, (int2)(x, y))
    SHIFT(image2d_array_t, (int4)(x, y, z, 0)) SHIFT(image3d_t, (int4)(x, y, z, 0)))");
  return compiled;
}

TEST(Image, EveryTypeGoesToAKernelAndBack) {
  using enum ImageType;
  const std::tuple<const char *, ImageType, std::size_t, std::size_t> cases[] = {
      {"image1d_t", Image1d, 1, 1},
      {"image1d_buffer_t", Image1dBuffer, 1, 1},
      {"image1d_array_t", Image1dArray, 1, 4},
      {"image2d_t", Image2d, 2, 1},
      {"image2d_array_t", Image2dArray, 2, 4},
      {"image3d_t", Image3d, 2, 4}};
  for (const auto &[name, type, height, depth] : cases) {
    const ImageDescription description{type, ChannelOrder::Rg, ChannelType::Int16, 3, height, depth};
    const auto create = [&] {
      return description.type == Image1dBuffer
                 ? device().createImage(description, device().allocate<short>(6))
                 : device().createImage(description);
    };
    const Image in = create(), out = create();
    EXPECT_EQ(in.description().depth, depth);
    std::vector<short> pixels(6 * height * depth), expected = pixels;
    std::iota(pixels.begin(), pixels.end(), -5);
    std::iota(expected.begin(), expected.end(), 295);
    in.upload(pixels);
    program().kernel(std::string("shift_") + name).launch({{3, height, depth}}, in, out);
    out.download(pixels);
    EXPECT_EQ(pixels, expected) << name;
  }
}

TEST(Image, OneImageServesEverySampler) {
  using enum Sampler::Addressing;
  const Image image =
      device().createImage({.order = ChannelOrder::R, .channelType = ChannelType::Float, .width = 4});
  image.upload(std::array{10.0F, 20.0F, 30.0F, 40.0F});
  const auto out = device().allocate<float>(1);
  const auto sample = [&](Sampler sampler, float x) {
    program().kernel("sample").launch({{1}}, image, sampler, x, out);
    return out.download()[0];
  };
  EXPECT_EQ(sample({}, 9), 40);
  EXPECT_EQ(sample({.addressing = Clamp}, 9), 0);
  EXPECT_EQ(sample({.filter = Sampler::Filter::Linear}, 1), 15);
  EXPECT_EQ(sample({true, Repeat}, 1.125F), 10);
  EXPECT_EQ(sample({true, MirroredRepeat}, 1.125F), 40);
  EXPECT_TRUE(contains(errorOf([&] { sample({false, Repeat}, 0); }), "needs normalized coordinates"));
}

// The hardware's weights have 8 bits, so its results would be off by several times this tolerance.
TEST(Image, SignedBytesAreBlendedPrecisely) {
  using enum ImageType;
  using enum Sampler::Addressing;
  const Program blends = compile(R"(
    #define BLEND(type, at) kernel void type##_(read_only type a, read_only type b, int which, sampler_t how, float x, global float *out) { \
        *out = which ? read_imagef(b, how, at).x : read_imagef(a, how, at).x; \
      }
    BLEND(image1d_t, x) BLEND(image1d_array_t, (float2)(x, 0)) BLEND(image2d_t, (float2)(x))
    BLEND(image2d_array_t, (float4)(x, x, 0, 0)) BLEND(image3d_t, (float4)(x)))");
  const std::tuple<const char *, ImageType, unsigned> cases[] = {{"image1d_t_", Image1d, 1},
                                                                 {"image1d_array_t_", Image1dArray, 1},
                                                                 {"image2d_t_", Image2d, 2},
                                                                 {"image2d_array_t_", Image2dArray, 2},
                                                                 {"image3d_t_", Image3d, 3}};
  const auto out = device().allocate<float>(1);
  for (const auto &[name, type, axes] : cases) {
    ImageDescription description{type, ChannelOrder::R,    ChannelType::Snorm8,
                                 2,    axes > 1 ? 2U : 1U, axes > 2 ? 2U : 1U};
    const Image bytes = device().createImage(description);
    // Only the last corner is -1.
    std::vector<signed char> texels(1 << axes, 127);
    texels.back() = -127;
    bytes.upload(texels);
    description.channelType = ChannelType::Float;
    const Image floats = device().createImage(description);
    floats.upload(std::vector<float>(texels.size(), 7));
    const auto read = [&](int which, bool isNormalized, Sampler::Addressing addressing, float x) {
      blends.kernel(name).launch({{1}}, floats, bytes, which,
                                 Sampler{isNormalized, addressing, Sampler::Filter::Linear}, x, out);
      return out.download()[0];
    };
    const double expected = 1 - 2 * std::pow(0.802, axes);
    EXPECT_NEAR(read(1, false, ClampToEdge, 1.302F), expected, 1e-4) << name;
    EXPECT_NEAR(read(1, true, Repeat, -0.151F), expected, 1e-4) << name;
    EXPECT_NEAR(read(1, true, MirroredRepeat, 1.349F), expected, 1e-4) << name;
    EXPECT_NEAR(read(1, false, Clamp, 1.698F), -std::pow(0.802, axes), 1e-4) << name;
    EXPECT_EQ(read(0, false, ClampToEdge, 1), 7) << name;
  }
}

TEST(Image, SrgbIsBlendedPrecisely) {
  const Image image =
      device().createImage({.order = ChannelOrder::Srgba, .channelType = ChannelType::Unorm8, .width = 2});
  image.upload(std::array<std::uint32_t, 2>{0, UINT32_MAX});
  const auto out = device().allocate<float>(1);
  program().kernel("sample").launch({{1}}, image, Sampler{.filter = Sampler::Filter::Linear}, 1.302F, out);
  EXPECT_NEAR(out.download()[0], 0.802, 1e-4);
}

TEST(Image, MergedNeighboursShareTheirReads) {
  const Program merged = compile(R"(
    kernel void box(read_only image2d_t in, write_only image2d_t out) {
      const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      float sum = 0;
      for (int y = -1; y <= 1; ++y)
        for (int x = -1; x <= 1; ++x)
          sum += (2 + y) * read_imagef(in, edge, at + (int2)(x, y)).x;
      write_imagef(out, at, sum);
    })",
                                 {"-Rpass=merge", "-mllvm=-clptx-merge-small"});
  EXPECT_TRUE(contains(merged.buildLog(), "8 neighbouring work-items along dimension 1"));

  constexpr int width = 70, height = 37;
  std::vector<float> pixels(std::size_t{width} * height), sums = pixels, expected = pixels;
  std::iota(pixels.begin(), pixels.end(), 0);
  for (int index = 0; index < width * height; ++index)
    for (int y = -1; y <= 1; ++y)
      for (int x = -1; x <= 1; ++x)
        expected[index] += (2 + y) * pixels[std::clamp(index / width + y, 0, height - 1) * width +
                                            std::clamp(index % width + x, 0, width - 1)];
  const ImageDescription description{
      .order = ChannelOrder::R, .channelType = ChannelType::Float, .width = width, .height = height};
  const Image in = device().createImage(description), out = device().createImage(description);
  in.upload(pixels);
  merged.kernel("box").launch({{width, height}}, in, out);
  out.download(sums);
  EXPECT_EQ(sums, expected);
}

TEST(Image, MistakesAreRefused) {
  const Image flat = device().createImage({});
  EXPECT_TRUE(contains(errorOf([&] { program().kernel("shift_image3d_t").launch({{1}}, flat, flat); }),
                       "('in') expects an image3d_t, got an image2d_t"));
  EXPECT_TRUE(contains(errorOf([] { device().createImage({.width = 0}); }), "not 0 x 1 x 1"));
  EXPECT_TRUE(contains(errorOf([] {
                         device().createImage(
                             {.order = ChannelOrder::Srgba, .channelType = ChannelType::Float});
                       }),
                       "no image format"));
  EXPECT_EQ(errorOf([] {
              device().createImage({.type = ImageType::Image1dBuffer, .width = 2}, device().allocate<int>(1));
            }),
            "the image takes 8 bytes, but the buffer has 4 bytes");
}

} // namespace
} // namespace clptx::test
