#pragma once

#include <cstdlib>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "support/os/output_file.hpp"

namespace tilefft::bench {

/// Keeps FFTW's plans between runs. FFTW refuses the wisdom of another build or precision, and a
/// run with threads refuses that of a run without. Such wisdom stays in the file, after our own.
class wisdom_file {
 public:
  using import_function = int(const char*);  ///< fftw_import_wisdom_from_string, or its twin.
  using export_function = char*();           ///< fftw_export_wisdom_to_string, or its twin.

  /// Imports what this FFTW accepts. The file may be absent, but must hold nothing but wisdom.
  wisdom_file(const std::string& path, import_function* import_text, export_function* export_text)
      : output_(path), export_text_(export_text) {
    const auto refuse = [&] {
      throw std::runtime_error(path +
                               " is not a file of FFTW's wisdom; give --wisdom another name");
    };
    if (!output_.is_replaced()) refuse();
    std::ifstream file(path);
    // A list begins with a line such as "(fftw-3.3.10 fftw_wisdom ...", and ends with a line ")".
    std::string list;
    for (std::string line; std::getline(file, line);) {
      if (list.empty() && line.find_first_not_of(" \t\r") == std::string::npos) continue;
      if (list.empty() && !line.starts_with("(fftw")) refuse();
      list += line + '\n';
      if (!line.starts_with(')')) continue;
      if (import_text(list.c_str()) == 0) foreign_ += list;
      list.clear();
    }
    if (!list.empty()) refuse();
    saved_ = exported();
  }

  /// Writes the file if FFTW has learnt anything since the last time.
  void save() {
    std::string own = exported();
    if (own == saved_) return;
    output_.write({own, foreign_});
    saved_ = std::move(own);
  }

 private:
  [[nodiscard]] std::string exported() const {
    const std::unique_ptr<char, void (*)(void*)> text(export_text_(), std::free);
    if (!text) throw std::bad_alloc();
    return text.get();
  }

  os::output_file output_;
  export_function* export_text_;
  std::string saved_, foreign_;
};

}  // namespace tilefft::bench
