library_sources += files('hopfield.cpp', 'kanerva.cpp', 'patterns.cpp', 'recall.cpp', 'two_phase.cpp')
