library_sources += files(
  'continuous.cpp',
  'density_bounds.cpp',
  'efficient_upper.cpp',
  'exact.cpp',
  'leads.cpp',
  'rivals.cpp',
  'scored_outputs.cpp',
  'second_moment.cpp',
  'swaps.cpp',
  'tilts.cpp',
  'two_rivals.cpp',
)
