library_sources += files(
  'binary_outputs.cpp',
  'both_miss.cpp',
  'design.cpp',
  'entry_points.cpp',
  'error.cpp',
  'general_outputs.cpp',
  'least_risk.cpp',
  'neuronal.cpp',
  'node_outputs.cpp',
  'scores.cpp',
  'setting.cpp',
  'tuner.cpp',
)
subdir('rivals')
