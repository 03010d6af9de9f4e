#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/number.h"
#include "object/cache.h"
#include "object/host.h"
#include "object/private.h"

#define KERNEL_PREFIX "[kernel.kallsyms"

/* How many earlier files with one path are checked for being the one that is mapped again. */
enum { MOST_NAMESAKES_COMPARED = 64, KSYMBOL_UNREGISTER = 1 };

static struct error *set_symfs(struct object_store *store, const char *option)
{
    store->symfs = text_copy(option);
    char *layout = strrchr(store->symfs, ',');
    store->is_symfs_flat = layout && text_equal(layout, ",flat");
    if (store->is_symfs_flat || (layout && text_equal(layout, ",hierarchy")))
        *layout = '\0';
    struct stat status;
    if (stat(store->symfs, &status) != 0)
        return error_system(errno, "--symfs %s", store->symfs);
    if (!S_ISDIR(status.st_mode))
        return error_new("--symfs %s: not a directory", store->symfs);
    return NULL;
}

static struct error *check_options(const struct object_store_options *options)
{
    AUTO_CLOSE int fd = -1;
    CLEANUP(elf_file_freep) struct elf_file *image = NULL;
    if (options->kallsyms)
        TRY(error_prefix(file_open_regular(options->kallsyms, &fd), "--kallsyms"));
    if (options->vmlinux)
        TRY(error_prefix(elf_file_open(options->vmlinux, &image), "--vmlinux"));
    return NULL;
}

static bool contradicts(const char *recorded, const char *actual)
{
    return recorded && *recorded && !text_equal(recorded, actual);
}

static void compare_with_host(struct object_store *store)
{
    const struct recording *recording = store->recording;
    struct utsname host = {0};
    uname(&host);
    store->machine = recording->machine;
    store->os_release = recording->os_release;
    store->recorded_at = recording->is_pipe_format ? 0 : recording->modified_at;
    store->is_foreign = contradicts(recording->hostname, host.nodename) ||
                        (store->machine.arch && store->machine.arch != machine_of_host().arch) ||
                        recording->swap;
    store->has_host_release =
        !store->is_foreign && !contradicts(recording->os_release, host.release);
}

struct error *object_store_new(const struct object_store_options *options,
                               const struct recording *recording, struct object_store **result)
{
    TRY(check_options(options));
    struct object_store *store = NEW(struct object_store);
    store->options = *options;
    store->recording = recording;
    compare_with_host(store);
    struct error *error = options->symfs ? set_symfs(store, options->symfs) : NULL;
    if (error) {
        object_store_free(store);
        return error;
    }
    if (store->symfs)
        vector_push(&store->caches, text_format("%s/.debug", store->symfs));
    if (!store->symfs || options->build_id_directory)
        vector_push(&store->caches, cache_directory(options->build_id_directory));
    *result = store;
    return NULL;
}

void object_store_free(struct object_store *store)
{
    if (!store)
        return;
    VECTOR_FOR_EACH (object, &store->objects)
        object_free(*object);
    vector_release(&store->objects);
    object_map_release(&store->newest_by_key);
    listed_id_map_release(&store->listed_ids);
    kernel_symbols_release(&store->saved_symbols);
    kernel_symbols_release(&store->live_symbols);
    text_list_release(&store->caches);
    arena_release(&store->arena);
    free(store->symfs);
    free(store);
}

static const char *keep(struct object_store *store, const char *text)
{
    return arena_text(&store->arena, text, strlen(text));
}

/* "/lib/modules/6.1/snd-hda.ko.xz" is "[snd_hda]". NULL if the path is not a module's. */
static const char *module_name(struct object_store *store, const char *path)
{
    if (path[0] == '[')
        return text_starts_with(path, KERNEL_PREFIX) ? NULL : keep(store, path);
    const char *base = text_base_name(path), *extension = strstr(base, ".ko");
    if (!extension)
        return NULL;
    char *name = arena_format(&store->arena, "[%.*s]", (int)(extension - base), base);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

static void list_build_id(struct object_store *store, struct recorded_build_id listed)
{
    const char *key = listed.path = keep(store, listed.path);
    if (listed.cpu_mode == CPU_MODE_GUEST_KERNEL || listed.cpu_mode == CPU_MODE_GUEST_USER)
        return;
    if (listed.cpu_mode == CPU_MODE_KERNEL && !(key = module_name(store, listed.path)))
        key = KERNEL_NAME;
    listed_id_map_insert(&store->listed_ids, key, NULL)->value = listed;
    struct object_map_entry *mapped = object_map_find(&store->newest_by_key, key);
    /* An object that is in use already has had its files checked by other means. */
    if (mapped && !mapped->value->build_id.size &&
        pthread_mutex_trylock(&mapped->value->binary_once.mutex) == 0) {
        if (!mapped->value->binary_once.done)
            mapped->value->build_id = listed.id;
        pthread_mutex_unlock(&mapped->value->binary_once.mutex);
    }
}

static void list_new_build_ids(struct object_store *store)
{
    while (store->listed_id_count < store->recording->build_ids.count)
        list_build_id(store, store->recording->build_ids.items[store->listed_id_count++]);
}

void object_store_update_build_ids(struct object_store *store)
{
    LOCK_SCOPE(&store->mutex);
    list_new_build_ids(store);
}

static struct recorded_build_id find_listed(const struct object_store *store, const char *key)
{
    const struct listed_id_map_entry *entry = listed_id_map_find(&store->listed_ids, key);
    return entry ? entry->value : (struct recorded_build_id){0};
}

struct build_id store_listed_build_id(struct object_store *store, const char *path)
{
    LOCK_SCOPE(&store->mutex);
    return find_listed(store, path).id;
}

const char *store_format(struct object_store *store, const char *format, ...)
{
    AUTO_FREE char *text = TEXT_FORMAT_ARGUMENTS(format);
    LOCK_SCOPE(&store->mutex);
    return text_printable(&store->arena, keep(store, text));
}

static bool differ(uint64_t a, uint64_t b)
{
    return a && b && a != b;
}

static bool is_same_file(const struct object *object, const struct object *wanted)
{
    if (object->kind != wanted->kind || object->start != wanted->start)
        return false;
    if (object->has_own_build_id && wanted->has_own_build_id)
        return build_id_equal(&object->build_id, &wanted->build_id);
    return !differ(object->identity.inode, wanted->identity.inode) &&
           !differ(object->identity.generation, wanted->identity.generation);
}

/* The object that `wanted` describes, added if it is new. Names that are unset follow the path. */
static struct object *intern(struct object_store *store, const char *key,
                             const struct object *wanted)
{
    struct object_map_entry *entry = object_map_find(&store->newest_by_key, key);
    struct object *newest = entry ? entry->value : NULL, *object = newest;
    for (int i = 0; object && i < MOST_NAMESAKES_COMPARED; i++, object = object->namesake)
        if (is_same_file(object, wanted))
            return object;
    if (newest && newest->kind == OBJECT_FILE && !newest->has_own_build_id &&
        newest->identity.major == wanted->identity.major &&
        newest->identity.minor == wanted->identity.minor)
        newest->is_superseded = true;

    object = arena_copy(&store->arena, wanted, sizeof *wanted);
    key = keep(store, key);
    object->store = store;
    object->index = (uint32_t)store->objects.count;
    object->namesake = newest;
    object->is_foreign |= store->is_foreign;
    object->path = wanted->path ? keep(store, wanted->path) : key;
    object->name =
        text_printable(&store->arena, wanted->name ? keep(store, wanted->name) : object->path);
    object->short_name = wanted->short_name
                             ? text_printable(&store->arena, keep(store, wanted->short_name))
                             : text_base_name(object->name);
    if (!object->has_own_build_id)
        object->build_id = find_listed(store, key).id;
    object->symbols.object = object;
    object->symbols.demangles =
        object_is_in_kernel(object) ? store->options.demangle_kernel : !store->options.keep_mangled;
    object_map_insert(&store->newest_by_key, key, NULL)->value = object;
    vector_push(&store->objects, object);
    return object;
}

static struct object *intern_kernel(struct object_store *store, struct object *wanted)
{
    if (store->kernel)
        return store->kernel;
    const char *image = store->options.vmlinux;
    if (!image)
        image = find_listed(store, KERNEL_NAME).path;
    wanted->kind = OBJECT_KERNEL;
    wanted->path = image && !text_starts_with(image, KERNEL_PREFIX) ? image : KERNEL_NAME;
    if (strstr(wanted->path, "vmlinux"))
        wanted->short_name = "[kernel.vmlinux]";
    return store->kernel = intern(store, KERNEL_NAME, wanted);
}

struct object *store_kernel(struct object_store *store)
{
    LOCK_SCOPE(&store->mutex);
    return intern_kernel(store, &(struct object){.end = UINT64_MAX});
}

struct object *store_unmapped_module(struct object_store *store, const char *name)
{
    LOCK_SCOPE(&store->mutex);
    return intern(store, name, &(struct object){.kind = OBJECT_MODULE});
}

static struct mapping map_kernel(struct object_store *store, const struct mmap_record *mmap,
                                 struct mapping mapping, struct object *wanted)
{
    mapping.offset = wanted->start = mapping.start;
    wanted->end = mapping.end;
    const char *name = module_name(store, mmap->path);
    if (name) {
        const char *listed_path = find_listed(store, name).path;
        wanted->kind = OBJECT_MODULE;
        wanted->path = listed_path ? listed_path : mmap->path;
        wanted->name = listed_path || mmap->has_build_id ? wanted->path : name;
        wanted->short_name = name;
        mapping.object = intern(store, name, wanted);
    } else if (text_starts_with(mmap->path, KERNEL_PREFIX)) {
        /* Without the right to see kernel addresses, perf writes zeros. */
        if (!mmap->length)
            mapping.end = wanted->end = UINT64_MAX;
        if (!store->kernel_reference) {
            const char *bracket = strchr(mmap->path, ']');
            store->kernel_reference = keep(store, bracket ? bracket + 1 : "");
            store->kernel_reference_address = mmap->offset;
        }
        mapping.object = intern_kernel(store, wanted);
    } else if (text_equal(mmap->path, "__entry_SYSCALL_64_trampoline")) {
        mapping.offset = mmap->offset;
        mapping.object = intern_kernel(store, &(struct object){.end = UINT64_MAX});
    } else {
        wanted->kind = OBJECT_SPECIAL;
        mapping.object = intern(store, mmap->path, wanted);
    }
    return mapping;
}

static bool is_anonymous(const char *path)
{
    static const char *const prefixes[] = {
        "//anon", "/dev/zero", "/anon_hugepage", "[stack",
        "[heap]", "/SYSV",     "[anon:",         "/memfd:doublemapper"};
    for (size_t i = 0; i < ARRAY_COUNT(prefixes); i++)
        if (text_starts_with(path, prefixes[i]))
            return true;
    return false;
}

static struct object *intern_anonymous_code(struct object_store *store, int32_t pid)
{
    AUTO_FREE char *path = text_format("/tmp/perf-%" PRId32 ".map", pid);
    AUTO_FREE char *short_name = text_format("[JIT] tid %" PRId32, pid);
    return intern(store, path,
                  &(struct object){.kind = OBJECT_ANONYMOUS, .short_name = short_name, .pid = pid});
}

/* Only a 64-bit process has addresses above 4 GiB, which mostly spares a look at its program. */
static enum abi_type vdso_abi(const struct object_store *store, const struct mmap_record *mmap,
                              struct object *program)
{
    if (mmap->start > UINT32_MAX)
        return ABI_64;
    if (store->machine.abi == ABI_32)
        return ABI_32;
    const struct elf_file *file = program ? object_open_binary(program) : NULL;
    return file ? file->machine.abi : ABI_32;
}

struct mapping object_store_map(struct object_store *store, const struct mmap_record *mmap,
                                enum cpu_mode cpu_mode, struct object *program)
{
    struct mapping mapping = {
        mmap->start, mmap->start + MIN(mmap->length, UINT64_MAX - mmap->start), mmap->offset};
    struct object wanted = {
        .identity = {mmap->major, mmap->minor, mmap->inode, mmap->inode_generation},
        .pid = mmap->pid,
        .build_id = mmap->build_id,
        .has_own_build_id = mmap->has_build_id && mmap->build_id.size,
        .is_foreign = cpu_mode == CPU_MODE_GUEST_USER,
    };
    const char *key = mmap->path;
    if (text_equal(key, "[vdso]")) {
        wanted.kind = OBJECT_VDSO;
        wanted.abi = vdso_abi(store, mmap, program);
        key = vdso_name(store->machine.abi, wanted.abi);
        /* perf gives every vdso the ID of its own. */
        wanted.has_own_build_id &= text_equal(key, "[vdso]");
        mapping.offset = 0;
    }
    LOCK_SCOPE(&store->mutex);
    list_new_build_ids(store);
    if (cpu_mode == CPU_MODE_KERNEL)
        return map_kernel(store, mmap, mapping, &wanted);
    if (is_anonymous(key) || cpu_mode == CPU_MODE_GUEST_KERNEL) {
        mapping.offset = mapping.start;
        bool is_code = (mmap->protection & PROT_EXEC) && cpu_mode != CPU_MODE_GUEST_KERNEL;
        mapping.object = is_code ? intern_anonymous_code(store, mmap->pid)
                                 : intern(store, key, &(struct object){.kind = OBJECT_SPECIAL});
        return mapping;
    }
    if (wanted.kind == OBJECT_FILE && (key[0] == '[' || !key[0]))
        wanted.kind = OBJECT_SPECIAL;
    mapping.object = intern(store, key, &wanted);
    return mapping;
}

struct mapping object_store_map_ksymbol(struct object_store *store,
                                        const struct ksymbol_record *ksymbol)
{
    uint64_t start = ksymbol->address, end = start + MIN(ksymbol->length, UINT64_MAX - start);
    struct mapping mapping = {start, end, start};
    struct object wanted = {
        .kind = OBJECT_KERNEL_CODE, .short_name = ksymbol->name, .start = start, .end = end};
    LOCK_SCOPE(&store->mutex);
    if (!(ksymbol->flags & KSYMBOL_UNREGISTER))
        mapping.object = intern(store, ksymbol->name, &wanted);
    return mapping;
}

size_t object_store_count(const struct object_store *store)
{
    LOCK_SCOPE((pthread_mutex_t *)&store->mutex);
    return store->objects.count;
}

struct object *object_store_at(const struct object_store *store, size_t index)
{
    LOCK_SCOPE((pthread_mutex_t *)&store->mutex);
    return store->objects.items[index];
}
