/* The renumbering of one space of ids, as writers/viewer_ids.h describes it. */
#ifndef TC_WRITERS_ID_MAP_H
#define TC_WRITERS_ID_MAP_H

#include "core/table.h"

typedef struct tc_mapped_id {
    tc_key original;
    uint64_t shown;

} tc_mapped_id;

typedef struct tc_id_map {
    tc_table ids;        /* of tc_mapped_id */
    tc_table taken;      /* the shown ids that are neither their own original nor spare */
    uint64_t next_spare; /* those above it are all taken */
} tc_id_map;

tc_id_map tc_id_map_new(void);

/* The entry for `original`, made if need be; NULL if out of memory. `can_stay` is whether the
 * output can hold the id. */
tc_mapped_id *tc_id_map_get(tc_id_map *map, uint64_t original, bool can_stay);

/* Takes an id that no original has. */
uint64_t tc_id_map_take_spare(tc_id_map *map);

void tc_id_map_free(tc_id_map *map);

#endif
