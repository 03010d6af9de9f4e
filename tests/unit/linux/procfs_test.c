#include "linux/procfs.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "support/test.h"

static bool parse(const char *line, struct procfs_mapping *mapping)
{
    return procfs_parse_mapping((struct span){(const uint8_t *)line, strlen(line)}, mapping);
}

static void mappings_are_parsed(void **state)
{
    struct procfs_mapping mapping;
    assert_true(
        parse("7f00a000-7f00c000 r-xs 00002000 fe:1a 42     /my files/a (deleted)", &mapping));
    assert_int_equal(mapping.end - mapping.start, 0x2000);
    assert_int_equal(mapping.offset, 0x2000);
    assert_int_equal(mapping.minor, 0x1a);
    assert_int_equal(mapping.inode, 42);
    assert_int_equal(mapping.protection, PROT_READ | PROT_EXEC);
    assert_true(mapping.is_shared);
    assert_int_equal(mapping.path.size, strlen("/my files/a (deleted)"));
    assert_memory_equal(mapping.path.data, "/my files/a (deleted)", mapping.path.size);

    assert_true(parse("1000-2000 rw-p 00000000 00:00 0 ", &mapping));
    assert_int_equal(mapping.path.size, 0);
    assert_false(parse("1000-2000 rw-p", &mapping));
    assert_false(parse("", &mapping));
}

static void a_name_cannot_pass_for_another_field(void **state)
{
    const char *name = " \\\nTgid:\t1";
    struct procfs_thread thread;
    assert_int_equal(prctl(PR_SET_NAME, name), 0);
    assert_true(procfs_read_thread("/proc", getpid(), &thread));
    assert_string_equal(thread.comm, name);
    assert_int_equal(thread.pid, getpid());
    assert_int_equal(thread.parent_pid, getppid());
    assert_int_equal(thread.uid, geteuid());
    assert_true(thread.has_memory);
    assert_false(procfs_read_thread("/proc", INT32_MAX, &thread));
}

TEST_MAIN(TEST(mappings_are_parsed), TEST(a_name_cannot_pass_for_another_field))
