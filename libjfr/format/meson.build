format_sources = files(
  'chunk_header.cpp',
  'strings.cpp',
)
