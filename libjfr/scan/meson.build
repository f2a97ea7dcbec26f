scan_sources = files(
  'batch.cpp',
  'event_cursor.cpp',
  'events.cpp',
  'field_path.cpp',
  'projection.cpp',
  'selection.cpp',
  'slices.cpp',
  'stack_table.cpp',
)
