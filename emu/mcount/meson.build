# What `thumbprint flags` points the linker to.
stub_folder = get_option('datadir') / 'thumbprint'
stub_files = custom_target(
  'mcount stub',
  output: ['mcount.o', 'libc_p.a'],
  command: [executable('write_stub', 'write_stub.c', dependencies: base_dep), '@OUTPUT@'],
  install: true,
  install_dir: stub_folder,
)
install_data('mcount.S', install_dir: stub_folder)

stub_place = configuration_data()
stub_place.set_quoted('STUB_FOLDER', get_option('prefix') / stub_folder)
configure_file(output: 'folder.h', configuration: stub_place)
