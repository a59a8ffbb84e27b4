// Grey pictures of 8 bits a pixel.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace convolution {

struct Picture {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
};

/// Reads PNG, JPEG or PGM, and turns colour to grey.
Picture readPicture(const std::string &path);
void writePng(const Picture &picture, const std::string &path);

/// Rings and a chequerboard on a gradient, for when the user has no picture at hand.
Picture testCard();

} // namespace convolution
