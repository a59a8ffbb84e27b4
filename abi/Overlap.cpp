#include "abi/Overlap.h"

#include "abi/PtxTokens.h"

#include <charconv>
#include <utility>

namespace clptx {
namespace {

constexpr std::size_t maxShortStatements = 500;

int numberAtStartOf(std::string_view text) {
  int number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

/// Reads a body from after its opening brace.
bool isShort(PtxTokens &tokens) {
  std::set<std::string_view> labels;
  std::size_t statements = 0;
  bool mayRepeat = false;
  std::string_view previous, token;
  for (int depth = 1; depth != 0 && !(token = tokens.next()).empty(); previous = token) {
    depth += token == "{" ? 1 : token == "}" ? -1 : 0;
    statements += token == ";";
    const std::string_view operation = token.substr(0, token.find('.'));
    if (token == ":" && statements <= maxShortStatements)
      labels.insert(previous);
    mayRepeat |=
        operation == "call" || operation == "brx" || (operation == "bra" && labels.contains(tokens.peek()));
  }
  return !mayRepeat && statements <= maxShortStatements;
}

/// A larger grid never starts early, and these instructions would slow it where its blocks are short. The
/// test leaves out the grid's depth, since a needless wait does no harm.
std::string waitInGridsUpTo(std::uint64_t maxBlocks) {
  return " { .reg .b32 %grid<2>; .reg .pred %isSmall; mov.b32 %grid0, %nctaid.x; mov.b32 %grid1, %nctaid.y; "
         "mul.lo.u32 %grid0, %grid0, %grid1; setp.le.u32 %isSmall, %grid0, " +
         std::to_string(maxBlocks) +
         "; @%isSmall griddepcontrol.wait; @%isSmall griddepcontrol.launch_dependents; }";
}

} // namespace

// The next kernel is let go only after the wait, so at most one at a time takes up room without working.
OverlappingModule withOverlap(std::string_view ptx, std::uint64_t maxBlocks) {
  const std::string wait = waitInGridsUpTo(maxBlocks);
  PtxTokens tokens(ptx);
  PtxEditor editor(ptx);
  std::set<std::string> entries;
  std::string_view entry;
  for (std::string_view token; !(token = tokens.next()).empty();) {
    if (token == ".version") {
      token = tokens.next();
      if (std::pair(numberAtStartOf(token), numberAtStartOf(token.substr(token.find('.') + 1))) <
          std::pair(7, 8))
        editor.replace(token, "7.8");
    } else if (token == ".target") {
      token = tokens.next();
      const int architecture = numberAtStartOf(token.substr(token.find('_') + 1));
      if (architecture < 70)
        break;
      if (architecture < 90)
        editor.replace(token, "sm_90");
    } else if (token == ".entry" || token == ".func") {
      entry = token == ".entry" ? tokens.next() : "";
    } else if (token == "{" && !entry.empty()) {
      if (isShort(tokens)) {
        editor.insertAfter(token, wait);
        entries.emplace(entry);
      }
      entry = "";
    }
  }
  return {entries.empty() ? std::string(ptx) : editor.finish(), entries};
}

} // namespace clptx
