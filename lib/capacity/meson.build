library_sources += files(
  'capacity.cpp',
  'chosen_rows.cpp',
  'compound_poisson.cpp',
  'cumulant_form.cpp',
  'expansion.cpp',
  'growth_rate.cpp',
  'information_density.cpp',
  'mutual_information.cpp',
  'overlap/ladder.cpp',
  'overlap/overlap.cpp',
  'overlap/rung.cpp',
  'rule.cpp',
)
kernel_sources = files('kernel.cpp')
