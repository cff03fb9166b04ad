/* Files that people edit, and files that must survive a power cut. */
#pragma once

#include "span.h"

enum { TEXT_FILE_MAX_SIZE = 64 << 20 };

/* The exact bytes of a file; a missing one reads as empty. NULL, with a message that starts with the path, if it cannot
 * be read, is too large, or is not text: it holds a NUL or is UTF-16. */
char *text_file_read(const char *path, GError **error);

/* Call when the look-up of `path` has failed and set errno. False, with the cause, unless there is simply nothing
 * there. A broken link is a failure: its target may be on a lost mount. */
bool text_file_is_missing(const char *path, GError **error);

/* Walks over the lines of a text, which may start with a BOM and end its lines with LF, CRLF or CR. */
struct text_lines {
    const char *next;
    unsigned number; /* of the line last given, from 1 */
};

struct text_lines text_lines_of(const char *text);

/* Gives the next line without its ending; false after the last. */
bool text_lines_next(struct text_lines *lines, struct span *line);

/* Replaces a file by way of a temporary file, fsync and rename. It follows a symbolic link, and keeps the mode and
 * owner of the file that was there. With `expected`, it fails and changes nothing if the file holds other text. */
bool text_file_replace(const char *path, const char *text, const char *expected, GError **error);
