app_includes = include_directories('.')

# What the command line and the Python module share.
commands = static_library(
  'antiphon_commands',
  run_command('sh', '-c', 'find commands -name "*.cpp" | sort', check: true).stdout().split(),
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

if import('fs').exists('python/meson.build')
  subdir('python')
endif
