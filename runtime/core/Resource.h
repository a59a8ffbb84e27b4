#pragma once

#include <memory>

namespace clptx::core {

/// Something that commands use, and keep alive while they are held back or recorded.
class Resource : public std::enable_shared_from_this<Resource> {
public:
  Resource() = default;
  Resource(const Resource &) = delete;
  Resource &operator=(const Resource &) = delete;
  virtual ~Resource() = default;
};

} // namespace clptx::core
