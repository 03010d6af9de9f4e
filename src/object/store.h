/* All the objects of one recording, and where their files are looked for. One thread adds them. */
#pragma once

#include "base/error.h"
#include "object/object.h"
#include "perfdata/recording.h"
#include "perfdata/records.h"
#include "sample/task.h"

struct object_store;

struct object_store_options {
    const char *symfs; /* "DIR" or "DIR,flat" */
    const char *build_id_directory, *vmlinux, *kallsyms;
    const char *extra_file;      /* serves wherever its build ID was recorded */
    const char *debuginfod_urls; /* NULL: never ask a server; "": those in DEBUGINFOD_URLS */
    bool keep_mangled, demangle_kernel, ignore_vmlinux;
};

/* Fails if an option names a file or directory that is not there. */
struct error *object_store_new(const struct object_store_options *options,
                               const struct recording *recording, struct object_store **result);
void object_store_free(struct object_store *store);

/*
 * The mapping that an MMAP or MMAP2 record describes, with its object. `program` is the first file
 * that the process mapped to execute since its exec, or NULL; its ABI type chooses the vdso.
 */
struct mapping object_store_map(struct object_store *store, const struct mmap_record *mmap,
                                enum cpu_mode cpu_mode, struct object *program);
struct mapping object_store_map_ksymbol(struct object_store *store,
                                        const struct ksymbol_record *ksymbol);

struct timed_mapping {
    uint64_t time;
    struct mapping mapping;
};
typedef VECTOR(struct timed_mapping) timed_mappings;

/*
 * When a process maps an OBJECT_JITDUMP, at `announced_at`: appends the mappings of its code, each
 * to be made in that process at its time, in the order given where times are equal.
 */
void object_jit_mappings(struct object *object, uint64_t announced_at, timed_mappings *mappings);

/* The object that was made for a jitdump's mapping, or NULL. Any thread may call this. */
struct object *object_store_find_jitdump(struct object_store *store,
                                         const struct mmap_record *mmap);

/* Its log, which is empty if the file is not to be had. See object/jitdump.h. */
const struct jitdump *object_jitdump(struct object *object);

/* Whether to ignore a record, because it only maps again the memory that holds such code. */
bool object_store_would_hide_jit_code(struct object_store *store, const struct mmap_record *mmap);

/* Call this after a BUILD_ID record, which a pipe may bring later than the file's mapping. */
void object_store_update_build_ids(struct object_store *store);

/*
 * The object for a kernel address that no record mapped, such as init text or a module that only
 * kallsyms knows; NULL if there is none. Any thread may call this.
 */
struct object *object_store_find_kernel_object(struct object_store *store, uint64_t address);

size_t object_store_count(const struct object_store *store);
struct object *object_store_at(const struct object_store *store, size_t index);

/* Logs a line for each object that was asked for a name and had to refuse, saying why. */
void object_store_explain_problems(struct object_store *store);
