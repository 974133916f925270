# The shared library, and the ways in which other builds find it.
fs = import('fs')

# Before 1.0, a minor release may change the binary interface.
release = meson.project_version().split('.')

shared = shared_library(
  'antiphon',
  link_whole: core,
  link_args: cpp.get_supported_link_arguments(
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  ),
  link_depends: 'exports.map',
  version: meson.project_version(),
  soversion: release[0] + '.' + release[1],
  install: true,
)
install_subdir(meson.project_source_root() / 'include/antiphon', install_dir: get_option('includedir'))

antiphon_dep = declare_dependency(link_with: shared, include_directories: public_includes)
meson.override_dependency('antiphon', antiphon_dep)

# Given the target itself, Meson would make users install the headers of our private dependencies.
import('pkgconfig').generate(
  name: 'antiphon',
  description: 'Memory capacities of the antiphon and of noisy group testing (C++20)',
  libraries: ['-L${libdir}', '-lantiphon'],
)

cmake_dir = get_option('libdir') / 'cmake/antiphon'
cmake_values = {
  'libdir': get_option('prefix') / get_option('libdir'),
  'includedir': get_option('prefix') / get_option('includedir'),
  'library': fs.name(shared.full_path()),
  'version': meson.project_version(),
  'interface': release[0] + '.' + release[1],
}
foreach name : ['antiphon-config.cmake', 'antiphon-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values, install_dir: cmake_dir)
endforeach
