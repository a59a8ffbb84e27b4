// A module on a device, with its manifest.
#pragma once

#include "runtime/core/Resource.h"
#include "runtime/core/program/Kernel.h"
#include "runtime/core/program/MachineCode.h"

#include <set>
#include <unordered_map>

namespace clptx::core {

class Program : public Resource {
public:
  /// Gives the bytes of one of the manifest's modules.
  using ModuleReader = std::function<std::string(std::size_t index)>;

  /// Also takes the tuning results that are stored beside the manifest.
  static std::shared_ptr<Program> loadFile(Device &device, const std::string &manifestPath);
  static std::shared_ptr<Program> load(Device &device, std::string_view manifestText,
                                       std::span<const std::string_view> modules);

  /// `origin` names the manifest in messages.
  Program(Device &device, std::string_view manifestText, std::string origin);
  ~Program() override;
  /// For a program that was only constructed, from the manifest of the PTX that the code was assembled from.
  void loadMachineCode(const MachineCode &code);

  Device &device() const { return device_; }
  const manifest::Manifest &manifest() const { return *manifest_; }
  std::shared_ptr<const Kernel> kernel(std::string_view name);

  /// Gives each kernel its adviser, or null, when it is first used. Call it before that.
  using AdviserMaker = std::function<std::shared_ptr<Adviser>(const Kernel &)>;
  void adviseWith(AdviserMaker maker) { makeAdviser_ = std::move(maker); }
  /// Of the module that was loaded. Empty if the manifest gives none.
  const std::string &hash() const { return chosen_->hash; }

  /// About keys of a hand-written manifest that look misspelt, one to a line.
  const std::string &warnings() const { return warnings_; }

  // For Kernel.
  cuda::Module module() const { return module_; }
  /// Whether the entry waits for the kernel before it itself.
  bool overlaps(const std::string &entry) const { return overlappingEntries_.contains(entry); }
  cuda::Function function(const std::string &entry);
  std::vector<manifest::TunedLaunch> tuningOf(const std::string &kernel) const;
  [[noreturn]] void failMismatch(const std::string &detail) const;

private:
  void loadBestModule(const ModuleReader &read);
  void loadModule(const std::string &bytes);
  void runConstructor();

  Device &device_;
  std::string origin_, warnings_;
  /// A fault report may need it until the last launch has finished.
  std::shared_ptr<const manifest::Manifest> manifest_;
  const manifest::Module *chosen_ = nullptr;
  cuda::Module module_ = nullptr;
  std::set<std::string> overlappingEntries_;
  std::vector<manifest::TunedLaunch> tuning_;

  AdviserMaker makeAdviser_;

  struct Slot {
    const manifest::Kernel *description = nullptr;
    /// Loaded on first use.
    std::unique_ptr<Kernel> kernel;
  };
  std::mutex mutex_;
  std::unordered_map<std::string_view, Slot> kernels_;
};

} // namespace clptx::core
