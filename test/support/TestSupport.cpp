#include "support/TestSupport.h"

#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

namespace clptx::test {

namespace fs = std::filesystem;

const Device &device() {
  static const Device chosen = Device::fromEnvironment("sim");
  return chosen;
}

Program compile(std::string_view source, std::vector<std::string> options) {
  return device().build(source, {.options = std::move(options)});
}

Program compileFile(const std::string &path, std::vector<std::string> options) {
  return device().buildFile(path, {.options = std::move(options)});
}

std::string prefixFile(const std::string &path) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / path;
}

std::string readFile(const std::string &path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

TemporaryFolder::TemporaryFolder() : path_(fs::temp_directory_path() / "clptx-test-XXXXXX") {
  if (!mkdtemp(path_.data()))
    throw std::runtime_error("cannot make " + path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string &name, std::string_view bytes) const {
  std::string path = *this / name;
  fs::create_directories(fs::path(path).parent_path());
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
    throw std::runtime_error("cannot write " + path);
  return path;
}

RunResult run(const std::vector<std::string> &command, const std::string &folder) {
  const TemporaryFolder outputs;
  const std::string out = outputs / "out", err = outputs / "err";
  std::vector<char *> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string &argument : command)
    arguments.push_back(const_cast<char *>(argument.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addchdir_np(&files, folder.c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child)
    throw std::runtime_error("cannot run " + command[0]);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), readFile(out), readFile(err)};
}

std::string errorOf(const std::function<void()> &action) {
  try {
    action();
  } catch (const std::exception &error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

testing::AssertionResult contains(const std::string &text, const std::string &part) {
  if (text.find(part) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "expected to find\n  " << part << "\nin\n  " << text;
}

} // namespace clptx::test
