library_sources += files(
  'list_layout.cpp',
  'matrix_header.cpp',
  'matrix_layout.cpp',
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
