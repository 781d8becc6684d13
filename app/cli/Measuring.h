#pragma once

#include "cli/Access.h"
#include "cli/Clusters.h"
#include "cli/PlanFlags.h"
#include "tasks/Verify.h"

namespace weft::cli {

// What `weft verify` and `weft tune` share: all but what to measure.
class MeasuringCommand : public Command {
public:
    void declare(Options& options) final;
    Result<Exit> run() final;

protected:
    virtual void declareOwn(Options& options) = 0;
    virtual Result<void> readOwn(VerifyRequest& request) const = 0;

    std::string m_again; // the hosts to test again, with partners

private:
    Result<void> readOptions(const Cluster& cluster);
    Result<Exit> measure(const Cluster& cluster);
    Result<Exit> showEarlier() const;
    Exit report(const VerifyRun& run) const;

    VerifyRequest m_request;
    std::optional<SavedCluster> m_saved;
    PlanFlags m_plan;
    SshFlags m_ssh;
    std::string m_via;
    std::string m_earlier;
    std::optional<long long> m_fanout;
    std::optional<long long> m_timeout;
    bool m_onlyShows = false;
    bool m_yes = false;
    bool m_json = false;
};

} // namespace weft::cli
