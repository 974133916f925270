cli_sources = files(
  'formats/cells.cpp',
  'formats/latex.cpp',
  'formats/layout.cpp',
  'formats/records.cpp',
  'main.cpp',
  'manual.cpp',
  'plot/figure.cpp',
  'plot/gnuplot.cpp',
  'plot/script.cpp',
  'progress.cpp',
  'spool.cpp',
)
