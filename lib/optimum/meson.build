library_sources += files(
  'best_law.cpp',
  'debiased.cpp',
  'grid.cpp',
  'optimum.cpp',
  'peak.cpp',
  'scaling.cpp',
  'search.cpp',
  'shannon.cpp',
  'top.cpp',
)
