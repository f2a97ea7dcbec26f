cli_sources = files('command_line.cpp', 'files.cpp', 'messages.cpp', 'standard_output.cpp')
cli_reading_sources = files('mapped_file.cpp', 'output.cpp', 'reading.cpp')
