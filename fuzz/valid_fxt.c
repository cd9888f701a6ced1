#include "fuzz/valid_fxt.h"

#include "fuzz/require.h"
#include "fuzz/trial.h"

void require_valid_fxt(tc_bytes trace)
{
    trial check = try_check(trace, &(trial_settings){0});
    require(check.status == TC_OK && !tc_report_has(&check.report, TC_DAMAGE) &&
                !tc_report_has(&check.report, TC_QUIRK),
            "new FXT passes check with no damage and no quirk");
    trial_free(&check);
}
