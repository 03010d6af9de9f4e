/* The kernel and its modules: which list or image names them, and where they were loaded. */
#include <time.h>

#include "base/number.h"
#include "object/cache.h"
#include "object/elf_symbols.h"
#include "object/host.h"
#include "object/private.h"

/* How far a module's first function may be from its start, and an address from its function. */
enum { MOST_MODULE_PREAMBLE = 256, MOST_UNMAPPED_FUNCTION_BYTES = 64 << 10 };

/* The symbol whose recorded address shows how far the kernel was moved; "" if there is none. */
static const char *find_reference(struct object_store *store, uint64_t *address)
{
    LOCK_SCOPE(&store->mutex);
    *address = store->kernel_reference_address;
    return *address ? store->kernel_reference : "";
}

static bool marks_end_of_kernel(const struct symbol_entry *entry)
{
    size_t length = strlen("_etext");
    return entry->name_length == length &&
           (!memcmp(entry->name, "_etext", length) || !memcmp(entry->name, "_edata", length));
}

/* Whether the recorded kernel starts and ends exactly where the running one does. */
static bool has_host_bounds(struct object_store *store)
{
    if (!once_begin(&store->kernel_bounds_once))
        return store->has_host_kernel_bounds;
    CLEANUP(contents_release) struct contents text = {0};
    CLEANUP(kallsyms_release) struct kallsyms list = {0};
    uint64_t start;
    const char *reference = find_reference(store, &start);
    if (start && contents_load(store, HOST_KALLSYMS, &text))
        kallsyms_parse(text.bytes, reference, &list);
    uint64_t end = start && start == list.reference_address ? store_kernel(store)->end : 0;
    VECTOR_FOR_EACH (entry, &list.core)
        store->has_host_kernel_bounds |= entry->start == end && marks_end_of_kernel(entry);
    once_end(&store->kernel_bounds_once);
    return store->has_host_kernel_bounds;
}

bool kernel_is_hosts(struct object_store *store)
{
    struct build_id recorded = store_listed_build_id(store, KERNEL_NAME);
    if (!recorded.size) {
        LOCK_SCOPE(&store->mutex);
        if (store->kernel)
            recorded = store->kernel->build_id;
    }
    if (!recorded.size)
        return store->has_host_release && (!store->lacks_origin || has_host_bounds(store));
    struct build_id running = host_kernel_build_id();
    return build_id_equal(&recorded, &running);
}

static int64_t boot_time(void)
{
    struct timespec uptime = {0};
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    return time(NULL) - uptime.tv_sec;
}

bool kernel_is_this_boot(struct object_store *store)
{
    return !store->is_foreign && kernel_is_hosts(store) &&
           (!store->recorded_at || store->recorded_at >= boot_time());
}

static void parse_list(struct object_store *store, struct kernel_symbols *symbols)
{
    uint64_t address;
    kallsyms_parse(symbols->text.bytes, find_reference(store, &address), &symbols->list);
    if (address && symbols->list.reference_address)
        symbols->shift = address - symbols->list.reference_address;
    symbols->shows_addresses = symbols->list.core.count > 0;
    symbols->has_current_modules &= symbols->shows_addresses && symbols->shift == 0;
}

void kernel_symbols_release(struct kernel_symbols *symbols)
{
    kallsyms_release(&symbols->list);
    contents_release(&symbols->text);
}

static bool load_cached_list(struct object_store *store, struct contents *text)
{
    struct build_id id = store_kernel(store)->build_id;
    if (!id.size && kernel_is_hosts(store))
        id = host_kernel_build_id();
    return contents_load_cached(store, &id, CACHED_KALLSYMS, text);
}

/* The list that the user named, or that was saved with the recording. */
static bool load_own_list(struct object_store *store, struct contents *text)
{
    if (store->options.kallsyms) {
        contents_load(store, store->options.kallsyms, text);
        return true;
    }
    if (store->recording->kallsyms.size) {
        text->bytes = store->recording->kallsyms;
        return true;
    }
    const char *directory = store->recording->directory;
    AUTO_FREE char *beside = directory ? text_format("%s/kcore_dir/kallsyms", directory) : NULL;
    AUTO_FREE char *rooted = search_symfs_path(store, HOST_KALLSYMS);
    /* A symfs may be a live root, whose list is of the running kernel and claims to be empty. */
    struct stat status;
    bool is_copy = store->symfs && (stat(rooted, &status) != 0 || status.st_size > 0);
    return (beside && contents_load(store, beside, text)) ||
           (is_copy && contents_load(store, rooted, text));
}

static struct kernel_symbols *saved_symbols(struct object_store *store)
{
    struct kernel_symbols *symbols = &store->saved_symbols;
    if (!once_begin(&symbols->once))
        return symbols;
    symbols->has_current_modules = true;
    if (!load_own_list(store, &symbols->text) && load_cached_list(store, &symbols->text) &&
        kernel_is_this_boot(store))
        symbols->has_current_modules = symbols->text.modified_at >= boot_time();
    parse_list(store, symbols);
    once_end(&symbols->once);
    return symbols;
}

/* The kernel takes long to write this list, so it is the last resort. */
static struct kernel_symbols *live_symbols(struct object_store *store)
{
    struct kernel_symbols *symbols = &store->live_symbols;
    if (once_begin(&symbols->once)) {
        if (!store->options.kallsyms && kernel_is_hosts(store))
            contents_load(store, HOST_KALLSYMS, &symbols->text);
        symbols->has_current_modules = kernel_is_this_boot(store);
        parse_list(store, symbols);
        once_end(&symbols->once);
    }
    return symbols;
}

struct span kernel_best_list(struct object_store *store)
{
    const struct kernel_symbols *saved = saved_symbols(store);
    if (saved->has_current_modules)
        return saved->text.bytes;
    const struct kernel_symbols *live = live_symbols(store);
    bool is_better =
        live->shows_addresses && (live->has_current_modules || !saved->shows_addresses);
    return is_better ? live->text.bytes : saved->text.bytes;
}

static struct elf_file *search_installed_image(struct object *kernel)
{
    static const struct {
        const char *before, *after;
    } places[] = {
        {"/boot/vmlinux-", ""},
        {"/usr/lib/debug/boot/vmlinux-", ""},
        {"/lib/modules/", "/build/vmlinux"},
        {"/usr/lib/debug/lib/modules/", "/vmlinux"},
        {"/usr/lib/debug/boot/vmlinux-", ".debug"},
    };
    struct object_store *store = kernel->store;
    struct elf_file *file = NULL;
    for (size_t i = 0; !file && store->os_release && i < ARRAY_COUNT(places); i++) {
        AUTO_FREE char *path =
            text_format("%s%s%s", places[i].before, store->os_release, places[i].after);
        AUTO_FREE char *rooted = search_symfs_path(store, path);
        file = search_path(kernel, rooted, store->symfs);
    }
    /* Nothing but an ID or the user can vouch for an image that has no release in its name. */
    if (!file && (kernel->build_id.size || store->symfs)) {
        AUTO_FREE char *rooted = search_symfs_path(store, "vmlinux");
        file = search_path(kernel, rooted, true);
    }
    return file;
}

struct elf_file *kernel_search_image(struct object *kernel)
{
    struct object_store *store = kernel->store;
    struct elf_file *file = NULL;
    if (store->options.ignore_vmlinux)
        return NULL;
    if (store->options.vmlinux) {
        file = search_path(kernel, store->options.vmlinux, true);
    } else {
        file =
            kernel->path[0] == '[' ? search_caches(kernel, CACHED_BINARY) : search_binary(kernel);
        if (!file)
            file = search_installed_image(kernel);
        if (!file)
            file = search_servers(kernel);
    }
    uint64_t address, linked_address;
    const char *reference = find_reference(store, &address);
    if (file && address && elf_symbols_find_address(file, reference, &linked_address))
        kernel->shift = address - linked_address;
    return file;
}

struct elf_file *kernel_search_module(struct object *module)
{
    if (!module->start)
        return NULL;
    struct elf_file *file =
        module->path[0] == '[' ? search_caches(module, CACHED_BINARY) : search_binary(module);
    if (file)
        elf_symbols_lay_out_module(file);
    module->shift = module->start;
    return file;
}

void kernel_add_symbols(struct object *kernel)
{
    struct object_store *store = kernel->store;
    if (!store->options.kallsyms && object_elf(kernel) && object_add_elf_symbols(kernel))
        return;
    struct kernel_symbols *symbols = saved_symbols(store);
    if (!symbols->shows_addresses)
        symbols = live_symbols(store);
    if (!symbols->shows_addresses) {
        if (simpleperf_add_symbols(kernel))
            return;
        kernel->problem = symbols->text.bytes.size || store->options.kallsyms
                              ? OBJECT_UNREADABLE
                              : OBJECT_FROM_ANOTHER_MACHINE;
        return;
    }
    /* The modules use the rest of the list, but nothing else uses this part. */
    vector_release(&kernel->symbols.entries);
    kernel->symbols.entries = symbols->list.core;
    symbols->list.core = (symbol_entries){0};
    for (size_t i = 0; symbols->shift && i < kernel->symbols.entries.count; i++)
        kernel->symbols.entries.items[i].start += symbols->shift;
}

/* A module moves each time it is loaded, so a list counts only if it agrees with the mapping. */
static bool add_listed_symbols(struct object *module, const struct kernel_symbols *symbols)
{
    const struct kallsyms_module *listed = kallsyms_find_module(&symbols->list, module->short_name);
    if (!listed)
        return false;
    bool agrees = listed->code_start - module->start <= MOST_MODULE_PREAMBLE ||
                  (listed->code_start < module->end && listed->code_last >= module->start &&
                   symbols->has_current_modules);
    if (module->start ? !agrees : !symbols->has_current_modules)
        return false;
    VECTOR_FOR_EACH (entry, &listed->entries)
        vector_push(&module->symbols.entries, *entry);
    return true;
}

void kernel_add_module_symbols(struct object *module)
{
    struct object_store *store = module->store;
    if (add_listed_symbols(module, saved_symbols(store)) ||
        (object_elf(module) && object_add_elf_symbols(module)) || simpleperf_add_symbols(module) ||
        add_listed_symbols(module, live_symbols(store)))
        return;
    module->problem = module->search_problem ? module->search_problem : OBJECT_NOT_FOUND;
}

static const struct kallsyms_module *find_nearest_module(const struct kallsyms *list,
                                                         uint64_t address)
{
    const struct kallsyms_module *nearest = NULL;
    uint64_t least = MOST_UNMAPPED_FUNCTION_BYTES;
    VECTOR_FOR_EACH (module, &list->modules) {
        const struct symbol_entry *entries = module->entries.items;
        size_t count = PARTITION_POINT(i, module->entries.count, entries[i].start <= address);
        if (count && address - entries[count - 1].start < MIN(least, entries[count - 1].size)) {
            least = address - entries[count - 1].start;
            nearest = module;
        }
    }
    return nearest;
}

struct object *object_store_find_kernel_object(struct object_store *store, uint64_t address)
{
    struct object *kernel = store_kernel(store);
    object_load_symbols(kernel);
    if (symbol_table_find(&kernel->symbols, address))
        return kernel;
    const struct kernel_symbols *symbols = saved_symbols(store);
    if (!symbols->has_current_modules)
        symbols = live_symbols(store);
    const struct kallsyms_module *module =
        symbols->has_current_modules ? find_nearest_module(&symbols->list, address) : NULL;
    return module ? store_unmapped_module(store, module->name) : NULL;
}
