#include "compiler/driver/cache.h"

#include <unistd.h>

#include <atomic>
#include <future>
#include <thread>

#include "compiler/driver/files.h"
#include "tests/support/catch.h"

namespace halation::test {
namespace {

namespace fs = std::filesystem;

struct CountedCache {
  std::string get(const std::string& key) {
    return cached(cache, key, {}, [&] {
      ++made;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      return contents_for(key);
    });
  }
  static std::string contents_for(const std::string& key) { return key + std::string(1000, '\0'); }
  [[nodiscard]] std::vector<fs::path> entries() const {
    return {fs::directory_iterator(cache.folder), {}};
  }

  compiler::TemporaryDirectory parent;
  compiler::Cache cache{parent.path() / "made" / "here" / ""};
  std::atomic<int> made = 0;
};

TEST_CASE_METHOD(CountedCache, "Of many that ask for an entry at once, one makes it", "[pipe]") {
  std::vector<std::future<std::string>> results(8);
  for (auto& result : results) result = std::async(std::launch::async, [&] { return get("a"); });
  for (auto& result : results) CHECK(result.get() == contents_for("a"));
  CHECK(made == 1);
}

TEST_CASE_METHOD(CountedCache, "An entry that is damaged, or another key's, is made again",
                 "[pipe]") {
  get("b");
  const std::string other = compiler::read_file(entries().at(0));
  fs::remove(entries().at(0));
  get("a");
  const fs::path entry = entries().at(0);
  const std::string whole = compiler::read_file(entry);
  std::string flipped = whole;
  flipped[500] = 1;
  for (const std::string& damaged :
       {std::string(), whole.substr(0, 600), whole + '\0', flipped, other}) {
    compiler::write_file(entry, damaged);
    const int before = made;
    CHECK(get("a") == contents_for("a"));
    CHECK(get("a") == contents_for("a"));
    CHECK(made == before + 1);
  }
}

TEST_CASE_METHOD(CountedCache, "A full cache drops what was used longest ago, and nothing else",
                 "[pipe]") {
  cache.max_bytes = 2500;
  get("a");
  compiler::write_file(cache.folder / "notes.txt", std::string(5000, 'n'));
  get("b");
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  for (const char* key : {"a", "c", "a", "c"}) get(key);
  CHECK(made == 3);
  CHECK(entries().size() == 3);
  get("b");
  CHECK(made == 4);
  CHECK(fs::exists(cache.folder / "notes.txt"));
}

TEST_CASE_METHOD(CountedCache, "Nobody else can read an entry, or supply one", "[pipe]") {
  using enum fs::perms;
  get("a");
  CHECK(fs::status(cache.folder).permissions() == owner_all);
  CHECK(fs::status(entries().at(0)).permissions() == (owner_read | owner_write));

  fs::permissions(cache.folder, all);
  get("a");
  CHECK(made == 2);
  const fs::path own = cache.folder / ("halation-" + std::to_string(geteuid()));
  CHECK(fs::status(own).permissions() == owner_all);
  fs::permissions(own, all);
  CHECK_THROWS_WITH(get("a"), Catch::Contains("other users can write there"));
}

}  // namespace
}  // namespace halation::test
