library_sources += files(
  'binary_outputs.cpp',
  'design.cpp',
  'error.cpp',
  'fixed_links.cpp',
  'general_outputs.cpp',
  'joint_tails.cpp',
  'link_search.cpp',
  'neuronal.cpp',
  'node_outputs.cpp',
  'scores.cpp',
  'setting.cpp',
)
subdir('rivals')
