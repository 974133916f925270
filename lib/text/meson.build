library_sources += files(
  'text.cpp',
)
