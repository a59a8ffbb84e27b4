// OpenCL's scalar types on the host. One host type holds every value of each exactly.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace clptx::test {

using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

enum class Rounding { Nearest, Zero, Up, Down };

Real roundToInteger(Real value, Rounding rounding);

struct Type {
  enum class Kind { Signed, Unsigned, Float };

  const char *name;
  Kind kind;
  int bits;

  bool isFloat() const { return kind == Kind::Float; }
  bool isSigned() const { return kind == Kind::Signed; }
  bool operator==(const Type &other) const { return kind == other.kind && bits == other.bits; }
  Type asSigned() const;
  Type asUnsigned() const;

  Real lowest() const;
  Real highest() const;
  Real valueOf(std::uint64_t word) const;
  /// An integer wraps. A float must be exact.
  std::uint64_t wordOf(Real value) const;
  Real saturated(Real value) const;
  Real valueAt(const std::vector<std::byte> &bytes, std::size_t index) const;
  std::vector<std::byte> bytesOf(const std::vector<Real> &values) const;

  // Of a float type.
  int digits() const { return bits == 16 ? 11 : bits == 32 ? 24 : 53; }
  int maxExponent() const { return (1 << (bits - digits() - 1)) - 1; }
  Real smallestNormal() const { return std::ldexp(Real{1}, 1 - maxExponent()); }
  Real ulpAt(Real value) const;
  Real rounded(Real value, Rounding rounding = Rounding::Nearest) const;
};

inline constexpr Type charType{"char", Type::Kind::Signed, 8}, ucharType{"uchar", Type::Kind::Unsigned, 8},
    shortType{"short", Type::Kind::Signed, 16}, ushortType{"ushort", Type::Kind::Unsigned, 16},
    intType{"int", Type::Kind::Signed, 32}, uintType{"uint", Type::Kind::Unsigned, 32},
    longType{"long", Type::Kind::Signed, 64}, ulongType{"ulong", Type::Kind::Unsigned, 64},
    halfType{"half", Type::Kind::Float, 16}, floatType{"float", Type::Kind::Float, 32},
    doubleType{"double", Type::Kind::Float, 64};

inline constexpr Type integerTypes[] = {charType, ucharType, shortType, ushortType,
                                        intType,  uintType,  longType,  ulongType};
inline constexpr Type floatTypes[] = {floatType, doubleType, halfType};
inline constexpr Type allTypes[] = {charType, ucharType, shortType, ushortType, intType, uintType,
                                    longType, ulongType, floatType, doubleType, halfType};

/// `count` rows of one value for each type, the same on every run. They hold every pair of the first two
/// types' special values, and are otherwise random.
std::vector<std::vector<Real>> samplesOf(const std::vector<Type> &types, std::size_t count);

} // namespace clptx::test
