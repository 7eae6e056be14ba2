/* Results on stdout; messages and progress on stderr. */
#pragma once

#include "cli/command.h"
#include "render/render.h"
#include "workflow/observer.h"

extern const Option format_options[], verdict_format_options[];

/* The renderer that --format names, or else `fallback`. NULL after an error. */
Renderer *console_renderer(const Settings *settings, Renderer *fallback, GError **error);

/* The same for a command that compares, which may also print JUnit's XML. */
Renderer *console_verdict_renderer(const Settings *settings, GError **error);

void console_print(Renderer *render, const Report *report);

/* Adds a note to the view, or prints it on stderr if the format shows no view. */
void console_note(const Settings *settings, Report *report, const char *note);

/* True for the formats that print a report's view, and not its data. */
bool console_shows_view(const Settings *settings);

/* Fails if anything written to stdout was lost. */
bool console_flush(GError **error);

/* Prints "benchcli: MESSAGE". An indented message goes on from the one before, with no prefix. */
void console_message(const char *message);
void console_messages(const GPtrArray *messages);

/* Rewrites the progress line, if stderr is a terminal. "" removes it. */
void console_progress(const char *line);

extern const Observer console_observer;
