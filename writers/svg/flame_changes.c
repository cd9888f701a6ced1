#include "writers/svg/flame_changes.h"

#include "core/literal.h"

enum {
    UNCHANGED = 0xeeeeec,
    SLOWER = 0xf4664f,
    FASTER = 0x5ba3ee,
    NEW = 0xf7b538,
    VANISHED = 0x8fd4a8,
};

/* In pixels. */
enum {
    LEGEND_START = 190,
    LEGEND_STEP = 76,
};

static uint32_t blend(uint32_t from, uint32_t to, double share)
{
    uint32_t mixed = 0;
    for (unsigned shift = 0; shift < 24; shift += 8)
        mixed |=
            (uint32_t)((from >> shift & 0xff) * (1 - share) + (to >> shift & 0xff) * share + 0.5)
            << shift;
    return mixed;
}

static uint32_t colour_of(uint64_t before, uint64_t after)
{
    if (before == 0 || after == 0)
        return before == 0 ? NEW : VANISHED;
    /* Twice or half the time has the full colour. */
    const double ratio =
        after > before ? (double)after / (double)before : (double)before / (double)after;
    return blend(UNCHANGED, after > before ? SLOWER : FASTER, ratio < 2 ? 2 - 2 / ratio : 1);
}

uint8_t *flame_put_change_colour(uint8_t *to, const tc_frame_change *change)
{
    return tc_put_hex(TC_PUT(to, "#"),
                      colour_of(change->total[TC_BEFORE], change->total[TC_AFTER]));
}

uint8_t *flame_put_legend(uint8_t *to)
{
    static const struct {
        const char *word;
        uint32_t colour;
    } keys[] = {{"slower", SLOWER}, {"faster", FASTER}, {"new", NEW}, {"vanished", VANISHED}};
    for (size_t i = 0; i < TC_COUNT_OF(keys); i++) {
        const size_t x = LEGEND_START + i * LEGEND_STEP;
        to = tc_put_uint(TC_PUT(to, "<rect y=\"11\" width=\"70\" height=\"17\" x=\""), x);
        to = tc_put_hex(TC_PUT(to, "\" fill=\"#"), keys[i].colour);
        to = tc_put_uint(TC_PUT(to, "\"/><text y=\"23\" x=\""), x + 6);
        to = TC_PUT(tc_put_bytes(TC_PUT(to, "\">"), keys[i].word, strlen(keys[i].word)),
                    "</text>\n");
    }
    return to;
}
