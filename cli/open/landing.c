/* The slice is looked for in the output, since the viewer knows it only by its times there. */
#include "cli/open/landing.h"

#include "convert/slowest.h"
#include "parser/perfetto/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

typedef struct spill_reader {
    const tc_spill *spill;
    uint64_t offset;
} spill_reader;

static int read_spill(void *state, uint8_t *data, size_t size, size_t *got)
{
    spill_reader *r = state;
    const uint64_t left = r->spill->size - r->offset;
    *got = left < size ? (size_t)left : size;
    r->offset += *got;
    return tc_spill_read(r->spill, r->offset - *got, data, *got) == TC_OK ? 0 : EIO;
}

static tc_status search(const tc_spill *trace, const tc_selection *only, route *landing)
{
    spill_reader reader = {trace, 0};
    tc_slowest slowest = {.longest = tc_longest_new(trace->context, 1, only)};
    const tc_status status =
        tc_find_slowest(trace->context, (tc_byte_source){read_spill, &reader},
                        &(tc_read_options){.format = &tc_input_perfetto}, &slowest);
    const tc_long_slice *slice = TC_ITEMS(tc_long_slice, &slowest.longest.slices);
    if (status == TC_OK && slowest.longest.slices.size > 0)
        (void)snprintf(landing->text, sizeof landing->text, "!/?ts=%" PRId64 "&dur=%" PRId64,
                       slice->start, slice->is_finished ? (int64_t)slice->duration : -1);
    tc_slowest_free(&slowest);
    return status;
}

tc_status find_landing(const tc_spill *trace, const options *given, route *landing)
{
    tc_buffer globs = {0};
    tc_status status = TC_OK;
    for (size_t i = 0; i < given->selection.glob_count && status == TC_OK; i++) {
        tc_glob glob = given->selection.globs[i];
        if (glob.field != TC_BY_SLOWEST)
            continue;
        glob.field = TC_BY_NAME;
        status = tc_buffer_append(&globs, &glob, sizeof glob);
    }
    const tc_selection only = {.globs = TC_ITEMS(tc_glob, &globs),
                               .glob_count = TC_ITEM_COUNT(tc_glob, &globs)};
    if (status == TC_OK && only.glob_count > 0 && trace->size > 0)
        status = search(trace, &only, landing);
    tc_buffer_free(&globs);
    return status;
}
