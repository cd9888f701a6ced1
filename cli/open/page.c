#include "cli/open/page.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char start[] =
    "<!DOCTYPE html>\n"
    "<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\n"
    "<title>traceconv</title>\n"
    "<style>\n"
    ":root { color-scheme: light dark }\n"
    "body { font: 16px/1.5 system-ui, sans-serif; max-width: 36em; margin: 18vh auto; "
    "padding: 0 1em }\n"
    "h1 { font-size: 1.4em; overflow-wrap: anywhere }\n"
    "button { font: inherit; padding: .6em 1.4em; cursor: pointer }\n"
    "</style>\n"
    "<body";

static const char rest[] =
    ">\n"
    "<h1 id=title></h1>\n"
    "<p><button id=open hidden></button>\n"
    "<p id=status role=status><noscript>This page needs JavaScript.</noscript>\n"
    "<p>The trace never leaves this machine. The viewer's code is loaded from <b id=host></b>, and "
    "reads the trace inside your browser.\n"
    "<script>\n"
    "'use strict';\n"
    "const given = Object.fromEntries(Object.entries(document.body.dataset).map(\n"
    "    ([key, value]) => [key, new URLSearchParams('v=' + value).get('v')]));\n"
    "const viewer = new URL(given.viewer), button = document.getElementById('open');\n"
    "const show = (id, text) => document.getElementById(id).textContent = text;\n"
    "document.title = show('title', given.title);\n"
    "show('open', 'Open in ' + show('host', viewer.host));\n"
    "\n"
    "// The viewer drops what comes before it is ready, so it is asked until it answers.\n"
    "function post(trace) {\n"
    "  viewer.hash = given.route;\n"
    "  const tab = window.open(viewer);\n"
    "  show('status', tab ? 'Waiting for the viewer...' : 'The trace is ready.');\n"
    "  if (!tab) return;\n"
    "  const asking = setInterval(() => tab.closed ? stop('The viewer was closed.')\n"
    "                                              : tab.postMessage('PING', viewer.origin), "
    "100);\n"
    "  function stop(why) {\n"
    "    clearInterval(asking);\n"
    "    removeEventListener('message', hear);\n"
    "    show('status', why);\n"
    "  }\n"
    "  async function hear(event) {\n"
    "    if (event.source !== tab || event.origin !== viewer.origin || event.data !== 'PONG')\n"
    "      return;\n"
    "    stop('The viewer has the trace. You can close this tab.');\n"
    "    const buffer = await trace.arrayBuffer().catch(fail);\n"
    "    const perfetto = {buffer, title: given.title, fileName: given.trace, localOnly: false};\n"
    "    if (buffer) tab.postMessage({perfetto}, viewer.origin, [buffer]);\n"
    "  }\n"
    "  addEventListener('message', hear);\n"
    "}\n"
    "\n"
    "function fail(error) {\n"
    "  show('status', `The trace could not be loaded (${error.message}). Run traceconv open "
    "again.`);\n"
    "}\n"
    "\n"
    "function offer(action) {\n"
    "  button.onclick = action;\n"
    "  button.hidden = false;\n"
    "  button.focus();\n"
    "}\n"
    "\n"
    "if (given.fetches) {\n"
    "  const url = encodeURIComponent(new URL(given.trace, location));\n"
    "  viewer.hash = `profileURL=${url}&title=${encodeURIComponent(given.title)}`;\n"
    "  show('status', 'If the browser asks, let the viewer reach this machine. Safari will "
    "not.');\n"
    "  offer(() => location.assign(viewer));\n"
    "} else {\n"
    "  show('status', 'Loading the trace...');\n"
    "  fetch(given.trace).then(reply => reply.blob()).then(trace => {\n"
    "    offer(() => post(trace));\n"
    "    post(trace); // without a click, most browsers refuse the new tab\n"
    "  }, fail);\n"
    "}\n"
    "</script>\n";

static tc_status append(tc_buffer *page, const char *text)
{
    return tc_buffer_append(page, text, strlen(text));
}

/* Percent-encoded, no value can be anything but text. */
static tc_status append_value(tc_buffer *page, const char *key, const char *value)
{
    char part[32];
    (void)snprintf(part, sizeof part, " data-%s=\"", key);
    TC_TRY(append(page, part));
    for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
        const bool is_plain = isalnum(*at) || *at == '.';
        (void)snprintf(part, sizeof part, is_plain ? "%c" : "%%%02X", *at);
        TC_TRY(append(page, part));
    }
    return append(page, "\"");
}

tc_status make_page(const viewer *to, const char *title, const char *route, tc_buffer *page)
{
    TC_TRY(append(page, start));
    TC_TRY(append_value(page, "viewer", to->url));
    TC_TRY(append_value(page, "trace", to->trace_name));
    TC_TRY(append_value(page, "title", title));
    TC_TRY(append_value(page, "route", route));
    TC_TRY(append_value(page, "fetches", to->fetches ? "yes" : ""));
    return tc_buffer_append(page, rest, sizeof rest);
}
