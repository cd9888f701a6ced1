/* Parses an export one piece at a time. A piece starts with the tag of a root, a node or a row,
 * and runs up to the next such tag, so the parser can start afresh after one that is broken.
 *
 * What comes before a root never reaches the parser, which therefore knows no entities but XML's
 * own five. */
#ifndef TC_PARSER_SIGNPOSTS_XCTRACE_DOCUMENT_H
#define TC_PARSER_SIGNPOSTS_XCTRACE_DOCUMENT_H

#include "parser/signposts/xctrace/tables.h"

/* The first three are the depths of their elements. */
typedef enum xc_piece_type {
    XC_ROOT,
    XC_NODE,
    XC_ROW,
    XC_CONTENTS, /* the root of a table of contents */
    XC_OTHER,    /* what comes before the first piece, or is left of an overlong one */
} xc_piece_type;

typedef struct xc_piece {
    xc_piece_type type;
    tc_bytes text;
    sp_place place;
    bool is_last;
} xc_piece;

typedef struct xc_document {
    tc_context *context;
    struct XML_ParserStruct *parser;
    sp_backlog *backlog;
    tc_status status;  /* the first failure within a handler */
    uint64_t fed_size; /* since the parser last started */
    bool needs_restart;
    bool is_salvaging;
    size_t depth; /* of the elements that are open, but for those in a row */
    bool is_in_row;
    bool is_open; /* a root is */

    /* Of the current piece. */
    bool has_opened; /* the element that it starts with */
    bool has_ended_row;
    bool has_stray_content;

    xc_schema schema;
    bool is_in_schema;
    bool is_in_mnemonic;
    xc_cells cells;
    signpost origin; /* the place, run and table of the row */
    tc_buffer scratch;

    /* What was met. */
    bool has_signposts;
    bool has_several_tables; /* with signposts */
    bool has_several_runs;
    signpost first;
    bool has_signpost_schema;
    bool has_contents;
} xc_document;

/* Sets up a zeroed document, which must not move afterwards. Free it whatever the result. */
tc_status xc_document_init(xc_document *document, tc_context *context, sp_backlog *backlog);
void xc_document_free(xc_document *document);

tc_status xc_read_piece(xc_document *document, const xc_piece *piece);

#endif
