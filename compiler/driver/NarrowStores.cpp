#include "driver/NarrowStores.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace clptx {
namespace {

/// The opcode and the operands.
std::pair<StringRef, StringRef> partsOf(StringRef statement) {
  const auto [first, rest] = getToken(statement.ltrim(" \t\n{}"));
  return first.starts_with("@") ? getToken(rest) : std::pair(first, rest);
}

/// Zero for what is not one of LLVM's registers.
unsigned bitsOfRegister(StringRef name) {
  const StringRef kind = name.take_until(isDigit);
  return kind == "%rs" ? 16 : kind == "%r" ? 32 : kind == "%rd" ? 64 : 0;
}

StringSet<> floatRegistersIn(ArrayRef<StringRef> statements) {
  StringSet<> registers;
  for (const StringRef statement : statements) {
    const auto [opcode, operands] = partsOf(statement);
    if (!opcode.contains("f16") && !opcode.contains("f32") && !opcode.contains("f64"))
      continue;
    const StringRef results = operands.split(operands.ltrim().starts_with("{") ? '}' : ',').first;
    for (const StringRef result : split(results, ','))
      registers.insert(result.trim(" \t{"));
  }
  return registers;
}

/// The register of a scalar store that drops some of its bits. Empty for any other statement.
StringRef truncatedRegister(StringRef statement) {
  const auto [opcode, operands] = partsOf(statement);
  if ((!opcode.starts_with("st.") && !opcode.starts_with("sust.")) || opcode.contains(".v2") ||
      opcode.contains(".v4") || opcode.contains(".v8"))
    return {};
  const StringRef value =
      operands.rsplit(']').second.drop_until([](char c) { return c == '%'; }).take_while([](char c) {
        return c == '%' || isAlnum(c);
      });
  for (const StringRef modifier : split(opcode, '.'))
    if (unsigned bits = 0; modifier.find_first_of("bus") == 0 && to_integer(modifier.drop_front(), bits, 10))
      return bits < bitsOfRegister(value) ? value : "";
  return {};
}

void appendFunction(std::string &out, StringRef text) {
  SmallVector<StringRef, 0> statements;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    end = std::min(text.find_first_of(";\n", start), text.size() - 1) + 1;
    statements.push_back(text.slice(start, end));
  }
  const StringSet<> floats = floatRegistersIn(statements);
  for (const StringRef statement : statements) {
    const StringRef value = truncatedRegister(statement);
    if (value.empty() || !floats.contains(value) || !statement.ends_with(";")) {
      out += statement;
      continue;
    }
    const StringRef store = statement.ltrim(" \t{}");
    out += formatv("{0}{{ .reg .b{1} %bits; mov.b{1} %bits, {2}; {3}%bits{4} }",
                   statement.drop_back(store.size()), bitsOfRegister(value), value,
                   StringRef(store.begin(), value.begin() - store.begin()),
                   StringRef(value.end(), store.end() - value.end()));
  }
}

} // namespace

std::string protectNarrowStores(StringRef ptx) {
  constexpr StringRef functionEnd = "\n\n}\n";
  std::string out;
  out.reserve(ptx.size());
  for (std::size_t start = 0, end = 0; start < ptx.size(); start = end) {
    end = std::min(ptx.find(functionEnd, start + 1), ptx.size());
    appendFunction(out, ptx.slice(start, end));
  }
  return out;
}

} // namespace clptx
