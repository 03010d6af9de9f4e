#include "pipeline/deferred_chains.h"

#include "base/number.h"
#include "perfdata/records.h"

static bool find_cookie(const struct sample *sample, struct chain_key *key)
{
    const struct words *chain = &sample->callchain;
    if (!chain_is_deferred(chain))
        return false;
    *key = (struct chain_key){chain->items[chain->count - 1], sample->origin.tid};
    return true;
}

void deferred_chains_note_sample(struct deferred_chains *chains, const struct sample *sample,
                                 uint64_t time)
{
    struct chain_key key;
    if (!find_cookie(sample, &key))
        return;
    bool added;
    struct deferred_chain *chain = &deferred_chains_insert(chains, key, &added)->value;
    if (!chain->frames && (added || time < chain->time))
        chain->time = time;
}

void deferred_chains_note_record(struct deferred_chains *chains, const struct record *record,
                                 uint64_t time)
{
    struct cursor body = record_body(record);
    struct chain_key key = {cursor_u64(&body), record->origin.tid};
    struct span frames = cursor_take_array(&body, cursor_u64(&body), sizeof(uint64_t));
    if (body.failed)
        return;
    struct deferred_chain *chain = &deferred_chains_insert(chains, key, NULL)->value;
    chain->time = time;
    chain->count = frames.size / sizeof(uint64_t);
    chain->frames = memory_resize(chain->frames, chain->count, sizeof(uint64_t));
    for (size_t i = 0; i < chain->count; i++)
        chain->frames[i] = load_u64(frames.data + i * sizeof(uint64_t), body.swap);
}

uint64_t deferred_chains_earliest_wait(const struct deferred_chains *chains)
{
    uint64_t earliest = NO_TIME;
    HASH_MAP_FOR_EACH (entry, chains)
        if (!entry->value.frames)
            earliest = MIN(earliest, entry->value.time);
    return earliest;
}

void deferred_chains_forget_until(struct deferred_chains *chains, uint64_t time)
{
    struct deferred_chains kept = {0};
    HASH_MAP_FOR_EACH (entry, chains) {
        if (entry->value.time <= time)
            free(entry->value.frames);
        else
            deferred_chains_insert(&kept, entry->key, NULL)->value = entry->value;
    }
    deferred_chains_release(chains);
    *chains = kept;
}

uint64_t deferred_chains_join(const struct deferred_chains *chains, struct sample *sample,
                              address_list *storage)
{
    struct chain_key key;
    const struct deferred_chains_entry *entry =
        find_cookie(sample, &key) ? deferred_chains_find(chains, key) : NULL;
    if (!entry || !entry->value.frames)
        return NO_TIME;
    storage->count = 0;
    for (size_t i = 0; i < sample->callchain.count - 2; i++)
        vector_push(storage, sample->callchain.items[i]);
    vector_push(storage, (uint64_t)PERF_CONTEXT_USER);
    for (size_t i = 0; i < entry->value.count; i++)
        vector_push(storage, entry->value.frames[i]);
    sample->callchain = (struct words){storage->items, storage->count};
    return entry->value.time;
}
