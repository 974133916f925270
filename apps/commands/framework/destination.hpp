#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace antiphon::commands {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

using File = std::unique_ptr<std::FILE, CloseFile>;

/// Throws std::system_error with `errno` unless the system call succeeded.
void require_success(bool succeeded, std::string_view failure);

/// A file in the temporary folder that has no name, and so vanishes with the process.
File scratch_file();

/// The ending of a file's name in lower case, as in ".csv".
std::string ending_of(const std::string& path);

/// Whether two paths lead to one regular file, which need not exist yet.
bool same_file(const std::string& a, const std::string& b);

/// Where a result goes; "-" is standard output. A regular file is written under another name and takes the
/// place of the old one only on `commit`. Every failure throws.
class Destination {
 public:
  explicit Destination(const std::string& path);
  ~Destination();
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  /// Throws if the path could not be written, without touching it.
  static void check(const std::string& path);

  /// Whether writing to the path would replace a file.
  static bool would_replace(const std::string& path);

  /// Whether the results written to two paths would end in one file, which need not exist yet.
  static bool collide(const std::string& a, const std::string& b);

  bool is_terminal() const;
  void write(std::string_view bytes);
  void commit();

 private:
  std::string failure_;
  std::filesystem::path target_;
  std::string draft_;
  File file_;
};

}  // namespace antiphon::commands
