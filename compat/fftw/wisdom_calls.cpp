// FFTW's functions for wisdom. wisdom.hpp says why it is kept.

#include <algorithm>
#include <cstring>
#include <exception>
#include <fstream>
#include <mutex>
#include <utility>

#include "api.hpp"
#include "support/os/fork.hpp"
#include "support/os/output_file.hpp"
#include "wisdom.hpp"

using namespace tilefft::fftw;

namespace {

constexpr bool is_single = std::is_same_v<R, float>;
constexpr const char* precision = is_single ? "fftwf_wisdom" : "fftw_wisdom";
constexpr const char* system_file = is_single ? "/etc/fftw/wisdomf" : "/etc/fftw/wisdom";

/// Held while the wisdom is read or changed, and while a file is written.
constinit tilefft::os::fork_aware_mutex guard;

/// Use it under `guard`. It is never destroyed, since programs often export their wisdom at exit.
wisdom& imported() {
  return tilefft::os::made_once([] { return wisdom(); });
}

/// Edits a copy and then swaps it in, so that the child of a fork never sees an edit half done.
void change_imported(const auto& edit) {
  const std::lock_guard lock(guard);
  wisdom& current = imported();
  wisdom next = current;
  edit(next);
  const tilefft::os::state_lock no_fork;
  std::swap(current, next);
}

/// FFTW's status for some work: 1 if it returned true, and 0 if it did not, or threw.
int status_of(const auto& work) {
  try {
    return work() ? 1 : 0;
  } catch (const std::exception&) {
    return 0;
  }
}

int import_list(const std::function<int()>& next, wisdom::place where = wisdom::place::first) {
  return status_of([&] {
    const std::optional<wisdom_list> list = read_wisdom_list(next, precision);
    if (list) change_imported([&](wisdom& next) { next.add(*list, where); });
    return list.has_value();
  });
}

int import_file(const char* path, wisdom::place where) {
  std::ifstream file(path, std::ios::binary);
  return import_list([&] { return file.get(); }, where);
}

std::string exported_text() {
  const std::lock_guard lock(guard);
  return imported().text();
}

/// FFTW would overwrite the file with plans that it had just measured. Nothing is measured here, so
/// the wisdom that is in the file stays there, even if it was never imported or has been forgotten.
void export_file(const char* path) {
  const tilefft::os::output_file output(path);
  if (!output.is_replaced()) {
    const std::string text = exported_text();
    const std::lock_guard lock(guard);
    return output.write({text});
  }

  const std::lock_guard lock(guard);
  std::ifstream file(path, std::ios::binary);
  const std::vector<wisdom_list> own = imported().lists();
  if (own.empty() && file.peek() != EOF) return;
  wisdom merged = imported();
  bool is_first = true;
  while (const auto saved = read_wisdom_list([&] { return file.get(); }, precision)) {
    // If the program has imported the list that FFTW reads from this file, that stays first.
    const bool leads = std::exchange(is_first, false) &&
                       std::ranges::count(own, saved->heading, &wisdom_list::heading) > 0;
    merged.add(*saved, leads ? wisdom::place::first : wisdom::place::last);
  }
  output.write({merged.text()});
}

}  // namespace

void X(forget_wisdom)() {
  const std::lock_guard lock(guard);
  wisdom& current = imported();
  const tilefft::os::state_lock no_fork;
  current.forget();
}

void X(export_wisdom)(X(write_char_func) write_char, void* data) {
  for (const char letter : exported_text()) write_char(letter, data);
}
void X(export_wisdom_to_file)(FILE* output_file) { fputs(exported_text().c_str(), output_file); }
char* X(export_wisdom_to_string)() {
  try {
    return strdup(exported_text().c_str());
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
int X(export_wisdom_to_filename)(const char* filename) {
  return status_of([&] {
    export_file(filename);
    return true;
  });
}

int X(import_wisdom)(X(read_char_func) read_char, void* data) {
  return import_list([&] { return read_char(data); });
}
int X(import_wisdom_from_file)(FILE* input_file) {
  return import_list([&] { return fgetc(input_file); });
}
int X(import_wisdom_from_string)(const char* input_string) {
  return import_list([&] { return *input_string == 0 ? EOF : *input_string++; });
}
int X(import_wisdom_from_filename)(const char* filename) {
  return import_file(filename, wisdom::place::first);
}
/// It succeeds even without the file, since no plan is the worse for that.
int X(import_system_wisdom)() {
  import_file(system_file, wisdom::place::last);
  return 1;
}
