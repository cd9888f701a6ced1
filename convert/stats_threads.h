/* The part of the statistics that needs an input's timeline: its extent and its threads. */
#ifndef TC_CONVERT_STATS_THREADS_H
#define TC_CONVERT_STATS_THREADS_H

#include "convert/stats.h"

/* Follows the census and the subject's timelines. */
tc_status tc_add_thread_lists(tc_pipeline *pipeline, tc_subject subject, tc_stats *stats);

#endif
