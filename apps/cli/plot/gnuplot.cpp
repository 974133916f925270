#include "cli/plot/gnuplot.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <thread>

#include "cli/formats/cells.hpp"
#include "commands/framework/destination.hpp"
#include "commands/framework/refuse.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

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
  const std::array<File, 3> streams{scratch_file(), scratch_file(), scratch_file()};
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
    refuse(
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
  const std::string ending = ending_of(path);
  if (ending == ".gp") return Medium::script;
  if (path != "-" && ending != ".svg" && ending != ".png" && ending != ".pdf")
    refuse("--plot {}: the name must end in .svg, .png, .pdf or .gp, or be - for the terminal", path);
  run_gnuplot("", {});
  if (path == "-") return Medium::terminal;
  return ending == ".svg" ? Medium::svg : ending == ".png" ? Medium::png : Medium::pdf;
}

std::string draw(const std::string& script, Medium medium, const Execution& execution) {
  if (medium == Medium::script) return "# Draw this picture with: gnuplot FILE.gp > FILE.svg\n" + script;
  const std::string picture = run_gnuplot(script, execution);
  return medium == Medium::terminal ? without_margins(picture) : picture;
}

/// Between single quotes gnuplot expands nothing, and only a line's end or a quote can get out.
std::string in_quotes(std::string_view text) {
  std::string literal = "'";
  for (const char c : printable(text)) literal += c == '\'' ? "’" : std::string(1, c);
  return literal + "'";
}

std::string title_text(const Words& items, std::size_t characters) {
  Words lines = wrap(items, ", ", characters);
  for (std::string& line : lines) line = in_quotes(line);
  return (lines.empty() ? "''" : text::join(lines, R"(."\n".)")) + " noenhanced";
}

std::string terminal(Medium medium, double width, double height) {
  // A page of PDF is as wide as the text of a journal, and PNG has two pixels for one.
  constexpr double centimetres = 16 / page_width;
  std::string line = "set encoding utf8\nset terminal ";
  if (medium == Medium::terminal) return line + "dumb size 80,26 nofeed noenhanced\n";
  if (medium == Medium::png) {
    line += fmt::format("pngcairo size {:.0f},{:.0f} ", 2 * width, 2 * height);
    return line + "font 'sans,10' fontscale 2 linewidth 2 pointscale 2 dashlength 1 rounded\n";
  }
  if (medium == Medium::pdf) {
    line += fmt::format("pdfcairo size {:.1f}cm,{:.1f}cm ", centimetres * width, centimetres * height);
    return line + "font 'sans,11' linewidth 0.75 pointscale 0.6 rounded\n";
  }
  line += fmt::format("svg size {:.0f},{:.0f} ", width, height);
  return line + "dynamic font 'sans-serif,14' background 'white' rounded\n";
}

std::string axis_settings(std::string_view name, const Axis& axis, Medium medium) {
  std::string lines = fmt::format("set {}label {} noenhanced\n", name, in_quotes(axis.label));
  if (!axis.logarithmic) return lines;
  lines += fmt::format("set logscale {}\n", name);
  // Once the labels skip decades, the minor marks crowd into a smudge.
  if (axis.to > 1e8 * axis.from) lines += fmt::format("unset m{}tics\n", name);
  const bool powers =
      medium != Medium::terminal && axis.to >= 1000 * axis.from && (axis.from < 1 || axis.to > 1e4);
  return lines + fmt::format("set format {} '{}'\n", name, powers ? "10^{%T}" : "%g");
}

/// gnuplot reads a number with no point or exponent as an integer, which a large one overflows.
std::string range(std::string_view name, double from, double to) {
  return fmt::format("set {}range [{:#}:{:#}]\n", name, from, to);
}

}  // namespace antiphon::cli
