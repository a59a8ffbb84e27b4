// What the front end reads: the embedded headers, and users' files however they were saved.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

namespace clptx {

inline constexpr llvm::StringRef embeddedRoot = "/<clptx>/";
inline constexpr size_t maxSourceBytes = size_t{64} << 20;

/// Reads a source, or standard input for "-", as UTF-8 or plain bytes.
llvm::ErrorOr<std::string> readSource(const std::string &path);

/// The disk as readSource() sees it, with the embedded headers under embeddedRoot.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> makeSourceFileSystem();

} // namespace clptx
