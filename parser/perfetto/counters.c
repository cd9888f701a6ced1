#include "parser/perfetto/counters.h"

#include "core/held.h"
#include "core/limits.h"
#include "parser/perfetto/track_tree.h"

#include <stdlib.h>

typedef struct name_use {
    tc_key pid_and_name;
    uint64_t count;
    uint64_t first_uuid;
} name_use;

pftrace_counters pftrace_counters_new(pftrace_tracks *tracks)
{
    return (pftrace_counters){.tracks = tracks, .names = TC_TABLE_OF(name_use)};
}

void pftrace_counters_free(pftrace_counters *counters)
{
    tc_table_free(&counters->names);
}

static double real_of(const pftrace_number *value)
{
    return value->type == TC_ARG_DOUBLE ? value->real : (double)value->integer;
}

static void set_real(pftrace_number *value, double real)
{
    value->real = real;
    value->type = TC_ARG_DOUBLE;
}

/* Integers stay exact until they overflow. */
static void add(pftrace_number *value, const pftrace_number *term)
{
    int64_t sum = 0;
    if (value->type == TC_ARG_DOUBLE || term->type == TC_ARG_DOUBLE ||
        __builtin_add_overflow(value->integer, term->integer, &sum))
        set_real(value, real_of(value) + real_of(term));
    else
        value->integer = sum;
}

static void multiply(pftrace_number *value, int64_t factor)
{
    int64_t product = 0;
    if (value->type == TC_ARG_DOUBLE || __builtin_mul_overflow(value->integer, factor, &product))
        set_real(value, real_of(value) * (double)factor);
    else
        value->integer = product;
}

tc_status pftrace_add_up(pftrace_sink *sink, pftrace_sequence *sequence, const pftrace_track *track,
                         pftrace_number value, pftrace_number *total)
{
    *total = value;
    if (track->counter ? !track->counter->is_incremental : track->role != PFTRACE_WAITING)
        return TC_OK;
    pftrace_total *own = tc_table_get(&sequence->totals, track->uuid);
    if (!own)
        return TC_ERR_MEMORY;
    if (own->sum.type == TC_ARG_NULL && ++sink->total_count > TC_MAX_TRACKS)
        return pftrace_fail_limit(sink, TC_MAX_TRACKS, "running totals");
    add(total, &own->sum);
    own->sum = *total;
    return TC_OK;
}

pftrace_number pftrace_counter_value(const pftrace_track *track, pftrace_number value,
                                     pftrace_number total)
{
    const pftrace_counter *counter = track->counter;
    value = counter && counter->is_incremental ? total : value;
    if (counter && counter->multiplier > 1)
        multiply(&value, counter->multiplier);
    return value;
}

/* The place of the last space with text on both sides, or else the size. */
static uint32_t last_space(const char *text, uint32_t size)
{
    for (uint32_t at = size > 0 ? size - 1 : 0; at-- > 1;) {
        if (text[at] == ' ')
            return at;
    }
    return size;
}

/* The number of a suffix " #<id>" as the writer spells it, or else 0. */
static uint64_t id_of_suffix(const char *suffix, uint32_t size)
{
    if (size < 3 || suffix[1] != '#' || suffix[2] == '0')
        return 0;
    uint64_t id = 0;
    for (uint32_t at = 2; at < size; at++) {
        if (suffix[at] < '0' || suffix[at] > '9' || __builtin_mul_overflow(id, 10, &id) ||
            __builtin_add_overflow(id, suffix[at] - '0', &id))
            return 0;
    }
    return id;
}

static TC_COLD tc_status split_name(pftrace_counters *counters, const pftrace_track *track)
{
    pftrace_counter *counter = track->counter;
    const tc_string *name = pftrace_path(counters->tracks, track);
    const bool is_whole = track->is_nested || counter->unit;
    const uint32_t space = is_whole ? name->size : last_space(name->bytes, name->size);
    counter->id = id_of_suffix(name->bytes + space, name->size - space);
    const uint32_t size = counter->id ? space : name->size;
    counter->name_size = is_whole ? size : last_space(name->bytes, size);
    counter->series_size = counter->name_size < size ? size - counter->name_size - 1 : 0;
    counter->has_series = true;

    /* Tracks of one name, such as those of several threads, must not become one series. */
    name_use *use = tc_table_get(&counters->names, (tc_key){track->thread.pid, tc_name_key(name)});
    if (!use)
        return TC_ERR_MEMORY;
    if (use->count == 0)
        *use = (name_use){use->pid_and_name, 1, track->uuid.first};
    if (use->first_uuid == track->uuid.first)
        return TC_OK;
    use->count++;
    counter->id = counter->id ? track->uuid.first : use->count;
    return TC_OK;
}

static tc_status name_part(pftrace_sink *sink, const tc_string *name, uint32_t start, uint32_t size,
                           const tc_string **part)
{
    if (*part)
        return TC_OK;
    return pftrace_name(sink, (tc_bytes){(const uint8_t *)name->bytes + start, size}, part);
}

tc_status pftrace_add_counter(pftrace_counters *counters, pftrace_track *track, int64_t time,
                              pftrace_number value)
{
    pftrace_sink *sink = counters->tracks->sink;
    if (!track->counter)
        track->counter = calloc(1, sizeof *track->counter);
    pftrace_counter *counter = track->counter;
    if (!counter)
        return TC_ERR_MEMORY;
    if (track->number == 0)
        TC_TRY(pftrace_number_track(counters->tracks, track, &tc_empty_string, false));
    if (!counter->has_series) {
        counter->name = counter->series = NULL;
        TC_TRY(split_name(counters, track));
    }
    tc_record *record = pftrace_add(sink, TC_COUNTER, time, track->thread);
    if (!record)
        return TC_ERR_MEMORY;
    const tc_string *name = pftrace_path(counters->tracks, track);
    record->track = track->number;
    record->as.id = counter->id;
    record->name = counter->name;
    tc_arg series = {counter->series, .value.u = value.bits, .type = value.type};
    TC_TRY(name_part(sink, name, 0, counter->name_size, &record->name));
    TC_TRY(name_part(sink, name, counter->name_size + 1, counter->series_size, &series.name));
    counter->name = tc_string_lasts(record->name) ? record->name : NULL;
    counter->series = tc_string_lasts(series.name) ? series.name : NULL;
    return pftrace_set_args(sink, record, &series, 1);
}
