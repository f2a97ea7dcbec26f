cli_sources = files(
  'command_line.cpp',
  'completion.cpp',
  'files.cpp',
  'man_page.cpp',
  'messages.cpp',
  'standard_output.cpp',
)
cli_reading_sources = files('bus_error.cpp', 'output.cpp', 'reading.cpp')
