library_sources += files(
  'binary_outputs.cpp',
  'both_miss.cpp',
  'design.cpp',
  'error.cpp',
  'fixed_links.cpp',
  'general_outputs.cpp',
  'joint_tails.cpp',
  'least_risk.cpp',
  'link_search.cpp',
  'neuronal.cpp',
  'node_outputs.cpp',
  'node_pair.cpp',
  'scores.cpp',
  'setting.cpp',
)
subdir('rivals')
