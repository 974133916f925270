doctest_dep = dependency('doctest', required: get_option('tests'), disabler: true)
test_support = declare_dependency(
  link_with: static_library('test_main', 'main.cpp', dependencies: doctest_dep),
  include_directories: include_directories('.'),
  compile_args: '-DANTIPHON_DATA_DIR="@0@"'.format(meson.project_source_root() / 'data'),
  dependencies: [doctest_dep, core_dep, internals],
)

foreach layer : ['numerics', 'channel', 'capacity', 'optimum', 'finite', 'simulate', 'commands']
  found = run_command('sh', '-c', 'ls ' + layer + '/*.cpp 2>/dev/null; true', check: true).stdout().split()
  if found.length() > 0
    linked = layer == 'commands' ? [test_support, commands_dep] : [test_support]
    test(layer, executable('test_' + layer, found, dependencies: linked, cpp_args: '-O1'), timeout: 600)
  endif
endforeach

tester = import('python').find_installation(
  get_option('interpreter'),
  modules: ['pytest'],
  required: get_option('tests'),
  disabler: true,
)
programs = is_variable('antiphon_program') ? [antiphon_program] : []
test_environment = environment({
  'PYTHONPATH': meson.project_build_root() / 'apps/python',
  'PYTHONDONTWRITEBYTECODE': '1',
})
foreach program : programs
  test_environment.set('ANTIPHON', program.full_path())
endforeach

foreach suite : module_parts.length() > 0 ? ['cli', 'python', 'docs'] : ['cli']
  test(
    suite,
    tester,
    args: ['-m', 'pytest', '-q', meson.current_source_dir() / suite],
    env: test_environment,
    depends: programs + module_parts,
    priority: 1,
    timeout: 900,
  )
endforeach

subdir('bench')
