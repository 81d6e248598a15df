// The recipes that are kept on disk beside the kernels.

#include <cstdlib>

#include "runtime/common.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/scratch_folder.hpp"
#include "support/build_identity.hpp"

namespace tilefft::test {
namespace {

namespace kernel_cache = runtime::kernel_cache;

class disk_cache : public fresh_cache {
 protected:
  disk_cache() { setenv("TILEFFT_CACHE_DIR", folder.path.c_str(), 1); }
  ~disk_cache() override {
    unsetenv("TILEFFT_CACHE_DIR");
    unsetenv("TILEFFT_CACHE");
  }

  static std::string remember(const std::string& made) {
    return kernel_cache::remember("inputs", [&] { return made; });
  }

  const scratch_folder folder;
};

TEST_F(disk_cache, SwitchedOffItWritesNothing) {
  setenv("TILEFFT_CACHE", "off", 1);
  EXPECT_EQ(remember("first"), "first");
  static_cast<void>(complex_descriptor({60}).commit(target));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path));
}

TEST_F(disk_cache, SwitchedOffItReadsNothing) {
  EXPECT_EQ(remember("first"), "first");
  setenv("TILEFFT_CACHE", "off", 1);
  EXPECT_EQ(remember("second"), "second");
  unsetenv("TILEFFT_CACHE");
  EXPECT_EQ(remember("third"), "first");
}

TEST_F(disk_cache, AnotherBuildsRecipesAreNotUsed) {
  const std::string ours(build_identity()), theirs(ours.size(), '0');
  ASSERT_EQ(ours.size(), 64U);
  kernel_cache::store("inputs", "stale");
  kernel_cache::store("build " + theirs + "\ninputs", "stale");
  EXPECT_EQ(remember("fresh"), "fresh");
  EXPECT_EQ(kernel_cache::find("build " + ours + "\ninputs"), "fresh");
}

}  // namespace
}  // namespace tilefft::test
