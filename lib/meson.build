library_sources = files('version.cpp')
subdir('numerics')
subdir('text')
subdir('channel')
subdir('capacity')
subdir('optimum')
subdir('finite')
subdir('network')
subdir('simulate')
subdir('statistics')
subdir('memories')
subdir('io')

# One binary serves every x86-64: a portable target, AVX2 and two levels of AVX-512. Arm's scalable vectors
# cannot be members of a struct, so Arm uses NEON. Highway gives better targets lower bits, and Arm's begin at
# bit 15, so the two differences name every target above AVX3_DL and above NEON, in any release.
vector_targets = [
  '-DHWY_WANT_AVX3_DL',
  '-DANTIPHON_UNUSED_TARGETS=((HWY_AVX3_DL-1)|HWY_SSE4|HWY_SSSE3|(HWY_NEON-(1LL<<15)))',
  '-DHWY_DISABLED_TARGETS=ANTIPHON_UNUSED_TARGETS',
]

# These are headers alone, for which Meson's dependency() is unreliable.
foreach header : ['boost/math/tools/minima.hpp', 'fast_float/fast_float.h']
  cpp.has_header(header, required: true)
endforeach

internals = declare_dependency(
  include_directories: [public_includes, include_directories('.')],
  compile_args: vector_targets + ['-fno-math-errno'],
  dependencies: [
    fmt_dep,
    dependency('gsl'),
    dependency('libhwy'),
    dependency('threads'),
  ],
)

# Left to pair up the two ends of a range, the compiler stalls the kernels on store forwarding.
kernel = static_library(
  'antiphon_kernel',
  kernel_sources,
  cpp_args: cpp.get_supported_arguments('-fno-tree-slp-vectorize'),
  dependencies: internals,
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)

# Compiled once, then linked into the shared library, the program, the Python module and the tests.
core = static_library(
  'antiphon_core',
  library_sources,
  objects: kernel.extract_all_objects(recursive: false),
  cpp_pch: 'pch/common.hpp',
  cpp_args: '-DANTIPHON_VERSION="@0@"'.format(meson.project_version()),
  dependencies: internals,
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)
core_dep = declare_dependency(link_with: core, include_directories: public_includes)
