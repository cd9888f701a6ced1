/* The field numbers of pprof's messages. */
#ifndef TC_CORE_PPROF_H
#define TC_CORE_PPROF_H

#include "core/protobuf.h"

enum {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE = 2,
    PPROF_MAPPING = 3,
    PPROF_LOCATION = 4,
    PPROF_FUNCTION = 5,
    PPROF_STRING = 6,
    PPROF_DURATION = 10,
    PPROF_PERIOD_TYPE = 11,
    PPROF_PERIOD = 12,
    PPROF_COMMENT = 13,
    PPROF_DEFAULT_TYPE = 14,
    PPROF_LAST_FIELD = 15,
};
enum {
    PPROF_TYPE_NAME = 1,
    PPROF_TYPE_UNIT = 2,
};
enum {
    PPROF_SAMPLE_LOCATION = 1,
    PPROF_SAMPLE_VALUE = 2,
    PPROF_SAMPLE_LABEL = 3,
};
enum {
    PPROF_LABEL_KEY = 1,
    PPROF_LABEL_TEXT = 2,
};
/* Of a mapping, a location or a function. */
enum {
    PPROF_ID = 1
};
enum {
    PPROF_MAPPING_FILE = 5,
    PPROF_MAPPING_HAS_FUNCTIONS = 7,
};
enum {
    PPROF_LOCATION_MAPPING = 2,
    PPROF_LOCATION_ADDRESS = 3,
    PPROF_LOCATION_LINE = 4,
};
enum {
    PPROF_LINE_FUNCTION = 1,
    PPROF_LINE_NUMBER = 2,
    PPROF_LINE_COLUMN = 3,
};
enum {
    PPROF_FUNCTION_NAME = 2,
    PPROF_FUNCTION_SYSTEM_NAME = 3,
    PPROF_FUNCTION_FILE = 4,
};

/* The labels that hold the names of a sample's process and thread. */
#define PPROF_PROCESS_LABEL "process"
#define PPROF_THREAD_LABEL "thread"

#endif
