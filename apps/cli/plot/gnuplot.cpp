#include "cli/plot/gnuplot.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <stdexcept>

#include "commands/framework/file.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

using commands::require_success;
using commands::scratch_file;

Medium medium_of(const std::string& path) {
  const std::string ending = text::lower_case(std::filesystem::path(path).extension().string());
  if (path == "-") return Medium::terminal;
  if (ending == ".svg") return Medium::svg;
  if (ending == ".png") return Medium::png;
  if (ending == ".pdf") return Medium::pdf;
  commands::refuse("--plot {}: the name must end in .svg, .png or .pdf, or be - for the terminal", path);
}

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

/// What gnuplot prints for a script. Its start-up files are skipped, so a picture is the same for everyone.
std::string run_gnuplot(const std::string& script) {
  const std::array<commands::File, 3> streams{scratch_file(), scratch_file(), scratch_file()};
  std::FILE* const input = streams[STDIN_FILENO].get();
  require_success(std::fwrite(script.data(), 1, script.size(), input) == script.size() &&
                      std::fseek(input, 0, SEEK_SET) == 0,
                  "cannot write a script for gnuplot");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, fileno(streams[i].get()), i);
  std::array<std::string, 2> words{"gnuplot", "--default-settings"};
  const std::array<char*, 3> argv{words[0].data(), words[1].data(), nullptr};
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    commands::refuse(
        "--plot needs gnuplot, which could not be started ({}); install it with 'apt install gnuplot-nox', "
        "'conda install gnuplot' or 'brew install gnuplot'",
        std::generic_category().message(failure));
  }

  int status = 0;
  require_success(waitpid(child, &status, 0) == child, "cannot wait for gnuplot");
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) throw Interrupted();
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

Gnuplot::Gnuplot(const std::string& path) : medium_(medium_of(path)) { run_gnuplot(""); }

std::string Gnuplot::draw(const Figure& figure) const {
  const std::string picture = run_gnuplot(gnuplot_script(figure, medium_));
  return medium_ == Medium::terminal ? without_margins(picture) : picture;
}

}  // namespace antiphon::cli
