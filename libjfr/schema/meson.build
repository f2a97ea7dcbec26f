schema_sources = files(
  'format.cpp',
  'parse.cpp',
)
