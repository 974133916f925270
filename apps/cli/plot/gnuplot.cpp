#include "cli/plot/gnuplot.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <thread>

#include "cli/plot/script.hpp"
#include "commands/framework/file.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

using commands::require_success;
using commands::scratch_file;

/// The status with which a shell, too, says that it could not start a program.
constexpr int not_started = 127;

/// All that a child process has written to a file.
std::string contents(std::FILE* file) {
  const char* const failure = "cannot read what gnuplot wrote";
  require_success(std::fseek(file, 0, SEEK_END) == 0, failure);
  std::string bytes(static_cast<std::size_t>(std::ftell(file)), '\0');
  require_success(
      std::fseek(file, 0, SEEK_SET) == 0 && std::fread(bytes.data(), 1, bytes.size(), file) == bytes.size(),
      failure);
  return bytes;
}

/// The status of a child process. A request to stop kills it at once.
int wait_for(pid_t child, const Execution& execution) {
  int status = 0;
  try {
    for (pid_t ended = 0; ended != child; report_progress(execution, 0)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      ended = waitpid(child, &status, WNOHANG);
      require_success(ended >= 0, "cannot wait for gnuplot");
    }
  } catch (const Interrupted&) {
    if (waitpid(child, &status, WNOHANG) == 0 && kill(child, SIGKILL) == 0) waitpid(child, &status, 0);
    throw;
  }
  return status;
}

/// What gnuplot prints for a script. Its start-up files are skipped, so a picture is the same for everyone.
std::string run_gnuplot(const std::string& script, const Execution& execution) {
  const std::array<commands::File, 3> streams{scratch_file(), scratch_file(), scratch_file()};
  std::FILE* const input = streams[STDIN_FILENO].get();
  require_success(std::fwrite(script.data(), 1, script.size(), input) == script.size() &&
                      std::fseek(input, 0, SEEK_SET) == 0,
                  "cannot write a script for gnuplot");

  const pid_t child = fork();
  require_success(child >= 0, "cannot start gnuplot");
  if (child == 0) {
    for (int i = 0; i < 3; ++i) dup2(fileno(streams[i].get()), i);
    // Unless its input has a name, gnuplot reads it with a system call for each byte.
    execlp("gnuplot", "gnuplot", "--default-settings", "/dev/stdin", nullptr);
    _exit(not_started);
  }
  const int status = wait_for(child, execution);
  if (WIFEXITED(status) && WEXITSTATUS(status) == not_started) {
    commands::refuse(
        "--plot needs gnuplot, which could not be started; install it with 'apt install gnuplot-nox', "
        "'conda install gnuplot' or 'brew install gnuplot'");
  }
  if (status != 0) {
    throw std::runtime_error(
        fmt::format("gnuplot failed: {}", text::trim(contents(streams[STDERR_FILENO].get()))));
  }
  return contents(streams[STDOUT_FILENO].get());
}

/// gnuplot pads every line with spaces, and does not end the last.
std::string without_margins(std::string_view drawing) {
  std::string lines = "\n";
  while (!drawing.empty()) {
    const std::string_view line = drawing.substr(0, drawing.find('\n'));
    drawing.remove_prefix(std::min(line.size() + 1, drawing.size()));
    const std::size_t length = line.find_last_not_of(' ') + 1;
    if (length > 0) lines.append(line.substr(0, length)) += '\n';
  }
  return lines;
}

}  // namespace

Medium usable_medium(const std::string& path) {
  const std::string ending = text::lower_case(std::filesystem::path(path).extension().string());
  if (ending == ".gp") return Medium::script;
  if (path != "-" && ending != ".svg" && ending != ".png" && ending != ".pdf")
    commands::refuse("--plot {}: the name must end in .svg, .png, .pdf or .gp, or be - for the terminal",
                     path);
  run_gnuplot("", {});
  if (path == "-") return Medium::terminal;
  return ending == ".svg" ? Medium::svg : ending == ".png" ? Medium::png : Medium::pdf;
}

std::string draw(const Figure& figure, Medium medium, const Execution& execution) {
  const std::string script = (figure.maps.empty() ? curves_script : heat_map_script)(figure, medium);
  if (medium == Medium::script) return "# Draw this picture with: gnuplot FILE.gp > FILE.svg\n" + script;
  const std::string picture = run_gnuplot(script, execution);
  return medium == Medium::terminal ? without_margins(picture) : picture;
}

}  // namespace antiphon::cli
