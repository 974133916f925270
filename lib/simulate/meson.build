library_sources += files(
  'evidence.cpp',
  'in_law/counted.cpp',
  'in_law/drawn.cpp',
  'in_law/rivals.cpp',
  'in_law/tilted_links.cpp',
  'literal.cpp',
  'runner.cpp',
  'simulate.cpp',
)
