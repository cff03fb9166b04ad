# Prints the medians beside their bars. The first file has "ROW SERVER VALUE DIVISOR", the second
# "ROW SERVER REFUSED MISSING".

BEGIN {
    FORMAT = "%-44s %8s %8s %8s  %-15s %-15s %s\n"
}

FILENAME == ARGV[1] {
    # Each list is kept in order.
    for (i = ++count[$1, $2]; i > 1 && values[$1, $2, i - 1] > $3 / $4; i--)
        values[$1, $2, i] = values[$1, $2, i - 1]
    values[$1, $2, i] = $3 / $4
    next
}

$3 + $4 > 0 {
    losses = losses sprintf("%s, %s: %d reports refused; %d %s lack their last report\n", $2, $1, $3, $4,
                            $1 == "usage" ? "jobs" : "nodes")
    if ($2 != "torque")
        failed = 1
}

function has(row, server) {
    return count[row, server] > 0
}

function median(row, server,    n) {
    n = count[row, server]
    return (values[row, server, int((n + 1) / 2)] + values[row, server, int(n / 2) + 1]) / 2
}

function worst(row, server) {
    return values[row, server, count[row, server]]
}

function cell(row, server,    value) {
    if (!has(row, server))
        return "-"
    value = row == "burst" ? worst(row, server) : median(row, server)
    return sprintf(value >= 100 || row == "burst" ? "%.0f" : value >= 10 ? "%.1f" : "%.2f", value)
}

function verdict(met) {
    if (!met)
        failed = 1
    return met ? "met" : "MISSED"
}

function line(title, first, second, third, result, bar, outcome) {
    printf "%s" FORMAT, heading, title, first, second, third, result, bar, outcome
    heading = ""
}

function show(row, title, result, bar, outcome) {
    if (has(row, "muster"))
        line(title, cell(row, "muster"), cell(row, "floor"), cell(row, "torque"), result, bar, outcome)
}

function near_floor(row, title, bar,    ratio) {
    if (!has(row, "muster"))
        return
    ratio = median(row, "muster") / median(row, "floor")
    show(row, title, sprintf("%.2f x floor", ratio), "at most " bar, verdict(ratio <= bar))
}

# `is_rate` is set for the rows in which more is better.
function faster(row, title, bar, is_rate,    ratio) {
    if (!has(row, "torque"))
        return show(row, title, "", "at least " bar, "needs Torque")
    ratio = (median(row, "torque") / median(row, "muster")) ^ (is_rate ? -1 : 1)
    show(row, title, sprintf("%.1f x faster", ratio), "at least " bar, verdict(ratio >= bar))
}

function at_most(row, title, bar) {
    if (has(row, "muster"))
        show(row, title, "", "at most " bar, verdict(cell(row, "muster") + 0 <= bar))
}

# Starts a table, whose heading is printed with its first line.
function section(title, first, second, third, result) {
    heading = sprintf("\n" FORMAT, title, first, second, third, result, "Bar", "")
}

function growth_section(what, few, many) {
    section("Muster, by number of " what, few, many, "", "In all")
    scale = many ? many / few : 0
}

# `each` is 1 for a row that is the cost of one report or job, and -1 for one that is so many a second.
function growth(row, title, each,    ratio, bar) {
    if (!has(row, "large"))
        return
    ratio = median(row, "large") / median(row, "small")
    if (each)
        ratio = ratio ^ each * scale
    bar = 1.2 * scale
    line(title, cell(row, "small"), cell(row, "large"), "", sprintf("%.1f x", ratio), "at most " bar, verdict(ratio <= bar))
}

END {
    section(nodes " nodes, medians of " repeats, "Muster", "Floor", "Torque", "Result")
    near_floor("direct", "CPU a report, direct, 16 at once (us)", 1.3)
    near_floor("relayed", "CPU a report, relayed 100 a message (us)", 3.5)
    near_floor("gpu", "the same with 8 GPUs (us)", 6)
    at_most("burst", "lost of " (nodes < 2000 ? nodes : 2000) " moms at once (worst run)", 0)
    faster("query-a", "pbsnodes -a (ms)", 4)
    faster("query-x", "pbsnodes -x (ms)", 4)
    faster("query-l", "pbsnodes -l (ms)", 10)
    faster("start", "start to first answer (ms)", 10)
    show("memory-total", "memory (MB)")
    at_most("memory", "a node, beyond its report (bytes)", 1024)
    show("memory-gpu-total", "memory with 8 GPUs (MB)")
    at_most("memory-gpu", "a node, beyond its report (bytes)", 1024)
    at_most("client-version", "pbsnodes --version (ms)", 2)
    show("client-node", "pbsnodes NODE (ms)")

    growth_section("nodes", nodes, large)
    growth("direct", "CPU a report, direct (us)", 1)
    growth("relayed", "CPU a report, relayed (us)", 1)
    growth("gpu", "the same with 8 GPUs (us)", 1)
    growth("query-a", "pbsnodes -a (ms)")
    growth("query-x", "pbsnodes -x (ms)")
    growth("query-l", "pbsnodes -l (ms)")
    growth("start", "start to first answer (ms)")
    growth("memory-total", "memory (MB)")
    growth("memory-gpu-total", "memory with 8 GPUs (MB)")

    section(jobs " jobs, medians", "Muster", "", "Torque", "Result")
    faster("finish", "empty job, qsub to finished (ms)", 5)
    faster("submit-1", "submissions a second, 1 client", 1, 1)
    faster("submit-16", "submissions a second, 16 clients", 3, 1)
    faster("qstat", "qstat (ms)", 4)
    faster("qstat-f", "qstat -f (ms)", 4)
    at_most("job-memory", "memory a queued job (bytes)", 2048)
    faster("usage", "CPU a relayed report of 8 jobs (us)", 5)

    growth_section("queued jobs", int(large_jobs / 10), large_jobs)
    growth("submit-16", "submissions a second, 16 clients", -1)
    growth("qstat", "qstat (ms)")
    growth("qstat-f", "qstat -f (ms)")
    growth("job-start", "start to first answer (ms)")
    growth("job-memory", "memory a queued job (bytes)", 1)

    if (has("usage", "muster") || has("direct", "muster") || has("relayed", "muster") || has("gpu", "muster"))
        printf "\n%s", losses ? losses : "In the CPU rows no report was refused, and every node and job showed its last one.\n"
    exit failed
}
