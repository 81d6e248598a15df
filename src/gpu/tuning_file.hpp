#pragma once

// The file of saved tunings. Its first line is "tilefft tunings 1". Each other line is a device,
// a transform and a recipe, with tabs between. Lines are only ever added, and the last one for a
// device and a transform counts, so processes can share the file and nothing is overwritten.

#include <optional>
#include <string>
#include <string_view>

namespace tilefft::gpu::tuning_file {

/// Empty if the environment names no place for it.
std::string path();

/// The recipe that a file's text holds for a device and a transform. Lines of any other form are
/// passed over. Throws error if the text is not a tuning file that this release can read.
std::optional<std::string> find(std::string_view text, std::string_view device,
                                std::string_view transform);

/// Empty if there is no file. Throws error if it cannot be read, or is above 16 MiB.
std::string read(const std::string& path);

/// Makes the file if need be. Throws error, and leaves it as it was, if it cannot be added to.
/// Waits for any other process or thread that is adding to the same file.
void add(const std::string& path, std::string_view device, std::string_view transform,
         std::string_view recipe);

}  // namespace tilefft::gpu::tuning_file
