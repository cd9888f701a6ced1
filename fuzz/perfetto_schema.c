#include "fuzz/perfetto_schema.h"

/* The fields of InternedData. */
enum {
    CATEGORIES = 1,
    EVENT_NAMES = 2,
    ANNOTATION_NAMES = 3,
    SOURCE_LOCATIONS = 4,
    FUNCTION_NAMES = 5,
    FRAMES = 6,
    CALLSTACKS = 7,
    BUILD_IDS = 16,
    MAPPING_PATHS = 17,
    SOURCE_PATHS = 18,
    MAPPINGS = 19,
    LOG_BODIES = 20,
    ANNOTATION_STRINGS = 29,
};

static const field_rule sched_switch[FIELD_NUMBERS] = {
    [1] = {.kind = TEXT},   /* prev_comm */
    [2] = {.kind = NUMBER}, /* prev_pid */
    [3] = {.kind = NUMBER}, /* prev_prio */
    [4] = {.kind = NUMBER}, /* prev_state */
    [5] = {.kind = TEXT},   /* next_comm */
    [6] = {.kind = NUMBER}, /* next_pid */
    [7] = {.kind = NUMBER}, /* next_prio */
};

static const field_rule sched_waking[FIELD_NUMBERS] = {
    [1] = {.kind = TEXT},   /* comm */
    [2] = {.kind = NUMBER}, /* pid */
    [3] = {.kind = NUMBER}, /* prio */
    [4] = {.kind = NUMBER}, /* success */
    [5] = {.kind = NUMBER}, /* target_cpu */
};

static const field_rule ftrace_event[FIELD_NUMBERS] = {
    [1] = {.kind = NUMBER}, /* timestamp */
    [2] = {.kind = NUMBER}, /* pid */
    [4] = {MESSAGE, .message = sched_switch},
    [20] = {MESSAGE, .message = sched_waking},
};

/* Packed columns, and the names. */
static const field_rule compact_sched[FIELD_NUMBERS] = {
    [1] = {.kind = BYTES}, [2] = {.kind = BYTES},  [3] = {.kind = BYTES},  [4] = {.kind = BYTES},
    [5] = {.kind = TEXT},  [6] = {.kind = BYTES},  [7] = {.kind = BYTES},  [8] = {.kind = BYTES},
    [9] = {.kind = BYTES}, [10] = {.kind = BYTES}, [11] = {.kind = BYTES},
};

static const field_rule ftrace_bundle[FIELD_NUMBERS] = {
    [1] = {.kind = NUMBER}, /* cpu */
    [2] = {MESSAGE, .message = ftrace_event},
    [4] = {MESSAGE, .message = compact_sched},
    [9] = {.kind = NUMBER},  /* last_read_event_timestamp */
    [10] = {.kind = NUMBER}, /* previous_bundle_end_timestamp */
};

static const field_rule clock_reading[FIELD_NUMBERS] = {
    [1] = {.kind = NUMBER}, /* clock_id */
    [2] = {.kind = NUMBER}, /* timestamp */
    [3] = {.kind = NUMBER}, /* is_incremental */
};

static const field_rule clock_snapshot[FIELD_NUMBERS] = {
    [1] = {MESSAGE, .message = clock_reading},
};

static const field_rule annotation[FIELD_NUMBERS] = {
    [1] = {IID, .table = ANNOTATION_NAMES},
    [2] = {.kind = NUMBER},  /* bool_value */
    [3] = {.kind = NUMBER},  /* uint_value */
    [4] = {.kind = NUMBER},  /* int_value */
    [5] = {.kind = FIXED64}, /* double_value */
    [6] = {.kind = TEXT},    /* string_value */
    [7] = {.kind = NUMBER},  /* pointer_value */
    [9] = {.kind = TEXT},    /* legacy_json_value */
    [10] = {.kind = TEXT},   /* name */
    [17] = {IID, .table = ANNOTATION_STRINGS},
};

static const field_rule log_message[FIELD_NUMBERS] = {
    [1] = {IID, .table = SOURCE_LOCATIONS},
    [2] = {IID, .table = LOG_BODIES},
    [3] = {.kind = NUMBER}, /* prio */
};

static const field_rule track_event[FIELD_NUMBERS] = {
    [3] = {IID, .table = CATEGORIES},
    [4] = {MESSAGE, .message = annotation},
    [9] = {.kind = NUMBER}, /* type */
    [10] = {IID, .table = EVENT_NAMES},
    [11] = {.kind = TRACK_UUID},
    [12] = {.kind = NUMBER}, /* extra_counter_values */
    [21] = {MESSAGE, .message = log_message},
    [22] = {.kind = TEXT},       /* categories */
    [23] = {.kind = TEXT},       /* name */
    [30] = {.kind = NUMBER},     /* counter_value */
    [31] = {.kind = TRACK_UUID}, /* extra_counter_track_uuids */
    [44] = {.kind = FIXED64},    /* double_counter_value */
    [47] = {.kind = FIXED64},    /* flow_ids */
    [48] = {.kind = FIXED64},    /* terminating_flow_ids */
};

static const field_rule interned_text[FIELD_NUMBERS] = {
    [1] = {.kind = NUMBER}, /* iid */
    [2] = {.kind = TEXT},
};

static const field_rule interned_bytes[FIELD_NUMBERS] = {
    [1] = {.kind = NUMBER}, /* iid */
    [2] = {.kind = BYTES},
};

static const field_rule frame[FIELD_NUMBERS] = {
    [1] = {.kind = NUMBER}, /* iid */
    [2] = {IID, .table = FUNCTION_NAMES},
    [3] = {IID, .table = MAPPINGS},
    [4] = {.kind = NUMBER}, /* rel_pc */
    [5] = {IID, .table = SOURCE_PATHS},
    [6] = {.kind = NUMBER},   /* line_number */
    [126] = {.kind = NUMBER}, /* our own: the column */
    [127] = {.kind = NUMBER}, /* our own: whether it is inlined */
};

static const field_rule callstack[FIELD_NUMBERS] = {
    [1] = {.kind = NUMBER}, /* iid */
    [2] = {IID, .table = FRAMES},
};

static const field_rule mapping[FIELD_NUMBERS] = {
    [1] = {.kind = NUMBER}, /* iid */
    [2] = {IID, .table = BUILD_IDS},
    [4] = {.kind = NUMBER}, /* start */
    [5] = {.kind = NUMBER}, /* end */
    [7] = {IID, .table = MAPPING_PATHS},
};

static const field_rule interned_data[FIELD_NUMBERS] = {
    [CATEGORIES] = {MESSAGE, .message = interned_text},
    [EVENT_NAMES] = {MESSAGE, .message = interned_text},
    [ANNOTATION_NAMES] = {MESSAGE, .message = interned_text},
    [SOURCE_LOCATIONS] = {MESSAGE, .message = interned_text},
    [FUNCTION_NAMES] = {MESSAGE, .message = interned_text},
    [FRAMES] = {MESSAGE, .message = frame},
    [CALLSTACKS] = {MESSAGE, .message = callstack},
    [BUILD_IDS] = {MESSAGE, .message = interned_bytes},
    [MAPPING_PATHS] = {MESSAGE, .message = interned_text},
    [SOURCE_PATHS] = {MESSAGE, .message = interned_text},
    [MAPPINGS] = {MESSAGE, .message = mapping},
    [LOG_BODIES] = {MESSAGE, .message = interned_text},
    [ANNOTATION_STRINGS] = {MESSAGE, .message = interned_text},
};

static const field_rule event_defaults[FIELD_NUMBERS] = {
    [11] = {.kind = NUMBER}, /* track_uuid, which need not be described yet */
};

static const field_rule packet_defaults[FIELD_NUMBERS] = {
    [11] = {MESSAGE, .message = event_defaults}, [58] = {.kind = NUMBER}, /* timestamp_clock_id */
};

static const field_rule process[FIELD_NUMBERS] = {
    [1] = {.kind = VIEWER_ID}, /* pid */
    [6] = {.kind = TEXT},      /* process_name */
    [8] = {.kind = TEXT},      /* process_labels */
};

static const field_rule thread[FIELD_NUMBERS] = {
    [1] = {.kind = VIEWER_ID}, /* pid */
    [2] = {.kind = VIEWER_ID}, /* tid */
    [5] = {.kind = TEXT},      /* thread_name */
};

static const field_rule counter[FIELD_NUMBERS] = {
    [1] = {.kind = NUMBER}, /* type */
    [3] = {.kind = NUMBER}, /* unit */
    [6] = {.kind = TEXT},   /* unit_name */
};

static const field_rule track_descriptor[FIELD_NUMBERS] = {
    [1] = {.kind = NUMBER}, /* uuid */
    [2] = {.kind = TEXT},   /* name */
    [3] = {MESSAGE, .message = process},
    [4] = {MESSAGE, .message = thread},
    [5] = {.kind = TRACK_UUID}, /* parent_uuid */
    [8] = {MESSAGE, .message = counter},
    [11] = {.kind = NUMBER}, /* child_ordering */
    [12] = {.kind = NUMBER}, /* sibling_order_rank */
    [14] = {.kind = TEXT},   /* description */
    [15] = {.kind = NUMBER}, /* sibling_merge_behavior */
    [17] = {.kind = NUMBER}, /* sibling_merge_key_int */
    [19] = {.kind = NUMBER}, /* process_ordering */
    [20] = {.kind = NUMBER}, /* thread_ordering */
};

static const field_rule perf_sample[FIELD_NUMBERS] = {
    [2] = {.kind = VIEWER_ID}, /* pid */
    [3] = {.kind = VIEWER_ID}, /* tid */
    [4] = {IID, .table = CALLSTACKS},
    [5] = {.kind = NUMBER},                   /* cpu_mode */
    [6] = {.kind = NUMBER},                   /* timebase_count */
    [127] = {MESSAGE, .message = annotation}, /* our own: a weight */
};

const field_rule trace_packet[FIELD_NUMBERS] = {
    [1] = {MESSAGE, .message = ftrace_bundle},
    [6] = {MESSAGE, .message = clock_snapshot},
    [8] = {.kind = NUMBER},  /* timestamp */
    [10] = {.kind = NUMBER}, /* trusted_packet_sequence_id */
    [11] = {MESSAGE, .message = track_event},
    [12] = {MESSAGE, .message = interned_data},
    [13] = {.kind = NUMBER}, /* sequence_flags */
    [58] = {.kind = NUMBER}, /* timestamp_clock_id */
    [59] = {MESSAGE, .message = packet_defaults},
    [60] = {MESSAGE, .message = track_descriptor},
    [66] = {MESSAGE, .message = perf_sample},
};
