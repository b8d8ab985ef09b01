test_programs += {
  'name': 'execute/versions',
  'sources': files('test_versions.c'),
  'deps': [snippet_dep],
}
