#include "abi/PtxTokens.h"

#include <algorithm>

namespace clptx {
namespace {

bool isWordLetter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_' || letter == '$' || letter == '%' || letter == '.';
}

} // namespace

void PtxTokens::skipBlanksAndComments() {
  const auto skipPast = [&](std::string_view end) {
    const std::size_t found = text_.find(end, 2);
    text_.remove_prefix(found == std::string_view::npos ? text_.size() : found + end.size());
  };
  while (!text_.empty()) {
    if (static_cast<unsigned char>(text_[0]) <= ' ')
      text_.remove_prefix(1);
    else if (text_.starts_with("//"))
      skipPast("\n");
    else if (text_.starts_with("/*"))
      skipPast("*/");
    else
      break;
  }
}

std::string_view PtxTokens::next() {
  skipBlanksAndComments();
  std::size_t length = 1;
  if (text_.starts_with('"')) {
    while (length < text_.size() && text_[length] != '"')
      length += text_[length] == '\\' ? 2 : 1;
    ++length;
  } else {
    length = std::max<std::size_t>(1, std::ranges::find_if_not(text_, isWordLetter) - text_.begin());
  }
  const std::string_view token = text_.substr(0, length);
  text_.remove_prefix(token.size());
  return token;
}

unsigned assemblerThreadsFor(std::string_view module, unsigned driverVersion, unsigned processors) {
  constexpr unsigned firstVersionThatSplits = 13000;
  unsigned entries = 0;
  for (std::size_t at = 0; entries < processors && (at = module.find(".entry ", at)) != module.npos; ++at)
    ++entries;
  return driverVersion >= firstVersionThatSplits && entries > 1 ? entries : 1;
}

} // namespace clptx
