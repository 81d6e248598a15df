#include <iomanip>
#include <iostream>
#include <sstream>

#include "cli/command.hpp"

namespace tilefft::cli {
namespace {

/// Drivers promise no encoding, so a byte outside ASCII is taken as Latin-1, which is always valid.
std::string json_string(const std::string& text) {
  std::ostringstream result;
  result << '"' << std::hex << std::setfill('0');
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte > '~') {
      result << "\\u" << std::setw(4) << int{byte};
    } else {
      result << (byte == '"' || byte == '\\' ? "\\" : "") << byte;
    }
  }
  return result.str() + '"';
}

/// An info::value as JSON.
struct json_formatter {
  std::string operator()(bool truth) const { return info::to_string(truth); }
  std::string operator()(std::int64_t number) const { return info::to_string(number); }
  std::string operator()(const auto& item) const { return json_string(info::to_string(item)); }

  template <class T>
  std::string operator()(const std::vector<T>& items) const {
    std::string text;
    for (const T& item : items) text += (text.empty() ? "" : ", ") + (*this)(item);
    return '[' + text + ']';
  }
};

void print_json() {
  const device best = best_device();
  const char* separator = "[\n";
  for (const device& each : devices()) {
    std::cout << separator << "  {\n    \"id\": " << json_string(each.id())
              << ",\n    \"is_default\": " << info::to_string(each == best);
    for (const auto& [name, value] : each.all_info()) {
      std::cout << ",\n    " << json_string(name) << ": " << std::visit(json_formatter{}, value);
    }
    std::cout << "\n  }";
    separator = ",\n";
  }
  std::cout << "\n]\n";
}

void print_all() {
  const device best = best_device();
  for (const device& each : devices()) {
    std::cout << each.id() << (each == best ? " (default)\n" : "\n");
    for (const auto& [name, value] : each.all_info()) {
      std::cout << "  " << std::left << std::setw(32) << name << info::to_string(value) << '\n';
    }
  }
}

void print_row(const std::string& id, const std::string& type, const std::string& units,
               const std::string& memory, const std::string& doubles, const std::string& name) {
  std::cout << std::left << std::setw(11) << id << std::setw(12) << type << std::right
            << std::setw(5) << units << std::setw(12) << memory << "  " << std::left << std::setw(8)
            << doubles << name << '\n';
}

void print_table() {
  const device best = best_device();
  print_row("id", "type", "units", "memory", "double", "name");
  for (const device& each : devices()) {
    const auto text = [](const auto& answer) { return answer ? info::to_string(*answer) : "-"; };
    const auto bytes = each.get_info<info::global_memory_bytes>();
    print_row(
        each.id(), text(each.get_info<info::type>()), text(each.get_info<info::compute_units>()),
        bytes ? std::to_string(*bytes >> 20) + " MiB" : "-", each.supports_double() ? "yes" : "no",
        each.name() + (each == best ? " (default)" : ""));
  }
}

const command devices_command([](CLI::App& program) {
  CLI::App& list = *program.add_subcommand("devices", "List the devices");
  const CLI::Option* const all =
      list.add_flag("--all")->description("Show all that each device reports");
  const CLI::Option* const json = list.add_flag("--json")->description("The same, as JSON");
  list.callback([=] {
    if (*json) return print_json();
    return *all ? print_all() : print_table();
  });
});

}  // namespace
}  // namespace tilefft::cli
