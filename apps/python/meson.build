# What must be built before the package can be imported; nothing if Python's parts are missing.
module_parts = []

wanted = get_option('python')
if wanted.disabled()
  subdir_done()
endif

python = import('python').find_installation(get_option('interpreter'), pure: false, required: wanted)
if not python.found()
  subdir_done()
endif

# An environment's own pybind11 comes first, since the system's may be older than its interpreter.
own_pybind11 = run_command(python, '-c', 'import pybind11; print(pybind11.get_include())', check: false)
if own_pybind11.returncode() == 0 and own_pybind11.stdout().strip() != '/usr/include'
  pybind11_dep = declare_dependency(compile_args: ['-isystem', own_pybind11.stdout().strip()])
else
  pybind11_dep = dependency('pybind11', required: wanted)
endif
python_dep = python.dependency(required: wanted, include_type: 'system')

if pybind11_dep.found() and python_dep.found() and cpp.has_header('Python.h', dependencies: python_dep, required: wanted)
  module_sources = files('module.cpp')
  subdir('antiphon')
endif
