/* perf.data, with the binaries that it maps, through every command that reads one. */
#include "fuzz/support/folder.h"

static const char *const command_lines[] = {
    "script",
    "script --header -I --show-task-events --show-mmap-events --show-switch-events -F +srcline",
    "script --show-namespace-events --show-cgroup-events --show-lost-events -F +misc,+dsoff",
    "script --show-bpf-events --show-text-poke-events --show-round-events",
    "script --itrace=i3ibg4l4e -F +addr,+flags,+insn,+brstacksym,+brstackinsn",
    "script -F +iregs,+uregs,+data_src,+weight,+phys_addr",
    "script -D",
    "report --stdio",
    "report --json -s pid,srcline,symbol",
    "report --stdio --hierarchy --group -g folded -s cpu,time,trace,dso",
    "report --stdio --branch-history",
    "report --stdio --mem-mode",
    "report --quality",
    "annotate --stdio",
    "branches --json",
    "export --format autofdo",
    "export --format svg",
    "export --format firefox",
    "export --format pprof -o out",
    "export --format perfetto -o out",
    "report --html out",
    "inject -o out.data --itrace=i9il -B --convert-callchain",
    "archive -o out.tar",
};
static const char *const lines_without_symbols[] = {"evlist -v --trace-fields", "stat report"};

const unsigned fuzz_variant_count = ARRAY_COUNT(command_lines) + ARRAY_COUNT(lines_without_symbols);

void fuzz_one(struct span input, unsigned variant)
{
    folder_unpack(input, "perf.data");
    if (variant < ARRAY_COUNT(command_lines))
        folder_run("%s -i perf.data --jobs 1 --symfs .,flat", command_lines[variant]);
    else
        folder_run("%s -i perf.data", lines_without_symbols[variant - ARRAY_COUNT(command_lines)]);
}
