library_sources += files(
  'additive_families.cpp',
  'binary_families.cpp',
  'channel.cpp',
  'density.cpp',
  'input_law.cpp',
  'listed_channels.cpp',
  'mixture.cpp',
  'model.cpp',
  'spec.cpp',
  'state.cpp',
  'table.cpp',
)
