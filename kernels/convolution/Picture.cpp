#include "Picture.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_ONLY_PNM
#include <stb_image.h>
#include <stb_image_write.h>

#include <fstream>
#include <memory>
#include <stdexcept>

namespace convolution {

Picture readPicture(const std::string &path) {
  Picture picture;
  const std::unique_ptr<stbi_uc, void (*)(void *)> pixels(
      stbi_load(path.c_str(), &picture.width, &picture.height, nullptr, 1), stbi_image_free);
  if (!pixels)
    throw std::runtime_error("cannot read '" + path + "' as PNG, JPEG or PGM: " + stbi_failure_reason());
  picture.pixels.assign(pixels.get(), pixels.get() + std::size_t(picture.width) * picture.height);
  return picture;
}

void writePng(const Picture &picture, const std::string &path) {
  std::ofstream file(path, std::ios::binary);
  const auto write = [](void *stream, void *bytes, int count) {
    static_cast<std::ofstream *>(stream)->write(static_cast<const char *>(bytes), count);
  };
  if (!stbi_write_png_to_func(write, &file, picture.width, picture.height, 1, picture.pixels.data(), 0) ||
      !file.flush())
    throw std::runtime_error("cannot write '" + path + "'");
}

Picture testCard() {
  Picture picture{640, 480, {}};
  for (int y = 0; y < picture.height; ++y)
    for (int x = 0; x < picture.width; ++x) {
      const int distance2 = (x - 220) * (x - 220) + (y - 240) * (y - 240);
      const bool inRings = distance2 < 180 * 180;
      const bool onBoard = x >= 440 && x < 600 && y >= 80 && y < 400;
      const bool light = inRings ? distance2 / 2700 % 2 : (x / 40 + y / 40) % 2;
      picture.pixels.push_back(inRings || onBoard ? (light ? 200 : 70) : 60 + (x + y) / 8);
    }
  return picture;
}

} // namespace convolution
