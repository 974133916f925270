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

# Most of a build goes in parsing the same headers and instantiating the same templates again, so each folder
# is compiled as one unit, and the names in its unnamed namespaces must differ. Vector code is listed in
# vectors.cpp instead.
as_one = ['unity=on', 'unity_size=100']
library_part = {'dependencies': internals, 'gnu_symbol_visibility': 'inlineshidden', 'pic': true}
parts = []
foreach folder : [
  'numerics',
  'text',
  'channel',
  'capacity',
  'optimum',
  'finite',
  'network',
  'simulate',
  'statistics',
  'memories',
  'io',
]
  library_sources = []
  subdir(folder)
  parts += static_library('antiphon_' + folder, library_sources, override_options: as_one, kwargs: library_part)
endforeach

# Vector code allows for its own rounding, and gains from fused products.
fused = ['-ffp-contract=fast']
parts += static_library('antiphon_vectors', 'vectors.cpp', cpp_args: fused, kwargs: library_part)

# Left to pair up the two ends of a range, the compiler stalls the kernels on store forwarding.
parts += static_library(
  'antiphon_kernel',
  'capacity/fast/kernel.cpp',
  cpp_args: fused + cpp.get_supported_arguments('-fno-tree-slp-vectorize'),
  kwargs: library_part,
)

# Compiled once, then linked into the shared library, the program, the Python module and the tests.
core = static_library(
  'antiphon_core',
  'version.cpp',
  link_whole: parts,
  cpp_args: '-DANTIPHON_VERSION="@0@"'.format(meson.project_version()),
  kwargs: library_part,
)
core_dep = declare_dependency(link_with: core, include_directories: public_includes)
