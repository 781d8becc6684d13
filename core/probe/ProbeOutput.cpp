#include "probe/ProbeOutput.h"

#include "base/Embedded.h"
#include "catalog/Families.h"
#include "probe/Readers.h"
#include "probe/ScanText.h"
#include "probe/Services.h"

#include <fmt/format.h>

namespace weft {
namespace {

constexpr std::string_view beginMark = "@weft begin ";
constexpr std::string_view outputVersion = "1";

struct ScriptRun {
    std::string_view label; // "gpu01:" from pdsh or clush, "3:" from srun, or none
    int firstLine = 0;
    probe::Lines lines;
    bool ended = false;
};

// The first word, if it is a label, and the rest.
std::pair<std::string_view, std::string_view> splitLabel(std::string_view line) {
    const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
    const std::size_t end = std::min(line.find(' ', start), line.size());
    if (end == start || line[end - 1] != ':')
        return {{}, line};
    return {line.substr(start, end - start), line.substr(std::min(end + 1, line.size()))};
}

Result<std::vector<ScriptRun>> findRuns(std::string_view text, const std::string& file) {
    std::vector<ScriptRun> runs;
    std::map<std::string_view, std::size_t> open; // by label
    int number = 0;
    for (const std::string_view line : splitLines(text)) {
        ++number;
        auto [label, rest] = splitLabel(line);
        if (trim(rest).starts_with(beginMark)) {
            if (const auto version = trim(trim(rest).substr(beginMark.size())); version != outputVersion)
                return fail(fmt::format("this is version {} of the probe's output, and this Weft reads version {}",
                                        quote(version), outputVersion),
                            file, number);
            open[label] = runs.size();
            runs.push_back({.label = label, .firstLine = number});
            continue;
        }
        if (!open.contains(label)) {
            label = {};
            rest = line;
        }
        const auto run = open.find(label);
        if (run == open.end())
            continue;
        runs[run->second].lines.push_back(trim(rest));
        if (trim(rest) == trim(probeEndMark)) {
            runs[run->second].ended = true;
            open.erase(run);
        }
    }
    return runs;
}

// A site's file may name anything, and the script splits these at blanks.
bool isPlainUnitName(std::string_view name) {
    return matchesPattern(name, "[a-zA-Z0-9]*") && std::ranges::all_of(name, [](char c) {
               return matchesPattern(std::string_view(&c, 1), "[a-zA-Z0-9_.@:]") || c == '-';
           });
}

Node nodeOfRun(const ScriptRun& run) {
    using namespace probe;
    const Capture capture(run.lines);
    Node node;
    for (const auto read : {readSystem, readInterfaces, readAddressesAndRoutes, readPci, readRdma, readQos,
                            readNeighbours, readGpus, readServices, readSoftware})
        read(capture, node);
    const std::string_view label = run.label.substr(0, run.label.size() - 1);
    node.name = label.empty() || parseNumber(label) ? node.jobName() : std::string(label);
    if (node.name.empty())
        node.name = "node";
    return node;
}

} // namespace

std::string probeScript(bool sudo) {
    Names services = watchedServices();
    std::erase_if(services, [](const std::string& name) { return !isPlainUnitName(name); });
    Names programs;
    bool hasSiteServices = false;
    for (const std::string& service : services) {
        const ServiceSigns signs = signsOfService(service);
        programs.insert(programs.end(), signs.programs.begin(), signs.programs.end());
        hasSiteServices = hasSiteServices || !signs.programsAreSure;
    }
    const std::string script =
        replaceAll(embedded("resources/probe.sh").value(), "\nservices=\nprograms=\nsite_services=no",
                   fmt::format("\nservices='{}'\nprograms='{}'\nsite_services={}", join(services, " "),
                               join(programs, " "), hasSiteServices ? "yes" : "no"));
    return sudo ? replaceAll(script, "\nuse_sudo=no\n", "\nuse_sudo=yes\n") : script;
}

std::string scanScript(bool sudo, const std::string& device, int port, int seconds) {
    return replaceAll(probeScript(sudo), "\nscan_from=\n",
                      fmt::format("\nscan_from='-C {} -P {}'\ntool_seconds={}\n", device, port, seconds));
}

Result<std::vector<Switch>> readScanOutput(std::string text) {
    auto scans = probe::takeScans(text);
    const auto lines = splitLines(text);
    const probe::Capture capture(lines);
    if (capture.section("scan") && !scans.empty() && !scans.back().switches.empty())
        return std::move(scans.back().switches);
    return fail(capture.whyMissing("scan", "ibnetdiscover") +
                (capture.attempt("scan") && !capture.section("scan") ? "; it takes root, or --sudo" : ""));
}

bool isProbeOutput(std::string_view text) { return hasText(text, beginMark); }

Result<Node> readProbeOutput(std::string_view text, const std::string& file) {
    return readProbeOutputs(text, file).map([](std::vector<Node> nodes) { return std::move(nodes.back()); });
}

Result<std::vector<Node>> readProbeOutputs(std::string_view text, const std::string& file) {
    const auto runs = findRuns(text, file);
    if (!runs)
        return fail(runs.error());
    if (runs->empty())
        return fail("the probe's output is not in it", file);
    std::vector<Node> nodes;
    for (const ScriptRun& run : *runs) {
        if (!run.ended)
            return fail("the probe's output that starts here is cut short: it has no `@weft end`", file, run.firstLine);
        nodes.push_back(nodeOfRun(run));
    }
    return nodes;
}

} // namespace weft
