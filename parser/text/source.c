#include "parser/text/source.h"

#include "core/block.h"

#include <string.h>

uint64_t tc_text_offset(tc_text_source *source)
{
    const size_t size = source->position - source->offset_position;
    source->offset +=
        source->encoding == TC_UTF8 || size == 0
            ? size
            : tc_utf16_size((tc_bytes){source->window.data + source->offset_position, size});
    /* A last, odd byte of UTF-16 was counted as a whole unit. */
    if (source->encoding != TC_UTF8 && source->offset > tc_input_offset(source->input))
        source->offset = tc_input_offset(source->input);
    source->offset_position = source->position;
    return source->offset;
}

static size_t count_line_ends(const uint8_t *text, size_t size)
{
    size_t count = 0;
    size_t at = 0;
    while (size - at >= TC_BLOCK_SIZE) {
        tc_block counts = {0};
        for (int i = 0; i < INT8_MAX && size - at >= TC_BLOCK_SIZE; i++, at += TC_BLOCK_SIZE)
            counts -= tc_load_block(text + at) == '\n';
        for (size_t lane = 0; lane < TC_BLOCK_SIZE; lane++)
            count += (uint8_t)counts[lane];
    }
    for (; at < size; at++)
        count += text[at] == '\n';
    return count;
}

uint64_t tc_text_line(tc_text_source *source)
{
    if (source->position > source->line_position)
        source->line_ends += count_line_ends(source->window.data + source->line_position,
                                             source->position - source->line_position);
    source->line_position = source->position;
    return source->line_ends + 1;
}

static void drop_read_text(tc_text_source *source)
{
    if (source->position == 0)
        return;
    (void)tc_text_offset(source);
    (void)tc_text_line(source);
    const tc_bytes unread = tc_text_unread(source);
    memmove(source->window.data, unread.data, unread.size);
    source->window.size = unread.size;
    source->position = source->offset_position = source->line_position = 0;
}

static tc_status learn_encoding(tc_text_source *source)
{
    tc_bytes start;
    TC_TRY(tc_input_peek(source->input, TC_ENCODING_PROBE_SIZE, &start));
    if (start.size < TC_ENCODING_PROBE_SIZE && !tc_input_has_ended(source->input))
        return TC_PAUSED;
    uint8_t mark[TC_ENCODING_PROBE_SIZE];
    size_t mark_size = 0;
    source->encoding = tc_detect_encoding(start, &mark_size);
    source->knows_encoding = true;
    source->offset = mark_size;
    return tc_input_read(source->input, mark, mark_size, &mark_size);
}

static tc_status read_into(tc_text_source *source, tc_buffer *buffer, size_t size)
{
    size_t got = 0;
    const tc_status status = tc_input_append(source->input, buffer, size, &got);
    source->has_ended = status == TC_OK && got < size;
    return status;
}

static tc_status read_utf16(tc_text_source *source, size_t size)
{
    enum {
        MAX_READ = 64 << 10
    };
    const tc_status status =
        read_into(source, &source->units, size < MAX_READ / 2 ? 2 * size : MAX_READ);
    if (status != TC_OK && status != TC_PAUSED)
        return status;
    tc_bytes units = {source->units.data, source->units.size};
    TC_TRY(tc_decode_utf16(&units, source->encoding, source->has_ended, &source->window));
    memmove(source->units.data, units.data, units.size);
    source->units.size = units.size;
    return status;
}

static tc_status read_text(tc_text_source *source, size_t size)
{
    return source->encoding == TC_UTF8 ? read_into(source, &source->window, size)
                                       : read_utf16(source, size);
}

static tc_status read_converting_crs(tc_text_source *source, size_t size)
{
    tc_buffer *window = &source->window;
    const size_t start = window->size;
    if (source->withholds_cr)
        TC_TRY(tc_buffer_append(window, "\r", 1));
    const tc_status status = read_text(source, size);
    const bool may_be_crlf =
        !source->has_ended && window->size > start && window->data[window->size - 1] == '\r';
    source->keeps_crs =
        tc_convert_lone_crs(window->data + start, window->size - start - may_be_crlf);
    source->withholds_cr = may_be_crlf && !source->keeps_crs;
    window->size -= source->withholds_cr;
    return status;
}

tc_status tc_text_fill(tc_text_source *source, size_t size)
{
    tc_buffer *window = &source->window;
    drop_read_text(source);
    TC_TRY(tc_buffer_reserve(window, 0));
    tc_status status = source->knows_encoding ? TC_OK : learn_encoding(source);
    while (status == TC_OK && window->size < size && !source->has_ended)
        status = source->keeps_crs ? read_text(source, size - window->size)
                                   : read_converting_crs(source, size - window->size);
    memset(tc_buffer_end(window), 0, TC_SLACK);
    return status;
}

void tc_text_source_free(tc_text_source *source)
{
    tc_buffer_free(&source->window);
    tc_buffer_free(&source->units);
}
