#pragma once

#include <string>
#include <vector>

namespace tilefft::runtime {

/// A library opened at run time. It is never closed: drivers keep threads and exit handlers.
class shared_library {
 public:
  /// Opens the first of `files` that loads. Throws unsupported_configuration if none does.
  shared_library(std::string title, const std::vector<std::string>& files);

  /// Throws unsupported_configuration if the library lacks it.
  [[nodiscard]] void* find(const char* symbol) const;
  /// The one of `files` that was opened.
  [[nodiscard]] const std::string& file() const { return file_; }
  /// Its path with all links followed, which usually ends in its full version.
  [[nodiscard]] std::string real_file() const;

 private:
  std::string title_, file_;
  void* handle_ = nullptr;
};

/// A function of a shared_library.
template <class Signature>
class entry;

template <class Result, class... Arguments>
class entry<Result(Arguments...)> {
 public:
  using signature = Result(Arguments...);

  entry(const shared_library& library, const char* symbol)
      : symbol_(symbol), address_(reinterpret_cast<signature*>(library.find(symbol))) {}

  Result operator()(Arguments... arguments) const { return address_(arguments...); }
  [[nodiscard]] const char* symbol() const { return symbol_; }

 private:
  const char* symbol_;
  signature* address_;
};

}  // namespace tilefft::runtime
