// Runs every file in test/cases, whose leading comments state their values in piglit's format.
#include "Numbers.h"
#include "support/TestSupport.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <sstream>

namespace clptx::test {
namespace {

using Words = std::vector<std::string>;
using Section = std::multimap<std::string, Words>;

/// The first is [config], and the others are tests. A promise of printed text counts as the key "stdout".
std::vector<Section> sectionsOf(std::string text) {
  for (std::size_t at = 0; (at = text.find("\\\n", at)) != std::string::npos;)
    text.erase(at, 2);
  std::istringstream lines(text.substr(0, text.find("!*/")));
  std::vector<Section> sections;
  Section next;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.find(':');
    if (line.starts_with('['))
      sections.push_back(std::exchange(next, {}));
    else if (line.starts_with("# stdout must hold"))
      next.emplace("stdout", Words{line.substr(colon + 2) + "\n"});
    else if (!line.starts_with('#') && colon != std::string::npos) {
      std::istringstream words(line.substr(colon + 1));
      sections.back().emplace(line.substr(0, colon), Words(std::istream_iterator<std::string>(words), {}));
    }
  }
  return sections;
}

/// An arg_in or arg_out line.
struct Data {
  std::size_t index;
  std::string kind = "value";
  Type type{};
  std::vector<Real> values;
  std::map<std::string, std::string> settings;

  explicit Data(const Words &words) : index(std::stoul(words[0])) {
    auto word = words.begin() + 1;
    if (*word == "buffer" || *word == "image")
      kind = *word++;
    const std::string name = word->substr(0, word->find_first_of("[0123456789"));
    type = *std::ranges::find(allTypes, name, &Type::name);
    const std::size_t bracket = word->find('['),
                      count = bracket == std::string::npos ? 0 : std::stoul(word->substr(bracket + 1));
    word += word[1] == "repeat" ? 2 : 1;
    for (; word != words.end() && !std::isalpha(word->front()); ++word)
      values.push_back(type.isFloat() ? type.rounded(std::stold(*word)) : std::stold(*word));
    for (; words.end() - word >= 2; word += 2)
      settings[word[0]] = word[1];
    for (std::size_t i = 0; values.size() < count; ++i)
      values.push_back(values.at(i));
  }
};

void expectValues(const Data &expected, const std::vector<std::byte> &bytes) {
  const auto tolerance = expected.settings.find("tolerance");
  for (std::size_t i = 0; i < expected.values.size(); ++i) {
    const Real allowed = tolerance == expected.settings.end()
                             ? 0
                             : std::stoi(tolerance->second) * expected.type.ulpAt(expected.values[i]);
    EXPECT_LE(std::fabs(expected.type.valueAt(bytes, i) - expected.values[i]), allowed)
        << "argument " << expected.index << ", element " << i;
  }
}

void runTest(const Program &program, const Section &test) {
  std::map<std::size_t, std::vector<std::byte>> bytes;
  std::map<std::size_t, Buffer<std::byte>> buffers;
  std::map<std::size_t, Image> images;
  for (const auto &[key, words] : test) {
    if (!key.starts_with("arg_") || bytes.contains(std::stoul(words[0])))
      continue;
    const Data data(words);
    std::vector<std::byte> &initial = bytes[data.index] = data.type.bytesOf(data.values);
    if (key == "arg_out")
      std::ranges::fill(initial, std::byte{0xa5});
    if (data.kind == "buffer")
      buffers[data.index] = device().upload(initial);
    if (data.kind != "image")
      continue;
    ASSERT_EQ(data.settings.at("image_channel_order") + data.settings.at("image_channel_data_type"),
              "RGBAFLOAT");
    images[data.index] = device().createImage({.channelType = ChannelType::Float,
                                               .width = std::stoul(data.settings.at("image_width")),
                                               .height = std::stoul(data.settings.at("image_height"))});
    images[data.index].upload(initial);
  }
  std::vector<Argument> arguments;
  arguments.reserve(bytes.size());
  for (const auto &[index, value] : bytes)
    arguments.push_back(buffers.contains(index)  ? Argument(buffers[index])
                        : images.contains(index) ? Argument(images[index])
                                                 : Argument::fromBytes(value));

  const auto setting = [&](const char *key) {
    return test.contains(key) ? test.find(key)->second.at(0) : "";
  };
  ASSERT_EQ(setting("dimensions"), "1");
  const Kernel kernel = program.kernel(setting("kernel_name"));
  testing::internal::CaptureStdout();
  kernel.launch({{std::stoul(setting("global_size"))}, {std::stoul(setting("local_size"))}}, arguments);
  device().queue().finish();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), setting("stdout"));

  ASSERT_TRUE(test.contains("arg_out"));
  for (const auto &[key, words] : test)
    if (key == "arg_out")
      expectValues(Data(words), buffers.at(std::stoul(words[0])).download());
}

TEST(Cases, GiveTheirStatedValues) {
  unsigned tests = 0;
  for (const auto &file : std::filesystem::directory_iterator(sharedFile("test/cases")))
    for (const char *const level : {"-O0", "-O3"}) {
      SCOPED_TRACE(file.path().filename().string() + " " + level);
      std::vector<Section> sections = sectionsOf(readFile(file.path()));
      const Section &config = sections.at(0);
      Words options = config.contains("build_options") ? config.find("build_options")->second : Words{};
      options.emplace_back(level);
      const Program program = compileFile(file.path(), options);
      for (std::size_t i = 1; i < sections.size(); ++i, ++tests) {
        for (const auto &entry : config)
          if (!sections[i].contains(entry.first))
            sections[i].insert(entry);
        runTest(program, sections[i]);
      }
    }
  EXPECT_NE(tests, 0U);
}

} // namespace
} // namespace clptx::test
