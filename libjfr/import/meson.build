import_sources = files(
  'encode_json.cpp',
  'extract_schema.cpp',
  'json_reader.cpp',
  'json_values.cpp',
  'known_stacks.cpp',
)
