// Turns a plan into grids.
#include "runtime/core/launch/Launch.h"

#include "runtime/core/ScratchArray.h"
#include "runtime/core/device/PrintfMonitor.h"
#include "runtime/core/memory/Image.h"
#include "runtime/core/program/Kernel.h"
#include "runtime/core/queue/Stream.h"

#include <algorithm>

namespace clptx::core {
namespace {

using manifest::HiddenArg;

std::uint64_t bytesAfter(const BoundArg &pointer) {
  if (pointer.end == UINT64_MAX)
    throw Error(Code::InvalidArgument, "a span needs a buffer, since a system pointer has no length");
  return pointer.resource ? pointer.end - pointer.word : pointer.word;
}

std::uint64_t valueOf(const HiddenArg &hidden, const LaunchPlan &plan, std::span<const BoundArg> args) {
  using enum HiddenArg::Kind;
  const auto image = [&]() -> Image & { return *static_cast<Image *>(args[hidden.index].resource); };
  switch (hidden.kind) {
  case WorkDim:
    return plan.range.dimensions;
  case GlobalOffset:
    return plan.range.offset[hidden.index];
  case GlobalSize:
    return plan.range.global[hidden.index];
  case LocalSize:
    return plan.range.local[hidden.index];
  case NumGroups:
    return plan.groups[hidden.index];
  case ByteCount:
    return bytesAfter(args[hidden.index]);
  case Texture:
    return image().texture(samplerBitsOf(hidden, args));
  case TextureToBlend:
    return isFilteredPrecisely(hidden, args)
               ? 0
               : image().texture(samplerBitsOf(hidden, args) & ~manifest::linearSamplerBit);
  case ImageWidth:
    return image().description().width;
  case ImageHeight:
    return image().description().height;
  case ImageDepth:
  case ImageArraySize:
    return image().description().depth;
  case ImageChannelOrder:
    return formatOf(args[hidden.index])[0];
  case ImageChannelType:
    return formatOf(args[hidden.index])[1];
  case GroupOffset:
  case Backwards:
  case Unknown:
    break;
  }
  return 0;
}

/// Calls visit(first group, groups, their size) for runs of equal groups that each fit a grid.
template <class Visit>
void forEachRun(std::uint64_t global, std::uint64_t local, std::uint64_t maxGrid, Visit visit) {
  const std::uint64_t fullGroups = global / local;
  for (std::uint64_t first = 0; first < fullGroups; first += maxGrid)
    visit(first, std::min(maxGrid, fullGroups - first), local);
  if (global % local != 0)
    visit(fullGroups, 1, global % local);
}

/// Lists what the launch can touch in `room`, which has a place for each argument.
std::optional<std::span<const MemoryUse>> findUses(const manifest::Kernel &kernel,
                                                   std::span<const BoundArg> args, MemoryUse *room) {
  if (!kernel.selfContained)
    return std::nullopt;
  std::size_t count = 0;
  for (std::size_t index = 0; index < args.size(); ++index) {
    if (kernel.args[index].kind == manifest::ArgKind::Image)
      return std::nullopt;
    if (args[index].begin != args[index].end)
      room[count++] = {args[index].begin, args[index].end, kernel.args[index].written};
  }
  return std::span(room, count);
}

bool overflowsCache(const Device &device, std::span<const BoundArg> args) {
  std::uint64_t bytes = 0;
  for (const BoundArg &arg : args)
    bytes += arg.end - arg.begin;
  return bytes > device.properties().cacheBytes / 4 * 3;
}

// CUDA code that synchronises with the whole device must find every launch on its memory there. And an
// entry's first launch may fail for want of memory, which the caller should hear at once.
bool mayBeGathered(const Kernel &kernel, const Entry &entry, std::span<const BoundArg> args) {
  const auto isExported = [](const BoundArg &arg) { return arg.resource && arg.resource->isExported(); };
  return kernel.noteLaunch(entry) && !kernel.description().prints &&
         !(kernel.device().observers().hasExportedMemory &&
           (!kernel.description().selfContained || std::ranges::any_of(args, isExported)));
}

bool usesOnlyBorrowedMemory(const manifest::Kernel &kernel, std::span<const BoundArg> args) {
  return kernel.selfContained && std::ranges::all_of(args, [](const BoundArg &arg) {
           return !arg.resource || arg.resource->isBorrowed();
         });
}

} // namespace

void issueLaunch(const Kernel &kernel, const LaunchPlan &plan, std::span<const BoundArg> args,
                 Stream &stream) {
  if (!plan.entry)
    return;
  if (Adviser *adviser = kernel.adviser(); adviser && !plan.isFixed)
    adviser->issue(plan, args, stream);
  else
    issueAsPlanned(kernel, plan, args, stream);
}

void issueAsPlanned(const Kernel &kernel, const LaunchPlan &plan, std::span<const BoundArg> args,
                    Stream &stream) {
  const manifest::Variant &variant = *plan.entry->variant;
  const NdRange &range = plan.range;
  Device &device = kernel.device();

  // The host is little-endian, so a 64-bit word also serves a 32-bit parameter.
  constexpr std::size_t usualParameters = 128;
  ScratchArray<const void *, usualParameters> parameters(args.size() + variant.hidden.size());
  ScratchArray<std::uint64_t, usualParameters> words(args.size() + variant.hidden.size());
  for (std::size_t index = 0; index < args.size(); ++index)
    parameters[index] = args[index].value ? args[index].value : &args[index].word;
  std::uint64_t usedShared = 0;
  for (const std::uint32_t index : kernel.localArgs()) {
    words[index] = localOffsetAfter(usedShared, kernel.description().args[index]);
    usedShared = words[index] + args[index].word;
    parameters[index] = &words[index];
  }
  std::uint64_t *hiddenWords = words.data() + args.size();
  const bool goesBackwards = overflowsCache(device, args) &&
                             stream.turnAround(std::ranges::count(variant.hidden, HiddenArg::Kind::Backwards,
                                                                  &HiddenArg::kind) != 0);
  for (std::size_t index = 0; index < variant.hidden.size(); ++index) {
    hiddenWords[index] = goesBackwards && variant.hidden[index].kind == HiddenArg::Kind::Backwards
                             ? UINT32_MAX
                             : valueOf(variant.hidden[index], plan, args);
    parameters[args.size() + index] = &hiddenWords[index];
  }

  ScratchArray<MemoryUse, usualParameters> uses(args.size());
  GridLaunch launch{
      .shape = {.function = plan.entry->function, .sharedBytes = dynamicSharedBytesOf(variant, plan)},
      .origin = plan.entry->origin,
      .parameters = parameters.span(),
      .parameterSizes = plan.entry->parameterSizes,
      .uses = findUses(kernel.description(), args, uses.data()),
      .mayBeGathered = mayBeGathered(kernel, *plan.entry, args),
      .usesOnlyBorrowedMemory = stream.isShared() && usesOnlyBorrowedMemory(kernel.description(), args)};
  const auto launchGrid = [&](const Size3 &grid, const Size3 &block) {
    std::ranges::copy(grid, launch.shape.grid.begin());
    std::ranges::copy(block, launch.shape.block.begin());
    stream.launch(launch);
  };

  if (variant.merge) {
    launchGrid(blocksOf(*variant.merge, range.global), variant.merge->block);
  } else if (plan.isOneGrid) {
    launchGrid(plan.groups, range.local);
  } else {
    Size3 firstGroup, grid, block;
    const auto forEachRunIn = [&](unsigned dimension, auto next) {
      forEachRun(range.global[dimension], range.local[dimension], device.properties().maxGrid[dimension],
                 [&](std::uint64_t first, std::uint64_t groups, std::uint64_t size) {
                   firstGroup[dimension] = first;
                   grid[dimension] = groups;
                   block[dimension] = size;
                   next();
                 });
    };
    const auto launchPart = [&] {
      for (std::size_t index = 0; index < variant.hidden.size(); ++index)
        if (variant.hidden[index].kind == HiddenArg::Kind::GroupOffset)
          hiddenWords[index] = firstGroup[variant.hidden[index].index];
      launchGrid(grid, block);
    };
    forEachRunIn(2, [&] { forEachRunIn(1, [&] { forEachRunIn(0, launchPart); }); });
  }
  stream.log().add({&kernel.lastingName(), range.global, range.dimensions});
  if (kernel.description().prints)
    device.printing().noteLaunch(plan.entry->origin.module);
}

} // namespace clptx::core
