// Evaluates expressions on the device, and compares them with references on the host.
#pragma once

#include "Numbers.h"

#include <functional>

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
};

/// The expressions are tried on scalars, and each on one vector width in turn. With CLPTX_TEST_SAMPLES set,
/// they are tried on that many scalars and on every width. Returns each one's worst error in ulps.
std::vector<double> compareWithHost(const std::vector<Expression> &expressions,
                                    const std::vector<std::string> &options = {});

bool isThoroughRun();

} // namespace clptx::test
