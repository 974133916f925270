library_sources += files(
  'hopfield.cpp',
  'hopfield_theory.cpp',
  'kanerva.cpp',
  'kanerva_memory.cpp',
  'kanerva_theory.cpp',
  'patterns.cpp',
  'recall.cpp',
  'recall_trials.cpp',
  'sign_matrix.cpp',
  'two_phase.cpp',
)
