library_sources += files('pair_sum.cpp')
