#include "Comparison.h"

#include "support/TestSupport.h"

#include <algorithm>
#include <map>
#include <sstream>

namespace clptx::test {
namespace {

using Word = std::uint64_t;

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
    text << "  { const " << expression.result.name << suffix
         << " result = " << expression.spelledFor(batch.width) << ";\n"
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
                                    std::span(results).subspan(member * count, count), batch.width, options));
    }
  }
  return worst;
}

} // namespace clptx::test
