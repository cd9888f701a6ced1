#include "convert/json_copy.h"

#include "convert/format_names.h"
#include "writers/json/copy.h"
#include "writers/json/streaming.h"

bool tc_asks_for_json_copy(const tc_write_options *writing)
{
    return writing->format == tc_format_by_name("json") && !writing->sort && !writing->repair &&
           !tc_selects_by(writing->selection, TC_BY_ARGUMENT);
}

tc_read_options tc_reading_for(const tc_read_options *reading, const tc_write_options *writing)
{
    tc_read_options options = *reading;
    options.keeps_json_text = options.ignores_json_losses = tc_asks_for_json_copy(writing);
    return options;
}

static tc_status add_excerpt(tc_pipeline *pipeline, const tc_selection *selection,
                             tc_properties properties)
{
    tc_json_excerpt *excerpt;
    TC_TRY(tc_add_json_shelving(pipeline, selection, &excerpt));
    const tc_timeline_options order = tc_timeline_for_excerpt(excerpt, properties);
    TC_TRY(tc_add_timeline(pipeline, &order, &excerpt->timeline));
    TC_TRY(tc_add_selector(pipeline, excerpt->timeline, &excerpt->passed, NULL));
    return tc_add_json_fetching(pipeline, excerpt);
}

tc_status tc_add_json_copying(tc_pipeline *pipeline, const tc_write_options *writing,
                              tc_origin origin)
{
    if (origin.excerpt)
        TC_TRY(tc_add_json_fetching(pipeline, origin.excerpt));
    else
        TC_TRY(tc_add_json_checks(pipeline, !writing->selection));
    if (writing->selection)
        TC_TRY(add_excerpt(pipeline, writing->selection, origin.properties));
    return tc_add_json_copy(pipeline, !writing->no_rebase, origin.pieces_base);
}
