unwind_sources = files(
  'frame_pointers.cpp',
  'symbols.cpp',
)
