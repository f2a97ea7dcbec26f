write_sources = files(
  'chunk_writer.cpp',
  'constant_pools.cpp',
  'datum_encoder.cpp',
  'stack_interner.cpp',
  'writer.cpp',
)
