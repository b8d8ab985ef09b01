test_programs += {
  'name': 'gdb/server',
  'sources': files('test_server.c'),
  'deps': [scenario_dep],
}
