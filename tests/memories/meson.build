case_files = files(
  'memories.cpp',
  'recall.cpp',
)
