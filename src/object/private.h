/* The insides of objects and their store, for the files of this folder alone. */
#pragma once

#include "base/lock.h"
#include "base/text.h"
#include "object/elf_file.h"
#include "object/jitdump.h"
#include "object/store.h"
#include "object/symbol_text.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* A file's contents, mapped or read. A zeroed one is empty. */
struct contents {
    struct span bytes, mapping;
    struct buffer storage;
    int64_t modified_at;
};

/* Which file a path meant when it was mapped. Zeros mean unknown. */
struct file_identity {
    uint32_t major, minor;
    uint64_t inode, generation;
};

struct object {
    /* Fixed when the object is added. */
    struct object_store *store;
    enum object_kind kind;
    uint32_t index;
    const char *name, *short_name;
    const char *path; /* as recorded, so not printable; a module's may be "[name]" */
    struct file_identity identity;
    int32_t pid;             /* of the first process to map it */
    uint64_t first_offset;   /* of that mapping */
    enum abi_type abi;       /* of a vdso */
    uint64_t start, end;     /* in the kernel: where it was loaded */
    bool is_foreign;         /* it was mapped on another machine */
    struct object *namesake; /* the previous object with this path */

    struct build_id build_id;
    bool has_own_build_id;     /* from its mapping, rather than listed for its path */
    atomic_bool is_superseded; /* another file took its path during the recording */

    struct once binary_once;
    struct elf_file *binary;
    bool is_same_inode;
    uint64_t shift; /* in the kernel: from the binary's addresses to those at run time */
    enum object_problem search_problem;
    const char *search_detail;

    struct once debug_once;
    struct elf_file *debug;

    struct once symbols_once;
    struct symbol_table symbols;
    symbol_entries modes;
    struct elf_file *mini_debug;
    struct contents text; /* a JIT map or jitdump */
    struct jitdump jitdump;
    enum object_problem problem;
    atomic_bool has_refused;

    struct once live_code_once;
    struct buffer live_code; /* from kcore, starting at `live_code_start` */
    uint64_t live_code_start;

    struct {
        struct once once;
        void *value;
        void (*destroy)(void *value);
    } attachments[OBJECT_SLOT_COUNT];
};

struct kernel_symbols {
    struct once once;
    struct contents text;
    struct kallsyms list;
    uint64_t shift; /* from its addresses to the recording's */
    bool shows_addresses;
    bool has_current_modules; /* it is not evidently from another boot */
};

struct code_range {
    uint64_t start, end;
};

DEFINE_HASH_MAP(code_range_map, int32_t, struct code_range, hash_u64, EQUAL_SCALARS)
DEFINE_HASH_MAP(span_map, const char *, struct span, hash_text, EQUAL_TEXTS)
DEFINE_HASH_MAP(object_map, const char *, struct object *, hash_text, EQUAL_TEXTS)
DEFINE_HASH_MAP(listed_id_map, const char *, struct recorded_build_id, hash_text, EQUAL_TEXTS)

struct object_store {
    /* Fixed when the store is made. */
    struct object_store_options options;
    const struct recording *recording;
    struct machine machine;
    const char *os_release; /* NULL if unknown */
    char *symfs;            /* NULL if none */
    bool is_symfs_flat;
    text_list caches;
    struct debuginfod *debuginfod;  /* NULL unless asked for */
    struct span_map embedded_files; /* simpleperf's, by path */
    bool is_foreign;       /* the recording's host name or architecture is not this machine's */
    bool has_host_release; /* and if not, neither does its kernel release differ */
    bool lacks_origin;     /* it names neither, as when it is cut short */
    struct once kernel_bounds_once;
    bool has_host_kernel_bounds;
    int64_t recorded_at; /* 0 if unknown */

    pthread_mutex_t mutex; /* guards what follows */
    VECTOR(struct object *) objects;
    struct object_map newest_by_key;
    struct listed_id_map listed_ids; /* by path; a module's by "[name]" */
    size_t listed_id_count;
    struct object *kernel;
    const char *kernel_reference; /* a symbol whose address at run time was recorded */
    uint64_t kernel_reference_address;
    struct code_range_map jit_ranges; /* by pid: what its jitdump covers */
    struct arena arena;

    struct kernel_symbols saved_symbols, live_symbols;
};

/* store_mappings.c. Any thread may call these. */
struct object *store_kernel(struct object_store *store);
struct object *store_unmapped_module(struct object_store *store, const char *name);
struct build_id store_listed_build_id(struct object_store *store, const char *path);
PRINTF_LIKE(2) const char *store_format(struct object_store *store, const char *format, ...);

/* object.c */
const struct elf_file *object_open_debug_file(struct object *object);
const struct elf_file *object_layout(struct object *object); /* the binary, else the debug file */
bool object_has_file_offsets(const struct object *object);
void object_free(struct object *object);

static inline bool object_is_in_kernel(const struct object *object)
{
    return object->kind == OBJECT_KERNEL || object->kind == OBJECT_MODULE ||
           object->kind == OBJECT_KERNEL_CODE;
}

/* naming.c */
void object_load_symbols(struct object *object);

/* Adds the symbols of the binary or its debug file. False if neither has a full table. */
bool object_add_elf_symbols(struct object *object);

/* search.c. The searches give NULL on failure and leave the reason in the object. */
bool contents_load(const struct object_store *store, const char *path, struct contents *contents);
bool contents_load_cached(const struct object_store *store, const struct build_id *id,
                          const char *leaf, struct contents *contents);
void contents_release(struct contents *contents);
struct error *search_open_elf(const struct object_store *store, const char *path,
                              struct elf_file **file);
char *search_name(const struct object *object); /* its path under a symfs; release with free() */
char *search_symfs_path(const struct object_store *store, const char *path);
struct elf_file *search_path(struct object *object, const char *path, bool is_users_choice);
struct elf_file *search_caches(struct object *object, const char *leaf);
struct elf_file *search_servers(struct object *object);
struct elf_file *search_binary(struct object *object);
struct elf_file *search_vdso(struct object *object);

/* debug_search.c */
struct elf_file *search_debug_file(struct object *object, const struct elf_file *binary);

/* kernel.c */
bool kernel_is_hosts(struct object_store *store);
bool kernel_is_this_boot(struct object_store *store);
struct elf_file *kernel_search_image(struct object *kernel);
struct elf_file *kernel_search_module(struct object *module);
void kernel_add_symbols(struct object *kernel);
void kernel_add_module_symbols(struct object *module);
struct span kernel_best_list(struct object_store *store); /* the text of kallsyms */
void kernel_symbols_release(struct kernel_symbols *symbols);

/* kcore.c: the kernel's code as it ran, which differs from the image where it was patched. */
struct span kcore_code(struct object *object, uint64_t address);

/* jit.c. Release the names with free(). */
bool path_is_anonymous(const char *path);
char *jit_map_path(int32_t pid);
void jit_add_symbols(struct object *object);
struct span jitdump_object_code(struct object *object, uint64_t offset);

/* simpleperf.c */
void simpleperf_list_files(struct object_store *store);
bool simpleperf_add_symbols(struct object *object);
