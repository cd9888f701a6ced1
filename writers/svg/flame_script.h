/* The script that makes a flame graph interactive, and fits it to the window. */
#ifndef TC_WRITERS_SVG_FLAME_SCRIPT_H
#define TC_WRITERS_SVG_FLAME_SCRIPT_H

/* In pieces, since C promises only short literals. Ends with NULL. */
extern const char *const flame_script[];

#endif
