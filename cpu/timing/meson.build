cpu_sources += files(
  'classes.c',
  'line_cache.c',
  'operands.c',
  'overlapped.c',
  'serial.c',
  'table.c',
  'timing.c',
  'waits.c',
)
