# Manual pages and completions come from the program itself, so a cross build goes without them.
if not meson.can_run_host_binaries()
  subdir_done()
endif

share = get_option('datadir')
generated = {
  'perch.1': [['help', '--roff'], get_option('mandir') / 'man1'],
  'perch': [['completion', 'bash'], share / 'bash-completion/completions'],
  '_perch': [['completion', 'zsh'], share / 'zsh/site-functions'],
  'perch.fish': [['completion', 'fish'], share / 'fish/vendor_completions.d'],
}
foreach name : command_names
  generated += {'perch-@0@.1'.format(name): [['help', '--roff', name], get_option('mandir') / 'man1']}
endforeach

foreach name, how : generated
  custom_target(
    'generated-' + name,
    output: name, command: [perch, how[0]], capture: true, install: true, install_dir: how[1],
  )
endforeach

install_subdir('../docs', install_dir: share / 'doc/perch')
install_data('../README.md', '../CHANGELOG.md', '../LICENSE', install_dir: share / 'doc/perch')
