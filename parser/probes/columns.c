#include "parser/probes/columns.h"

_Static_assert(TC_MAX_PROBE_COLUMNS == 32, "a message gives the number");
_Static_assert((int)TC_MAX_PROBE_COLUMNS < (int)TC_MAX_PROBE_VALUES, "each column has room");

static probes_column_kind kind_named(tc_bytes name)
{
    static const char *const names[PROBES_COLUMN_ARGUMENT] = {"time",   "pid",   "tid",
                                                              "thread", "probe", "_"};
    probes_column_kind kind = 0;
    while (kind < PROBES_COLUMN_ARGUMENT && !tc_text_is(name, names[kind]))
        kind++;
    return kind;
}

static const char *parse_unit(tc_bytes unit, unsigned *decimals)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    for (unsigned i = 0; i < TC_COUNT_OF(units); i++) {
        *decimals = 3 * i;
        if (tc_text_is(unit, units[i]))
            return NULL;
    }
    return "the unit of time is ns, us, ms or s";
}

static const char *add_column(probes_columns *columns, tc_bytes text)
{
    tc_bytes unit = text;
    const tc_bytes name = tc_take_until(&unit, ':');
    const probes_column_kind kind = kind_named(name);
    if (name.size == 0)
        return "a column has no name; _ skips one";
    if (!tc_is_identifier(name))
        return "a name is letters, digits and _, and commas separate names";
    if (columns->count == TC_MAX_PROBE_COLUMNS)
        return "there are more than 32";
    for (size_t i = 0; i < columns->count; i++) {
        if (kind != PROBES_COLUMN_SKIPPED && tc_texts_equal(columns->columns[i].name, name))
            return "a name is used twice";
    }
    columns->columns[columns->count++] = (probes_column){kind, name};
    columns->has_probe |= kind == PROBES_COLUMN_PROBE;
    if (name.size == text.size)
        return NULL;
    return kind == PROBES_COLUMN_TIME ? parse_unit(unit, &columns->time_decimals)
                                      : "only time has a unit";
}

const char *probes_parse_columns(const char *text, probes_columns *columns)
{
    *columns = (probes_columns){0};
    tc_bytes rest = tc_text_of(text);
    for (bool has_more = true; has_more;) {
        has_more = tc_contains(rest, ",");
        const char *fault = add_column(columns, tc_trim(tc_take_until(&rest, ',')));
        if (fault)
            return fault;
    }
    return NULL;
}

static bool set_column(const probes_columns *columns, const probes_column *column,
                       probes_value value, probes_firing *firing)
{
    switch (column->kind) {
    case PROBES_COLUMN_TIME:
        return probes_set_time(firing, value.text, columns->time_decimals);
    case PROBES_COLUMN_PID:
        return probes_set_pid(firing, value.text);
    case PROBES_COLUMN_TID:
        return probes_set_tid(firing, value.text);
    case PROBES_COLUMN_THREAD:
        firing->thread_name = value.text;
        return true;
    case PROBES_COLUMN_PROBE:
        return probes_set_probe(firing, value.text);
    case PROBES_COLUMN_ARGUMENT:
        value.name = column->name;
        return probes_add_value(firing, value);
    default:
        return true;
    }
}

static bool read_probe(tc_bytes field, tc_bytes *rest, probes_firing *firing)
{
    tc_bytes after = *rest;
    if (probes_set_arrow(firing, field, probes_take_symbol(&after))) {
        *rest = after;
        return true;
    }
    /* A script may put a colon after the name. */
    (void)tc_drop_end(&field, ":");
    return probes_set_probe(firing, field);
}

static bool read_blank_separated(const probes_columns *columns, tc_bytes text,
                                 probes_firing *firing)
{
    for (size_t i = 0; i < columns->count; i++) {
        const probes_column *column = &columns->columns[i];
        const bool is_probe = column->kind == PROBES_COLUMN_PROBE;
        const tc_bytes field = is_probe ? probes_take_symbol(&text) : probes_take_value(&text);
        if (field.size == 0 ||
            !(is_probe ? read_probe(field, &text, firing)
                       : set_column(columns, column, probes_value_of(field), firing)))
            return false;
    }
    probes_add_fields(firing, text);
    return true;
}

static bool read_comma_separated(const probes_columns *columns, tc_bytes text,
                                 probes_firing *firing)
{
    size_t commas = 0;
    for (size_t i = 0; i < text.size; i++)
        commas += text.data[i] == ',';
    if (commas == 0 || commas + 1 < columns->count)
        return false;
    for (size_t i = 0; i < columns->count; i++) {
        const probes_value value = probes_value_of(tc_trim(tc_take_until(&text, ',')));
        if (!set_column(columns, &columns->columns[i], value, firing))
            return false;
    }
    while (text.size > 0 && firing->value_count < TC_MAX_PROBE_VALUES - 1)
        (void)probes_add_value(firing, probes_value_of(tc_trim(tc_take_until(&text, ','))));
    probes_add_fields(firing, text);
    return true;
}

bool probes_read_columns(const probes_columns *columns, tc_bytes text, probes_firing *firing)
{
    const probes_mark before = probes_mark_firing(firing);
    if (read_blank_separated(columns, text, firing))
        return true;
    probes_restore_firing(firing, &before);
    if (read_comma_separated(columns, text, firing))
        return true;
    probes_restore_firing(firing, &before);
    return false;
}

bool probes_apply_columns(const probes_columns *columns, probes_firing *firing)
{
    const size_t count = firing->value_count;
    if (count < columns->count)
        return false;
    /* A value that is kept moves forwards or stays, so none is overwritten before its turn. */
    firing->value_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i >= columns->count)
            (void)probes_add_value(firing, firing->values[i]);
        else if (!set_column(columns, &columns->columns[i], firing->values[i], firing))
            return false;
    }
    return true;
}
