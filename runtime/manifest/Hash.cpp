// XXH64 with a seed of zero, so that `xxhsum` can check a module.
#include "manifest/Manifest.h"

#include <bit>
#include <cinttypes>
#include <cstdio>
#include <cstring>

namespace clptx::manifest {
namespace {

constexpr std::uint64_t prime1 = 0x9E3779B185EBCA87, prime2 = 0xC2B2AE3D27D4EB4F, prime3 = 0x165667B19E3779F9,
                        prime4 = 0x85EBCA77C2B2AE63, prime5 = 0x27D4EB2F165667C5;

template <class Word> std::uint64_t take(std::string_view &bytes) {
  Word word;
  std::memcpy(&word, bytes.data(), sizeof word); // NOLINT(bugprone-suspicious-stringview-data-usage)
  bytes.remove_prefix(sizeof word);
  return word;
}

std::uint64_t mix(std::uint64_t state, std::uint64_t word) {
  return std::rotl(state + word * prime2, 31) * prime1;
}

std::uint64_t hashStripes(std::string_view &bytes) {
  std::uint64_t lanes[] = {prime1 + prime2, prime2, 0, 0 - prime1};
  while (bytes.size() >= 32)
    for (std::uint64_t &lane : lanes)
      lane = mix(lane, take<std::uint64_t>(bytes));
  std::uint64_t hash =
      std::rotl(lanes[0], 1) + std::rotl(lanes[1], 7) + std::rotl(lanes[2], 12) + std::rotl(lanes[3], 18);
  for (std::uint64_t lane : lanes)
    hash = (hash ^ mix(0, lane)) * prime1 + prime4;
  return hash;
}

} // namespace

std::string hashOf(std::string_view bytes) {
  std::uint64_t hash = bytes.size();
  hash += bytes.size() >= 32 ? hashStripes(bytes) : prime5;
  while (bytes.size() >= 8)
    hash = std::rotl(hash ^ mix(0, take<std::uint64_t>(bytes)), 27) * prime1 + prime4;
  if (bytes.size() >= 4)
    hash = std::rotl(hash ^ take<std::uint32_t>(bytes) * prime1, 23) * prime2 + prime3;
  while (!bytes.empty())
    hash = std::rotl(hash ^ take<std::uint8_t>(bytes) * prime5, 11) * prime1;
  hash = (hash ^ hash >> 33) * prime2;
  hash = (hash ^ hash >> 29) * prime3;
  hash ^= hash >> 32;

  char text[32];
  std::snprintf(text, sizeof text, "xxh64:%016" PRIx64, hash);
  return text;
}

} // namespace clptx::manifest
