/* What TC_JSON_TEXT records hold: a JSON trace as its input spelled it, with broken syntax mended.
 * Their as.blob.type is a part and its flags. */
#ifndef TC_CORE_JSON_TEXT_H
#define TC_CORE_JSON_TEXT_H

#include "core/record.h"

typedef enum tc_json_part {
    TC_PART_EVENT,    /* with its time and thread */
    TC_PART_METADATA, /* an "M" event, or an empty object */
    TC_PART_NOTHING,  /* no text, but flags that say what kind of array the events are in */

    /* The rest make up the top-level keys. Each has the name of its key, if that is a symbol. */
    TC_PART_KEY,          /* the key and its colon, and perhaps some of its value */
    TC_PART_MORE,         /* of that value */
    TC_PART_SAMPLE,       /* without a comma; the nth is that of the input's nth TC_BACKTRACE */
    TC_PART_SYSTEM_EVENT, /* without a comma */
    TC_PART_FTRACE_LINE,  /* escaped, with its time */
    TC_PART_FTRACE_NOTE,  /* a line that all others may need, such as the header */
} tc_json_part;

enum {
    TC_PART_BITS = 0x0f,
    TC_SPELLS_PREVIOUS = 0x10, /* the record just before it in its batch was read from this text */
    TC_IN_BARE_ARRAY = 0x20,   /* of events, with no object around it */
    TC_AFTER_EVENTS = 0x40,
};

#define TC_CLOCK_SYNC_MARK "trace_event_clock_sync: parent_ts="

TC_INLINE tc_json_part tc_part_of(const tc_record *text)
{
    return (tc_json_part)(text->as.blob.type & TC_PART_BITS);
}

TC_INLINE bool tc_spells_previous(const tc_record *record)
{
    return record->kind == TC_JSON_TEXT && (record->as.blob.type & TC_SPELLS_PREVIOUS);
}

/* The seconds of a line of ftrace text: the first decimal between a space and a colon. Empty if
 * there is none. */
tc_bytes tc_ftrace_seconds(tc_bytes line);

#endif
