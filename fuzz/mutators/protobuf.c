/* Mutations of one protobuf field at any depth. Inserting or deleting plain bytes breaks the length
 * of every message around them, and so seldom gets past the framing. */
#include "fuzz/protobuf.h"
#include "fuzz/trial.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

enum {
    MOST_DEPTH = 8,
    LENGTH_SIZE = 3, /* lengths are padded, so that they can be filled in afterwards */
    MOST_GROWTH = 32,
};

/* Bytes that are changed in place, with room to grow. */
typedef struct draft {
    uint8_t *data;
    size_t size;
    size_t capacity;
} draft;

typedef struct span {
    size_t start;
    size_t end;
} span;

typedef struct place {
    span whole;
    span content; /* empty unless the field is length-delimited */
} place;

/* Makes `part` `size` bytes long, if there is room. */
static bool resize(draft *d, span part, size_t size)
{
    const size_t new_size = d->size - (part.end - part.start) + size;
    if (new_size > d->capacity)
        return false;
    memmove(d->data + part.start + size, d->data + part.end, d->size - part.end);
    d->size = new_size;
    return true;
}

/* Each field is as likely as any other. Returns false if `message` starts with none. */
static bool choose_field(const draft *d, span message, uint64_t *entropy, place *chosen)
{
    tc_bytes rest = {d->data + message.start, message.end - message.start};
    size_t count = 0;
    size_t start = message.start;
    for (wire_field field; take_field(&rest, &field);) {
        const size_t end = message.end - rest.size;
        *entropy = entropy_of((size_t)*entropy + 1);
        if (*entropy % ++count == 0) {
            const size_t content_size = field.type == WIRE_LENGTH ? field.content.size : 0;
            *chosen = (place){{start, end}, {end - content_size, end}};
        }
        start = end;
    }
    return count > 0;
}

static void change_field(draft *d, span field, uint64_t *entropy)
{
    const size_t size = field.end - field.start;
    const size_t choice = choose(entropy, 8);
    if (choice == 0) {
        resize(d, field, 0);
    } else if (choice == 1) {
        if (resize(d, field, 2 * size))
            memcpy(d->data + field.end, d->data + field.start, size);
    } else if (resize(d, field, size + MOST_GROWTH)) {
        const size_t new_size = LLVMFuzzerMutate(d->data + field.start, size, size + MOST_GROWTH);
        resize(d, (span){field.start, field.end + MOST_GROWTH}, new_size);
    }
}

static void write_length(draft *d, place field, size_t length)
{
    size_t start = field.whole.start;
    while (d->data[start] & 0x80) /* the tag */
        start++;
    start++;
    if (!resize(d, (span){start, field.content.start}, LENGTH_SIZE))
        return;
    for (size_t i = 0; i < LENGTH_SIZE; i++)
        d->data[start + i] = (uint8_t)((length >> 7 * i & 0x7f) | (i + 1 < LENGTH_SIZE ? 0x80 : 0));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t entropy = entropy_of(seed);
    draft d = {data, size, max_size};
    place path[MOST_DEPTH];
    if (choose(&entropy, 4) == 0 || !choose_field(&d, (span){0, size}, &entropy, &path[0]))
        return LLVMFuzzerMutate(data, size, max_size);
    size_t depth = 0;
    while (depth + 1 < MOST_DEPTH && choose(&entropy, 5) != 0 &&
           choose_field(&d, path[depth].content, &entropy, &path[depth + 1]))
        depth++;
    change_field(&d, path[depth].whole, &entropy);
    while (depth-- > 0) {
        const span content = path[depth].content;
        write_length(&d, path[depth], content.end - content.start + d.size - size);
    }
    return d.size;
}
