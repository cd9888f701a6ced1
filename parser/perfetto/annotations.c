#include "parser/perfetto/annotations.h"

#include "core/limits.h"
#include "parser/perfetto/json_text.h"
#include "parser/perfetto/skipped.h"

typedef enum shape {
    SCALAR,
    TEXT,
    JSON,
    OBJECT,
    ARRAY,
    OLD_OBJECT, /* these two are NestedValue messages */
    OLD_ARRAY,
} shape;

typedef struct node {
    shape shape;
    tc_arg *arg;    /* its name, and its value if that is a scalar */
    tc_bytes bytes; /* its text, or the message with its members */
} node;

/* An object or array under way. */
typedef struct level {
    shape shape;
    pb_cursor members;
    pb_cursor keys;
} level;

TC_INLINE void start_node(node *n)
{
    n->shape = SCALAR;
    *n->arg = (tc_arg){.name = &tc_empty_string};
}

TC_INLINE void set_scalar(node *n, tc_arg_type type, uint64_t value)
{
    n->shape = SCALAR;
    n->arg->type = type;
    n->arg->value.u = value;
}

TC_INLINE void set_bytes(node *n, shape kind, tc_bytes bytes)
{
    n->shape = kind;
    n->bytes = bytes;
}

static TC_COLD void parse_old_value(pftrace_sink *sink, tc_bytes message, node *n)
{
    pb_cursor cursor = pftrace_open(sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(NESTED_KIND) && field.value == NESTED_IS_OBJECT)
            set_bytes(n, OLD_OBJECT, message);
        else if (field.tag == PB_NUMBER(NESTED_KIND) && field.value == NESTED_IS_ARRAY)
            set_bytes(n, OLD_ARRAY, message);
        else if (field.tag == PB_NUMBER(NESTED_INT))
            set_scalar(n, TC_ARG_INT64, field.value);
        else if (field.tag == PB_WORD(NESTED_DOUBLE))
            set_scalar(n, TC_ARG_DOUBLE, field.value);
        else if (field.tag == PB_NUMBER(NESTED_BOOL))
            set_scalar(n, TC_ARG_BOOL, field.value != 0);
        else if (field.tag == PB_BYTES(NESTED_STRING))
            set_bytes(n, TEXT, pb_content(&field));
    }
}

TC_INLINE tc_status parse_annotation(pftrace_sink *sink, pftrace_sequence *sequence,
                                     tc_bytes message, node *n)
{
    pb_cursor cursor = pftrace_open(sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        switch (field.tag) {
        case PB_NUMBER(ANNOTATION_NAME_IID):
            TC_TRY(pftrace_interned_text(sink, sequence, PFTRACE_ARG_NAMES, field.value,
                                         &n->arg->name));
            break;
        case PB_BYTES(ANNOTATION_NAME):
            TC_TRY(pftrace_name(sink, pb_content(&field), &n->arg->name));
            break;
        case PB_NUMBER(ANNOTATION_BOOL):
            set_scalar(n, TC_ARG_BOOL, field.value != 0);
            break;
        case PB_NUMBER(ANNOTATION_UINT):
            set_scalar(n, TC_ARG_UINT64, field.value);
            break;
        case PB_NUMBER(ANNOTATION_INT):
            set_scalar(n, TC_ARG_INT64, field.value);
            break;
        case PB_WORD(ANNOTATION_DOUBLE):
            set_scalar(n, TC_ARG_DOUBLE, field.value);
            break;
        case PB_NUMBER(ANNOTATION_POINTER):
            set_scalar(n, TC_ARG_POINTER, field.value);
            break;
        case PB_NUMBER(ANNOTATION_STRING_IID):
            set_scalar(n, TC_ARG_STRING, 0);
            TC_TRY(pftrace_interned_text(sink, sequence, PFTRACE_ARG_VALUES, field.value,
                                         &n->arg->value.string));
            break;
        case PB_BYTES(ANNOTATION_STRING):
            set_bytes(n, TEXT, pb_content(&field));
            break;
        case PB_BYTES(ANNOTATION_JSON):
            set_bytes(n, JSON, pb_content(&field));
            break;
        case PB_BYTES(ANNOTATION_MEMBER):
            set_bytes(n, OBJECT, message);
            break;
        case PB_BYTES(ANNOTATION_ELEMENT):
            set_bytes(n, ARRAY, message);
            break;
        case PB_BYTES(ANNOTATION_NESTED):
            parse_old_value(sink, pb_content(&field), n);
            break;
        default:
            pftrace_skip_field(sink, PFTRACE_IN_ANNOTATION, field.tag >> 3);
        }
    }
    return TC_OK;
}

static bool is_object(shape kind)
{
    return kind == OBJECT || kind == OLD_OBJECT;
}

static tc_status put_leaf(pftrace_sink *sink, const node *n, unsigned depth)
{
    if (n->shape == JSON)
        return pftrace_put_json(sink, n->bytes, depth);
    if (n->shape == TEXT)
        return pftrace_put_json_string(sink, n->bytes);
    return n->arg->type == TC_ARG_STRING
               ? pftrace_put_json_string(sink, tc_string_bytes(n->arg->value.string))
               : pftrace_put_json_scalar(sink, n->arg);
}

/* Takes the next member of a level and puts its key. TC_END if there is none. */
static tc_status next_member(pftrace_sink *sink, pftrace_sequence *sequence, level *parent, node *n)
{
    static const unsigned fields[] = {[OBJECT] = ANNOTATION_MEMBER,
                                      [ARRAY] = ANNOTATION_ELEMENT,
                                      [OLD_OBJECT] = NESTED_MEMBER,
                                      [OLD_ARRAY] = NESTED_ELEMENT};
    pb_field field;
    if (!pb_next_tagged(&parent->members, PB_BYTES(fields[parent->shape]), &field))
        return TC_END;
    start_node(n);
    if (parent->shape < OLD_OBJECT)
        TC_TRY(parse_annotation(sink, sequence, pb_content(&field), n));
    else
        parse_old_value(sink, pb_content(&field), n);
    tc_bytes key = tc_string_bytes(n->arg->name);
    if (parent->shape == OLD_OBJECT && pb_next_tagged(&parent->keys, PB_BYTES(NESTED_KEY), &field))
        key = pb_content(&field);
    return is_object(parent->shape) ? pftrace_put_json_key(sink, key) : TC_OK;
}

static tc_status put_tree(pftrace_sink *sink, pftrace_sequence *sequence, const node *root)
{
    level levels[TC_MAX_NESTING];
    unsigned depth = 0;
    tc_arg member = *root->arg;
    node n = {root->shape, &member, root->bytes};
    for (;;) {
        if (n.shape < OBJECT) {
            TC_TRY(put_leaf(sink, &n, depth));
        } else if (depth == TC_MAX_NESTING) {
            return pftrace_fail_limit(sink, TC_MAX_NESTING, "levels of nesting");
        } else {
            levels[depth++] =
                (level){n.shape, pftrace_open(sink, n.bytes), pftrace_open(sink, n.bytes)};
            TC_TRY(pftrace_open_json(sink, is_object(n.shape) ? "{" : "["));
        }
        tc_status status = TC_END;
        while (depth > 0 &&
               (status = next_member(sink, sequence, &levels[depth - 1], &n)) == TC_END)
            TC_TRY(pftrace_put(sink, is_object(levels[--depth].shape) ? "}" : "]"));
        if (status != TC_OK)
            return status == TC_END ? TC_OK : status;
    }
}

static tc_status take_text(pftrace_sink *sink, tc_bytes text, tc_arg *arg)
{
    arg->type = TC_ARG_STRING;
    arg->value.string = tc_batch_string(sink->batch, text.data, text.size);
    return arg->value.string ? TC_OK : TC_ERR_MEMORY;
}

static TC_COLD tc_status take_nested(pftrace_sink *sink, pftrace_sequence *sequence, node n,
                                     tc_arg *arg)
{
    if (n.shape == JSON)
        return pftrace_read_json(sink, n.bytes, arg);
    sink->text.size = 0;
    TC_TRY(put_tree(sink, sequence, &n));
    return pftrace_take_json(sink, arg);
}

tc_status pftrace_read_annotation(pftrace_sink *sink, pftrace_sequence *sequence, tc_bytes message,
                                  tc_arg *arg)
{
    node n = {.arg = arg};
    start_node(&n);
    TC_TRY(parse_annotation(sink, sequence, message, &n));
    if (TC_LIKELY(n.shape == SCALAR))
        return TC_OK;
    return n.shape == TEXT ? take_text(sink, n.bytes, arg) : take_nested(sink, sequence, n, arg);
}

tc_status pftrace_put_location(pftrace_sink *sink, tc_bytes message)
{
    const pb_cursor cursor = pftrace_open(sink, message);
    const pb_field file = pb_get(cursor, PB_BYTES(LOCATION_FILE));
    const pb_field function = pb_get(cursor, PB_BYTES(LOCATION_FUNCTION));
    const pb_field line = pb_get(cursor, PB_NUMBER(LOCATION_LINE));
    TC_TRY(pftrace_put(sink, "{\"file\":"));
    TC_TRY(pftrace_put_json_string(sink, pb_content(&file)));
    TC_TRY(pftrace_put(sink, ",\"function\":"));
    TC_TRY(pftrace_put_json_string(sink, pb_content(&function)));
    if (line.tag) {
        TC_TRY(pftrace_put(sink, ",\"line\":"));
        TC_TRY(
            pftrace_put_json_scalar(sink, &(tc_arg){.value.u = line.value, .type = TC_ARG_UINT64}));
    }
    return pftrace_put(sink, "}");
}

tc_status pftrace_read_location(pftrace_sink *sink, tc_bytes message, tc_arg *arg)
{
    sink->text.size = 0;
    TC_TRY(pftrace_put_location(sink, message));
    return pftrace_take_json(sink, arg);
}
