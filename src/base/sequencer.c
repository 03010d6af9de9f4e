#include "base/sequencer.h"

#include "base/lock.h"
#include "base/vector.h"

enum { SLOTS_PER_JOB = 4 };

struct slot {
    struct buffer piece;
    bool is_filled;
};

struct sequencer {
    sequencer_write *write;
    void *context;
    pthread_mutex_t mutex;
    pthread_cond_t advanced;
    uint64_t next; /* the piece to write next; its slot is empty while it is being written */
    struct error *error;
    VECTOR(struct buffer) spares; /* reused last in, first out, while they are still in cache */
    size_t slot_count;
    struct slot *slots;
};

struct sequencer *sequencer_new(unsigned jobs, sequencer_write *write, void *context)
{
    struct sequencer *sequencer = NEW(struct sequencer);
    sequencer->write = write;
    sequencer->context = context;
    sequencer->slot_count = (size_t)jobs * SLOTS_PER_JOB;
    sequencer->slots = NEW_ARRAY(struct slot, sequencer->slot_count);
    return sequencer;
}

static void write_ready_pieces(struct sequencer *sequencer)
{
    struct slot *slot;
    while ((slot = &sequencer->slots[sequencer->next % sequencer->slot_count])->is_filled) {
        struct buffer piece = slot->piece;
        struct error *error = sequencer->error;
        slot->is_filled = false;
        pthread_mutex_unlock(&sequencer->mutex);
        if (!error && piece.size)
            error = sequencer->write(sequencer->context, &piece);
        pthread_mutex_lock(&sequencer->mutex);
        sequencer->error = error;
        piece.size = 0;
        vector_push(&sequencer->spares, piece);
        sequencer->next++;
        pthread_cond_broadcast(&sequencer->advanced);
    }
}

bool sequencer_submit(struct sequencer *sequencer, uint64_t number, struct buffer *piece)
{
    LOCK_SCOPE(&sequencer->mutex);
    while (number - sequencer->next >= sequencer->slot_count)
        pthread_cond_wait(&sequencer->advanced, &sequencer->mutex);
    sequencer->slots[number % sequencer->slot_count] = (struct slot){*piece, true};
    write_ready_pieces(sequencer);
    *piece = (struct buffer){0};
    if (sequencer->spares.count)
        *piece = sequencer->spares.items[--sequencer->spares.count];
    return !sequencer->error;
}

struct error *sequencer_finish(struct sequencer *sequencer)
{
    struct error *error = sequencer->error;
    VECTOR_FOR_EACH (spare, &sequencer->spares)
        buffer_release(spare);
    vector_release(&sequencer->spares);
    free(sequencer->slots);
    free(sequencer);
    return error;
}
