library_sources += files(
  'bit_matrix.cpp',
  'likelihood_search.cpp',
  'network.cpp',
  'output_sampler.cpp',
  'random_links.cpp',
  'step.cpp',
)
