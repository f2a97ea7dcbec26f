os_sources = files(
  'cpu_timer_linux.cpp',
  'fast_clock.cpp',
  'process.cpp',
  'service_thread.cpp',
  'system_linux.cpp',
)
