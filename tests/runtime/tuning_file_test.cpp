// Processes that add to one file of saved tunings at the same time.

#include "gpu/tuning_file.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "runtime/child.hpp"
#include "runtime/common.hpp"
#include "runtime/scratch_folder.hpp"
#include "support/message.hpp"
#include "support/os/locked_file.hpp"

namespace tilefft::test {
namespace {

namespace tunings = gpu::tuning_file;

const std::string heading = "tilefft tunings 1\n";

class tuning_file : public testing::Test {
 protected:
  /// Starts a child that runs `body`.
  static pid_t start(const auto& body) {
    const pid_t child = fork_with_deadline();
    if (child != 0) return child;
    EXPECT_NO_THROW(body());
    end_child();
  }

  /// Runs `body` in a child while this process holds the lock. Appends `text` once the child has
  /// had time to reach the file, and only then lets it in.
  void append_ahead_of(const auto& body, const std::string& text) const {
    std::optional<os::locked_file> file(path);
    const std::string before = file->read();
    const pid_t child = start(body);
    usleep(100'000);
    EXPECT_EQ(file->read(), before) << "the child did not wait for the lock";
    file->append(text);
    file.reset();
    EXPECT_EQ(status_of(child), 0);
  }

  const scratch_folder folder;
  const std::string path = folder.path / "tunings.txt";
};

TEST_F(tuning_file, TheSecondProcessToMakeItWritesNoHeading) {
  append_ahead_of([&] { tunings::add(path, "device", "second", "b"); },
                  heading + "device\tfirst\ta\n");
  EXPECT_EQ(tunings::read(path), heading + "device\tfirst\ta\ndevice\tsecond\tb\n");
}

TEST_F(tuning_file, AFailedWriteTakesBackOnlyItsOwnBytes) {
  tunings::add(path, "device", "first", "a");
  const auto overflow = [&] {
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    const rlimit tight{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &tight);
    EXPECT_THROW(tunings::add(path, "device", "long", std::string(2000, 'x')), error);
  };
  append_ahead_of(overflow, "device\tsecond\tb\n");
  EXPECT_EQ(tunings::read(path), heading + "device\tfirst\ta\ndevice\tsecond\tb\n");
}

TEST_F(tuning_file, RacingProcessesLoseNoLine) {
  constexpr int processes = 4, lines = 50;
  std::array<pid_t, processes> children{};
  for (int p = 0; p < processes; ++p) {
    children[p] = start([&] {
      for (int i = 0; i < lines; ++i) tunings::add(path, message(p), message(i), message(p + i));
    });
  }
  for (const pid_t child : children) EXPECT_EQ(status_of(child), 0);
  const std::string text = tunings::read(path);
  EXPECT_EQ(std::ranges::count(text, '\n'), 1 + processes * lines);
  for (int p = 0; p < processes; ++p) {
    for (int i = 0; i < lines; ++i) {
      EXPECT_EQ(tunings::find(text, message(p), message(i)), message(p + i));
    }
  }
}

TEST_F(tuning_file, RefusesWhatIsNotATuningFile) {
  folder.write("tunings.txt", "notes\n");
  EXPECT_THROW(tunings::add(path, "device", "transform", "a"), error);
  EXPECT_EQ(tunings::read(path), "notes\n");

  const std::string pipe = folder.path / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), S_IRUSR | S_IWUSR), 0);
  EXPECT_THROW(tunings::add(pipe, "device", "transform", "a"), error);
  EXPECT_THROW(tunings::add(folder.path, "device", "transform", "a"), error);
}

}  // namespace
}  // namespace tilefft::test
