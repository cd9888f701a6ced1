/* Starts the user's browser. */
#ifndef TC_CLI_OPEN_BROWSER_H
#define TC_CLI_OPEN_BROWSER_H

/* Runs the program in $BROWSER, or the system's opener, and does not wait for it. Says why it
 * cannot. */
void start_browser(char *url);

#endif
