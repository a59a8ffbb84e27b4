// The maths functions against MPFR, within the bounds of the OpenCL C specification's full profile.
#include "Comparison.h"
#include "FloatSweep.h"

#include <gtest/gtest.h>
#include <mpfr.h>

#include <algorithm>
#include <array>
#include <climits>
#include <numbers>

namespace clptx::test {
namespace {

using Reference = std::function<Expected(Operands)>;
using Unary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
using Binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
using WithInteger = int (*)(mpfr_ptr, mpfr_srcptr, long, mpfr_rnd_t);

constexpr mpfr_rnd_t towardZero = MPFR_RNDZ;

/// Rounds to odd in 64 bits, after which rounding to any narrower type is still correct.
template <class Compute> Real precisely(Operands operands, Compute compute) {
  MPFR_DECL_INIT(result, 64);
  MPFR_DECL_INIT(a, 64);
  MPFR_DECL_INIT(b, 64);
  MPFR_DECL_INIT(c, 64);
  const mpfr_ptr inputs[] = {a, b, c};
  for (std::size_t i = 0; i < operands.values.size(); ++i)
    mpfr_set_ld(inputs[i], operands[i], towardZero);
  const bool isInexact = compute(result, a, b, c) != 0;
  if (isInexact && mpfr_min_prec(result) < 64)
    (mpfr_signbit(result) ? mpfr_nextbelow : mpfr_nextabove)(result);
  const Real value = mpfr_get_ld(result, towardZero);
  return isInexact && value == 0 ? std::copysign(std::numeric_limits<Real>::min(), value) : value;
}

Reference of(Unary f) {
  return [f](Operands x) {
    return precisely(x, [f](auto r, auto a, auto, auto) { return f(r, a, towardZero); });
  };
}
Reference of(Binary f) {
  return [f](Operands x) {
    return precisely(x, [f](auto r, auto a, auto b, auto) { return f(r, a, b, towardZero); });
  };
}
Reference of(WithInteger f) {
  return [f](Operands x) {
    return precisely(
        x, [&](auto r, auto a, auto, auto) { return f(r, a, static_cast<long>(x[1]), towardZero); });
  };
}

Expected fusedProductSum(Operands x) {
  return precisely(x, [](auto r, auto a, auto b, auto c) { return mpfr_fma(r, a, b, c, towardZero); });
}

int reciprocal(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return mpfr_ui_div(result, 1, x, rounding);
}

Expected reciprocalRoot(Operands x) { return x[0] == 0 ? 1 / x[0] : of(mpfr_rec_sqrt)(x); }

// MPFR follows IEEE 754, where powr(1, NaN) is 1.
Expected powerOfPositive(Operands x) { return std::isnan(x[1]) ? x[1] : of(mpfr_powr)(x); }

std::vector<Type> operandsOf(const std::string &text, Type type) {
  const auto uses = [&](const char *name) { return text.find(name) != std::string::npos; };
  if (uses("pown") || uses("rootn") || uses("ldexp"))
    return {type, intType};
  return std::vector(uses(", c)") ? 3 : uses(" b") ? 2 : 1, type);
}

struct BoundedFunction {
  const char *name;
  const char *text;
  Reference reference;
  /// For float, double and half. Zero means correctly rounded.
  std::array<double, 3> ulps;
};

#define UNARY(name, ...)                                                                                     \
  {                                                                                                          \
    #name, #name "(a)", of(mpfr_##name), { __VA_ARGS__ }                                                     \
  }
const BoundedFunction boundedFunctions[] = {
    {"divide", "a / b", of(mpfr_div), {2.5, 0, 0}},
    {"reciprocal", "($T)1 / a", of(reciprocal), {2.5, 0, 0}},
    UNARY(acos, 4, 4, 2),
    UNARY(acosh, 4, 4, 2),
    UNARY(acospi, 5, 5, 2),
    UNARY(asin, 4, 4, 2),
    UNARY(asinh, 4, 4, 2),
    UNARY(asinpi, 5, 5, 2),
    UNARY(atan, 5, 5, 2),
    {"atan2", "atan2(a, b)", of(mpfr_atan2), {6, 6, 2}},
    {"atan2pi", "atan2pi(a, b)", of(mpfr_atan2pi), {6, 6, 2}},
    UNARY(atanh, 5, 5, 2),
    UNARY(atanpi, 5, 5, 2),
    UNARY(cbrt, 2, 2, 2),
    UNARY(cos, 4, 4, 2),
    UNARY(cosh, 4, 4, 2),
    UNARY(cospi, 4, 4, 2),
    {"degrees", "degrees(a)", [](Operands x) { return x[0] * 180 / std::numbers::pi_v<Real>; }, {2, 2, 2}},
    UNARY(erf, 16, 16, 4),
    UNARY(erfc, 16, 16, 4),
    UNARY(exp, 3, 3, 2),
    UNARY(exp10, 3, 3, 2),
    UNARY(exp2, 3, 3, 2),
    UNARY(expm1, 3, 3, 2),
    {"hypot", "hypot(a, b)", of(mpfr_hypot), {4, 4, 2}},
    UNARY(log, 3, 3, 2),
    UNARY(log10, 3, 3, 2),
    UNARY(log1p, 2, 2, 2),
    UNARY(log2, 3, 3, 2),
    {"pow", "pow(a, b)", of(mpfr_pow), {16, 16, 4}},
    {"pown", "pown(a, b)", of(mpfr_pow_si), {16, 16, 4}},
    {"powr", "powr(a, b)", powerOfPositive, {16, 16, 4}},
    {"radians", "radians(a)", [](Operands x) { return x[0] * std::numbers::pi_v<Real> / 180; }, {2, 2, 2}},
    {"rootn", "rootn(a, b)", of(mpfr_rootn_si), {16, 16, 4}},
    {"rsqrt", "rsqrt(a)", reciprocalRoot, {2, 2, 1}},
    UNARY(sin, 4, 4, 2),
    {"sincos_sine", "({ $T cosine; sincos(a, &cosine); })", of(mpfr_sin), {4, 4, 2}},
    {"sincos_cosine", "({ $T cosine; sincos(a, &cosine); cosine; })", of(mpfr_cos), {4, 4, 2}},
    UNARY(sinh, 4, 4, 2),
    UNARY(sinpi, 4, 4, 2),
    UNARY(sqrt, 3, 0, 0),
    UNARY(tan, 5, 5, 2),
    UNARY(tanh, 5, 5, 2),
    UNARY(tanpi, 6, 6, 2),
    {"tgamma", "tgamma(a)", of(mpfr_gamma), {16, 16, 4}},
};

class Accuracy : public testing::TestWithParam<std::size_t> {};

TEST_P(Accuracy, IsWithinTheBounds) {
  const BoundedFunction &function = boundedFunctions[GetParam()];
  std::vector<Expression> expressions;
  expressions.reserve(3);
  for (std::size_t i = 0; i < 3; ++i)
    expressions.push_back({function.text, floatTypes[i], operandsOf(function.text, floatTypes[i]),
                           function.reference, function.ulps[i]});
  std::vector<double> worst = compareWithHost(expressions);
  if (expressions[0].operands.size() == 1)
    worst[0] = std::max(worst[0], sweepFloats(expressions[0]));
  if (!isThoroughRun())
    return;
  // A row of the table in docs/builtins.md.
  std::printf("| `%s` |", function.name);
  for (std::size_t i = 0; i < 3; ++i)
    if (function.ulps[i] == 0)
      std::printf(" exact |");
    else
      std::printf(" %.2f (%g) |", worst[i], function.ulps[i]);
  std::printf("\n");
}

INSTANTIATE_TEST_SUITE_P(Math, Accuracy, testing::Range(std::size_t{0}, std::size(boundedFunctions)),
                         [](const auto &info) { return boundedFunctions[info.param].name; });

Expected lowQuotientBits(Operands x) {
  long quotient = 0;
  const Real rest =
      precisely(x, [&](auto r, auto a, auto b, auto) { return mpfr_remquo(r, &quotient, a, b, towardZero); });
  return std::isnan(rest) ? 0 : Real(quotient % 128);
}

Real byMagnitude(Operands x, bool larger) {
  if (std::isnan(x[0]) || std::isnan(x[1]) || std::fabs(x[0]) == std::fabs(x[1]))
    return larger ? std::fmax(x[0], x[1]) : std::fmin(x[0], x[1]);
  return (std::fabs(x[0]) > std::fabs(x[1])) == larger ? x[0] : x[1];
}

Real nextAfter(Type type, Real from, Real to) {
  if (std::isnan(from) || std::isnan(to) || from == to)
    return from == to ? to : NAN;
  if (std::isinf(from))
    return type.saturated(from);
  return type.rounded(std::nextafter(from, to), to > from ? Rounding::Up : Rounding::Down);
}

Real fractionOf(Type type, Real x) {
  if (x == 0 || !std::isfinite(x))
    return std::isinf(x) ? std::copysign(0.0L, x) : x;
  return std::fmin(x - std::floor(x), 1 - type.ulpAt(0.5));
}

/// The specification sets no bound on lgamma. This one is loose near its zeros.
Expected logGamma(Type type, Operands x) {
  int sign = 0;
  return {precisely(x, [&](auto r, auto a, auto, auto) { return mpfr_lgamma(r, &sign, a, towardZero); }),
          x[0] < 0 ? 16 * type.ulpAt(1) : 0};
}

Expected gammaSign(Operands x) {
  if (!std::isfinite(x[0]))
    return anything;
  return x[0] > 0 ? 1 : x[0] == std::floor(x[0]) ? 0 : std::fmod(std::floor(x[0]), 2) == 0 ? 1 : -1;
}

#define EXACT(text, ...)                                                                                     \
  {text, type, operandsOf(text, type), [=](Operands x) -> Expected { return __VA_ARGS__; }}
#define EXACT_INT(text, ...)                                                                                 \
  {text, intType, operandsOf(text, type), [=](Operands x) -> Expected { return __VA_ARGS__; }}

std::vector<Expression> exactFunctions(Type type) {
  const auto exponentOf = [](Real x) { return std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0; };
  return {
      EXACT("a + b", of(mpfr_add)(x)),
      EXACT("a - b", of(mpfr_sub)(x)),
      EXACT("a * b", of(mpfr_mul)(x)),
      EXACT("fma(a, b, c)", fusedProductSum(x)),
      EXACT("mad(a, b, c)", fusedProductSum(x)),
      EXACT("fabs(a)", std::fabs(x[0])),
      EXACT("ceil(a)", std::ceil(x[0])),
      EXACT("floor(a)", std::floor(x[0])),
      EXACT("trunc(a)", std::trunc(x[0])),
      EXACT("rint(a)", std::rint(x[0])),
      EXACT("round(a)", std::round(x[0])),
      EXACT("copysign(a, b)", std::copysign(x[0], x[1])),
      EXACT("fmin(a, b)", {std::fmin(x[0], x[1]), eitherZero}),
      EXACT("fmax(a, b)", {std::fmax(x[0], x[1]), eitherZero}),
      EXACT("minmag(a, b)", {byMagnitude(x, false), eitherZero}),
      EXACT("maxmag(a, b)", {byMagnitude(x, true), eitherZero}),
      EXACT("fdim(a, b)", of(mpfr_dim)(x)),
      EXACT("fmod(a, b)", of(mpfr_fmod)(x)),
      EXACT("remainder(a, b)", of(mpfr_remainder)(x)),
      EXACT("({ int$N low; remquo(a, b, &low); })", of(mpfr_remainder)(x)),
      EXACT_INT("({ int$N low; remquo(a, b, &low); low; })", lowQuotientBits(x)),
      EXACT("nextafter(a, b)", nextAfter(type, x[0], x[1])),
      EXACT("ldexp(a, b)", std::ldexp(x[0], static_cast<int>(std::clamp<Real>(x[1], -9999, 9999)))),
      EXACT("logb(a)", std::logb(x[0])),
      EXACT_INT("ilogb(a)", x[0] == 0             ? INT_MIN
                            : std::isfinite(x[0]) ? std::ilogb(x[0])
                                                  : INT_MAX),
      EXACT("({ int$N exponent; frexp(a, &exponent); })", std::ldexp(x[0], -exponentOf(x[0]))),
      EXACT_INT("({ int$N exponent; frexp(a, &exponent); exponent; })", exponentOf(x[0])),
      EXACT("({ $T whole; modf(a, &whole); })",
            std::copysign(std::isinf(x[0]) ? 0 : x[0] - std::trunc(x[0]), x[0])),
      EXACT("({ $T whole; modf(a, &whole); whole; })", std::trunc(x[0])),
      EXACT("({ $T whole; fract(a, &whole); })", fractionOf(type, x[0])),
      EXACT("({ $T whole; fract(a, &whole); whole; })", std::floor(x[0])),
      EXACT_INT("({ int$N sign; lgamma_r(a, &sign); sign; })", gammaSign(x)),
      {"lgamma(a)", type, {type}, [=](Operands x) { return logGamma(type, x); }, 16},
      {"({ int$N sign; lgamma_r(a, &sign); })",
       type,
       {type},
       [=](Operands x) { return logGamma(type, x); },
       16},
      {"nan(a)", type, {type.asUnsigned()}, [](Operands) { return Real{NAN}; }},
  };
}

TEST(ExactMath, OfFloat) { compareWithHost(exactFunctions(floatType)); }
TEST(ExactMath, OfDouble) { compareWithHost(exactFunctions(doubleType)); }
TEST(ExactMath, OfHalf) { compareWithHost(exactFunctions(halfType)); }

Expression ofFloats(const std::string &text, Reference reference, double ulps) {
  return {text, floatType, operandsOf(text, floatType), std::move(reference), ulps};
}

/// Holds only where every operand's magnitude is in the range and the result is a normal number.
Reference within(Real least, Real most, const Reference &reference,
                 const std::function<Real(Real)> &slack = {}) {
  return [=](Operands x) -> Expected {
    if (!std::ranges::all_of(x.values, [&](Real a) { return std::fabs(a) >= least && std::fabs(a) <= most; }))
      return anything;
    const Real value = reference(x).value;
    if (!std::isnormal(static_cast<float>(value)))
      return anything;
    return {value, slack ? slack(x[0]) : eitherZero};
  };
}

/// The functions that have a native_ form, with the bounds that relaxed maths must keep.
std::vector<Expression> approximations(const std::string &prefix) {
  const auto absolute = [](Real) { return 0x1p-11L; };
  const auto nearOne = [](Real a) { return a >= 0.5 && a <= 2 ? 0x1p-21L : 0; };
  const auto growing = [](Real base) {
    return [=](Real a) { return std::floor(std::fabs(2 * a)) * floatType.ulpAt(std::pow(base, a)); };
  };
  constexpr Real pi = std::numbers::pi_v<Real>, least = 0x1p-126L, most = 0x1p126L;
  return {
      ofFloats(prefix + "sin(a)", within(0, pi, of(mpfr_sin), absolute), 0.5),
      ofFloats(prefix + "cos(a)", within(0, pi, of(mpfr_cos), absolute), 0.5),
      ofFloats(prefix + "tan(a)", within(0, 1.5, of(mpfr_tan), absolute), 0.5),
      ofFloats(prefix + "exp(a)", within(0, most, of(mpfr_exp), growing(std::numbers::e)), 3),
      ofFloats(prefix + "exp2(a)", within(0, most, of(mpfr_exp2), growing(2)), 3),
      ofFloats(prefix + "exp10(a)", within(0, most, of(mpfr_exp10)), 8192),
      ofFloats(prefix + "log(a)", within(least, most, of(mpfr_log), nearOne), prefix.empty() ? 3 : 3.5),
      ofFloats(prefix + "log2(a)", within(least, most, of(mpfr_log2), nearOne), 3),
      ofFloats(prefix + "log10(a)", within(least, most, of(mpfr_log10), nearOne), 4),
      ofFloats(prefix + "powr(a, b)", within(0x1p-20L, 100, powerOfPositive), 8192),
      ofFloats(prefix + "sqrt(a)", within(least, most, of(mpfr_sqrt)), 3),
      ofFloats(prefix + "rsqrt(a)", within(least, most, reciprocalRoot), 2),
      ofFloats(prefix.empty() ? "a / b" : prefix + "divide(a, b)", within(0x1p-62L, 0x1p62L, of(mpfr_div)),
               2.5),
      ofFloats(prefix.empty() ? "1 / a" : prefix + "recip(a)", within(least, most, of(reciprocal)), 2.5),
  };
}

TEST(ReducedMath, NativeFunctionsAreAboutAsGoodAsRelaxedOnes) { compareWithHost(approximations("native_")); }

TEST(ReducedMath, HalfPrefixedFunctionsAreWithin8192Ulps) {
  const std::pair<const char *, Reference> functions[] = {
      {"half_sin(a)", of(mpfr_sin)},       {"half_cos(a)", of(mpfr_cos)},
      {"half_tan(a)", of(mpfr_tan)},       {"half_exp(a)", of(mpfr_exp)},
      {"half_exp2(a)", of(mpfr_exp2)},     {"half_exp10(a)", of(mpfr_exp10)},
      {"half_log(a)", of(mpfr_log)},       {"half_log2(a)", of(mpfr_log2)},
      {"half_log10(a)", of(mpfr_log10)},   {"half_sqrt(a)", of(mpfr_sqrt)},
      {"half_rsqrt(a)", reciprocalRoot},   {"half_recip(a)", of(reciprocal)},
      {"half_divide(a, b)", of(mpfr_div)}, {"half_powr(a, b)", powerOfPositive}};
  std::vector<Expression> expressions;
  for (const auto &[text, reference] : functions)
    expressions.push_back(ofFloats(text, reference, 8192));
  compareWithHost(expressions);
}

/// Every scalar float function, with its reference passed through `adapt`.
std::vector<Expression> floatFunctions(const std::function<Reference(const Reference &)> &adapt) {
  std::vector<Expression> expressions = exactFunctions(floatType);
  std::erase_if(expressions, [](const Expression &expression) { return expression.text == "nan(a)"; });
  for (const BoundedFunction &function : boundedFunctions)
    expressions.push_back(ofFloats(function.text, function.reference, function.ulps[0]));
  for (Expression &expression : expressions) {
    expression.reference = adapt(expression.reference);
    expression.hasVectorForms = false;
  }
  return expressions;
}

Reference unchanged(const Reference &reference) { return reference; }

Reference whereFinite(const Reference &reference) {
  return [=](Operands x) -> Expected {
    const auto isFinite = [](Real value) { return std::fabs(value) <= floatType.highest(); };
    const Expected expected = reference(x);
    if (!std::ranges::all_of(x.values, isFinite) || !isFinite(expected.value))
      return anything;
    return {expected.value, std::max(expected.slack, eitherZero)};
  };
}

TEST(MathOptions, UnoptimisedCodeKeepsTheBounds) { compareWithHost(floatFunctions(unchanged), {"-O0"}); }

TEST(MathOptions, FlushingSubnormalsKeepsTheBounds) {
  compareWithHost(floatFunctions(unchanged), {"-cl-denorms-are-zero"});
}

TEST(MathOptions, FiniteMathKeepsTheBoundsForFiniteValues) {
  compareWithHost(floatFunctions(whereFinite),
                  {"-cl-finite-math-only", "-cl-no-signed-zeros", "-cl-mad-enable"});
}

TEST(MathOptions, DivisionAndRootCanBeCorrectlyRounded) {
  compareWithHost({ofFloats("a / b", of(mpfr_div), 0), ofFloats("1 / a", of(reciprocal), 0),
                   ofFloats("sqrt(a)", of(mpfr_sqrt), 0)},
                  {"-cl-fp32-correctly-rounded-divide-sqrt"});
}

TEST(MathOptions, RelaxedMathKeepsItsOwnBounds) {
  std::vector<Expression> expressions = approximations("");
  expressions.push_back(ofFloats("pow(a, b)", within(0x1p-20L, 100, of(mpfr_pow)), 8192));
  for (Expression &other : floatFunctions(whereFinite))
    if (other.text.find("sincos") == std::string::npos && other.text != "($T)1 / a" &&
        std::ranges::count(expressions, other.text, &Expression::text) == 0)
      expressions.push_back(std::move(other));
  compareWithHost(expressions, {"-cl-fast-relaxed-math"});
  for (const Expression &expression : approximations(""))
    if (expression.operands.size() == 1)
      sweepFloats(expression, {"-cl-fast-relaxed-math"});
}

} // namespace
} // namespace clptx::test
