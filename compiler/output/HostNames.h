#pragma once

#include <llvm/ADT/StringRef.h>

#include <set>
#include <string>

namespace clptx {

/// The names of one C++ scope in the host header. Those of a kernel need not be valid there.
class HostNames {
public:
  /// Each name that is given out is also added to `all`.
  HostNames(std::set<std::string> &all, std::initializer_list<std::string> reserved = {})
      : all_(all), taken_(reserved) {}

  /// An identifier that is close to `wanted`, no keyword, and new in this scope.
  std::string claim(llvm::StringRef wanted);

private:
  std::set<std::string> &all_;
  std::set<std::string> taken_;
};

} // namespace clptx
