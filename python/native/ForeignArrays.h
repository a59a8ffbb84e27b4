// Other libraries' arrays on a GPU, seen through DLPack.
#pragma once

#include "Context.h"

#include <nanobind/ndarray.h>

#include <optional>

namespace clptx::python {

struct ArrayView {
  nb::dlpack::dltensor tensor;
  bool isReadOnly = false;
  /// Keeps `tensor` valid, if the array itself does not.
  nb::object capsule;

  bool isContiguous() const;
  std::size_t sizeInBytes() const;
};

struct CurrentStream {
  std::uintptr_t handle = defaultStreamHandle;
  nb::object owner;
};

/// How to reach the arrays of one type. clptx._libraries knows each library's ways.
class Library {
public:
  /// Null if arrays of this type are never on a GPU.
  static const Library *of(nb::handle array);

  bool isSameAs(const Library &other) const { return name_.is(other.name_); }
  /// Empty if the array is not on a GPU, or its library has no current stream.
  std::optional<CurrentStream> currentStream(nb::handle array, int gpuIndex) const;
  /// Empty if the array is not on a GPU. The library has `readyOn` wait for the array's pending work.
  std::optional<ArrayView> view(nb::handle array, std::optional<std::uintptr_t> readyOn) const;
  /// The same without waiting, for a caller to whom one long axis is as good as the array's own.
  std::optional<ArrayView> flatView(nb::handle array) const;

private:
  struct Exchange;
  struct Remembered {
    nb::object weakReference;
    nb::dlpack::dltensor tensor;
    std::int64_t size = 0;
  };

  Library(nb::handle type, nb::handle description);
  nb::dlpack::dltensor tensorByExchange(nb::handle array) const;

  const Exchange *exchange_ = nullptr;
  nb::object name_, currentStream_, streamOfGpu_, export_;
  nb::object handleName_ = nb::steal(PyUnicode_InternFromString("ptr"));
  bool isImmutable_ = false, hasFixedMemory_ = false;
  /// An export costs a tenth of a launch, so where it cannot change it is kept, by the array's address.
  mutable std::array<Remembered, 61> remembered_;
};

/// As NumPy names it.
std::string nameOf(nb::dlpack::dtype type);

} // namespace clptx::python
