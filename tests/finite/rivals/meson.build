case_files += files(
  'brackets.cpp',
  'enumeration.cpp',
  'pair_sum.cpp',
)
