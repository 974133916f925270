library_sources += files(
  'counts.cpp',
  'evidence.cpp',
  'in_law/fixed_links.cpp',
  'in_law/in_law.cpp',
  'in_law/link_counts.cpp',
  'in_law/response.cpp',
  'in_law/rivals.cpp',
  'literal.cpp',
  'runner.cpp',
  'simulate.cpp',
)
