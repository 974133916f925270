case_files += files(
  'brackets.cpp',
  'enumeration.cpp',
)
