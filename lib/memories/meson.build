library_sources += files('hopfield.cpp', 'kanerva.cpp', 'recall.cpp', 'two_phase.cpp')
