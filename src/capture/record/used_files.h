/*
 * The files that a recording will need in order to be read: whatever its sampled processes mapped
 * to execute. They are noted as records go by, and saved in the build-ID cache at the end. A file
 * that only its process can reach, as in a container, is held open from the moment it is seen.
 */
#pragma once

#include "linux/kernel_interface.h"
#include "linux/procfs.h"
#include "perfdata/encoder.h"

struct used_files *used_files_new(const struct kernel *kernel);
void used_files_free(struct used_files *files);
DEFINE_CLEANUP(used_files)

/* Takes any record other than a sample, with its event set. */
void used_files_note_record(struct used_files *files, const struct record *record);
void used_files_note_sample(struct used_files *files, const struct sample *sample);

/*
 * Looks in their ancestors' containers for the files of processes that ended before they were seen.
 * Call it after all rings, since a fork may be in another one than the child's mappings.
 */
void used_files_end_pass(struct used_files *files);

/* Appends every process that a record has mentioned. */
void used_files_list_processes(const struct used_files *files, pid_list *pids);

struct saving {
    const char *cache; /* NULL: only list the build IDs */
    bool takes_all;    /* also what no sampled process mapped */
    bool has_kernel;   /* whatever the samples say, as for a trace */
};

/* Appends the entries of FEATURE_BUILD_ID. Failing to fill the cache gives one warning. */
void used_files_save(struct used_files *files, struct saving saving, struct encoder build_ids);
