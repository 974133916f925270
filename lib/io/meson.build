library_sources += files(
  'channel_list.cpp',
  'channel_matrix.cpp',
  'matrix_header.cpp',
  'measured.cpp',
  'network_file.cpp',
  'network_pairs.cpp',
  'observations.cpp',
  'row.cpp',
  'run_file.cpp',
  'table_reader.cpp',
  'tally.cpp',
  'words.cpp',
)
