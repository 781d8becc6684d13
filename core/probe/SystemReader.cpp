#include "fabric/Racks.h"
#include "probe/Readers.h"

namespace weft::probe {
namespace {

// The innermost place wins. A container that runs slurmd or sshd stands in for a machine, and is not the job's own.
Place placeOf(const Capture& capture, const FileSet& identity) {
    if (textOf(identity, "container"))
        return Place::Container;
    if (textOf(identity, "slurm_node"))
        return Place::Slurm;
    if (textOf(identity, "pod") || capture.exists("/run/secrets/kubernetes.io"))
        return Place::Pod;
    const bool isContained = capture.exists("/.dockerenv") || capture.exists("/run/.containerenv");
    return isContained && !textOf(identity, "ssh") ? Place::Container : Place::Host;
}

// A step is told "spine.leaf.node". scontrol prints the node's leaf switch or block, and the switches above it.
void readSlurmSwitch(const Capture& capture, const FileSet& identity, Node& node) {
    const std::string place = textOf(identity, "slurm_place").value_or("");
    if (const std::string own = "." + node.schedulerName.value_or(""); place.ends_with(own))
        node.labels[slurmSwitchLabel] = split(std::string_view(place).substr(0, place.size() - own.size()), '.').back();
    for (const std::string_view line : capture.lines("slurm-topology")) {
        const auto words = splitWords(line);
        if (line.starts_with("BlockName=") || (line.starts_with("SwitchName=") && contains(words, "Level=0")))
            node.labels.try_emplace(slurmSwitchLabel, words[0].substr(words[0].find('=') + 1));
    }
}

void readIdentity(const Capture& capture, Node& node) {
    const FileSet identity = capture.files("identity");
    node.seen.in = placeOf(capture, identity);
    node.seen.at = textOf(identity, "time");
    node.schedulerName = textOf(identity, "slurm_node");
    if (const auto names = capture.lines("slurm-names"); names.size() == 1 && splitWords(names[0]).size() == 1)
        node.schedulerName = trim(names[0]);
    const Section* aliases = capture.section("slurm-names");
    node.unknownToSlurm = aliases && !node.schedulerName &&
                          std::ranges::all_of(aliases->lines, [](std::string_view line) { return trim(line).empty(); });
    node.drainedInSlurm = std::ranges::any_of(capture.lines("slurm-node"), [](std::string_view line) {
        return trim(line).starts_with("State=") && hasText(line, "DRAIN");
    });
    readSlurmSwitch(capture, identity, node);
}

std::optional<std::int64_t> limitOf(std::string_view text) {
    return trim(text) == "unlimited" ? unlimited : parseNumber<std::int64_t>(trim(text));
}

void readLimits(const Capture& capture, Node& node) {
    if (const auto limits = capture.lines("memlock"); limits.size() == 2) {
        node.memlockKib = limitOf(limits[0]);
        node.memlockHardKib = limitOf(limits[1]);
    }
    if (const auto table = capture.lines("shm"); table.size() == 2)
        if (const auto words = splitWords(table[1]); words.size() > 1)
            node.shmKib = parseNumber<std::int64_t>(words[1]);
    if (node.shmKib == 0)
        node.shmKib.reset(); // how df shows a tmpfs without a limit
    if (!node.memlockKib)
        node.unknown["memlock_kib"] = "`ulimit -l` showed nothing";
    if (!node.shmKib)
        node.unknown["shm_kib"] = "`df /dev/shm` showed no size";
}

std::optional<int> countCpus(std::string_view list) {
    int count = 0;
    for (const std::string_view range : split(list, ',')) {
        const auto ends = split(range, '-');
        const auto first = parseNumber<std::uint16_t>(ends.front());
        const auto last = parseNumber<std::uint16_t>(ends.back());
        if (!first || !last || *last < *first || count > UINT16_MAX)
            return std::nullopt;
        count += *last - *first + 1;
    }
    return count;
}

void readCpu(const Capture& capture, const FileSet& system, Node& node) {
    for (const std::string_view line : capture.lines("cpu")) {
        if (line.starts_with("vendor_id")) {
            node.cpuVendor = trim(line.substr(line.find(':') + 1));
            node.virtualMachine = node.virtualMachine.value_or(false);
        } else if (line.starts_with("CPU implementer")) {
            node.cpuVendor = "arm";
        } else if (trim(line) == "hypervisor") {
            node.virtualMachine = true;
        }
    }
    if (!node.virtualMachine)
        node.unknown["virtual_machine"] = "this processor has no flag for it";
    node.cpuCount = countCpus(textOf(system, "/sys/devices/system/cpu/online").value_or(""));
}

// An interface's value is kept only where it differs from that of `all`.
void readSysctls(const FileSet& system, Node& node) {
    const FileSet sysctls = filesBelow(system, "/proc/sys/");
    for (const auto& [path, lines] : sysctls) {
        if (path == "kernel/hostname" || path == "kernel/osrelease")
            continue;
        if (path.starts_with("net/ipv4/conf/") && !hasText(path, "/all/")) {
            const std::string common = "net/ipv4/conf/all/" + std::string(baseName(path));
            if (hasText(path, "/default/") || textOf(sysctls, common) == textOf(sysctls, path))
                continue;
        }
        node.sysctls[replaceAll(path, "/", ".")] = trim(lines.front());
    }
}

void readModules(const Capture& capture, const FileSet& system, Node& node) {
    if (!capture.exists("/proc/modules")) {
        node.unknown["modules"] = "there is no /proc/modules";
        return;
    }
    node.modules.emplace();
    if (const auto list = system.find("/proc/modules"); list != system.end())
        for (const std::string_view line : list->second)
            node.modules->emplace_back(line.substr(0, line.find(' ')));
    sortUnique(*node.modules);
}

} // namespace

void readSystem(const Capture& capture, Node& node) {
    const FileSet system = capture.files("system");
    node.hostname = textOf(system, "/proc/sys/kernel/hostname");
    node.kernel = textOf(system, "/proc/sys/kernel/osrelease");
    for (const auto& [name, lines] : filesBelow(system, "/sys/class/dmi/id/"))
        if (!trim(lines.front()).empty())
            node.dmi[std::string(name)] = trim(lines.front());
    if (node.dmi.empty())
        node.unknown["dmi"] = "there is no /sys/class/dmi/id";
    readIdentity(capture, node);
    readLimits(capture, node);
    readCpu(capture, system, node);
    readSysctls(system, node);
    readModules(capture, system, node);
}

} // namespace weft::probe
