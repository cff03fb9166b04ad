#include "job_options.h"

#include <time.h>

enum { CENTURY, YEAR, MONTH, DAY, HOUR, MINUTE, PARTS, ABSENT = -1, LAST_YEAR_OF_OUR_CENTURY = 68 };

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + (text[1] - '0');
}

/* Moves a date that has passed on by the largest unit that was left out. */
static void choose_day(const int *part, struct tm *date)
{
    if (part[YEAR] != ABSENT) {
        int century = part[YEAR] > LAST_YEAR_OF_OUR_CENTURY ? 19 : 20;
        date->tm_year = (part[CENTURY] != ABSENT ? part[CENTURY] : century) * 100 + part[YEAR] - 1900;
    } else if (part[MONTH] != ABSENT) {
        date->tm_year += part[MONTH] - 1 < date->tm_mon;
    } else if (part[DAY] != ABSENT) {
        date->tm_mon += part[DAY] < date->tm_mday;
    } else {
        date->tm_mday += part[HOUR] * 60 + part[MINUTE] <= date->tm_hour * 60 + date->tm_min;
    }
    if (part[MONTH] != ABSENT)
        date->tm_mon = part[MONTH] - 1;
    if (part[DAY] != ABSENT)
        date->tm_mday = part[DAY];
}

bool job_date_parse(const char *text, time_t now, time_t *date)
{
    size_t length = strspn(text, G_CSET_DIGITS);
    const char *rest = text + length;
    int part[PARTS];
    struct tm fields;

    if (length % 2 || length < 4 || length > 2 * PARTS)
        return false;
    if (*rest && (*rest != '.' || strspn(rest + 1, G_CSET_DIGITS) != 2 || rest[3]))
        return false;
    for (size_t i = 0; i < PARTS; i++)
        part[i] = 2 * (PARTS - i) <= length ? two_digits(rest - 2 * (PARTS - i)) : ABSENT;

    int second = *rest ? two_digits(rest + 1) : 0;
    if (part[MONTH] == 0 || part[MONTH] > 12 || part[DAY] == 0 || part[DAY] > 31 || part[HOUR] > 23 ||
        part[MINUTE] > 59 || second > 59)
        return false;
    localtime_r(&now, &fields);
    choose_day(part, &fields);
    fields.tm_hour = part[HOUR];
    fields.tm_min = part[MINUTE];
    fields.tm_sec = second;
    fields.tm_isdst = -1;
    *date = mktime(&fields);
    return *date >= 0;
}
