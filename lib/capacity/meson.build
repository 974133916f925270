library_sources += files(
  'capacity.cpp',
  'careful.cpp',
  'chosen_rows.cpp',
  'equation_18.cpp',
  'equations.cpp',
  'expansion.cpp',
  'growth_rate.cpp',
  'link_outputs.cpp',
  'overlap/recursion.cpp',
  'overlap/overlap.cpp',
)
