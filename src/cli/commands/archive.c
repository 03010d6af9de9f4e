#include <errno.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/common_options.h"
#include "object/bundle.h"
#include "pipeline/hit_objects.h"

struct archive_values {
    struct session_options session;
    const char *output;
};

#define OPTIONS_OF struct archive_values
static const struct option_spec options[] = {
    OPT_TEXT('o', "output", output, "FILE", "the archive, or - (the recording's name with .tar)"),
    OPT_IGNORED(0, "all", NULL, "accepted; the recording is always included"),
    OPT_GROUP(session, input_options),
    OPT_GROUP(session, symbol_options),
    {0},
};

static struct error *add_file(const struct bundle *bundle, const char *path, const char *name)
{
    CLEANUP(file_unmap) struct span bytes = {0};
    TRY(file_map(path, &bytes));
    return archive_write_member(bundle->output,
                                &(struct archive_member){name, bytes, NULL, bundle->modified_at});
}

static struct error *add_part(const struct bundle *bundle, const char *directory, const char *part,
                              bool *exists)
{
    AUTO_FREE char *path = text_format("%s/%s", directory, part);
    AUTO_FREE char *name = text_format(ARCHIVED_RECORDING "/%s", part);
    *exists = access(path, F_OK) == 0;
    return *exists ? add_file(bundle, path, name) : NULL;
}

static struct error *add_recording(const struct bundle *bundle, const struct session *session)
{
    static const char *const parts[] = {"data", "kcore_dir/kallsyms", "kcore_dir/modules",
                                        "kcore_dir/kcore"};
    const char *directory = session->recording->directory;
    if (!directory)
        return add_file(bundle, session->options.input, ARCHIVED_RECORDING);
    bool exists;
    for (size_t i = 0; i < ARRAY_COUNT(parts); i++)
        TRY(add_part(bundle, directory, parts[i], &exists));
    for (unsigned number = 0; number == 0 || exists; number++) {
        AUTO_FREE char *part = text_format("data.%u", number);
        TRY(add_part(bundle, directory, part, &exists));
    }
    return NULL;
}

static struct error *check_paths(const struct session *session, const char *output)
{
    const char *input = session->options.input;

    if (session->recording->archive)
        return error_new("%s: is an archive already", input);
    if (!input_can_be_read_again(input))
        return error_new("a stream cannot be archived; save it to a file, and name that");
    if (text_equal(output, "-") && isatty(STDOUT_FILENO))
        return error_new("standard output is a terminal; name a file with -o");
    return NULL;
}

static struct error *write_archive(struct session *session, const char *path)
{
    AUTO_VECTOR object_list objects = {0};
    CLEANUP(output_file_release) struct output_file output = {0};
    CLEANUP(bundle_release) struct bundle bundle = {&output, session->recording->modified_at};
    TRY(check_paths(session, path));
    TRY(output_file_open(&output, path, S_IRUSR | S_IWUSR));
    TRY(session_find_hit_objects(session, &objects));
    TRY(add_recording(&bundle, session));
    for (size_t i = 0; i < objects.count; i++) {
        log_progress("archiving", i, objects.count);
        TRY(bundle_add(&bundle, objects.items[i]));
    }
    log_progress_end();
    TRY(archive_write_end(&output));
    TRY(output_file_commit(&output));
    session_explain_problems(session);
    log_warning("wrote the recording and %zu file%s to %s; read it with perch report -i",
                bundle.files.ids.count, bundle.files.ids.count == 1 ? "" : "s",
                text_equal(path, "-") ? "standard output" : path);
    return NULL;
}

static struct error *run(struct invocation *invocation)
{
    struct archive_values *values = invocation->values;
    invocation->output = values->output;
    if (invocation->operands.count + (values->session.input != NULL) > 1)
        return error_new("archive takes one recording");
    if (invocation->operands.count)
        values->session.input = invocation->operands.items[0];
    if (!values->session.input)
        values->session.input = "perf.data";
    values->session.no_itrace = true;
    CLEANUP(session_freep) struct session *session = NULL;
    TRY(command_open_session(invocation, &values->session, &session));
    int length = (int)strlen(values->session.input);
    while (length > 1 && values->session.input[length - 1] == '/')
        length--;
    AUTO_FREE char *usual_output = text_format("%.*s.tar", length, values->session.input);
    return write_archive(session, values->output ? values->output : usual_output);
}

const struct command command_archive = {
    .name = "archive",
    .summary = "pack a recording with the files that name it",
    .usage = "[options] [RECORDING]",
    .description =
        "Writes one tar file with a recording and the binaries, debug files, vdsos, kernel "
        "symbols\n"
        "and JIT data that its samples need. Any command reads that file on any machine.\n"
        "\n"
        "    perch archive\n"
        "    perch report -i perf.data.tar",
    .options = options,
    .values_size = sizeof(struct archive_values),
    .takes_operands = true,
    .run = run,
};
