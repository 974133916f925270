case_files = files(
  'families.cpp',
)
