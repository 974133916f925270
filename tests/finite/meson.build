case_files = files(
  'enumeration.cpp',
  'error.cpp',
)
subdir('rivals')
