// Stands in for the assembler of a driver for CUDA 13.0. Its machine code is its options.
#include <cstddef>
#include <string>

namespace {

std::string options;
bool isRefused = false;

} // namespace

extern "C" {

int nvPTXCompilerGetVersion(unsigned *major, unsigned *minor) {
  *major = 13;
  *minor = 0;
  return 0;
}

int nvPTXCompilerCreate(void **, std::size_t size, const char *ptx) {
  isRefused = std::string(ptx, size).find("refused") != std::string::npos;
  return 0;
}

int nvPTXCompilerCompile(void *, int count, const char *const *given) {
  for (int index = 0; index < count; ++index)
    options += given[index] + std::string(" ");
  return isRefused;
}

int nvPTXCompilerGetCompiledProgramSize(void *, std::size_t *size) {
  *size = options.size();
  return 0;
}

int nvPTXCompilerGetCompiledProgram(void *, char *code) {
  options.copy(code, options.size());
  return 0;
}
}
