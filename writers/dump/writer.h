/* One line of text for each record, to read and to grep:
 *
 *     104 begin time=0.000001500 pid=7 tid=8@1 category="io"@2 name="read" "fd"@3=int32:4
 *
 * That is the offset, the kind, the fields and the arguments. "@N" is the FXT slot that a string or
 * thread came from. */
#ifndef TC_WRITERS_DUMP_WRITER_H
#define TC_WRITERS_DUMP_WRITER_H

#include "core/pipeline.h"

tc_status tc_add_dump_writer(tc_pipeline *pipeline);

/* The word that a line starts with, for any kind but TC_REMOVED. */
const char *tc_kind_name(tc_record_kind kind);

#endif
