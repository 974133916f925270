library_sources += files(
  'additive_families.cpp',
  'binary_families.cpp',
  'channel.cpp',
  'density.cpp',
  'listed_channels.cpp',
  'mixture.cpp',
  'sampling.cpp',
  'spec.cpp',
  'state.cpp',
  'table.cpp',
)
