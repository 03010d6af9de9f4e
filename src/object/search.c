/* Finding an object's binary, and making sure that it is the one that was recorded. */
#include <errno.h>
#include <inttypes.h>
#include <sys/sysmacros.h>

#include "base/file.h"
#include "base/log.h"
#include "object/cache.h"
#include "object/debuginfod.h"
#include "object/host.h"
#include "object/private.h"
#include "perfdata/archive.h"

#define DELETED_SUFFIX " (deleted)"

static bool contents_load_open(int fd, const char *path, struct contents *contents)
{
    struct stat status;
    CLEANUP(error_freep) struct error *error = NULL;
    if (fstat(fd, &status) != 0)
        return false;
    contents->modified_at = status.st_mtime;
    /* Files in procfs claim to be empty. */
    if (status.st_size) {
        error = file_map_open(fd, path, &contents->mapping);
        contents->bytes = contents->mapping;
    } else {
        error = file_read_open(fd, path, &contents->storage);
        contents->bytes = buffer_bytes(&contents->storage);
    }
    if (error)
        contents_release(contents);
    else
        log_verbose("reading %s", path);
    return !error;
}

bool contents_load(const struct object_store *store, const char *path, struct contents *contents)
{
    if (archive_find(store->recording->archive, path, &contents->bytes)) {
        contents->modified_at = store->recorded_at;
        return true;
    }
    AUTO_CLOSE int fd = -1;
    error_free(file_open_regular(path, &fd));
    return fd >= 0 && contents_load_open(fd, path, contents);
}

bool contents_load_cached(const struct object_store *store, const struct build_id *id,
                          const char *leaf, struct contents *contents)
{
    for (size_t i = 0; id->size && i < store->caches.count; i++) {
        AUTO_FREE char *path = cache_path(store->caches.items[i], id, leaf);
        if (contents_load(store, path, contents))
            return true;
    }
    return false;
}

void contents_release(struct contents *contents)
{
    file_unmap(&contents->mapping);
    buffer_release(&contents->storage);
    *contents = (struct contents){0};
}

struct error *search_open_elf(const struct object_store *store, const char *path,
                              struct elf_file **file)
{
    struct span bytes;
    return archive_find(store->recording->archive, path, &bytes)
               ? elf_file_open_memory(bytes, path, file)
               : elf_file_open(path, file);
}

char *search_name(const struct object *object)
{
    size_t length = strlen(object->path);
    if (object->kind == OBJECT_VDSO)
        return text_format("/%.*s.so", (int)length - 2, object->path + 1);
    if (object->kind == OBJECT_KERNEL && object->path[0] == '[')
        return text_copy("/vmlinux");
    if (text_ends_with(object->path, DELETED_SUFFIX))
        length -= strlen(DELETED_SUFFIX);
    return text_copy_part(object->path, length);
}

char *search_symfs_path(const struct object_store *store, const char *path)
{
    if (!store->symfs)
        return text_copy(path);
    return text_format("%s/%s", store->symfs,
                       store->is_symfs_flat ? text_base_name(path) : path + strspn(path, "/"));
}

/* The first reason is kept, as it concerns the place that the user expects. */
static struct elf_file *reject(struct object *object, enum object_problem problem,
                               const char *detail)
{
    log_verbose("%s: %s", object->name, detail);
    if (object->search_problem <= OBJECT_NOT_FOUND) {
        object->search_problem = problem;
        object->search_detail = detail;
    }
    return NULL;
}

static bool is_on_recorded_device(const struct object *object, const struct elf_file *file)
{
    return object->identity.inode && major(file->status.st_dev) == object->identity.major &&
           minor(file->status.st_dev) == object->identity.minor;
}

/* Inode numbers are reused at once, so the generation matters. */
static bool is_recorded_inode(const struct object *object, const struct elf_file *file)
{
    uint32_t generation = (uint32_t)object->identity.generation;
    return is_on_recorded_device(object, file) && file->status.st_ino == object->identity.inode &&
           (!generation || !file->generation || generation == file->generation);
}

/* Overlay and subvolume file systems report other devices than are recorded, and prove nothing. */
static bool was_replaced(const struct object *object, const struct elf_file *file)
{
    int64_t recorded_at = object->store->recorded_at;
    if (is_on_recorded_device(object, file) && !is_recorded_inode(object, file))
        return true;
    return object->identity.inode && recorded_at && file->status.st_mtime > recorded_at;
}

static bool suits_machine(const struct object *object, const struct elf_file *file)
{
    enum arch arch = object->store->machine.arch;
    return (!arch || file->machine.arch == arch) &&
           (!object->abi || file->machine.abi == object->abi);
}

struct elf_file *search_path(struct object *object, const char *path, bool is_users_choice)
{
    struct object_store *store = object->store;
    CLEANUP(elf_file_freep) struct elf_file *file = NULL;
    CLEANUP(error_freep) struct error *error = search_open_elf(store, path, &file);
    if (error && (error->system_code == ENOENT || error->system_code == ENOTDIR))
        return NULL;
    if (error)
        return reject(object, OBJECT_UNREADABLE, store_format(store, "%s", error->message));
    if (object->build_id.size) {
        if (!build_id_equal(&object->build_id, &file->build_id))
            return reject(object, OBJECT_BUILD_ID_DIFFERS,
                          store_format(store, "the build ID of %s differs from the recorded %s",
                                       path, build_id_format(&object->build_id).hex));
    } else if (!suits_machine(object, file)) {
        return reject(object, OBJECT_FROM_ANOTHER_MACHINE,
                      store_format(store, "%s is for another architecture", path));
    } else if (!is_users_choice && object->is_foreign && !is_recorded_inode(object, file)) {
        return reject(object, OBJECT_FROM_ANOTHER_MACHINE,
                      "it was recorded on another machine, without a build ID");
    } else if (!is_users_choice && store->lacks_origin &&
               file->status.st_ino != object->identity.inode) {
        return reject(object, OBJECT_FROM_ANOTHER_MACHINE,
                      "the recording gives neither its build ID nor the machine that it ran on");
    } else if (!is_users_choice && was_replaced(object, file)) {
        return reject(object, OBJECT_BUILD_ID_DIFFERS,
                      store_format(store, "%s was replaced after it was recorded", path));
    }
    object->is_same_inode = is_recorded_inode(object, file);
    log_verbose("%s: using %s", object->name, path);
    return TAKE(file);
}

struct elf_file *search_caches(struct object *object, const char *leaf)
{
    struct elf_file *file = NULL;
    for (size_t i = 0; !file && object->build_id.size && i < object->store->caches.count; i++) {
        AUTO_FREE char *path = cache_path(object->store->caches.items[i], &object->build_id, leaf);
        file = search_path(object, path, true);
    }
    return file;
}

/* A process that still runs shows its own root, even from another mount namespace. */
static struct elf_file *search_process_root(struct object *object, const char *path)
{
    if (object->is_foreign || object->pid <= 0 || object->store->symfs)
        return NULL;
    AUTO_FREE char *inside = text_format("/proc/%" PRId32 "/root%s", object->pid, path);
    CLEANUP(elf_file_freep)
    struct elf_file *file = access(inside, R_OK) == 0 ? search_path(object, inside, false) : NULL;
    return file && (object->build_id.size || object->is_same_inode) ? TAKE(file) : NULL;
}

static struct elf_file *search_extra_file(struct object *object)
{
    const char *path = object->store->options.extra_file;
    struct build_id id = path ? file_build_id(path) : (struct build_id){0};
    return build_id_equal(&id, &object->build_id) ? search_path(object, path, true) : NULL;
}

struct elf_file *search_servers(struct object *object)
{
    /* For the kernel, servers have the image as the debug file. */
    enum debuginfod_file wanted =
        object->kind == OBJECT_KERNEL ? DEBUGINFOD_DEBUG_FILE : DEBUGINFOD_BINARY;
    AUTO_FREE char *path =
        debuginfod_fetch(object->store->debuginfod, wanted, &object->build_id, object->short_name);
    return path ? search_path(object, path, true) : NULL;
}

struct elf_file *search_binary(struct object *object)
{
    const struct object_store *store = object->store;
    AUTO_FREE char *path = search_name(object);
    bool was_deleted = text_ends_with(object->path, DELETED_SUFFIX);
    AUTO_FREE char *rooted = search_symfs_path(store, path);
    struct elf_file *file = NULL;
    if (!object->build_id.size)
        file = search_process_root(object, path);
    /* What now has the path of a deleted file is another file, unless its ID says otherwise. */
    if (!file && (!was_deleted || object->build_id.size || store->symfs))
        file = search_path(object, rooted, store->symfs);
    if (!file)
        file = search_caches(object, CACHED_BINARY);
    if (!file && object->build_id.size)
        file = search_process_root(object, path);
    if (!file && object->build_id.size)
        file = search_extra_file(object);
    return file ? file : search_servers(object);
}

static struct elf_file *open_host_vdso(enum abi_type abi, const char *name)
{
    CLEANUP(buffer_release) struct buffer image = {0};
    struct elf_file *file = NULL;
    CLEANUP(error_freep) struct error *error = host_vdso(abi, &image);
    if (!error)
        error = elf_file_adopt(&image, name, &file);
    if (error)
        log_verbose("%s: %s", name, error->message);
    return file;
}

struct elf_file *search_vdso(struct object *object)
{
    struct object_store *store = object->store;
    struct elf_file *file = search_caches(object, CACHED_VDSO);
    if (!file && store->symfs) {
        AUTO_FREE char *name = search_name(object);
        AUTO_FREE char *path = search_symfs_path(store, name);
        file = search_path(object, path, true);
    }
    if (file)
        return file;
    /* All the vdsos of a kernel are built with it, so its identity vouches for those without ID. */
    if (object->build_id.size
            ? !store->machine.arch || store->machine.arch == machine_of_host().arch
            : kernel_is_hosts(store))
        file = open_host_vdso(object->abi, object->path);
    if (file && (!object->build_id.size || build_id_equal(&object->build_id, &file->build_id)))
        return file;
    elf_file_free(file);
    return reject(object, OBJECT_FROM_ANOTHER_MACHINE,
                  "this vdso was not saved, and the running kernel does not have it");
}
