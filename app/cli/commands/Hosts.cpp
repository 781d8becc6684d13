#include "base/Json.h"
#include "cli/Access.h"
#include "cli/Terminal.h"
#include "report/OfferReport.h"

#include <fmt/format.h>
#include <unistd.h>

namespace weft::cli {
namespace {

class HostsCommand final : public Command {
public:
    const char* name() const override { return "hosts"; }
    const char* summary() const override { return "List the hosts, partitions and contexts that you could probe"; }

    void declare(Options& options) override {
        options.flag("--slurm", m_slurm, "Ask sinfo for the partitions and their nodes");
        options.flag("--namespaces", m_namespaces, "Ask the Kubernetes server for its namespaces");
        options.value("--context", "CONTEXT", m_from.kube.context, "The context to ask (default: the current one)");
        options.value("--login", "HOST", m_from.login, "Ask on this host, which ssh reaches");
        m_ssh.declare(options, m_from.ssh);
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        if (const auto usable = checkOptions(); !usable)
            return fail(usable.error());
        const Interrupts interrupts;
        const auto found = m_slurm || m_namespaces ? ask(interrupts.token()) : discoverLocally(m_from.ssh);
        if (interrupts.token().stop_requested())
            return Exit::Interrupted;
        if (!found)
            return fail(found.error());
        for (const std::string& trouble : found->troubles)
            tell("note: " + trouble);
        fmt::print("{}", m_json ? jsonText(offersJson(*found)) : offersText(found->offers));
        if (!m_json && !m_slurm && !m_namespaces)
            tell(std::string(found->offers.empty() ? "No host or context was found. " : "") +
                 "To ask Slurm or Kubernetes, add --slurm or --namespaces.");
        return found->troubles.empty() ? Exit::Ok : Exit::Incomplete;
    }

private:
    Result<void> checkOptions() {
        if (!m_from.kube.context.empty() && !m_namespaces)
            return fail("--context needs --namespaces");
        if (!m_from.login.empty() && !m_slurm && !m_namespaces)
            return fail("--login needs --slurm or --namespaces");
        const std::string& file = m_from.ssh.configFile;
        if (!file.empty() && file != "none" && access(file.c_str(), R_OK) != 0)
            return fail("cannot read: " + std::generic_category().message(errno), file);
        return m_ssh.read(m_from.ssh);
    }

    Result<Discovered> ask(const std::stop_token& stop) const {
        Discovered found;
        for (const auto& [isWanted, inquire] :
             {std::pair(m_slurm, &askSlurm), std::pair(m_namespaces, &askKubernetes)}) {
            auto offers = isWanted ? inquire(m_from, stop, m_ssh.prompts(stop, [] {})) : std::vector<Offer>();
            if (!offers)
                return fail(offers.error());
            std::ranges::move(*offers, std::back_inserter(found.offers));
        }
        return found;
    }

    NodeAccess m_from;
    SshFlags m_ssh;
    bool m_slurm = false;
    bool m_namespaces = false;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makeHostsCommand() { return std::make_unique<HostsCommand>(); }

} // namespace weft::cli
