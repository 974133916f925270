# Of the library's private headers, the applications use only text/.
app_includes = include_directories('.', '../lib')
subdir('commands')
subdir('cli')

# What the command line and the Python module share.
commands = static_library(
  'antiphon_commands',
  commands_sources,
  cpp_pch: '../lib/pch/common.hpp',
  include_directories: app_includes,
  dependencies: [core_dep, fmt_dep],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)
commands_dep = declare_dependency(
  link_whole: commands,
  include_directories: app_includes,
  dependencies: [core_dep, fmt_dep],
)

cli = static_library(
  'antiphon_cli',
  cli_sources,
  cpp_pch: '../lib/pch/common.hpp',
  include_directories: app_includes,
  dependencies: [
    core_dep,
    fmt_dep,
    dependency('CLI11', include_type: 'system'),
    dependency('nlohmann_json', include_type: 'system'),
    dependency('threads'),
  ],
  # Only the writers of rows need speed, and -O2 gives it.
  override_options: get_option('optimization') == '3' ? ['optimization=2'] : [],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)
antiphon_program = executable(
  'antiphon',
  'cli/main.cpp',
  link_with: cli,
  dependencies: commands_dep,
  install: true,
)

# The program describes itself, so these need it to run here. A wheel has no place for them.
if meson.can_run_host_binaries() and not get_option('wheel')
  custom_target(
    output: 'antiphon.1',
    command: [antiphon_program, '--man'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
  custom_target(
    output: 'antiphon.bash',
    command: [antiphon_program, '--completion'],
    capture: true,
    install: true,
    install_dir: get_option('datadir') / 'bash-completion' / 'completions',
  )
endif

subdir('python')
