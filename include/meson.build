public_includes = include_directories('.')
install_subdir('antiphon', install_dir: get_option('includedir'))
