cli_sources = files(
  'formats/cells.cpp',
  'formats/latex.cpp',
  'formats/layout.cpp',
  'formats/records.cpp',
  'manual.cpp',
  'plot/curves.cpp',
  'plot/figure.cpp',
  'plot/gnuplot.cpp',
  'plot/inputs.cpp',
  'plot/script.cpp',
  'progress.cpp',
  'spool.cpp',
)
