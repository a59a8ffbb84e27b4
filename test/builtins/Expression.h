// A call of a built-in, with the host's reference for it and the error that it is allowed.
#pragma once

#include "Numbers.h"

#include <functional>
#include <span>

namespace clptx::test {

struct Operands {
  const std::vector<Real> &values;
  /// Whether they are a lane of vectors.
  bool inVector;

  Real operator[](std::size_t index) const { return values[index]; }
};

struct Expected {
  Expected(Real exact, Real allowance = 0) : value(exact), slack(allowance) {}

  /// Before any rounding.
  Real value;
  /// An absolute error that is allowed besides the bound in ulps. With any, a zero may have either sign.
  Real slack;
};

/// For operands that the specification promises nothing about.
inline const Expected anything(0, INFINITY);
/// A slack that frees only the sign of a zero.
inline constexpr Real eitherZero = std::numeric_limits<Real>::min();

struct Expression {
  /// In terms of a, b, c and so on. $T stands for the type of a, $R for the result's, and $N for their width.
  std::string text;
  Type result;
  std::vector<Type> operands;
  std::function<Expected(Operands)> reference;
  /// Zero means correctly rounded.
  double ulps = 0;
  bool hasVectorForms = true;

  std::string spelledFor(unsigned width) const;
};

using Rows = std::vector<std::vector<Real>>;

/// Fails the test unless each result is right for its row of operands, under the compiler's options. Returns
/// the worst error in ulps.
double judge(const Expression &expression, const Rows &rows, std::span<const std::uint64_t> results,
             unsigned width, const std::vector<std::string> &options);

} // namespace clptx::test
