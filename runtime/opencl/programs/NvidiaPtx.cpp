// That driver differs from CUDA's in four ways. It passes the range in %envreg0 to %envreg9, a local pointer
// as an address, and a constant pointer in the constant bank; and it ends the text with a metadata section.
#include "runtime/opencl/programs/NvidiaPtx.h"

#include "abi/Manifest.h"
#include "abi/PtxTokens.h"

#include <clptx/error.hpp>

#include <algorithm>
#include <charconv>
#include <set>

namespace clptx::opencl {
namespace {

using manifest::ArgKind;
using manifest::HiddenArg;

constexpr std::string_view rangeRegister = "%envreg";
/// What %envreg0 to %envreg8 hold, three dimensions of each. The offset counts from this grid's first group.
constexpr HiddenArg::Kind rangeKinds[] = {HiddenArg::Kind::GroupOffset, HiddenArg::Kind::GlobalOffset,
                                          HiddenArg::Kind::NumGroups};
constexpr unsigned rangeRegisterCount = 10;

[[noreturn]] void reject(const std::string &reason) {
  throw Error(Error::Code::InvalidProgram,
              "cannot take this PTX as a program binary: " + reason + "; build the program from its source");
}

std::uint32_t numberIn(std::string_view token) {
  std::uint32_t number = 0;
  if (const auto [end, error] = std::from_chars(token.begin(), token.end(), number);
      error != std::errc{} || end != token.end())
    reject("expected a number, found '" + std::string(token) + "'");
  return number;
}

std::string_view withoutMetadata(std::string_view ptx) {
  PtxTokens tokens(ptx);
  for (std::string_view token; !(token = tokens.next()).empty();)
    if (token == ".metadata_section")
      return ptx.substr(0, token.data() - ptx.data());
  return ptx;
}

bool hasConstantParameter(std::string_view ptx) {
  PtxTokens tokens(ptx);
  for (std::string_view token; !(token = tokens.next()).empty();)
    if (token == ".ptr" && tokens.peek() == ".const")
      return true;
  return false;
}

/// Loads the hidden arguments into the registers that stand in for %envreg0 to %envreg9.
std::string prologueOf(const std::string &entry) {
  std::string text = " .reg .b32 %clptx_range<10>; .reg .b32 %clptx_size; .reg .b64 %clptx_local;";
  for (unsigned index = 0; index < rangeRegisterCount; ++index)
    text += " ld.param.u32 %clptx_range" + std::to_string(index) + ", [" + entry + "_range_" +
            std::to_string(index) + "];";
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const std::string offset = "%clptx_range" + std::to_string(3 + dimension);
    text += std::string(" mov.u32 %clptx_size, %ntid.") + "xyz"[dimension] + "; mad.lo.s32 " + offset +
            ", %clptx_range" + std::to_string(dimension) + ", %clptx_size, " + offset + ";";
  }
  return text + " mov.u64 %clptx_local, __clptx_local;";
}

class Adopter {
public:
  explicit Adopter(std::string_view ptx)
      : tokens_(ptx), editor_(ptx), movesConstants_(hasConstantParameter(ptx)) {}

  core::CompileResult adopt() {
    readHeader();
    for (std::string_view token; !(token = tokens_.next()).empty();) {
      if (token == ".entry")
        readEntry();
      else if (token == ".func" && previous_ != ".extern" && declaresPrintf())
        editor_.replace(token, ".extern .func");
      else if (token.starts_with(rangeRegister))
        reject("a function that was not inlined asks for the work-item's ids or the range");
      else
        adaptWord(token);
      previous_ = token;
    }
    for (manifest::Kernel &kernel : manifest_.kernels)
      kernel.prints = prints_;
    return {"", manifest::serialize(manifest_), {editor_.finish()}};
  }

private:
  std::string_view take() {
    const std::string_view token = tokens_.next();
    if (token.empty())
      reject("it is cut short");
    return token;
  }

  void readHeader() {
    while (take() != ".target") {
    }
    manifest_.modules.push_back({.path = "program.ptx", .arch = std::string(take())});
    bool isOpenCl = false;
    while (tokens_.peek() == ",") {
      const std::string_view comma = take(), option = take();
      if (option == "texmode_independent") {
        editor_.replace({comma.begin(), option.end()}, "");
        isOpenCl = true;
      }
    }
    if (!isOpenCl)
      reject("it is not from NVIDIA's OpenCL driver, so its pointers cannot be told from its integers");
    const std::string_view bits = take() == ".address_size" ? take() : "32";
    if (bits != "64")
      reject("it was made for 32-bit addresses");
    editor_.insertAfter(bits, " .extern .shared .align 128 .b8 __clptx_local[];");
  }

  bool declaresPrintf() const {
    PtxTokens ahead = tokens_;
    std::string_view token = ahead.next();
    if (token == "(") {
      while (!token.empty() && token != ")")
        token = ahead.next();
      token = ahead.next();
    }
    return token == "vprintf";
  }

  // Pointers into the constant bank and constant arguments may meet anywhere, so both become global.
  void adaptWord(std::string_view word) {
    constexpr std::string_view space = ".const";
    prints_ |= word == "vprintf";
    if (const std::size_t at = word.find(space);
        movesConstants_ && at != std::string_view::npos && word[0] != '"')
      editor_.replace(word.substr(at, space.size()), ".global");
  }

  /// Reads from ".param" to just before the next comma or closing parenthesis.
  manifest::Arg readParameter(const manifest::Kernel &kernel) {
    manifest::Arg arg{.type = "bytes"};
    std::string_view token = take();
    for (; token.starts_with('.'); token = take()) {
      if (token.ends_with("ref"))
        reject("the kernel '" + kernel.name +
               "' takes an image or a sampler, which only NVIDIA's driver can bind");
      if (token == ".align")
        arg.align = numberIn(take());
      else if (token == ".ptr")
        readPointer(token, arg);
      else if (token != ".param")
        arg.size = numberIn(token.substr(std::min<std::size_t>(2, token.size()))) / 8;
    }
    arg.align = std::max(arg.align, arg.size);
    if (tokens_.peek() == "[") {
      take();
      arg.size *= numberIn(take());
      take();
    }
    if (arg.kind == ArgKind::Local)
      localParameters_.insert(token);
    return arg;
  }

  void readPointer(std::string_view first, manifest::Arg &arg) {
    const std::string_view space = take();
    if ((space != ".global" && space != ".const" && space != ".shared") || take() != ".align")
      reject("a pointer parameter does not say where it points");
    arg.kind = space == ".global" ? ArgKind::Global : space == ".const" ? ArgKind::Constant : ArgKind::Local;
    arg.type = "void";
    const std::string_view alignment = take();
    arg.pointeeAlign = numberIn(alignment);
    editor_.replace({first.begin(), alignment.end()}, "");
  }

  void readEntry() {
    manifest::Kernel &kernel = manifest_.kernels.emplace_back();
    kernel.name = take();
    kernel.uniformGroups = true;
    localParameters_.clear();
    std::string_view token = take();
    if (token != "(")
      reject("the kernel '" + kernel.name + "' has no list of parameters");
    if (tokens_.peek() == ")")
      token = take();
    for (; token != ")"; token = take())
      kernel.args.push_back(readParameter(kernel));

    manifest::Variant &variant = kernel.variants.emplace_back();
    variant.entry = kernel.name;
    std::string hidden;
    for (unsigned index = 0; index < rangeRegisterCount; ++index) {
      variant.hidden.push_back(index < 9 ? HiddenArg{rangeKinds[index / 3], 4, index % 3}
                                         : HiddenArg{HiddenArg::Kind::WorkDim, 4});
      hidden += (index == 0 && kernel.args.empty() ? "" : ", ") +
                (".param .u32 " + kernel.name + "_range_" + std::to_string(index));
    }
    editor_.replace(token, hidden + ")");

    while ((token = take()) != "{")
      if (token == ".reqntid")
        kernel.requiredWorkGroupSize = readSizes();
    editor_.insertAfter(token, prologueOf(kernel.name));
    readBody(kernel);
  }

  manifest::Size3 readSizes() {
    manifest::Size3 sizes{numberIn(take()), 1, 1};
    for (unsigned dimension = 1; dimension < 3 && tokens_.peek() == ","; ++dimension) {
      take();
      sizes[dimension] = numberIn(take());
    }
    return sizes;
  }

  void readBody(const manifest::Kernel &kernel) {
    for (unsigned depth = 1; depth != 0;) {
      const std::string_view token = take();
      depth += token == "{" ? 1 : token == "}" ? -1 : 0;
      if (token.starts_with(rangeRegister)) {
        if (numberIn(token.substr(rangeRegister.size())) >= rangeRegisterCount)
          reject("the kernel '" + kernel.name + "' reads " + std::string(token) +
                 ", whose meaning is unknown");
        editor_.replace(token.substr(0, rangeRegister.size()), "%clptx_range");
      } else if (token == "ld.param.u64" || token == "ld.param.b64") {
        rebaseIfLocalPointer();
      } else if (localParameters_.contains(token)) {
        reject("the kernel '" + kernel.name + "' reads a local pointer in an unknown way");
      } else {
        adaptWord(token);
      }
    }
  }

  // The runtime passes an offset into dynamic shared memory.
  void rebaseIfLocalPointer() {
    PtxTokens ahead = tokens_;
    const std::string target(ahead.next());
    if (ahead.next() != "," || ahead.next() != "[" || !localParameters_.contains(ahead.next()) ||
        ahead.next() != "]" || ahead.peek() != ";")
      return;
    editor_.insertAfter(ahead.next(), " add.s64 " + target + ", " + target + ", %clptx_local;");
    tokens_ = ahead;
  }

  PtxTokens tokens_;
  PtxEditor editor_;
  bool movesConstants_, prints_ = false;
  std::string_view previous_;
  std::set<std::string_view> localParameters_;
  manifest::Manifest manifest_;
};

} // namespace

core::CompileResult adoptNvidiaPtx(std::string_view ptx) { return Adopter(withoutMetadata(ptx)).adopt(); }

} // namespace clptx::opencl
