case_files = files(
  'simulate.cpp',
)
