#include "blur.clptx.hpp"

#include <iostream>

int main() try {
  const auto device = clptx::Device::fromEnvironment("auto");
  const blur_kernels::Module kernels(device);

  const auto in = device.upload(std::vector<float>{0, 0, 0, 10, 0, 0, 0, 5});
  const auto out = device.allocate<float>(in.size());
  kernels.blur5({.global = {in.size()}}, in, out, in.size());

  std::cout << "On " << device.name() << ":";
  for (const float mean : out.download())
    std::cout << ' ' << mean;
  std::cout << '\n';
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
