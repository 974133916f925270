case_files = files(
  'check.cpp',
  'confidence.cpp',
  'debiased.cpp',
  'mistakes.cpp',
)
