case_files = files(
  'binomial.cpp',
  'elementary.cpp',
  'random.cpp',
  'sums.cpp',
)
