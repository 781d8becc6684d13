#include "base/HostRange.h"
#include "cli/Clusters.h"
#include "report/RepairReport.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class RepairCommand final : public Command {
public:
    const char* name() const override { return "repair"; }
    const char* summary() const override { return "List what is to be repaired, by cause, and what was mended"; }

    void declare(Options& options) override {
        options.argument("CLUSTER", m_source, "A snapshot file, @NAME or demo:NAME");
        options.required();
        options.value("--since", "CLUSTER", m_since,
                      "Compare with this (default: a saved cluster's look before its latest)");
        options.flag("--drain", m_drains, "Print the commands that keep jobs off these nodes; nothing is run");
        options.value("--sheet", "FILE", m_sheet, "Also write a page to print for the rack");
        options.value("--accept", "CAUSE", m_accepted, "Take this cause off the list, for the --reason given");
        options.value("--reason", "TEXT", m_reason, "Why it is accepted");
        options.value("--reopen", "CAUSE", m_reopened, "Put an accepted cause back on the list");
        options.value("--nodelist", "HOSTS", m_nodes, "Accept or reopen only on these nodes");
        options.repeated("--note", "NODE=TEXT", m_remarks,
                         "Keep a note on a node, for the sheet; an empty one removes it");
        options.value("--forget", "HOSTS", m_forgotten,
                      "Take these nodes out of @NAME; its earlier snapshots keep them");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        Names troubles;
        auto state = checkUsage().and_then([this] { return forget(); }).and_then([&] {
            return openRepair(m_source, m_since, troubles);
        });
        tellTroubles(troubles);
        if (state && changesNotes())
            state = changeNotes(*state).and_then([&] { return openRepair(m_source, m_since, troubles); });
        if (!state)
            return fail(state.error());
        const Assessment& now = *state->now;
        const auto text = m_drains ? drainCommands(now, state->work.open)
                          : m_json ? jsonText(repairJson(now, state->work, state->grown))
                                   : repairText(now, state->work, state->since, state->grown);
        if (const auto done = text.and_then([&](const std::string&) { return writeSheet(*state); }); !done)
            return fail(done.error());
        if (!isStandardOutput(m_sheet))
            fmt::print("{}", *text);
        const auto isOf = [&](Level level) {
            return std::ranges::any_of(state->work.open,
                                       [level](const WorkItem& item) { return item.lead().level == level; });
        };
        return isOf(Level::Error) ? Exit::Failed : isOf(Level::NoAnswer) ? Exit::NodesMissing : Exit::Ok;
    }

private:
    bool changesNotes() const { return !m_accepted.empty() || !m_reopened.empty() || !m_remarks.empty(); }

    Result<void> checkUsage() const {
        if (m_drains && m_json)
            return fail("choose one of --drain and --json");
        if (m_accepted.empty() != trim(m_reason).empty())
            return fail("--accept and --reason go together");
        if ((changesNotes() || !m_forgotten.empty()) && !isSavedSource(m_source))
            return fail("only a saved cluster can be changed so; `weft import FILE -o @NAME` starts one");
        if (!m_nodes.empty() && m_accepted.empty() && m_reopened.empty())
            return fail("--nodelist goes with --accept or --reopen");
        return checkFiles({m_source, m_since}, {m_sheet});
    }

    Result<void> forget() const {
        if (m_forgotten.empty())
            return {};
        return expandHosts(m_forgotten).and_then([this](const Names& nodes) {
            return SavedCluster::existing(m_source).and_then(
                [&nodes](const SavedCluster& saved) { return forgetNodes(saved, nodes); });
        });
    }

    Result<void> writeSheet(const RepairState& state) const {
        if (m_sheet.empty())
            return {};
        const std::string title = state.now->cluster.name.value_or(std::string(baseName(m_source)));
        return told(writeFile(m_sheet, sealed(rackSheet(title, *state.now, state.work, state.notes), Product::Sheet)));
    }

    Result<std::vector<Fault>> chosen(const std::vector<WorkItem>& items, const std::string& cause) const {
        const auto nodes = m_nodes.empty() ? Names() : expandHosts(m_nodes);
        if (!nodes)
            return fail(nodes.error());
        const std::set<std::string> wanted(nodes->begin(), nodes->end());
        std::vector<Fault> faults;
        for (const WorkItem& item : items)
            std::ranges::copy_if(item.faults, std::back_inserter(faults), [&](const Fault& fault) {
                return fault.rule == cause && (wanted.empty() || wanted.contains(fault.node));
            });
        if (faults.empty() && !cause.empty())
            return fail(fmt::format("the list has no such fault of the cause {}", quote(cause)));
        return faults;
    }

    Result<void> changeNotes(const RepairState& state) const {
        const auto accepted = chosen(state.work.open, m_accepted);
        const auto reopened = chosen(state.work.accepted, m_reopened);
        if (!accepted || !reopened)
            return fail(accepted ? reopened.error() : accepted.error());
        for (const std::string& remark : m_remarks)
            if (!hasText(remark, "=") || !state.now->entry(remark.substr(0, remark.find('='))))
                return fail(fmt::format("--note takes NODE=TEXT, with a node of {}, not {}", m_source, quote(remark)));
        return SavedCluster::existing(m_source).and_then([&](const SavedCluster& saved) {
            return saved.changeNotes([&](RepairNotes& notes) {
                notes.accept(*accepted, m_reason);
                notes.accept(*reopened, "");
                for (const std::string& remark : m_remarks)
                    notes.remark(remark.substr(0, remark.find('=')), remark.substr(remark.find('=') + 1));
            });
        });
    }

    std::string m_source;
    std::string m_since;
    std::string m_sheet;
    std::string m_accepted;
    std::string m_reason;
    std::string m_reopened;
    std::string m_nodes;
    std::string m_forgotten;
    Names m_remarks;
    bool m_drains = false;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makeRepairCommand() { return std::make_unique<RepairCommand>(); }

} // namespace weft::cli
