/* Turns a session's sites into the binaries, functions and frames of a stack set. */
#include "base/number.h"
#include "base/text.h"
#include "object/elf_file.h"
#include "view/stacks/builder.h"

const char *stack_set_text(struct stack_set *set, const char *text)
{
    return text ? text_pool_intern(&set->builder->texts, text, NULL) : NULL;
}

static uint32_t intern_binary(struct stack_set *set, struct object *object)
{
    struct stack_binary binary = {
        stack_set_text(set, object ? object_short_name(object) : "[unknown]"),
        stack_set_text(set, object ? object_name(object) : "[unknown]"),
    };
    bool is_exact = set->options.detail == STACK_BY_ADDRESS;
    if (object && is_exact) {
        const struct elf_file *elf = object_elf(object);
        binary.build_id = *object_build_id(object);
        if (!binary.build_id.size && elf)
            binary.build_id = elf->build_id;
        if (object_kind(object) != OBJECT_FILE ||
            !object_offset_to_address(object, 0, &binary.base_address))
            binary.base_address = 0;
    }
    const struct stack_binary *known = set->binaries.items;
    uint32_t id = ID_INDEX_INTERN(&set->builder->binaries, hash_pointer(binary.name), at,
                                  known[at].name == binary.name &&
                                      (!is_exact || known[at].path == binary.path) &&
                                      build_id_equal(&known[at].build_id, &binary.build_id));
    if (id == set->binaries.count)
        vector_push(&set->binaries, binary);
    else if (strcmp(binary.path, known[id].path) < 0)
        set->binaries.items[id] = binary;
    return id;
}

enum code_kind code_kind_of(const struct location_key *location)
{
    if (location->cpu_mode == CPU_MODE_KERNEL || location->cpu_mode == CPU_MODE_GUEST_KERNEL)
        return CODE_KERNEL;
    enum object_kind kind = location->object ? object_kind(location->object) : OBJECT_FILE;
    return kind == OBJECT_ANONYMOUS || kind == OBJECT_JITDUMP ? CODE_JIT : CODE_USER;
}

char *nameless_code_name(const struct object *object)
{
    const char *binary = object ? object_short_name(object) : "[unknown]";
    return binary[0] == '[' ? text_copy(binary) : text_format("[%s]", binary);
}

static bool starts_before(const struct stack_function *a, const struct stack_function *b)
{
    if (!a->object || a->input != b->input)
        return false;
    return a->offset != b->offset ? a->offset < b->offset
                                  : object_compare(a->object, b->object) < 0;
}

static uint32_t intern_function(struct stack_set *set, const struct function *named,
                                enum code_kind kind)
{
    struct stack_function function = {
        .name = stack_set_text(set, named->name),
        .binary = intern_binary(set, named->object),
        .kind = kind,
        .is_inlined = named->is_inlined,
        .is_named = named->name != NULL,
        .input = (uint32_t)set->inputs.count - 1,
    };
    if (!named->name) {
        AUTO_FREE char *name = nameless_code_name(named->object);
        function.name = stack_set_text(set, name);
    } else if (!named->is_inlined) {
        function.object = named->object;
        function.offset = named->offset;
    }
    const struct stack_function *known = set->functions.items;
    uint32_t id = ID_INDEX_INTERN(
        &set->builder->functions, hash_pair((uintptr_t)function.name, function.binary), at,
        known[at].name == function.name && known[at].binary == function.binary &&
            known[at].kind == kind && known[at].is_inlined == function.is_inlined &&
            known[at].is_named == function.is_named);
    if (id == set->functions.count) {
        vector_push(&set->functions, function);
    } else if (starts_before(&function, &known[id])) {
        set->functions.items[id].object = function.object;
        set->functions.items[id].offset = function.offset;
    }
    return id;
}

static void note_source(struct stack_function *function, const char *file, uint32_t line)
{
    int order = !function->file ? -1 : file == function->file ? 0 : strcmp(file, function->file);
    if (order < 0 || (!order && line && (!function->line || line < function->line))) {
        function->file = file;
        function->line = line;
    }
}

static uint32_t intern_frame(struct stack_set *set, const struct site *site, uint32_t function,
                             uint32_t inline_depth)
{
    struct stack_frame frame = {.function = function};
    if (set->options.source_lines && site->source && site->source->file) {
        const char *file = stack_set_text(set, site->source->file);
        note_source(&set->functions.items[function], file, site->source->line);
        if (set->options.detail != STACK_BY_FUNCTION) {
            frame.file = file;
            frame.line = site->source->line;
        }
    }
    const struct location_key *location = site->location;
    /* Where nothing was mapped, addresses are mostly debris from a broken chain of frames. */
    if (set->options.detail == STACK_BY_ADDRESS && location->object) {
        frame.offset = location->offset - (location->is_return_address && location->offset);
        frame.inline_depth = inline_depth;
        if (!object_offset_to_address(location->object, frame.offset, &frame.address))
            frame.address = frame.offset;
    }
    const struct stack_frame *known = set->frames.items;
    uint32_t id = ID_INDEX_INTERN(
        &set->builder->frames, hash_pair((uint64_t)frame.line << 32 | function, frame.offset), at,
        known[at].function == function && known[at].offset == frame.offset &&
            known[at].address == frame.address && known[at].file == frame.file &&
            known[at].line == frame.line && known[at].inline_depth == frame.inline_depth);
    if (id == set->frames.count)
        vector_push(&set->frames, frame);
    return id;
}

/* A session's functions in the set: their ids plus 1, or 0 until they are added. */
struct function_ids {
    uint32_t of_kind[CODE_JIT + 1];
};

struct function_cache {
    VECTOR(struct function_ids) named;    /* by the session's function */
    VECTOR(struct function_ids) nameless; /* by object index plus 1; 0 is for no object */
};

static uint32_t function_at(struct stack_set *set, struct function_cache *cache,
                            const struct names *names, uint32_t site)
{
    const struct function *function = names_function_at(names, site);
    struct function_ids *ids =
        function->name ? vector_at_grown(&cache->named, names->sites.items[site].function)
                       : vector_at_grown(&cache->nameless,
                                         function->object ? object_index(function->object) + 1 : 0);
    enum code_kind kind = code_kind_of(names->sites.items[site].location);
    if (!ids->of_kind[kind])
        ids->of_kind[kind] = intern_function(set, function, kind) + 1;
    return ids->of_kind[kind] - 1;
}

uint32_t *stack_set_add_frames(struct stack_set *set, const struct names *names,
                               location_id location_limit)
{
    struct function_cache cache = {0};
    uint32_t *frames = NEW_ARRAY(uint32_t, names->sites.count);
    for (location_id location = 0; location < MAX(location_limit, 1U); location++) {
        struct location_sites at = names->of_location[location];
        if (location && !at.own)
            continue;
        uint32_t last = at.own + at.inlined;
        for (uint32_t id = at.inlined ? at.own + 1 : at.own; id <= last; id++)
            frames[id] = intern_frame(set, &names->sites.items[id],
                                      function_at(set, &cache, names, id), last - id);
    }
    vector_release(&cache.named);
    vector_release(&cache.nameless);
    return frames;
}
