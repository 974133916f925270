library_sources += files(
  'list_layout.cpp',
  'matrix_layout.cpp',
  'measured.cpp',
  'network_file.cpp',
  'observations.cpp',
  'row.cpp',
  'run_file.cpp',
  'table_reader.cpp',
  'tally.cpp',
  'words.cpp',
)
