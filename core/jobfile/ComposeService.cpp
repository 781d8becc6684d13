#include "jobfile/ComposeService.h"

#include "base/Shell.h"
#include "jobfile/Options.h"

#include <filesystem>

namespace weft::jobfile {
namespace {

Field optionWord(std::string_view name, const Traced& value) { return {Traced(name).append(value)}; }

} // namespace

std::optional<FileId> followBeside(Sources& sources, FileId base, const Traced& path, Place from) {
    // Elsewhere on this machine lies nothing that the cluster is known to have.
    if (!path.isKnown() || path.chars().starts_with('/'))
        return std::nullopt;
    const auto folder = std::filesystem::path(sources[base].name()).parent_path();
    return sources.follow((folder / path.chars()).lexically_normal(), from);
}

std::vector<Yaml> ComposeService::inLayers(std::string_view path) const {
    std::vector<Yaml> nodes;
    for (Yaml node : m_layers) {
        for (const std::string_view key : split(path, '.')) {
            node = node[key];
            if (isOneOf(node.tag(), "!override !reset"))
                nodes.clear();
            node = node.tag() == "!reset" ? Yaml() : node;
        }
        if (node)
            nodes.push_back(node);
    }
    return nodes;
}

Yaml ComposeService::last(std::string_view path) const {
    const std::vector<Yaml> nodes = inLayers(path);
    return nodes.empty() ? Yaml() : nodes.back();
}

std::vector<Yaml> ComposeService::all(std::string_view path) const {
    std::vector<Yaml> items;
    for (const Yaml node : inLayers(path)) {
        if (!node.text().empty())
            items.push_back(node);
        items.insert(items.end(), node.items().begin(), node.items().end());
        for (const auto& [key, value] : node.entries())
            items.push_back(key);
    }
    return items;
}

// As `--gpus` takes them, or nothing.
std::string ComposeService::gpus() const {
    std::vector<Yaml> requests = all("gpus");
    const auto isGpu = [](Yaml capability) { return isOneOf(capability.text(), "gpu compute"); };
    for (const Yaml device : all("deploy.resources.reservations.devices"))
        if (device["driver"].text() == "nvidia" || std::ranges::any_of(device["capabilities"].items(), isGpu))
            requests.push_back(device);
    if (!requests.empty()) {
        std::size_t named = 0;
        for (const Yaml id : requests.back()["device_ids"].items()) {
            const Traced list = m_values->filled(id);
            if (!list.isKnown())
                return "all";
            named += list.split(',').size();
        }
        const std::string count = m_values->filled(requests.back()["count"]).chars();
        return named > 0 ? std::to_string(named) : parseNumber(count) > 0 ? count : "all";
    }
    const auto isGpuFile = [](Yaml one) { return hasAnyOf(one.text() + one["source"].text(), "nvidia kfd amd.com"); };
    return hasText(text("runtime"), "nvidia") || std::ranges::any_of(all("devices"), isGpuFile) ? "all" : "";
}

std::vector<Assignment> ComposeService::variables(Interpreter& shell, Sources& sources) const {
    std::vector<Assignment> assignments;
    for (const Yaml entry : all("env_file")) {
        const Yaml path = entry["path"] ? entry["path"] : entry;
        if (const auto file = followBeside(sources, path.place().file, m_values->filled(path), path.place())) {
            shell.launches().noteFile(*file);
            std::ranges::move(m_values->assignmentsIn(*file), std::back_inserter(assignments));
        } else if (!entry["required"].isFalse() && !path.text().empty()) {
            shell.noteUnread({m_values->filled(path), path.place()});
        }
    }
    for (const Yaml environment : inLayers("environment")) {
        for (const auto& [name, value] : environment.entries()) {
            if (value.tag() == "!reset")
                assignments.push_back({.name = name.text(), .namePlace = name.traced().extent()});
            else
                assignments.push_back(m_values->assignment(
                    name.traced(), value ? std::optional(value.traced()) : std::nullopt, value.place()));
        }
        for (const Yaml item : environment.items()) {
            const auto written = assignmentIn({item.traced()});
            assignments.push_back(m_values->assignment(item.traced().slice(0, item.text().find('=')),
                                                       written ? written->value : std::nullopt,
                                                       written ? written->valuePlace : Place()));
        }
    }
    std::erase_if(assignments, [](const Assignment& one) { return !isVariableName(one.name); });
    return assignments;
}

Fields ComposeService::options() const {
    constexpr std::pair<std::string_view, std::string_view> lists[] = {
        {"cap_add", "--cap-add="}, {"devices", "--device="}, {"volumes", "--volume="}, {"tmpfs", "--tmpfs="}};
    constexpr std::pair<std::string_view, std::string_view> values[] = {{"shm_size", "--shm-size="},
                                                                        {"user", "--user="}};
    Fields words;
    for (const auto& [key, option] : lists)
        for (const Yaml item : all(key))
            words.push_back(optionWord(option, m_values->filled(item["target"]   ? item["target"]
                                                                : item["source"] ? item["source"]
                                                                                 : item)));
    for (const auto& [key, option] : values)
        if (last(key))
            words.push_back(optionWord(option, m_values->filled(last(key))));
    if (const Traced ipc = m_values->filled(last("ipc")); !ipc.empty())
        words.push_back(optionWord("--ipc=", ipc.chars().starts_with("service:") ? Traced("container:other") : ipc));
    for (const Yaml limits : inLayers("ulimits"))
        for (const auto& [name, limit] : limits.entries())
            words.push_back(
                optionWord("--ulimit=" + name.text() + "=", m_values->filled(limit["soft"] ? limit["soft"] : limit)));
    if (isOneOf(lower(text("privileged")), "true yes on"))
        words.push_back({Traced("--privileged")});
    if (usesGpus())
        words.push_back({Traced("--gpus=" + gpus())});
    return words;
}

Fields ComposeService::words(std::string_view key) const {
    Fields words = plainWords(m_values->filled(last(key)), WordSyntax::Command);
    for (const Yaml item : last(key).items())
        words.push_back({m_values->filled(item)});
    return words;
}

void ComposeService::start(Interpreter& shell, Sources& sources, const ComposeService& network, Place where) const {
    Fields run{{Traced("docker", where)}, {Traced("run")}};
    std::ranges::move(options(), std::back_inserter(run));
    const Traced mode = m_values->filled(network.last("network_mode"));
    run.push_back(optionWord("--network=", mode.chars().starts_with("container:") ? Traced::hole() : mode));
    for (Assignment& assignment : variables(shell, sources)) {
        shell.spend(assignment.name.size() + (assignment.value ? assignment.value->size() : 0));
        run.push_back({Traced("--env=" + assignment.name)});
        shell.assign(std::move(assignment), true);
    }
    const Fields entrypoint = words("entrypoint");
    if (!entrypoint.empty())
        run.insert(run.end(), {{Traced("--entrypoint")}, entrypoint.front()});
    // `docker run` would take an image that is all a hole for more options.
    const Traced image = m_values->filled(last("image"));
    run.push_back({image.trimmed({"\0", 1}).empty() ? Traced("image:").append(Traced::hole()) : image});
    run.insert(run.end(), entrypoint.begin() + (entrypoint.empty() ? 0 : 1), entrypoint.end());
    std::ranges::move(words("command"), std::back_inserter(run));
    shell.state().placement.nodesMayBeCopies =
        parseNumber(text("deploy.replicas")) > 1 || parseNumber(text("scale")) > 1;
    shell.runProgram(run, Start::Directly);
}

} // namespace weft::jobfile
