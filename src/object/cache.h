/*
 * The build-ID cache, in perf's layout, which keeps a recording's files after the originals change:
 *
 *     CACHE/usr/bin/ls/ID/elf          (or debug, kallsyms, vdso, jit)
 *     CACHE/.build-id/ID[:2]/ID[2:]    a link to that directory
 *
 * Adding what is already there costs next to nothing, and several processes may add at once.
 */
#pragma once

#include "arch/machine.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"
#include "sample/build_id.h"

#define CACHED_BINARY "elf"
#define CACHED_DEBUG_FILE "debug"
#define CACHED_KALLSYMS "kallsyms"
#define CACHED_VDSO "vdso"
#define CACHED_JIT_DATA "jit"
#define CACHE_LINK_TO_ROOT "../../"

/* `given` unless it is NULL, else $PERF_BUILDID_DIR, else ~/.debug. Release it with free(). */
NEVER_NULL char *cache_directory(const char *given);

/* ".build-id/ab/cdef...". Release it with free(). */
NEVER_NULL char *cache_link_name(const struct build_id *id);

/* A path made relative, with no part that leaves its directory. Release it with free(). */
NEVER_NULL char *cache_confine(const char *name);

/* "usr/bin/ls/ID". Release it with free(). */
NEVER_NULL char *cache_entry_name(const char *name, const struct build_id *id);

/* Where one of an ID's files is, if it is there at all. Release it with free(). */
NEVER_NULL char *cache_path(const char *cache, const struct build_id *id, const char *leaf);

/* The size is 0 if the file cannot be read, is not ELF or has no build ID. */
struct build_id file_build_id(const char *path);

/*
 * Links or copies the ELF file at `source`, which must have this ID. `name` is the path that the
 * recorded process used; `source` differs from it for a process in a container.
 */
struct error *cache_add_elf(const char *cache, const char *name, const struct build_id *id,
                            const char *leaf, const char *source);

/* The running kernel's symbols. Fails if the kernel hides its addresses from this user. */
struct error *cache_add_kallsyms(const char *cache, const struct build_id *kernel_id);

/* The running kernel's vdso for one type of process. With a NULL cache, only gives its ID. */
struct error *cache_add_vdso(const char *cache, enum abi_type abi, struct build_id *id);

/*
 * The JIT map or jitdump that is open as `fd`. `id` gets a digest of its contents. A recording that
 * lists this ID for `name` (/tmp/perf-PID.map, or the jitdump's mapped path) finds the copy.
 */
struct error *cache_add_jit_data(const char *cache, const char *name, int fd, struct build_id *id);

/* Whether there is a binary, symbol list, vdso or JIT data for this ID. */
bool cache_has(const char *cache, const struct build_id *id);

/* Appends "ID NAME" as a line, the way perf lists build IDs. */
void build_id_append_line(struct buffer *out, const struct build_id *id, const char *name);

struct cache_entry {
    struct build_id id;
    char *name;
};
typedef VECTOR(struct cache_entry) cache_entries;

/* In order of ID. A cache that does not exist is empty. */
void cache_list(const char *cache, cache_entries *entries);
void cache_entries_release(cache_entries *entries);

struct error *cache_remove(const char *cache, const struct cache_entry *entry);
