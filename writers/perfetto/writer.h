/* The writer of Perfetto's protobuf format.
 *
 * It takes the timeline's records, with viewer ids, flows as arrows and scheduling named. */
#ifndef TC_WRITERS_PERFETTO_WRITER_H
#define TC_WRITERS_PERFETTO_WRITER_H

#include "core/pipeline.h"

tc_status tc_add_perfetto_writer(tc_pipeline *pipeline, bool groups_spans);

#endif
