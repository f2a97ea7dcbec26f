os_sources = files(
  'cpu_timer_linux.cpp',
  'fast_clock.cpp',
  'fault_handler_linux.cpp',
  'kernel_copy_linux.cpp',
  'mapped_file_linux.cpp',
  'process.cpp',
  'processors_linux.cpp',
  'service_thread.cpp',
  'system_linux.cpp',
  'thread_listing_linux.cpp',
)
