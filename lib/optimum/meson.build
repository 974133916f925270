library_sources += files(
  'best_law.cpp',
  'grid.cpp',
  'optimum.cpp',
  'scaling.cpp',
  'search.cpp',
  'shannon.cpp',
  'top.cpp',
)
