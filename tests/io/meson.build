case_files = files(
  'channel_list.cpp',
  'channel_matrix.cpp',
  'measured.cpp',
  'networks.cpp',
  'runs.cpp',
  'table_reader.cpp',
)
