/* What happens after a step fails: the damage is reported, and reading resumes behind it. */
#ifndef TC_PARSER_JSON_RECOVERY_H
#define TC_PARSER_JSON_RECOVERY_H

#include "parser/json/steps.h"

/* `failed` has the fault of a step in the unread text. Starts the damage, sets *needs_more, or
 * fails for a limit that sound JSON has passed. */
tc_status json_recover(json_walker *w, const tc_json *failed, bool *needs_more);

/* `tried` is how many bytes the step had read. */
tc_status json_start_damage(json_walker *w, bool is_cut, size_t tried);
/* True if it needs more text. */
bool json_step_in_damage(json_walker *w, tc_json *json);
void json_end_damage(json_walker *w);

#endif
