library_sources += files(
  'contests.cpp',
  'efficient.cpp',
  'exact.cpp',
  'rivals.cpp',
  'swap_bounds.cpp',
)
