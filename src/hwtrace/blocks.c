#include "hwtrace/blocks.h"

#include <sys/mman.h>

#include "base/lock.h"
#include "base/number.h"
#include "object/branch_kind.h"

/* Longer stretches without a branch become several blocks. */
enum { BLOCK_MOST_BYTES = 4096, LEAST_CAPACITY = 1024 };

/* Marks a step whose successor depends on who runs it. */
#define NEVER_LINKED (UINT64_C(1) << 32)

struct block_key {
    const void *owner;
    uint64_t offset, address;
    uint32_t size_limit;
    uint16_t isa, traces_waits;
};
DEFINE_HASH_MAP(block_key_map, struct block_key, block_id, HASH_STRUCT, EQUAL_STRUCTS)

struct block_index {
    pthread_mutex_t mutex;
    struct block_key_map ids;
    size_t count, capacity;
};

static size_t reserved_size(size_t capacity)
{
    return capacity * (sizeof(struct code_block) + 2 * sizeof(block_link));
}

struct block_table *block_table_new(size_t capacity)
{
    /* Only the pages that are used take memory, and the blocks never have to move. */
    void *memory;
    for (capacity = MAX(capacity, LEAST_CAPACITY);; capacity /= 2) {
        memory = mmap(NULL, reserved_size(capacity), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (memory != MAP_FAILED)
            break;
        if (capacity <= LEAST_CAPACITY)
            memory_exhausted();
    }
    struct block_table *table = NEW(struct block_table);
    table->blocks = memory;
    table->links = (block_link *)(table->blocks + capacity);
    table->index = NEW(struct block_index);
    table->index->count = FIRST_BLOCK / 2;
    table->index->capacity = capacity;
    return table;
}

void block_table_free(struct block_table *table)
{
    munmap(table->blocks, reserved_size(table->index->capacity));
    block_key_map_release(&table->index->ids);
    free(table->index);
    free(table);
}

bool block_table_is_full(const struct block_table *table)
{
    return table->index->count == table->index->capacity;
}

size_t block_instruction_offset(const struct code_block *block, unsigned index)
{
    if (block->isa != ISA_T32)
        return (size_t)index * 4;
    size_t offset = 0;
    while (index--)
        offset += block_instruction_size(block, offset);
    return offset;
}

static enum instruction_set isa_at(const struct code_view *view, uint64_t address)
{
    return address & THUMB_BIT ? ISA_T32 : view->viewer.is_64_bit ? ISA_A64 : ISA_A32;
}

static struct instruction classify(enum instruction_set isa, struct span code, uint64_t address)
{
    return isa == ISA_A64   ? a64_classify(code, address)
           : isa == ISA_A32 ? a32_classify(code, address)
                            : t32_classify(code, address);
}

static struct code_block decode_block(const struct block_key *key, struct code_place place)
{
    struct code_block block = {.address = key->address, .isa = (uint8_t)key->isa};
    unsigned guarded = 0;
    while (!block.has_waypoint && block.size < key->size_limit && block.size < place.bytes.size) {
        struct span code = {place.bytes.data + block.size, place.bytes.size - block.size};
        struct instruction instruction = classify(key->isa, code, block_start(&block) + block.size);
        if (!instruction.size)
            break;
        instruction.is_conditional |= guarded > 0;
        guarded = guarded ? guarded - 1 : instruction.guarded_count;
        block.size += instruction.size;
        block.last_size = instruction.size;
        block.instructions++;
        /* The trace reports a system call as an exception, not as a branch. */
        block.branch = instruction.kind == INSTRUCTION_SYSCALL
                           ? BRANCH_NONE
                           : instruction_branch_kind(instruction);
        block.target = instruction.target | ((key->address & THUMB_BIT) ^ instruction.switches_isa);
        block.has_waypoint = block.branch != BRANCH_NONE ||
                             instruction.kind == INSTRUCTION_BARRIER ||
                             instruction.kind == INSTRUCTION_TRANSACTION_START ||
                             (instruction.kind == INSTRUCTION_WAIT && key->traces_waits);
    }
    /* Until it is relocated, a branch seems to go to itself. */
    if (place.may_be_unrelocated && without_thumb_bit(block.target) == block_last(&block))
        block.target = 0;
    if (block.instructions)
        block.code = place.bytes.data;
    else
        block.owner = place.owner;
    return block;
}

static struct code_place find_place(const struct code_view *view, uint64_t address)
{
    return view->world->find_code(view->world->context, &view->viewer, without_thumb_bit(address));
}

static block_id intern_block(struct code_view *view, uint64_t address, uint32_t size_limit)
{
    struct code_place place = find_place(view, address);
    struct block_key key;
    memset(&key, 0, sizeof key); /* 32-bit hosts pad it */
    key.owner = place.owner;
    key.offset = place.offset;
    key.address = address;
    key.size_limit = size_limit;
    key.isa = isa_at(view, address);
    key.traces_waits = view->viewer.traces_waits;
    /* Decoded before locking, because reading the code may have to wait for the disk. */
    struct code_block block = decode_block(&key, place);

    struct block_index *index = view->table->index;
    LOCK_SCOPE(&index->mutex);
    struct block_key_map_entry *entry = block_key_map_find(&index->ids, key);
    if (entry)
        return entry->value;
    if (block_table_is_full(view->table))
        return NO_BLOCK;
    view->table->blocks[index->count] = block;
    return block_key_map_insert(&index->ids, key, NULL)->value = (block_id)(2 * index->count++);
}

block_id code_view_find(struct code_view *view, uint64_t address)
{
    bool added;
    struct block_address_map_entry *entry =
        block_address_map_insert(&view->blocks, address, &added);
    if (added)
        entry->value = intern_block(view, address, BLOCK_MOST_BYTES);
    return entry->value;
}

block_id code_view_find_part(struct code_view *view, uint64_t address, uint64_t size)
{
    block_id whole = code_view_find(view, address);
    if (size >= block_of(view->table, whole)->size)
        return whole;
    return intern_block(view, address, (uint32_t)size);
}

static block_id successor_for_everyone(struct code_view *view, step_id step)
{
    const struct code_block *block = block_of(view->table, step);
    bool branches = step & 1 && block->branch != BRANCH_NONE;
    if (!block->has_waypoint || (branches && block->branch == BRANCH_EXCEPTION_RETURN))
        return NO_BLOCK;
    if (branches && !branch_is_direct(block->branch))
        return BLOCK_TOLD_BY_TRACE;
    uint64_t next = branches ? block->target : block->address + block->size;
    struct code_place from = find_place(view, block->address), to = find_place(view, next);
    bool is_mapped_alike = from.owner == to.owner &&
                           to.offset - from.offset == without_thumb_bit(next) - block_start(block);
    return is_mapped_alike ? code_view_find(view, next) : NO_BLOCK;
}

void code_view_link(struct code_view *view, step_id step)
{
    block_link *link = &view->table->links[step];
    if (atomic_load_explicit(link, memory_order_relaxed))
        return;
    uint64_t instructions = block_of(view->table, step)->instructions;
    block_id successor = successor_for_everyone(view, step);
    atomic_store_explicit(link, successor ? instructions << 32 | successor : NEVER_LINKED,
                          memory_order_release);
}

bool code_view_follows_syscall(struct code_view *view, uint64_t address)
{
    enum instruction_set isa = isa_at(view, address);
    uint64_t size = isa == ISA_T32 ? 2 : 4;
    struct span code = find_place(view, address - size).bytes;
    return classify(isa, code, 0).kind == INSTRUCTION_SYSCALL;
}
