#include "Comparison.h"

#include "support/TestSupport.h"

#include <algorithm>
#include <map>
#include <sstream>

namespace clptx::test {
namespace {

using Word = std::uint64_t;
using Rows = std::vector<std::vector<Real>>;

constexpr unsigned vectorWidths[] = {3, 2, 4, 16, 8};
/// Both are multiples of every width.
constexpr std::size_t vectorSamples = 192, quickSamples = 4608;
constexpr std::size_t expressionsPerKernel = 16;

std::size_t scalarSamples() {
  const char *const given = std::getenv("CLPTX_TEST_SAMPLES");
  return std::max<std::size_t>(given ? std::stoul(given) : 0, quickSamples);
}

/// Expressions that share their operands, at one width.
struct Batch {
  unsigned width;
  std::vector<std::size_t> members;
};

std::string replaced(std::string text, const std::string &mark, const std::string &with) {
  for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos;)
    text.replace(at, mark.size(), with);
  return text;
}

std::string kernelFor(const std::vector<Expression> &expressions, const Batch &batch,
                      const std::string &name) {
  const std::string suffix = batch.width > 1 ? std::to_string(batch.width) : "";
  const std::string eachLane =
      "  _Pragma(\"unroll\") for (int lane = 0; lane < " + std::to_string(batch.width) + "; ++lane) ";
  const std::string lane = batch.width > 1 ? "[lane]" : "";
  const auto slot = [](std::size_t column) {
    return "[" + std::to_string(column) + " * count + first + lane]";
  };
  const std::vector<Type> &operands = expressions[batch.members[0]].operands;

  std::ostringstream text;
  text << "kernel void " << name << "(global const ulong *in, global ulong *out, int count) {\n"
       << "  const int first = get_global_id(0) * " << batch.width << ";\n";
  for (std::size_t i = 0; i < operands.size(); ++i)
    text << "  " << operands[i].name << suffix << " " << char('a' + i) << ";\n"
         << eachLane << char('a' + i) << lane << " = as_" << operands[i].name << "(("
         << operands[i].asUnsigned().name << ")in" << slot(i) << ");\n";
  for (std::size_t i = 0; i < batch.members.size(); ++i) {
    const Expression &expression = expressions[batch.members[i]];
    const std::string result = expression.result.name + suffix;
    text << "  { const " << result << " result = "
         << replaced(replaced(replaced(expression.text, "$T", operands[0].name + suffix), "$R", result), "$N",
                     suffix)
         << ";\n"
         << eachLane << "out" << slot(i) << " = as_" << expression.result.asUnsigned().name << "(result"
         << lane << "); }\n";
  }
  return text.str() + "}\n";
}

std::vector<Batch> batchesOf(const std::vector<Expression> &expressions) {
  std::vector<Batch> batches;
  const auto add = [&](std::size_t index, unsigned width) {
    const auto fits = std::ranges::find_if(batches, [&](const Batch &batch) {
      return batch.width == width &&
             batch.members.size() < std::max<std::size_t>(expressionsPerKernel / width, 2) &&
             expressions[batch.members[0]].operands == expressions[index].operands;
    });
    (fits != batches.end() ? *fits : batches.emplace_back(Batch{width, {}})).members.push_back(index);
  };
  for (std::size_t index = 0; index < expressions.size(); ++index) {
    add(index, 1);
    // The wide forms of the long functions are slow to compile.
    const std::size_t choices = expressions[index].ulps > 0 ? 2 : std::size(vectorWidths);
    for (const unsigned width : vectorWidths)
      if (expressions[index].hasVectorForms && (isThoroughRun() || width == vectorWidths[index % choices]))
        add(index, width);
  }
  return batches;
}

/// In ulps. Infinite where only one result is right, and this is another.
double errorOf(Real result, Expected expected, const Expression &expression) {
  const Type type = expression.result;
  if (std::isinf(expected.slack))
    return 0;
  if (!type.isFloat())
    return result == expected.value ? 0 : INFINITY;
  if (std::isnan(expected.value) || std::isnan(result))
    return std::isnan(expected.value) && std::isnan(result) ? 0 : INFINITY;
  if (expected.slack <= eitherZero &&
      (expression.ulps == 0 || expected.value == 0 || std::isinf(expected.value))) {
    const Real rounded = type.rounded(expected.value);
    return result == rounded && (std::signbit(result) == std::signbit(rounded) || expected.slack != 0)
               ? 0
               : INFINITY;
  }
  const Real overflow = std::ldexp(Real{1}, type.maxExponent() + 1);
  const Real distance =
      std::fabs(std::clamp(result, -overflow, overflow) - std::clamp(expected.value, -overflow, overflow));
  return static_cast<double>(std::max<Real>(distance - expected.slack, 0) / type.ulpAt(expected.value));
}

/// Any subnormal float operand may count as a zero of either sign, and so may a subnormal result.
bool isExcusedByFlushing(Real result, const Expression &expression, std::vector<Real> row, bool inVector,
                         std::size_t from = 0) {
  const Real smallest = floatType.smallestNormal();
  const Expected expected = expression.reference({row, inVector});
  if (errorOf(result, expected, expression) <= expression.ulps ||
      (expression.result == floatType && result == 0 &&
       std::fabs(expected.value) < smallest + expression.ulps * floatType.ulpAt(0)))
    return true;
  for (std::size_t i = from; i < row.size(); ++i)
    for (const Real zero : {0.0L, -0.0L})
      if (expression.operands[i] == floatType && row[i] != 0 && std::fabs(row[i]) < smallest) {
        std::vector<Real> flushed = row;
        flushed[i] = zero;
        if (isExcusedByFlushing(result, expression, flushed, inVector, i + 1))
          return true;
      }
  return false;
}

double judge(const Expression &expression, const Rows &rows, std::span<const Word> results, unsigned width,
             bool flushes) {
  double worst = 0;
  unsigned failures = 0;
  std::ostringstream examples;
  examples.precision(20);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Real result = expression.result.valueOf(results[i]);
    const Expected expected = expression.reference({rows[i], width > 1});
    const double error = errorOf(result, expected, expression);
    if (error > expression.ulps && flushes && isExcusedByFlushing(result, expression, rows[i], width > 1))
      continue;
    if (error > expression.ulps && std::has_single_bit(++failures) && failures <= 16) {
      for (const Real operand : rows[i])
        examples << "  " << operand;
      examples << " gives " << result << ", not " << expected.value << " (" << float(error) << " ulp)\n";
    }
    worst = std::max(worst, error);
  }
  EXPECT_EQ(failures, 0U) << expression.text << " of " << expression.operands[0].name << " to "
                          << expression.result.name << ", width " << width << ", at worst " << worst
                          << " ulp\n"
                          << examples.str();
  return worst;
}

struct Inputs {
  Rows rows;
  Buffer<Word> forScalars, forVectors;

  explicit Inputs(const std::vector<Type> &types) : rows(samplesOf(types, scalarSamples())) {
    const auto columns = [&](std::size_t count) {
      std::vector<Word> words;
      for (std::size_t column = 0; column < types.size(); ++column)
        for (std::size_t row = 0; row < count; ++row)
          words.push_back(types[column].wordOf(rows[row][column]));
      return device().upload(words);
    };
    forScalars = columns(rows.size());
    forVectors = columns(vectorSamples);
  }
};

} // namespace

bool isThoroughRun() { return std::getenv("CLPTX_TEST_SAMPLES") != nullptr; }

std::vector<double> compareWithHost(const std::vector<Expression> &expressions,
                                    const std::vector<std::string> &options) {
  const std::vector<Batch> batches = batchesOf(expressions);
  std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  for (std::size_t i = 0; i < batches.size(); ++i)
    source += kernelFor(expressions, batches[i], "k" + std::to_string(i));
  std::vector<std::string> allOptions = {"-cl-std=CL3.0", "-fno-launch-variants"};
  allOptions.insert(allOptions.end(), options.begin(), options.end());
  const Program program = compile(source, allOptions);
  const bool flushes = std::ranges::any_of(options, [](const std::string &option) {
    return option == "-cl-denorms-are-zero" || option == "-cl-fast-relaxed-math" ||
           option == "-cl-unsafe-math-optimizations";
  });

  std::vector<double> worst(expressions.size());
  std::map<std::string, Inputs> inputsByTypes;
  for (std::size_t i = 0; i < batches.size(); ++i) {
    const Batch &batch = batches[i];
    const std::vector<Type> &types = expressions[batch.members[0]].operands;
    std::string key;
    for (const Type type : types)
      key += type.name;
    const Inputs &inputs = inputsByTypes.try_emplace(key, types).first->second;
    const std::size_t count = batch.width > 1 ? vectorSamples : inputs.rows.size();
    const auto out = device().allocate<Word>(count * batch.members.size());
    program.kernel("k" + std::to_string(i))
        .launch({.global = {count / batch.width}}, batch.width > 1 ? inputs.forVectors : inputs.forScalars,
                out, static_cast<int>(count));
    const std::vector<Word> results = out.download();
    for (std::size_t member = 0; member < batch.members.size(); ++member) {
      const std::size_t index = batch.members[member];
      worst[index] = std::max(worst[index],
                              judge(expressions[index], inputs.rows,
                                    std::span(results).subspan(member * count, count), batch.width, flushes));
    }
  }
  return worst;
}

} // namespace clptx::test
