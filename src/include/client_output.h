/* What commands print: gathered in a GString, written in large blocks, and safe whatever bytes a peer sent. */
#pragma once

#include "span.h"

/* Writes `out` to standard output and empties it. If that fails, the program says why and exits with 1. */
void output_flush(GString *out);

/* The same, once there is enough to be worth a system call. */
void output_flush_if_full(GString *out);

/* Prints a fixed text, as for --help, and exits. */
G_NORETURN void output_and_exit(const char *text);

/* Appends text that stays on its line and cannot steer a terminal: control characters other than tab become \xNN. */
void output_text(GString *out, struct span text);

/* Writes a message to standard error, each of its lines as output_text() would: it may quote a server or a file. */
void output_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
void output_error_v(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);

/* Writes each line of what a server said with a success, if anything, to standard error as `program: warning: line`. */
void output_warning(const char *program, const char *text);

/* As output_text(), followed by blanks up to `width`. A longer text is not cut. */
void output_padded(GString *out, struct span text, size_t width);

/* Appends <name>text</name>. Bytes that XML cannot hold become \xNN in the text, and _ in the name. */
void output_element(GString *out, struct span name, struct span text);

/* Its two tags alone, for an element that holds others. */
void output_start_tag(GString *out, struct span name);
void output_end_tag(GString *out, struct span name);
