// An entry is one file, replaced by renaming, so processes need no lock. It holds the whole key, so two keys
// with one hash cannot be confused.
#include "runtime/build/CompileCache.h"

#include "base/Files.h"
#include "base/Hash.h"
#include "runtime/build/Archive.h"
#include "runtime/core/Support.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sys/stat.h>
#include <tuple>
#include <unistd.h>

namespace clptx::core {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view entryTag = "clptx cache entry 2";
constexpr std::size_t defaultMebibytes = 512;
/// Keeps a scan of the folder short.
constexpr std::size_t maxEntries = 4096;
/// A scan frees this share of a full cache, and the next comes when that is used up.
constexpr std::size_t roomDivisor = 8;
constexpr const char *roomName = "room";
constexpr std::size_t maxFileBytes = std::size_t{2} << 30;

enum Part { KeyPart, FilesPart, SummaryPart, ManifestPart, SeedPart, FirstOutputPart };

std::string environmentVariable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

std::string cacheFolder() {
  for (const auto &[variable, suffix] :
       {std::pair{"CLPTX_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/clptx"}, {"HOME", "/.cache/clptx"}})
    if (const std::string root = environmentVariable(variable); !root.empty())
      return root + suffix + "/programs";
  return {};
}

std::size_t cacheLimit() {
  const std::string text = environmentVariable("CLPTX_CACHE_MIB");
  std::size_t mebibytes = defaultMebibytes;
  const char *end = text.data() + text.size();
  if (!text.empty() && std::from_chars(text.data(), end, mebibytes).ptr != end)
    throw Error(Code::InvalidArgument, "CLPTX_CACHE_MIB is '" + text + "': expected a whole number");
  return multiplySaturating(mebibytes, 1 << 20);
}

constexpr const char *absent = "absent";

std::string stateOf(const std::string &path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  return !fs::exists(status)           ? absent
         : fs::is_regular_file(status) ? base::hashOf(base::readFile(path, maxFileBytes))
                                       : "no file";
}

auto orderOf(const timespec &time) { return std::tuple(time.tv_sec, time.tv_nsec); }

} // namespace

CompileCache::CompileCache(const std::vector<std::string> &key)
    : key_(packArchive("key", key)), maxBytes_(cacheLimit()) {
  clock_gettime(CLOCK_REALTIME, &startTime_);
  if (maxBytes_ != 0)
    folder_ = cacheFolder();
  const std::string hash = base::hashOf(key_);
  entryPath_ = folder_ + "/" + hash.substr(hash.find(':') + 1);
}

// Whoever could write there could choose the code that this process runs.
bool CompileCache::isFolderPrivate() const {
  struct stat status{};
  return !folder_.empty() && stat(folder_.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

bool CompileCache::hasEntry() const { return isFolderPrivate() && access(entryPath_.c_str(), R_OK) == 0; }

std::optional<CompileResult> CompileCache::find() const {
  if (!hasEntry())
    return std::nullopt;
  try {
    auto parts = unpackArchive(entryTag, base::readFile(entryPath_, maxFileBytes));
    if (!parts || parts->size() < FirstOutputPart || (*parts)[KeyPart] != key_)
      return std::nullopt;
    const auto files = unpackArchive("files", (*parts)[FilesPart]);
    if (!files)
      return std::nullopt;
    for (std::size_t index = 0; index + 1 < files->size(); index += 2)
      if (stateOf((*files)[index]) != (*files)[index + 1])
        return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(entryPath_, fs::file_time_type::clock::now(), ignored);
    CompileResult result = parseResult((*parts)[SummaryPart]);
    result.manifest = std::move((*parts)[ManifestPart]);
    result.seed = std::move((*parts)[SeedPart]);
    result.outputs.assign(std::move_iterator(parts->begin() + FirstOutputPart),
                          std::move_iterator(parts->end()));
    return result;
  } catch (const base::Error &) {
    return std::nullopt;
  }
}

void CompileCache::store(const CompileResult &result) const {
  if (folder_.empty() || result.status != CompileResult::Status::Success || !result.isRepeatable)
    return;
  if (std::error_code ignored; fs::create_directories(folder_, ignored))
    fs::permissions(folder_, fs::perms::owner_all, ignored);
  if (!isFolderPrivate())
    return;
  ignoringErrors([&] {
    std::vector<std::string> files;
    for (const std::string &path : result.filesMissed)
      files.insert(files.end(), {path, absent});
    for (const std::string &path : result.filesRead) {
      files.insert(files.end(), {path, stateOf(path)});
      // A file that changed during the compile, or that cannot be read again, proves nothing.
      if (struct stat status{}; stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
                                orderOf(status.st_ctim) > orderOf(startTime_))
        return;
    }
    std::vector<std::string> parts = {
        key_, packArchive("files", files),
        serialize(CompileResult{
            .log = result.log, .advice = result.advice, .overlappingEntries = result.overlappingEntries}),
        result.manifest, result.seed};
    parts.insert(parts.end(), result.outputs.begin(), result.outputs.end());
    if (const std::string entry = packArchive(entryTag, parts); entry.size() <= maxBytes_) {
      base::writeFileAtomically(entryPath_, entry);
      account(entry.size());
    }
  });
}

// Scanning a full cache takes twice as long as a small build, so a file tells what may be added before the
// next scan. Processes that race for it only put that scan off a little.
void CompileCache::account(std::size_t addedBytes) const {
  const std::string path = folder_ + "/" + roomName;
  std::size_t limit = 0;
  Room room;
  std::ifstream(path) >> limit >> room.bytes >> room.entries;
  const bool fits = limit == maxBytes_ && addedBytes <= room.bytes && room.entries != 0;
  room = fits ? Room{room.bytes - addedBytes, room.entries - 1} : evict();
  base::writeFileAtomically(path, std::to_string(maxBytes_) + " " + std::to_string(room.bytes) + " " +
                                      std::to_string(room.entries) + "\n");
}

// Other processes may remove the same files meanwhile.
CompileCache::Room CompileCache::evict() const {
  std::error_code error;
  std::vector<std::tuple<fs::file_time_type, std::size_t, fs::path>> entries;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder_, error))
    if (const std::size_t size = entry.file_size(error); !error && entry.path().filename() != roomName)
      entries.emplace_back(entry.last_write_time(error), size, entry.path());
  std::ranges::sort(entries, std::greater{});
  const Room room{maxBytes_ / roomDivisor, maxEntries / roomDivisor};
  std::size_t bytes = 0, count = 0;
  for (const auto &[lastUse, size, path] : entries) {
    bytes += size;
    ++count;
    // The newest may take the whole cache.
    if (count > maxEntries - room.entries || bytes > maxBytes_ - (count == 1 ? 0 : room.bytes))
      fs::remove(path, error);
  }
  const std::size_t newest = entries.empty() ? 0 : std::min(std::get<1>(entries.front()), maxBytes_);
  return {std::min(room.bytes, maxBytes_ - newest), room.entries};
}

} // namespace clptx::core
