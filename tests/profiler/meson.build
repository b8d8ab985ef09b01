profiles_lib = static_library(
  'profiles',
  files('profiles.c', 'read_everything.c'),
  dependencies: [support_dep, profiler_dep],
  build_by_default: false,
)
profiles_dep = declare_dependency(link_with: profiles_lib, dependencies: profiler_dep)

foreach topic : ['exports', 'formats', 'gates', 'report', 'store', 'text']
  test_programs += {
    'name': 'profiler/' + topic,
    'sources': files('test_@0@.c'.format(topic)),
    'deps': [profiles_dep],
  }
endforeach
