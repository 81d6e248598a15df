#pragma once

// tilefft's planner has no use for wisdom. But programs import their wisdom file and then export
// over it, so what comes in must go out again: FFTW may have taken hours to find it.
//
// FFTW writes a list in brackets. Its heading names the version, the precision and the planner's
// configuration, and each entry is a list of words:
//
//   (fftw-3.3.10 fftw_wisdom #x458a31c8 #x92381c4c #x4f974889 #xcd46f97e
//     (fftw_codelet_n1fv_16_avx 0 #x31bff #x31bff #x0 #x8e0c64ea #x95af86a1 #x64b63480 #x3be7dd93)
//   )
//
// It reads only the first list of a text, and only if the heading is the one that it would write.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilefft::fftw {

/// The entries that belong under one heading.
struct wisdom_list {
  std::string heading;
  std::vector<std::string> entries;
};

/// Reads one list and no more, since the text may go on with the other precision's. `next` gives a
/// character, or EOF. Empty if the list is malformed, or lacks the word `precision` in its heading.
std::optional<wisdom_list> read_wisdom_list(const std::function<int()>& next,
                                            std::string_view precision);

/// Imported wisdom, as one list for each heading. Nothing says which of several headings is that of
/// the user's FFTW, so all are kept, and the likeliest goes first.
class wisdom {
 public:
  enum class place { first, last };

  /// Adds the entries that are new. `where` is the place of a list with a new heading; `first` also
  /// moves an old one there.
  void add(const wisdom_list& list, place where);
  /// Keeps the headings, without which FFTW would refuse even an empty list.
  void forget();

  /// Those with entries, in order.
  [[nodiscard]] std::vector<wisdom_list> lists() const;
  /// As FFTW writes it. If no heading has ever been added, it is a placeholder that only
  /// read_wisdom_list accepts.
  [[nodiscard]] std::string text() const;

 private:
  std::vector<wisdom_list> lists_;
};

}  // namespace tilefft::fftw
