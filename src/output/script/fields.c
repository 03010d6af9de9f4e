#include "output/script/fields.h"

#include "base/buffer.h"
#include "base/text.h"

#define COMMON_DEFAULTS (FIELD_COMM | FIELD_TID | FIELD_CPU | FIELD_TIME | FIELD_EVENT)
#define PLACE_DEFAULTS (FIELD_IP | FIELD_SYMBOL | FIELD_SYMBOL_OFFSET | FIELD_BINARY)
#define MEMORY_DEFAULTS \
    (FIELD_ADDR | FIELD_DATA_SOURCE | FIELD_WEIGHT | FIELD_INSTRUCTION_LATENCY | \
     FIELD_RETIRE_LATENCY | FIELD_PHYSICAL_ADDRESS | FIELD_DATA_PAGE_SIZE | FIELD_CODE_PAGE_SIZE)

#define NEEDS(bit) PERF_SAMPLE_##bit, #bit

static const struct field_form {
    const char *name;
    field_set field;      /* 0 for one of perf's that perch lacks */
    uint64_t sample_type; /* the samples must have one of these */
    const char *sample_type_name;
    const char *record_option; /* which saves it */
} forms[] = {
    {"comm", FIELD_COMM},
    {"tid", FIELD_TID, NEEDS(TID)},
    {"pid", FIELD_PID, NEEDS(TID)},
    {"time", FIELD_TIME, NEEDS(TIME), "-T"},
    {"tod", FIELD_TIME_OF_DAY, NEEDS(TIME), "-T"},
    {"cpu", FIELD_CPU, NEEDS(CPU), "--sample-cpu"},
    {"misc", FIELD_MISC},
    {"period", FIELD_PERIOD},
    {"event", FIELD_EVENT},
    {"trace", FIELD_TRACE},
    {"ip", FIELD_IP, NEEDS(IP)},
    {"sym", FIELD_SYMBOL},
    {"symoff", FIELD_SYMBOL_OFFSET},
    {"dso", FIELD_BINARY},
    {"dsoff", FIELD_BINARY_OFFSET},
    {"srcline", FIELD_SOURCE_LINE},
    {"srccode", FIELD_SOURCE_CODE},
    {"addr", FIELD_ADDR, NEEDS(ADDR), "-d"},
    {"data_src", FIELD_DATA_SOURCE, NEEDS(DATA_SRC), "-d"},
    {"weight", FIELD_WEIGHT, PERF_SAMPLE_WEIGHT_STRUCT | NEEDS(WEIGHT), "-W"},
    {"ins_lat", FIELD_INSTRUCTION_LATENCY, NEEDS(WEIGHT_STRUCT), "-W"},
    {"retire_lat", FIELD_RETIRE_LATENCY, NEEDS(WEIGHT_STRUCT), "-W"},
    {"phys_addr", FIELD_PHYSICAL_ADDRESS, NEEDS(PHYS_ADDR), "--phys-data"},
    {"data_page_size", FIELD_DATA_PAGE_SIZE, NEEDS(DATA_PAGE_SIZE), "--data-page-size"},
    {"code_page_size", FIELD_CODE_PAGE_SIZE, NEEDS(CODE_PAGE_SIZE), "--code-page-size"},
    {"cgroup", FIELD_CGROUP, NEEDS(CGROUP), "--all-cgroups"},
    {"iregs", FIELD_INTERRUPT_REGISTERS, PERF_SAMPLE_REGS_INTR, "IREGS", "-I"},
    {"uregs", FIELD_USER_REGISTERS, PERF_SAMPLE_REGS_USER, "UREGS", "--user-regs"},
    {"bpf-output", FIELD_BPF_OUTPUT},
    {"brstack", FIELD_BRANCHES},
    {"brstacksym", FIELD_BRANCH_SYMBOLS},
    {"brstackoff", FIELD_BRANCH_OFFSETS},
    {"brstackinsn", FIELD_BLOCK_BYTES},
    {"brstackinsnlen", FIELD_BLOCK_SIZES},
    {"brstackdisasm", FIELD_BLOCK_DISASSEMBLY},
    {"flags", FIELD_FLAGS},
    {"callindent", FIELD_CALL_INDENT},
    {"insn", FIELD_INSTRUCTION},
    {"insnlen", FIELD_INSTRUCTION_SIZE},
    {"disasm", FIELD_DISASSEMBLY},
    {"synth"},
    {"metric"},
    {"ipc"},
    {"machine_pid"},
    {"vcpu"},
    {"brcntr"},
};

static const struct field_form *find_form(const char *name)
{
    for (size_t i = 0; i < ARRAY_COUNT(forms); i++)
        if (text_equal(forms[i].name, name))
            return &forms[i];
    return NULL;
}

static struct error *refuse_field(const char *name)
{
    CLEANUP(buffer_release) struct buffer known = {0};
    for (size_t i = 0; forms[i].field; i++)
        buffer_format(&known, "%s%s", i ? ", " : "", forms[i].name);
    return error_new("%s '%s'; the fields are %s",
                     find_form(name) ? "perch does not support the field" : "there is no field",
                     name, buffer_string(&known));
}

static struct error *parse_fields(const char *text, struct class_request *request)
{
    CLEANUP(text_list_release) text_list words = {0};
    text_split(&words, text, ",");
    size_t signed_count = 0;
    VECTOR_FOR_EACH (word, &words) {
        char sign = **word;
        bool is_signed = sign == '+' || sign == '-';
        const struct field_form *form = find_form(*word + is_signed);
        if (!form || (!form->field && sign != '-'))
            return refuse_field(*word + is_signed);
        request->added = sign == '-' ? request->added & ~form->field : request->added | form->field;
        request->removed |= sign == '-' ? form->field : 0;
        signed_count += is_signed;
    }
    if (signed_count && signed_count < words.count)
        return error_new("'%s' mixes a list of fields with changes to one; give every field a + or "
                         "-, or none",
                         text);
    request->is_given = true;
    request->replaces_defaults = !signed_count;
    return NULL;
}

static void merge_request(struct class_request *request, const struct class_request *change)
{
    if (change->replaces_defaults)
        *request = *change;
    request->is_given = true;
    request->added = (request->added & ~change->removed) | change->added;
    request->removed |= change->removed;
}

struct error *field_request_add(struct field_request *request, const char *text)
{
    static const char *const prefixes[CLASS_COUNT] = {
        [CLASS_HARDWARE] = "hw:", [CLASS_SOFTWARE] = "sw:",      [CLASS_TRACEPOINT] = "trace:",
        [CLASS_RAW] = "raw:",     [CLASS_BREAKPOINT] = "break:",
    };
    const char *colon = strchr(text, ':');
    struct class_request change = {0};
    bool is_used = false;
    if (!*text)
        return error_new("names no field; to hide a type of event, say which, as in 'sw:'");
    TRY(parse_fields(colon ? colon + 1 : text, &change));
    for (int i = 0; i < CLASS_COUNT; i++) {
        if (!colon || (prefixes[i] && text_starts_with(text, prefixes[i]))) {
            merge_request(&request->classes[i], &change);
            is_used = true;
        }
    }
    return is_used ? NULL
                   : error_new("'%.*s' is not one of the event types hw, sw, trace, raw and break",
                               (int)(colon - text), text);
}

static field_set default_fields(enum event_class class)
{
    if (class == CLASS_TRACEPOINT)
        return COMMON_DEFAULTS | FIELD_TRACE;
    return COMMON_DEFAULTS | FIELD_PERIOD | PLACE_DEFAULTS |
           (class == CLASS_SOFTWARE ? FIELD_BPF_OUTPUT : 0) |
           (class == CLASS_RAW ? MEMORY_DEFAULTS : 0);
}

/* perf2bolt recognises the first two sentences, and goes on without the field. */
static struct error *refuse_missing(const struct event *event, const struct field_form *form)
{
    return error_new("Samples for '%s' event do not have %s attribute set. Cannot print '%s' "
                     "field. Leave it out%s%s.",
                     event->name, form->sample_type_name, form->name,
                     form->record_option ? ", or record with " : "",
                     form->record_option ? form->record_option : "");
}

static struct error *drop_unsampled(const struct event *event, field_set named, bool has_trace,
                                    field_set *fields)
{
    for (const struct field_form *form = forms; form->field; form++) {
        if (!(*fields & form->field) || !form->sample_type ||
            event->attr.sample_type & form->sample_type)
            continue;
        if (!(named & form->field))
            *fields &= ~form->field;
        else if (!has_trace) /* whose samples have more than its own event says */
            return refuse_missing(event, form);
    }
    return NULL;
}

static struct error *check_dependencies(field_set named, field_set fields)
{
    if (named & FIELD_SYMBOL_OFFSET && !(fields & FIELD_SYMBOL))
        return error_new("the field symoff needs sym; add it to -F");
    if (named & FIELD_SOURCE_LINE && !(fields & FIELD_IP))
        return error_new("the field srcline needs ip; add it to -F");
    return NULL;
}

static bool has_traced_events(const struct recording *recording)
{
    VECTOR_FOR_EACH (event, &recording->events)
        if ((*event)->is_synthesized)
            return true;
    return recording->features[FEATURE_AUXTRACE].data;
}

/* A trace of single threads says which CPU ran them, but by default perf's lines do not. */
static bool traces_single_threads(const struct recording *recording)
{
    VECTOR_FOR_EACH (event, &recording->events)
        if (!(*event)->is_synthesized && (*event)->attr.sample_type & PERF_SAMPLE_CPU)
            return false;
    return recording->features[FEATURE_AUXTRACE].data;
}

static bool has_tracepoint_call_chains(const struct recording *recording)
{
    VECTOR_FOR_EACH (event, &recording->events)
        if (event_class_of(*event) == CLASS_TRACEPOINT &&
            (*event)->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
            return true;
    return false;
}

struct error *field_request_settle(const struct field_request *request,
                                   const struct recording *recording, bool shows_call_chains,
                                   field_set settled[CLASS_COUNT])
{
    for (int i = 0; i < CLASS_COUNT; i++) {
        const struct class_request *asked = &request->classes[i];
        field_set fields = asked->replaces_defaults ? 0 : default_fields(i);
        if (i == CLASS_TRACEPOINT && !asked->is_given && shows_call_chains &&
            has_tracepoint_call_chains(recording))
            fields |= PLACE_DEFAULTS;
        if (traces_single_threads(recording))
            fields &= ~FIELD_CPU;
        fields = (fields & ~asked->removed) | asked->added;
        fields |= fields & FIELD_BINARY_OFFSET ? FIELD_BINARY : 0;
        settled[i] = fields & ~(i == CLASS_TRACEPOINT ? 0 : FIELD_TRACE);
    }
    bool has_trace = has_traced_events(recording);
    VECTOR_FOR_EACH (event, &recording->events) {
        enum event_class class = event_class_of(*event);
        if (event_is_dummy(*event))
            continue;
        TRY(drop_unsampled(*event, request->classes[class].added, has_trace, &settled[class]));
        TRY(check_dependencies(request->classes[class].added, settled[class]));
    }
    return NULL;
}
