// The max_geo_mean example with each kind of memory, against the same steps on NVIDIA's OpenCL.
#include "NvidiaOpenCl.h"
#include "Race.h"
#include "max_geo_mean/DeviceWays.h"

#include <cstring>

namespace clptx::bench {
namespace {

using namespace max_geo_mean;
using Way = std::function<void(std::span<double>)>;

/// The example's ways, step for step, in OpenCL's API.
class PeerWays {
public:
  PeerWays(const NvidiaOpenCl &openCl, const Problem &problem)
      : openCl_(openCl), problem_(problem),
        means_(openCl.createBuffer(CL_MEM_WRITE_ONLY, problem.cellCount() * sizeof(double))) {}

  Way flat(const FlatLists &lists, BufferKind kind) const {
    return [this, &lists, kind, kernel = build("flat_means")](std::span<double> means) {
      const Owned<cl_mem> starts = bufferOf(std::as_bytes(std::span(lists.starts)), kind);
      const Owned<cl_mem> points = bufferOf(std::as_bytes(std::span(lists.points)), kind);
      setArg(kernel.get(), 0, starts.get());
      setArg(kernel.get(), 1, points.get());
      solve(kernel.get(), 2, means);
    };
  }

  Way mappedPool() const {
    const std::size_t bytes = problem_.poolBytes();
    const std::shared_ptr pool = openCl_.createBuffer(CL_MEM_ALLOC_HOST_PTR, bytes);
    void *host = map(pool.get(), CL_MAP_WRITE_INVALIDATE_REGION, bytes);
    const SharedKernel kernel = build("relocated_means");
    setArg(kernel.get(), 0, pool.get());
    setArg(kernel.get(), 1, buildListsAt(host));
    return [=, this](std::span<double> means) mutable {
      unmap(pool.get(), host);
      solve(kernel.get(), 2, means);
      host = map(pool.get(), CL_MAP_READ | CL_MAP_WRITE, bytes);
    };
  }

  Way coarseSvm() const {
    const std::size_t bytes = problem_.poolBytes();
    const std::shared_ptr<void> pool(clSVMAlloc(openCl_.context(), CL_MEM_READ_WRITE, bytes, 0),
                                     [this](void *pointer) { clSVMFree(openCl_.context(), pointer); });
    const auto mapPool = [=, this](cl_map_flags flags) {
      checkCl(clEnqueueSVMMap(openCl_.queue(), CL_TRUE, flags, pool.get(), bytes, 0, nullptr, nullptr),
              "clEnqueueSVMMap");
    };
    mapPool(CL_MAP_WRITE_INVALIDATE_REGION);
    const SharedKernel kernel = build("linked_means");
    checkCl(clSetKernelArgSVMPointer(kernel.get(), 0, buildListsAt(pool.get())), "clSetKernelArgSVMPointer");
    return [=, this](std::span<double> means) {
      checkCl(clEnqueueSVMUnmap(openCl_.queue(), pool.get(), 0, nullptr, nullptr), "clEnqueueSVMUnmap");
      solve(kernel.get(), 1, means);
      mapPool(CL_MAP_READ | CL_MAP_WRITE);
    };
  }

private:
  using SharedKernel = std::shared_ptr<_cl_kernel>;

  SharedKernel build(const char *name) const {
    return openCl_.build(readFile(prefixFile("share/clptx/examples/max_geo_mean/max_geo_mean.cl")), name);
  }

  template <class T> static void setArg(cl_kernel kernel, cl_uint index, T value) {
    checkCl(clSetKernelArg(kernel, index, sizeof(T), static_cast<void *>(&value)),
            "clSetKernelArg"); // NOLINT(bugprone-sizeof-expression)
  }

  Cell *buildListsAt(void *host) const {
    std::pmr::monotonic_buffer_resource memory(host, problem_.poolBytes(), std::pmr::null_memory_resource());
    return buildLists(problem_, memory).data();
  }

  void *map(cl_mem buffer, cl_map_flags flags, std::size_t bytes) const {
    cl_int status = CL_SUCCESS;
    void *host =
        clEnqueueMapBuffer(openCl_.queue(), buffer, CL_TRUE, flags, 0, bytes, 0, nullptr, nullptr, &status);
    checkCl(status, "clEnqueueMapBuffer");
    return host;
  }

  void unmap(cl_mem buffer, void *host) const {
    checkCl(clEnqueueUnmapMemObject(openCl_.queue(), buffer, host, 0, nullptr, nullptr),
            "clEnqueueUnmapMemObject");
  }

  Owned<cl_mem> bufferOf(std::span<const std::byte> host, BufferKind kind) const {
    if (kind == BufferKind::UseHost || kind == BufferKind::CopyHost)
      return openCl_.createBuffer(
          CL_MEM_READ_ONLY | (kind == BufferKind::UseHost ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR),
          host.size(), host.data());
    Owned<cl_mem> buffer = openCl_.createBuffer(
        CL_MEM_READ_ONLY | (kind == BufferKind::Mapped ? CL_MEM_ALLOC_HOST_PTR : 0), host.size());
    if (kind == BufferKind::Mapped)
      unmap(buffer.get(), std::memcpy(map(buffer.get(), CL_MAP_WRITE_INVALIDATE_REGION, host.size()),
                                      host.data(), host.size()));
    else
      checkCl(clEnqueueWriteBuffer(openCl_.queue(), buffer.get(), CL_TRUE, 0, host.size(), host.data(), 0,
                                   nullptr, nullptr),
              "clEnqueueWriteBuffer");
    return buffer;
  }

  /// Every kernel ends with the same two parameters.
  void solve(cl_kernel kernel, cl_uint nextArg, std::span<double> means) const {
    const std::size_t global = means.size();
    setArg(kernel, nextArg, problem_.m);
    setArg(kernel, nextArg + 1, means_.get());
    checkCl(
        clEnqueueNDRangeKernel(openCl_.queue(), kernel, 1, nullptr, &global, nullptr, 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
    checkCl(clEnqueueReadBuffer(openCl_.queue(), means_.get(), CL_TRUE, 0, means.size_bytes(), means.data(),
                                0, nullptr, nullptr),
            "clEnqueueReadBuffer");
  }

  const NvidiaOpenCl &openCl_;
  const Problem &problem_;
  Owned<cl_mem> means_;
};

void run(Bench &bench) {
  const Problem problem(bench.quick ? 1 << 12 : 1 << 23, bench.quick ? 16 : 512);
  std::pmr::monotonic_buffer_resource pool(problem.poolBytes());
  const std::span<Cell> cells = buildLists(problem, pool);
  FlatLists lists(problem, cells);
  std::vector<double> expected(problem.cellCount()), means(expected.size());
  for (int cell = 0; cell < problem.cellCount(); ++cell)
    expected[cell] = meanOf(cells, cell, problem.m);

  const auto checked = [&](const std::string &name, const Way &way) {
    std::ranges::fill(means, -1);
    way(means);
    if (!agree(means, expected))
      throw std::runtime_error("max_geo_mean: the means of " + name + " are wrong");
    return Contender{name, [&means, &way] { way(means); }};
  };
  const auto report = [&](const char *name, auto &&ours, const char *peerName, const Way &peer) {
    const Way ourWay = [&](std::span<double> out) { ours.run(out); };
    std::vector contenders{checked("clptx", ourWay)};
    if (peer)
      contenders.push_back(checked(peerName, peer));
    bench.report.add(race(bench, name, 9, contenders));
  };

  const Solver solver(bench.device, problem);
  std::optional<PeerWays> peer;
  if (bench.openCl)
    peer.emplace(*bench.openCl, problem);
  for (const auto &[name, kind] : {std::pair{"plain buffers", BufferKind::Plain},
                                   {"use-host buffers", BufferKind::UseHost},
                                   {"copy-host buffers", BufferKind::CopyHost},
                                   {"mapped buffers", BufferKind::Mapped}})
    report(name, FlatWay(solver, lists, kind), nvidiaOpenClName, peer ? peer->flat(lists, kind) : nullptr);
  report("mapped pool", MappedPoolWay(solver), nvidiaOpenClName, peer ? peer->mappedPool() : nullptr);
  SvmWay coarse(solver, Sharing::Coarse);
  report("coarse SVM", coarse, nvidiaOpenClName, peer ? peer->coarseSvm() : nullptr);
  report("fine SVM", SvmWay(solver, Sharing::Fine), "coarse SVM",
         [&](std::span<double> out) { coarse.run(out); });
}

const Suite suite(75, "memory", run);

} // namespace
} // namespace clptx::bench
