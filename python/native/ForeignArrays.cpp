#include "ForeignArrays.h"

#include <numeric>

namespace clptx::python {
namespace {

using nb::dlpack::dltensor;

struct DlpackVersion {
  std::uint32_t major, minor;
};

/// The layout of DLManagedTensorVersioned.
struct VersionedTensor {
  static constexpr std::uint64_t readOnly = 1, isCopy = 2;

  DlpackVersion version;
  void *manager, *deleter;
  std::uint64_t flags;
  dltensor tensor;
};

bool isOnGpu(const dltensor &tensor) {
  return tensor.device.device_type == nb::device::cuda::value ||
         tensor.device.device_type == nb::device::cuda_managed::value;
}

/// The capsule is not marked as used, so it frees the tensor itself.
ArrayView viewOfCapsule(nb::object capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor"))
    return {*static_cast<dltensor *>(PyCapsule_GetPointer(capsule.ptr(), "dltensor")), false, capsule};
  const auto *managed =
      static_cast<VersionedTensor *>(PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"));
  if (!managed)
    throw nb::python_error();
  if (managed->version.major != 1)
    throw nb::buffer_error("the array has a newer version of DLPack than clptx knows");
  // What a kernel wrote to a copy would be lost.
  return {managed->tensor, (managed->flags & (managed->readOnly | managed->isCopy)) != 0, std::move(capsule)};
}

} // namespace

/// The layout of DLPackExchangeAPI, which needs no Python call.
struct Library::Exchange {
  DlpackVersion version;
  void *older, *allocate, *manageTensor, *makeArray;
  int (*tensorOf)(PyObject *array, dltensor *tensor);
  int (*currentStream)(std::int32_t deviceType, std::int32_t deviceId, void **stream);
};

bool ArrayView::isContiguous() const {
  if (!tensor.strides || sizeInBytes() == 0)
    return true;
  std::int64_t stride = 1;
  for (int axis = tensor.ndim; axis-- > 0; stride *= tensor.shape[axis])
    if (tensor.shape[axis] != 1 && tensor.strides[axis] != stride)
      return false;
  return true;
}

std::size_t ArrayView::sizeInBytes() const {
  std::size_t bits = tensor.dtype.bits * tensor.dtype.lanes;
  for (const std::int64_t extent : std::span(tensor.shape, tensor.ndim))
    bits *= extent;
  return bits / 8;
}

Library::Library(nb::handle type, nb::handle description)
    : name_(description.attr("name")), currentStream_(description.attr("current_stream")),
      streamOfGpu_(description.attr("stream_of_gpu")), export_(description.attr("export")),
      isImmutable_(nb::cast<bool>(description.attr("is_immutable"))),
      hasFixedMemory_(nb::cast<bool>(description.attr("has_fixed_memory"))) {
  constexpr const char *capsuleName = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (!PyCapsule_IsValid(capsule.ptr(), capsuleName))
    return;
  const auto *exchange = static_cast<const Exchange *>(PyCapsule_GetPointer(capsule.ptr(), capsuleName));
  if (exchange->version.major == 1 && exchange->tensorOf)
    exchange_ = exchange;
}

const Library *Library::of(nb::handle array) {
  // Never destroyed, since that would come after Python's end.
  static auto &known = *new std::unordered_map<PyObject *, const Library *>;
  const nb::handle type = array.type();
  if (const auto entry = known.find(type.ptr()); entry != known.end())
    return entry->second;
  const nb::object description = nb::module_::import_("clptx._libraries").attr("library_of")(type);
  return known[type.inc_ref().ptr()] = description.is_none() ? nullptr : new Library(type, description);
}

dltensor Library::tensorByExchange(nb::handle array) const {
  dltensor tensor;
  if (exchange_->tensorOf(array.ptr(), &tensor) != 0)
    throw nb::python_error();
  return tensor;
}

std::optional<CurrentStream> Library::currentStream(nb::handle array, int gpuIndex) const {
  CurrentStream stream;
  if (exchange_) {
    const dltensor tensor = tensorByExchange(array);
    void *handle = nullptr;
    if (!isOnGpu(tensor))
      return std::nullopt;
    if (exchange_->currentStream(tensor.device.device_type, tensor.device.device_id, &handle) != 0)
      throw nb::python_error();
    stream.handle = reinterpret_cast<std::uintptr_t>(handle);
  } else if (!streamOfGpu_.is_none()) {
    stream.owner = streamOfGpu_(gpuIndex);
    stream.handle = nb::cast<std::uintptr_t>(nb::getattr(stream.owner, handleName_));
  } else {
    const nb::object pair = currentStream_(array);
    if (pair.is_none())
      return std::nullopt;
    stream = {nb::cast<std::uintptr_t>(pair[0]), pair[1]};
  }
  stream.handle = std::max(stream.handle, defaultStreamHandle);
  return stream;
}

std::optional<ArrayView> Library::view(nb::handle array, std::optional<std::uintptr_t> readyOn) const {
  constexpr std::intptr_t withoutOrdering = -1;
  ArrayView view;
  if (exchange_)
    view.tensor = tensorByExchange(array);
  // A complex tensor may have a conjugation pending, which only the full export checks.
  if (!exchange_ || readyOn || view.tensor.dtype.code == static_cast<int>(nb::dlpack::dtype_code::Complex)) {
    nb::object capsule = export_(array, readyOn ? static_cast<std::intptr_t>(*readyOn) : withoutOrdering);
    if (capsule.is_none())
      return std::nullopt;
    view = viewOfCapsule(std::move(capsule));
  }
  view.isReadOnly |= isImmutable_;
  return isOnGpu(view.tensor) ? std::optional(std::move(view)) : std::nullopt;
}

std::optional<ArrayView> Library::flatView(nb::handle array) const {
  if (!hasFixedMemory_)
    return view(array, std::nullopt);
  Remembered &known = remembered_[reinterpret_cast<std::uintptr_t>(array.ptr()) % remembered_.size()];
  if (known.weakReference && known.weakReference().is(array))
    return ArrayView{.tensor = known.tensor, .capsule = {}};
  std::optional<ArrayView> fresh = view(array, std::nullopt);
  if (fresh && fresh->isContiguous()) {
    const dltensor &tensor = fresh->tensor;
    known = {nb::weakref(array), tensor,
             std::reduce(tensor.shape, tensor.shape + tensor.ndim, std::int64_t{1}, std::multiplies())};
    known.tensor.ndim = 1;
    known.tensor.shape = &known.size;
    known.tensor.strides = nullptr;
  }
  return fresh;
}

std::string nameOf(nb::dlpack::dtype type) {
  constexpr const char *kinds[] = {"int", "uint", "float", "opaque", "bfloat", "complex", "bool"};
  if (type.code == static_cast<int>(nb::dlpack::dtype_code::Bool))
    return "bool";
  return (type.code < std::size(kinds) ? kinds[type.code] : "float") + std::to_string(type.bits) +
         (type.lanes > 1 ? "x" + std::to_string(type.lanes) : "");
}

} // namespace clptx::python
