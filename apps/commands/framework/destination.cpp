#include "commands/framework/destination.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <system_error>

#include "text/text.hpp"

namespace antiphon::commands {
namespace {

namespace fs = std::filesystem;

std::string failure_for(const std::string& path) {
  return "cannot write " + (path == "-" ? "to standard output" : "'" + path + "'");
}

/// The open descriptor that a path such as /dev/stdout stands for. Opening it afresh would lose its position.
std::optional<int> descriptor_named(std::string_view path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    const auto number = path.starts_with(folder) ? text::to_count(path.substr(folder.size())) : std::nullopt;
    if (number) return static_cast<int>(*number);
  }
  return std::nullopt;
}

/// The end of a chain of symbolic links, which need not exist yet.
fs::path final_target(fs::path path) {
  constexpr int max_links = 40;
  std::error_code absent;
  for (int i = 0; i < max_links && fs::is_symlink(path, absent); ++i)
    path = path.parent_path() / fs::read_symlink(path);
  return path;
}

/// Whether it is a pipe or a device, which cannot be replaced.
bool is_stream(const std::string& path) {
  std::error_code absent;
  return fs::is_other(path, absent);
}

/// Those of the file that is replaced, or those that a new file would get.
mode_t permissions_for(const fs::path& target) {
  struct stat status{};
  if (stat(target.c_str(), &status) == 0) return status.st_mode & 0777;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

void require_success(bool succeeded, std::string_view failure) {
  const int cause = errno;
  if (!succeeded) throw std::system_error(cause, std::generic_category(), std::string(failure));
}

File scratch_file() {
  std::string path = std::filesystem::temp_directory_path() / "antiphon-XXXXXX";
  const std::string failure = "cannot create the temporary file " + path;
  const int descriptor = mkstemp(path.data());
  require_success(descriptor >= 0, failure);
  unlink(path.c_str());
  File file(fdopen(descriptor, "w+b"));
  require_success(file != nullptr, failure);
  return file;
}

std::string ending_of(const std::string& path) {
  return text::lower_case(fs::path(path).extension().string());
}

bool same_file(const std::string& a, const std::string& b) {
  std::error_code failure;
  if (fs::exists(a, failure)) return fs::is_regular_file(a, failure) && fs::equivalent(a, b, failure);
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(final_target(path), failure), failure);
  };
  return resolved(a) == resolved(b) && !failure;
}

bool Destination::collide(const std::string& a, const std::string& b) {
  // Two writes to an open descriptor follow one another.
  if (descriptor_named(a) && descriptor_named(b)) return false;
  return same_file(a == "-" ? "/dev/stdout" : a, b == "-" ? "/dev/stdout" : b);
}

void Destination::check(const std::string& path) {
  if (descriptor_named(path)) return;
  const std::string failure = failure_for(path);
  require_success(access(path.c_str(), W_OK) == 0 || (errno == ENOENT && !path.empty()), failure);
  if (is_stream(path)) return;
  if (fs::is_directory(path))
    throw std::system_error(std::make_error_code(std::errc::is_a_directory), failure);
  require_success(access((final_target(path).parent_path() / ".").c_str(), W_OK) == 0, failure);
}

bool Destination::would_replace(const std::string& path) {
  return !descriptor_named(path) && fs::is_regular_file(path);
}

Destination::Destination(const std::string& path) : failure_(failure_for(path)) {
  if (const auto descriptor = descriptor_named(path)) {
    file_.reset(fdopen(dup(*descriptor), "wb"));
  } else if (is_stream(path)) {
    file_.reset(std::fopen(path.c_str(), "wb"));
  } else {
    target_ = final_target(path);
    draft_ = target_.parent_path() / ".antiphon-XXXXXX";
    const int draft = mkstemp(draft_.data());
    require_success(draft >= 0, failure_);
    // Some file systems have no permissions to set.
    fchmod(draft, permissions_for(target_));
    file_.reset(fdopen(draft, "wb"));
  }
  require_success(file_ != nullptr, failure_);
}

Destination::~Destination() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

bool Destination::is_terminal() const { return isatty(fileno(file_.get())) != 0; }

void Destination::write(std::string_view bytes) {
  require_success(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size(), failure_);
}

void Destination::commit() {
  require_success(std::fflush(file_.get()) == 0, failure_);
  // Only a file that replaces another must be on the disk first, lest a crash leave neither.
  if (!draft_.empty() && fs::exists(target_)) require_success(fsync(fileno(file_.get())) == 0, failure_);
  require_success(std::fclose(file_.release()) == 0, failure_);
  if (draft_.empty()) return;
  require_success(std::rename(draft_.c_str(), target_.c_str()) == 0, failure_);
  draft_.clear();
}

}  // namespace antiphon::commands
