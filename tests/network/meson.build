case_files = files(
  'network.cpp',
)
