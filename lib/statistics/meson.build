library_sources += files(
  'check/advice.cpp',
  'check/check.cpp',
  'check/mistakes.cpp',
  'check/reference.cpp',
  'check/samples.cpp',
  'confidence.cpp',
  'counts.cpp',
  'debiased.cpp',
  'extreme_channels.cpp',
)
