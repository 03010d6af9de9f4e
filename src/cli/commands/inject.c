#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/common_options.h"
#include "output/rewrite/rewrite.h"

struct inject_values {
    struct session_options session;
    struct rewrite_options rewrite;
    const char *output;
};

#define OPTIONS_OF struct inject_values
static const struct option_spec options[] = {
    OPT_TEXT('i', "input", session.input, "FILE", "the recording: a file, a directory or - (-)"),
    OPT_TEXT('o', "output", output, "FILE", "the new recording, or - (-)"),
    OPT_TEXT(0, "itrace", session.itrace, "SPEC",
             "replace a hardware trace with samples, such as i100000il", .default_value = "",
             .value_is_attached = true),
    OPT_FLAG(0, "strip", rewrite.strips, "with --itrace: drop all other samples"),
    OPT_FLAG(0, "convert-callchain", rewrite.converts_callchains,
             "unwind DWARF stacks, and write call chains in place of their copies"),
    OPT_FLAG('j', "jit", rewrite.merges_jit, "make a recording's jitdump code known to perf"),
    OPT_FLAG('b', "build-ids", rewrite.lists_build_ids, "list the build IDs of mapped binaries"),
    OPT_FLAG(0, "buildid-all", rewrite.lists_build_ids, "the same"),
    OPT_FLAG('B', "mmap2-buildids", rewrite.puts_build_ids_in_mappings,
             "put build IDs in the mapping records"),
    OPT_FLAG(0, "mmap2-buildid-all", rewrite.puts_build_ids_in_mappings, "the same"),
    OPT_TEXT(0, "known-build-ids", rewrite.known_build_ids, "'ID PATH,...'",
             "use these build IDs for these paths"),
    OPT_IGNORED(0, "unwind-style", "STYLE", "accepted; perch has one unwinder"),
    OPT_GROUP(session, input_options),
    OPT_GROUP(session, symbol_options),
    {0},
};

static struct error *check(const struct inject_values *values)
{
    if (values->rewrite.strips && !values->session.itrace)
        return error_new("--strip needs --itrace");
    if (text_equal(values->session.input, "-") && isatty(STDIN_FILENO))
        return error_new("name the recording with -i, or pipe it in");
    if (text_equal(values->output, "-") && isatty(STDOUT_FILENO))
        return error_new("a recording is not text; name a file with -o, or pipe it on");
    return NULL;
}

static struct error *run(struct invocation *invocation)
{
    struct inject_values *values = invocation->values;
    invocation->output = values->output;
    TRY(check(values));
    values->session.no_itrace = !values->session.itrace;
    values->session.default_itrace = "ib";
    values->session.keep_deferred_apart = true;
    CLEANUP(session_freep) struct session *session = NULL;
    TRY(command_open_session(invocation, &values->session, &session));

    CLEANUP(output_file_release) struct output_file file = {0};
    TRY(output_file_open(&file, values->output, S_IRUSR | S_IWUSR));
    CLEANUP(writer_freep)
    struct writer *writer = writer_new((struct writer_options){
        .fd = file.fd,
        .name = file.path,
        .is_pipe_format = !file.is_pending,
        .swap = session->recording->swap,
    });
    struct rewrite_totals totals;
    TRY(rewrite_recording(session, &values->rewrite, writer, &totals));
    TRY(output_file_commit(&file));
    rewrite_explain_cut_stacks(&totals);
    session_explain_problems(session);
    return NULL;
}

const struct command command_inject = {
    .name = "inject",
    .summary = "rewrite a recording: decode its trace, unwind its stacks or add build IDs",
    .usage = "[OPTIONS] -i FILE -o FILE",
    .description = "Writes a changed copy of a recording, for perch, perf and other tools.\n\n"
                   "  perch inject -i perf.data -o branches.data --itrace=i100000il --strip\n"
                   "  perch inject -i perf.data -o small.data --convert-callchain\n"
                   "  perch record -o - ./my-program | perch inject -b | perch report",
    .options = options,
    .values_size = sizeof(struct inject_values),
    .defaults = &(const struct inject_values){.session.input = "-", .output = "-"},
    .run = run,
};
