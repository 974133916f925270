benchmark_dep = dependency('benchmark', required: false, disabler: true)

executable(
  'bench',
  run_command('sh', '-c', 'ls *.cpp', check: true).stdout().split(),
  dependencies: [benchmark_dep, core_dep, fmt_dep],
  build_by_default: false,
)
