#include "export/RankProcess.h"

#include "export/PodTemplate.h"
#include "export/Preflight.h"
#include "export/Script.h"

#include <fmt/format.h>

namespace weft {
namespace {

constexpr std::string_view podNodeName = "$NODE_NAME";
constexpr int masterPort = 29500;

// MASTER_ADDR and MASTER_PORT, as far as the Pod is not given them and the plan does not set them.
std::map<std::string, std::string> meetingOf(const ResolvedPlan& resolved, const launch::Launch& launch,
                                             const PodPlace& place) {
    const bool isAlone = launch.nodes <= 1 && (launch.launcher == "once" || launch.launcher == "server");
    if (place.first.empty() || isAlone)
        return {};
    std::map<std::string, std::string> meeting{
        {"MASTER_ADDR", place.first}, {"MASTER_PORT", place.port.empty() ? std::to_string(masterPort) : place.port}};
    std::erase_if(meeting, [&](const auto& entry) { return resolved.instruction(entry.first) != nullptr; });
    return meeting;
}

} // namespace

Lines rankProcess(const ResolvedPlan& resolved, launch::Launch launch, const PodPlace& place, bool anchored) {
    launch.isGivenAddress = true;
    const SplitSettings settings = splitSettings(resolved);
    Lines script = lintDirective(resolved).add(settingsCode(settings.scripted, podNodeName));
    script.blank().add(gidLookupCode(resolved, podNodeName));
    if (resolved.answer("preflight") == "yes")
        script.blank().add(preflightFunction(resolved, podNodeName, true)).add("preflight");
    script.blank();

    Lines env = envItems(settings.listed);
    if (hasText(script.text(), podNodeName))
        env.add(nodeNameItem());
    const auto meeting = meetingOf(resolved, launch, place);
    for (const auto& [name, value] : meeting) {
        // An operator may add its variables after these, where $(NAME) would not find them.
        if (value.starts_with('$'))
            script.add(fmt::format(R"(export {}="{}")", name, value));
        else
            env.add(envItem(name, value));
    }
    const Instance& instance = launch.instances.front();
    for (const std::string& name : instance.addressVariables)
        env.add(fieldItem(name, "status.podIP"));
    if (!instance.role.empty() && !instance.server)
        env.add(envItem("SERVER_ROLE", instance.role));
    script.add(nodeCode(launch, place.rank, std::to_string(std::max<std::int64_t>(launch.nodes, 1))));

    std::vector<int> ports;
    if (launch.nodes > 1 && meeting.contains("MASTER_PORT") && place.port.empty())
        ports.push_back(masterPort);
    if (instance.port > 0 && !contains(ports, instance.port))
        ports.push_back(instance.port);
    Lines process = hostPortLines(resolved, ports);
    if (!env.empty())
        process.add(anchored ? "env: &env" : "env:").add(env, 2);
    return process.add("command: [bash, -c]").add(anchored ? "args: &args" : "args:").add(scriptItem(script), 2);
}

Lines sameProcess(const Lines& anchoredProcess) {
    Lines process;
    bool isAnchored = false;
    for (const std::string& line : anchoredProcess.entries()) {
        if (!line.empty() && !line.starts_with(' ')) {
            isAnchored = hasText(line, ": &");
            process.add(replaceAll(line, ": &", ": *"));
        } else if (!isAnchored) {
            process.add(line);
        }
    }
    return process;
}

} // namespace weft
