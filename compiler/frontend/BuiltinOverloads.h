#pragma once

#include <memory>

namespace clang {
class ASTConsumer;
}

namespace clptx {

/// Clang declares a built-in function only where its name finds nothing else, so a user's overload of `dot`
/// would hide all the others. This consumer declares them beside it.
std::unique_ptr<clang::ASTConsumer> keepBuiltinOverloads();

} // namespace clptx
