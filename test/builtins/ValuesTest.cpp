// The integer, common, relational and geometric functions and the conversions, against the host's arithmetic.
#include "Comparison.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>

namespace clptx::test {
namespace {

using Word = std::uint64_t;
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

#define FUNCTION(text, result, operands, ...)                                                                \
  Expression {                                                                                               \
    text, result, operands, [=]([[maybe_unused]] Operands x) -> Expected { return __VA_ARGS__; }             \
  }

template <class... Types> std::vector<Type> of(Types... types) { return {types...}; }

Expression scalarOnly(Expression expression) {
  expression.hasVectorForms = false;
  return expression;
}

void append(std::vector<Expression> &to, const std::vector<Expression> &more) {
  to.insert(to.end(), more.begin(), more.end());
}

Wide wide(Real value) { return static_cast<Wide>(value); }

Word highProduct(Type type, Operands x) {
  return static_cast<Word>(static_cast<UnsignedWide>(wide(x[0])) * wide(x[1]) >> type.bits);
}

Real saturatedProductSum(Type type, Operands x) {
  return std::fabs(x[0] * x[1]) > 0x1p100L ? type.saturated(x[0] * x[1])
                                           : type.saturated(Real(wide(x[0]) * wide(x[1]) + wide(x[2])));
}

/// The value whose bit i is `bit(i)`.
Real fromBits(Type type, const std::function<bool(int)> &bit) {
  Word word = 0;
  for (int i = 0; i < type.bits; ++i)
    word |= Word{bit(i)} << i;
  return type.valueOf(word);
}

bool bitOf(Real value, int index) { return wide(value) >> index & 1; }

std::vector<Expression> integerFunctions(Type t) {
  const Type u = t.asUnsigned();
  const auto one = of(t), two = of(t, t), three = of(t, t, t);
  std::vector<Expression> all = {
      FUNCTION("abs(a)", u, one, std::fabs(x[0])),
      FUNCTION("abs_diff(a, b)", u, two, std::fabs(x[0] - x[1])),
      FUNCTION("add_sat(a, b)", t, two, t.saturated(x[0] + x[1])),
      FUNCTION("sub_sat(a, b)", t, two, t.saturated(x[0] - x[1])),
      FUNCTION("hadd(a, b)", t, two, Real((wide(x[0]) + wide(x[1])) >> 1)),
      FUNCTION("rhadd(a, b)", t, two, Real((wide(x[0]) + wide(x[1]) + 1) >> 1)),
      FUNCTION("min(a, b)", t, two, std::min(x[0], x[1])),
      FUNCTION("max(a, b)", t, two, std::max(x[0], x[1])),
      FUNCTION("clamp(a, b, c)", t, three, x[1] > x[2] ? anything : std::clamp(x[0], x[1], x[2])),
      FUNCTION("clz(a)", t, one, t.bits - static_cast<int>(std::bit_width(t.wordOf(x[0])))),
      FUNCTION("ctz(a)", t, one, std::min(std::countr_zero(t.wordOf(x[0])), t.bits)),
      FUNCTION("popcount(a)", t, one, std::popcount(t.wordOf(x[0]))),
      FUNCTION("mul_hi(a, b)", t, two, t.valueOf(highProduct(t, x))),
      FUNCTION("mad_hi(a, b, c)", t, three, t.valueOf(highProduct(t, x) + t.wordOf(x[2]))),
      FUNCTION("mad_sat(a, b, c)", t, three, saturatedProductSum(t, x)),
      FUNCTION("rotate(a, b)", t, two,
               fromBits(t, [&](int i) { return bitOf(x[0], (i - wide(x[1])) & (t.bits - 1)); })),
      FUNCTION("bit_reverse(a)", t, one, fromBits(t, [&](int i) { return bitOf(x[0], t.bits - 1 - i); })),
  };
  if (t.bits < 64) {
    const Type doubled = integerTypes[std::ranges::find(integerTypes, t) - integerTypes + 2];
    all.push_back(FUNCTION("upsample(a, b)", doubled, of(t, u), std::ldexp(x[0], t.bits) + x[1]));
  }
  if (t.bits == 32) {
    const auto on24Bits = [t](Operands x, Real addend) -> Expected {
      const auto fits = [t](Real value) { return t.saturated(256 * value) == 256 * value; };
      return fits(x[0]) && fits(x[1]) ? t.valueOf(t.wordOf(x[0] * x[1] + addend)) : anything;
    };
    append(all, {FUNCTION("mul24(a, b)", t, two, on24Bits(x, 0)),
                 FUNCTION("mad24(a, b, c)", t, three, on24Bits(x, x[2]))});
  }
  return all;
}

std::vector<Expression> bitFieldFunctions(Type t) {
  // The last two operands give an offset and a count that fit.
  const std::string bits = std::to_string(t.bits + 1),
                    field = "c % " + bits + ", d % (" + bits + " - c % " + bits + ")";
  const auto offset = [t](Operands x) { return static_cast<int>(x[2]) % (t.bits + 1); };
  const auto count = [=](Operands x) { return static_cast<int>(x[3]) % (t.bits + 1 - offset(x)); };
  const auto extracted = [=](Type result, Operands x) {
    return fromBits(result, [&](int i) {
      return count(x) != 0 && (i < count(x) || result.isSigned()) &&
             bitOf(x[0], offset(x) + std::min(i, count(x) - 1));
    });
  };
  const auto operands = of(t, t, ucharType, ucharType);
  return {
      scalarOnly(FUNCTION("bitfield_insert(a, b, " + field + ")", t, operands,
                          fromBits(t,
                                   [&](int i) {
                                     return i >= offset(x) && i < offset(x) + count(x)
                                                ? bitOf(x[1], i - offset(x))
                                                : bitOf(x[0], i);
                                   }))),
      scalarOnly(FUNCTION("bitfield_extract_signed(a, " + field + ")", t.asSigned(), operands,
                          extracted(t.asSigned(), x))),
      scalarOnly(FUNCTION("bitfield_extract_unsigned(a, " + field + ")", t.asUnsigned(), operands,
                          extracted(t.asUnsigned(), x))),
      FUNCTION("bitfield_insert(a, b, 2, 3)", t, of(t, t),
               fromBits(t, [&](int i) { return i >= 2 && i < 5 ? bitOf(x[1], i - 2) : bitOf(x[0], i); })),
      FUNCTION("bitfield_extract_signed(a, 3, 1)", t.asSigned(), of(t), -bitOf(x[0], 3)),
      FUNCTION("bitfield_extract_unsigned(a, 3, 1)", t.asUnsigned(), of(t), bitOf(x[0], 3)),
  };
}

std::vector<Expression> selections(Type t) {
  const auto selected = [t](Operands x) {
    return (x.inVector ? bitOf(x[2], t.bits - 1) : x[2] != 0) ? x[1] : x[0];
  };
  const auto merged = [t](Operands x) {
    const Word mask = t.wordOf(x[2]);
    const bool losesPayload = std::ranges::any_of(x.values, [](Real value) { return std::isnan(value); });
    return losesPayload ? anything : t.valueOf((t.wordOf(x[0]) & ~mask) | (t.wordOf(x[1]) & mask));
  };
  return {{"select(a, b, c)", t, of(t, t, t.asSigned()), selected},
          {"select(a, b, c)", t, of(t, t, t.asUnsigned()), selected},
          {"bitselect(a, b, c)", t, of(t, t, t), merged}};
}

std::vector<Expression> relations(Type t) {
#define RELATION(call, ...)                                                                                  \
  FUNCTION("convert_int$N(" call ")", intType, of(t, t), (__VA_ARGS__) ? (x.inVector ? -1 : 1) : 0)
  return {
      RELATION("isequal(a, b)", x[0] == x[1]),
      RELATION("isnotequal(a, b)", x[0] != x[1]),
      RELATION("isgreater(a, b)", x[0] > x[1]),
      RELATION("isgreaterequal(a, b)", x[0] >= x[1]),
      RELATION("isless(a, b)", x[0] < x[1]),
      RELATION("islessequal(a, b)", x[0] <= x[1]),
      RELATION("islessgreater(a, b)", std::islessgreater(x[0], x[1])),
      RELATION("isordered(a, b)", !std::isunordered(x[0], x[1])),
      RELATION("isunordered(a, b)", std::isunordered(x[0], x[1])),
      RELATION("isfinite(a)", std::isfinite(x[0])),
      RELATION("isinf(a)", std::isinf(x[0])),
      RELATION("isnan(a)", std::isnan(x[0])),
      RELATION("isnormal(a)", std::isfinite(x[0]) && std::fabs(x[0]) >= t.smallestNormal()),
      RELATION("signbit(a)", std::signbit(x[0])),
  };
}

/// Where no step of a plain formula overflows or underflows.
bool areModerate(Type t, Operands x) {
  const Real limit = std::sqrt(t.highest()) / 4;
  return std::ranges::all_of(x.values, [&](Real value) {
    return value == 0 || (std::fabs(value) < limit && std::fabs(value) > 1 / limit);
  });
}

Real largestOf(Operands x) {
  Real largest = 0;
  for (const Real value : x.values)
    largest = std::fmax(largest, std::fabs(value));
  return largest;
}

std::vector<Expression> commonFunctions(Type t) {
  const Real epsilon = t.ulpAt(1);
  const auto smooth = [](Real step) { return step * step * (3 - 2 * step); };
  const auto three = of(t, t, t);
  return {
      FUNCTION("min(a, b)", t, of(t, t),
               std::isunordered(x[0], x[1]) ? anything : Expected(std::min(x[0], x[1]), eitherZero)),
      FUNCTION("max(a, b)", t, of(t, t),
               std::isunordered(x[0], x[1]) ? anything : Expected(std::max(x[0], x[1]), eitherZero)),
      FUNCTION("clamp(a, b, c)", t, three,
               x[1] > x[2] ? anything : Expected(std::fmin(std::fmax(x[0], x[1]), x[2]), eitherZero)),
      FUNCTION("step(a, b)", t, of(t, t), x[1] < x[0] ? 0 : 1),
      FUNCTION("sign(a)", t, of(t),
               std::isnan(x[0]) ? 0
               : x[0] == 0      ? x[0]
                                : std::copysign(1.0L, x[0])),
      FUNCTION("mix(a, b, c)", t, three,
               areModerate(t, x) && x[2] >= 0 && x[2] <= 1
                   ? Expected(x[0] + (x[1] - x[0]) * x[2], 2 * epsilon * largestOf(x))
                   : anything),
      FUNCTION("smoothstep(a, b, c)", t, three,
               areModerate(t, x) && x[0] < x[1]
                   ? Expected(smooth(std::clamp<Real>((x[2] - x[0]) / (x[1] - x[0]), 0, 1)), 8 * epsilon)
                   : anything),
  };
}

/// Such as (float2)(c, d).
std::string vectorOf(Type t, int width, int first) {
  std::string text = std::string("(") + t.name + (width > 1 ? std::to_string(width) : "") + ")(";
  for (int lane = 0; lane < width; ++lane)
    text += std::string(lane ? ", " : "") + char('a' + first + lane);
  return text + ")";
}

Real sumOver(int width, const std::function<Real(int)> &term) {
  Real sum = 0;
  for (int lane = 0; lane < width; ++lane)
    sum += term(lane);
  return sum;
}

Expected normalizedLane(Operands x, int lane) {
  const int width = static_cast<int>(x.values.size());
  const bool hasInfinity = std::isinf(largestOf(x));
  const auto at = [&](int i) {
    return !hasInfinity ? x[i] : std::isinf(x[i]) ? std::copysign(1.0L, x[i]) : 0 * x[i];
  };
  const Real length = std::sqrt(sumOver(width, [&](int i) { return at(i) * at(i); }));
  return length == 0 ? x[lane] : at(lane) / length;
}

std::vector<Expression> geometricFunctions(Type t, int width) {
  const std::string p = vectorOf(t, width, 0), pq = p + ", " + vectorOf(t, width, width);
  const std::string lastLane = width > 1 ? ".s" + std::to_string(width - 1) : "";
  const std::vector<Type> one(width, t), two(2 * width, t);
  const auto length = [=](Operands x) {
    return std::sqrt(sumOver(width, [&](int i) { return x[i] * x[i]; }));
  };
  const auto distance = [=](Operands x) {
    return std::sqrt(sumOver(width, [&](int i) { return (x[i] - x[width + i]) * (x[i] - x[width + i]); }));
  };
  const auto product = [=](Operands x, Real value, int factor) {
    return areModerate(t, x) ? Expected(value, largestOf(x) * largestOf(x) * factor * t.ulpAt(1) + t.ulpAt(0))
                             : anything;
  };
  std::vector<Expression> all = {
      FUNCTION("dot(" + pq + ")", t, two,
               product(x, sumOver(width, [&](int i) { return x[i] * x[width + i]; }), 2 * width - 1)),
      {"length(" + p + ")", t, one, length, 2.75 + width / 2.0},
      {"distance(" + pq + ")", t, two, distance, 2.5 + 2 * width},
      {"normalize(" + p + ")" + lastLane, t, one, [=](Operands x) { return normalizedLane(x, width - 1); },
       2.0 + width},
  };
  for (int lane = 0; lane < 3 && width >= 3; ++lane) {
    const int i = (lane + 1) % 3, j = (lane + 2) % 3;
    all.push_back(FUNCTION("cross(" + pq + ").s" + std::to_string(lane), t, two,
                           product(x, x[i] * x[width + j] - x[j] * x[width + i], 3)));
  }
  for (std::size_t i = 1; i <= 3 && t == floatType; ++i)
    all.push_back(
        {"fast_" + all[i].text, t, all[i].operands,
         [=, exact = all[i].reference](Operands x) { return areModerate(t, x) ? exact(x) : anything; },
         8192});
  for (Expression &expression : all)
    expression.hasVectorForms = false;
  return all;
}

std::vector<Expression> conversionsFrom(Type from) {
  const std::pair<std::string, Rounding> modes[] = {{"_rte", Rounding::Nearest},
                                                    {"_rtz", Rounding::Zero},
                                                    {"_rtp", Rounding::Up},
                                                    {"_rtn", Rounding::Down},
                                                    {"", {}}};
  std::vector<Expression> all;
  for (const Type to : allTypes)
    for (const auto &[suffix, named] : modes) {
      const Rounding mode = !suffix.empty() ? named : to.isFloat() ? Rounding::Nearest : Rounding::Zero;
      const auto whole = [mode](Operands x) { return roundToInteger(x[0], mode); };
      if (to.isFloat()) {
        all.push_back(FUNCTION("convert_$R" + suffix + "(a)", to, of(from), to.rounded(x[0], mode)));
        continue;
      }
      all.push_back(FUNCTION("convert_$R_sat" + suffix + "(a)", to, of(from),
                             std::isnan(x[0]) ? 0 : to.saturated(whole(x))));
      all.push_back(FUNCTION(
          "convert_$R" + suffix + "(a)", to, of(from),
          from.isFloat() && to.saturated(whole(x)) != whole(x) ? anything : to.valueOf(to.wordOf(whole(x)))));
    }
  if (from == floatType || from == doubleType)
    for (const auto &[suffix, named] : modes) {
      const Rounding mode = named;
      all.push_back(
          FUNCTION("({ $R stored; vstore_half$N" + suffix + "(a, 0, (private half *)&stored); stored; })",
                   halfType, of(from), halfType.rounded(x[0], mode)));
      all.push_back(scalarOnly(FUNCTION("({ half2 stored; vstorea_half2" + suffix + "((" + from.name +
                                            "2)a, 0, (private half *)&stored); stored.y; })",
                                        halfType, of(from), halfType.rounded(x[0], mode))));
    }
  if (from == halfType)
    all.push_back(FUNCTION("vload_half$N(0, (private half *)&a)", floatType, of(from), x[0]));
  return all;
}

class Values : public testing::TestWithParam<Type> {};

TEST_P(Values, OfFunctions) {
  const Type type = GetParam();
  std::vector<Expression> all = selections(type);
  append(all, type.isFloat() ? commonFunctions(type) : integerFunctions(type));
  append(all, type.isFloat() ? relations(type) : bitFieldFunctions(type));
  for (int width = 1; width <= 4 && type.isFloat(); ++width)
    append(all, geometricFunctions(type, width));
  compareWithHost(all);
}

TEST_P(Values, OfConversions) { compareWithHost(conversionsFrom(GetParam())); }

INSTANTIATE_TEST_SUITE_P(Builtins, Values, testing::ValuesIn(allTypes),
                         [](const auto &info) { return info.param.name; });

std::vector<Expression> integerDotProducts() {
  std::vector<Expression> all;
  for (const Type left : {charType, ucharType})
    for (const Type right : {charType, ucharType}) {
      const Type sum = left.isSigned() || right.isSigned() ? intType : uintType;
      const auto dot = [=](Operands x) {
        return sumOver(
            4, [&](int i) { return left.valueOf(Word(x[0]) >> 8 * i) * right.valueOf(Word(x[1]) >> 8 * i); });
      };
      const std::string vectors = std::string("(as_") + left.name + "4(a), as_" + right.name + "4(b)",
                        packed = std::string("_4x8packed_") + "us"[left.isSigned()] + "us"[right.isSigned()] +
                                 "_$R(a, b";
      for (const std::string &form : {vectors, packed})
        append(all, {scalarOnly({"dot" + form + ")", sum, of(uintType, uintType), dot}),
                     scalarOnly(FUNCTION("dot_acc_sat" + form + ", c)", sum, of(uintType, uintType, sum),
                                         sum.saturated(dot(x) + x[2])))});
    }
  return all;
}

TEST(IntegerDotProducts, AreRightWithAndWithoutTheInstruction) {
  compareWithHost(integerDotProducts());
  compareWithHost(integerDotProducts(), {"--arch=sm_60"});
}

} // namespace
} // namespace clptx::test
