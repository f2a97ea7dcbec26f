scan_sources = files(
  'event_cursor.cpp',
  'events.cpp',
  'selection.cpp',
  'slices.cpp',
)
