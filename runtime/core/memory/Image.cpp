#include "runtime/core/memory/Image.h"

#include "runtime/core/device/Releases.h"
#include "runtime/core/memory/PixelFormat.h"
#include "runtime/core/memory/SpareMemory.h"

namespace clptx::core {
namespace {

constexpr std::uint32_t normalizedBit = manifest::normalizedSamplerBit, addressingMask = 0xE,
                        nearestBit = 0x10, linearBit = manifest::linearSamplerBit;

bool isSrgb(ChannelOrder order) { return order == ChannelOrder::Srgba || order == ChannelOrder::Sbgra; }

cuda::AddressMode addressModeOf(std::uint32_t samplerBits) {
  using cuda::AddressMode;
  switch (static_cast<Sampler::Addressing>((samplerBits & addressingMask) >> 1)) {
  case Sampler::Addressing::Clamp:
    return AddressMode::Border;
  case Sampler::Addressing::Repeat:
    return AddressMode::Wrap;
  case Sampler::Addressing::MirroredRepeat:
    return AddressMode::Mirror;
  default:
    return AddressMode::Clamp;
  }
}

} // namespace

std::string_view openClNameOf(ImageType type) {
  constexpr std::string_view names[] = {"image1d_t", "image1d_array_t", "image1d_buffer_t",
                                        "image2d_t", "image2d_array_t", "image3d_t"};
  return names[static_cast<std::size_t>(type)];
}

Size3 maxImageSize(const Device &device, ImageType type) {
  using enum cuda::DeviceAttribute;
  const auto limit = [&](cuda::DeviceAttribute which) {
    return static_cast<std::uint64_t>(device.attribute(which));
  };
  // OpenCL has one limit for plain and layered images, and layered surfaces are the smallest on every GPU.
  constexpr std::uint64_t layeredLimit = 32768;
  const std::uint64_t width = std::min(layeredLimit, limit(MaxTexture2dWidth));
  const std::uint64_t height = std::min(layeredLimit, limit(MaxTexture2dHeight));
  switch (type) {
  case ImageType::Image1d:
    return {width, 1, 1};
  case ImageType::Image1dArray:
    return {width, 1, limit(MaxTexture2dLayeredLayers)};
  case ImageType::Image1dBuffer:
    return {limit(MaxTexture1dLinearWidth), 1, 1};
  case ImageType::Image2d:
    return {width, height, 1};
  case ImageType::Image2dArray:
    return {width, height, limit(MaxTexture2dLayeredLayers)};
  case ImageType::Image3d:
    return {limit(MaxTexture3dWidth), limit(MaxTexture3dHeight), limit(MaxTexture3dDepth)};
  }
  return {};
}

std::uint32_t bitsOf(const Sampler &sampler) {
  return (sampler.normalizedCoordinates ? normalizedBit : 0) |
         static_cast<std::uint32_t>(sampler.addressing) << 1 |
         (sampler.filter == Sampler::Filter::Linear ? linearBit : nearestBit);
}

Image::Image(Device &device, const ImageDescription &description, Allocation::Pointer storage,
             std::size_t offset)
    : device_(device), description_(description),
      pixelSize_(pixelSizeOf(description.order, description.channelType)), storage_(std::move(storage)) {
  if (pixelSize_ == 0)
    throw Error(Code::Unsupported, "OpenCL has no image format with this channel order and channel type");
  if (!canHaveOrder(description.type, description.order))
    throw Error(Code::Unsupported, "only 2D images and their arrays can be depth images");
  const Size3 limit = maxImageSize(device, description.type);
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    if (size()[dimension] == 0 || size()[dimension] > limit[dimension])
      throw Error(Code::InvalidArgument, "an " + std::string(openClNameOf(description.type)) +
                                             " is from 1 x 1 x 1 to " + describeSize(limit, 3) + ", not " +
                                             describeSize(size(), 3));
  if ((description.type == ImageType::Image1dBuffer) != (storage_ != nullptr))
    throw Error(Code::InvalidArgument, "an image1d_buffer_t, and no other image, is made from a buffer");

  if (!storage_) {
    createArray();
    return;
  }
  parameter_ = storage_->address() + offset;
  if (const int alignment = device.attribute(cuda::DeviceAttribute::TextureAlignment);
      parameter_ % alignment != 0)
    throw Error(Code::InvalidArgument,
                "the buffer of an image must start at a multiple of " + describeBytes(alignment));
}

void Image::createArray() {
  const ImageType type = description_.type;
  const bool isLayered = type == ImageType::Image1dArray || type == ImageType::Image2dArray;
  const bool hasRows = type != ImageType::Image1d && type != ImageType::Image1dArray;
  const cuda::ArrayDescriptor array{description_.width,
                                    hasRows ? description_.height : 0,
                                    isLayered || type == ImageType::Image3d ? description_.depth : 0,
                                    channelOf(description_.channelType).format,
                                    channelCountOf(description_.order, description_.channelType),
                                    cuda::arraySurfaceLoadStore | (isLayered ? cuda::arrayLayered : 0)};
  const Device::Scope scope(device_);
  const Driver &driver = device_.driver();
  if (const cuda::Result result =
          device_.spareMemory().makingRoomFor([&] { return driver.cuArray3DCreate(&array_, &array); });
      result != cuda::Result::Success)
    device_.fail(result, "allocate an image of " + describeBytes(volumeOf(size()) * pixelSize_));

  const cuda::ResourceDescriptor pixels = resource();
  cuda::SurfaceObject surface = 0;
  if (const cuda::Result result = driver.cuSurfObjectCreate(&surface, &pixels);
      result != cuda::Result::Success) {
    driver.cuArrayDestroy(array_);
    device_.fail(result, "create a surface");
  }
  parameter_ = surface;
}

Image::~Image() {
  device_.releases().add([&driver = device_.driver(), textures = std::move(textures_), array = array_,
                          surface = parameter_, storage = std::move(storage_)] {
    for (const auto &[bits, texture] : textures)
      driver.cuTexObjectDestroy(texture);
    if (array) {
      driver.cuSurfObjectDestroy(surface);
      driver.cuArrayDestroy(array);
    }
  });
}

std::string_view Image::typeName() const {
  if (description_.order != ChannelOrder::Depth)
    return openClNameOf(description_.type);
  return description_.type == ImageType::Image2dArray ? "image2d_array_depth_t" : "image2d_depth_t";
}

cuda::ResourceDescriptor Image::resource() const {
  cuda::ResourceDescriptor resource{};
  resource.type = array_ ? cuda::ResourceType::Array : cuda::ResourceType::Linear;
  if (array_)
    resource.array = array_;
  else
    resource.linear = {parameter_, channelOf(description_.channelType).format,
                       channelCountOf(description_.order, description_.channelType),
                       description_.width * pixelSize_};
  return resource;
}

bool Image::isFilteredPrecisely(std::uint32_t samplerBits) const {
  return (samplerBits & linearBit) == 0 ||
         (description_.channelType != ChannelType::Snorm8 && !isSrgb(description_.order));
}

cuda::TextureObject Image::texture(std::uint32_t samplerBits) {
  // The hardware neither filters integers nor samples linear memory.
  const bool isInteger = channelOf(description_.channelType).isInteger;
  samplerBits &= array_ ? normalizedBit | addressingMask | (isInteger ? 0 : linearBit) : 0;

  const std::scoped_lock lock(mutex_);
  for (const auto &[bits, texture] : textures_)
    if (bits == samplerBits)
      return texture;

  cuda::TextureDescriptor sampling{};
  for (cuda::AddressMode &mode : sampling.addressMode)
    mode = addressModeOf(samplerBits);
  if (description_.type == ImageType::Image1d) // Else a filter blends the one row with the border above it.
    sampling.addressMode[1] = cuda::AddressMode::Clamp;
  sampling.filterMode = samplerBits & linearBit ? cuda::FilterMode::Linear : cuda::FilterMode::Point;
  sampling.flags = (isInteger ? cuda::textureReadAsInteger : 0) |
                   (isSrgb(description_.order) ? cuda::textureSrgb : 0) |
                   (samplerBits & normalizedBit ? cuda::textureNormalizedCoordinates : 0);
  const cuda::ResourceDescriptor pixels = resource();
  cuda::TextureObject texture = 0;
  device_.check(device_.driver().cuTexObjectCreate(&texture, &pixels, &sampling, nullptr),
                "create a texture");
  textures_.emplace_back(samplerBits, texture);
  return texture;
}

} // namespace clptx::core
