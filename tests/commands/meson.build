case_files = files(
  'framework.cpp',
)
