check_sources = files(
  'comparison.cpp',
  'constant_checks.cpp',
  'event_checks.cpp',
  'findings.cpp',
  'layout_checks.cpp',
  'repair.cpp',
  'report.cpp',
  'requirements.cpp',
  'salvage.cpp',
  'validate.cpp',
  'value_checks.cpp',
)
