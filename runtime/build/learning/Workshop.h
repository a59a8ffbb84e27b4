// Turns one program's wishes into machine code, in the background, through the cache.
#pragma once

#include "runtime/build/Compiler.h"
#include "runtime/core/program/Program.h"

#include <condition_variable>
#include <optional>

namespace clptx::core {

class Job {
public:
  struct Product {
    /// Its manifest is read already, which spares the launch that loads the code.
    std::shared_ptr<Program> program;
    MachineCode code;
  };

  bool isDone() const { return isDone_.load(std::memory_order_acquire); }
  void wait();
  void waitUntil(std::chrono::steady_clock::time_point deadline);
  /// These need a job that is done. One that failed has only its log.
  const std::optional<Product> &product() const { return product_; }
  const std::string &log() const { return log_; }

private:
  friend class Workshop;

  std::atomic<bool> isDone_{false};
  std::mutex mutex_;
  std::condition_variable done_;
  std::optional<Product> product_;
  std::string log_;
  Interruption interruption_;
};

class Workshop {
public:
  /// `request` lacks only the wish. `identity` stands for it, the compiler, the GPU and its driver.
  Workshop(Device &device, CompileRequest request, std::string identity);
  Workshop(const Workshop &) = delete;
  /// Does not wait.
  ~Workshop() { interrupt(); }

  std::shared_ptr<Job> start(const Wish &wish);
  /// Unless it is built already, the next run starts on it early.
  void expectInNextRun(const Wish &wish) const;
  /// Ends the compilers that run.
  void interrupt();
  /// For the end of the process. Where the driver has to assemble in this process, it cannot be interrupted,
  /// nor left running, so this waits for it.
  static void closeAll();

private:
  struct Order {
    Device &device;
    CompileRequest request;
    std::string identity;

    CompileRequest requestFor(const Wish &wish) const;
  };
  static void fulfil(const Order &order, const Wish &wish, Job &job);

  std::shared_ptr<const Order> order_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Job>> jobs_;
};

} // namespace clptx::core
