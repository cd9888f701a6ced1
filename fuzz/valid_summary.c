#include "fuzz/valid_summary.h"

#include "fuzz/require.h"
#include "fuzz/utf8.h"

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <string.h>

enum {
    COLUMN_COUNT = 17,
    MAX_SVG_SIZE = 1000 * 1000
};

/* Takes the next line, without its newline, from the front of `text`. */
static tc_bytes take_line(tc_bytes *text)
{
    const uint8_t *end = memchr(text->data, '\n', text->size);
    require(end != NULL, "the last line is finished");
    const tc_bytes line = {text->data, (size_t)(end - text->data)};
    *text = (tc_bytes){end + 1, text->size - line.size - 1};
    for (size_t i = 0; i < line.size; i++)
        require(line.data[i] >= ' ', "a line has no control characters");
    require(is_utf8(line), "a line is UTF-8");
    return line;
}

static bool has_at(tc_bytes text, size_t at, const char *part)
{
    return text.size - at >= strlen(part) && memcmp(text.data + at, part, strlen(part)) == 0;
}

static uint64_t number_at(tc_bytes text, size_t *at)
{
    uint64_t number = 0;
    for (; *at < text.size && text.data[*at] >= '0' && text.data[*at] <= '9'; ++*at)
        number = 10 * number + (uint64_t)(text.data[*at] - '0');
    return number;
}

/* cJSON would round it. No string can hold a key, since its quotes would be escaped. */
static uint64_t column(tc_bytes row, const char *key)
{
    size_t at = 0;
    while (at < row.size && !has_at(row, at, key))
        at++;
    require(at < row.size, "a row has each column");
    at += strlen(key);
    return number_at(row, &at);
}

void require_framed_parquet(tc_bytes file)
{
    enum {
        MAGIC_SIZE = 4,
        TAIL_SIZE = 8
    };
    require(file.size > MAGIC_SIZE + TAIL_SIZE && has_at(file, 0, "PAR1") &&
                has_at(file, file.size - MAGIC_SIZE, "PAR1"),
            "Parquet has its magic at both ends");
    size_t footer_size = 0;
    for (size_t i = 0; i < MAGIC_SIZE; i++)
        footer_size |= (size_t)file.data[file.size - TAIL_SIZE + i] << 8 * i;
    require(footer_size <= file.size - MAGIC_SIZE - TAIL_SIZE &&
                has_at(file, file.size - TAIL_SIZE - footer_size, "\x15\x02"),
            "the footer starts where its size says, with the version");
}

table_totals require_valid_table(tc_bytes text)
{
    table_totals totals = {0};
    uint64_t self_time = 0;
    for (; text.size > 0; totals.rows++) {
        const tc_bytes line = take_line(&text);
        cJSON *row = cJSON_ParseWithLength((const char *)line.data, line.size);
        require(cJSON_GetArraySize(row) == COLUMN_COUNT, "a row is an object with every column");
        cJSON *args = cJSON_Parse(cJSON_GetStringValue(cJSON_GetObjectItem(row, "args")));
        require(cJSON_IsObject(args), "the arguments are the text of an object");
        if (cJSON_IsFalse(cJSON_GetObjectItem(row, "async"))) {
            self_time += column(line, ",\"self_ns\":");
            if (column(line, ",\"depth\":") == 0)
                totals.root_time += column(line, ",\"duration_ns\":");
        }
        cJSON_Delete(args);
        cJSON_Delete(row);
    }
    require(self_time == totals.root_time, "self times add up to the root slices");
    return totals;
}

uint64_t require_valid_folded(tc_bytes text)
{
    uint64_t weight = 0;
    while (text.size > 0) {
        const tc_bytes line = take_line(&text);
        size_t at = line.size;
        while (at > 0 && line.data[at - 1] != ' ')
            at--;
        require(at > 1 && at < line.size, "a line has a stack and a weight");
        weight += number_at(line, &at);
        require(at == line.size, "a weight is a whole number");
    }
    return weight;
}

static void require_frame(tc_bytes line, size_t tag_count)
{
    size_t opened = 0;
    size_t closed = 0;
    for (size_t at = 0; at < line.size; at++) {
        opened += line.data[at] == '<';
        closed += line.data[at] == '>';
        require(line.data[at] != '&' || has_at(line, at, "&amp;") || has_at(line, at, "&lt;") ||
                    has_at(line, at, "&gt;"),
                "each ampersand starts an entity");
        require(!has_at(line, at, "\xef\xbf\xbe") && !has_at(line, at, "\xef\xbf\xbf"),
                "each character is one that XML has");
    }
    require(opened == tag_count && closed == tag_count, "a name adds no markup");
}

/* A frame takes two lines, with two tags on the first and five on the second. */
void require_valid_svg(tc_bytes text)
{
    require(text.size <= MAX_SVG_SIZE, "a flame graph is small");
    tc_bytes line = {0};
    while (text.size > 0) {
        line = take_line(&text);
        if (has_at(line, 0, "<g data-at=")) {
            require_frame(line, 2);
            require_frame(take_line(&text), 5);
        }
    }
    require(has_at(line, 0, "</svg>"), "a flame graph is closed");
}
