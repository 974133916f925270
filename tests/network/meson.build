case_files = files(
  'decode.cpp',
  'network.cpp',
)
