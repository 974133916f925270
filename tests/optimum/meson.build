case_files = files(
  'optimum.cpp',
  'shannon.cpp',
  'theory.cpp',
)
