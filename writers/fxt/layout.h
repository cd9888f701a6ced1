/* Spells any records as clean, conforming FXT for the encoder: one provider, nanosecond ticks, and
 * slots of its own that it recycles. Damage, leftovers and unknown records are left out. Large
 * blobs must be whole (see passes/sort/whole_blobs.h). */
#ifndef TC_WRITERS_FXT_LAYOUT_H
#define TC_WRITERS_FXT_LAYOUT_H

#include "core/pipeline.h"

tc_status tc_add_fxt_layout(tc_pipeline *pipeline);

#endif
