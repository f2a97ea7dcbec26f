jfrdump = executable(
  'jfrdump',
  'encode.cpp',
  'inspect.cpp',
  'main.cpp',
  'metadata.cpp',
  'print.cpp',
  'summary.cpp',
  kwargs: tool_options,
)
