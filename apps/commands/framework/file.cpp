#include "commands/framework/file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace antiphon::commands {

void require_success(bool succeeded, const std::string& failure) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), failure);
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

bool same_file(const std::string& a, const std::string& b) {
  namespace fs = std::filesystem;
  std::error_code failure;
  if (fs::exists(a, failure)) return fs::is_regular_file(a, failure) && fs::equivalent(a, b, failure);
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, failure), failure);
  };
  return resolved(a) == resolved(b) && !failure;
}

}  // namespace antiphon::commands
