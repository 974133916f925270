benchmark_dep = dependency('benchmark', required: false, disabler: true)

executable(
  'bench',
  'capacity.cpp',
  'finite.cpp',
  'main.cpp',
  'recall.cpp',
  'rivals.cpp',
  'simulate.cpp',
  'theory.cpp',
  dependencies: [benchmark_dep, core_dep, fmt_dep],
  build_by_default: false,
)

shared_module(
  'hold_to_avx2',
  'hold_to_avx2.cpp',
  name_prefix: '',
  dependencies: dependency('libhwy'),
  build_by_default: false,
)
