/* What the files that write a script's lines share. */
#pragma once

#include "disasm/disassembler.h"
#include "output/script.h"
#include "output/script/line_head.h"
#include "output/script/place_text.h"
#include "tracepoint/tracepoint.h"

/* How one event's samples are printed, with a worker's caches for that. */
struct event_plan {
    bool is_made;
    field_set fields;
    bool is_branch; /* each sample is a branch from ip to addr */
    bool has_frames, shows_addr, names_addr;
    const struct tracepoint *tracepoint;
    struct place_cache *frames, *ips, *addrs, *branch_ends;
};

struct thread_history {
    const char *source_file; /* of the line of code shown last */
    uint32_t source_line;
    bool is_in_graph_function;
    uint32_t graph_depth;
};
DEFINE_HASH_MAP(thread_histories, int32_t, struct thread_history, hash_u64, EQUAL_SCALARS)
DEFINE_HASH_MAP(cgroup_paths, uint64_t, const char *, hash_u64, EQUAL_SCALARS)

/* What earlier lines leave for later ones. A script that needs it is written by one worker. */
struct history {
    bool has_time;
    uint64_t base_time;
    bool is_switched_off;
    size_t data_source_width, call_width;
    struct thread_histories threads;
    struct cgroup_paths cgroups;
};

/* An instruction, decoded at `address`. */
struct decoded {
    uint64_t address;
    struct span bytes; /* empty if they are not to be had */
    bool always_branches;
    const char *text; /* NULL unless a field asks for disassembly */
};

enum { BRANCH_FLAGS_SLOTS = 256 };

/* "/P/-/-/3/COND/- " */
struct branch_flags_text {
    uint64_t flags;
    uint8_t size; /* 0 in an empty slot */
    char text[COPY_STEP];
};

/* One worker's state. */
struct line_writer {
    _Alignas(CACHE_LINE) const struct script *script;
    struct sink_worker *worker;
    struct buffer *out;
    VECTOR(struct event_plan) plans; /* by event */
    VECTOR(struct place_cache *) place_caches;
    VECTOR(const struct decoded *) instructions; /* by location */
    struct decoded uncached; /* for a location that another process has at another address */
    struct buffer disassembly;
    struct head_cache heads;
    struct branch_flags_text branch_flags[BRANCH_FLAGS_SLOTS];
    struct history history;
    struct arena arena;
};

/* What all workers share, and only read. */
struct script {
    struct session *session;
    const struct script_options *options;
    field_set fields[CLASS_COUNT];
    field_set used_fields; /* by any event of the recording */
    struct head_style head_style;
    struct place_style place_style;
    text_list graph_functions;
    const struct event *on_event, *off_event;
    struct tracepoints *tracepoints; /* these three are NULL unless a field needs them */
    struct disassembler *disassembler;
    struct source_texts *source_texts;
    struct quality_tally *quality;
    struct line_writer *writers;
};

/* event_plan.c. The first leaves out the caches. */
struct event_plan event_plan_outline(const struct script *script, const struct event *event);
const struct event_plan *line_writer_add_plan(struct line_writer *writer,
                                              const struct event *event);
void line_writer_release(struct line_writer *writer);

static inline const struct event_plan *line_writer_plan(struct line_writer *writer,
                                                        const struct event *event)
{
    if (LIKELY(event->index < writer->plans.count && writer->plans.items[event->index].is_made))
        return &writer->plans.items[event->index];
    return line_writer_add_plan(writer, event);
}

/* sample_line.c */
void write_sample(struct line_writer *writer, const struct sample *sample);

/* Ends the line, and lists the frames below it. */
void write_frames(struct line_writer *writer, const struct event_plan *plan,
                  const struct sample *sample);

/* The time to show for a line; it moves on the base of relative times. */
uint64_t line_writer_shown_time(struct line_writer *writer, uint64_t time);

/* record_line.c */
void write_record(struct line_writer *writer, const struct record *record, const struct task *task);

/* sample_details.c: the fields before the ip, the registers after it, and those at the end. */
#define LEADING_DETAILS \
    (FIELD_DATA_SOURCE | FIELD_WEIGHT | FIELD_INSTRUCTION_LATENCY | FIELD_RETIRE_LATENCY | \
     FIELD_CGROUP)
void write_leading_details(struct line_writer *writer, field_set fields,
                           const struct sample *sample);
void write_registers(struct line_writer *writer, const struct registers *registers);
void write_bpf_output(struct line_writer *writer, struct span raw);
void write_trailing_details(struct line_writer *writer, field_set fields,
                            const struct sample *sample);

static inline bool branch_fields_need_locations(field_set fields)
{
    return fields & BRANCH_STACK_FIELDS && (fields & FIELD_BINARY || !(fields & FIELD_BRANCHES));
}

/* branch_stack.c */
void write_branch_stack(struct line_writer *writer, const struct event_plan *plan,
                        const struct sample *sample);

/* call_trace.c */
void write_branch_kind(struct line_writer *writer, enum branch_kind kind);
void write_call_indent(struct line_writer *writer, field_set fields, const struct sample *sample);
bool is_within_graph_function(struct line_writer *writer, const struct sample *sample);

/* code.c. What `line_writer_decode` returns is valid until it is called again. */
const struct decoded *line_writer_decode(struct line_writer *writer, const struct sample *sample,
                                         location_id location, uint64_t address);
void write_code_bytes(struct line_writer *writer, struct span bytes);
void write_instruction(struct line_writer *writer, field_set fields, const struct sample *sample);
void write_source_code(struct line_writer *writer, int32_t tid, location_id location);

/* blocks.c: the instructions that ran between a branch stack's entries. */
void write_blocks(struct line_writer *writer, field_set fields, const struct sample *sample);
