case_files = files(
  'check.cpp',
  'debiased.cpp',
)
