case_files += files()
