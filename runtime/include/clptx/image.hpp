#pragma once

#include <clptx/detail.hpp>
#include <clptx/error.hpp>

#include <memory>
#include <span>

namespace clptx {

enum class ImageType { Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d };

/// With OpenCL's values.
enum class ChannelOrder : std::uint32_t {
  R = 0x10B0,
  A = 0x10B1,
  Rg = 0x10B2,
  Ra = 0x10B3,
  Rgba = 0x10B5,
  Bgra = 0x10B6,
  Argb = 0x10B7,
  Intensity = 0x10B8,
  Luminance = 0x10B9,
  Depth = 0x10BD,
  Srgba = 0x10C1,
  Sbgra = 0x10C2,
  Abgr = 0x10C3,
};

/// With OpenCL's values.
enum class ChannelType : std::uint32_t {
  Snorm8 = 0x10D0,
  Snorm16 = 0x10D1,
  Unorm8 = 0x10D2,
  Unorm16 = 0x10D3,
  Int8 = 0x10D7,
  Int16 = 0x10D8,
  Int32 = 0x10D9,
  Uint8 = 0x10DA,
  Uint16 = 0x10DB,
  Uint32 = 0x10DC,
  Half = 0x10DD,
  Float = 0x10DE,
};

struct ImageDescription {
  ImageType type = ImageType::Image2d;
  ChannelOrder order = ChannelOrder::Rgba;
  ChannelType channelType = ChannelType::Unorm8;
  std::size_t width = 1;
  std::size_t height = 1;
  /// Of a 3D image, or the number of images in an array.
  std::size_t depth = 1;
};

struct Sampler {
  enum class Addressing { None, ClampToEdge, Clamp, Repeat, MirroredRepeat };
  enum class Filter { Nearest, Linear };

  bool normalizedCoordinates = false;
  Addressing addressing = Addressing::ClampToEdge;
  Filter filter = Filter::Nearest;
};

/// Made by a Device. Its functions follow the work in the device's default queue, and return when they are
/// done.
class CLPTX_API Image {
public:
  Image() = default;
  Image(Image &&) noexcept = default;
  Image &operator=(Image &&) noexcept = default;

  const ImageDescription &description() const;
  std::size_t sizeInBytes() const;

  /// `host` is a contiguous container of sizeInBytes() bytes, with no gaps between rows.
  template <class Host> void upload(const Host &host) const {
    uploadBytes(std::as_bytes(std::span(host.data(), host.size())));
  }
  template <class Host> void download(Host &&host) const {
    downloadBytes(std::as_writable_bytes(std::span(host.data(), host.size())));
  }

private:
  friend struct detail::Internals;

  void uploadBytes(std::span<const std::byte> host) const;
  void downloadBytes(std::span<std::byte> host) const;

  std::shared_ptr<core::Image> image_;
  std::shared_ptr<core::Queue> queue_;
};

} // namespace clptx
