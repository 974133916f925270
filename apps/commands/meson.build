framework_sources = files(
  'framework/arguments.cpp',
  'framework/channels.cpp',
  'framework/destination.cpp',
  'framework/lists.cpp',
  'framework/output.cpp',
  'framework/settings.cpp',
  'framework/table.cpp',
)

commands_sources = files(
  'channel.cpp',
  'check.cpp',
  'command.cpp',
  'decode.cpp',
  'design.cpp',
  'error.cpp',
  'gamma.cpp',
  'matrix_option.cpp',
  'optimum.cpp',
  'recall.cpp',
  'scaling.cpp',
  'setting_options.cpp',
  'simulate.cpp',
  'table.cpp',
)
