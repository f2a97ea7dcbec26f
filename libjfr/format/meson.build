format_sources = files(
  'buffer.cpp',
  'chunk_header.cpp',
  'strings.cpp',
  'whole_file.cpp',
)
