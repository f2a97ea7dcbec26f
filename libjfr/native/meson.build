native_sources = files(
  'native_stack.cpp',
  'native_walker.cpp',
)
