#include "profile/LibrarySettings.h"

#include "predict/Traffic.h"
#include "predict/libraries/DeviceLists.h"
#include "profile/CommandLine.h"
#include "resolve/Resolver.h"

#include <fmt/format.h>

namespace weft {
namespace {

class LibraryPlanner {
public:
    LibraryPlanner(Answers& answers, const std::vector<Instruction>& settled)
        : m_answers(answers), m_settled(settled), m_fabric(technologyFor(*answers.spec().fabric)) {}

    void addFor(const CommandLine& command) {
        if (command.words().empty())
            return;
        Job job{.settings = settingsOf(m_settled)};
        job.gpusPerNode = parseNumber(m_answers.answer("gpus-per-node")).value_or(8);
        job.invocations = command.invocations();
        const Node anyNode;
        View view = resolve(job, anyNode);
        view.isRccl = m_answers.answer("gpu-vendor") == "amd" || m_answers.answer("seen.gpu-vendor") == "amd";
        const Traffic traffic = trafficOf(view);
        for (const LibrarySpec& spec : librarySpecs()) {
            // The profiles have UCX's settings.
            const LibraryUse use(spec, view, traffic);
            if (!spec.carries && use.defaultsCount && !(use.flow && use.flow->isAssumed))
                addLibrary(use, view);
        }
    }

    std::vector<Instruction> added() && { return std::move(m_added); }

private:
    static const Instruction* among(const std::vector<Instruction>& instructions, std::string_view name) {
        const auto found = std::ranges::find_if(
            instructions, [name](const Instruction& one) { return one.name == name && !one.isPrecaution; });
        return found == instructions.end() ? nullptr : &*found;
    }

    void add(const LibrarySpec& spec, const std::string& name, PerNode values, std::string reason) {
        const bool hasValue = std::ranges::any_of(values, [](const Branch& one) { return !one.value.empty(); });
        if (!hasValue || name.empty() || among(m_settled, name) || among(m_added, name))
            return;
        if (std::ranges::count(values, values.front().value, &Branch::value) == std::ssize(values))
            values = {{{}, values.front().value}};
        m_added.push_back(
            {.name = name, .values = std::move(values), .reason = std::move(reason), .source = spec.name});
    }

    template <class Spell> PerNode railsAs(Spell spell) {
        PerNode values = m_answers.fillPerNode("{ports}");
        for (Branch& branch : values)
            branch.value = spell(branch.value);
        return values;
    }

    void addLibrary(const LibraryUse& use, const View& view) {
        const LibrarySpec& spec = use.spec;
        const bool isOnVerbs = m_fabric == Technology::InfiniBand || m_fabric == Technology::Roce;
        if (isOnVerbs && !spec.devices.empty() && deviceListsOf(use, view).empty()) {
            const DeviceSource& source = spec.devices.front();
            add(spec, source.variable, railsAs([&](const auto& ports) { return spellDevices(source.syntax, ports); }),
                fmt::format("The same rails for {}, which takes whole names.", spec.name));
        }
        if (isOnVerbs)
            add(spec, spec.prefixVariable, railsAs([&](const std::string& ports) {
                    return hasText(ports, spec.defaultPrefix) ? "" : stemOfDevices(ports);
                }),
                fmt::format("{} would skip devices whose names lack {}.", spec.name, spec.defaultPrefix));
        for (const auto& [ofNccl, mirror] : spec.mirrors) {
            const Instruction* model = among(m_settled, ofNccl);
            if (!model || model->operation != Operation::Set)
                continue;
            const bool isOneName = ofNccl == interfaceOfNccl && spec.takesWholeInterfaceNames;
            add(spec, mirror.reads.front(), isOneName ? m_answers.fillPerNode("{netdev}") : model->values,
                fmt::format("What {} tells NCCL, for {}.", ofNccl, spec.name));
        }
        for (const Pitfall& pitfall : spec.pitfalls)
            if (isMetEverywhere(pitfall, use))
                for (const Change& change : pitfall.fix.changes)
                    if (change.kind == Change::Kind::Set)
                        add(spec, change.name, {{{}, change.value}},
                            upper(pitfall.fix.text.substr(0, 1)) + pitfall.fix.text.substr(1) + ".");
    }

    bool isMetEverywhere(const Pitfall& pitfall, const LibraryUse& use) {
        const auto isMetOn = [&](const Node* node) {
            const Choice<bool> falls = fallsInto(pitfall, use, m_fabric, node, {});
            return falls.chosen() && falls.value;
        };
        const auto& nodes = m_answers.includedNodes();
        return nodes.empty() ? isMetOn(nullptr)
                             : std::ranges::all_of(nodes, [&](const NodeValues* one) { return isMetOn(one->node); });
    }

    Answers& m_answers;
    const std::vector<Instruction>& m_settled;
    const Technology m_fabric;
    std::vector<Instruction> m_added;
};

} // namespace

std::vector<Instruction> librarySettings(Answers& answers, const std::vector<Instruction>& settled) {
    LibraryPlanner planner(answers, settled);
    for (const CommandLine& command : answers.commands())
        planner.addFor(command);
    return std::move(planner).added();
}

} // namespace weft
