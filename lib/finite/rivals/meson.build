library_sources += files(
  'continuous.cpp',
  'density_bounds.cpp',
  'efficient_bounds.cpp',
  'efficient_upper.cpp',
  'exact.cpp',
  'leads.cpp',
  'rivals.cpp',
  'rows.cpp',
  'scored_outputs.cpp',
  'second_moment.cpp',
  'swaps.cpp',
  'tilts.cpp',
  'two_rivals.cpp',
)
vector_sources += files('rival_scores.cpp')
