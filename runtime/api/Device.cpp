#include "runtime/api/Internals.h"
#include "runtime/build/Building.h"
#include "runtime/build/learning/Backlog.h"
#include "runtime/core/memory/Transfer.h"
#include "runtime/core/program/Program.h"

namespace clptx {

using detail::BufferBase;
using detail::Code;
using detail::Internals;

namespace {

std::size_t bytesOf(std::size_t count, std::size_t elementSize) {
  if (count > PTRDIFF_MAX / elementSize)
    throw Error(Code::OutOfMemory, "out of memory: cannot allocate " + std::to_string(count) +
                                       " elements of " + core::describeBytes(elementSize));
  return count * elementSize;
}

Program compileAndLoad(const Device &device, core::CompileRequest::Input input, std::string source,
                       const BuildOptions &options) {
  core::Device &own = Internals::coreOf(device);
  CompileRequest request =
      core::completeRequest(own, {.input = input, .source = std::move(source), .options = options.options});
  for (const auto &[name, text] : options.headers)
    request.headers.push_back({name, text});
  CompileResult result = core::compileFor(own, request);
  if (result.status != CompileResult::Status::Success)
    throw Error(Code::BuildFailed, result.log);
  return Internals::makeProgram(device, core::loadBuilt(own, request, result), std::move(result.log));
}

std::shared_ptr<core::Queue> defaultQueueOf(int gpuIndex) {
  core::backlog::start();
  return core::Device::open(core::gpuNumbered(gpuIndex)).defaultQueue();
}

std::shared_ptr<core::Queue> defaultQueueOf(std::string_view selector) {
  core::backlog::start();
  return core::Device::open(selector).defaultQueue();
}

} // namespace

Device::Device(int gpuIndex) : Device(defaultQueueOf(gpuIndex)) {}
Device::Device(std::string_view selector) : Device(defaultQueueOf(selector)) {}

Device Device::fromEnvironment(std::string_view fallback) {
  return Device(core::selectorFromEnvironment(fallback));
}

int Device::gpuCount() {
  try {
    return core::Driver::gpu().deviceCount;
  } catch (const Error &) {
    return 0;
  }
}

const std::string &Device::name() const { return Internals::coreOf(*this).properties().name; }
bool Device::isSimulator() const { return Internals::coreOf(*this).driver().isSimulator(); }
int Device::computeCapability() const { return Internals::coreOf(*this).properties().computeCapability; }
std::size_t Device::totalMemory() const { return Internals::coreOf(*this).properties().totalMemory; }
std::size_t Device::freeMemory() const { return Internals::coreOf(*this).freeMemory(); }
const Capabilities &Device::capabilities() const {
  return Internals::coreOf(*this).properties().capabilities;
}

Program Device::load(const std::string &manifestPath) const {
  const auto program = core::learning(core::Program::loadFile(Internals::coreOf(*this), manifestPath));
  return Internals::makeProgram(*this, program, program->warnings());
}

Program Device::loadFromMemory(std::string_view manifest, std::span<const std::string_view> modules) const {
  const auto program = core::learning(core::Program::load(Internals::coreOf(*this), manifest, modules));
  return Internals::makeProgram(*this, program, program->warnings());
}

Program Device::build(std::string_view source, const BuildOptions &options) const {
  return compileAndLoad(*this, core::CompileRequest::Input::Text, std::string(source), options);
}

Program Device::buildFile(const std::string &sourcePath, const BuildOptions &options) const {
  return compileAndLoad(*this, core::CompileRequest::Input::File, sourcePath, options);
}

BufferBase Device::allocateBytes(std::size_t count, std::size_t elementSize, BufferOptions options) const {
  return Internals::makeBuffer(
      *this, core::Allocation::create(Internals::coreOf(*this), bytesOf(count, elementSize), options.memory),
      options.access);
}

BufferBase Device::useHostBytes(std::span<std::byte> host, Access access) const {
  auto allocation = core::Allocation::mirroring(Internals::coreOf(*this), host.size(), host.data());
  core::copy(*queue_, core::awaited(), core::Place::in(allocation),
             core::Place::onHost(queue_->device(), host.data()), {host.size(), 1, 1});
  return Internals::makeBuffer(*this, std::move(allocation), access);
}

BufferBase Device::wrapBytes(std::uint64_t deviceAddress, std::size_t count, std::size_t elementSize) const {
  auto allocation =
      core::Allocation::wrap(Internals::coreOf(*this), bytesOf(count, elementSize), deviceAddress);
  allocation->exportAddress();
  return Internals::makeBuffer(*this, std::move(allocation), Access::ReadWrite);
}

Image Device::createImage(const ImageDescription &description) const {
  return Internals::makeImage(*this, std::make_shared<core::Image>(Internals::coreOf(*this), description));
}

Image Device::createImage(const ImageDescription &description, const BufferBase &pixels) const {
  core::Device &device = Internals::coreOf(*this);
  const Internals::View view = Internals::viewOf(pixels, device);
  auto image = std::make_shared<core::Image>(device, description, view.allocation, view.offset);
  if (const std::size_t needed = description.width * image->pixelSize(); needed > view.bytes)
    throw Error(Code::InvalidArgument, "the image takes " + core::describeBytes(needed) +
                                           ", but the buffer has " + core::describeBytes(view.bytes));
  return Internals::makeImage(*this, std::move(image));
}

Queue Device::queue() const { return Internals::makeQueue(queue_); }
Queue Device::createQueue() const {
  return Internals::makeQueue(core::Queue::create(Internals::coreOf(*this)));
}

Queue Device::wrapStream(CUstream_st *stream) const {
  return Internals::makeQueue(
      core::Queue::wrap(Internals::coreOf(*this), reinterpret_cast<cuda::Stream>(stream)));
}

} // namespace clptx
