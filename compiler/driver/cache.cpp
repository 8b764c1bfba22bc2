#include "compiler/driver/cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <thread>

#include "compiler/driver/processes.h"
#include "compiler/syntax/source.h"

namespace halation::compiler {
namespace {

namespace fs = std::filesystem;

constexpr const char* entry_extension = ".halation-code";

[[noreturn]] void refuse(const fs::path& folder, const std::string& cause) {
  throw std::runtime_error(text_of("cannot keep compiled pipelines in ", folder.string(), ": ",
                                   cause, "; set HALATION_CACHE to another folder"));
}

// Makes the folder, and says whether nobody else can put a file in it.
bool make_private(const fs::path& folder, int (*examine)(const char*, struct stat*)) {
  struct stat status{};
  if ((mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
      examine(folder.c_str(), &status) != 0) {
    refuse(folder, std::generic_category().message(errno));
  }
  return S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

// An entry is code that will run, so in a shared folder each user has one of their own.
fs::path private_folder(const fs::path& named) {
  fs::path folder = (fs::absolute(named) / "").parent_path();
  std::error_code shown_below;
  fs::create_directories(folder.parent_path(), shown_below);
  if (make_private(folder, stat)) return folder;
  folder /= text_of("halation-", geteuid());
  if (!make_private(folder, lstat)) refuse(folder, "other users can write there");
  return folder;
}

// An entry is a seal, its whole key, and its contents.
std::string seal_of(std::string_view rest) {
  return text_of(std::hex, std::hash<std::string_view>()(rest), '\n');
}

std::string heading_of(const std::string& key) {
  return text_of(key.size(), '\n', key);
}

// Nothing where it is missing, damaged, half written, or another key's.
std::optional<std::string> read_entry(const fs::path& file, const std::string& key) {
  const std::string all = read_file(file), heading = heading_of(key);
  const std::string_view rest = std::string_view(all).substr(all.find('\n') + 1);
  if (!all.starts_with(seal_of(rest)) || !rest.starts_with(heading)) return std::nullopt;
  utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
  return std::string(rest.substr(heading.size()));
}

class EntryLock {
 public:
  explicit EntryLock(fs::path file)
      : file_(std::move(file)),
        descriptor_(open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    if (descriptor_ < 0) refuse(file_.parent_path(), std::generic_category().message(errno));
  }
  ~EntryLock() {
    if (is_held_ && lseek(descriptor_, 0, SEEK_END) == 0 && is_in_place()) unlink(file_.c_str());
    // A child of the caller's may share the descriptor.
    flock(descriptor_, LOCK_UN);
    close(descriptor_);
  }
  EntryLock(const EntryLock&) = delete;
  EntryLock& operator=(const EntryLock&) = delete;

  // A file system with no locks only costs a second compile.
  bool try_lock() {
    is_held_ = flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    return is_held_ && is_in_place();
  }

  // A full disk leaves a damaged entry, and the caller has its code all the same.
  void write(const std::string& bytes) const {
    if (ftruncate(descriptor_, 0) == 0)
      std::ignore = ::write(descriptor_, bytes.data(), bytes.size());
  }

 private:
  [[nodiscard]] bool is_in_place() const {
    struct stat status{};
    return fstat(descriptor_, &status) == 0 && status.st_nlink > 0;
  }

  fs::path file_;
  int descriptor_;
  bool is_held_ = false;
};

// Those that were used longest ago go first.
void trim(const fs::path& folder, uintmax_t max_bytes) {
  std::vector<std::tuple<fs::file_time_type, uintmax_t, fs::path>> entries;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, gone)) {
    if (entry.path().extension() != entry_extension) continue;
    const uintmax_t size = entry.file_size(gone);
    if (!gone && size > 0) entries.emplace_back(entry.last_write_time(gone), size, entry.path());
  }
  std::ranges::sort(entries, std::greater());
  for (uintmax_t total = 0; const auto& [used, size, path] : entries) {
    total += size;
    if (total > max_bytes) fs::remove(path, gone);
  }
}

const char* setting(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

}  // namespace

Cache default_cache() {
  Cache cache;
  if (const char* const limit = setting("HALATION_CACHE_MIB")) {
    uint32_t mib = 0;
    const auto [end, error] = std::from_chars(limit, limit + std::strlen(limit), mib);
    if (error != std::errc() || *end != '\0')
      throw std::invalid_argument(
          text_of("HALATION_CACHE_MIB is '", limit, "'; give a whole number"));
    cache.max_bytes = uintmax_t{mib} << 20;
  }
  for (const auto& [variable, within] :
       {std::pair("HALATION_CACHE", ""), std::pair("XDG_CACHE_HOME", "halation"),
        std::pair("HOME", ".cache/halation")}) {
    if (const char* const value = setting(variable)) {
      cache.folder = fs::path(value) / within;
      break;
    }
  }
  return cache;
}

std::string cached(const Cache& cache, const std::string& key, const Limits& limits,
                   const std::function<std::string()>& make) {
  if (cache.folder.empty()) return make();
  const fs::path file = private_folder(cache.folder) /
                        text_of(std::hex, std::hash<std::string>()(key), entry_extension);
  while (true) {
    if (auto kept = read_entry(file, key)) return *kept;
    EntryLock lock(file);
    if (lock.try_lock()) {
      if (auto kept = read_entry(file, key)) return *kept;
      std::string contents = make();
      const std::string rest = heading_of(key) + contents;
      lock.write(seal_of(rest) + rest);
      trim(file.parent_path(), cache.max_bytes);
      return contents;
    }
    require_time(limits);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace halation::compiler
