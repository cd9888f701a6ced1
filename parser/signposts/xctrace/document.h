/* Parses an export one piece at a time. A piece starts with the tag of a root, a node or a row,
 * and runs up to the next such tag, so the parser can start afresh after one that is broken.
 *
 * What comes before a root never reaches the parser, which therefore knows no entities but XML's
 * own five. */
#ifndef TC_PARSER_SIGNPOSTS_XCTRACE_DOCUMENT_H
#define TC_PARSER_SIGNPOSTS_XCTRACE_DOCUMENT_H

#include "parser/signposts/xctrace/tables.h"

/* The first three are the depths of their elements. */
typedef enum xctrace_piece_type {
    XCTRACE_ROOT,
    XCTRACE_NODE,
    XCTRACE_ROW,
    XCTRACE_CONTENTS, /* the root of a table of contents */
    XCTRACE_OTHER,    /* what comes before the first piece, or is left of an overlong one */
} xctrace_piece_type;

typedef struct xctrace_piece {
    xctrace_piece_type type;
    tc_bytes text;
    signpost_place place;
    bool is_last;
} xctrace_piece;

typedef struct xctrace_document {
    tc_context *context;
    struct XML_ParserStruct *parser;
    signpost_queue queue; /* where the rows go; the reader sets its batch */
    tc_status status;     /* the first failure within a handler */
    uint64_t fed_size;    /* since the parser last started */
    bool needs_restart;
    bool is_salvaging;
    size_t depth; /* of the elements that are open, but for those in a row */
    bool is_in_row;
    bool is_open; /* a root is */

    /* Of the current piece. */
    bool has_opened; /* the element that it starts with */
    bool has_ended_row;
    bool has_stray_content;

    xctrace_schema schema;
    bool is_in_schema;
    bool is_in_mnemonic;
    xctrace_cells cells;
    signpost origin; /* the place, run and table of the row */
    tc_buffer scratch;

    /* What was met. */
    bool has_signposts;
    bool has_several_tables; /* with signposts */
    bool has_several_runs;
    signpost first;
    bool has_signpost_schema;
    bool has_contents;
} xctrace_document;

/* Sets up a zeroed document, which must not move afterwards. Free it whatever the result. */
tc_status xctrace_document_init(xctrace_document *document, tc_context *context);
void xctrace_document_free(xctrace_document *document);

tc_status xctrace_read_piece(xctrace_document *document, const xctrace_piece *piece);

#endif
