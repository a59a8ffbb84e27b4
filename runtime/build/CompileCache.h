// The on-disk cache of compiled programs. Trouble with it only ever costs a compile.
#pragma once

#include "runtime/build/Compiler.h"

#include <ctime>
#include <optional>

namespace clptx::core {

class CompileCache {
public:
  /// Make it before compiling: a file that changes later is not trusted.
  explicit CompileCache(const std::vector<std::string> &key);

  /// Empty unless the entry is whole, and every file that went into it is unchanged.
  std::optional<CompileResult> find() const;
  /// Without reading it, so find() may still find it damaged or out of date.
  bool hasEntry() const;
  /// Keeps only a success that can be repeated.
  void store(const CompileResult &result) const;

private:
  struct Room {
    std::size_t bytes = 0, entries = 0;
  };

  bool isFolderPrivate() const;
  void account(std::size_t addedBytes) const;
  Room evict() const;

  std::string key_;
  /// Empty if the cache is off.
  std::string folder_, entryPath_;
  std::size_t maxBytes_ = 0;
  timespec startTime_{};
};

} // namespace clptx::core
