/* The cells of tables, and the values in them. */
#pragma once

#include "span.h"

/* Both cut `text` to `width`. */
void cell_left(GString *out, struct span text, size_t width);
void cell_right(GString *out, struct span text, size_t width);

/* For what would mislead if cut: a long one pushes the rest of its row along. */
void cell_left_whole(GString *out, struct span text, size_t width);
void cell_right_whole(GString *out, struct span text, size_t width);

/* Every cell is followed by a blank. This turns the last one into a newline. */
void cell_end_row(GString *out);

/* The text before the first `separator`, or all of it. */
struct span text_before(struct span text, char separator);

/* Takes the integer that `text` starts with, or 0. One that is too large to be meant stops growing. */
gint64 text_take_number(struct span *text);

static inline gint64 text_number(struct span text)
{
    return text_take_number(&text);
}

/* Holds a value that had to be worked out. */
struct figure {
    char text[32];
};

struct span figure_printf(struct figure *figure, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `size`, rounded up to the unit that `wide` asks for, if any. */
struct span figure_size(struct figure *figure, struct span size, unsigned wide);
