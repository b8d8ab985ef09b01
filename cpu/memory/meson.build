cpu_sources += files(
  'bus.c',
  'journal.c',
  'map.c',
  'memory.c',
)
