case_files = files(
  'delimited.cpp',
  'measured.cpp',
)
