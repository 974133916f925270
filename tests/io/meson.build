case_files = files(
  'measured.cpp',
  'networks.cpp',
  'runs.cpp',
  'table_reader.cpp',
)
