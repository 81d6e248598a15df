#include "runtime/description.hpp"

#include <iomanip>

#include "support/message.hpp"

namespace tilefft::runtime {
namespace {

std::string hexadecimal(unsigned number, int digits) {
  return message(std::hex, std::setfill('0'), std::setw(digits), number);
}

}  // namespace

void description::put(std::string_view name, info::value answer) {
  const auto* const text = std::get_if<std::string>(&answer);
  if (text == nullptr || !text->empty()) answers[std::string(name)] = std::move(answer);
}

void description::set_positive(const info::query<std::int64_t>& query,
                               std::optional<std::int64_t> answer) {
  if (answer > 0) set(query, answer);
}

void description::set_pci_address(unsigned domain, unsigned bus, unsigned slot, unsigned function) {
  set(info::pci_address, message(hexadecimal(domain, 4), ':', hexadecimal(bus, 2), ':',
                                 hexadecimal(slot, 2), '.', function));
}

void description::set_uuid(const std::array<unsigned char, 16>& bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += hexadecimal(byte, 2);
  for (const std::size_t place : {20, 16, 12, 8}) text.insert(place, 1, '-');
  set(info::uuid, text);
}

std::vector<info::float_feature> ieee_features(bool fused) {
  using enum info::float_feature;
  std::vector features{denormals,     infinity_and_nan,  round_to_nearest,
                       round_to_zero, round_to_infinity, fused_multiply_add};
  if (!fused) features.pop_back();
  return features;
}

std::vector<info::memory_order> all_memory_orders() {
  using enum info::memory_order;
  return {relaxed, acquire_release, sequentially_consistent};
}

std::vector<std::string> split_words(const std::string& list, char separator) {
  std::vector<std::string> words;
  std::istringstream stream(list);
  for (std::string word; std::getline(stream, word, separator);) {
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

}  // namespace tilefft::runtime
