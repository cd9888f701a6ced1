#include "core/held.h"

#include "core/word.h"

#include <stdlib.h>

static size_t copy_size(const tc_string *string)
{
    return tc_string_lasts(string) ? 0 : sizeof *string + tc_round_up_to_word(string->size);
}

/* Copies a string to *room unless it lasts, and moves *room past the copy. */
TC_INLINE const tc_string *copy_string(const tc_string *string, uint8_t **room)
{
    if (tc_string_lasts(string))
        return string;
    tc_string *copy = (tc_string *)(void *)*room;
    memcpy(copy + 1, string->bytes, string->size);
    *copy = (tc_string){
        .bytes = (const char *)(copy + 1), .size = string->size, .place = string->place};
    *room += copy_size(string);
    return copy;
}

TC_INLINE size_t event_copy_size(const tc_record *event)
{
    size_t size = copy_size(event->category) + copy_size(event->name);
    for (uint32_t i = 0; i < event->arg_count; i++) {
        const tc_arg *arg = &event->args[i];
        size += sizeof *arg + copy_size(arg->name);
        if (tc_arg_has_string(arg))
            size += copy_size(arg->value.string);
    }
    return size;
}

/* Only strings need slack. */
static size_t room_for(const tc_record *event, size_t size)
{
    return size > event->arg_count * sizeof(tc_arg) ? size + TC_SLACK : size;
}

/* Copies the arguments to `args`, and after them the strings that do not last. */
TC_INLINE tc_kept_names copy_event(const tc_record *event, tc_arg *args)
{
    uint8_t *room = (uint8_t *)(args + event->arg_count);
    for (uint32_t i = 0; i < event->arg_count; i++) {
        args[i] = event->args[i];
        args[i].fxt_leftovers = NULL;
        args[i].name = copy_string(args[i].name, &room);
        if (tc_arg_has_string(&args[i]))
            args[i].value.string = copy_string(args[i].value.string, &room);
    }
    const tc_string *category = copy_string(event->category, &room);
    return (tc_kept_names){category, copy_string(event->name, &room)};
}

tc_status tc_hold(tc_held *held, const tc_record *event)
{
    held->record = *event;
    held->record.fxt.leftovers = NULL;
    held->size = event_copy_size(event);
    held->memory = NULL;
    if (held->size == 0)
        return TC_OK;
    held->memory = malloc(room_for(event, held->size));
    if (!held->memory)
        return TC_ERR_MEMORY;
    const tc_kept_names names = copy_event(event, held->memory);
    held->record.args = held->memory;
    held->record.category = names.category;
    held->record.name = names.name;
    return TC_OK;
}

tc_status tc_hold_details(tc_held_details *held, const tc_record *record)
{
    const size_t size = event_copy_size(record);
    if (size == 0 && record->track == 0) {
        held->symbols =
            (uint64_t)record->category->symbol << 32 | (uint64_t)record->name->symbol << 1 | 1;
        return TC_OK;
    }
    held->symbols = 0;
    held->block = malloc(sizeof *held->block + room_for(record, size));
    if (!held->block)
        return TC_ERR_MEMORY;
    const tc_kept_names names = copy_event(record, held->block->args);
    *held->block =
        (tc_details_block){names.category, names.name, record->track, record->arg_count, size};
    return TC_OK;
}

static const tc_string *string_of(const tc_symbols *symbols, uint32_t symbol)
{
    return symbol ? tc_symbols_string(symbols, symbol) : &tc_empty_string;
}

void tc_restore_details(tc_held_details held, const tc_symbols *symbols, tc_record *record)
{
    const tc_details_block *block = tc_details_memory(held);
    record->category = block ? block->category : string_of(symbols, (uint32_t)(held.symbols >> 32));
    record->name = block ? block->name : string_of(symbols, (uint32_t)held.symbols >> 1);
    record->track = block ? block->track : 0;
    record->arg_count = block ? block->arg_count : 0;
    record->args = block ? block->args : NULL;
}

tc_status tc_held_release(tc_held *held, tc_batch *batch)
{
    TC_TRY(tc_batch_adopt(batch, held->memory));
    held->memory = NULL;
    return TC_OK;
}

void tc_held_free(tc_held *held)
{
    free(held->memory);
    held->memory = NULL;
}

tc_string *tc_string_new(tc_bytes text)
{
    tc_string *string = malloc(sizeof *string + text.size + TC_SLACK);
    if (!string)
        return NULL;
    memcpy(string + 1, text.data, text.size);
    *string = (tc_string){.bytes = (const char *)(string + 1), .size = (uint32_t)text.size};
    return string;
}

const tc_string *tc_string_keep(const tc_string *string)
{
    if (tc_string_lasts(string))
        return string;
    tc_string *copy = tc_string_new(tc_string_bytes(string));
    if (copy)
        copy->place = string->place;
    return copy;
}

void *tc_string_memory(const tc_string *kept)
{
    /* Kept strings are const only so that they can share a field with pooled ones. */
    union {
        const tc_string *string;
        void *memory;
    } pointer = {kept};
    return kept && !tc_string_lasts(kept) ? pointer.memory : NULL;
}

static size_t size_held_for(const tc_string *kept)
{
    return tc_string_memory(kept) ? kept->size : 0;
}

tc_status tc_keep_names(tc_kept_names *kept, const tc_record *event, size_t *held_size)
{
    *kept = (tc_kept_names){tc_string_keep(event->category), tc_string_keep(event->name)};
    *held_size += size_held_for(kept->category) + size_held_for(kept->name);
    return kept->category && kept->name ? TC_OK : TC_ERR_MEMORY;
}

tc_status tc_release_names(tc_kept_names *kept, tc_batch *batch, size_t *held_size)
{
    *held_size -= size_held_for(kept->category) + size_held_for(kept->name);
    TC_TRY(tc_batch_adopt(batch, tc_string_memory(kept->category)));
    kept->category = NULL;
    TC_TRY(tc_batch_adopt(batch, tc_string_memory(kept->name)));
    kept->name = NULL;
    return TC_OK;
}

void tc_free_names(tc_kept_names *kept)
{
    free(tc_string_memory(kept->category));
    free(tc_string_memory(kept->name));
}

static bool is_replaced(const tc_arg *arg, const tc_arg *by, uint32_t count)
{
    /* Past the first few, looking would take quadratic time; JSON lets a later key win anyway. */
    enum {
        NAMES_TO_TRY = 64
    };
    for (uint32_t i = 0; i < count && i < NAMES_TO_TRY && arg->name->size > 0; i++) {
        if ((by[i].type == TC_ARG_EVENT_KEY) == (arg->type == TC_ARG_EVENT_KEY) &&
            by[i].name->size == arg->name->size &&
            memcmp(by[i].name->bytes, arg->name->bytes, arg->name->size) == 0)
            return true;
    }
    return false;
}

tc_status tc_merge_args(tc_batch *batch, tc_record *event, const tc_arg *args, uint32_t count)
{
    if (count == 0)
        return TC_OK;
    tc_arg *merged = tc_arena_alloc(&batch->arena, (event->arg_count + count) * sizeof *merged);
    if (!merged)
        return TC_ERR_MEMORY;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < event->arg_count; i++) {
        if (!is_replaced(&event->args[i], args, count))
            merged[kept++] = event->args[i];
    }
    memcpy(merged + kept, args, count * sizeof *args);
    event->args = merged;
    event->arg_count = kept + count;
    return TC_OK;
}

tc_status tc_remove_args(tc_batch *batch, tc_record *event, tc_arg_type type)
{
    tc_arg *kept = tc_arena_alloc(&batch->arena, event->arg_count * sizeof *kept);
    if (!kept)
        return TC_ERR_MEMORY;
    uint32_t count = 0;
    for (uint32_t i = 0; i < event->arg_count; i++) {
        if (event->args[i].type != type)
            kept[count++] = event->args[i];
    }
    event->args = kept;
    event->arg_count = count;
    return TC_OK;
}
