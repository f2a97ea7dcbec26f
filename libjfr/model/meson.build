model_sources = files(
  'declare.cpp',
  'element_tree.cpp',
  'metadata_decoder.cpp',
  'metadata_encoder.cpp',
  'names.cpp',
  'type_rules.cpp',
  'type_table.cpp',
)
# Only the reader's library mends types.
mending_sources = files('mended_types.cpp')
