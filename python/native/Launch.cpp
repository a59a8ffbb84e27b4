#include "Launch.h"

#include "Memory.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <algorithm>

namespace clptx::python {
namespace {

struct TypedKernel : Owned<Kernel> {
  TypedKernel(const Owned<Program> &program, nb::handle description)
      : Owned(program.context(), kernelOf(program, nb::cast<std::string>(description.attr("name")))),
        signature(nb::cast<std::string>(description.attr("text"))),
        prints(nb::cast<bool>(description.attr("prints"))),
        hasRows(nb::cast<bool>(description.attr("has_rows"))) {
    for (const nb::handle parameter : description.attr("parameters"))
      parameters.emplace_back(parameter);
  }

  static Kernel kernelOf(const Owned<Program> &program, const std::string &name) {
    return withoutGil([&] { return program.handle().kernel(name); });
  }

  [[noreturn]] void failCall(const std::string &problem) const {
    throw nb::type_error((handle().name() + ": " + problem + "; it is " + signature).c_str());
  }

  std::vector<Parameter> parameters;
  std::string signature;
  bool prints;
  /// It uses ids in a second dimension.
  bool hasRows;
};

/// One launch's arguments, as the runtime takes them.
class Arguments {
public:
  Arguments(const TypedKernel &kernel, std::span<const nb::handle> values)
      : kernel_(kernel), context_(kernel.context()), values_(values), slots_(values.size()) {
    arguments_.reserve(values.size());
  }

  /// Gives the index of the first value that needs converting, if any does.
  std::optional<std::size_t> bind() {
    chooseStream();
    for (std::size_t index = 0; index < values_.size(); ++index)
      if (!add(kernel_.parameters[index], values_[index], slots_[index]))
        return index;
    return std::nullopt;
  }

  void launch(const Range &range, bool waits) {
    // On the simulator, views of exported arrays are host arrays, which know no streams.
    waits |= hasExportedArray_ && context_.gpuIndex() < 0;
    const bool isShared = context_.gpuIndex() >= 0 && (hasForeignArray_ || hasExportedArray_);
    const std::shared_ptr<Stream> stream =
        isShared ? context_.foreignStream(stream_.handle, stream_.owner) : context_.ownStream();
    context_.launch(stream, !streamsLibrary_ || hasOwnMemory_ || waits, kernel_.handle(), range, arguments_);
    for (Slot &slot : slots_)
      if (slot.keptArray)
        context_.keepUntilDone(*stream, std::move(slot.keptArray));
    if (waits)
      context_.wait();
  }

private:
  struct Slot {
    const Library *library = nullptr;
    std::uint64_t word = 0;
    std::shared_ptr<const Buffer<std::byte>> buffer;
    nb::object keptArray;
  };

  /// The first array whose library has a current stream decides.
  void chooseStream() {
    for (std::size_t index = 0; index < values_.size(); ++index) {
      const nb::handle value = values_[index];
      if (kernel_.parameters[index].kind != Parameter::Kind::Pointer)
        continue;
      const Library *library = slots_[index].library = Library::of(value);
      if (library && !streamsLibrary_) {
        if (std::optional<CurrentStream> current = library->currentStream(value, context_.gpuIndex())) {
          stream_ = std::move(*current);
          streamsLibrary_ = library;
        }
      }
    }
  }

  bool add(const Parameter &parameter, nb::handle value, Slot &slot) {
    if (parameter.kind == Parameter::Kind::Value)
      return addValue(parameter, value, slot);
    if (slot.library)
      return addForeignArray(parameter, value, slot);
    if (parameter.kind == Parameter::Kind::Other)
      return addOther(value);
    if (value.is_none()) {
      arguments_.emplace_back(nullptr);
      return true;
    }
    if (!nb::isinstance<Array>(value))
      return false;
    const Array &array = nb::cast<const Array &>(value);
    parameter.checkElements(array.type, array.shape, array.dtype);
    arguments_.emplace_back(array.handle());
    hasOwnMemory_ = true;
    hasExportedArray_ |= array.isExported;
    return true;
  }

  bool addValue(const Parameter &parameter, nb::handle value, Slot &slot) {
    std::span<const std::byte> bytes;
    if (const std::optional<std::uint64_t> word = parameter.plainValueOf(value)) {
      slot.word = *word;
      bytes = std::as_bytes(std::span(&slot.word, 1)).first(parameter.type.bits / 8);
    } else if (PyBytes_CheckExact(value.ptr())) {
      bytes = std::as_bytes(std::span(PyBytes_AsString(value.ptr()), PyBytes_Size(value.ptr())));
    } else {
      return false;
    }
    arguments_.push_back(Argument::fromBytes(bytes));
    return true;
  }

  bool addForeignArray(const Parameter &parameter, nb::handle value, Slot &slot) {
    const bool isOnItsStream = streamsLibrary_ && slot.library->isSameAs(*streamsLibrary_);
    std::optional<ArrayView> view =
        isOnItsStream && parameter.lastAxis == 1
            ? slot.library->flatView(value)
            : slot.library->view(value, isOnItsStream ? std::nullopt : std::optional(stream_.handle));
    if (!view)
      return false;
    const nb::dlpack::dltensor &tensor = view->tensor;
    if (tensor.device.device_id != context_.gpuIndex())
      parameter.fail(
          PyExc_ValueError,
          "is on gpu:" + std::to_string(tensor.device.device_id) + ", but the kernel is on " +
              (context_.gpuIndex() < 0 ? "the simulator" : "gpu:" + std::to_string(context_.gpuIndex())));
    parameter.checkElements(tensor.dtype, std::span(tensor.shape, tensor.ndim));
    if (!view->isContiguous())
      parameter.fail(PyExc_ValueError, "is not contiguous in C's order");
    if (view->isReadOnly && parameter.isWritten)
      parameter.fail(PyExc_ValueError, "is read-only, but the kernel may write to it");

    slot.buffer =
        context_.wrap(reinterpret_cast<std::uint64_t>(tensor.data) + tensor.byte_offset, view->sizeInBytes());
    arguments_.emplace_back(*slot.buffer);
    hasForeignArray_ = true;
    if (!isOnItsStream)
      slot.keptArray = std::move(view->capsule);
    return true;
  }

  bool addOther(nb::handle value) {
    if (nb::isinstance<LocalMemory>(value)) {
      arguments_.emplace_back(nb::cast<LocalMemory>(value));
    } else if (nb::isinstance<Sampler>(value)) {
      arguments_.emplace_back(nb::cast<const Sampler &>(value));
    } else if (nb::isinstance<OwnedImage>(value)) {
      arguments_.emplace_back(nb::cast<const OwnedImage &>(value).handle());
      hasOwnMemory_ = true;
    } else {
      return false;
    }
    return true;
  }

  const TypedKernel &kernel_;
  Context &context_;
  std::span<const nb::handle> values_;
  std::vector<Slot> slots_;
  std::vector<Argument> arguments_;
  CurrentStream stream_;
  const Library *streamsLibrary_ = nullptr;
  bool hasOwnMemory_ = false, hasForeignArray_ = false, hasExportedArray_ = false;
};

std::int64_t sizeOf(const TypedKernel &kernel, nb::handle size) {
  const Py_ssize_t number =
      PyIndex_Check(size.ptr()) ? PyNumber_AsSsize_t(size.ptr(), PyExc_OverflowError) : -1;
  if (number >= 0)
    return number;
  PyErr_Clear();
  PyErr_Format(PyIndex_Check(size.ptr()) ? PyExc_ValueError : PyExc_TypeError,
               "%s: a size is a whole number from 0 to 2**63 - 1, not %R", kernel.handle().name().c_str(),
               size.ptr());
  throw nb::python_error();
}

bool isSequence(nb::handle value) {
  return nb::isinstance<nb::tuple>(value) || nb::isinstance<nb::list>(value);
}

Extent extentOf(const TypedKernel &kernel, nb::handle sizes) {
  if (sizes.is_none())
    return {};
  if (!isSequence(sizes))
    return {sizeOf(kernel, sizes)};
  const auto at = [&](int axis) { return sizeOf(kernel, nb::object(sizes[axis])); };
  switch (nb::len(sizes)) {
  case 1:
    return {at(0)};
  case 2:
    return {at(0), at(1)};
  case 3:
    return {at(0), at(1), at(2)};
  default:
    throw nb::value_error((kernel.handle().name() + ": a range has one to three dimensions").c_str());
  }
}

/// Python gives k[a, b] and k[(a, b)] as the same tuple.
Range rangeOf(const TypedKernel &kernel, nb::handle key) {
  if (!nb::isinstance<nb::tuple>(key))
    return {extentOf(kernel, key)};
  const auto parts = nb::borrow<nb::tuple>(key);
  const std::size_t count = parts.size();
  bool isFlat = true;
  for (std::size_t index = 0; index < count; ++index)
    isFlat &= PyIndex_Check(parts[index].ptr()) != 0;
  if (count > 3 || (isFlat && count != 2))
    return {extentOf(kernel, key)};
  if (isFlat && kernel.hasRows)
    throw nb::value_error(
        (kernel.handle().name() +
         ": two numbers are a global and a local size, but this kernel "
         "uses two dimensions; write [(width, height), None], or [(global,), (local,)] for one")
            .c_str());
  const auto part = [&](std::size_t index) {
    return index < count ? extentOf(kernel, parts[index]) : Extent{};
  };
  return {part(0), part(1), part(2)};
}

/// A kernel with its range.
class Launch {
public:
  Launch(nb::handle kernel, nb::handle key)
      : owner_(nb::borrow(kernel)), kernel_(*nb::inst_ptr<TypedKernel>(kernel)),
        range_(rangeOf(kernel_, key)) {}

  /// `kwargs` may be null.
  void call(const nb::tuple &args, nb::handle kwargs) const {
    const std::vector<nb::handle> values = inOrder(args, kwargs);
    if (!kernel_.prints && !run(values, false))
      return;
    nb::list list;
    for (const nb::handle value : values)
      list.append(value);
    owner_.attr("_convert_and_launch")(nb::find(*this), list);
  }

  /// Gives the index of the first value that it cannot take, and then nothing has run.
  std::optional<std::size_t> run(std::span<const nb::handle> values, bool waits) const {
    Arguments arguments(kernel_, values);
    const std::optional<std::size_t> refused = arguments.bind();
    if (!refused)
      arguments.launch(range_, waits);
    return refused;
  }

  std::vector<nb::handle> inOrder(const nb::tuple &args, nb::handle kwargs = {}) const {
    const std::vector<Parameter> &parameters = kernel_.parameters;
    if (args.size() > parameters.size())
      kernel_.failCall("expects " + std::to_string(parameters.size()) + " arguments, got " +
                       std::to_string(args.size()));
    std::vector<nb::handle> values(parameters.size());
    for (std::size_t index = 0, count = args.size(); index < count; ++index)
      values[index] = args[index];
    PyObject *key = nullptr, *value = nullptr;
    for (Py_ssize_t position = 0; kwargs && PyDict_Next(kwargs.ptr(), &position, &key, &value);) {
      const nb::handle name = key;
      // Names are interned, unless a program has computed them.
      auto parameter = std::ranges::find_if(parameters, [&](const Parameter &p) { return p.name.is(name); });
      if (parameter == parameters.end())
        parameter = std::ranges::find_if(parameters, [&](const Parameter &p) { return p.name.equal(name); });
      if (parameter == parameters.end())
        kernel_.failCall("has no parameter '" + nb::cast<std::string>(name) + "'");
      if (std::exchange(values[parameter - parameters.begin()], value))
        parameter->fail(PyExc_TypeError, "is given twice");
    }
    for (std::size_t index = 0; index < values.size(); ++index)
      if (!values[index])
        kernel_.failCall("lacks a value for '" + nb::cast<std::string>(parameters[index].name) + "'");
    return values;
  }

private:
  nb::object owner_;
  const TypedKernel &kernel_;
  Range range_;
};

/// Has nanobind turn the exception in flight into Python's.
PyObject *raiseInPython() noexcept {
  try {
    nb::cpp_function([thrown = std::current_exception()] { std::rethrow_exception(thrown); })();
  } catch (nb::python_error &error) {
    error.restore();
  }
  return nullptr;
}

// These two run for every launch, so they are slots, which spares them nanobind's dispatch.
PyObject *subscriptKernel(PyObject *kernel, PyObject *key) noexcept try {
  return nb::cast(Launch(kernel, key)).release().ptr();
} catch (...) {
  return raiseInPython();
}

PyObject *callLaunch(PyObject *launch, PyObject *args, PyObject *kwargs) noexcept try {
  nb::inst_ptr<Launch>(launch)->call(nb::borrow<nb::tuple>(args), kwargs);
  return nb::none().release().ptr();
} catch (...) {
  return raiseInPython();
}

} // namespace

void bindLaunches(nb::module_ &module) {
  static PyType_Slot launchSlots[] = {{Py_tp_call, reinterpret_cast<void *>(callLaunch)}, {}};
  static PyType_Slot kernelSlots[] = {{Py_mp_subscript, reinterpret_cast<void *>(subscriptKernel)}, {}};
  nb::class_<Launch>(module, "Launch", nb::type_slots(launchSlots))
      .def("_run", [](const Launch &launch, bool waits, const nb::args &values) {
        return launch.run(launch.inOrder(values), waits);
      });
  nb::class_<TypedKernel>(module, "Kernel", nb::type_slots(kernelSlots))
      .def(nb::init<const Owned<Program> &, nb::handle>());
}

} // namespace clptx::python
