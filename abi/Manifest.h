// The one description of a program's ABI: the compiler writes it, and everything else reads it.
#pragma once

#include "abi/Conditions.h"
#include "base/Error.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clptx::manifest {

inline constexpr int currentFormat = 1;

// Limits for one kernel, past which a manifest is refused.
inline constexpr std::size_t maxArgs = 4096;
inline constexpr std::size_t maxHiddenArgs = 2048;
inline constexpr std::size_t maxVariants = 4096;
inline constexpr std::size_t maxParameterBytes = 32764;

enum class ArgKind { Value, Global, Constant, Local, Image, Sampler };
enum class ImageAccess { ReadOnly, WriteOnly, ReadWrite };

/// One parameter of the source. Global and constant pointers are passed as 64-bit device addresses, a local
/// pointer as a 32-bit byte offset into dynamic shared memory, a sampler as its 32 CLK_* bits, and an image
/// as its 64-bit surface object (the device address for a buffer image; unread if the image is read-only).
struct Arg {
  std::string name;
  ArgKind kind = ArgKind::Value;
  /// Without typedefs or qualifiers, and the pointee for a pointer: "uchar", "float4", "void", "image2d_t",
  /// the name of one of Manifest::structs, or "pointer" for a pointer held in memory.
  std::string type;
  std::uint32_t size = 0;
  std::uint32_t align = 0;
  /// As CL_KERNEL_ARG_TYPE_NAME gives it, such as "real_t*". Empty if unknown.
  std::string declaredType;
  /// Zero if unknown.
  std::uint64_t pointeeSize = 0;
  std::uint32_t pointeeAlign = 0;
  bool isConst = false;
  bool isRestrict = false;
  bool isVolatile = false;
  /// The source has a `std::span` here. The pointer stands for it, and its length is a hidden argument.
  bool isSpan = false;
  /// False only if the kernel provably never stores through this pointer.
  bool written = true;
  ImageAccess access = ImageAccess::ReadOnly;
};

struct Field {
  std::string name;
  /// Spelled like Arg::type; the element type for an array.
  std::string type;
  std::uint64_t offset = 0;
  /// Of the whole field.
  std::uint64_t size = 0;
  /// Array bounds, outermost first.
  std::vector<std::uint64_t> extents;
};

struct Struct {
  std::string name;
  std::uint64_t size = 0;
  std::uint32_t align = 0;
  bool isUnion = false;
  std::vector<Field> fields;
  /// The bytes of a default-made one, in hexadecimal. Empty if they are all zero.
  std::string defaults;
};

/// CLK_NORMALIZED_COORDS_TRUE and CLK_FILTER_LINEAR.
inline constexpr std::uint32_t normalizedSamplerBit = 0x1, linearSamplerBit = 0x20;

/// A parameter that a variant takes after those of the source, and that the runtime fills in.
struct HiddenArg {
  enum class Kind {
    Unknown, ///< From a newer compiler: the variant is never picked.
    WorkDim,
    GlobalOffset,
    GlobalSize,
    LocalSize, ///< As enqueued, also in a smaller group at the edge.
    NumGroups,
    GroupOffset,    ///< The id of this grid's first group, when a range takes several grids.
    Backwards,      ///< All bits set if the blocks should run from the last to the first, else zero.
    ByteCount,      ///< From a pointer to the end of its buffer, or of its local memory.
    Texture,        ///< The texture object for the image under a sampler.
    TextureToBlend, ///< The same without its filter if the hardware's is not precise, and otherwise zero.
    ImageWidth,
    ImageHeight,
    ImageDepth,
    ImageArraySize,
    ImageChannelOrder, ///< The CL_* value.
    ImageChannelType,  ///< The CL_* value.
  };
  Kind kind = Kind::Unknown;
  /// 4 or 8 bytes: an unsigned integer with its natural alignment.
  std::uint32_t size = 0;
  /// The dimension for the range kinds, and the argument for the others.
  std::uint32_t index = 0;
  /// For a texture: the argument that holds the sampler or, without one, the sampler's CLK_* bits.
  std::optional<std::uint32_t> samplerArg;
  std::uint32_t samplerBits = 0;

  bool mayBeFiltered() const {
    return kind == Kind::Texture && (samplerArg || (samplerBits & linearSamplerBit) != 0);
  }
  bool operator==(const HiddenArg &) const = default;
};

/// A variant whose threads each do several work-items. Whatever the user's local size, it is launched once,
/// with `block`, on ceil(global / (items * block)) blocks, and only if that grid is within CUDA's limits.
struct Merge {
  Size3 items{1, 1, 1};
  Size3 block{1, 1, 1};
};

/// An entry that can run a kernel. One with no RegularRange condition and no merge serves any range: it is
/// launched as several grids, each within CUDA's limits and with the true size of its groups as the block.
struct Variant {
  std::string entry;
  std::vector<Condition> when;
  std::vector<HiddenArg> hidden;
  std::optional<Merge> merge;
};

struct Kernel {
  std::string name;
  std::vector<Arg> args;
  std::optional<Size3> requiredWorkGroupSize;
  /// As CL_KERNEL_ATTRIBUTES gives them.
  std::string attributes;
  /// Why a bare cuLaunchKernel cannot run the plain entry: "images", "spans", "get_work_dim" or
  /// "constructors".
  std::vector<std::string> needsRuntime;
  /// OpenCL's API must refuse a local size that does not divide the global size (OpenCL C 1.x, or by option).
  bool uniformGroups = false;
  /// False only if the kernel cannot tell how its range is divided into groups.
  bool usesGroups = true;
  /// It reads the hardware's id registers itself, so no variant serves an irregular range.
  bool readsHardwareIds = false;
  /// It asks for its global id past the first dimension.
  bool usesRows = false;
  bool prints = false;
  /// True only if it reaches memory through its arguments alone, and waits for nothing outside its launch.
  bool selfContained = false;
  /// Why its work-items were not merged, if that was tried.
  std::string obstacle;
  /// Every entry that may be picked, the plain one too, best first. If the file lists none, the reader puts
  /// in the plain entry with a RegularRange condition.
  std::vector<Variant> variants;
};

enum class ModuleKind { Ptx, Cubin, Fatbin };

struct Module {
  /// Relative to the manifest.
  std::string path;
  std::string arch;
  ModuleKind kind = ModuleKind::Ptx;
  /// hashOf() the file's bytes. Empty if unknown.
  std::string hash;
};

struct Manifest {
  /// The name and version of what wrote it.
  std::string compiler;
  std::vector<Module> modules;
  /// Each after the structs that it holds.
  std::vector<Struct> structs;
  std::vector<Kernel> kernels;
  /// An entry without parameters that one thread must run before any kernel. Empty if there is none.
  std::string constructor;
  /// What the program-scope variables in global memory take.
  std::uint64_t globalVariableBytes = 0;
};

/// Throws base::Error, which gives `fileName` and the place in it.
Manifest parse(std::string_view json, std::string_view fileName);
std::string serialize(const Manifest &manifest);

} // namespace clptx::manifest
