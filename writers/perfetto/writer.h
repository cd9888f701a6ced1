/* The writer of Perfetto's protobuf format.
 *
 * It takes records with viewer ids: first those without a time, then the rest in time order, with
 * flows bound, complete events split and scheduling named. */
#ifndef TC_WRITERS_PERFETTO_WRITER_H
#define TC_WRITERS_PERFETTO_WRITER_H

#include "core/pipeline.h"

tc_status tc_add_perfetto_writer(tc_pipeline *pipeline);

#endif
