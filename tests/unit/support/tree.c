#include "support/tree.h"

#include <ftw.h>
#include <stdio.h>

#include "base/file.h"
#include "base/text.h"
#include "support/test.h"

char *tree_new(void)
{
    char *tree = text_format("%s/perch-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    assert_non_null(mkdtemp(tree));
    return tree;
}

void tree_put(const char *tree, const char *text, const char *format, ...)
{
    AUTO_FREE char *below = TEXT_FORMAT_ARGUMENTS(format);
    AUTO_FREE char *path = text_format("%s/%s", tree, below);
    AUTO_FREE char *directory = text_format("%.*s", (int)(text_base_name(path) - path), path);
    assert_ok(file_make_directories(directory, 0700));
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fprintf(file, "%s\n", text);
    fclose(file);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    return remove(path);
}

void tree_free(char *tree)
{
    enum { MOST_OPEN_DIRECTORIES = 16 };
    assert_int_equal(nftw(tree, remove_entry, MOST_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS), 0);
    free(tree);
}
