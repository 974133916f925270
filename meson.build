project(
  'antiphon',
  'cpp',
  version: '0.2.1',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'b_ndebug=if-release', 'warning_level=2'],
)

cpp = meson.get_compiler('cpp')
if cpp.get_id() == 'gcc'
  # g++ 12 sees an overflow inside fmt 9's join that cannot happen.
  add_project_arguments('-Wno-stringop-overflow', language: 'cpp')
  # With this analysis, these releases delete stores that are still needed: see tests/compiler.cpp.
  release = cpp.version().split('.')
  if release[0] == '12' or release[0] + '.' + release[1] in ['13.1', '13.2', '13.3', '14.1']
    add_project_arguments('-fno-ipa-modref', language: 'cpp')
  endif
endif
# Fusing a·b + c behind our back would undo the compensated sums, and make results depend on the processor.
add_project_arguments('-ffp-contract=off', language: 'cpp')
fmt_dep = dependency('fmt')

subdir('include')
subdir('lib')
if not get_option('wheel')
  subdir('lib/package')
endif

# A parent project gets the library alone.
if meson.is_subproject()
  subdir_done()
endif

subdir('apps')
if get_option('tests').allowed() and not get_option('wheel')
  subdir('tests')
endif
