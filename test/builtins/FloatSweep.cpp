#include "FloatSweep.h"

#include "Comparison.h"
#include "support/TestSupport.h"

namespace clptx::test {
namespace {

constexpr const char *sweepKernel = R"(
double errorAt(float a) {
  const double result = narrow(a), expected = wide(a);
  if (isnan(result) || isnan(expected))
    return isnan(result) && isnan(expected) ? 0 : INFINITY;
  if (expected == 0 || isinf(expected))
    return as_long(result) == as_long(expected) ? 0 : INFINITY;
  const double distance = fabs(clamp(result, -0x1p128, 0x1p128) - clamp(expected, -0x1p128, 0x1p128));
  return ldexp(distance, 23 - clamp(ilogb(expected), -126, 127));
}

kernel void sweep(uint runLength, uint step, global uint *operands, global ulong *results) {
  const uint run = get_global_id(0);
  double worst = -1;
  uint hardest = 0;
  for (uint i = 0; i < runLength; ++i) {
    const uint bits = (run * runLength + i) * step;
    const double error = errorAt(as_float(bits));
    hardest = error > worst ? bits : hardest;
    worst = max(worst, error);
  }
  operands[run] = hardest;
  results[run] = as_uint(narrow(as_float(hardest)));
}
)";

std::string functionFor(const std::string &name, Expression expression, Type type) {
  expression.result = expression.operands[0] = type;
  return type.name + (" " + name + "(") + type.name + " a) { return " + expression.spelledFor(1) + "; }\n";
}

} // namespace

double sweepFloats(const Expression &expression, const std::vector<std::string> &options) {
  const bool triesAll = isThoroughRun() && !device().isSimulator();
  const std::uint32_t runs = triesAll ? 1 << 16 : 64, runLength = triesAll ? 1 << 16 : 32;
  const std::uint32_t step = triesAll ? 1 : UINT32_MAX / (runs * runLength);
  const Program program = compile(functionFor("narrow", expression, floatType) +
                                      functionFor("wide", expression, doubleType) + sweepKernel,
                                  options);
  const auto operands = device().allocate<std::uint32_t>(runs);
  const auto results = device().allocate<std::uint64_t>(runs);
  program.kernel("sweep").launch({{runs}, {64}}, runLength, step, operands, results);
  Rows rows;
  for (const std::uint32_t bits : operands.download())
    rows.push_back({floatType.valueOf(bits)});
  return judge(expression, rows, results.download(), 1, options);
}

} // namespace clptx::test
