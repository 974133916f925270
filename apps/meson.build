# The command line and the Python module.
