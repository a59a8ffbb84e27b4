// Embosses a picture with the kernel convolution_5x5, found by name in a manifest, and checks it against the
// CPU.
#include "Picture.h"
#include "Reference.h"

#include <clptx/clptx.hpp>

#include <iostream>

namespace {

using convolution::Picture;

constexpr int filterSize = 5;
// clang-format off
constexpr std::array<float, filterSize * filterSize> emboss{
    -0.2F, -0.2F, -0.1F, -0.1F, 0.0F,
    -0.2F, -0.5F, -0.4F,  0.0F, 0.1F,
    -0.1F, -0.4F,  1.0F,  0.4F, 0.1F,
    -0.1F,  0.0F,  0.4F,  0.5F, 0.2F,
     0.0F,  0.1F,  0.1F,  0.2F, 0.2F};
// clang-format on

Picture filter(const clptx::Device &device, const clptx::Kernel &kernel, const Picture &picture) {
  const clptx::Buffer<std::uint8_t> input = device.upload(picture.pixels);
  const clptx::Buffer<float> weights = device.upload(emboss);
  // The kernel leaves the border alone, so the output starts as a copy.
  const clptx::Buffer<std::uint8_t> output = device.upload(picture.pixels);
  kernel.launch({.global = {picture.width, picture.height}}, input, picture.width, picture.height, weights,
                output);
  return {picture.width, picture.height, output.download()};
}

void check(const Picture &picture, const Picture &filtered) {
  for (int y = 0; y < picture.height; ++y)
    for (int x = 0; x < picture.width; ++x) {
      const std::size_t at = std::size_t(y) * picture.width + x;
      const int expected =
          convolution::referencePixel(picture.pixels, picture.width, picture.height, emboss, filterSize, x, y)
              .value_or(picture.pixels[at]);
      if (std::abs(filtered.pixels[at] - expected) > 1)
        throw std::runtime_error("pixel " + std::to_string(x) + ", " + std::to_string(y) +
                                 " differs from the CPU's");
    }
}

} // namespace

int main(int argc, char **argv) try {
  if (argc != 3 && argc != 4) {
    std::cerr << "Usage: " << argv[0] << " convolution.manifest.json OUTPUT.png [PICTURE]\n";
    return 1;
  }
  const Picture picture = argc == 4 ? convolution::readPicture(argv[3]) : convolution::testCard();
  const clptx::Device device = clptx::Device::fromEnvironment("auto");
  const Picture filtered = filter(device, device.load(argv[1]).kernel("convolution_5x5"), picture);
  check(picture, filtered);
  convolution::writePng(filtered, argv[2]);
  std::cout << (device.isSimulator() ? "Simulated on the CPU" : "Ran on " + device.name()) << ": "
            << picture.width << " x " << picture.height << " pixels agree with the reference. Wrote "
            << argv[2] << "\n";
} catch (const std::exception &error) {
  std::cerr << "error: " << error.what() << "\n";
  return 1;
}
