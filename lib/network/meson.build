library_sources += files(
  'best_threshold.cpp',
  'bit_fields.cpp',
  'decode.cpp',
  'decoder/belief_propagation.cpp',
  'decoder/branch_and_bound.cpp',
  'decoder/climb.cpp',
  'decoder/decoder.cpp',
  'decoder/likelihood.cpp',
  'network.cpp',
  'output_sampler.cpp',
  'random_links.cpp',
  'step.cpp',
)
