case_files = files(
  'built_networks.cpp',
  'simulate.cpp',
)
