doctest_dep = dependency('doctest', required: get_option('tests'), disabler: true)
test_support = declare_dependency(
  link_with: static_library('test_main', 'main.cpp', dependencies: doctest_dep),
  include_directories: include_directories('.'),
  compile_args: '-DANTIPHON_DATA_DIR="@0@"'.format(meson.project_source_root() / 'data'),
  dependencies: [doctest_dep, core_dep, internals],
)

quick_to_compile = get_option('optimization') in ['2', '3'] ? ['-O1'] : []

layers = ['numerics', 'channel', 'capacity', 'optimum', 'finite', 'network', 'simulate', 'statistics', 'memories', 'io']
foreach layer : layers + ['commands']
  subdir(layer)
  linked = layer == 'commands' ? [test_support, commands_dep] : [test_support]
  cases = executable('test_' + layer, case_files, dependencies: linked, cpp_args: quick_to_compile)
  test(layer, cases, suite: 'doctest', timeout: 600)
endforeach

# With the library's own optimisation.
test('compiler', executable('test_compiler', 'compiler.cpp', dependencies: test_support), suite: 'doctest')

tester = import('python').find_installation(
  get_option('interpreter'),
  modules: ['pytest'],
  required: get_option('tests'),
  disabler: true,
)
test_environment = {
  'ANTIPHON': antiphon_program.full_path(),
  'ANTIPHON_LIBRARY': shared.full_path(),
  'ANTIPHON_COMPILER': ' '.join(cpp.cmd_array() + get_option('cpp_args') + get_option('cpp_link_args') + ['-w']),
  'PYTHONPATH': meson.project_build_root() / 'apps/python',
  'PYTHONDONTWRITEBYTECODE': '1',
}

foreach suite : module_parts.length() > 0 ? ['cli', 'python', 'docs'] : ['cli']
  test(
    suite,
    tester,
    args: ['-m', 'pytest', '-q', meson.current_source_dir() / suite],
    env: test_environment,
    depends: [antiphon_program, module_parts, suite == 'docs' ? shared : []],
    suite: 'pytest',
    priority: 1,
    timeout: 900,
  )
endforeach

subdir('bench')
