/* Which object a record maps: what it is, what it is called, and whether it is known already. */
#include <inttypes.h>
#include <sys/mman.h>

#include "base/number.h"
#include "object/host.h"
#include "object/private.h"

#define KERNEL_PREFIX "[kernel.kallsyms"

/* How many earlier files with one path are checked for being the one that is mapped again. */
enum { MOST_NAMESAKES_COMPARED = 64, KSYMBOL_UNREGISTER = 1 };

static const char *keep(struct object_store *store, const char *text)
{
    return arena_string(&store->arena, text);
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
    if (object->kind == OBJECT_JITDUMP)
        return object->pid == wanted->pid;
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

static struct object *intern_anonymous_code(struct object_store *store, int32_t pid)
{
    AUTO_FREE char *path = jit_map_path(pid);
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
    const struct elf_file *file = program ? object_elf(program) : NULL;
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
        .first_offset = mmap->offset,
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
    if (path_is_anonymous(key) || cpu_mode == CPU_MODE_GUEST_KERNEL) {
        mapping.offset = mapping.start;
        bool is_code = (mmap->protection & PROT_EXEC) && cpu_mode != CPU_MODE_GUEST_KERNEL;
        mapping.object = is_code ? intern_anonymous_code(store, mmap->pid)
                                 : intern(store, key, &(struct object){.kind = OBJECT_SPECIAL});
        return mapping;
    }
    if (wanted.kind == OBJECT_FILE && (key[0] == '[' || !key[0]))
        wanted.kind = OBJECT_SPECIAL;
    else if (jitdump_is_path(key))
        wanted.kind = OBJECT_JITDUMP;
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
