#include "support/TestSupport.h"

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
