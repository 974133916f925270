#pragma once

#include <cstdio>
#include <memory>
#include <string>

namespace antiphon::commands {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

using File = std::unique_ptr<std::FILE, CloseFile>;

/// Throws std::system_error with `errno` unless the system call succeeded.
void require_success(bool succeeded, const std::string& failure);

/// A file in the temporary folder that has no name, and so vanishes with the process.
File scratch_file();

/// Whether two paths lead to one regular file, which need not exist yet.
bool same_file(const std::string& a, const std::string& b);

}  // namespace antiphon::commands
