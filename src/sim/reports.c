/* Formatting a report costs more than a server spends on it. So a round formats a few bodies, and each node sends a
 * copy of one with its own number written in. */
#include "reports.h"
#include "is.h"
#include "version.h"

enum { BODIES = 16, NODE_DIGITS = 7 };

struct body {
    GString *strings;
    size_t netload_end, jobs_place;
};

struct reports {
    const struct fleet *fleet;
    struct jobs *jobs;
    unsigned round;
    struct body bodies[BODIES];
};

G_GNUC_PRINTF(2, 3) static void add(GString *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    dis_write_string(out, text);
}

/* Below, `drift` is any number: it makes the readings move. */
static void add_gpu(GString *out, unsigned card, unsigned drift)
{
    add(out, "gpuid=0000:%02X:00.0", 0x18 + card * 0x10);
    add(out, "gpu_pci_device_id=548540638");
    add(out, "gpu_pci_location_id=0000:%02X:00.0", 0x18 + card * 0x10);
    add(out, "gpu_product_name=NVIDIA A100-SXM4-80GB");
    add(out, "gpu_memory_total=81920 MB");
    add(out, "gpu_memory_used=%u MB", drift * 613 % 81920);
    add(out, "gpu_mode=Exclusive_Process");
    add(out, "gpu_utilization=%u%%", drift * 7 % 101);
    add(out, "gpu_memory_utilization=%u%%", drift * 3 % 101);
    add(out, "gpu_ecc_mode=Enabled");
    add(out, "gpu_single_bit_ecc_errors=0");
    add(out, "gpu_double_bit_ecc_errors=0");
    add(out, "gpu_temperature=%u C", 30 + drift % 50);
}

static void add_gpus(GString *out, unsigned drift)
{
    add(out, "<gpu_status>");
    add(out, "timestamp=Mon Jan  5 10:%02u:%02u 2026", drift / 60 % 60, drift % 60);
    add(out, "driver_ver=535.161.08");
    for (unsigned card = 0; card < FLEET_GPUS; card++)
        add_gpu(out, card, drift + card);
    add(out, "</gpu_status>");
}

static void add_mics(GString *out, unsigned drift)
{
    add(out, "<mic_status>");
    for (unsigned card = 0; card < FLEET_MICS; card++) {
        add(out, "mic_id=%u", 4100 + card);
        add(out, "num_cores=61");
        add(out, "num_threads=244");
        add(out, "physmem=16252928000");
        add(out, "free_physmem=%u000", 16000000 - drift % 1000 * 4096);
        add(out, "swap=0");
        add(out, "free_swap=0");
        add(out, "max_frequency=1238");
        add(out, "isa=COI_ISA_KNC");
        add(out, "load=%f", drift % 61 * 1.0);
        add(out, "normalized_load=%f", drift % 61 / 61.0);
    }
    add(out, "</mic_status>");
}

static struct body make_body(enum fleet_kind kind, unsigned round, unsigned drift)
{
    GString *out = g_string_new(NULL);
    struct body body = {.strings = out};

    add(out, "opsys=linux");
    add(out, "uname=Linux sim 6.1.0-18-amd64 #1 SMP PREEMPT_DYNAMIC Debian 6.1.76-1 x86_64");
    add(out, "sessions=%u %u", 2000 + drift % 7000, 31000 + drift % 9000);
    add(out, "nsessions=2");
    add(out, "nusers=1");
    add(out, "idletime=%u", drift % 100000 * 45);
    add(out, "totmem=272629760kb");
    add(out, "availmem=%ukb", 260000000 - drift % 1000 * 100003);
    add(out, "physmem=264241152kb");
    add(out, "ncpus=%d", kind == FLEET_NUMA ? FLEET_CPUS / FLEET_BOARDS : FLEET_CPUS);
    add(out, "loadave=%u.%02u", drift % 32, drift * 37 % 100);
    add(out, "gres=");
    add(out, "netload=1%06u%0*d", round % 1000000, NODE_DIGITS, 0);
    body.netload_end = out->len;
    add(out, "state=free");
    body.jobs_place = out->len;
    add(out, "varattr= ");
    add(out, "cpuclock=Fixed");
    add(out, "macaddr=02:00:00:00:00:01");
    add(out, "version=" TORQUE_VERSION);
    if (kind == FLEET_GPU)
        add_gpus(out, drift);
    if (kind == FLEET_MIC)
        add_mics(out, drift);
    return body;
}

struct reports *reports_new(const struct fleet *fleet, struct jobs *jobs, unsigned round)
{
    struct reports *reports = g_new(struct reports, 1);

    *reports = (struct reports){.fleet = fleet, .jobs = jobs, .round = round};
    for (unsigned i = 0; i < BODIES; i++)
        reports->bodies[i] = make_body(fleet->kind, round, round + i * 101);
    return reports;
}

void reports_free(struct reports *reports)
{
    for (unsigned i = 0; i < BODIES; i++)
        g_string_free(reports->bodies[i].strings, TRUE);
    g_free(reports);
}

static void write_name(const struct reports *reports, unsigned node, GString *out)
{
    struct span key = SPAN("node="), name = span_of(reports->fleet->names->pdata[node]);

    dis_write_unsigned(out, key.length + name.length);
    span_append(out, key);
    span_append(out, name);
}

static void write_body(const struct reports *reports, unsigned node, GString *out)
{
    const struct body *body = &reports->bodies[node % BODIES];
    size_t digit = out->len + body->netload_end;

    span_append(out, (struct span){body->strings->str, body->jobs_place});
    jobs_write_list(reports->jobs, node, reports->round, out);
    span_append(out, (struct span){body->strings->str + body->jobs_place, body->strings->len - body->jobs_place});
    for (unsigned number = node + 1; number; number /= 10)
        out->str[--digit] = (char)('0' + number % 10);
}

void reports_write_message(const struct reports *reports, unsigned first, GString *out)
{
    bool has_boards = reports->fleet->kind == FLEET_NUMA;

    is_write_mom_header(out, IS_STATUS, IS_SERVICE_PORT, IS_MANAGER_PORT);
    for (unsigned node = first, end = fleet_group_end(reports->fleet, first); node < end; node++) {
        for (int board = 0; board < (has_boards ? FLEET_BOARDS : 1); board++) {
            write_name(reports, node, out);
            if (has_boards)
                dis_write_span(out, (struct span){(char[]){'n', 'u', 'm', 'a', (char)('0' + board)}, 5});
            write_body(reports, node, out);
        }
    }
    dis_write_span(out, SPAN(IS_END));
}
