#include "parser/perfetto/frame_args.h"

enum {
    JANK_NONE = 0x1,
    JANK_OF_DISPLAY = 0x3e,
    JANK_OF_APP = 0x1140,
    JANK_BUFFER_STUFFING = 0x80,
    JANK_DISPLAY_STUFFING = 0x200,
    JANK_DROPPED = 0x400,
    JANK_NOT_ANIMATING = 0x800,
    JANK_DISPLAY_OFF = 0x2000,
    JANK_POWER_MODE = 0x8000,
    PRESENT_DROPPED = 4,
    SEVERITY_NONE = 1,

    SURFACE_PRESENT = 6,
    SURFACE_JANK = 9,
    DISPLAY_JANK = 7,
};

typedef enum value_type {
    INTEGER,
    REAL,
    TEXT,
    CHOICE,
    SEVERITY, /* a choice, which old versions of Android leave to be inferred */
    JANK
} value_type;

typedef struct detail {
    const char *name;
    uint8_t in_surface; /* its field there, or 0 */
    uint8_t in_display;
    value_type type;
    const char *const *choices; /* up to a NULL */
} detail;

static const char *const presents[] = {"Unspecified Present",
                                       "On-time Present",
                                       "Late Present",
                                       "Early Present",
                                       "Dropped Frame",
                                       "Unknown Present",
                                       NULL};
static const char *const predictions[] = {"Unspecified Prediction", "Valid Prediction",
                                          "Expired Prediction", "Unknown Prediction", NULL};
static const char *const severities[] = {"Unknown", "None", "Partial", "Full", NULL};
static const char *const fences[] = {"Unknown", "Latched Signaled", "Latched Unsignaled",
                                     "Delayed Latch Fence Unsignaled", NULL};
static const char *const answers[] = {"No", "Yes", NULL};

static const detail details[] = {
    {"Surface frame token", TIMELINE_TOKEN, 0, INTEGER, NULL},
    {"Display frame token", SURFACE_DISPLAY_TOKEN, TIMELINE_TOKEN, INTEGER, NULL},
    {"Layer name", 5, 0, TEXT, NULL},
    {"Present type", SURFACE_PRESENT, 4, CHOICE, presents},
    {"On time finish", 7, 5, INTEGER, NULL},
    {"GPU composition", 8, 6, INTEGER, NULL},
    {"Jank type", SURFACE_JANK, DISPLAY_JANK, JANK, NULL},
    {"Prediction type", 10, 8, CHOICE, predictions},
    {"Is Buffer?", 11, 0, CHOICE, answers},
    {"Jank severity type", 12, 9, SEVERITY, severities},
    {"Present Delay (ms)", 13, 10, REAL, NULL},
    {"Vsync Resynced Jitter (ms)", 14, 0, REAL, NULL},
    {"Jank Severity Score", 15, 11, REAL, NULL},
    {"Jank type (experimental)", 16, 12, JANK, NULL},
    {"Present type (experimental)", 17, 13, CHOICE, presents},
    {"Jank Metadata (debugging only)", 18, 14, REAL, NULL},
    {"Latched fence state", 19, 0, CHOICE, fences},
    {"Animation Time (ms)", 20, 0, REAL, NULL},
    {"Latched unsignaled count", 0, 15, INTEGER, NULL},
    {"Addressable unsignaled latch count", 0, 16, INTEGER, NULL},
};
_Static_assert(TC_COUNT_OF(details) + 2 <= PFTRACE_MAX_FRAME_ARGS,
               "the jank tag and the track follow");

/* Leaves `arg` a number if that has a bit with no name. */
static tc_status name_jank(pftrace_sink *sink, tc_arg *arg)
{
    static const struct {
        uint64_t bit;
        const char *name;
    } causes[] = {
        {JANK_NONE, "None"},
        {0x2, "SurfaceFlinger Scheduling"},
        {0x4, "Prediction Error"},
        {0x8, "Display HAL"},
        {0x10, "SurfaceFlinger CPU Deadline Missed"},
        {0x20, "SurfaceFlinger GPU Deadline Missed"},
        {0x40, "App Deadline Missed"},
        {0x1000, "App Resynced Jitter"},
        {JANK_BUFFER_STUFFING, "Buffer Stuffing"},
        {0x100, "Unknown Jank"},
        {JANK_DISPLAY_STUFFING, "SurfaceFlinger Stuffing"},
        {JANK_DROPPED, "Dropped Frame"},
        {JANK_NOT_ANIMATING, "Non Animating"},
        {JANK_DISPLAY_OFF, "Display not ON"},
        {0x4000, "ModeChange in progress"},
        {JANK_POWER_MODE, "PowerModeChange in progress"},
    };
    const uint64_t jank = arg->value.u;
    if (jank >> TC_COUNT_OF(causes))
        return TC_OK;
    sink->text.size = 0;
    TC_TRY(pftrace_put(sink, jank ? "" : "Unspecified"));
    for (size_t i = 0; i < TC_COUNT_OF(causes); i++) {
        if (!(jank & causes[i].bit))
            continue;
        TC_TRY(pftrace_put(sink, sink->text.size > 0 ? ", " : ""));
        TC_TRY(pftrace_put(sink, causes[i].name));
    }
    arg->type = TC_ARG_STRING;
    return pftrace_name(sink, pftrace_text(sink), &arg->value.string);
}

static tc_status name_choice(pftrace_sink *sink, const char *const *choices, tc_arg *arg)
{
    for (uint64_t i = 0; choices[i]; i++) {
        if (i == arg->value.u) {
            arg->type = TC_ARG_STRING;
            return pftrace_literal(sink, choices[i], &arg->value.string);
        }
    }
    return TC_OK;
}

static tc_status read_detail(pftrace_sink *sink, const detail *known, pb_field field, tc_arg *arg)
{
    *arg = (tc_arg){.value.u = field.value, .type = TC_ARG_INT64};
    TC_TRY(pftrace_literal(sink, known->name, &arg->name));
    switch (known->type) {
    case REAL:
        *arg = (tc_arg){arg->name, .value.real = pb_float(&field), .type = TC_ARG_DOUBLE};
        return TC_OK;
    case TEXT:
        arg->type = TC_ARG_STRING;
        return pftrace_name(sink, pb_content(&field), &arg->value.string);
    case CHOICE:
    case SEVERITY:
        return name_choice(sink, known->choices, arg);
    case JANK:
        return name_jank(sink, arg);
    default:
        return TC_OK;
    }
}

/* Whose fault the jank is. Perfetto colours a frame by this. */
static const char *jank_tag(bool is_surface, uint64_t jank, bool is_dropped)
{
    if (jank == 0)
        return "Unspecified";
    if (jank & (is_surface ? JANK_OF_APP : JANK_OF_DISPLAY))
        return "Self Jank";
    if (jank & JANK_OF_DISPLAY)
        return "Other Jank";
    if (is_surface && jank == JANK_BUFFER_STUFFING)
        return "Buffer Stuffing";
    if (jank == JANK_DISPLAY_STUFFING)
        return "SurfaceFlinger Stuffing";
    if (is_dropped)
        return "Dropped Frame";
    return jank == JANK_NOT_ANIMATING || jank == JANK_DISPLAY_OFF || jank == JANK_POWER_MODE
               ? "Non-perceivable Jank"
               : "No Jank";
}

tc_status pftrace_read_frame_args(pftrace_sink *sink, pb_field start, pftrace_frame_args *args)
{
    static const uint8_t wire_types[JANK + 1] = {[REAL] = PB_FIXED32, [TEXT] = PB_LENGTH};
    const uint64_t kind = start.tag >> 3;
    const bool is_surface = kind >= EXPECTED_SURFACE_FRAME;
    const bool is_actual = kind == ACTUAL_SURFACE_FRAME || kind == ACTUAL_DISPLAY_FRAME;
    const pb_cursor fields = pftrace_open(sink, pb_content(&start));
    const uint64_t jank_field = is_surface ? SURFACE_JANK : DISPLAY_JANK;
    const uint64_t jank = pb_get(fields, PB_NUMBER(jank_field)).value;
    args->count = 0;
    for (const detail *known = details; known < details + TC_COUNT_OF(details); known++) {
        const uint64_t number = is_surface ? known->in_surface : known->in_display;
        pb_field field = pb_get(fields, number << 3 | wire_types[known->type]);
        if (!field.tag && known->type == SEVERITY && jank == JANK_NONE)
            field.value = SEVERITY_NONE;
        if (field.tag || (known->type == SEVERITY && is_actual))
            TC_TRY(read_detail(sink, known, field, &args->items[args->count++]));
    }
    if (!is_actual)
        return TC_OK;
    const bool is_dropped =
        is_surface ? pb_get(fields, PB_NUMBER(SURFACE_PRESENT)).value == PRESENT_DROPPED
                   : jank == JANK_DROPPED;
    tc_arg *tag = &args->items[args->count++];
    *tag = (tc_arg){.type = TC_ARG_STRING};
    TC_TRY(pftrace_literal(sink, "Jank tag", &tag->name));
    return pftrace_literal(sink, jank_tag(is_surface, jank, is_dropped), &tag->value.string);
}
