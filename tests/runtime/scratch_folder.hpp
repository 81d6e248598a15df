#pragma once

#include <gtest/gtest.h>

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

namespace tilefft::test {

/// An empty folder, which is removed with all that is in it.
struct scratch_folder {
  scratch_folder() { std::filesystem::create_directories(path); }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() { std::filesystem::remove_all(path); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name) << text;
  }

  const std::filesystem::path path =
      testing::TempDir() + "tilefft-scratch-" + std::to_string(getpid());
};

}  // namespace tilefft::test
