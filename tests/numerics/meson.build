case_files = files(
  'binomial.cpp',
  'elementary.cpp',
  'pair_sum.cpp',
  'random.cpp',
  'sums.cpp',
)
