// Programs and their kernels.
#include "core/Program.h"

#include "api/Binding.h"

#include <algorithm>

namespace clptx {

using detail::Internals;

Kernel Program::kernel(std::string_view name) const {
  return Internals::makeKernel(*this, Internals::nonEmpty(program_, "program")->kernel(name));
}

std::vector<std::string> Program::kernelNames() const {
  std::vector<std::string> names;
  for (const manifest::Kernel &kernel : Internals::nonEmpty(program_, "program")->manifest().kernels)
    names.push_back(kernel.name);
  return names;
}

std::string Program::manifest() const {
  return manifest::serialize(Internals::nonEmpty(program_, "program")->manifest());
}

const std::string &Kernel::name() const { return Internals::coreOf(*this).description().name; }
std::size_t Kernel::maxWorkGroupSize() const { return Internals::coreOf(*this).limits().maxThreads; }

void Kernel::launch(const Range &range, std::span<const Argument> arguments) const {
  detail::BoundLaunch(*this, range, arguments).enqueueIn(*queue_);
}

std::vector<std::string> Kernel::entries() const {
  std::vector<std::string> names;
  for (const core::Entry &entry : Internals::coreOf(*this).entries())
    names.push_back(entry.variant->entry);
  return names;
}

const std::string &Kernel::entryFor(const Range &range, std::span<const Argument> arguments) const {
  const core::Entry *entry = detail::BoundLaunch(*this, range, arguments).plan().entry;
  if (!entry)
    throw Error(Error::Code::InvalidRange, name() + ": the range is empty, so no entry would run");
  return entry->variant->entry;
}

Kernel Kernel::preferring(std::string_view entry) const {
  const std::vector<std::string> known = entries();
  const auto found = std::ranges::find(known, entry);
  if (found == known.end()) {
    std::string list;
    for (const std::string &other : known)
      list += (list.empty() ? "" : ", ") + other;
    throw Error(Error::Code::UnknownKernel,
                name() + " has no entry '" + std::string(entry) + "'; its entries are " + list);
  }
  Kernel kernel = *this;
  kernel.preferred_ = static_cast<int>(found - known.begin());
  return kernel;
}

} // namespace clptx
