// A stand-in for NVRTC 12 or 13. It knows the architectures of that release, and refuses what PTX
// has only from sm_70 on. A program is a string, and its image names the release and the target.
// While STAND_IN_COMPILER is "broken" every compile fails, and while it is "slow" each takes a
// second.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string>
#include <thread>

namespace {

constexpr int of_12[] = {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};
constexpr int of_13[] = {75, 80, 86, 87, 89, 90, 100, 120};
constexpr auto architectures = MAJOR_VERSION == 12 ? std::span<const int>(of_12) : of_13;
constexpr int invalid_option = 5, compilation_error = 6;

struct program {
  std::string text, log{}, image{};
};

int size_of(const std::string& text, std::size_t* size) {
  *size = text.size() + 1;
  return 0;
}

int copy(const std::string& text, char* to) {
  std::memcpy(to, text.c_str(), text.size() + 1);
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA chose these names.
extern "C" {

std::atomic<bool> has_begun_slow_compile = false;

int nvrtcVersion(int* major, int* minor) {
  *major = MAJOR_VERSION;
  *minor = 0;
  return 0;
}

const char* nvrtcGetErrorString(int /*status*/) { return "the stand-in refuses"; }

int nvrtcGetNumSupportedArchs(int* count) {
  *count = static_cast<int>(architectures.size());
  return 0;
}

int nvrtcGetSupportedArchs(int* list) {
  std::ranges::copy(architectures, list);
  return 0;
}

int nvrtcCreateProgram(program** made, const char* text) {
  *made = new program{text};
  return 0;
}

int nvrtcDestroyProgram(program** made) {
  delete *made;
  return 0;
}

int nvrtcCompileProgram(program* code, int /*count*/, const char* const* options) {
  const char* const mood = std::getenv("STAND_IN_COMPILER");
  if (mood != nullptr && mood == std::string("slow")) {
    has_begun_slow_compile = true;
    std::this_thread::sleep_for(std::chrono::seconds(1));
    static_cast<void>(std::fputs("the slow compile is done\n", stderr));
  } else if (mood != nullptr) {
    code->log = "the stand-in is broken";
    return compilation_error;
  }
  const std::string target = options[0];
  const int architecture = std::stoi(target.substr(target.find('_') + 1));
  if (std::ranges::count(architectures, architecture) == 0) return invalid_option;
  for (const char* word : {".acquire", ".release", ".relaxed", "__match_any_sync"}) {
    if (architecture >= 70 || code->text.find(word) == std::string::npos) continue;
    code->log = std::string(word) + " requires sm_70 or higher";
    return compilation_error;
  }
  code->image = "NVRTC " + std::to_string(MAJOR_VERSION) + ' ' + target;
  return 0;
}

int nvrtcGetProgramLogSize(program* code, std::size_t* size) { return size_of(code->log, size); }
int nvrtcGetProgramLog(program* code, char* to) { return copy(code->log, to); }
int nvrtcGetCUBINSize(program* code, std::size_t* size) { return size_of(code->image, size); }
int nvrtcGetCUBIN(program* code, char* to) { return copy(code->image, to); }
int nvrtcGetPTXSize(program* code, std::size_t* size) { return size_of(code->image, size); }
int nvrtcGetPTX(program* code, char* to) { return copy(code->image, to); }
}
// NOLINTEND(readability-identifier-naming)
