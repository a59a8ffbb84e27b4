#include "Damage.h"

#include <algorithm>
#include <bitset>
#include <stdexcept>
#include <string>
#include <vector>

extern "C" unsigned clptxPngChecksum(const char *bytes, int count);

namespace clptx::cli {
namespace {

[[noreturn]] void fail(const std::string &damage) {
  throw std::runtime_error("the picture is damaged: " + damage);
}

/// Big-endian. Like stb, it reads zeros past the end.
std::size_t numberAt(std::string_view file, std::size_t offset, std::size_t size = 1) {
  std::size_t number = 0;
  for (; size > 0; --size, ++offset)
    number = number << 8 | (offset < file.size() ? static_cast<unsigned char>(file[offset]) : 0);
  return number;
}

void checkPng(std::string_view file) {
  constexpr std::size_t wordSize = 4;
  for (file.remove_prefix(pngSignature.size()); file.size() >= 3 * wordSize;) {
    const std::size_t length = numberAt(file, 0, wordSize);
    const std::string_view type = file.substr(wordSize, wordSize);
    if (type == "IEND" || length > file.size() - 3 * wordSize)
      return;
    const bool shapesPixels = type == "IHDR" || type == "PLTE" || type == "tRNS" || type == "IDAT";
    if (shapesPixels && pngChecksum(file.substr(wordSize, wordSize + length)) !=
                            numberAt(file, 2 * wordSize + length, wordSize))
      fail("the checksum of its " + std::string(type) + " chunk is wrong");
    file.remove_prefix(3 * wordSize + length);
  }
}

class JpegChecker {
public:
  explicit JpegChecker(std::string_view file) : file_(file) {}

  void check() {
    for (std::size_t next = 0;
         (next = file_.find_first_not_of('\xFF', file_.find('\xFF', next))) != std::string_view::npos;) {
      const std::size_t marker = byteAt(next++);
      if (marker == EndOfImage) {
        if (!std::ranges::all_of(components_, &Component::isScanned))
          fail("a channel has no data");
        return;
      }
      if (marker == 0 || (marker >= FirstRestart && marker < EndOfImage))
        continue;
      const std::size_t start = next + 2;
      next += numberAt(file_, next, 2);
      if (marker == HuffmanTables)
        readHuffmanTables(start, next);
      else if (marker == QuantizationTables)
        readQuantizationTables(start, next);
      else if (marker >= BaselineFrame && marker <= ProgressiveFrame)
        readFrame(start, marker == ProgressiveFrame);
      else if (marker == Scan && next <= file_.size())
        readScan(start);
    }
  }

private:
  enum Marker : std::uint8_t {
    BaselineFrame = 0xC0,
    ProgressiveFrame = 0xC2,
    HuffmanTables = 0xC4,
    FirstRestart = 0xD0,
    EndOfImage = 0xD9,
    Scan = 0xDA,
    QuantizationTables = 0xDB
  };

  struct Component {
    std::size_t id = 0, quantizationTable = 0;
    bool isScanned = false;
  };

  std::size_t byteAt(std::size_t offset) const { return numberAt(file_, offset); }

  void readHuffmanTables(std::size_t table, std::size_t end) {
    constexpr std::size_t longestCode = 16, mostCodes = 255;
    while (table < end) {
      std::size_t codes = 0;
      for (std::size_t length = 1; length <= longestCode; ++length)
        codes += byteAt(table + length);
      if (codes > mostCodes)
        fail("a Huffman table has too many codes");
      huffmanTables_.set(byteAt(table));
      table += 1 + longestCode + codes;
    }
  }

  void readQuantizationTables(std::size_t table, std::size_t end) {
    constexpr std::size_t coefficients = 64;
    for (; table < end; table += 1 + coefficients * (byteAt(table) >> 4 ? 2 : 1))
      quantizationTables_.set(byteAt(table) & 15);
  }

  void readFrame(std::size_t start, bool isProgressive) {
    isProgressive_ = isProgressive;
    components_.clear();
    for (std::size_t index = 0; index < byteAt(start + 5); ++index)
      components_.push_back({byteAt(start + 6 + 3 * index), byteAt(start + 8 + 3 * index)});
  }

  void readScan(std::size_t start) {
    constexpr std::size_t acClass = 0x10;
    const std::size_t end = start + 1 + 2 * byteAt(start);
    const bool startsAtDc = byteAt(end) == 0, refines = byteAt(end + 2) >> 4 != 0;
    const bool needsDc = !isProgressive_ || (startsAtDc && !refines),
               needsAc = !isProgressive_ || !startsAtDc;
    for (std::size_t entry = start + 1; entry < end; entry += 2) {
      const auto component = std::ranges::find(components_, byteAt(entry), &Component::id);
      if (component == components_.end())
        continue;
      const std::size_t tables = byteAt(entry + 1);
      if ((needsDc && !huffmanTables_[tables >> 4]) || (needsAc && !huffmanTables_[acClass | (tables & 15)]))
        fail("it lacks a Huffman table, as frames cut from a video do; save it again");
      if (!quantizationTables_[component->quantizationTable])
        fail("it lacks a quantization table");
      component->isScanned = true;
    }
  }

  std::string_view file_;
  /// Those defined so far, by the byte that names them.
  std::bitset<256> huffmanTables_, quantizationTables_;
  std::vector<Component> components_;
  bool isProgressive_ = false;
};

} // namespace

std::uint32_t pngChecksum(std::string_view bytes) {
  return clptxPngChecksum(bytes.begin(), static_cast<int>(bytes.size()));
}

void refuseDamage(std::string_view file) {
  if (file.starts_with(pngSignature))
    checkPng(file);
  else if (file.starts_with('\xFF'))
    JpegChecker(file).check();
}

} // namespace clptx::cli
