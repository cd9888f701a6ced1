#include "parser/signposts/xctrace/tables.h"

#include "parser/text/numbers.h"

/* Instruments keeps times in 50 bits, and this one means that there is none. */
#define NO_TIME ((UINT64_C(1) << 50) - 1)

typedef enum role {
    TIME,
    START,
    DURATION,
    EVENT_TYPE,
    SCOPE,
    IDENTIFIER,
    NAME,
    SUBSYSTEM,
    CATEGORY,
    FORMAT,
    PROCESS,
    THREAD,
    MESSAGE,
    LOCATION,
    END_PROCESS, /* these four follow the order of the four before */
    END_THREAD,
    END_MESSAGE,
    END_LOCATION,
    ROLE_COUNT
} role;

_Static_assert((int)ROLE_COUNT == (int)XCTRACE_ROLE_COUNT, "a schema has a place for each role");

typedef struct row {
    tc_context *context;
    const xctrace_schema *schema;
    const xctrace_cells *cells;
    tc_buffer *message;
    signpost_queue *queue;
} row;

void xctrace_start_schema(xctrace_schema *schema, const char *name)
{
    *schema = (xctrace_schema){0};
    for (size_t i = 0; name[i] && i < sizeof schema->name - 1; i++)
        schema->name[i] = name[i] >= ' ' && name[i] <= '~' ? name[i] : (char)'?';
}

void xctrace_add_column(xctrace_schema *schema, tc_bytes mnemonic)
{
    static const char *const mnemonics[ROLE_COUNT] = {
        [TIME] = "time",
        [START] = "start",
        [DURATION] = "duration",
        [EVENT_TYPE] = "event-type",
        [SCOPE] = "scope",
        [IDENTIFIER] = "identifier",
        [NAME] = "name",
        [SUBSYSTEM] = "subsystem",
        [CATEGORY] = "category",
        [FORMAT] = "format-string",
        [PROCESS] = "process",
        [THREAD] = "thread",
        [MESSAGE] = "message",
        [LOCATION] = "emit-location",
        [END_PROCESS] = "end-process",
        [END_THREAD] = "end-thread",
        [END_MESSAGE] = "end-message",
        [END_LOCATION] = "end-emit-location",
    };
    tc_bytes unprefixed = mnemonic;
    (void)tc_drop_start(&unprefixed, "start-");
    if (++schema->column_count > TC_MAX_COLUMNS)
        return;
    for (role i = 0; i < ROLE_COUNT; i++) {
        if (tc_text_is(i >= PROCESS ? unprefixed : mnemonic, mnemonics[i]))
            schema->columns[i] = (uint8_t)schema->column_count;
    }
}

static bool is_named(const xctrace_schema *schema, const char *name)
{
    return strcmp(schema->name, name) == 0;
}

static bool holds_intervals(const xctrace_schema *schema)
{
    const uint8_t *has = schema->columns;
    return has[START] && has[DURATION] && has[NAME] &&
           (has[SUBSYSTEM] || is_named(schema, "OSSignpostIntervals") ||
            is_named(schema, "os-signpost-interval") || is_named(schema, "region-of-interest"));
}

bool xctrace_holds_signposts(const xctrace_schema *schema)
{
    const uint8_t *has = schema->columns;
    const bool holds_records = has[EVENT_TYPE] && has[IDENTIFIER];
    const bool holds_events = !has[EVENT_TYPE] && has[SUBSYSTEM] && has[MESSAGE];
    return holds_intervals(schema) || (has[TIME] && has[NAME] && (holds_records || holds_events));
}

static const xctrace_value *cell(const row *r, role wanted)
{
    static const xctrace_value absent = {.type = XCTRACE_ABSENT};
    const uint8_t position = r->schema->columns[wanted];
    return position ? &r->cells->row[position - 1] : &absent;
}

static bool is_known(const xctrace_value *value)
{
    return value->type != XCTRACE_ABSENT && value->type != XCTRACE_UNRESOLVED;
}

static bool get_number(const row *r, role wanted, uint64_t *number)
{
    return tc_parse_uint(tc_trim(cell(r, wanted)->text), number);
}

/* A node without a schema may be of another table than the schema in use. */
static bool fits_schema(const row *r)
{
    if (r->cells->is_unsound || r->cells->count != r->schema->column_count)
        return false;
    for (role i = 0; i < ROLE_COUNT; i++) {
        const xctrace_value_type type = cell(r, i)->type;
        if (is_known(cell(r, i)) &&
            ((type == XCTRACE_PROCESS) != (i == PROCESS || i == END_PROCESS) ||
             (type == XCTRACE_THREAD) != (i == THREAD || i == END_THREAD) ||
             (type == XCTRACE_MESSAGE && i != MESSAGE && i != END_MESSAGE)))
            return false;
    }
    return true;
}

static void report_losses(const row *r, signpost_place place)
{
    bool is_unresolved = false;
    bool has_stack = false;
    for (role i = 0; i < ROLE_COUNT; i++)
        is_unresolved |= cell(r, i)->type == XCTRACE_UNRESOLVED;
    for (size_t i = 0; i < r->cells->count && i < TC_MAX_COLUMNS; i++)
        has_stack |= r->cells->row[i].type == XCTRACE_STACK;
    if (is_unresolved || r->cells->has_unresolved_part)
        signpost_found(r->context, TC_FOUND_UNRESOLVED, place);
    if (has_stack)
        signpost_found(r->context, TC_FOUND_SKIPPED_FIELD, place);
    if (r->cells->is_shortened)
        signpost_found(r->context, TC_FOUND_SHORTENED, place);
}

static bool read_identity(const row *r, signpost *post)
{
    static const tc_string points_of_interest = TC_STRING("PointsOfInterest");
    const xctrace_value *scope = cell(r, SCOPE);
    post->texts[SIGNPOST_NAME] = cell(r, NAME)->text;
    post->texts[SIGNPOST_SUBSYSTEM] = cell(r, SUBSYSTEM)->text;
    post->texts[SIGNPOST_CATEGORY] = cell(r, CATEGORY)->text;
    if (!r->schema->columns[CATEGORY] && (is_named(r->schema, "PointsOfInterestEvents") ||
                                          is_named(r->schema, "region-of-interest")))
        post->texts[SIGNPOST_CATEGORY] = tc_string_bytes(&points_of_interest);
    /* An id that was defined on a lost row still tells its intervals from others. */
    const xctrace_value *id = cell(r, IDENTIFIER);
    if (id->type == XCTRACE_UNRESOLVED)
        post->id = tc_hash_bytes(id->text.data, id->text.size);
    return (!is_known(id) || get_number(r, IDENTIFIER, &post->id)) &&
           (!is_known(scope) || signpost_parse_scope(tc_trim(scope->text), post));
}

/* Adds an event, a begin or an end, from the four columns that start with `first`. */
static tc_status add_signpost(const row *r, signpost *post, role first)
{
    const xctrace_value *process = cell(r, first);
    const xctrace_value *thread = cell(r, first + THREAD - PROCESS);
    const xctrace_value *message = cell(r, first + MESSAGE - PROCESS);
    if (is_known(thread)) {
        post->thread = thread->thread;
        post->texts[SIGNPOST_THREAD_NAME] = thread->text;
        post->texts[SIGNPOST_PROCESS_NAME] = thread->process_name;
    }
    if (is_known(process)) {
        if (!is_known(thread) && post->thread.pid != process->thread.pid)
            post->thread.tid = SIGNPOST_UNKNOWN;
        post->thread.pid = process->thread.pid;
        post->texts[SIGNPOST_PROCESS_NAME] = process->text;
    }
    r->message->size = 0;
    TC_TRY(xctrace_print_message(message, cell(r, FORMAT)->text, r->message));
    post->texts[SIGNPOST_MESSAGE] = tc_buffer_bytes(r->message);
    post->texts[SIGNPOST_LOCATION] = cell(r, first + LOCATION - PROCESS)->text;
    return signpost_enqueue(r->queue, post);
}

static bool lacks(const row *r, role wanted)
{
    return r->schema->columns[wanted] && cell(r, wanted)->type == XCTRACE_ABSENT;
}

static tc_status read_interval(const row *r, signpost *post, bool *is_read)
{
    uint64_t duration = 0;
    const bool has_duration = get_number(r, DURATION, &duration) && duration < NO_TIME;
    const bool is_unfinished = lacks(r, DURATION) || lacks(r, END_PROCESS) ||
                               (!r->schema->columns[END_PROCESS] && lacks(r, END_THREAD));
    *is_read = has_duration || is_unfinished;
    if (!*is_read)
        return TC_OK;
    post->kind = SIGNPOST_BEGIN;
    post->scope = SIGNPOST_ROW_SCOPE;
    TC_TRY(add_signpost(r, post, PROCESS));
    post->kind = SIGNPOST_END;
    post->time += is_unfinished ? 0 : (int64_t)duration;
    return is_unfinished ? TC_OK : add_signpost(r, post, END_PROCESS);
}

static tc_status read_cells(const row *r, signpost *post, bool *is_read)
{
    const bool is_interval = holds_intervals(r->schema);
    uint64_t time = 0;
    if (!fits_schema(r) || !get_number(r, is_interval ? START : TIME, &time) || time >= NO_TIME ||
        !read_identity(r, post))
        return TC_OK;
    post->time = (int64_t)time;
    post->thread = (tc_thread){SIGNPOST_UNKNOWN, SIGNPOST_UNKNOWN};
    if (is_interval)
        return read_interval(r, post, is_read);
    *is_read = !r->schema->columns[EVENT_TYPE] ||
               signpost_parse_kind(tc_trim(cell(r, EVENT_TYPE)->text), post);
    return *is_read ? add_signpost(r, post, PROCESS) : TC_OK;
}

tc_status xctrace_read_row(const xctrace_schema *schema, const xctrace_cells *cells,
                           const signpost *origin, tc_buffer *scratch, signpost_queue *queue,
                           bool *is_read)
{
    const row r = {cells->values.context, schema, cells, scratch, queue};
    signpost post = *origin;
    *is_read = false;
    if (schema->column_count > 0 && !xctrace_holds_signposts(schema)) {
        signpost_found(r.context, TC_FOUND_SKIPPED_LOG, origin->place);
        return TC_OK;
    }
    TC_TRY(read_cells(&r, &post, is_read));
    if (*is_read)
        report_losses(&r, origin->place);
    else
        signpost_found(r.context, TC_FOUND_BAD_LINE, origin->place);
    return TC_OK;
}
