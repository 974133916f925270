library_sources += files(
  'band_matrix.cpp',
  'best_law.cpp',
  'grid.cpp',
  'optimum.cpp',
  'scaling.cpp',
  'search.cpp',
  'shannon.cpp',
  'top.cpp',
)
