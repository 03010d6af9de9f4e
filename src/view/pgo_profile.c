#include "view/pgo_profile.h"

#include "base/hash_map.h"
#include "base/log.h"
#include "base/number.h"
#include "base/text.h"
#include "disasm/branch_typing.h"
#include "object/elf_file.h"

DEFINE_HASH_MAP(count_by_address, uint64_t, uint64_t, hash_u64, EQUAL_SCALARS)

struct builder {
    const struct code_counts *counts;
    const struct elf_file *file;
    VECTOR(bool)
    is_chosen; /* by object index: one binary may have been mapped under several names */
    struct pgo_profile *profile;
    struct count_by_address returns;
};

static void builder_release(struct builder *builder)
{
    vector_release(&builder->is_chosen);
    count_by_address_release(&builder->returns);
}

static struct error *add_segments(struct pgo_profile *profile, const struct elf_file *file)
{
    VECTOR_FOR_EACH (segment, &file->segments) {
        if (segment->p_flags & PF_X)
            vector_push(
                &profile->segments,
                (struct pgo_segment){segment->p_vaddr, segment->p_offset, segment->p_memsz});
    }
    if (!profile->segments.count)
        return error_new("%s: has no executable segment; give a linked program or library",
                         file->path);
    return NULL;
}

static struct error *choose_named(struct builder *builder, const struct object_store *objects)
{
    const struct elf_file *file = builder->file;
    bool has_namesake = false;
    for (size_t i = 0; i < object_store_count(objects); i++) {
        const struct object *object = object_store_at(objects, i);
        const struct build_id *id = object_build_id(object);
        bool same_name =
            text_equal(text_base_name(object_name(object)), text_base_name(file->path));
        has_namesake |= same_name;
        if (id->size && file->build_id.size ? build_id_equal(id, &file->build_id) : same_name)
            *vector_at_grown(&builder->is_chosen, object_index(object)) = true;
    }
    if (builder->is_chosen.count)
        return add_segments(builder->profile, file);
    return error_new("%s: %s", file->path,
                     has_namesake ? "its build ID differs from the recorded one; give the binary "
                                    "that ran, or record this one"
                                  : "the recording does not map it; `perch buildid-list` shows "
                                    "what it maps");
}

static struct error *choose_busiest(struct builder *builder, const struct object_store *objects)
{
    AUTO_FREE uint64_t *weights = NEW_ARRAY(uint64_t, object_store_count(objects));
    VECTOR_FOR_EACH (edge, &builder->counts->edges) {
        if (edge->from.object)
            weights[object_index(edge->from.object)] += edge->tally.count;
    }
    VECTOR_FOR_EACH (hit, &builder->counts->hits) {
        if (hit->place.object)
            weights[object_index(hit->place.object)] += hit->weight.samples;
    }
    struct object *best = NULL;
    size_t candidates = 0;
    for (size_t i = 0; i < object_store_count(objects); i++) {
        struct object *object = object_store_at(objects, i);
        if (object_kind(object) != OBJECT_FILE || !weights[object_index(object)])
            continue;
        candidates++;
        if (!best || weights[object_index(object)] > weights[object_index(best)])
            best = object;
    }
    if (!best)
        return error_new("the recording has no counts in any program; name a binary with --binary");
    builder->file = object_elf(best);
    if (!builder->file)
        return error_new("%s: was not found; give it with --binary", object_name(best));
    builder->profile->name = builder->file->path;
    if (candidates > 1)
        log_warning("exporting %s, which has the most counts; choose another with --binary",
                    object_name(best));
    *vector_at_grown(&builder->is_chosen, object_index(best)) = true;
    return add_segments(builder->profile, builder->file);
}

static uint64_t address_of(struct builder *builder, struct place place)
{
    if (!place.object || !*vector_at_grown(&builder->is_chosen, object_index(place.object)))
        return PGO_OUTSIDE;
    if (object_kind(place.object) != OBJECT_FILE)
        return place_address(place);
    const GElf_Phdr *segment = elf_file_segment_at_offset(builder->file, place.offset);
    return segment ? place.offset - segment->p_offset + segment->p_vaddr : PGO_OUTSIDE;
}

static void add_branches(struct builder *builder)
{
    VECTOR_FOR_EACH (edge, &builder->counts->edges) {
        struct pgo_branch branch = {address_of(builder, edge->from), address_of(builder, edge->to),
                                    edge->tally.count, edge->tally.mispredicted};
        if (branch_kind_leaves_program(edge->kind) ||
            (branch.from == PGO_OUTSIDE && branch.to == PGO_OUTSIDE))
            continue;
        vector_push(&builder->profile->branches, branch);
        if (edge->kind == BRANCH_RETURN || branch.from == PGO_OUTSIDE)
            count_by_address_insert(&builder->returns, branch.to, NULL)->value += branch.count;
    }
}

static void add_ranges(struct builder *builder)
{
    VECTOR_FOR_EACH (counted, &builder->counts->ranges) {
        struct place last = counted->last;
        struct pgo_range range = {
            .first = address_of(builder, (struct place){last.object, counted->first}),
            .last = address_of(builder, last),
            .count = counted->tally.count,
        };
        if (range.first == PGO_OUTSIDE || range.last == PGO_OUTSIDE)
            continue;
        range.next =
            range.last + (counted->runs_on ? object_instruction(last.object, last.offset).size : 0);
        struct count_by_address_entry *returns =
            count_by_address_find(&builder->returns, range.first);
        if (returns) {
            range.after_return = MIN(returns->value, range.count);
            returns->value -= range.after_return;
        }
        vector_push(&builder->profile->ranges, range);
    }
}

static void add_samples(struct builder *builder)
{
    VECTOR_FOR_EACH (hit, &builder->counts->hits) {
        uint64_t address = address_of(builder, hit->place);
        if (hit->column == 0 && address != PGO_OUTSIDE)
            vector_push(&builder->profile->samples,
                        (struct pgo_sample){address, hit->weight.samples});
    }
}

struct error *pgo_profile_new(const struct code_counts *counts, const struct object_store *objects,
                              const char *binary, struct pgo_profile **made)
{
    CLEANUP(elf_file_freep) struct elf_file *named = NULL;
    if (binary)
        TRY(elf_file_open(binary, &named));
    CLEANUP(pgo_profile_freep) struct pgo_profile *profile = NEW(struct pgo_profile);
    profile->name = binary;
    CLEANUP(builder_release) struct builder builder = {counts, named, .profile = profile};
    TRY(named ? choose_named(&builder, objects) : choose_busiest(&builder, objects));
    add_branches(&builder);
    add_ranges(&builder);
    add_samples(&builder);
    if (!profile->branches.count && !profile->ranges.count && !profile->samples.count)
        return error_new("%s: the recording has no counts in it; record a longer run",
                         profile->name);
    *made = TAKE(profile);
    return NULL;
}

void pgo_profile_free(struct pgo_profile *profile)
{
    vector_release(&profile->segments);
    vector_release(&profile->ranges);
    vector_release(&profile->branches);
    vector_release(&profile->samples);
    free(profile);
}

uint64_t pgo_file_offset(const struct pgo_profile *profile, uint64_t address)
{
    const struct pgo_segment *home = profile->segments.items;
    VECTOR_FOR_EACH (segment, &profile->segments) {
        if (address - segment->address < segment->size)
            home = segment;
    }
    return address - home->address + home->offset;
}
