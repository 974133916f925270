# Of the library's private headers, the applications use only text/.
app_includes = include_directories('.', '../lib')
subdir('commands')
subdir('cli')

# The library does the heavy work, and this code compiles much faster with less optimisation.
lightly_optimised = get_option('optimization') in ['2', '3'] ? ['optimization=1'] : []

# Most of the time goes in instantiating the same templates again, unless sources are compiled as one.
app_options = lightly_optimised + as_one

# What the command line and the Python module share.
commands = static_library(
  'antiphon_commands',
  commands_sources,
  override_options: app_options,
  include_directories: app_includes,
  dependencies: [core_dep, fmt_dep],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)
commands_dep = declare_dependency(
  link_with: commands,
  include_directories: app_includes,
  dependencies: [core_dep, fmt_dep],
)

antiphon_program = executable(
  'antiphon',
  cli_sources,
  override_options: app_options,
  dependencies: [commands_dep, dependency('CLI11', include_type: 'system'), dependency('threads')],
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
