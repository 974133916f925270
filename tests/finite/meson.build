case_files = files(
  'enumeration.cpp',
  'error.cpp',
  'thresholds.cpp',
)
subdir('rivals')
