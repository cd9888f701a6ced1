/* Mutations of whole FXT records. Inserting or deleting bytes mostly just loses the framing, and
 * seldom makes the equal times and new orders that the passes care about. */
#include "core/fxt.h"
#include "fuzz/trial.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t max_size, unsigned seed);

typedef struct span {
    size_t start;
    size_t size;
} span;

typedef enum mutation {
    DELETE_RECORD,
    COPY_RECORD,
    MUTATE_WITHIN_RECORD,
    BORROW_TIME,
    CHANGE_KIND,
    RECORD_MUTATIONS,
} mutation;

/* Where a header gives no usable size, its word counts as a record. */
static size_t record_size_at(tc_bytes trace, size_t start)
{
    const uint64_t size = fxt_record_size(tc_load_word(trace.data + start, false));
    return size > 0 && size <= trace.size - start ? (size_t)size : TC_WORD;
}

/* `trace` has at least one word. */
static span choose_record(tc_bytes trace, uint64_t *entropy)
{
    const size_t target = TC_WORD * choose(entropy, trace.size / TC_WORD);
    span record = {0, record_size_at(trace, 0)};
    while (record.start + record.size <= target) {
        record.start += record.size;
        record.size = record_size_at(trace, record.start);
    }
    return record;
}

static size_t delete_record(uint8_t *data, size_t size, span record)
{
    const size_t end = record.start + record.size;
    memmove(data + record.start, data + end, size - end);
    return size - record.size;
}

static size_t copy_record(uint8_t *data, size_t size, span record, size_t to)
{
    memmove(data + to + record.size, data + to, size - to);
    memmove(data + to, data + record.start + (record.start >= to ? record.size : 0), record.size);
    return size + record.size;
}

/* Gives the first or last word after the header, where starts and ends are, another record's time
 * or one beside it. */
static void borrow_time(uint8_t *data, span record, span lender, uint64_t *entropy)
{
    if (record.size == TC_WORD || lender.size == TC_WORD)
        return;
    static const uint64_t nudges[] = {0, 0, 1, UINT64_MAX};
    const uint64_t time = tc_load_word(data + lender.start + TC_WORD, false) +
                          nudges[choose(entropy, TC_COUNT_OF(nudges))];
    const size_t place = choose(entropy, 3) ? TC_WORD : record.size - TC_WORD;
    tc_store_word(data + record.start + place, time, false);
}

static void change_kind(uint8_t *header, uint64_t *entropy)
{
    const uint64_t others = tc_load_word(header, false) & ~fxt_mask(FXT_KIND);
    tc_store_word(header, others | fxt_put(FXT_KIND, choose(entropy, TC_FLOW_END + 1)), false);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t entropy = entropy_of(seed);
    if (size < TC_WORD || choose(&entropy, 3) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    const span record = choose_record((tc_bytes){data, size}, &entropy);
    const span other = choose_record((tc_bytes){data, size}, &entropy);
    switch (choose(&entropy, RECORD_MUTATIONS)) {
    case DELETE_RECORD:
        return delete_record(data, size, record);
    case COPY_RECORD:
        return size + record.size <= max_size ? copy_record(data, size, record, other.start) : size;
    case BORROW_TIME:
        borrow_time(data, record, other, &entropy);
        return size;
    case CHANGE_KIND:
        change_kind(data + record.start, &entropy);
        return size;
    case MUTATE_WITHIN_RECORD:
    default:
        LLVMFuzzerMutate(data + record.start, record.size, record.size);
        return size;
    }
}

/* The first records of one trace, and then the last records of another. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t max_size, unsigned seed)
{
    if (first_size < TC_WORD || second_size < TC_WORD)
        return 0;
    uint64_t entropy = entropy_of(seed);
    tc_bytes head = {first, choose_record((tc_bytes){first, first_size}, &entropy).start};
    const size_t skipped = choose_record((tc_bytes){second, second_size}, &entropy).start;
    tc_bytes tail = {second + skipped, second_size - skipped};
    const size_t head_size = tc_bytes_take(&head, out, max_size);
    return head_size + tc_bytes_take(&tail, out + head_size, max_size - head_size);
}
