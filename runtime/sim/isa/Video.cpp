// The video instructions, which work on parts of 32-bit registers.
#include "sim/isa/Decoder.h"
#include "sim/isa/Lanewise.h"
#include "sim/isa/Primitives.h"

#include <algorithm>

namespace clptx::sim {
namespace {

enum Operation { Add, Subtract, AbsoluteDifference, Minimum, Maximum, Average, ShiftLeft, ShiftRight };
constexpr std::string_view operationNames[] = {"vadd", "vsub",  "vabsdiff", "vmin",
                                               "vmax", "vavrg", "vshl",     "vshr"};

/// Bits of a register.
struct Field {
  unsigned shift = 0;
  std::uint8_t bits = 32;
};

constexpr auto extract = [](const Mode &mode, Word value) { return mode.extend(value >> mode.variant); };

constexpr auto insert = [](const Mode &mode, Word value, Word into) {
  return (into & ~(mode.mask << mode.variant)) | (value & mode.mask) << mode.variant;
};

/// The sources are signed 64-bit numbers. With Mode::saturate, the result is clamped to Mode::result.
constexpr auto combine = [](const Mode &mode, Word first, Word second) {
  const auto a = static_cast<std::int64_t>(first), b = static_cast<std::int64_t>(second);
  std::int64_t value = 0;
  switch (mode.variant) {
  case Add:
    value = a + b;
    break;
  case Subtract:
    value = a - b;
    break;
  case AbsoluteDifference:
    value = std::abs(a - b);
    break;
  case Minimum:
    value = std::min(a, b);
    break;
  case Maximum:
    value = std::max(a, b);
    break;
  case Average:
    value = (a + b + (a + b >= 0)) >> 1;
    break;
  case ShiftLeft: // The hardware keeps 34 bits.
    value = static_cast<std::int64_t>(first << (second & 63) << 30) >> 30;
    break;
  default:
    value = a >> (second & 63);
  }
  return mode.saturate ? saturateTo(mode.result, value) : static_cast<Word>(value);
};

RowIndex plainSource(Decoder &decoder, std::size_t index) {
  syntax::Operand plain = decoder.operand(index);
  plain.selector = {};
  return decoder.source(plain, typeU32);
}

RowIndex plainResult(Decoder &decoder) {
  syntax::Operand plain = decoder.operand(0);
  plain.selector = {};
  return decoder.result(plain);
}

Mode modeFor(Type type, Field field) {
  Mode mode(Type{type.kind, field.bits});
  mode.variant = field.shift;
  return mode;
}

RowIndex emitCombine(Decoder &decoder, unsigned operation, RowIndex a, RowIndex b,
                     std::optional<Type> limit = {}) {
  Mode mode(limit.value_or(typeB64));
  mode.variant = operation;
  mode.saturate = limit.has_value();
  return decoder.compute(lanewise(combine), mode, {a, b});
}

Field scalarField(Decoder &decoder, std::size_t index) {
  const std::string_view selector = decoder.operand(index).selector;
  if (selector.empty())
    return {};
  const std::uint8_t bits = selector[0] == 'b' ? 8 : 16;
  const unsigned position = selector.back() - '0';
  decoder.require(selector.size() == 2 && (selector[0] == 'b' || selector[0] == 'h') &&
                  position < 32U / bits);
  return {position * bits, bits};
}

void decodeScalar(Decoder &decoder) {
  const unsigned operation = std::ranges::find(operationNames, decoder.name()) - operationNames;
  const Type resultType = decoder.takeIntegerType();
  RowIndex sources[2];
  for (unsigned i = 0; i < 2; ++i)
    sources[i] =
        decoder.compute(lanewise(extract), modeFor(decoder.takeIntegerType(), scalarField(decoder, i + 1)),
                        {plainSource(decoder, i + 1)});
  if (operation >= ShiftLeft)
    sources[1] = decoder.expectOneOf({"wrap", "clamp"})
                     ? emitCombine(decoder, Minimum, sources[1], decoder.constant(32))
                     : decoder.compute(primitive::bitwiseAnd, {}, {sources[1], decoder.constant(31)});

  const Field target = scalarField(decoder, 0);
  RowIndex value =
      emitCombine(decoder, operation, sources[0], sources[1],
                  decoder.take("sat") ? std::optional(Type{resultType.kind, target.bits}) : std::nullopt);
  const std::optional<unsigned> secondary = decoder.takeOneOf({"add", "min", "max"});
  decoder.expectOperands(secondary || target.bits < 32 ? 4 : 3);
  if (secondary) {
    const RowIndex c =
        decoder.compute(lanewise(extract), modeFor(resultType, {}), {decoder.source(3, typeU32)});
    value = emitCombine(decoder, std::array{Add, Minimum, Maximum}[*secondary], value, c);
  } else if (target.bits < 32) {
    value =
        decoder.compute(lanewise(insert), modeFor(resultType, target), {value, decoder.source(3, typeU32)});
  }
  decoder.emit(primitive::copy, {}, {plainResult(decoder), value});
}

/// The digits of a selector such as "b3210", from the lowest element up.
std::vector<unsigned> selectedElements(Decoder &decoder, std::size_t index, unsigned count,
                                       unsigned firstDefault) {
  const std::string_view selector = decoder.operand(index).selector;
  std::vector<unsigned> elements;
  for (unsigned i = 0; i < (selector.empty() ? count : selector.size() - 1); ++i)
    elements.push_back(selector.empty() ? firstDefault + i : selector[selector.size() - 1 - i] - '0');
  const unsigned limit = index == 0 ? count : 2 * count;
  decoder.require((index == 0 || elements.size() == count) &&
                  std::ranges::all_of(elements, [&](unsigned element) { return element < limit; }));
  return elements;
}

void decodePacked(Decoder &decoder) {
  const std::string_view name = decoder.name();
  const unsigned count = name.back() - '0';
  const auto bits = static_cast<std::uint8_t>(32 / count);
  const unsigned operation =
      std::ranges::find(operationNames, name.substr(0, name.size() - 1)) - operationNames;
  const Type resultType{decoder.takeIntegerType().kind, bits};
  const Type types[2] = {decoder.takeIntegerType(), decoder.takeIntegerType()};
  const std::optional<Type> limit = decoder.take("sat") ? std::optional(resultType) : std::nullopt;
  const bool accumulates = decoder.take("add");
  decoder.expectOperands(4);

  const RowIndex both =
      decoder.compute(primitive::packPair, Mode(typeU32), {plainSource(decoder, 1), plainSource(decoder, 2)});
  const std::vector<unsigned> picks[2] = {selectedElements(decoder, 1, count, 0),
                                          selectedElements(decoder, 2, count, count)};
  RowIndex total = decoder.source(3, typeU32);
  for (const unsigned element : selectedElements(decoder, 0, count, 0)) {
    RowIndex parts[2];
    for (unsigned i = 0; i < 2; ++i)
      parts[i] =
          decoder.compute(lanewise(extract), modeFor(types[i], {picks[i][element] * bits, bits}), {both});
    const RowIndex value = emitCombine(decoder, operation, parts[0], parts[1], limit);
    total = decoder.compute(accumulates ? primitive::add : lanewise(insert),
                            modeFor(resultType, {element * bits, bits}), {value, total});
  }
  decoder.emit(primitive::copy, {}, {plainResult(decoder), total});
}

constexpr Opcode opcodes[] = {
    {"vadd", decodeScalar},   {"vsub", decodeScalar},      {"vabsdiff", decodeScalar},
    {"vmin", decodeScalar},   {"vmax", decodeScalar},      {"vshl", decodeScalar},
    {"vshr", decodeScalar},   {"vadd2", decodePacked},     {"vsub2", decodePacked},
    {"vavrg2", decodePacked}, {"vabsdiff2", decodePacked}, {"vmin2", decodePacked},
    {"vmax2", decodePacked},  {"vadd4", decodePacked},     {"vsub4", decodePacked},
    {"vavrg4", decodePacked}, {"vabsdiff4", decodePacked}, {"vmin4", decodePacked},
    {"vmax4", decodePacked}};

} // namespace

std::span<const Opcode> videoOpcodes() { return opcodes; }

} // namespace clptx::sim
