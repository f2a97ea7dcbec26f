native_sources = files(
  'native_walker.cpp',
)
