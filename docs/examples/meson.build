shop_header = custom_target(
  input: 'shop.json',
  output: 'shop.hpp',
  command: [jfrgen, '--namespace', 'shop', '@INPUT@', '-o', '@OUTPUT@'],
)
examples = [
  executable('write_requests', 'write_requests.cpp', dependencies: jfr_dep),
  executable('write_orders', 'write_orders.cpp', shop_header, dependencies: jfr_dep),
  executable('sum_durations', 'sum_durations.c', dependencies: jfr_read_dep),
  executable('top_methods', 'top_methods.cpp', dependencies: jfr_read_dep),
]
if has_recorder
  examples += [
    executable('record_events', 'record_events.c', dependencies: jfr_dep),
    executable('record_orders', 'record_orders.cpp', shop_header, dependencies: jfr_dep),
  ]
endif
