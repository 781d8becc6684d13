#include "probe/Readers.h"
#include "probe/Services.h"

namespace weft::probe {
namespace {

class ServiceEvidence {
public:
    ServiceEvidence(const Capture& capture, const Names& asked) {
        for (const std::string_view line : capture.lines("processes"))
            m_processes.emplace_back(line);
        // systemctl fails when no unit is active, so its status says nothing.
        if (const Section* units = capture.attempt("units"); units && units->lines.size() == asked.size())
            for (std::size_t i = 0; i < asked.size(); ++i)
                m_units[asked[i]] = unitRuns(units->lines[i]);
    }

    std::optional<bool> runs(const std::string& name) const {
        const ServiceSigns signs = signsOfService(name);
        if (std::ranges::any_of(signs.programs, [&](const auto& program) { return contains(m_processes, program); }))
            return true;
        // A container and hidepid both hide the kernel's threads.
        const bool seesAllProcesses = contains(m_processes, "kthreadd");
        if (seesAllProcesses && signs.programsAreSure)
            return false;
        const auto unit = signs.hasUnit ? unitState(name) : std::nullopt;
        const bool mayRunInPod = !seesAllProcesses && unitState("kubelet") == true;
        return unit == false && mayRunInPod ? std::nullopt : unit;
    }

private:
    std::optional<bool> unitState(const std::string& name) const {
        const auto found = m_units.find(name);
        return found == m_units.end() ? std::nullopt : found->second;
    }

    Names m_processes;
    std::map<std::string, std::optional<bool>> m_units;
};

} // namespace

void readServices(const Capture& capture, Node& node) {
    const auto lines = capture.lines("services");
    const Names asked(lines.begin(), lines.end());
    const ServiceEvidence evidence(capture, asked);
    const bool isContained = node.seen.in == Place::Pod || node.seen.in == Place::Container;
    for (const std::string& name : asked) {
        if (const auto runs = evidence.runs(name); runs && (*runs || !isContained))
            node.services[name] = *runs;
        else
            node.unknown["services"] = "the host's processes are hidden here, and `systemctl` did not settle it";
    }
    if (const Section* channels = capture.section("imex-channels")) {
        node.imexChannels.emplace();
        for (const std::string_view path : channels->lines)
            node.imexChannels->emplace_back(baseName(path));
        sortUnique(*node.imexChannels);
    }
}

} // namespace weft::probe
