#include "Picture.h"

#include "picture/Picture.h"

#include <fstream>
#include <sstream>
#include <stdexcept>

namespace convolution {

Picture readPicture(const std::string &path) try {
  std::ostringstream file;
  if (!(file << std::ifstream(path, std::ios::binary).rdbuf()))
    throw std::runtime_error("it is missing, empty or unreadable");
  const clptx::cli::Picture grey = withChannels(clptx::cli::readPicture(file.view()), 1);
  Picture picture{static_cast<int>(grey.width), static_cast<int>(grey.height), {}};
  for (const unsigned sample : grey.samples)
    picture.pixels.push_back((sample * UINT8_MAX + grey.maxSample / 2) / grey.maxSample);
  return picture;
} catch (const std::runtime_error &error) {
  throw std::runtime_error("cannot read '" + path + "': " + error.what());
}

void writePng(const Picture &picture, const std::string &path) {
  const std::string png = clptx::cli::writePng({.width = static_cast<std::size_t>(picture.width),
                                                .height = static_cast<std::size_t>(picture.height),
                                                .samples = {picture.pixels.begin(), picture.pixels.end()}});
  if (!(std::ofstream(path, std::ios::binary) << png << std::flush))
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
