# The package is laid out whole in the build folder, so that it can be imported from there.
package_files = run_command('sh', '-c', 'ls *.py *.pyi py.typed', check: true).stdout().split()

module_parts += [
  python.extension_module(
    '_core',
    module_sources,
    dependencies: [commands_dep, pybind11_dep, python_dep],
    gnu_symbol_visibility: 'inlineshidden',
    subdir: 'antiphon',
    install: true,
  ),
]
foreach name : package_files
  module_parts += import('fs').copyfile(name)
endforeach
python.install_sources(package_files, subdir: 'antiphon')
alias_target('module', module_parts)
