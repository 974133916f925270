# The package is laid out whole in the build folder, so that it can be imported from there.
package_files = [
  '__init__.py',
  '_arrays.py',
  '_capacity.py',
  '_channel.py',
  '_commands.py',
  '_core.pyi',
  '_finite.py',
  '_messages.py',
  '_options.py',
  '_recall.py',
  '_result.py',
  '_simulate.py',
  '_tables.py',
  '_theory.py',
  'py.typed',
]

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
