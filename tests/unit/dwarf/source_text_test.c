#include "dwarf/source_text.h"

#include <stdio.h>

#include "base/file.h"
#include "support/test.h"

static void finds_a_moved_file_and_keeps_its_text_harmless(void **state)
{
    char directory[] = "/tmp/perch-source-XXXXXX";
    assert_non_null(mkdtemp(directory));
    AUTO_FREE char *path = text_format("%s/a.c", directory);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("\xef\xbb\xbfone\r\n\n\tthree\x1b", file);
    fclose(file);

    struct source_text_options options[2] = {0};
    vector_push(&options[0].directories, text_copy(directory));
    vector_push(&options[1].remappings, text_format("/built/here/=%s", directory));
    for (size_t i = 0; i < ARRAY_COUNT(options); i++) {
        CLEANUP(source_texts_freep) struct source_texts *texts = NULL;
        assert_ok(source_texts_new(&options[i], &texts));
        assert_string_equal(source_texts_line(texts, "/built/here/a.c", 1), "one");
        assert_string_equal(source_texts_line(texts, "/built/here/a.c", 3), "\tthree\\x1b");
        assert_null(source_texts_line(texts, "/built/here/a.c", 0));
        assert_null(source_texts_line(texts, "/built/here/a.c", 4));
        assert_null(source_texts_line(texts, "/built/herea.c", 1));
        text_list_release(&options[i].directories);
        text_list_release(&options[i].remappings);
    }
    unlink(path);
    rmdir(directory);
}

static void refuses_a_malformed_remapping(void **state)
{
    struct source_text_options options = {0};
    vector_push(&options.remappings, text_copy("/old"));
    struct source_texts *texts;
    assert_fails_with(source_texts_new(&options, &texts), "OLD=NEW");
    text_list_release(&options.remappings);
}

TEST_MAIN(TEST(finds_a_moved_file_and_keeps_its_text_harmless), TEST(refuses_a_malformed_remapping))
