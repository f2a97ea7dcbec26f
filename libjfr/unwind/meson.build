unwind_sources = files(
  'cfi_program.cpp',
  'eh_frame.cpp',
  'guarded_memory.cpp',
  'instructions.cpp',
  'libraries.cpp',
  'loaded_objects.cpp',
  'unwinder.cpp',
)
symbol_sources = files(
  'frame_pointers.cpp',
  'symbols.cpp',
)
