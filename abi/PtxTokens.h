// Splits PTX text into tokens, for the few places that adapt a module before it is loaded.
#pragma once

#include <string>
#include <string_view>

namespace clptx {

class PtxTokens {
public:
  explicit PtxTokens(std::string_view text) : text_(text) {}

  /// A word such as "ld.global.u32" or "%tid.x", a quoted string, or one other character. Empty at the end.
  /// It is a view into the text.
  std::string_view next();
  std::string_view peek() const { return PtxTokens(*this).next(); }

private:
  void skipBlanksAndComments();

  std::string_view text_;
};

/// Copies a text, with changes that are made from its start to its end.
class PtxEditor {
public:
  explicit PtxEditor(std::string_view text) : rest_(text) {}

  /// `part` is a view into the text, after all that were replaced before.
  void replace(std::string_view part, std::string_view replacement) {
    edited_.append(rest_.substr(0, part.data() - rest_.data())).append(replacement);
    rest_.remove_prefix(part.data() + part.size() - rest_.data());
  }
  void insertAfter(std::string_view part, std::string_view text) { replace(part.substr(part.size()), text); }
  std::string finish() { return std::move(edited_.append(rest_)); }

private:
  std::string_view rest_;
  std::string edited_;
};

/// How many threads NVIDIA's assembler can use for a module. It takes one for each entry, from CUDA 13 on.
unsigned assemblerThreadsFor(std::string_view module, unsigned driverVersion, unsigned processors);

} // namespace clptx
