case_files = files(
  'capacity.cpp',
  'overlap.cpp',
  'shortcuts.cpp',
)
