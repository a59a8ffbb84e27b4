// An OpenCL image: a CUDA array, or a buffer's memory, with its surface and texture objects.
#pragma once

#include "runtime/core/memory/Allocation.h"

#include <clptx/image.hpp>

namespace clptx::core {

/// Such as "image2d_t".
std::string_view openClNameOf(ImageType type);
/// In pixels; the third size counts an array's images.
Size3 maxImageSize(const Device &device, ImageType type);
/// The CLK_* bits of OpenCL C.
std::uint32_t bitsOf(const Sampler &sampler);

class Image : public Resource {
public:
  /// A buffer image takes its pixels from `storage`, starting at `offset`.
  Image(Device &device, const ImageDescription &description, Allocation::Pointer storage = nullptr,
        std::size_t offset = 0);
  ~Image() override;

  Device &device() const { return device_; }
  const ImageDescription &description() const { return description_; }
  std::size_t pixelSize() const { return pixelSize_; }
  Size3 size() const { return {description_.width, description_.height, description_.depth}; }

  /// Such as "image2d_depth_t".
  std::string_view typeName() const;
  /// Whether it can be the argument for this image parameter.
  bool suits(const manifest::Arg &arg) const {
    return arg.type == typeName() || arg.type == openClNameOf(description_.type);
  }

  /// Null for a buffer image.
  cuda::Array array() const { return array_; }
  /// The surface object, or a buffer image's address.
  std::uint64_t parameter() const { return parameter_; }
  /// The hardware's linear filter is off by up to a whole step of signed bytes and of sRGB.
  bool isFilteredPrecisely(std::uint32_t samplerBits) const;
  /// Needs a Device::Scope.
  cuda::TextureObject texture(std::uint32_t samplerBits);

private:
  void createArray();
  cuda::ResourceDescriptor resource() const;

  Device &device_;
  ImageDescription description_;
  std::size_t pixelSize_;
  Allocation::Pointer storage_;
  cuda::Array array_ = nullptr;
  std::uint64_t parameter_ = 0;

  std::mutex mutex_;
  std::vector<std::pair<std::uint32_t, cuda::TextureObject>> textures_;
};

} // namespace clptx::core
