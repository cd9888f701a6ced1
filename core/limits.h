/* Bounds on everything that input can make grow. Passing one is TC_ERR_LIMIT. */
#ifndef TC_CORE_LIMITS_H
#define TC_CORE_LIMITS_H

enum {
    TC_MAX_PROVIDERS = 1 << 18,
    TC_MAX_SLOTS = 1 << 21,        /* string and thread slots defined, over all providers */
    TC_MAX_STRING_BYTES = 1 << 28, /* text in string slots, and again in thread and process names */
    TC_MAX_THREADS = 1 << 20,      /* and as many processes */
    TC_MAX_TRACKS = 1 << 20,       /* counter series; and as many lanes for overlapping slices */
    TC_MAX_OPEN_SLICES = 1 << 21,  /* open at one time, over all threads */
    TC_MAX_HELD_BYTES = 1 << 28,   /* names and arguments of slices and flows that are open */
    TC_MAX_OPEN_IDS = 1 << 22,     /* flows, and again async spans, open at one time */
    TC_MAX_TREE_TRACKS =
        1 << 16,               /* of one input; further ones are flattened, which is no failure */
    TC_MAX_MAPPINGS = 1 << 16, /* profiler modules, and as many mappings */
    TC_MAX_EMBEDDED_BYTES = 1 << 26, /* unfinished Perfetto packets carried in blobs */
    TC_MAX_VALUE_SIZE = 1 << 26,     /* of one JSON event, or one Perfetto packet once unpacked */
    TC_MAX_NESTING = 128,            /* of JSON values, and of Perfetto's annotations */
    TC_MAX_ARGS = 1 << 16,           /* of one event */
    TC_MAX_FRAMES = 1 << 22,         /* frames or nodes that a profile defines */
    TC_MAX_INPUTS = 1 << 15,         /* of a merge */
    TC_MAX_PIECES = 9999,            /* of a split */
    TC_MAX_SEQUENCES = 1 << 16,      /* in a Perfetto trace */
    TC_MAX_INTERNED = 1 << 21,       /* entries, over all of its sequences */
    TC_MAX_EVENT_FLOWS = 1 << 18,    /* that one of its events takes part in */
    TC_MAX_CLOCKS = 1 << 8,          /* that its sequences share */
    TC_MAX_ZSTD_WINDOW_LOG = 27,     /* 128 MiB, which is also what `zstd -d` allows */
};

/* Of signpost exports. An entry that is too large is damage, and does not fail. */
enum {
    TC_MAX_ENTRY_SIZE = 1 << 22, /* of a log entry or a row; a row's values may take twice that */
    TC_MAX_BOOTS = 1 << 12,
    TC_MAX_COLUMNS = 64,
    TC_MAX_CELL_TEXT = 32000,      /* a longer text is shortened */
    TC_MAX_ID_PAGES = 1 << 20,     /* of 16 KiB, in which the values that have an id are spilled */
    TC_MAX_STRAY_IDS = 1 << 18,    /* ids that are lower than one before them */
    TC_MAX_SIMULTANEOUS = 1 << 18, /* signposts of one time, in an export of several tables */
};

/* Of probes. None of these fails a job: docs/probes.md says what happens past each. */
enum {
    TC_MAX_PROBE_SIZE = 1 << 18, /* of one line or object; and again of a stack */
    TC_MAX_PROBE_VALUES = 64,
    TC_MAX_PROBE_COLUMNS = 32,
    TC_MAX_PROBE_PAIRS = 64,
    TC_MAX_WAITING_STARTS = 1 << 15,
    TC_MAX_WAITING_BYTES = 1 << 22, /* of their arguments */
};

/* Of sampled profiles. */
enum {
    TC_MAX_SAMPLE_DEPTH = 1 << 12, /* past this or the next, a sample loses its outer frames */
    TC_MAX_SAMPLE_TEXT = 1 << 20,
    TC_MAX_FUNCTION_SIZE = 1 << 12, /* a longer name is shortened, as are those of the next two */
    TC_MAX_SITE_PATH_SIZE = 2000,
    TC_MAX_WEIGHT_NAME_SIZE = 100,
    TC_MAX_WEIGHTS = 64,                      /* of one sample; further ones are not read */
    TC_MAX_PROFILE_LINE_SIZE = 1 << 22,       /* a longer line is damage */
    TC_MAX_PROFILE_PARTS = 1 << 20,           /* V8's chunks, or a speedscope file's profiles */
    TC_MAX_PPROF_SIZE = 1 << 28,              /* once decompressed */
    TC_MAX_SPEEDSCOPE_WEIGHT_BYTES = 1 << 23, /* in one profile that is written */
};

/* A longer line of ftrace text is damage. The kernel prints none longer than two pages. */
enum {
    TC_MAX_FTRACE_LINE_SIZE = 1 << 18
};

/* What a summary keeps apart. Past these it groups the rest, and does not fail. */
enum {
    TC_MAX_SUMMARY_NAMES = 1 << 17,
    TC_MAX_SUMMARY_NAME_BYTES = 1 << 22, /* of names that are not symbols */
    TC_MAX_SUMMARY_NAME_SIZE = 1 << 12,  /* a longer name is shortened */
    TC_MAX_BUSY_THREADS = 1 << 14,
    TC_MAX_STACKS = 1 << 18,
    TC_MAX_STACK_DEPTH = 1 << 10,
};

#endif
