doctest_dep = dependency('doctest')
test_support = declare_dependency(
  link_with: static_library('test_main', 'main.cpp', dependencies: doctest_dep),
  include_directories: include_directories('.'),
  compile_args: '-DANTIPHON_DATA_DIR="@0@"'.format(meson.project_source_root() / 'data'),
  dependencies: [doctest_dep, core_dep, internals],
)

foreach layer : ['numerics', 'channel', 'capacity', 'optimum', 'finite', 'simulate']
  found = run_command('sh', '-c', 'ls ' + layer + '/*.cpp 2>/dev/null; true', check: true).stdout().split()
  if found.length() > 0
    test(layer, executable('test_' + layer, found, dependencies: test_support, cpp_args: '-O1'), timeout: 600)
  endif
endforeach

subdir('bench')
