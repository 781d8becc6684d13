#include "jobfile/ObjectAccounts.h"

#include "jobfile/Pod.h"

#include <fmt/format.h>

namespace weft::jobfile {
namespace {

void noteCopy(Ledger& ledger, Yaml node) {
    constexpr std::string_view reason = "it is in what Kubernetes records about the object";
    if (!mentionsIn(node.text()).empty())
        ledger.note(node.place(), Account::Inert, reason);
    for (const Yaml item : node.items())
        noteCopy(ledger, item);
    for (const auto& [key, value] : node.entries()) {
        noteCopy(ledger, key);
        noteCopy(ledger, value);
    }
}

struct ObjectWalk {
    Ledger& ledger;
    const std::vector<Yaml>& containers;
    std::set<std::pair<std::string, std::string>> judgedValues;
    Yaml unreadGpus;

    bool wasRead(Yaml node) const {
        return std::ranges::any_of(containers, [&](Yaml container) { return container.isMadeOf(node); });
    }

    void visit(Yaml node, bool holdsRanks = true) {
        const std::string& name = node["name"].text();
        if (node["value"] && isFabricVariable(name) && judgedValues.contains({name, node["value"].text()}))
            ledger.note(node["name"].place(), Account::Inert, "the same value is judged in another container");
        if (holdsRanks && node["resources"] && !unreadGpus && asksForGpus(node) && !wasRead(node))
            unreadGpus = node.keyOf("resources");
        for (const Yaml item : node.items())
            visit(item, holdsRanks);
        for (const auto& [key, value] : node.entries()) {
            if (isOneOf(key.text(), "status managedFields kubectl.kubernetes.io/last-applied-configuration"))
                noteCopy(ledger, value);
            else
                visit(value, holdsRanks && key.text() != "initContainers");
        }
    }
};

} // namespace

bool accountForObject(Ledger& ledger, const Objects::Object& object, const Shape& shape, const Workload& workload) {
    using enum Input::Fate;
    const std::vector<Job>& jobs = workload.jobs;
    const std::vector<Yaml>& containers = workload.containers;
    const Place where = object.place();
    const std::string title = object.title();
    if (object.kind() == "CustomResourceDefinition") {
        ledger.note(object.extent, Account::Inert, "it is in a schema");
        ledger.notePart(where, Harmless, title, "it is no workload");
        return true;
    }
    ObjectWalk walk{ledger, containers};
    for (const Job& job : jobs)
        for (const Setting& setting : job.settings)
            if (setting.value && isFabricName(setting.name))
                walk.judgedValues.emplace(setting.name, *setting.value);
    walk.visit(object.yaml);

    const bool isUnknownWorkload =
        jobs.empty() && ((containers.empty() && walk.unreadGpus) || !shape.isKnown || !shape.advice.empty());
    const std::string reason =
        !shape.advice.empty() ? "it only says how manifests are made; " + shape.advice
        : isUnknownWorkload   ? fmt::format("Weft found no Pod with GPUs in it, and does not know what a {} starts",
                                            printable(object.kind()))
        : containers.empty()  ? fmt::format("it is in {}, and Weft saw no rank take it from there", quote(title))
                              : fmt::format("it is in {}, outside the container that was judged", quote(title));
    ledger.note(object.extent, Account::Unclaimed, reason);
    if (isUnknownWorkload)
        ledger.notePart(where, NotUnderstood, title, reason);
    else if (!jobs.empty())
        ledger.notePart(where, Judged, title);
    else
        ledger.notePart(where, Harmless, title,
                        containers.empty() ? "it is no workload" : "it has no GPUs, launcher or fabric settings");
    if (walk.unreadGpus && !isUnknownWorkload)
        ledger.notePart(walk.unreadGpus.place(), NotUnderstood, "another container with GPUs",
                        fmt::format("Weft judged only one container of each Pod in {}", quote(title)));
    return !isUnknownWorkload;
}

} // namespace weft::jobfile
