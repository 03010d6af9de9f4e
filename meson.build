project(
  'perch',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

fs = import('fs')
cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-Wshadow',
  '-Wvla',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wstrict-prototypes',
  '-Wno-unused-parameter', # callbacks share a signature
  '-Wno-missing-field-initializers', # the rest is zero by design
  language: 'c',
)

libraries = [
  dependency('threads'),
  dependency('inih'),
  dependency('libdeflate'),
  dependency('libdw').partial_dependency(compile_args: true, includes: true), # for dwarf.h
  dependency('libelf'),
  dependency('liblzma'),
  dependency('libxxhash').partial_dependency(compile_args: true, includes: true),
  dependency('libzstd'),
  dependency('ncursesw').partial_dependency(link_args: true, links: true),
  dependency('zlib'),
  cc.find_library('dl'),
  cc.find_library('iberty'),
  cc.find_library('m'),
  cc.find_library('opencsd_c_api'),
]

# The sanitizers bring allocators of their own.
if get_option('b_sanitize') == 'none'
  libraries += dependency('jemalloc')
endif

# Files are found by folder; the Makefile configures again when the list changes.
library_sources = []
command_names = []
command_list = ''
unit_tests = []
test_support_sources = []
fake_kernel_sources = []
fuzz_targets = []
fuzz_support_sources = []
foreach path : run_command('tools/list-sources', check: true).stdout().split()
  if path.startswith('src/cli/commands/')
    command_names += fs.stem(path).replace('_', '-')
    command_list += 'COMMAND(@0@) '.format(fs.stem(path))
  endif
  if path.endswith('_test.c')
    unit_tests += path
  elif path.endswith('_fuzz.c')
    fuzz_targets += path
  elif path.startswith('tests/fuzz/support/')
    fuzz_support_sources += path
  elif path.startswith('tests/fake_kernel/')
    fake_kernel_sources += path
  elif path.startswith('tests/')
    test_support_sources += path
  elif path != 'src/cli/main.c'
    library_sources += path
  endif
endforeach

configure_file(
  output: 'build_config.h',
  configuration: {
    'PERCH_VERSION': '"@0@"'.format(meson.project_version()),
    'PERCH_COMMANDS': command_list,
  },
)

library_sources += custom_target(
  'page_template',
  output: 'page_template.c',
  depfile: 'page_template.d',
  command: [find_program('tools/embed-web'), '@OUTPUT@', '@DEPFILE@'],
)

includes = include_directories('src')
core = declare_dependency(
  link_with: static_library(
    'perch', library_sources, include_directories: includes, dependencies: libraries, pic: false,
  ),
  include_directories: includes,
  dependencies: libraries,
)
perch = executable('perch', 'src/cli/main.c', dependencies: core, install: true)
subdir('packaging')

if get_option('tests')
  test_dependencies = [core, dependency('cmocka'), dependency('libtraceevent', include_type: 'system')]
  test_includes = include_directories('tests/unit')
  test_support = static_library(
    'test_support', test_support_sources,
    include_directories: test_includes, dependencies: test_dependencies, pic: false,
  )
  # perch itself, but with a stand-in for processors that the test machine lacks.
  executable(
    'perch-fake-kernel', 'src/cli/main.c', fake_kernel_sources,
    include_directories: test_includes, link_with: test_support, dependencies: test_dependencies,
  )
  foreach path : unit_tests
    name = path.replace('tests/unit/', '').replace('/', '-').replace('.c', '')
    test(name, executable(
      name, path,
      include_directories: test_includes, link_with: test_support, dependencies: test_dependencies,
    ))
  endforeach
endif

# A target runs under libFuzzer in `make fuzz`, and replays its corpus in the test builds.
if get_option('tests') or get_option('fuzz')
  fuzz_support = static_library(
    'fuzz_support', fuzz_support_sources,
    get_option('fuzz') ? 'tests/fuzz/main/libfuzzer.c' : 'tests/fuzz/main/replay.c',
    include_directories: 'tests', dependencies: core, pic: false,
  )
  foreach path : fuzz_targets
    executable(
      fs.stem(path), path,
      include_directories: 'tests', link_with: fuzz_support, dependencies: core,
      link_args: get_option('fuzz') ? ['-fsanitize=fuzzer', '-Wl,--wrap=mmap64,--wrap=munmap'] : [],
    )
  endforeach
endif
