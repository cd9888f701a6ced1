#include "writers/id_map.h"

#include <stdlib.h>

tc_id_map tc_id_map_new(void)
{
    return (tc_id_map){
        .ids = TC_TABLE_OF(tc_mapped_id), .taken = TC_TABLE_OF(tc_key), .next_spare = INT32_MAX};
}

static bool is_free(tc_id_map *map, uint64_t shown)
{
    if (shown > map->next_spare && shown <= INT32_MAX)
        return false;
    const tc_mapped_id *same = tc_table_find(&map->ids, tc_word_key(shown));
    return !(same && same->shown == shown) && !tc_table_find(&map->taken, tc_word_key(shown));
}

static tc_status take(tc_id_map *map, uint64_t shown)
{
    return tc_table_add(&map->taken, tc_word_key(shown)) ? TC_OK : TC_ERR_MEMORY;
}

uint64_t tc_id_map_take_spare(tc_id_map *map)
{
    while (!is_free(map, map->next_spare))
        map->next_spare--;
    return map->next_spare--;
}

static tc_status choose_id(tc_id_map *map, uint64_t original, bool can_stay, uint64_t *shown)
{
    *shown = original;
    if (can_stay && is_free(map, original))
        return TC_OK;
    *shown = original & INT32_MAX;
    if (*shown != 0 && is_free(map, *shown))
        return take(map, *shown);
    *shown = tc_id_map_take_spare(map);
    return TC_OK;
}

tc_mapped_id *tc_id_map_get(tc_id_map *map, uint64_t original, bool can_stay)
{
    tc_mapped_id *mapped = tc_table_find(&map->ids, tc_word_key(original));
    uint64_t shown = 0;
    if (mapped || choose_id(map, original, can_stay, &shown) != TC_OK)
        return mapped;
    mapped = tc_table_add(&map->ids, tc_word_key(original));
    if (mapped)
        mapped->shown = shown;
    return mapped;
}

void tc_id_map_free(tc_id_map *map)
{

    tc_table_free(&map->ids);
    tc_table_free(&map->taken);
}
