# Prints the medians beside their bars. The first file has "ROW SERVER VALUE DIVISOR", the second
# "ROW SERVER REFUSED MISSING".

FILENAME == ARGV[1] {
    # Each list is kept in order.
    for (i = ++count[$1, $2]; i > 1 && values[$1, $2, i - 1] > $3 / $4; i--)
        values[$1, $2, i] = values[$1, $2, i - 1]
    values[$1, $2, i] = $3 / $4
    next
}

$3 + $4 > 0 {
    losses = losses sprintf("%s, %s: %d reports refused; %d nodes lack their last report\n", $2, $1, $3, $4)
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
    printf "%-44s %8s %8s %8s  %-15s %-15s %s\n", title, first, second, third, result, bar, outcome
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

function faster(row, title, bar,    ratio) {
    if (!has(row, "torque"))
        return show(row, title, "", "at least " bar, "needs Torque")
    ratio = median(row, "torque") / median(row, "muster")
    show(row, title, sprintf("%.1f x faster", ratio), "at least " bar, verdict(ratio >= bar))
}

function at_most(row, title, bar) {
    if (has(row, "muster"))
        show(row, title, "", "at most " bar, verdict(cell(row, "muster") + 0 <= bar))
}

# `each` is set for the rows that are figures for one report.
function growth(row, title, each,    ratio, bar) {
    if (!has(row, "large"))
        return
    if (!growth_shown++) {
        print ""
        line("Muster, by number of nodes", nodes, large, "", "Whole cluster", "Bar")
    }
    ratio = median(row, "large") / median(row, "small") * (each ? large / nodes : 1)
    bar = 1.2 * large / nodes
    line(title, cell(row, "small"), cell(row, "large"), "", sprintf("%.1f x", ratio), "at most " bar, verdict(ratio <= bar))
}

END {
    print ""
    line(nodes " nodes, medians of " repeats, "Muster", "Floor", "Torque", "Result", "Bar")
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

    growth("direct", "CPU a report, direct (us)", 1)
    growth("relayed", "CPU a report, relayed (us)", 1)
    growth("gpu", "the same with 8 GPUs (us)", 1)
    growth("query-a", "pbsnodes -a (ms)")
    growth("query-x", "pbsnodes -x (ms)")
    growth("query-l", "pbsnodes -l (ms)")
    growth("start", "start to first answer (ms)")
    growth("memory-total", "memory (MB)")
    growth("memory-gpu-total", "memory with 8 GPUs (MB)")

    if (has("direct", "muster") || has("relayed", "muster") || has("gpu", "muster"))
        printf "\n%s", losses ? losses : "In the CPU rows no report was refused, and every node showed its last one.\n"
    exit failed
}
