#pragma once

#include <string>
#include <vector>

namespace clptx {

/// Collects a run's outputs, and writes all of them or none.
class OutputFiles {
public:
  /// The path "-" is standard output.
  void add(std::string path, std::string bytes);

  /// Throws Failure if an output is one of `inputs`, or cannot be written.
  void commit(const std::vector<std::string> &inputs) const;

private:
  struct File {
    std::string path;
    std::string bytes;
  };
  std::vector<File> files_;
};

/// True for "-", devices and pipes: they are written in place, and have nothing beside them.
bool isStream(const std::string &path);

/// `path` with `extension`, such as ".sm_80.ptx", in place of its own.
std::string withExtension(const std::string &path, const std::string &extension);

} // namespace clptx
